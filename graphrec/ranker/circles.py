"""The groups of people whose follows say something about a user's, and the candidates they bring."""

import numpy as np

from graphrec.matrices import kernels, products, sparse
from graphrec.matrices.sparse import Matrix
from graphrec.ranker import spaces
from graphrec.strategies.ranking import Request

PEERS = 64
TASTE_PEERS = 192
RIDGE = 0.7
FACET_QUERY_TERMS = 32
FOLLOWER_CANDIDATES = 100


class Circles:
    """For a block of users. A matrix of peers holds each peer's cosine with the user."""

    def __init__(self, request: Request) -> None:
        self.gate, self.people, self.index = request.gate, request.people, request.index
        people, index = self.people, self.index
        self.friends, self.followers = people.friends, people.followers
        self.mutual = sparse.compact(self.friends.multiply(self.followers))
        shunned = sparse.compact(people.selves + people.blocked)

        self.taste, self.audience = (spaces.link_space(index, side) for side in ("friends", "followers"))
        self.taste_query = self.taste.query(self.friends)
        self.audience_query = self.audience.query(self.followers)
        self.taste_peers = products.largest(self.taste_query, self.taste.postings, TASTE_PEERS, shunned)
        self.audience_peers = products.largest(self.audience_query, self.audience.postings, PEERS, shunned)
        self.close_peers = sparse.with_values(self.taste_peers, sparse.cube(self.taste_peers.data))

        place = spaces.place_space(index)
        query = place.query(spaces.places(self.friends, self.followers, people.selves))
        self.place_peers = products.largest(query, place.postings, PEERS, shunned)
        self.place_mix = _ridge(self.place_peers, place.vectors)

        self.term_spaces = {source: spaces.term_space(index, source, "user") for source in index.sources}
        self.term_queries, self.term_peers, self.facet_queries = {}, {}, {}
        for source, space in self.term_spaces.items():
            self.term_queries[source] = query = space.query(spaces.damped(people.own_terms(source)))
            self.term_peers[source] = products.largest(query, space.postings, PEERS, shunned)
        if index.sources:
            self.region = spaces.term_space(index, index.sources[0], "all")
            terms = people.indexed_terms(index.sources[0])
            self.facet_queries = {
                "F4": self.region.query(terms.facets(["F4"])),
                "own": self.region.query(terms.own),
            }

    def candidates(self) -> Matrix:
        """A few hundred a user. Strangers are gathered apart, so that followers cannot crowd them out."""
        index, gate = self.index, self.gate
        barred = sparse.compact(gate.barred + self.followers)
        themselves = sparse.identity(len(self.people))
        walks = [
            (self.close_peers, index.outward, 100),
            (themselves, self.people.fof, 40),
            (self.friends, spaces.followed_together(index), 40),
            (self.followers, self.taste.vectors, 15),
            (themselves, self.place_peers, 25),
            (themselves, self.audience_peers, 10),
        ]
        for peers in self.term_peers.values():
            walks += [(peers, index.outward, 15), (themselves, peers, 15)]
        for query in self.facet_queries.values():
            walks.append((products.pruned(query, FACET_QUERY_TERMS), self.region.postings, 8))
        found = [products.ranked(left, right, count, barred, gate.hidden)[0] for left, right, count in walks]
        closeness = products.values_at(sparse.compact(self.place_peers + self.taste_peers), self.followers)
        followers = sparse.with_values(self.followers, closeness + 1e-6)
        # Even under --strangers they are dropped only later, so that the others' signals stay the same.
        known = self.people.selves if self.people.keep_friends else self.people.ties["friends"]
        found.append(products.ranked(themselves, followers, FOLLOWER_CANDIDATES, known, gate.hidden)[0])
        accounts = np.concatenate(found, axis=1)
        return sparse.binary(sparse.from_rows(accounts, np.ones(accounts.shape, np.float32), index.size))


def _ridge(peers: Matrix, vectors: Matrix) -> Matrix:
    """The mix of peers that best rebuilds the user, by ridge regression: two peers alike count once."""
    mix = kernels.ridge(sparse.parts(peers), sparse.parts(vectors), RIDGE, vectors.shape[1])
    return sparse.with_values(peers, mix)
