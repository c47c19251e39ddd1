"""The next-follow model, on a generated network whose members join in parties."""

from dataclasses import replace
from datetime import datetime

import numpy as np
import pyarrow as pa
import pytest
from networks import parties
from snapshots import day, index_of

from graphrec.index import Index, holdout
from graphrec.index.dates import ticks
from graphrec.index.event_log import Events
from graphrec.index.updated import UpdatedAccounts, UpdatedIndex
from graphrec.options import Options
from graphrec.profiles.overrides import EarlierNeighbourhoods
from graphrec.ranker import scoring
from graphrec.ranker.next_follow import training
from graphrec.ranker.next_follow.signals import NextFollowFeatures
from graphrec.recommending import flow
from graphrec.tables import TABLES

FOLLOWS = [tuple(row.values()) for row in parties()]
REPLIES = [{"user": b, "target": FOLLOWS[n // 2][0], "at": at} for n, (_, b, at) in enumerate(FOLLOWS)][::3]


@pytest.fixture(scope="module")
def whole():
    return index_of(FOLLOWS, REPLIES)


def before(index, moment):
    snapshot, sent = index.snapshot, index.snapshot.interactions
    snapshot = replace(snapshot, interactions=sent.take(ticks(sent.at) < moment))
    return Index(holdout.keep_follows(snapshot, ticks(snapshot.since) < moment))


def probes(index, follows):
    moments = ticks(np.array([at for *_, at in follows], "datetime64[us]"))
    return EarlierNeighbourhoods(index, index.accounts.ids.find(a for a, *_ in follows), moments)


def features(people):
    return NextFollowFeatures(flow.request_for(people, Options(), 10), is_training=True)


def test_an_example_is_the_same_without_anything_that_came_later(whole):
    for follow in FOLLOWS[500::211]:
        among_all = features(people := probes(whole, [follow]))
        then = before(whole, people.moments[0])
        then.voters = whole.voters
        alone = features(probes(then, [follow]))
        assert among_all.accounts.tolist() == alone.accounts.tolist()
        assert np.array_equal(among_all.inputs(alone.names), alone.inputs(alone.names))


def test_it_foresees_follows_among_accounts_that_joined_after_training(whole):
    later = FOLLOWS[-400:]
    people = probes(whole, later)
    model, request = (
        training.trained(before(whole, people.moments[0])),
        flow.request_for(people, Options(), 3),
    )
    found = scoring.by_probability(request, model, NextFollowFeatures(request)).accounts
    is_hit = (found == whole.accounts.ids.find(b for _, b, _ in later)[:, None]).any(axis=1)
    # Parties have eight members, so chance within the party would give well under a half.
    assert is_hit[found[:, 0] >= 0].mean() > 0.6


@pytest.mark.parametrize(
    ("date_of", "is_trained"),
    [
        (lambda n, at: at if n % 2 else None, True),
        (lambda n, at: max(at, FOLLOWS[len(FOLLOWS) // 2][2]), True),
        (lambda n, at: datetime(2000 + (at - day(0)).days // 10, 1, 1), False),
        (lambda n, at: day(n / 86400), False),
        (lambda n, at: None, False),
    ],
    ids=["half undated", "an import, then more", "years", "an import's clock", "undated"],
)
def test_it_is_trained_only_where_the_dates_tell_the_order(date_of, is_trained):
    index = index_of([(a, b, date_of(n, at)) for n, (a, b, at) in enumerate(sorted(FOLLOWS))])
    assert (training.trained(index) is not None) == is_trained


def updated(index, follows=(), **changed):
    """With these follows just made, and these rows of `users` changed or added."""
    names = {name: {} for name in index.accounts.ids.lacking([name for pair in follows for name in pair])}
    rows = [{"id": name, **cells} for name, cells in (names | changed).items()]
    accounts = UpdatedAccounts(index.accounts, pa.Table.from_pylist(rows, TABLES["users"].schema), ())
    ends = (accounts.ids.find(pair[end] for pair in follows) for end in (0, 1))
    events = Events(*ends, ticks(np.datetime64(FOLLOWS[-1][2])) + 1 + np.arange(len(follows)))
    return UpdatedIndex(index, accounts, {"follows": events, "interactions": Events()})


def test_a_burst_of_new_followers_costs_an_account_its_trust_and_one_does_not(whole):
    [star] = whole.accounts.ids.find([name := FOLLOWS[-1][0]])
    assert updated(whole, [("fan", name)]).trust.has_trusted_followers[star]
    assert not updated(whole, [(f"fake{n}", name) for n in range(200)]).trust.has_trusted_followers[star]


@pytest.mark.parametrize("flag", ["hides_follows", "private", "suspended"])
def test_the_recent_follows_of_an_account_that_hides_them_are_not_in_the_log(whole, flag):
    name, follows = FOLLOWS[-1][0], [("open", "x"), ("closed", "y"), (FOLLOWS[-1][0], "z")]
    index = updated(whole, follows, **{"closed": {flag: True}, name: {flag: True}})
    assert index.accounts.ids.at(index.log("follows").recent.others) == ["x"]
