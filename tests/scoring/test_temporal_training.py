"""Learning from the order in which follows were made."""

import random
from datetime import datetime

import numpy as np
import pytest
from networks import follows, store
from snapshots import day, hits, index_of, people

from graphrec.index.dates import DatedMatrix
from graphrec.options import Options
from graphrec.profiles.overrides import OverriddenNeighbourhoods
from graphrec.ranker import signals, training, training_splits
from graphrec.recommending import flow

GROUPS, SIZE, DAYS = 4, 50, 100


def fashions(seed=0):
    """Each group follows whichever five of its own are in fashion, and fashion moves on."""
    rng, made = random.Random(seed), {}
    for moment in sorted(rng.uniform(0, DAYS) for _ in range(3500)):
        user = rng.randrange(GROUPS * SIZE)
        other = user // SIZE * SIZE + int(moment / DAYS * (SIZE - 5)) + rng.randrange(5)
        if other != user:
            made.setdefault((str(user), str(other)), moment)
    return [(a, b, moment) for (a, b), moment in made.items()]


PAST = [(a, b, day(moment)) for a, b, moment in fashions() if moment < 92]
NEXT = [(a, b) for a, b, moment in fashions() if 92 <= moment < 96]


@pytest.fixture(scope="module")
def index():
    return index_of(PAST)


def test_with_dates_it_finds_what_comes_next(index):
    assert training.trained(index).dated
    assert hits(index, NEXT, k=3) > max(0.5 * len(NEXT), 2 * hits(index, NEXT, k=3, strategy="fof"))


def test_a_user_newer_than_the_index_gets_what_their_group_follows_now(index):
    chosen = index.accounts.ids.find(["80", "85", "88"])
    friends = DatedMatrix.of(
        np.zeros(3, int), chosen, np.full(3, np.datetime64(day(500), "us")), (1, index.size)
    )
    links = {"friends": friends, "followers": friends.keep(np.zeros(3, bool))}
    found = flow.rank(OverriddenNeighbourhoods(index, people(index, "unknown"), links, {}), Options(k=3)).row(
        0
    )
    assert set(index.accounts.ids.at(found)) <= {str(n) for n in range(89, 96)}


@pytest.mark.parametrize(
    ("date_of", "by_time"),
    [
        (lambda n, at: datetime(2000 + (at - day(0)).days // 10, 1, 1), True),
        (lambda n, at: at if n % 2 else None, True),
        (lambda n, at: max(at, day(70)), True),
        (lambda n, at: day(0), False),
        (lambda n, at: day(n / 86400), False),
        (lambda n, at: day(1) if n < 5 else None, False),
    ],
    ids=["years", "half undated", "an import, then more", "one stamp", "an import's clock", "five dates"],
)
def test_it_learns_by_time_where_the_dates_allow(date_of, by_time):
    index = index_of([(a, b, date_of(n, at)) for n, (a, b, at) in enumerate(sorted(PAST))])
    assert training.trained(index).dated == by_time
    assert hits(index, NEXT) > hits(index, NEXT, strategy="popular")


@pytest.mark.parametrize("column", [0, 1])
def test_an_import_in_order_of_follower_or_followee_gives_no_temporal_split(column):
    ordered = sorted(PAST, key=lambda tie: tie[column])
    assert not training_splits.time_windows(
        index_of([(a, b, day(n / 86400)) for n, (a, b, _) in enumerate(ordered)]), 30
    )


def test_nothing_after_a_training_cut_reaches_its_signals():
    cut, everyone = day(60), [str(n) for n in range(GROUPS * SIZE)]

    def signals_with_future(seed):
        rng, past = random.Random(seed), [tie for tie in PAST if tie[2] <= cut]
        later = [(a, b, day(moment)) for a, b, moment in fashions(seed) if moment > 60]
        sent = [{"user": b, "target": a, "at": at} for a, b, at in past + later]
        users = [{"id": u, "followers": rng.randrange(99), "posts": rng.randrange(99)} for u in everyone]
        users = [user | {"last_active": day(rng.choice([-400, 70]))} for user in users]
        words = [(user, rng.choice("abc")) for user in everyone]
        index = index_of(past + later, sent, users, tweets=words, tags=words)
        split = training_splits.temporal_split(
            index, *np.array([cut, day(70)], "datetime64[us]"), 999, np.random.default_rng(0)
        )
        features = signals.compute(flow.request_for(people(split.index, *everyone), Options(), 10), True)
        return split.held_out.indices, features.accounts, features.inputs(features.names)

    (held_out, *one), (other_held_out, *other) = map(signals_with_future, (1, 2))
    assert not np.array_equal(held_out, other_held_out) and one[1].any()
    assert all(map(np.array_equal, one, other))


def test_around_a_hub_the_newest_follows_are_walked(monkeypatch):
    for module in ("index.core", "profiles.neighbourhoods"):
        monkeypatch.setattr(f"graphrec.{module}.HUB_BOUND", 3)
    index = index_of(
        [("a", "hub"), *((fan, "hub", day(n)) for fan, n in zip("bcdef", (1, 9, 2, 2, 5), strict=True))]
    )
    for followers in (people(index, "hub").followers, index.inward[[index.size - 1]]):
        assert index.accounts.ids.at(followers.indices) == ["c", "d", "f"]


def test_the_earliest_and_latest_dates_are_dates(graph):
    ties = follows("me>a a>b,c")
    ties = [
        tie | {"since": at}
        for tie, at in zip(ties, (datetime.min, datetime(9999, 12, 31), None), strict=True)
    ]
    store(graph, follows=ties, users=[{"id": "b", "last_active": datetime.min}])
    assert {each.id for each in graph.recommend("me")} == {"b", "c"}
