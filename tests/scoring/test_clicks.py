"""Learning from impressions. All clicks are simulated."""

import random
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pyarrow as pa
import pytest
from networks import follows, ids, store
from snapshots import day, index_of, scores

from graphrec.evaluation import splits
from graphrec.evaluation.options import EvaluationOptions
from graphrec.index import Index
from graphrec.index.impressions import Impressions
from graphrec.options import Options
from graphrec.progress import SILENT
from graphrec.ranker import click_model, training_splits
from graphrec.tables import TABLES, utc_now

USERS = [f"u{number:03}" for number in range(200)]
FAKES = [f"x{number:03}" for number in range(150)]
LIKED = USERS[:15]


def among(users, count, seed=0):
    rng = random.Random(seed)
    return [(user, other) for user in users for other in rng.sample(users, count) if other != user]


def view(user, target, clicked=False, position=1, at=0, **more):
    return {"user": user, "target": target, "at": day(at), "position": position, "clicked": clicked, **more}


def boxes(seed, appeal=1, users=USERS):
    """Each account keeps to one position, so that raw click rates differ fivefold."""
    rng = random.Random(seed)
    return [
        view(user, other, rng.random() < 0.15 / position * (appeal if other in LIKED else 1), position)
        for user in users
        for other in rng.sample(USERS[:80], 50)
        for position in [USERS.index(other) % 5 + 1]
    ]


def with_views(index, views):
    ends = (index.accounts.ids.find(row[end] for row in views) for end in ("user", "target"))
    shown = Impressions.of(*ends, pa.Table.from_pylist(views, TABLES["impressions"].schema))
    return Index(replace(index.snapshot, impressions=shown))


def lifts(views, more_follows=(), users=()):
    everyone = [{"id": name} for name in USERS + FAKES]
    index = with_views(index_of([*among(USERS, 6), *more_follows], users=[*everyone, *users]), views)
    lift = click_model.lift(index)
    return None if lift is None else dict(zip(index.accounts.ids.all, lift.tolist(), strict=True))


def lead(found):
    """The mean lift of the liked accounts, over that of the others that were shown."""
    return np.mean([found[name] for name in LIKED]) / np.mean([found[name] for name in USERS[15:80]])


def test_accounts_that_are_clicked_three_times_as_often_get_about_that_lift():
    assert 2 < lead(lifts(boxes(0, appeal=3))) < 3.5


@pytest.mark.parametrize("seed", range(3))
def test_clicks_by_position_alone_teach_nothing(seed):
    assert lifts(boxes(seed)) is None


def test_a_label_or_a_user_with_many_clicks_lifts_nobody():
    rng = random.Random(0)

    def views(users, targets, rate, label):
        return [view(u, other, rng.random() < rate, label=label) for u in users for other in targets]

    assert lifts(views(USERS, LIKED, 0.2, "home") + views(USERS, USERS[15:30], 0.05, "footer")) is None
    assert lifts(views(USERS[:100], USERS[:40], 0.3, "") + views(USERS[100:], USERS[40:80], 0.1, "")) is None


@pytest.mark.parametrize(("days_later", "counts"), [(-1, False), (7, True), (8, False)])
def test_a_follow_counts_within_a_week_after_the_impression(days_later, counts):
    views, known = boxes(0, appeal=3), set(among(USERS, 6))
    made = [(row["user"], row["target"], day(days_later)) for row in views if row["clicked"]]
    found = lifts([row | {"clicked": False} for row in views], [new for new in made if new[:2] not in known])
    assert lead(found) > 2 if counts else found is None


@pytest.mark.parametrize("clickers", [USERS, USERS[:10], FAKES], ids=["many", "few", "without followers"])
@pytest.mark.parametrize("passed_over", [0, 100])
@pytest.mark.parametrize("position", [None, 1])
def test_clicks_with_few_impressions_or_none_lift_their_accounts(clickers, passed_over, position):
    rng = random.Random(0)
    views = [view(rng.choice(clickers), rng.choice(LIKED), True, position, at) for at in range(637)]
    views += [view(rng.choice(clickers), rng.choice(USERS)) for _ in range(passed_over)]
    found = lifts(views)
    assert min(found[name] for name in LIKED) > 1 >= max(found[name] for name in USERS[15:])


def campaign(users, times):
    """For u050 and against u000. The decoy's clicks keep up what is expected at the rival's position."""
    targets = {"u050": True, "u000": False, "u199": True}
    return [view(user, *each, at=at) for user in users for each in targets.items() for at in range(times)]


def test_one_user_counts_about_once():
    honest = boxes(0, appeal=3, users=USERS[:-1])
    before, after = lifts(honest), lifts(honest + campaign(["u199"], 500))
    assert before["u050"] < after["u050"] < 1.2 * before["u050"]
    assert before["u000"] > after["u000"] > before["u000"] / 1.2


@pytest.mark.parametrize(
    "ring",
    [[], among(FAKES, 10), among(FAKES, 10) + list(zip(FAKES, USERS, strict=False))],
    ids=["no follows", "closed", "following outsiders"],
)
def test_a_ring_buys_little_and_buries_nobody(ring):
    honest = boxes(0, appeal=3)
    before, after = lifts(honest), lifts(honest + campaign(FAKES, 5), ring)
    assert after["u050"] < before["u050"] + 0.4
    assert after["u000"] > before["u000"] / 1.45  # the cap is 1.4, and the prior moves a little


@pytest.mark.parametrize("flag", ["hides_follows", "private", "suspended"])
def test_the_impressions_of_users_who_hide_their_follows_count_for_nothing(flag):
    users = [{"id": name, flag: True} for name in USERS[150:]]
    public, hidden = boxes(0, appeal=3, users=USERS[:150]), campaign(USERS[150:], 1)
    assert lead(found := lifts(public, users=users)) > 1.5
    assert lifts(public + hidden, users=users) == found


def test_auto_multiplies_its_scores_by_the_lift_whatever_k_is():
    plain = index_of(among(USERS, 6))
    before = scores(plain, "u100", k=200)
    index = with_views(plain, boxes(0, appeal=3))
    index.part("ranker", lambda: plain.parts["ranker"])
    lift = dict(zip(USERS, click_model.lift(index).tolist(), strict=True))
    best = sorted(before, key=lambda name: -before[name] * lift[name])[:5]
    assert best != list(before)[:5]
    assert scores(index, "u100", k=5) == pytest.approx({name: before[name] * lift[name] for name in best})
    assert scores(index, "u100", like=("u101",)) == scores(plain, "u100", like=("u101",))


def test_recorded_clicks_change_the_next_batch_and_live_answers(embedded):
    """Too few users to train on, so that nothing but the clicks can differ."""
    people, rng = USERS[:55], random.Random(0)
    store(embedded, follows=follows(" ".join(f"{a}>{b}" for a, b in among(people, 6))))

    def places_of_the_liked():
        return sum(name in LIKED for name in embedded.batch(k=5)["suggestion"].to_pylist())

    before = places_of_the_liked()
    clicks = [(rng.choice(people[15:50]), rng.choice(LIKED)) for _ in range(637)]
    embedded.record({"type": "click", "user": user, "other": other} for user, other in clicks)
    assert places_of_the_liked() > 1.5 * before
    assert ids(embedded.recommend("u054", 5)) == embedded.batch(["u054"], 5)["suggestion"].to_pylist()


def test_no_split_sees_an_impression_whose_outcome_came_later(embedded):
    def ago(days):
        return utc_now() - timedelta(days=days)

    dated = [{"follower": "a", "followee": name, "since": ago(60 - 8 * n)} for n, name in enumerate("bcdefg")]
    views = [view("b", "c", True, days) | {"at": ago(days)} for days in (40, 33, 20)]
    store(embedded, follows=dated, impressions=views)
    snapshot = embedded.index_directory.fresh().snapshot

    def seen(**setup):
        split = splits.make_split(embedded.store, snapshot, EvaluationOptions(**setup), Options(), SILENT)
        return split.index.snapshot.impressions.positions.tolist()

    assert (len(snapshot.impressions), seen(split="date", after=ago(30)), seen(split="random")) == (
        3,
        [40],
        [],
    )
    assert not len(training_splits.snapshot_as_of(snapshot, np.datetime64(ago(30))).impressions)
