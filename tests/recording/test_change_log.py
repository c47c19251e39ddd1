"""What the change log says of events and loads."""

from networks import batches, follows, removal, store, ties
from processes import Midway

from graphrec.loading import log_entry
from graphrec.recording import expiry
from graphrec.store.change_log import Changes, since

from .happenings import ago, event, events


def logged(graph, act):
    """What the log gains by `act`, with `until` counted from its start."""
    before = graph.store.stored().changes
    act()
    found = since(graph.store, before)
    return Changes(**vars(found) | {"until": found.until - before})


def test_events_are_folded_in_order(graph):
    store(graph, follows=follows("a>b,c b>a"))
    assert since(graph.store, 0) == Changes(0)
    start = graph.store.stored().changes

    def recorded(*call):
        return logged(graph, lambda: graph.record(call))

    first = event("a follow né", ago(5), id=1), event("b interaction c", ago(4), kind="like", id=2)
    assert recorded(*first) == Changes(
        2, {"né"}, {"a": ago(5), "b": ago(4)}, {("a", "né"): ago(5)}, set(), {("b", "c", ago(4))}
    )
    assert recorded(*first) == recorded(*events("a shown b, a click b, c mute b")) == Changes(0)
    assert recorded(event("a unfollow né", ago(9))) == Changes(1, acts={"a": ago(9)})  # too late
    assert recorded(event("c user", ago(3), bio="secret")) == Changes(1, {"c"}, {"c": ago(3)})
    assert recorded(event("c user", ago(8), bio="older")) == Changes(0)
    assert recorded(event("b block a", ago(2))).ended == {("a", "b"), ("b", "a")}
    graph.record([event("a unfollow c", ago(7))])
    graph.record([event("a follow c", ago(6))])
    assert since(graph.store, start) == Changes(
        graph.store.stored().changes,
        {"né", "c"},
        {"a": ago(5), "b": ago(2), "c": ago(3)},
        {("a", "né"): ago(5), ("a", "c"): ago(6)},
        {("a", "b"), ("b", "a")},
        {("b", "c", ago(4))},
    )

    start = graph.store.stored().changes
    graph.undo(graph.feedback("follow", "c", "a").undo)
    graph.undo(graph.feedback("unfollow", "a", "c").undo)
    undone = since(graph.store, start)
    assert (undone.follows, undone.ended) == ({("a", "c"): ago(6)}, {("c", "a")})


def test_a_small_load_is_logged(graph, monkeypatch):
    store(graph, users=[{"id": "b", "suspended": True}], follows=follows("a>b,c,d c>a"))
    load = batches(
        {
            "users": [{"id": "b", "suspended": False}, {"id": "c"}],
            "follows": [*follows("a>c,new"), {"follower": "a", "followee": "b", "since": ago(3)}],
            "blocks": ties("d>a"),
            "interactions": [*ties("a>b"), {"user": "a", "target": "c", "at": ago(2)}],
        }
    )
    load.append(removal("follows", follower="c", followee="a"))
    assert logged(graph, lambda: graph.write(load)) == Changes(
        10,
        {"b", "new"},
        {},
        {("a", "new"): None, ("a", "b"): ago(3)},
        {("a", "d"), ("c", "a")},
        {("a", "c", ago(2))},
    )

    graph.progress = Midway(lambda: graph.record(events("b unfollow c")), rows=0)
    overtaken = logged(graph, lambda: store(graph, follows=follows("b>c,d")))
    assert (overtaken.follows, overtaken.ended) == ({("b", "d"): None}, {("b", "c")})

    monkeypatch.setattr(log_entry, "MAX_ROWS", 1)
    assert logged(graph, lambda: store(graph, follows=follows("d>b,c"))) == Changes(0)


def test_a_new_epoch_or_age_empties_the_log(graph, monkeypatch):
    store(graph, tweets=[{"id": "1", "author": "a", "text": "hello"}])
    graph.record(events("a follow b, b follow c, c follow d"))
    graph.record([event("a user", private=True)])  # withdraws the post
    assert since(graph.store, 0) == Changes(graph.store.stored().changes, {"a"})

    graph.write(batches({"users": [{"id": id} for id in "abc"]}), sync=True, as_of="now", yes=True)
    assert since(graph.store, 0) == Changes(0)
    assert logged(graph, lambda: graph.record(events("d follow b"))).accounts == {"d"}
    graph.forget("d")
    assert since(graph.store, 0) == Changes(0)

    graph.record(events("a follow c"))
    for days, kept in ((7, [("a", "c")]), (9, [])):
        monkeypatch.setattr(expiry, "utc_now", lambda days=days: ago(-days))
        graph.expire()
        assert list(since(graph.store, 0).follows) == kept
