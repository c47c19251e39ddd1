"""Sparse matrices in the one form the kernels take: CSR, sorted, 32 bits throughout."""

from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
from scipy.sparse import csr_array, vstack

Matrix: TypeAlias = csr_array
Array: TypeAlias = npt.NDArray[Any]
Parts: TypeAlias = tuple[Array, Array, Array]
_BLANK = vars(csr_array((1, 1), dtype=np.float32))


def of_parts(indptr: Array, indices: Array, data: Array, width: int) -> Matrix:
    """Wraps CSR arrays without SciPy's validation, which would take most of a live answer's time."""
    matrix = object.__new__(csr_array)
    vars(matrix).update(
        _BLANK,
        _shape=(len(indptr) - 1, int(width)),
        indptr=indptr.astype(np.int32, copy=False),
        indices=indices.astype(np.int32, copy=False),
        data=data.astype(np.float32, copy=False),
    )
    return matrix


def compact(matrix: Any) -> Matrix:
    """Any matrix in this module's form, without duplicate entries or stored zeros."""
    if not isinstance(matrix, csr_array) or matrix.dtype != np.float32:
        matrix = csr_array(matrix, dtype=np.float32)
    matrix.sum_duplicates()
    if not matrix.data.all():
        matrix = matrix.copy()  # its index arrays may be shared with another matrix
        matrix.eliminate_zeros()
    matrix.indptr = matrix.indptr.astype(np.int32, copy=False)
    matrix.indices = matrix.indices.astype(np.int32, copy=False)
    return matrix


def from_pairs(rows: Array, columns: Array, shape: tuple[int, int], values: Array | None = None) -> Matrix:
    """Repeated pairs add up, or without values count once. Pairs with a negative position are left out."""
    known = (rows >= 0) & (columns >= 0)
    data = np.ones(known.sum(), np.float32) if values is None else values[known]
    rows, columns = rows[known].astype(np.int32), columns[known].astype(np.int32)
    if shape[0] == 1:  # the live case, where SciPy's validation would take longer than the sort
        matrix = compact(of_parts(np.array([0, len(columns)]), columns, data, shape[1]))
    else:
        matrix = compact(csr_array((data, (rows, columns)), shape))
    return binary(matrix) if values is None else matrix


def one_row(columns: Array, width: int, values: Array | None = None) -> Matrix:
    matrix = from_rows(columns[None], (np.ones(len(columns)) if values is None else values)[None], width)
    return binary(matrix) if values is None else matrix


def from_rows(columns: Array, values: Array, width: int) -> Matrix:
    """From 2-D arrays that list each row's columns and values. Negative columns are padding."""
    filled = columns >= 0
    return compact(of_parts(_starts(filled.sum(axis=1)), columns[filled], values[filled], width))


def from_keys(keys: Array, width: int) -> Matrix:
    """From sorted rows of integers: a column in the high half and a float's bits in the low. 0 is padding."""
    filled = keys > 0
    entries = keys[filled]
    return of_parts(
        _starts(filled.sum(axis=1)), entries >> 32, entries.astype(np.int32).view(np.float32), width
    )


def one_hot(columns: Array, width: int) -> Matrix:
    filled = columns >= 0
    return of_parts(_starts(filled), columns[filled], np.ones(np.count_nonzero(filled), np.float32), width)


def identity(size: int) -> Matrix:
    return one_hot(np.arange(size), size)


def parts(matrix: Matrix) -> Parts:
    return matrix.indptr, matrix.indices, matrix.data


def with_values(matrix: Matrix, values: Array) -> Matrix:
    return of_parts(matrix.indptr, matrix.indices, values, matrix.shape[1])


def binary(matrix: Matrix) -> Matrix:
    return with_values(matrix, np.ones(matrix.nnz, np.float32))


def log_scaled(counts: Matrix) -> Matrix:
    return with_values(counts, np.log1p(counts.data))


def row(matrix: Matrix, at: int) -> Array:
    """The columns that a row fills."""
    columns: Array = matrix.indices[matrix.indptr[at] : matrix.indptr[at + 1]]
    return columns


def rows(matrix: Matrix, at: Array) -> Matrix:
    """Selects rows. Position -1 gives an empty row."""
    return rows_and_entries(matrix, at)[0]


def rows_and_entries(matrix: Matrix, at: Array) -> tuple[Matrix, Array]:
    """`rows`, and where each of their entries stands in the matrix."""
    starts = matrix.indptr[np.maximum(at, 0)]
    sizes = matrix.indptr[at + 1] - starts
    entries = spans(starts, sizes)[1]
    return of_parts(_starts(sizes), matrix.indices[entries], matrix.data[entries], matrix.shape[1]), entries


def row_sizes(matrix: Matrix) -> Array:
    sizes: Array = matrix.indptr[1:] - matrix.indptr[:-1]
    return sizes


def row_sums(matrix: Matrix) -> Array:
    return np.bincount(entry_rows(matrix), matrix.data, matrix.shape[0])


def column_sizes(matrix: Matrix) -> Array:
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def entry_rows(matrix: Matrix) -> Array:
    """The row of each stored entry."""
    return np.arange(len(matrix.indptr) - 1, dtype=np.int32).repeat(row_sizes(matrix))


def ranks_in_row(matrix: Matrix, *keys: Array) -> Array:
    """Each entry's rank in its row, from 0, sorted by `keys` as `np.lexsort` does and then by column."""
    owners, ranks = entry_rows(matrix), np.empty(matrix.nnz, np.int64)
    ranks[np.lexsort((*keys, owners))] = np.arange(matrix.nnz) - matrix.indptr[owners]
    return ranks


def keep_entries(matrix: Matrix, keep: Array) -> Matrix:
    return of_parts(_starts(keep)[matrix.indptr], matrix.indices[keep], matrix.data[keep], matrix.shape[1])


def keep_rows(matrix: Matrix, keep: Array) -> Matrix:
    return keep_entries(matrix, np.repeat(keep, row_sizes(matrix)))


def keep_columns(matrix: Matrix, keep: Array) -> Matrix:
    return keep_entries(matrix, keep[matrix.indices])


def without(matrix: Matrix, other: Matrix) -> Matrix:
    if not other.nnz:
        return matrix
    if matrix.shape[0] == 1:
        return keep_entries(matrix, ~np.isin(matrix.indices, other.indices, kind="table"))
    return compact(matrix - matrix.multiply(binary(other)))


def scale_columns(matrix: Matrix, weights: Array) -> Matrix:
    return with_values(matrix, matrix.data * weights[matrix.indices])


def scale_rows(matrix: Matrix, weights: Array) -> Matrix:
    return with_values(matrix, matrix.data * np.repeat(weights, row_sizes(matrix)))


def row_lengths(matrix: Matrix) -> Array:
    """Euclidean; 1 for an empty row."""
    squares = np.bincount(entry_rows(matrix), np.square(matrix.data, dtype=np.float64), matrix.shape[0])
    return np.asarray(np.sqrt(squares + (squares == 0)))


def unit_rows(matrix: Matrix) -> Matrix:
    return scale_rows(matrix, 1 / row_lengths(matrix))


def transitions(links: Matrix) -> Matrix:
    """A random walk's transition probabilities: each row is divided by its number of entries."""
    return scale_rows(links, 1 / np.maximum(row_sizes(links), 1))


def emptied(matrix: Matrix) -> Matrix:
    return one_hot(np.full(matrix.shape[0], -1), matrix.shape[1])


def transposed(matrix: Matrix) -> Matrix:
    return compact(matrix.T.tocsr())


def transposed_and_entries(matrix: Matrix) -> tuple[Matrix, Array]:
    """`transposed`, and where each of its entries stands in the matrix."""
    numbered = csr_array((np.arange(matrix.nnz, dtype=np.int32), matrix.indices, matrix.indptr), matrix.shape)
    turned = numbered.T.tocsr()
    return of_parts(turned.indptr, turned.indices, matrix.data[turned.data], matrix.shape[0]), turned.data


def stacked(blocks: list[Matrix]) -> Matrix:
    return compact(vstack(blocks))


def spans(starts: Array, sizes: Array) -> tuple[Array, Array]:
    """Expands ranges: for each position that they cover, the number of its range and the position."""
    numbers = np.repeat(np.arange(len(sizes)), sizes)
    return numbers, np.arange(len(numbers)) + (starts - np.cumsum(sizes) + sizes)[numbers]


def padded(values: Array, size: int, filler: float = 0) -> Array:
    """Lengthens the last axis to `size`."""
    missing = np.full((*values.shape[:-1], size - values.shape[-1]), filler, values.dtype)
    return np.concatenate([values, missing], axis=-1) if missing.size else values


def narrowed(matrix: Matrix, width: int) -> Matrix:
    """The first `width` columns."""
    return of_parts(*parts(keep_entries(matrix, matrix.indices < width)), width)


def cube(values: Array) -> Array:
    return np.asarray(values * values * values)  # many times quicker than ** 3


def _starts(sizes: Array) -> Array:
    starts = np.zeros(len(sizes) + 1, np.int32)
    np.add.accumulate(sizes, out=starts[1:], dtype=np.int32)
    return starts
