"""Greedy diversification (thesis, equations 2.26 and 2.27), and the overlap of profiles that it uses."""

import numpy as np

from graphrec.index import Index
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.options import Options
from graphrec.profiles.documents import term_counts
from graphrec.strategies.ranking import Ranking, Request, chosen_source

POOL_FACTOR = 5
"""The picks are made from the best `POOL_FACTOR * k` accounts."""


def profile_sets(index: Index, options: Options) -> Matrix:
    """The terms of each account's whole profile; where the data has no terms, its followers."""
    if not index.sources:
        return index.inward
    source = chosen_source(index, options)
    return index.matrix(f"sets-{source}", lambda: sparse.binary(term_counts(index, source, "all")))


def jaccard(sets: Matrix, others: Matrix) -> Array:
    """The similarity of each row of `sets` to each row of `others`. For two empty sets it is 0."""
    shared = (sets @ others.T).toarray()
    either = sparse.row_sizes(sets)[:, None] + sparse.row_sizes(others) - shared
    return np.asarray(shared / np.maximum(either, 1))


def diversify(request: Request, ranking: Ranking) -> Ranking:
    """Picks by score ** (1 - weight) * relative diversity ** weight. At 0.5 that is the thesis's product.

    The pool depends on k alone, so that later pages go on where the first ended.
    """
    sets, weight = profile_sets(request.index.indexed, request.options), request.options.diversity
    order = np.tile(np.arange(min(request.depth, ranking.accounts.shape[1])), (len(ranking.accounts), 1))
    for at, picks in enumerate(order):
        pool = sparse.rows(
            sets, request.index.only_indexed(ranking.row(at)[: request.options.k * POOL_FACTOR])
        )
        relevance = np.maximum(ranking.scores[at, : pool.shape[0]], 0, dtype=np.float64) ** (1 - weight)
        distance, unpicked = np.zeros(len(relevance)), np.ones(len(relevance), bool)
        for place in range(min(len(picks), len(relevance))):
            relative_diversity = distance / place if place else 1
            picks[place] = pick = np.argmax(np.where(unpicked, relevance * relative_diversity**weight, -1))
            unpicked[pick] = False
            distance += 1 - jaccard(pool, pool[[pick]])[:, 0]
    return ranking.take(order)
