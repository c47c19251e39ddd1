"""How each account uses each tag or stem in its posts and bio: how often, and for how long."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from graphrec.matrices import products, sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.search.passages import POSTS_PER_MENTION, PassageKind, Passages

_CHUNK = 50_000  # passages


@dataclass(frozen=True)
class TermUsage:
    """The arrays go with the entries of `posts`."""

    posts: Matrix
    """For each account and column, how many posts have it. This is zero where only the bio does."""
    in_bio: Array
    persistence: Array
    """log2(1 + the number of weeks in which it was posted). Zero if it has too few posts, or only one day."""
    forms: Array
    """The spelling that the account uses most; among equals, one in lower case."""


def term_usage(corpus: Passages, prose: Matrix, columns: Array, shape: tuple[int, int]) -> TermUsage:
    """`prose` has the forms of each post and bio, and `columns` each form's column, or -1."""
    cuts = np.unique([0, *corpus.owners[_CHUNK::_CHUNK]]).tolist()
    to_columns = sparse.one_hot(columns, shape[1])
    blocks = [_block(corpus, prose, to_columns, columns, *span) for span in pairwise([*cuts, shape[0]])]
    sizes, indices, posts, in_bio, persistence, forms = map(np.concatenate, zip(*blocks, strict=True))
    return TermUsage(
        sparse.of_parts(np.append(0, np.cumsum(sizes)), indices, posts, shape[1]), in_bio, persistence, forms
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
    corpus: Passages, prose: Matrix, to_columns: Matrix, columns: Array, first: int, end: int
) -> tuple[Array, ...]:
    """The `TermUsage` of accounts `first` to `end`, as plain arrays."""
    span = np.arange(*np.searchsorted(corpus.owners, [first, end]))
    owners, size = corpus.owners[span] - first, end - first
    is_post = corpus.kinds[span] == PassageKind.POST
    forms = sparse.keep_columns(sparse.rows(prose, span), columns >= 0)
    found = sparse.binary(sparse.compact(forms @ to_columns))
    held, posted = _summed(found, owners, size), sparse.keep_rows(found, is_post)
    accounts, posts = sparse.entry_rows(held), products.values_at(_summed(posted, owners, size), held)

    def count_periods(numbers: Array) -> tuple[Array, Array]:
        """For each entry, the number of periods with a post that has it, and with any post by its account."""
        periods, which = np.unique(
            owners.astype(np.int64) << 32 | numbers.view(np.uint32), return_inverse=True
        )
        counts = _summed(sparse.binary(_summed(posted, which, len(periods))), periods >> 32, size)
        active = np.bincount(periods[np.unique(which[is_post])] >> 32, minlength=size)
        return products.values_at(counts, held), active[accounts]

    days, active_days = count_periods(corpus.days[span])
    needed = np.clip(np.bincount(owners[is_post], minlength=size) // POSTS_PER_MENTION, 2, 4)
    is_regular = (posts >= needed[accounts]) & (days >= np.minimum(active_days, 2))
    persistence = np.log2(1 + count_periods(corpus.days[span] // 7)[0]) * is_regular
    commonest = _commonest_forms(_summed(forms, owners, size), columns, held)
    return sparse.row_sizes(held), held.indices, posts, held.data > posts, persistence, commonest


def _summed(rows: Matrix, groups: Array, size: int) -> Matrix:
    return sparse.compact(sparse.transposed(sparse.one_hot(groups, size)) @ rows)


def _commonest_forms(counts: Matrix, columns: Array, held: Matrix) -> Array:
    at = np.searchsorted(
        entry_keys(held), sparse.entry_rows(counts) * np.int64(held.shape[1]) + columns[counts.indices]
    )
    best = np.zeros(held.nnz, np.int64)
    np.maximum.at(best, at, counts.data.astype(np.int64) << 32 | counts.indices)
    return (best & 0xFFFFFFFF).astype(np.int32)
