"""Follows with their dates, and ages that mean the same on a slow network as on a fast one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.tables import utc_now

DATETIME = np.dtype("datetime64[us]")
UNDATED = np.datetime64("NaT", "us")
RECENT_WINDOW = np.timedelta64(30, "D")
MAX_RECENT_SHARE = 0.25
"""At most this share of all follows is called recent, so that a bulk import's timestamp is not."""
_MIN_WEIGHT = 1e-6  # products of smaller weights would be subnormal floats, which are slow


def datetimes(times: pa.Array | pa.ChunkedArray) -> Array:
    return np.array(times.to_numpy(zero_copy_only=False), DATETIME)


def ticks(dates: Array | np.datetime64) -> Array:
    """Integers in the order of the dates. A missing date sorts before all others."""
    return np.asarray(dates, DATETIME).view(np.int64)


def tomorrow() -> int:
    """In `ticks`. Later dates are errors in the data."""
    return int(ticks(np.datetime64(utc_now(), "us") + np.timedelta64(1, "D")))


def time_decay(ages: Array, half_life: float) -> Array:
    return np.asarray(np.maximum(np.exp2(ages * np.float32(-1 / half_life)), _MIN_WEIGHT), np.float32)


@dataclass(frozen=True)
class DatedMatrix:
    """A sparse matrix of follows with their dates."""

    matrix: Matrix
    since: Array
    """A date for each entry of the matrix, in its order."""

    @classmethod
    def of(cls, rows: Array, columns: Array, since: Array, shape: tuple[int, int]) -> "DatedMatrix":
        """A repeated pair keeps its first date. Pairs with a negative position are left out."""
        known = np.flatnonzero((rows >= 0) & (columns >= 0))
        pairs = rows[known].astype(np.int64) * shape[1] + columns[known]
        order = np.argsort(pairs, kind="stable")
        firsts = np.flatnonzero(np.diff(pairs[order], prepend=-1))
        dates = np.minimum.reduceat(ticks(since)[known[order]], firsts).view(DATETIME)
        return cls(sparse.from_pairs(rows, columns, shape), dates)

    def rows(self, users: Array) -> "DatedMatrix":
        matrix, entries = sparse.rows_and_entries(self.matrix, users)
        return DatedMatrix(matrix, self.since[entries])

    def keep(self, entries: Array) -> "DatedMatrix":
        return (
            self
            if entries.all()
            else DatedMatrix(sparse.keep_entries(self.matrix, entries), self.since[entries])
        )

    def made_at(self, users: Array, moments: Array) -> Matrix:
        """For each user, the entries whose date is that user's own moment, in `ticks`."""
        own = self.rows(users)
        return sparse.keep_entries(own.matrix, ticks(own.since) == moments[sparse.entry_rows(own.matrix)])

    def plus(self, other: "DatedMatrix") -> "DatedMatrix":
        both = [(sparse.entry_rows(one.matrix), one.matrix.indices, one.since) for one in (self, other)]
        rows, columns, since = map(np.concatenate, zip(*both, strict=True))
        return DatedMatrix.of(rows, columns, since, self.matrix.shape)

    def transposed(self) -> "DatedMatrix":
        matrix, entries = sparse.transposed_and_entries(self.matrix)
        return DatedMatrix(matrix, self.since[entries])

    def places(self, oldest_first: bool = False) -> Array:
        """Each entry's place in its row, from 0 for the newest. Of equal dates, the lower column is first."""
        return sparse.ranks_in_row(self.matrix, ticks(self.since) if oldest_first else ~ticks(self.since))

    def newest(self, count: int) -> "DatedMatrix":
        is_short = sparse.row_sizes(self.matrix).max(initial=0) <= count
        return self if is_short else self.keep(self.places() < count)


@dataclass(frozen=True)
class Timeline:
    """Measures age in events, not in days."""

    events: Array
    """The dates of all events, as sorted `ticks`."""

    def ages(self, dates: Array) -> Array:
        """The share of all events that came after each date. Events on the same date count half.

        So follows dated only by year, or by one import, get their middle age. A date past the last event
        counts as that event's.
        """
        if not (total := len(self.events)):
            return np.ones(len(dates), np.float32)
        known = np.minimum(ticks(dates), self.events[-1])
        order = np.argsort(known)  # searching in order is several times quicker
        before, until = (np.searchsorted(self.events, known[order], side) for side in ("left", "right"))
        ages = np.empty(len(known), np.float32)
        ages[order] = 1 - (before + until) / (2 * total)
        return ages

    @property
    def newest(self) -> np.datetime64:
        return np.datetime64(int(self.events[-1]), "us") if len(self.events) else UNDATED

    def is_recent(self, dates: Array) -> Array:
        return np.asarray(ticks(dates) > self._recent_after)

    @cached_property
    def _recent_after(self) -> int:
        if np.isnat(self.newest):
            return int(ticks(UNDATED))
        bulk = self.events[int((1 - MAX_RECENT_SHARE) * (len(self.events) - 1))]
        present = self.events[max(int(np.searchsorted(self.events, tomorrow())) - 1, 0)]
        return int(max(bulk, present - RECENT_WINDOW // np.timedelta64(1, "us")))
