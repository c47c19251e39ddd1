"""Parts of sparse products, without computing the rest: the largest entries, or those at given places."""

import numpy as np

from graphrec.matrices import kernels, sparse
from graphrec.matrices.sparse import Array, Matrix, parts


def ranked(
    left: Matrix, right: Matrix, count: int, barred: Matrix, hidden: Array | None = None
) -> tuple[Array, Array]:
    """The columns and values of each row's largest entries, best first. Ties go to the lower column."""
    hidden = np.zeros((1, right.shape[1]), bool) if hidden is None else hidden
    heaps = np.zeros((left.shape[0], max(1, min(count, right.shape[1]))), np.int64)
    kernels.best_products(parts(left), parts(right), parts(barred), hidden, heaps)
    return kernels.read_heaps(heaps)


def largest(left: Matrix, right: Matrix, count: int, barred: Matrix, hidden: Array | None = None) -> Matrix:
    return sparse.from_rows(*ranked(left, right, count, barred, hidden), right.shape[1])


def pruned(matrix: Matrix, count: int) -> Matrix:
    """Each row's largest entries."""
    long = np.flatnonzero(sparse.row_sizes(matrix) > count)
    if not len(long):
        return matrix
    nobody = sparse.one_hot(np.full(len(long), -1), matrix.shape[1])
    picker = sparse.one_hot(long, matrix.shape[0])
    cut = picker.T @ largest(picker, matrix, count, nobody)
    return sparse.compact(sparse.keep_rows(matrix, sparse.row_sizes(matrix) <= count) + cut)


def sums_at(left: Matrix, right: Matrix, wanted: Matrix, weights: list[Array] | None = None) -> Array:
    """`left @ right` at the entries of `wanted`: a column for each of `weights` as `left`'s values."""
    columns = np.stack(weights or [left.data], axis=1, dtype=np.float32)
    return kernels.sums_at(parts(left), columns, parts(right), parts(wanted), right.shape[1])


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


def trace(left: Matrix, right: Matrix, accounts: Array, named: int) -> tuple[Array, Array]:
    """Explains entries of `left @ right`: how many terms each sum has, and the largest (-1 past the end)."""
    strongest = np.full((*accounts.shape, named), -1, np.int32)
    accounts = np.ascontiguousarray(accounts, np.int32)
    return kernels.paths(parts(left), parts(right), accounts, strongest), strongest
