"""What has happened since the index was built counts in the next answer, in every process."""

from datetime import timedelta

import numpy as np
import pytest
from networks import follows, ids, parties, store, tagged
from snapshots import quick_training  # noqa: F401

import graphrec
from graphrec.index import MODEL_PARTS
from graphrec.index.dates import ticks
from graphrec.index.recent import RecentLayer
from graphrec.options import STRATEGIES
from graphrec.tables import utc_now

FOLLOWS = parties()
USER, FRIEND, LAST = FOLLOWS[-1].values()
OPTION_SETS = [{"strategy": name} for name in STRATEGIES if name not in ("search", "facet")] + [
    {"facet": "F1"},
    {"text": "jazz"},
    {"horizon": "long"},
    {"niche": True, "interests": "jazz, folk", "diversity": 0.5, "like": [FRIEND]},
    {"filter": "weights"},
    {"strangers": True},
]


def followed(text):
    return [
        {
            "type": "follow",
            "user": row["follower"],
            "other": row["followee"],
            "at": LAST + timedelta(minutes=n),
        }
        for n, row in enumerate(follows(text), start=1)
    ]


def test_new_accounts_are_ranked_by_what_they_have_just_done_and_obey_every_rule(graph, db):
    users = [{"id": USER, "language": "de-AT"}, {"id": "p3-3", "language": "fr"}]
    store(
        graph,
        users=users,
        follows=FOLLOWS,
        user_tags=tagged(**dict.fromkeys([USER, FRIEND, "p3-3"], "jazz folk")),
    )
    index = graph.index()
    assert index.models.keys() == set(MODEL_PARTS.values())
    barred = {"shy": {"discoverable": False}, "robot": {"bot": True}, "locked": {"private": True}}
    graph.record([{"type": "user", "user": name, **cells} for name, cells in barred.items()])
    graph.record(
        [
            {"type": "mute", "user": USER, "other": "muted"},
            {"type": "user", "user": "fan", "handle": "Fan", "language": "de"},
        ]
    )
    store(graph, user_tags=tagged(fan="jazz"))
    graph.record(followed(f"{FRIEND}>guest,muted,shy,robot,locked shy>{USER} fan>{USER}"))
    found = graph.recommend(USER, 500)
    assert (found[0].id, found[0].handle, found[0].reason) == ("fan", "Fan", "now follows you")
    assert f"followed by {FRIEND}" in [each.reason for each in found if each.id == "guest"]
    assert (graph.why(USER, "fan").rank, graph.why(USER, "muted").reason) == (1, "you muted them")
    for options in OPTION_SETS:
        for user in (USER, "fan")[: 1 if "facet" in options else 2]:
            shown = set(ids(graph.recommend(user, 500, **options)))
            assert not shown & {user, *barred, *(["muted"] if user == USER else [USER])}
    assert not {"fan", *barred} & set(ids(graph.similar(FRIEND, 500, user="fan")))
    with graphrec.connect(db) as other:
        assert other.recommend(USER, 500) == found

    # No live read reaches this one: a new account followed the user's friend, and then it.
    graph.record(followed(f"peer>{FRIEND},far"))
    assert "far" in ids(graph.recommend(USER, 500))
    graph.record([{"type": "user", "user": "peer", "hides_follows": True}])
    assert "far" not in ids(graph.recommend(USER, 500))
    graph.record([{"type": "user", "user": "peer", "hides_follows": False}])
    assert "far" in ids(graph.recommend(USER, 500))
    graph.unfollow("peer", "far", undo=True)
    assert "far" not in ids(graph.recommend(USER, 500))
    assert graph.index_directory.held is index


def test_activity_alone_gets_an_account_suggested_only_if_a_real_one_follows_it(embedded):
    store(embedded, follows=FOLLOWS)
    index = embedded.index()
    elder = index.accounts.ids.all[index.trust.score.argmax()]
    embedded.record(followed(f"fake1>fake2,fake3 fake2>fake1,fake3 fake3>fake1,fake2 {elder}>welcomed"))
    for _ in ("in the layer", "in the index"):
        reasons = {each.id: each.reason for each in embedded.recommend("p43-1", 500)}
        by_activity = {name for name, reason in reasons.items() if reason != "popular in this network"}
        assert not by_activity & {"fake1", "fake2", "fake3"}
        assert reasons["welcomed"] == "made a new connection recently"
        embedded.index()


def test_an_event_from_a_clock_that_runs_ahead_does_not_stay_the_newest(embedded):
    store(embedded, follows=FOLLOWS[:300])
    index, before = embedded.index(strategy="fof"), utc_now()
    embedded.record([{"type": "follow", "user": "early", "other": "x", "at": before + timedelta(hours=20)}])
    embedded.record([{"type": "follow", "user": "later", "other": "x"}])
    updated = RecentLayer(index).updated_index(embedded.store, embedded.store.stored().changes)
    assert updated.accounts.ids.at(updated.log("follows").recent.users) == ["early", "later"]
    assert embedded.index(strategy="fof").log("follows").indexed.at[-1] <= ticks(np.datetime64(utc_now()))


def test_without_dates_new_followers_take_every_fourth_place_and_others_their_place_by_friends(ladder):
    index, before = ladder.index(), ids(ladder.recommend("me", 24))
    ladder.record(followed("n1>me n2>me f1>n3"))
    expected = [*before[:2], "n1", *before[2:5], "n2", *before[5:], "n3"]
    found = ladder.recommend("me", 27)
    assert (ids(found), found[2].reason) == (expected, "follows you")
    assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)
    assert ids(ladder.recommend("me", 4, offset=4)) == expected[4:8]
    assert ids(ladder.recommend("me", 24, strangers=True)) == before
    assert ladder.index_directory.held is index


@pytest.mark.parametrize("db", ["embedded"], indirect=True)
def test_the_log_is_read_once_for_each_change_and_accounts_only_when_they_are_new(ladder, statements):
    ladder.index()
    for event, reads in (("f1>c24", ["change_log/since"]), ("new>f1", ["change_log/since", "tables/users"])):
        ladder.record(followed(event))
        statements.clear()
        ladder.recommend("me")
        ladder.recommend("me")
        assert [name for name in statements if name.startswith(("change_log", "tables"))] == reads
