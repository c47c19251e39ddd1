"""The groups of people whose follows say something about a user's, and the candidates they bring."""

from collections.abc import Iterator

from graphrec.index.dates import faded
from graphrec.matrices import kernels, products, sparse
from graphrec.matrices.sparse import Matrix
from graphrec.ranker import interaction_graph, recency, spaces
from graphrec.strategies.ranking import Request

PEERS = 64
TASTE_PEERS = 192
RIDGE = 0.7
FOLLOWER_CANDIDATES = 100
Walk = tuple[Matrix, Matrix, int]
"""The largest so many entries of a product."""


class CandidateSources:
    """For a block of users. A matrix of peers holds each peer's cosine with the user."""

    def __init__(self, request: Request, dated: bool) -> None:
        self.exclusions, self.people, self.index, self.dated = (
            request.exclusions,
            request.people,
            request.index,
            dated,
        )
        people, index = self.people, self.index
        self.friends, self.followers = people.friends, people.followers
        self.mutual = sparse.keep_entries(self.friends, products.values_at(self.followers, self.friends) > 0)
        self._shunned = products.added(people.selves, people.blocked)

        self.taste, self.audience = (spaces.link_space(index, side) for side in ("friends", "followers"))
        self.taste_query = self.taste.query(self.friends)
        self.audience_query = self.audience.query(self.followers)
        self.taste_peers = self._peers(self.taste_query, self.taste, TASTE_PEERS)
        self.close_peers = sparse.with_values(self.taste_peers, sparse.cube(self.taste_peers.data))

        place = spaces.place_space(index)
        self.place_peers = self._peers(
            place.query(spaces.places(self.friends, self.followers, people.selves)), place
        )
        self.place_mix = _ridge(self.place_peers, place.vectors)

        self.term_spaces = {source: spaces.term_space(index, source) for source in index.sources}
        self.term_queries, self.term_peers = {}, {}
        for source, space in self.term_spaces.items():
            self.term_queries[source] = query = space.query(spaces.damped(people.own_terms(source)))
            self.term_peers[source] = self._peers(query, space)

        self.talks = bool(len(index.snapshot.interactions))
        self.exchanges = {side: people.exchanges(side) for side in ("sent", "received") if self.talks}
        self.partners = {
            side: products.pruned(
                interaction_graph.strength(index, found, len(people)), interaction_graph.PARTNERS
            )
            for side, found in self.exchanges.items()
        }
        if dated:
            circles = {side: people.circle(side) for side in ("friends", "followers")}
            self.ages = {side: index.timeline.ages(circle.since) for side, circle in circles.items()}
            self.latest = {side: recency.latest(circle) for side, circle in circles.items()}
            self.latest_friends = sparse.with_values(self.friends, self.latest["friends"])
            self.recent = recency.recent_space(index)
            interests = faded(self.ages["friends"], recency.HALF_LIVES["recent"]) + self.latest["friends"]
            self.recent_query = self.recent.query(sparse.with_values(self.friends, interests))
            self.recent_peers = self._peers(self.recent_query, self.recent, TASTE_PEERS // 2)

    def candidates(self) -> Matrix:
        """A few hundred a user. Strangers are gathered apart, so that followers cannot crowd them out."""
        people, hidden = self.people, self.exclusions.hidden
        barred, themselves = (
            products.added(self.exclusions.barred, self.followers),
            sparse.identity(len(people)),
        )
        walks = [(*walk, barred) for walk in self._walks(themselves)]
        if self.dated:
            closeness = self.latest["followers"]
        else:
            closeness = products.values_at(products.added(self.place_peers, self.taste_peers), self.followers)
        # Even under --strangers followers are dropped only later, so that the others' signals stay the same.
        known = people.selves if people.keep_friends else people.ties["friends"]
        followers = sparse.with_values(self.followers, closeness + 1e-6)
        return products.among_largest([*walks, (themselves, followers, FOLLOWER_CANDIDATES, known)], hidden)

    def _walks(self, themselves: Matrix) -> Iterator[Walk]:
        index = self.index
        yield self.close_peers, index.outward, 100
        yield themselves, self.people.fof, 40
        yield self.friends, spaces.followed_together(index), 40
        yield self.followers, self.taste.vectors, 15
        yield themselves, self.place_peers, 30
        for peers in self.term_peers.values():
            yield peers, index.outward, 15
            yield themselves, peers, 15
        if self.talks:
            yield themselves, self.partners["sent"], 60
            yield themselves, self.partners["received"], 30
            yield self.partners["sent"], index.outward, 15
            yield (
                products.added(self.friends, self.partners["sent"]),
                interaction_graph.partners(index, interaction_graph.fades(index)[-1]),
                25,
            )
        if self.dated:
            new, recent = (recency.links(index, "friends", fade) for fade in ("new", "recent"))
            yield self.taste_peers, recent, 50
            yield self.recent_peers, new, 30
            yield self.friends, new, 25
            yield self.latest_friends, recent, 25
            yield self.latest_friends, recency.followed_next(index), 50
            yield themselves, self.recent_peers, 15
            has_ties = sparse.row_sizes(self.friends) + sparse.row_sizes(self.followers) > 0
            yield sparse.one_hot(has_ties - 1, 1), recency.leaders(index), 3 * recency.LEADERS

    def _peers(self, query: Matrix, space: spaces.Space, count: int = PEERS) -> Matrix:
        return products.largest(query, space.postings, count, self._shunned)


def _ridge(peers: Matrix, vectors: Matrix) -> Matrix:
    """The mix of peers that best rebuilds the user, by ridge regression: two peers alike count once."""
    mix = kernels.ridge(sparse.parts(peers), sparse.parts(vectors), RIDGE, vectors.shape[1])
    return sparse.with_values(peers, mix)
