"""An id has one spelling, and a write reaches no account but the one that was meant."""

import random

import pyarrow as pa
import pytest
from networks import batches, pairs, store, stored

from graphrec.errors import SharedHandleError, UnknownUserError
from graphrec.text.ids import all_canonical, canonical

SPELLINGS = [" 7 ", '"7"', '="7"', "'7", "\u00a07\ufeff", "b'7'", "' \"7\" '"]


def test_a_spelling_is_final_and_the_same_for_one_id_as_for_a_column():
    rng = random.Random(0)
    pieces = [*" '\"=b7(\t", "\u00a0", "\u200b", "e", "\u0301", "ObjectId(", ")"]
    texts = ["".join(rng.choices(pieces, k=rng.randrange(7))) for _ in range(3000)]
    once = list(map(canonical, texts))
    assert list(map(canonical, once)) == once
    assert [all_canonical(pa.array([text]))[0].as_py() for text in texts] == once
    assert {*map(canonical, SPELLINGS)} == {"7"}


def test_every_way_in_spells_an_id_alike(embedded, tmp_path):
    (file := tmp_path / "follows.jsonl").write_text('{"follower": "a", "followee": " 7 "}\n')
    embedded.load(file)
    store(embedded, follows=[{"follower": "b", "followee": each} for each in SPELLINGS])
    embedded.record([{"type": "user", "user": each, "discoverable": False} for each in SPELLINGS])
    found = [(row["id"], row["discoverable"]) for row in stored(embedded)["users"]]
    assert (found, embedded.find('"7"')) == ([("7", False), ("a", None), ("b", None)], "7")


def test_a_retried_forget_erases_nobody_else(graph):
    handles = {
        "1984": "winston",
        "2": "1984",
        "bo": "robert",
        "3": "bo",
        "4": "5",
        "5": None,
        "6": "cy",
        "cy": "c",
    }
    store(graph, users=[{"id": id, "handle": handle} for id, handle in handles.items()])
    for name in ("1984", "bo", "@5", "@cy"):
        assert [graph.forget(name), graph.forget(name)] == [True, False]
    assert [row["id"] for row in stored(graph)["users"]] == ["2", "3", "5", "cy"]


def test_a_write_takes_no_unknown_or_former_id_for_a_handle(embedded, tmp_path):
    people = [{"id": "1", "handle": "555"}, {"id": "2", "handle": "left"}, {"id": "3", "handle": "Ana"}]
    people += [{"id": "4", "handle": "ANA"}, {"id": "me", "handle": None}]
    store(embedded, users=[*people, {"id": "left"}])
    embedded.write(batches({"users": people}), sync=True, yes=True)
    before = stored(embedded)
    with pytest.raises(UnknownUserError, match="For the handle, write @555"):
        embedded.feedback("dismiss", "555", "me")
    with pytest.raises(UnknownUserError):
        embedded.follow("me", "left")
    with pytest.raises(SharedHandleError):  # or a retry would find the other
        embedded.forget("Ana")
    assert stored(embedded) == before
    assert embedded.follow("@555", "@left") and embedded.follow("@me", "3")
    (file := tmp_path / "mutes.csv").write_text("user,target\n555,me\nleft,me\n")
    embedded.load(file)
    assert (pairs(embedded), pairs(embedded, "mutes")) == (
        [("1", "2"), ("me", "3")],
        [("555", "me"), ("left", "me")],
    )
