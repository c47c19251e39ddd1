"""Ranking metrics, with a value for each user. NaN means that a metric does not apply to that user.

`accounts` has a row of k places for each user, best first, with -1 past the end.
"""

import numpy as np

from graphrec.matrices import products, sparse
from graphrec.matrices.sparse import Array, Matrix

OVERLAP_DEPTH = 50
"""TUS and IRS look at this many results at most, since the number of pairs is quadratic."""


def accuracy(accounts: Array, targets: Matrix) -> dict[str, Array]:
    """Defined as in trec_eval at a cut-off, so an empty place is a miss. Every user must have a target."""
    rows, k = np.arange(len(accounts))[:, None], accounts.shape[1]
    hits = (targets[rows, np.maximum(accounts, 0)].toarray() > 0) & (accounts >= 0)
    found, wanted, places = hits.sum(axis=1), sparse.row_sizes(targets), np.arange(1, k + 1)
    gains = 1 / np.log2(places + 1)
    return {
        "precision": found / k,
        "recall": found / wanted,
        "f_measure": 2 * found / (k + wanted),
        "map": (hits * hits.cumsum(axis=1) / places).sum(axis=1) / wanted,
        "ndcg": (hits * gains).sum(axis=1) / gains.cumsum()[np.minimum(wanted, k) - 1],
        "coverage": (accounts >= 0).any(axis=1).astype(float),
        "position": _means(places, hits),
    }


def novelty(accounts: Array, follower_counts: Array) -> Array:
    """Mean self-information: -log2 of (followers + 1) as a share of all accounts."""
    return _means(-np.log2((follower_counts[accounts] + 1) / len(follower_counts)), accounts >= 0)


def overlaps(users: Array, accounts: Array, sets: Matrix) -> dict[str, Array]:
    """Mean Jaccard overlap between the user and each result (TUS), and between results (IRS)."""
    group = np.column_stack([users, accounts[:, :OVERLAP_DEPTH]])
    first, second = np.triu_indices(group.shape[1], 1)
    left, right = group[:, first], group[:, second]
    filled = (left >= 0) & (right >= 0)
    values = np.zeros(filled.shape)
    values[filled] = _jaccard(sets, left[filled], right[filled])
    return {"tus": _means(values, filled & (first == 0)), "irs": _means(values, filled & (first > 0))}


def spread(counts: Array, suggestible: int, users: int) -> dict[str, Array]:
    """A value for each row of `counts`, which says how many users are shown each account.

    The suggestible accounts that have no column are shown to nobody.
    """
    ordered = np.sort(np.ascontiguousarray(counts), axis=1).astype(float)
    ranks = np.arange(suggestible - ordered.shape[1], suggestible) + 1
    return {
        "gini": ratio(ordered @ (2.0 * ranks - suggestible - 1), suggestible * ordered.sum(axis=1)),
        "reach": np.count_nonzero(ordered, axis=1) / suggestible,
        "top_share": ordered.max(axis=1, initial=0) / users,
    }


def ratio(above: Array, below: Array) -> Array:
    return np.asarray(np.divide(above, below, out=np.full(np.shape(above), np.nan), where=below > 0))


def _means(values: Array, counted: Array) -> Array:
    return ratio((values * counted).sum(axis=1), counted.sum(axis=1))


def _jaccard(sets: Matrix, left: Array, right: Array) -> Array:
    """Each distinct pair is computed once, since users' results have many in common."""
    width = sets.shape[0]
    keys = np.minimum(left, right).astype(np.int64) * width + np.maximum(left, right)
    pairs, back = np.unique(keys, return_inverse=True)
    owners, rows = np.unique(pairs // width, return_inverse=True)
    wanted = sparse.from_pairs(rows, pairs % width, (len(owners), width))
    shared = products.dots_at(sparse.compact(sets[owners]), sets, wanted)[back]
    sizes = sparse.row_sizes(sets)
    return np.asarray(shared / np.maximum(sizes[left] + sizes[right] - shared, 1))
