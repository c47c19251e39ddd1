"""What events do to the store."""

import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest
from networks import follows, store, stored

from graphrec.errors import EventError, StoreError
from graphrec.recording import expiry, writing
from graphrec.results import Recorded
from graphrec.tables import TEXT

from .happenings import ago, event, events, pairs, rows

BIO_TAGS = "MATCH (:User {id: 'ana'})-[:BIO_TAGS]->(t:Tag) RETURN t.name AS name"


def test_a_site_can_start_from_events_alone(graph):
    sign_up = event("ana user", handle="Ana", bio="into #Jazz", name="Ana B", discoverable=False, posts=2)
    call = [sign_up, event("ana follow new", ago(3)), event("stranger unblock nobody")]
    call += [event("ana interaction new", ago(2), kind="like", id=n) for n in (1, 2)]
    assert graph.record([*call, *events("ana mute m, ana dismiss d, b block ana")]) == Recorded(8, 0, 0)
    assert rows(graph, "users", "id") == list(zip(("ana", "b", "d", "m", "new", "nobody", "stranger")))
    assert rows(graph, "follows", "follower", "followee", "since", "key") == [("ana", "new", ago(3), None)]
    assert rows(graph, "interactions", "target", "kind", "at", "count") == [("new", "like", ago(2), 2)]
    assert [pairs(graph, table) for table in ("blocks", "mutes", "dismissals")] == ["b>ana", "ana>m", "ana>d"]
    assert graph.find("@ANA") == "ana"
    assert graph.store.read_text(BIO_TAGS, {"name": TEXT})["name"].to_pylist() == ["jazz"]

    change = event("ana user", handle="bea", bio="#rowing now", name=None, discoverable=None)
    graph.record([change, *events("ana unmute m, ana undismiss d, b unblock ana")])
    assert ("bea", None, False, 2) in rows(graph, "users", "handle", "name", "discoverable", "posts")
    assert [pairs(graph, table) for table in ("blocks", "mutes", "dismissals")] == ["", "", ""]
    assert graph.find("BEA") == "ana"
    assert graph.store.read_text(BIO_TAGS, {"name": TEXT})["name"].to_pylist() == ["rowing"]


def test_a_call_is_stored_whole_or_not_at_all(graph, monkeypatch):
    graph.record(events("a follow b"))
    before = stored(graph)
    call = [event("new user", bio="#x"), event("a unfollow b", id=1), event("a shown c")]
    with pytest.raises(EventError, match="Event 4"):
        graph.record([*call, event("a wave b")])

    def write_then_fail(transaction, unit, real=writing.write):
        real(transaction, unit)
        raise StoreError("The disk is gone.")

    with monkeypatch.context() as patch, pytest.raises(StoreError):
        patch.setattr(writing, "write", write_then_fail)
        graph.record(call)
    assert stored(graph) == before
    assert graph.record(call) == Recorded(3, 0, 0)


def test_a_retry_changes_nothing(graph):
    call = [event(f"a {kind} b", id=7) for kind in ("follow", "shown", "interaction")]
    assert graph.record([*call, call[1]]) == Recorded(3, 1, 0)
    graph.record(events("a unfollow b"))
    before = stored(graph)
    assert graph.record(call) == Recorded(0, 3, 0)
    assert stored(graph) == before
    assert (pairs(graph, "follows"), pairs(graph, "impressions")) == ("", "a>b")


def test_the_forgotten_stay_forgotten_and_retries_stay_harmless(graph):
    graph.record([event("a shown b", id=1), *events("gone shown a, a shown gone, a interaction gone")])
    graph.forget("gone")
    call = [event("gone user", handle="back"), *events("a follow gone, gone block a, a click gone")]
    assert graph.record([*call, event("a shown b", id=1), event("a follow b")]) == Recorded(1, 1, 4)
    assert "gone" not in repr(stored(graph))
    assert pairs(graph, "impressions") == "a>b"


def test_a_block_ends_follows_and_a_follow_across_it_is_ignored(graph):
    graph.record([event("shy user", discoverable=False), *events("a follow b, b follow a, a follow c")])
    graph.record(events("b block a"))
    assert (pairs(graph, "follows"), pairs(graph, "unfollows")) == ("a>c", "")
    across = [event("a follow b", id=1), event("b follow a", id=2)]
    assert graph.record([*across, *events("a follow shy, b follow shy")]) == Recorded(2, 0, 2)
    assert pairs(graph, "follows") == "a>c a>shy b>shy"
    assert graph.record([*events("b unblock a, a follow b"), *across]) == Recorded(2, 2, 0)
    assert pairs(graph, "follows") == "a>b a>c a>shy b>shy"


def test_a_users_own_id_marks_no_retry(embedded):
    for discoverable in (True, False):
        assert embedded.record([event("7 user", id=7, discoverable=discoverable)]) == Recorded(1, 0, 0)
    assert rows(embedded, "users", "discoverable") == [(False,)]


def test_a_time_since_1970_may_come_as_text(embedded):
    embedded.record([event("a follow b", "1701011200000"), event("a follow c", "1701011200")])
    assert rows(embedded, "follows", "since") == [(datetime(2023, 11, 26, 15, 6, 40),)] * 2


def test_a_loaded_impression_without_a_date_counts_once_and_expires(graph, monkeypatch):
    shown = [{"user": "a", "target": "b", "position": position} for position in (1, 2)]
    store(graph, impressions=shown[:1])
    store(graph, impressions=shown)
    assert not store(graph, impressions=shown).changes_anything
    assert (graph.outcomes(days=2).total.impressions, graph.expire()) == (2, 0)
    monkeypatch.setattr(expiry, "utc_now", lambda: ago(-92))
    assert (graph.expire(), pairs(graph, "impressions")) == (2, "")


def test_dates_decide_and_otherwise_order(graph):
    graph.record(
        [
            *(event("a unfollow late", ago(1)), event("a follow kept", ago(1)), event("a block x", ago(1))),
            *events("a follow on, a unfollow on, a follow on, a unfollow off, a follow off, a unfollow off"),
            *(event("a follow mixed"), event("a unfollow mixed", ago(1))),
            *(event("a follow tie", ago(1)), event("a unfollow tie", ago(1))),
        ]
    )
    graph.record([event(words, ago(2)) for words in ("a follow late", "a unfollow kept", "a unblock x")])
    assert pairs(graph, "follows") == "a>kept a>on"
    assert pairs(graph, "unfollows") == "a>late a>mixed a>off a>tie"
    assert pairs(graph, "blocks") == "a>x"


def test_dated_follows_end_the_same_in_any_order(graph):
    rng = random.Random(3)
    history = [
        event(
            f"u{rng.randrange(4)} {rng.choice(['follow', 'unfollow'])} v{rng.randrange(4)}",
            ago(1, minutes=-n),
        )
        for n in range(80)
    ]
    last = {(each["user"], each["other"]): each for each in history}
    rng.shuffle(history)
    for start in range(0, 80, 20):
        graph.record(history[start : start + 20])
    for kind, columns in (
        ("follow", ("follower", "followee", "since")),
        ("unfollow", ("user", "target", "at")),
    ):
        expected = {(*pair, each["at"]) for pair, each in last.items() if each["type"] == kind}
        assert rows(graph, f"{kind}s", *columns) == sorted(expected, key=repr)


def test_a_click_finds_its_impression(graph):
    def shown(other, days, label="home", position=1):
        return event(f"a shown {other}", ago(days), label=label, position=position)

    first = [shown("two", 3), shown("two", 2), shown("box", 3, "side"), shown("box", 2), shown("old", 20)]
    graph.record([*first, event("a click early", ago(2, seconds=-5))])
    clicks = [event("a click two"), event("a click two"), event("a click box", label="side")]
    clicks += [event("a click old", ago(1)), event("a click bare", ago(1))]
    ignored = [shown("expired", 92), shown("a", 1), event("a click never", "0001-01-01")]
    assert graph.record([*clicks, shown("early", 2), shown("two", 2), *ignored]) == Recorded(7, 0, 3)
    assert rows(graph, "impressions", "target", "at", "position", "label", "clicked") == sorted(
        [
            *(("two", ago(3), 1, "home", False), ("two", ago(2), 1, "home", True)),
            *(("box", ago(3), 1, "side", True), ("box", ago(2), 1, "home", False)),
            *(("old", ago(20), 1, "home", False), ("old", ago(1), None, None, True)),
            *(("bare", ago(1), None, None, True), ("early", ago(2), 1, "home", True)),
        ],
        key=repr,
    )


def test_events_withdraw_the_stored_suggestions_that_they_rule_out(graph):
    vias = {"a>f": None, "a>m": ["x"], "a>k": ["x"], "a>n": ["ex"], "b>a": [], "b>o": ["a"], "c>shy": ["x"]}
    offered = [
        dict(zip(("user", "suggestion"), pair.split(">"), strict=True), via=v) for pair, v in vias.items()
    ]
    store(graph, follows=follows("a>x,ex b>a c>x"), suggested=offered)
    graph.record([*events("a follow f, a mute m, a unfollow ex, a block b"), event("shy user", private=True)])
    assert pairs(graph, "suggested") == "a>k"


def test_old_impressions_and_ids_are_deleted(graph, monkeypatch):
    store(
        graph, impressions=[{"user": "a", "target": f"t{age}", "at": ago(age)} for age in (89, 90, 91, 400)]
    )
    graph.record([event("a interaction b", id=1)])
    assert pairs(graph, "impressions") == "a>t89 a>t90"

    monkeypatch.setattr(expiry, "ROWS_PER_WRITE", 1)
    monkeypatch.setattr(expiry, "utc_now", lambda: ago(-7))
    assert (graph.expire(), graph.expire(), pairs(graph, "impressions")) == (2, 0, "")
    assert len(graph.store.rows("event_ids")) == 1
    monkeypatch.setattr(expiry, "utc_now", lambda: ago(-9))
    graph.expire()
    assert len(graph.store.rows("event_ids")) == 0


def test_concurrent_calls_share_writes_and_none_is_refused(graph):
    graph.record(events("a follow b"))
    writes = graph.store.stored().recorded
    calls = [[event(f"u{n // 2} shown star", id=n // 2)] for n in range(80)]
    with ThreadPoolExecutor(40) as pool:
        answers = list(pool.map(graph.record, calls))
    assert answers.count(Recorded(1, 0, 0)) == answers.count(Recorded(0, 1, 0)) == 40
    assert len(graph.store.rows("impressions")) == 40
    assert graph.store.stored().recorded - writes < 30


@pytest.mark.slow
def test_recording_needs_neither_the_bulk_loader_nor_the_scoring(embedded_db):
    program = f"""import sys, graphrec
graph = graphrec.connect({embedded_db!r})
graph.record([{{"type": "user", "user": "a", "bio": "#x"}}, {{"type": "follow", "user": "a", "other": "b"}}])
assert graph.dismiss("b", "a")
print(*{{"duckdb", "graphrec.loading", "numba", "sklearn"}} & set(sys.modules))"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout == b"\n"


def test_an_accent_names_one_account_however_it_is_typed(embedded):
    store(embedded, follows=follows("a>b b>d\u00e9e"))
    embedded.record([event("a block de\u0301e")])
    assert (pairs(embedded, "blocks"), embedded.find("de\u0301e")) == ("a>d\u00e9e", "d\u00e9e")
