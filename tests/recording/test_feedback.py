"""Follow, unfollow and dismiss, and taking them back."""

import base64
import json

import pytest
from networks import facts, follows, store, stored

from graphrec.errors import ConflictError, OptionError, UnknownUserError
from graphrec.results import Feedback

from .happenings import ago, event, events, pairs

OFFER = {
    "user": "me",
    "suggestion": "ex",
    "rank": 1,
    "score": 0.25,
    "reason": "followed by pal",
    "via": ["pal"],
}


def town(graph):
    store(
        graph,
        users=[{"id": "shy", "discoverable": False}, {"id": "ex", "handle": "Exie"}],
        follows=[
            *follows("pal>ex,new,shy,foe"),
            {"follower": "me", "followee": "pal", "since": ago(9), "key": "k"},
        ],
        unfollows=[{"user": "me", "target": "ex", "at": ago(400)}],
        blocks=[{"user": "foe", "target": "me"}, {"user": "me", "target": "pest"}],
    )


def test_the_verbs_say_if_anything_changed(graph):
    town(graph)
    assert [graph.follow("me", "@exie"), graph.follow("me", "ex"), graph.follow("me", "shy")] == [
        True,
        False,
        True,
    ]
    assert (pairs(graph, "follows").count("me>"), pairs(graph, "unfollows")) == (3, "")
    assert [graph.unfollow("me", other) for other in ("ex", "ex", "new")] == [True, False, False]
    assert [graph.unfollow("me", "shy", undo=True) for _ in range(2)] == [True, False]
    assert pairs(graph, "unfollows") == "me>ex"
    assert [graph.dismiss("me", "new", undo) for undo in (False, False, True, True)] == [
        True,
        False,
        True,
        False,
    ]
    assert pairs(graph, "dismissals") == ""


def test_a_block_cannot_be_told_from_an_opt_out(graph):
    town(graph)
    before, said = stored(graph), set()
    for attempt in (("follow", "me", "foe"), ("follow", "me", "shy"), ("me", "foe")):
        with pytest.raises(UnknownUserError) as refusal:
            (graph.feedback if len(attempt) == 3 else graph.follow)(*attempt)
        said.add((str(refusal.value), refusal.value.typed))
    assert len(said) == 1
    with pytest.raises(OptionError, match="You have blocked"):
        graph.feedback("follow", "me", "pest")
    assert stored(graph) == before


def test_undo_restores_exactly_in_one_write(graph):
    town(graph)
    store(graph, suggested=[OFFER])
    before = facts(graph)
    steps = [
        graph.feedback(*words.split()) for words in ("follow me ex", "dismiss me new", "unfollow me pal")
    ]
    assert graph.feedback("follow", "me", "ex") == Feedback(False, None)
    assert [pairs(graph, table) for table in ("unfollows", "dismissals", "suggested")] == [
        "me>pal",
        "me>new",
        "",
    ]
    writes = graph.store.stored().recorded
    assert [graph.undo(step.undo) for step in reversed(steps)] == [True] * 3
    assert graph.store.stored().recorded == writes + 3
    assert not graph.undo(steps[0].undo)
    assert facts(graph) == before


def test_undo_leaves_what_has_changed_since(graph):
    town(graph)
    store(graph, suggested=[OFFER])
    steps = [graph.feedback("follow", "me", "new"), graph.feedback("follow", "new", "ex")]
    dismissal = graph.feedback("dismiss", "me", "ex")
    steps.append(graph.feedback("unfollow", "me", "pal"))
    store(graph, follows=follows("me>new"))
    graph.record(events("new follow ex, pal block me"))
    before = stored(graph)
    for step in steps:
        with pytest.raises(ConflictError):
            graph.undo(step.undo)
    assert stored(graph) == before
    assert graph.undo(dismissal.undo)
    assert (pairs(graph, "dismissals"), pairs(graph, "suggested")) == ("", "")


def test_undo_brings_back_nobody_forgotten(embedded):
    embedded.record([event("me follow gone")])
    step = embedded.feedback("unfollow", "me", "gone")
    embedded.forget("gone")
    with pytest.raises(ConflictError):
        embedded.undo(step.undo)
    assert "gone" not in repr(stored(embedded))


@pytest.mark.parametrize(
    "parts",
    [
        [],
        ["a", "a", {"follows": [None, [None, None]]}, None],
        ["a", "b", {"blocks": [None, [None, None]]}, None],
        ["a", "b", {"follows": [["soon", None], None]}, None],
        ["a", "b", {"follows": [[None, 3], None]}, None],
        ["a", "b", {"follows": [None, [None, None]]}, {"rank": "first"}],
    ],
)
def test_a_damaged_token_is_refused(embedded, parts):
    for token in (base64.urlsafe_b64encode(json.dumps(parts).encode()).decode(), "é", "", None):
        with pytest.raises(OptionError, match="not the `undo`"):
            embedded.undo(token)
