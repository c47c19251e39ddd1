"""The event log against plain lists."""

import numpy as np
import pytest
from snapshots import day

from graphrec.index.dates import UNDATED, ticks
from graphrec.index.event_log import RATE_EVENTS, EventLog, Events, Segment

ACCOUNTS = 12


def events(rng, times, accounts):
    users, others = np.minimum(rng.geometric(0.3, (2, len(times))) - 1, accounts - 1)
    return Events(users, others, rng.permutation(times))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("side", ["out", "in"])
def test_any_moment_reads_as_a_list_of_the_events_before_it(seed, side):
    rng = np.random.default_rng(seed)
    old, new = events(rng, np.arange(400), ACCOUNTS - 3), events(rng, np.arange(400, 460), ACCOUNTS)
    log = EventLog(Segment.of(old)).followed_by(new)
    listed = sorted(zip(*reversed(old.plus(new)), strict=True))
    accounts, until = rng.integers(-1, ACCOUNTS, 60), np.append(rng.integers(0, 461, 57), [0, 400, 460])
    newest = log.newest(side, accounts, until, 7, ACCOUNTS)
    activity = log.activity(side, accounts, until, np.array([0.1], np.float32))
    assert log.before(until).tolist() == until.tolist()
    for row, (account, moment) in enumerate(zip(accounts, until, strict=True)):
        ends = [(at, *((a, b) if side == "out" else (b, a))) for at, b, a in listed[:moment]]
        own = [(at, other) for at, owner, other in reversed(ends) if owner == account]
        numbers, span = [at for at, _ in own], slice(*newest.indptr[row : row + 2])
        ages = [(moment - at) / moment for at in numbers]
        assert newest.indices[span].tolist() == [other for _, other in own[:7]]
        assert newest.data[span] == pytest.approx(ages[:7])
        assert (activity.count[row], activity.first[row]) == (len(own), min(numbers, default=-1))
        assert [activity.last[row], activity.second_last[row]] == [*numbers, -1, -1][:2]
        assert activity.rates[0, row] == pytest.approx(sum(0.1 / (0.1 + a) for a in ages[:RATE_EVENTS]), 1e-4)


def test_neither_a_late_event_nor_a_wrong_date_passes_for_news():
    times = ticks(np.array([day(n) for n in range(200)] + [day(99_999)], "datetime64[us]"))
    log = EventLog(Segment.of(Events(np.arange(201), np.arange(201), times)))
    arriving = np.array([times[100], ticks(UNDATED), times[199] + 1])
    log = log.followed_by(Events(np.array([1, 2, 3]), np.zeros(3, int), arriving))
    assert log.column("users", np.array([0, 200, 201, -1]), -1).tolist() == [200, 199, 3, -1]
    assert log.before(times[-1:]).tolist() == [202]
