"""Events and loads give one store, in whatever order they arrive."""

import itertools
import random
from datetime import datetime, timedelta

import pytest
from networks import stored

import graphrec
from graphrec.store.history import HistoryEntry
from graphrec.store.ties import Ties, group_of
from graphrec.tables import Rows, as_arrow

from . import model
from .happenings import ago, event, rows

SNAPSHOT = ("users", "user_tags", "follows", "requests", "blocks", "mutes", "interactions")


def snapshot(events):
    found = model.tables(events, as_input=True)
    return [
        Rows(
            name,
            as_arrow(
                name, **{c: [row[at] for row in found[name]] for at, c in enumerate(model.COLUMNS[name])}
            ),
        )
        for name in SNAPSHOT
    ]


def deliver(graph, seed, length=60, calls=5, loads=3, syncs=0.7, **generating):
    """Shuffled, with repeats, and with snapshots of earlier moments in between."""
    rng = random.Random(seed)
    events = model.history(rng, length, **generating)
    arriving = rng.sample(events, length) + rng.sample(events, length // 4)
    steps = [arriving[start::calls] for start in range(calls)] + rng.sample(range(2, length), loads)
    for step in rng.sample(steps, len(steps)):
        if isinstance(step, list):
            graph.record(rng.sample(step, len(step)))
        else:
            as_of = events[step]["at"] - timedelta(minutes=1)
            graph.write(snapshot(events[:step]), sync=rng.random() < syncs, as_of=as_of, yes=True)
    return events


def assert_restorable(graph, folder, format):
    graph.export(folder / "export", format)
    with graphrec.connect(folder / "restored") as restored:
        restored.load(folder / "export")
        assert stored(restored) == stored(graph)
    assert not graph.load(folder / "export", sync=True).changes_anything


@pytest.mark.parametrize("seed", range(2))
def test_shuffled_events_and_older_snapshots_end_as_the_model_does_and_export_whole(graph, tmp_path, seed):
    expected = model.tables(deliver(graph, seed))
    assert {name: rows(graph, name, *columns) for name, columns in model.COLUMNS.items()} == expected
    assert_restorable(graph, tmp_path, ("parquet", "jsonl")[seed % 2])


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_attributes_and_tags_end_as_the_model_does(graph, seed):
    expected = model.tables(deliver(graph, seed, length=30, calls=4, syncs=0.5, types=["user"]))
    for name in ("users", "user_tags"):
        assert rows(graph, name, *model.COLUMNS[name]) == expected[name]


def test_the_rules_between_two_accounts_agree_with_the_model_in_any_order():
    for seed in range(300):
        rng = random.Random(seed)
        events = [e for e in model.history(rng, 20, "ab") if e["type"].removeprefix("un") in model.TIES]
        ties = Ties({}, ())
        for each in rng.sample(events, len(events)) + events[::3]:
            kind, at = each["type"], each["at"]
            table, holds = model.TIES[kind.removeprefix("un")], not kind.startswith("un")
            entry = HistoryEntry(each["user"], each["other"], table, at, holds, since=at)
            ties.record(entry, dated=True, syncs={})
        expected = model.tables(events)
        assert {(*link, tie.at) for link, tie in ties.rows.items()} == {
            (table, *row) for table in (*model.TIES.values(), "unfollows") for row in expected[table]
        }


def test_events_of_one_moment_err_on_the_side_of_not_suggesting(graph):
    orders = {"x": 1, "y": -1}
    for name, step in orders.items():
        pairs = [("follow", "unfollow"), ("block", "unblock"), ("request", "follow")]
        call = [event(f"{name} {kind} {n}", ago(1)) for n, kinds in enumerate(pairs) for kind in kinds]
        call += [event(f"{name} user", ago(1), private=p, bio=bio) for p, bio in ((True, "a"), (False, "b"))]
        graph.record(call[::step])
    for table, other in (("unfollows", "0"), ("blocks", "1"), ("follows", "2")):
        assert rows(graph, table, *model.COLUMNS[table][:2]) == [(name, other) for name in orders]
    assert rows(graph, "users", "id", "private", "bio")[-2:] == [(name, True, "b") for name in orders]


@pytest.mark.parametrize("format", ["parquet", "jsonl"])
def test_whatever_events_store_exports_and_loads_unchanged(embedded, tmp_path, format):
    names = [
        "9.06E+17",
        "1.0",
        "1,234",
        "[1, 2]",
        "NULL",
        "\\N",
        "---",
        "a\tb",
        "a\nb",
        "@x",
        "x",
        "true",
        "é😀",
    ]
    texts = ["NULL", " padded ", '"quoted"', "\x1b[2J", "\u2028", "[]"]
    call = [
        event("a user", handle=text, bio=text, language=text, attributes={"é %": text}, tags=[text])
        | {"user": n}
        for n, text in zip(names, texts, strict=False)
    ]
    for n, (a, b) in enumerate(itertools.pairwise(names)):
        text, at = texts[n % len(texts)], (datetime.min, datetime(1969, 1, 1), ago(1))[n % 3]
        pair = {"user": a, "other": b}
        call += [pair | {"type": kind, "at": at} for kind in ("follow", "mute", "undismiss")]
        call += [pair | {"type": "interaction", "kind": text, "count": 10**12, "at": at}]
        call += [pair | {"type": "shown", "label": text, "position": 10**12, "clicked": True, "at": ago(1)}]
    embedded.record([*call, event("x user", last_active=datetime.min, followers=10**12)])
    embedded.record([each for each in call if each["type"] == "interaction"])
    assert set(rows(embedded, "interactions", "count")) == {(2 * 10**12,)}
    assert_restorable(embedded, tmp_path, format)


def test_a_long_history_is_summed_up_and_still_decides():
    ties, start = Ties({}, ()), ago(9)
    ties.record(HistoryEntry("b", "a", "follows", start, since=start), dated=True, syncs={})
    for step in range(1, 501):
        at = start + timedelta(minutes=step)
        ties.record(HistoryEntry("a", "b", "follows", at, step % 2 == 0, since=at), dated=True, syncs={})
    ties.record(HistoryEntry("b", "a", "follows", ago(10), False, since=ago(10)), dated=True, syncs={})
    older = HistoryEntry("b", "a", "follows", ago(10), False, loaded=True)
    ties.load(group_of(("follows", "b", "a")), [older])
    assert {link: tie.at for link, tie in ties.rows.items()} == {
        ("follows", "a", "b"): at,
        ("follows", "b", "a"): start,
    }
    assert len(ties.changed_history()[1]) <= 101


@pytest.mark.parametrize(("unblocked_after", "left"), [(None, "blocks"), (-1, "blocks"), (1, "follows")])
def test_a_late_block_decides_by_its_date_however_long_the_history(unblocked_after, left):
    ties, start = Ties({}, ()), ago(9)
    if unblocked_after:
        unblock = HistoryEntry("b", "a", "blocks", start + timedelta(seconds=unblocked_after), False)
        ties.record(unblock, dated=True, syncs={})
    for step in range(1, 261):
        at = start + timedelta(minutes=step)
        ties.record(HistoryEntry("a", "b", "follows", at, step % 2 == 0, since=at), dated=True, syncs={})
    ties.record(HistoryEntry("b", "a", "blocks", start, since=start), dated=True, syncs={})
    assert {table for table, _, _ in ties.rows} - {"unfollows"} == {left}
