"""Who is dormant, and by which clock."""

from datetime import datetime, timedelta

import pyarrow as pa
import pytest
from networks import ids, store

from graphrec.index.activity import clock_of
from graphrec.tables import TIME

THEN = datetime(2020, 1, 1)


def day(number):
    return THEN + timedelta(number)


@pytest.mark.parametrize(
    ("days", "present"),
    [
        ([0], 0),
        ([0, 900], 900),
        ([0, 1, 900], 1),
        ([*range(100), 900, 901, 902], 99),
        ([*range(100), *range(900, 912)], 911),
        ([0, 400, 800], 800),
    ],
)
def test_the_clock_is_the_newest_date_that_is_no_outlier(days, present):
    accounts = pa.table({"last_active": pa.array([None, *map(day, days)], TIME)})
    assert clock_of(accounts, day(5000)) == day(present)


def test_one_late_sign_up_does_not_make_everyone_else_dormant(embedded):
    store(embedded, users=[{"id": name, "bio": "Klima", "last_active": THEN} for name in "abc"])
    embedded.record([{"type": "user", "user": "new", "last_active": day(2000)}])
    assert ids(embedded.search("Klima")) == ["a", "b", "c"]


def test_whoever_follows_interacts_or_edits_stops_being_dormant_at_once(ladder, ranked):
    silent = [{"id": name, "last_active": day(-400)} for name in ranked[:7]]
    store(ladder, users=[*silent, *({"id": name, "last_active": THEN} for name in ranked[7:])])
    index = ladder.index(strategy="fof")
    ladder.record(
        [
            {"type": "follow", "user": "c01", "other": "f1"},
            {"type": "interaction", "user": "c02", "other": "c05"},
            {"type": "user", "user": "c03", "bio": "back"},
            {"type": "user", "user": "c04", "followers": 9},
            {"type": "shown", "user": "c05", "other": "f1"},
        ]
    )
    assert (ids(ladder.recommend("me", 4, strategy="fof")), ladder.index_directory.held) == (
        [*ranked[:3], "c08"],
        index,
    )
    assert ladder.why("me", "c01", strategy="fof").rank == 1
    store(ladder, follows=[{"follower": "c06", "followee": "f1", "since": day(-1)}])
    found = ladder.batch(["me"], 5, strategy="fof")["suggestion"].to_pylist()
    assert found == [*ranked[:3], "c06", "c08"]
