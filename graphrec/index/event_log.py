"""Follows or interactions in order of time, so that the graph can be read as it was at any moment.

Events are numbered from the oldest. A moment is given as `until`, the number of events before it.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from graphrec.index.dates import UNDATED, ticks, tomorrow
from graphrec.matrices import sparse
from graphrec.matrices.kernels import compiled
from graphrec.matrices.sparse import Array, Matrix, Parts
from graphrec.tables import utc_now

LogKind = Literal["follows", "interactions"]
LOG_KINDS: tuple[LogKind, ...] = ("follows", "interactions")
Side = Literal["out", "in"]
"""An account's own events, or those aimed at it."""
RATE_EVENTS = 100
"""A rate is measured on at most this many of an account's events, the newest."""
LATE_SHARE = 0.01
"""An event is late if more than this share of the index's events came after it."""


class Events(NamedTuple):
    """In any order. `at` is in `ticks`."""

    users: Array = np.zeros(0, np.int32)
    others: Array = np.zeros(0, np.int32)
    at: Array = np.zeros(0, np.int64)

    def take(self, entries: Array) -> "Events":
        return Events(*(values[entries] for values in self))

    def plus(self, more: "Events") -> "Events":
        return Events(*map(np.concatenate, zip(self, more, strict=True)))


@dataclass(frozen=True)
class Segment:
    """Consecutive events. Each side is in CSR form: a row for each account, with its oldest event first."""

    users: Array
    others: Array
    at: Array
    out_starts: Array
    out_accounts: Array
    out_numbers: Array
    in_starts: Array
    in_accounts: Array
    in_numbers: Array

    @classmethod
    def of(cls, events: Events, first: int = 0) -> "Segment":
        """`first` is the number of its first event.

        A time from a clock that runs ahead becomes now, and an impossible date counts as none.
        """
        at = np.where(events.at < tomorrow(), events.at, ticks(UNDATED))
        order = np.argsort(at, kind="stable")
        users, others = events.users[order].astype(np.int32), events.others[order].astype(np.int32)
        return cls(
            users,
            others,
            np.minimum(at[order], ticks(np.datetime64(utc_now()))),
            *_by_account(users, others, first),
            *_by_account(others, users, first),
        )

    def rows(self, side: Side) -> Parts:
        if side == "out":
            return self.out_starts, self.out_accounts, self.out_numbers
        return self.in_starts, self.in_accounts, self.in_numbers


def _by_account(owners: Array, others: Array, first: int) -> Parts:
    by_event = sparse.one_hot(owners, owners.max(initial=0) + 1)
    by_owner = sparse.transposed(by_event)  # a counting sort, which keeps the order of time
    return by_owner.indptr, others[by_owner.indices], by_owner.indices + np.int32(first)


_NO_EVENTS = Segment.of(Events())


@dataclass(frozen=True)
class Activity:
    """Each field has a value for each account that was asked about. Event -1 stands for none."""

    count: Array
    first: Array
    last: Array
    second_last: Array
    rates: Array
    """A row for each half-life: the number of events, each weighted by `hyperbolic_decay`."""


@dataclass(frozen=True)
class EventLog:
    """The index's events, and then those that have been recorded since."""

    indexed: Segment
    recent: Segment = _NO_EVENTS

    def followed_by(self, events: Events) -> "EventLog":
        """Leaves out events that arrived so late that they would be wrongly taken for new ones."""
        at = self.indexed.at
        late = at[int((1 - LATE_SHARE) * len(at))] if len(at) else ticks(UNDATED)
        is_new = (events.at >= late) & (events.at > ticks(UNDATED))
        return EventLog(self.indexed, Segment.of(events.take(is_new), len(at)))

    def before(self, times: Array) -> Array:
        """How many events came before each of these `ticks`."""
        return np.asarray(np.searchsorted(self.indexed.at, times) + np.searchsorted(self.recent.at, times))

    def column(self, name: Literal["at", "users", "others"], numbers: Array, missing: int) -> Array:
        values, split = np.full(numbers.shape, missing, np.int64), len(self.indexed.at)
        for segment, first, within in (
            (self.indexed, 0, (numbers >= 0) & (numbers < split)),
            (self.recent, split, numbers >= split),
        ):
            values[within] = getattr(segment, name)[numbers[within] - first]
        return values

    def newest(self, side: Side, accounts: Array, until: Array, limit: int, width: int) -> Matrix:
        """A row for each account, with the other ends of its newest events, newest first.

        The values are ages: the share of all events that came since. Columns may repeat.
        """
        rows = self.indexed.rows(side), self.recent.rows(side)
        # A row must be no longer than the matrix is wide, which `products.sums_at` relies on.
        found = _newest(*rows, accounts.astype(np.int32), until.astype(np.int32), min(limit, width))
        return sparse.of_parts(*found, width)

    def activity(self, side: Side, accounts: Array, until: Array, half_lives: Array) -> Activity:
        rows = self.indexed.rows(side), self.recent.rows(side)
        return Activity(*_activity(*rows, accounts.astype(np.int32), until.astype(np.int32), half_lives))


def hyperbolic_decay(ages: Array, half_life: float | Array) -> Array:
    """Falls more slowly than an exponential, so that old events stay in order of age."""
    return np.asarray(half_life / (half_life + ages), np.float32)


@compiled
def _visible(rows: Parts, account: int, until: int) -> tuple[int, int]:
    """Where the account's row starts, and where its events before `until` end."""
    starts, _, numbers = rows
    if account < 0 or account >= len(starts) - 1:
        return 0, 0
    start, end = starts[account], starts[account + 1]
    while start < end and numbers[end - 1] >= until:
        middle = (start + end) // 2
        start, end = (middle + 1, end) if numbers[middle] < until else (start, middle)
    return starts[account], end


@compiled
def _newest(indexed: Parts, recent: Parts, accounts: Array, until: Array, limit: int) -> Parts:
    starts = np.zeros(len(accounts) + 1, np.int32)
    others, ages = np.empty(len(accounts) * limit, np.int32), np.empty(len(accounts) * limit, np.float32)
    filled = 0
    for at in range(len(accounts)):
        for rows in (recent, indexed):
            start, end = _visible(rows, accounts[at], until[at])
            for entry in range(end - 1, max(start, end - limit + filled - starts[at]) - 1, -1):
                others[filled], ages[filled] = rows[1][entry], (until[at] - rows[2][entry]) / until[at]
                filled += 1
        starts[at + 1] = filled
    return starts, others[:filled], ages[:filled]


@compiled
def _activity(
    indexed: Parts, recent: Parts, accounts: Array, until: Array, half_lives: Array
) -> tuple[Array, Array, Array, Array, Array]:
    count, rates = np.zeros(len(accounts), np.int32), np.zeros((len(half_lives), len(accounts)), np.float32)
    first, lasts = np.full(len(accounts), -1, np.int32), np.full((2, len(accounts)), -1, np.int32)
    for at in range(len(accounts)):
        for rows in (recent, indexed):
            start, end = _visible(rows, accounts[at], until[at])
            for newer in range(min(end - start, RATE_EVENTS - count[at])):
                number = rows[2][end - 1 - newer]
                if count[at] + newer < len(lasts):
                    lasts[count[at] + newer, at] = number
                age = np.float32(until[at] - number) / np.float32(until[at])
                for kind in range(len(half_lives)):
                    rates[kind, at] += half_lives[kind] / (half_lives[kind] + age)
            if start < end:
                count[at], first[at] = count[at] + end - start, rows[2][start]
    return count, first, lasts[0], lasts[1], rates
