"""What the ranker knows of each candidate. A signal's name starts with its group."""

from collections.abc import Iterator

import numpy as np

from graphrec.matrices import products, sparse
from graphrec.matrices.sparse import Array, Matrix, cube
from graphrec.options import Options
from graphrec.ranker import spaces
from graphrec.ranker.circles import Circles
from graphrec.ranker.network import arrange
from graphrec.strategies import weights

GROUPS = ("graph", "terms", "facets", "weights")
LIKELY = 20
"""How many of the peers' favourites stand in for follows that are yet to be made."""
Named = Iterator[tuple[str, Array]]


class Signals:
    """A value for each candidate, by name."""

    def __init__(self, circles: Circles, candidates: Matrix) -> None:
        self.circles, self.candidates, self.index = circles, candidates, circles.index
        self._users, self._accounts = sparse.entry_rows(candidates), candidates.indices
        self._traits = spaces.traits(self.index)
        self.strengths = dict(self._two_hops()) | dict(self._peers()) | dict(self._terms())
        """Scores that grow with the evidence. The network also sees each beside the user's best."""
        self.facts = dict(self._standing()) | dict(self._feature_weights())
        """Values that mean the same for every user."""

    def names(self) -> list[str]:
        return [*self.facts, *self.strengths, *self.strengths]

    def table(self) -> Array:
        """A row for each candidate, a column for each of `names`."""
        facts, strengths = (
            np.array(list(group.values()), np.float32) for group in (self.facts, self.strengths)
        )
        return arrange(facts, strengths, self.facts["graph: follows the user"] == 0, self.candidates.indptr)

    def _walk(self, name: str, left: Matrix, right: Matrix, **ways: Array) -> Named:
        sums = products.sums_at(left, right, self.candidates, list(ways.values()))
        return ((f"{name}, {way}", sums[:, column]) for column, way in enumerate(ways))

    def _two_hops(self) -> Named:
        c, index = self.circles, self.index
        counts = products.values_at(c.people.fof, self.candidates)
        yield "graph: friends of friends", counts
        yield "graph: share of friends", counts / np.maximum(sparse.row_sizes(c.friends), 1)[self._users]
        yield "graph: share of their followers", counts / np.maximum(index.follower_counts[self._accounts], 1)
        steps = (
            ("follow", index.outward, index.friend_counts),
            ("are followed by", index.inward, index.follower_counts),
        )
        for side, circle in (("friends", c.friends), ("followers", c.followers)):
            alike = np.square(products.dots_at(c.taste_query, c.taste.vectors, circle))
            mutual = products.values_at(c.mutual, circle)
            for step, links, degrees in steps:
                ways = {"discounted": 1 / (degrees[circle.indices] + 1), "alike": alike, "mutual": mutual}
                yield from self._walk(f"graph: {side} {step}", circle, links, count=circle.data, **ways)

    def _peers(self) -> Named:
        c, index = self.circles, self.index
        cosine, close = c.taste_peers.data, c.close_peers.data
        # The cosine favours peers who follow few. Rescaled, it is the share of the user's follows they have.
        sizes = (
            index.friend_counts[c.taste_peers.indices]
            / sparse.row_sizes(c.friends)[sparse.entry_rows(c.taste_peers)]
        )
        ways = {
            "plain": cosine,
            "close": close,
            "closest": close * close,
            "covering": cube(cosine * np.sqrt(sizes)),
        }
        taste = dict(self._walk("graph: taste peers follow", c.taste_peers, index.outward, **ways))
        yield from taste.items()
        for name, peers, ways in (
            ("place peers", c.place_peers, {"close": cube(c.place_peers.data), "mix": c.place_mix.data}),
            ("audience peers", c.audience_peers, {"close": cube(c.audience_peers.data)}),
        ):
            yield from self._walk(f"graph: {name} follow", peers, index.outward, **ways)
            yield from self._walk(f"graph: {name} are followed by", peers, index.inward, **ways)
        yield "graph: place in the mix", products.values_at(c.place_mix, self.candidates)
        yield "graph: same taste", products.dots_at(c.taste_query, c.taste.vectors, self.candidates)
        yield from self._walk(
            "graph: same audience", c.audience_query, c.audience.postings, cosine=c.audience_query.data
        )

        together = spaces.followed_together(index)
        rare = 1 / np.sqrt(index.follower_counts[c.friends.indices] + 1)
        yield from self._walk(
            "graph: followed with friends", c.friends, together, plain=c.friends.data, rare=rare
        )
        yield "graph: their nearest are friends", products.dots_at(c.friends, together, self.candidates)

        rates = taste["graph: taste peers follow, close"] / (c.close_peers.sum(axis=1) + 1e-9)[self._users]
        yield "graph: share of taste peers", rates
        likely = products.pruned(sparse.with_values(self.candidates, rates + 1e-12), LIKELY)
        for step, links in (
            ("follow", index.outward),
            ("are followed by", index.inward),
            ("go with", together),
        ):
            yield from self._walk(f"graph: likely follows {step}", likely, links, plain=likely.data)

    def _terms(self) -> Named:
        c = self.circles
        for source, space in c.term_spaces.items():
            yield (
                f"terms: same {source}",
                products.dots_at(c.term_queries[source], space.vectors, self.candidates),
            )
            peers = c.term_peers[source]
            ways = {"plain": peers.data, "close": cube(peers.data)}
            yield from self._walk(f"terms: {source} peers follow", peers, self.index.outward, **ways)
        for name, query in c.facet_queries.items():
            yield f"facets: {name} on all", products.dots_at(query, c.region.vectors, self.candidates)

    def _standing(self) -> Named:
        c, users, accounts = self.circles, self._users, self._accounts
        yield "graph: follows the user", products.values_at(c.followers, self.candidates)
        for name, values in self._traits.items():
            yield f"graph: candidate's {name}", values[accounts]
        friends, followers, mutual = map(sparse.row_sizes, (c.friends, c.followers, c.mutual))
        for name, values in spaces.standing(friends, followers, mutual).items():
            yield f"graph: user's {name}", values[users]
        fame = self._traits["followers"]
        yield (
            "graph: fame beside friends'",
            fame[accounts] - (c.friends @ fame / np.maximum(friends, 1))[users],
        )
        for source, space in c.term_spaces.items():
            starts = space.vectors.indptr
            yield f"terms: user's {source}", np.log1p(sparse.row_sizes(c.term_queries[source]))[users]
            yield f"terms: candidate's {source}", np.log1p(starts[accounts + 1] - starts[accounts])

    def _feature_weights(self) -> Named:
        friends, users, accounts = self.circles.friends, self._users, self._accounts
        general = weights.limits(Options())
        for name, values in weights.account_values(self.index).items():
            owners = sparse.entry_rows(friends)
            own = weights.weigh_each(values[friends.indices], owners, friends.shape[0], general[name], 0)
            weight = np.nan_to_num(own.weight)[users]
            yield f"weights: {name} weight", weight
            yield f"weights: {name} passed", weight * (values[accounts] >= own.low[users])
            yield f"weights: {name}", np.log1p(np.fmax(values[accounts], 0))
        places = self.index.accounts.location
        own_places = self.circles.people.of_users(places, -1)[users]
        yield "weights: location", (places[accounts] == own_places) & (own_places >= 0)
