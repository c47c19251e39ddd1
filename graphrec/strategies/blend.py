"""A hybrid with fixed weights, for graphs that are too small to train the ranker on."""

from graphrec.matrices import sparse
from graphrec.strategies import baselines, content
from graphrec.strategies.ranking import Ground, Ranking, Request

# Friends of friends weigh 1. Interests help most as a tie-break, and for users with few friends.
FOLLOWER_WEIGHT = 0.25
FACET_WEIGHT = 0.05
MIN_SELECTIVITY = 0.25


def blend(request: Request) -> Ranking:
    ranking = request.indexed.backfill(personalised(request.indexed), baselines.trusted)
    return request.backfill(ranking, baselines.anyone) if request.options.fills_every_box else ranking


def personalised(request: Request) -> Ranking:
    """Fuses friends of friends, followers, and a query by facet F4, or by all terms if F4 is empty."""
    deep = request.deeper()
    followers, selectivity = request.people.followers, request.index.trust.selectivity
    selective = sparse.keep_entries(followers, selectivity[followers.indices] >= MIN_SELECTIVITY)
    rankings, weights = [baselines.fof(deep), deep.best_of(selective, Ground.NEARBY)], [1, FOLLOWER_WEIGHT]
    if request.index.sources or request.options.source:
        terms = request.people.terms(request.source)
        shared = terms.facets(["F4"])
        counts = sparse.compact(shared + sparse.keep_rows(terms.view("all"), sparse.row_sizes(shared) == 0))
        rankings.append(content.retrieve(deep, counts, "all"))
        weights.append(FACET_WEIGHT)
    return request.fuse(rankings, weights)
