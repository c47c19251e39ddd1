"""Attributes and declared tags, by loads and by events."""

import json
from datetime import datetime

import pyarrow as pa
import pytest
from networks import batches, follows, ids, store, stored, tagged
from processes import Midway

import graphrec
from graphrec.errors import EventError, InputError
from graphrec.loading.summary import AttributeChange
from graphrec.store import neo4j_store
from graphrec.store.base import Reader
from graphrec.tables import TEXT

from .happenings import ago, event, pairs, rows


def load(graph, people, columns, **how):
    """A value for each person under each attribute's name."""
    frame = pa.table({"id": list(people)} | {name: pa.array(cells, TEXT) for name, cells in columns.items()})
    return graph.load(users=frame, attributes=list(columns), yes=True, **how)


def held(graph):
    return {user: json.loads(cell or "{}") for user, cell in rows(graph, "users", "id", "attributes")}


def tags(graph):
    return " ".join(f"{user}#{tag}" for user, tag in rows(graph, "user_tags", "user", "tag"))


def test_loads_merge_one_attribute_at_a_time_and_a_sync_clears_only_those_it_names(graph):
    load(graph, "ab", {"ws": ["w1", "w1"], "minor": ["Y", "N"]})
    assert not load(graph, "ab", {"ws": ["w1", None]}).changes_anything
    load(graph, "aa", {"ws": ["w2", None], "plan": [None, "pro"]})
    assert held(graph) == {
        "a": {"ws": "w2", "minor": "true", "plan": "pro"},
        "b": {"ws": "w1", "minor": "false"},
    }
    summary = load(graph, "ab", {"ws": ["w3", None]}, sync=True)
    assert summary.attributes == {"ws": AttributeChange(users=1, changed=1, cleared=1)}
    assert not load(graph, "ab", {}, sync=True).changes_anything
    assert held(graph) == {"a": {"ws": "w3", "minor": "true", "plan": "pro"}, "b": {"minor": "false"}}
    load(graph, "b", {}, sync=True)
    graph.record([event("b follow a")])
    assert held(graph) == {"a": {}, "b": {"minor": "false"}}


def test_the_command_says_what_it_would_keep(embedded_db, embedded, cli, tmp_path):
    (file := tmp_path / "users.csv").write_text("id,ws,minor\n1,w1,Y\n2,,N\n")
    words = "load", file, "--attribute", "ws", "--attribute", "minor", "--db", embedded_db
    printed = cli(*words, "--dry-run")
    assert "Attribute `ws` of users: 1 with a value, 0 changed, 0 cleared." in printed.out
    assert "hide nobody" not in printed.err
    assert json.loads(cli(*words, "--json").out)["attributes"]["minor"]["users"] == 2
    assert held(embedded) == {"1": {"ws": "w1", "minor": "true"}, "2": {"minor": "false"}}


@pytest.mark.parametrize("format", ["parquet", "jsonl"])
def test_an_export_restores_them_whole(graph, tmp_path, format):
    joined = datetime(2024, 3, 1)
    odd = {"ws": "NULL", "n": 1, "country": "NO"}
    graph.record([event("a user", ago(3), attributes=odd, created_at=joined), event("b user", ago(3))])
    graph.export(export := tmp_path / "export", format)
    load(graph, "ab", {"ws": ["w2", "w2"], "plan": ["pro", "pro"]})
    assert graph.load(export, sync=True, as_of=ago(1)).attributes["plan"].cleared == 2
    graph.record([event("b user", ago(2), attributes={"never seen": "late"})])
    assert held(graph) == {"a": odd | {"n": "1"}, "b": {}}
    with graphrec.connect(tmp_path / "new") as new:
        new.load(export, attributes=["id"])
        assert held(new) == {"a": odd | {"n": "1", "id": "a"}, "b": {"id": "b"}}
        assert rows(new, "users", "id", "created_at") == [("a", joined), ("b", None)]


def test_events_merge_and_clear_and_leave_no_value_in_the_history(graph):
    graph.record([event("a user", attributes={"ws": "secret1", "minor": False, "n": 3.0}, tags=["secret2"])])
    graph.record([event("a user", attributes={"n": None, "x": "secret3"}), event("a user", attributes=None)])
    assert held(graph) == {"a": {"ws": "secret1", "minor": "false", "x": "secret3"}}
    graph.write(batches({"user_tags": tagged(a="secret4")}), as_of="now")
    log = graph.store.read_text("MATCH (c:GraphrecChange) RETURN c.text AS text", {"text": TEXT}).to_pylist()
    assert log
    assert "secret" not in repr((log, stored(graph, "history"), graph.store.marker()))


@pytest.mark.parametrize("sync", [False, True])
def test_the_newest_fact_wins_for_each_attribute(graph, sync):
    graph.record([event("a user", ago(1), attributes={"ws": "newer", "gone": None})])
    given = {"ws": ["loaded"], "gone": ["loaded"], "age band": ["loaded"], "plan": ["loaded"]}
    assert load(graph, "a", given, as_of=ago(3), sync=sync).kept == 1
    graph.record([event("a user", ago(4), attributes={"ws": "late", "age band": "late", "other": "late"})])
    graph.record([event("a user", ago(2), attributes={"ws": "late", "plan": "newer"})])
    assert held(graph) == {"a": {"ws": "newer", "age band": "loaded", "plan": "newer", "other": "late"}}


def test_events_of_one_moment_give_one_result(embedded):
    for user, step in (("a", 1), ("b", -1)):
        first = event(f"{user} user", ago(1), attributes={"ws": "w1", "minor": True}, tags=["x"])
        second = event(f"{user} user", ago(1), attributes={"ws": None, "minor": False}, tags=["y"])
        embedded.record([first, second][::step])
    assert (held(embedded), tags(embedded)) == ({"a": {"minor": "true"}, "b": {"minor": "true"}}, "a#y b#y")


@pytest.mark.parametrize("rows_per_transaction", [1, 100])
def test_events_during_a_sync_win_too(graph, db, monkeypatch, rows_per_transaction):
    monkeypatch.setattr(neo4j_store, "ROWS_PER_TRANSACTION", rows_per_transaction)
    load(graph, "ab", {"ws": ["old", "old"], "plan": ["old", "old"]})
    store(graph, user_tags=tagged(a="old stays", b="old"))
    news = [
        event("a user", attributes={"ws": "event", "minor": True}, tags=["stays", "event"]),
        event("b user", ago(9), tags=["new"]),
    ]
    declared = pa.Table.from_pylist(tagged(a="new", b="new"))
    with graphrec.connect(db, progress=Midway(lambda: graph.record(news), "Preparing", rows=0)) as loader:
        load(loader, "ab", {"ws": ["new", "new"], "plan": [None, "new"]}, sync=True, user_tags=declared)
    assert held(graph) == {"a": {"ws": "event", "minor": "true"}, "b": {"ws": "new", "plan": "new"}}
    assert tags(graph) == "a#event a#stays b#new"


def test_tags_are_replaced_and_the_newest_fact_wins(graph):
    store(graph, user_tags=[{"user": "a", "tag": "jazz", "weight": 9.0}, *tagged(a="old", b="old", c="old")])
    graph.record(
        [event("a user", ago(1), tags=["#Jazz", "JAZZ", " Free  Solo", ""]), event("b user", tags=None)]
    )
    older = [{"user": "a", "tag": "jazz", "weight": 5.0}, *tagged(a="loaded", b="loaded")]
    assert graph.write(batches({"user_tags": older}), as_of=ago(3)).kept == 2
    graph.record([event("a user", ago(2), tags=["late"]), event("b user", ago(4), tags=["late"])])
    assert tags(graph) == "a#free solo a#jazz b#late b#loaded c#old"
    graph.write(batches({"user_tags": tagged(b="synced")}), as_of=ago(2), sync=True, yes=True)
    graph.record([event("c user", ago(3), tags=["late"])])
    assert tags(graph) == "a#free solo a#jazz b#synced"
    assert set(rows(graph, "user_tags", "weight")) == {(None,)}
    graph.record([event("a user", tags=[])])
    assert tags(graph) == "b#synced"


def test_onboarding_tags_shape_the_very_next_answer(graph):
    store(graph, follows=follows("x>sax,bike y>sax,bike"), user_tags=tagged(sax="jazz", bike="cycling"))
    graph.recommend("x")
    for tag, account in (("Jazz", "sax"), ("cycling", "bike")):
        graph.record([event("new user", tags=[tag])])
        best = graph.recommend("new")[0]
        assert (best.id, best.shared) == (account, [tag.lower()])


def test_a_stored_suggestion_goes_with_the_tag_that_it_quotes(graph):
    quoting = [{"user": "me", "suggestion": name, "reason": "shares #jazz"} for name in "abc"]
    people = [{"id": "b", "bio": "#jazz"}, {"id": "c", "bio": "#jazz"}]
    store(graph, users=people, user_tags=tagged(a="jazz", b="jazz", c="jazz"), suggested=quoting)
    graph.record([event("a user", tags=["rock"]), event("b user", tags=[]), event("c user", tags=[], bio="")])
    assert pairs(graph, "suggested") == "me>b"


def test_no_answer_shows_an_attribute(embedded):
    store(embedded, follows=follows("me>pal pal>new"))
    embedded.record(
        [event(f"{name} user", attributes={"secret1": "secret2"}) for name in ("me", "pal", "new")]
    )
    answers = [embedded.recommend("me"), embedded.similar("pal"), embedded.why("me", "new")]
    assert ids(answers[0]) == ["new"]
    assert "secret" not in repr([*answers, embedded.profile("me"), embedded.batch().to_pylist()])


def test_only_an_event_with_tags_reads_them(embedded, monkeypatch):
    store(embedded, follows=follows("a>b"))
    names, read = [], Reader.read
    monkeypatch.setattr(
        Reader, "read", lambda self, name, *a, **k: names.append(name) or read(self, name, *a, **k)
    )
    embedded.record([event("a user", name="A", attributes={"ws": 1}), event("b follow a")])
    assert "tables/user_tags" not in names
    embedded.record([event("a user", tags=["jazz"]), event("b user", tags=["jazz"])])
    assert names.count("tables/user_tags") == 1


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"attributes": '{"ws": 1}'}, "`attributes` must be an object"),
        ({"attributes": {"ws": [1]}}, "must give `ws` as text, a number, true, false or null, not a list"),
        ({"attributes": {"ws": "w" * 513}}, "up to 512 characters"),
        ({"attributes": {"ws": 10**600}}, "up to 512 characters"),
        ({"attributes": {"": 1}}, "must have names that are text of 1 to 64 characters"),
        ({"attributes": {f"a{n}": 1 for n in range(51)}}, "up to 50 names, not 51"),
        ({"attributes": {f"a{n}": 1 for n in range(50)}}, "would give this user more than 50"),
        ({"tags": "jazz"}, "`tags` must be a list"),
        ({"tags": ["jazz", 5]}, "holds an item that must be text of up to 512 characters, not 5"),
    ],
)
def test_a_bad_event_stores_nothing(embedded, fields, words):
    with pytest.raises(EventError, match=words):
        embedded.record([event("a user", attributes={"first": 1}), event("a user", **fields)])
    assert not embedded.store.marker() or not held(embedded)


def test_a_loaders_own_cell_is_checked(embedded):
    with pytest.raises(InputError, match="`attributes` in `users` is not a JSON object"):
        store(embedded, users=[{"id": "a", "attributes": "[1]"}])
