"""Interactions, impressions and the index of handles."""

from datetime import datetime

import pytest
from networks import batches, removal, store, stored

import graphrec
from graphrec.errors import UnknownUserError

DAY, NEXT = datetime(2024, 5, 1), datetime(2024, 5, 2, 9, 30)
PAIR = {"user": "a", "target": "b"}


def test_equal_interactions_add_up_within_a_load_and_never_across_loads(graph, tmp_path):
    talk = [
        *[PAIR | {"kind": "reply", "at": DAY}] * 2,
        PAIR | {"kind": "reply", "at": NEXT, "count": 5},
        *[PAIR | {"kind": "like", "key": "same post"}] * 2,
        PAIR,
        {"user": "a", "target": "a"},
    ]
    shown = [PAIR | {"at": DAY, "position": 1, "clicked": clicked} for clicked in (True, False)]
    shown += [PAIR | {"at": NEXT, "label": "home"}, PAIR]

    def counts():
        return [(row["kind"], row["at"], row["count"]) for row in stored(graph)["interactions"]]

    store(graph, interactions=talk, impressions=shown)
    assert not store(graph, interactions=talk, impressions=shown).changes_anything
    assert counts() == [("like", None, 1), ("reply", DAY, 2), ("reply", NEXT, 5), (None, None, 1)]
    assert [row["clicked"] for row in stored(graph)["impressions"]] == [True, None, None]

    graph.export(tmp_path / "export", "jsonl")
    with graphrec.connect(tmp_path / "restored") as restored:
        restored.load(tmp_path / "export")
        assert stored(restored) == stored(graph)

    changed = batches({"interactions": [PAIR | {"count": 7}], "impressions": [PAIR | {"clicked": True}]})
    graph.write([*changed, removal("interactions", user="a", key="same post")])
    assert counts() == [("reply", DAY, 2), ("reply", NEXT, 5), (None, None, 7)]
    graph.write(batches({"interactions": talk[2:3], "impressions": []}), sync=True)
    assert counts() == [("reply", NEXT, 5)]
    assert [row["clicked"] for row in stored(graph)["impressions"]] == [True, None, True]


def test_the_handle_index_follows_every_change(graph):
    store(graph, users=[{"id": "1", "handle": " @Ána"}, {"id": "2", "handle": "bo"}, {"id": "3"}])
    assert graph.find("ÁNA") == "1"
    store(graph, users=[{"id": "1", "handle": "Cy"}, {"id": "2", "handle": ""}, {"id": "3", "handle": "cY"}])
    assert (graph.find("Cy"), graph.find("@cY"), stored(graph)["users"][1]["handle"]) == ("1", "3", None)
    for typed, cause in (("cy", "2 accounts"), ("ána", "no user"), ("bo", "no user")):
        with pytest.raises(UnknownUserError, match=cause):
            graph.find(typed)


def test_the_marker_counts_changes_and_tells_of_removals(graph):
    store(graph, interactions=[PAIR], dismissals=[PAIR])
    first = graph.store.marker()
    store(graph, users=[{"id": "a", "featured": True}])
    second = graph.store.marker()
    graph.write([removal("users", id="b")])
    assert [first.changes, second.changes, graph.store.marker().changes] == [3, 4, 6]
    assert first.epoch == second.epoch != graph.store.marker().epoch
