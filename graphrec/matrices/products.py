"""Parts of sparse products, without computing the rest: the largest entries, or those at given places."""

from collections.abc import Iterable

import numpy as np

from graphrec.matrices import kernels, sparse
from graphrec.matrices.sparse import Array, Matrix, parts


def ranked(
    left: Matrix, right: Matrix, count: int, barred: Matrix, hidden: Array | None = None
) -> tuple[Array, Array]:
    """The columns and values of each row's largest entries, best first. Ties go to the lower column."""
    return kernels.read_heaps(_heaps(left, right, count, barred, hidden))


def largest(left: Matrix, right: Matrix, count: int, barred: Matrix, hidden: Array | None = None) -> Matrix:
    return sparse.from_keys(np.sort(_by_column(_heaps(left, right, count, barred, hidden))), right.shape[1])


def union_of_largest(products: Iterable[tuple[Matrix, Matrix, int, Matrix]], hidden: Array) -> Matrix:
    """The union of several `largest` results, as ones. Each tuple holds the arguments of one call."""
    keys = np.sort(_by_column(np.concatenate([_heaps(*product, hidden) for product in products], axis=1)))
    keys[:, :-1] *= (keys[:, :-1] ^ keys[:, 1:]) >> 32 > 0  # drops repeated columns
    return sparse.binary(sparse.from_keys(keys, hidden.shape[1]))


def _heaps(left: Matrix, right: Matrix, count: int, barred: Matrix, hidden: Array | None) -> Array:
    hidden = np.zeros((1, right.shape[1]), bool) if hidden is None else hidden
    heaps = np.zeros((left.shape[0], max(1, min(count, right.shape[1]))), np.int64)
    kernels.top_k_products(parts(left), parts(right), parts(barred), hidden, heaps)
    return heaps


def _by_column(heaps: Array) -> Array:
    """Turns heap keys, which sort by score, into the keys that `sparse.from_keys` takes."""
    return np.where(heaps > 0, (~heaps & 0x7FFFFFFF) << 32 | heaps >> 32, 0)


def pruned(matrix: Matrix, count: int) -> Matrix:
    """Each row's largest entries."""
    is_long = sparse.row_sizes(matrix) > count
    if not is_long.any():
        return matrix
    picker = sparse.one_hot(np.flatnonzero(is_long), matrix.shape[0])
    cut = largest(picker, matrix, count, sparse.emptied(picker))
    in_place = sparse.rows(cut, np.cumsum(is_long) * is_long - 1)
    return added(sparse.keep_rows(matrix, ~is_long), in_place)


def added(one: Matrix, other: Matrix) -> Matrix:
    """The sum of two matrices without negative entries, quicker than SciPy's on a few rows."""
    if not len(other.data):
        return one
    return sparse.of_parts(*kernels.add(parts(one), parts(other)), one.shape[1])


def hstack(left: Matrix, right: Matrix) -> Matrix:
    width = left.shape[1] + right.shape[1]
    shifted = sparse.of_parts(right.indptr, right.indices + left.shape[1], right.data, width)
    return added(sparse.of_parts(*parts(left), width), shifted)


def sums_at(
    left: Matrix, right: Matrix, wanted: Matrix, weightings: list[Array], values: Array | None = None
) -> Array:
    """`left @ right` at the entries of `wanted`.

    Each of `weightings` replaces the values of `left`, and each column of `values` those of `right`.
    The result has a row for each combination of the two.
    """
    values = right.data[:, None] if values is None else values
    weights = np.empty((len(left.data), len(weightings)), np.float32)
    weights.T[:] = weightings
    return kernels.sums_at(parts(left), weights, parts(right), values, parts(wanted), right.shape[1]).T


def dots_at(left: Matrix, right: Matrix, wanted: Matrix) -> Array:
    """`left @ right.T` at the entries of `wanted`."""
    return kernels.dots_at(parts(left), parts(right), parts(wanted), left.shape[1])


def values_at(matrix: Matrix, wanted: Matrix) -> Array:
    return kernels.look_up(parts(matrix), wanted.indptr, wanted.indices, matrix.shape[1])


def values_for(matrix: Matrix, columns: Array) -> Array:
    """Each row's values in the columns that the same row of `columns` names; zero for -1."""
    starts = np.arange(len(columns) + 1, dtype=np.int32) * np.int32(columns.shape[1])
    wanted = np.ascontiguousarray(columns, np.int32).ravel()
    return kernels.look_up(parts(matrix), starts, wanted, matrix.shape[1]).reshape(columns.shape)


def values_of(matrix: Matrix, rows: Array, columns: Array) -> Array:
    """`values_for` some rows. `columns` has the shape of `rows`, and one more axis."""
    found = values_for(sparse.rows(matrix, rows.ravel()), columns.reshape(-1, columns.shape[-1]))
    return found.reshape(columns.shape)


def varied(candidates: Array, groups: Array, count: int) -> tuple[Array, Array]:
    """Picks up to `count` of each place's candidates, all of one group, and avoids those picked further up.

    The axes are list, place and candidate, the best first, with -1 for none. Gives the picks and their group.
    """
    numbers = np.unique(np.append(candidates, -1), return_inverse=True)[1][:-1].reshape(candidates.shape) - 1
    slots = kernels.varied_slots(numbers, groups.astype(np.int64), count)
    picked = np.where(slots >= 0, np.take_along_axis(candidates, slots, 2), -1)
    return picked, np.take_along_axis(groups, slots[..., :1], 2)[..., 0]


def trace(left: Matrix, right: Matrix, accounts: Array, named: int) -> tuple[Array, Array]:
    """Explains entries of `left @ right`: how many terms each sum has, and the largest (-1 past the end)."""
    strongest = np.full((*accounts.shape, named), -1, np.int32)
    accounts = np.ascontiguousarray(accounts, np.int32)
    return kernels.paths(parts(left), parts(right), accounts, strongest), strongest
