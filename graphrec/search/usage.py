"""How each account uses each tag or stem in its posts and bio: how often, and for how long."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from graphrec.matrices import products, sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.search.passages import POSTS_PER_MENTION, PassageKind, Passages

_AT_ONCE = 50_000  # passages


@dataclass(frozen=True)
class Usage:
    posts: Matrix
    """For each account and column, how many posts have it. This is zero where only the bio does."""
    in_bio: Array
    lasting: Array
    """Grows with the number of weeks in which it was posted. Nothing, for a use in passing."""
    forms: Array
    """The one that the account writes most; among equals, one in lower case."""


def usage(written: Passages, prose: Matrix, columns: Array, shape: tuple[int, int]) -> Usage:
    """`prose` has the forms of each post and bio, and `columns` each form's column, or -1."""
    cuts = np.unique([0, *written.owners[_AT_ONCE::_AT_ONCE]]).tolist()
    to_columns = sparse.one_hot(columns, shape[1])
    blocks = [_block(written, prose, to_columns, columns, *span) for span in pairwise([*cuts, shape[0]])]
    sizes, indices, posts, in_bio, lasting, forms = map(np.concatenate, zip(*blocks, strict=True))
    return Usage(
        sparse.of_parts(np.append(0, np.cumsum(sizes)), indices, posts, shape[1]), in_bio, lasting, forms
    )


def entry_keys(matrix: Matrix) -> Array:
    """One number for each entry's row and column, in order."""
    return np.asarray(sparse.entry_rows(matrix) * np.int64(matrix.shape[1]) + matrix.indices)


def entry_positions(keys: Array, wanted: Array) -> Array:
    """Where each of `wanted` stands among `keys`, or -1."""
    if not len(keys):
        return np.full(wanted.shape, -1)
    at = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[at] == wanted, at, -1)


def _block(
    written: Passages, prose: Matrix, to_columns: Matrix, columns: Array, first: int, end: int
) -> tuple[Array, ...]:
    places = np.arange(*np.searchsorted(written.owners, [first, end]))
    owners, is_post, size = (
        written.owners[places] - first,
        written.kinds[places] == PassageKind.POST,
        end - first,
    )
    forms = sparse.keep_columns(sparse.rows(prose, places), columns >= 0)
    found = sparse.binary(sparse.compact(forms @ to_columns))
    held, posted = _summed(found, owners, size), sparse.keep_rows(found, is_post)
    accounts, posts = sparse.entry_rows(held), products.values_at(_summed(posted, owners, size), held)

    def periods(numbers: Array) -> tuple[Array, Array]:
        """In how many each entry was posted, and in how many its account posted at all."""
        spells, which = np.unique(
            owners.astype(np.int64) << 32 | numbers.view(np.uint32), return_inverse=True
        )
        counts = _summed(sparse.binary(_summed(posted, which, len(spells))), spells >> 32, size)
        active = np.bincount(spells[np.unique(which[is_post])] >> 32, minlength=size)
        return products.values_at(counts, held), active[accounts]

    days, active_days = periods(written.days[places])
    needed = np.clip(np.bincount(owners[is_post], minlength=size) // POSTS_PER_MENTION, 2, 4)
    is_habit = (posts >= needed[accounts]) & (days >= np.minimum(active_days, 2))
    lasting = np.log2(1 + periods(written.days[places] // 7)[0]) * is_habit
    commonest = _commonest(_summed(forms, owners, size), columns, held)
    return sparse.row_sizes(held), held.indices, posts, held.data > posts, lasting, commonest


def _summed(rows: Matrix, groups: Array, size: int) -> Matrix:
    return sparse.compact(sparse.transposed(sparse.one_hot(groups, size)) @ rows)


def _commonest(counts: Matrix, columns: Array, held: Matrix) -> Array:
    at = np.searchsorted(
        entry_keys(held), sparse.entry_rows(counts) * np.int64(held.shape[1]) + columns[counts.indices]
    )
    best = np.zeros(held.nnz, np.int64)
    np.maximum.at(best, at, counts.data.astype(np.int64) << 32 | counts.indices)
    return (best & 0xFFFFFFFF).astype(np.int32)
