"""Every strategy, by the name that --strategy takes."""

from collections.abc import Callable

from graphrec.ranker import auto
from graphrec.strategies import baselines, blend, content
from graphrec.strategies.ranking import Ranking, Request

Strategy = Callable[[Request], Ranking]

BY_NAME: dict[str, Strategy] = {
    "auto": auto.auto,
    "blend": blend.blend,
    "facet": content.facet,
    "profile": content.profile,
    "collaborative": content.collaborative,
    "ensemble": content.ensemble,
    "search": content.search,
    "fof": baselines.fof,
    "popular": baselines.popular,
    "trending": baselines.trending,
    "recent-peers": baselines.recent_peers,
    "adamic-adar": baselines.adamic_adar,
    "pagerank": baselines.pagerank,
    "salsa": baselines.salsa,
    "random": baselines.random,
}
SEE_NEW_ACCOUNTS = ("auto", "blend", "fof")
"""The other strategies are given `Request.indexed`."""
