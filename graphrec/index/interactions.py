"""Replies, mentions, reposts, likes and the like, as arrays."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from graphrec.index.accounts import Vocabulary
from graphrec.index.dates import DatedMatrix, datetimes
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix


@dataclass(frozen=True)
class Interactions:
    """An entry for each stored row."""

    users: Array
    others: Array
    kinds: Array
    """Positions among the snapshot's kinds; -1 for none."""
    at: Array
    counts: Array

    @classmethod
    def of(cls, users: Array, others: Array, rows: pa.Table, kinds: Vocabulary) -> "Interactions":
        """`rows` has `kind`, `at` and `count` as stored. Those with a negative position are left out."""
        named = rows["kind"].fill_null("").combine_chunks().dictionary_encode()
        found = cls(
            users.astype(np.int32),
            others.astype(np.int32),
            kinds.find(named.dictionary.to_pylist())[np.asarray(named.indices)],
            datetimes(rows["at"]),
            np.asarray(rows["count"].fill_null(1), np.float64),
        )
        return found.take((users >= 0) & (others >= 0) & (found.counts > 0))

    def __len__(self) -> int:
        return len(self.users)

    def take(self, entries: Array) -> "Interactions":
        return Interactions(*(values[entries] for values in vars(self).values()))

    def reversed(self) -> "Interactions":
        return replace(self, users=self.others, others=self.users)

    def in_order(self) -> "Interactions":
        """Sorted, so that sums are the same to the last bit however the store returned the rows."""
        return self.take(np.lexsort((self.counts, self.kinds, self.at, self.others, self.users)))

    def rows(self, users: Array) -> "Interactions":
        """These users' interactions, with the users renumbered from 0. The entries must be in order."""
        wanted = users.astype(self.users.dtype)
        starts, ends = (np.searchsorted(self.users, wanted, side) for side in ("left", "right"))
        numbers, entries = sparse.spans(starts, ends - starts)
        return replace(self.take(entries), users=numbers.astype(np.int32))

    def as_follows(self, shape: tuple[int, int]) -> DatedMatrix:
        """A follow for each pair, dated by its first interaction."""
        return DatedMatrix.of(self.users, self.others, self.at, shape)

    def summed(self, shape: tuple[int, int], weights: Array | float = 1) -> Matrix:
        """The counts for each pair. The entries must be in order."""
        firsts = np.flatnonzero(np.diff(self.users, prepend=-1) | np.diff(self.others, prepend=-1))
        starts = np.searchsorted(self.users[firsts], np.arange(shape[0] + 1))
        sums = np.add.reduceat(self.counts * weights, firsts)
        return sparse.of_parts(starts, self.others[firsts], sums, shape[1])
