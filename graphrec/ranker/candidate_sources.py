"""Candidate generation: a user's friends, followers, peers and partners, and the accounts they lead to."""

from collections.abc import Iterator

from graphrec.index.dates import time_decay
from graphrec.matrices import kernels, products, sparse
from graphrec.matrices.sparse import Matrix
from graphrec.ranker import interaction_graph, recency, vector_spaces
from graphrec.ranker.vector_spaces import VectorSpace
from graphrec.strategies.ranking import Request

PEERS = 64
TASTE_PEERS = 192
RIDGE_PENALTY = 0.7
FOLLOWER_CANDIDATES = 100
CandidateSource = tuple[Matrix, Matrix, int]
"""`(left, right, count)` proposes the `count` largest entries in each user's row of `left @ right`."""


class CandidateSources:
    """What candidates and their signals are computed from. The matrices have a row for each user.

    A user's peers are their nearest neighbours in a vector space, each with its cosine. Taste peers follow
    the same accounts, structural peers have the same friends and followers, and term peers the same terms.
    """

    def __init__(self, request: Request, dated: bool) -> None:
        people, index = request.people, request.index
        self.people, self.index, self.exclusions, self.dated = people, index, request.exclusions, dated
        self.friends, self.followers, self._fof = people.friends, people.followers, request.fof
        self.mutual = sparse.keep_entries(self.friends, products.values_at(self.followers, self.friends) > 0)
        self._never_peers = products.added(people.selves, people.blocked)

        self.taste_space = vector_spaces.link_space(index, "friends")
        self.taste_query = self.taste_space.query(self.friends)
        self.taste_peers = self._peers(self.taste_query, self.taste_space, TASTE_PEERS)
        self.amplified_peers = sparse.with_values(self.taste_peers, sparse.cube(self.taste_peers.data))
        """The taste peers with their cosines cubed, so that the nearest dominate."""

        structure = vector_spaces.structural_space(index)
        links = vector_spaces.structural_links(self.friends, self.followers, people.selves)
        self.structural_peers = self._peers(structure.query(links), structure)
        self.ridge_weights = _ridge_weights(self.structural_peers, structure.vectors)

        self.term_spaces = {source: vector_spaces.term_space(index, source) for source in index.sources}
        self.term_queries, self.term_peers = {}, {}
        for source, space in self.term_spaces.items():
            self.term_queries[source] = query = space.query(sparse.log_scaled(people.own_terms(source)))
            self.term_peers[source] = self._peers(query, space)

        self.has_interactions = bool(len(index.snapshot.interactions))
        sides = ("sent", "received") if self.has_interactions else ()
        self.interactions = {side: people.usable_interactions(side) for side in sides}
        self.partners = {
            side: products.pruned(
                interaction_graph.tie_strength(index, found, len(people)), interaction_graph.MAX_PARTNERS
            )
            for side, found in self.interactions.items()
        }
        if dated:
            follows = {side: people.circle(side) for side in ("friends", "followers")}
            self.ages = {side: index.timeline.ages(each.since) for side, each in follows.items()}
            self.latest = {side: recency.latest_weights(each) for side, each in follows.items()}
            self.latest_friends = sparse.with_values(self.friends, self.latest["friends"])
            self.recent_space = recency.recent_space(index)
            weights = time_decay(self.ages["friends"], recency.HALF_LIVES["recent"]) + self.latest["friends"]
            self.recent_query = self.recent_space.query(sparse.with_values(self.friends, weights))
            self.recent_peers = self._peers(self.recent_query, self.recent_space, TASTE_PEERS // 2)

    def candidates(self) -> Matrix:
        """A few hundred for each user. Followers have their own quota, so they cannot crowd out strangers."""
        people, identity = self.people, sparse.identity(len(self.people))
        barred = products.added(self.exclusions.barred, self.followers)
        sources = [(*source, barred) for source in self._sources_of_strangers(identity)]
        if self.dated:
            closeness = self.latest["followers"]
        else:
            peers = products.added(self.structural_peers, self.taste_peers)
            closeness = products.values_at(peers, self.followers)
        # Even under --strangers followers are dropped only later, so that the others' signals stay the same.
        known = people.selves if people.keep_friends else people.ties["friends"]
        followers = sparse.with_values(self.followers, closeness + 1e-6)
        sources.append((identity, followers, FOLLOWER_CANDIDATES, known))
        return products.union_of_largest(sources, self.exclusions.hidden)

    def _sources_of_strangers(self, identity: Matrix) -> Iterator[CandidateSource]:
        index = self.index
        yield self.amplified_peers, index.outward, 100
        yield identity, self._fof, 40
        yield self.friends, vector_spaces.co_followed(index), 40
        yield self.followers, self.taste_space.vectors, 15
        yield identity, self.structural_peers, 30
        for peers in self.term_peers.values():
            yield peers, index.outward, 15
            yield identity, peers, 15
        if self.has_interactions:
            yield identity, self.partners["sent"], 60
            yield identity, self.partners["received"], 30
            yield self.partners["sent"], index.outward, 15
            contacts = products.added(self.friends, self.partners["sent"])
            yield contacts, interaction_graph.recent_partners(index), 25
        if self.dated:
            new, recent = (recency.decayed_links(index, "friends", decay) for decay in ("new", "recent"))
            yield self.taste_peers, recent, 50
            yield self.recent_peers, new, 30
            yield self.friends, new, 25
            yield self.latest_friends, recent, 25
            yield self.latest_friends, recency.followed_next(index), 50
            yield identity, self.recent_peers, 15
            has_ties = sparse.row_sizes(self.friends) + sparse.row_sizes(self.followers) > 0
            yield sparse.one_hot(has_ties - 1, 1), recency.trending_accounts(index), 3 * recency.TRENDING

    def _peers(self, query: Matrix, space: VectorSpace, count: int = PEERS) -> Matrix:
        return products.largest(query, space.postings, count, self._never_peers)


def _ridge_weights(peers: Matrix, vectors: Matrix) -> Matrix:
    """Regresses the user's vector on the peers' vectors, so that two similar peers share one weight."""
    weights = kernels.ridge(sparse.parts(peers), sparse.parts(vectors), RIDGE_PENALTY, vectors.shape[1])
    return sparse.with_values(peers, weights)
