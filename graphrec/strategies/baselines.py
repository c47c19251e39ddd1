"""The standard methods that use follows alone."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from graphrec.index import HUB_BOUND, Index
from graphrec.index.dates import time_decay
from graphrec.index.part_cache import CachedPart
from graphrec.matrices import products, sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.profiles.documents import id_documents
from graphrec.strategies import draws
from graphrec.strategies.ranking import Exclusions, Ground, Ranking, Request

TRENDING_HALF_LIFE = 0.05  # as a share of all the follows so far
RECENT_HALF_LIFE = 0.15
RECENT_PEERS = 1000
MAX_VOTES = 50  # an account that follows more divides this many votes among them
DAMPING = 0.85
WALK_STEPS = 80  # the probability left after them, 0.85 ** 80, is about two millionths
SALSA_CIRCLE = 500
SALSA_RESTART = 0.2
SALSA_STEPS = 30
_WALKS_AT_ONCE = 16


def popular(request: Request) -> Ranking:
    """By number of followers in the store."""
    return _non_personalised(request, "popular", lambda: request.index.follower_counts)


def trending(request: Request) -> Ranking:
    """By number of followers, of whom the newest count most."""
    index = request.index
    return _non_personalised(request, "trending", lambda: _decayed(index, TRENDING_HALF_LIFE).sum(axis=0))


def trusted(request: Request) -> Ranking:
    """The cold-start list: by followers, each weighted by their trust and by how recently they followed."""
    index = request.index

    def votes() -> Array:
        # Without the cap, a group that keeps its trust by following only itself could vote without limit.
        shares = index.trust.vote_weight / np.maximum(index.friend_counts, MAX_VOTES)
        return np.asarray(MAX_VOTES * shares @ _decayed(index, RECENT_HALF_LIFE), np.float32)

    return _non_personalised(request, "trusted", votes)


def random(request: Request) -> Ranking:
    """Any eligible accounts, with equal chances. It is the floor that an evaluation compares with."""
    hashes, barred, hidden = (
        request.index.accounts.hashes,
        request.exclusions.barred,
        request.exclusions.hidden,
    )
    rows = []
    for at, user in enumerate(request.people.hashes):  # one at a time, since each has a lot for every account
        lots = sparse.compact(draws.uniform(user[None], hashes[None]))
        own = barred[[at]], hidden[at % len(hidden)][None]
        rows.append(products.largest(sparse.identity(1), lots, request.depth, *own))
    return request.best_of(sparse.stacked(rows), Ground.ANY)


def recent_peers(request: Request) -> Ranking:
    """What users with similar follows have followed lately."""
    index, people = request.index, request.people
    documents = id_documents(index, "friends")
    excluded = products.added(people.selves, people.blocked)
    peers = products.largest(documents.query(people.friends), documents.postings, RECENT_PEERS, excluded)
    follows = index.matrix("recent-peers", lambda: _decayed(index, RECENT_HALF_LIFE))
    return request.best(sparse.with_values(peers, np.square(peers.data)), follows, Ground.TASTE)


def _decayed(index: Index, half_life: float) -> Matrix:
    follows = index.dated_outward
    ages = index.timeline.ages(follows.since)
    return sparse.with_values(follows.matrix, time_decay(ages - ages.min(initial=1), half_life))


def _non_personalised(request: Request, name: str, measure: Callable[[], Array]) -> Ranking:
    def build() -> CachedPart:
        scores = measure()
        return {"order": (order := np.argsort(-scores, kind="stable")), "scores": scores[order]}

    order, scores = (request.index.part(name, build)[key] for key in ("order", "scores"))
    places = request.head_of(order, np.zeros(len(request.exclusions.hidden), int))
    head = sparse.from_rows(np.where(places >= 0, order[places], -1), scores[places], request.index.size)
    return request.best_of(head, Ground.POPULAR)


def anyone(request: Request) -> Ranking:
    """The last resort: also new accounts, and those that nobody follows.

    Each user gets the accounts that come after them in a shuffled ring, so that all are shown equally often.
    """
    ring, hashes = request.index.accounts.by_hash, request.index.accounts.hashes
    places = request.head_of(ring, np.searchsorted(hashes, request.people.hashes, sorter=ring) % len(ring))
    scores = np.broadcast_to(1 / np.arange(1, 1 + places.shape[1]), places.shape)
    head = sparse.from_rows(np.where(places >= 0, ring[places], -1), scores, len(ring))
    return request.best_of(head, Ground.ANY)


def fof(request: Request) -> Ranking:
    """By how many of the user's friends follow the account."""
    return request.best_of(request.fof, Ground.NEARBY)


def adamic_adar(request: Request) -> Ranking:
    """Neighbours in common, in either direction, each worth 1 / ln(its number of neighbours)."""
    index, people = request.index, request.people

    def undirected() -> Matrix:
        both = index.dated_outward.plus(index.dated_outward.transposed())
        weights = 1 / np.log(np.maximum(sparse.row_sizes(both.matrix), 2))
        return sparse.scale_rows(both.newest(HUB_BOUND).matrix, weights)

    neighbours = sparse.binary(sparse.compact(people.friends + people.followers))
    return request.best(neighbours, index.matrix("adamic-adar", undirected), Ground.NEARBY)


def pagerank(request: Request) -> Ranking:
    """Personalised PageRank: a walk along follows that restarts at the user, also from a dead end."""
    return request.best_of(_pagerank_scores(request), Ground.NEARBY)


def salsa(request: Request) -> Ranking:
    """As in Twitter's Who to Follow: a walk to and fro between a circle of trust and whom it follows."""
    index, people = request.index, request.people
    walkable = Exclusions(people.selves, ~index.walkable[None])
    circles = pagerank(replace(request, exclusions=walkable, depth=SALSA_CIRCLE))
    scores = [_authorities(index.outward[circles.row(at)], people.friends[[at]]) for at in range(len(people))]
    return request.best_of(sparse.stacked(scores), Ground.NEARBY)


def _pagerank_scores(request: Request) -> Matrix:
    index, people = request.index, request.people
    step = index.matrix("pagerank", lambda: sparse.transposed(sparse.transitions(index.outward)))
    first_steps = sparse.transitions(people.friends)
    blocks = []
    for start in range(0, len(people), _WALKS_AT_ONCE):
        # A walk that returns to the user restarts, since their follows may be newer than the index's.
        walks, stops = (people.selves + people.blocked)[start : start + _WALKS_AT_ONCE].nonzero()
        arriving = np.ascontiguousarray(first_steps[start : start + _WALKS_AT_ONCE].toarray().T) * DAMPING
        visits = np.zeros_like(arriving)
        for _ in range(WALK_STEPS):
            arriving[stops, walks] = 0
            visits += arriving
            arriving = DAMPING * (step @ arriving)
        totals = 1 + np.ascontiguousarray(visits.T).sum(axis=1, dtype=np.float64)
        blocks.append(sparse.compact(visits.T / totals[:, None]))
    return sparse.stacked(blocks)


def _authorities(circle_follows: Matrix, own_follows: Matrix) -> Matrix:
    links = sparse.stacked([own_follows, circle_follows])
    followed, columns = np.unique(links.indices, return_inverse=True)
    local = sparse.from_pairs(sparse.entry_rows(links), columns, (links.shape[0], len(followed)))
    forwards, backwards = sparse.transitions(local).T, sparse.transitions(sparse.transposed(local)).T
    user: Array = np.eye(1, links.shape[0])[0]
    hubs = user
    for _ in range(SALSA_STEPS):
        hubs = SALSA_RESTART * user + (1 - SALSA_RESTART) * (backwards @ (forwards @ hubs))
    return sparse.one_row(followed, links.shape[1], forwards @ hubs)
