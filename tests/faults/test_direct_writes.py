"""Direct writes, alone and beside loads, exports and each other."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from networks import batches, follows, ids, pairs, store, stored, ties
from processes import Midway

import graphrec
from graphrec.errors import BusyError
from graphrec.store import accounts, neo4j_store
from graphrec.store.base import Write
from graphrec.tables import as_arrow, utc_now


def follow(a, b):
    return Write(
        ("follows/create",), as_arrow("follows", follower=[a], followee=[b], since=[None], key=[None])
    )


def dismissal(a, b):
    return Write(("dismissals/create",), as_arrow("dismissals", user=[a], target=[b], at=[None]))


def record(graph, *writes, users=(), **options):
    def work(transaction):
        people = accounts.AccountChanges(transaction, [user["id"] for user in users])
        for user in users:
            if user["id"] not in people.rows:
                people.create(user["id"])
            people.edit(user["id"], user, utc_now(), dated=False, syncs={})
        for write in (*people.writes(), *writes):
            transaction.write(write)

    concerned = [user["id"] for user in users] + [write.rows[0][0].as_py() for write in writes]
    graph.store.record(work, users=concerned, **options)


def test_it_makes_the_store_keeps_the_revision_and_is_all_or_nothing(graph):
    record(
        graph, follow("a", "b"), users=[{"id": "a", "handle": "Ana", "bio": "#jazz"}, {"id": "b"}], changes=3
    )
    before = graph.store.marker()
    assert (graph.find("ANA"), graph.stats()["tags"], before.changes) == ("a", 1, 3)

    def failing(transaction):
        transaction.write(follow("b", "a"))
        assert len(transaction.rows("follows")) == 2
        raise KeyError

    with pytest.raises(KeyError):
        graph.store.record(failing, changes=1)
    assert (pairs(graph), graph.store.marker()) == ([("a", "b")], before)
    record(graph, dismissal("b", "a"))
    assert graph.store.marker().revision == before.revision


def test_a_recorded_opt_out_withdraws_suggestions_and_posts(graph):
    tweets = [{"id": "1", "author": "c", "text": "piano"}]
    store(graph, follows=follows("a>b b>c,d x>y y>z,c"), tweets=tweets)
    graph.batch(["a", "x"], write=True, strategy="fof")
    record(graph, users=[{"id": "c", "discoverable": False}, {"id": "y", "hides_follows": True}])
    assert (pairs(graph, "suggested"), stored(graph)["tweets"]) == ([("a", "d")], [])


def test_withdrawn_posts_rule_out_the_index_even_beside_a_load(graph, db):
    store(graph, follows=follows("a>b b>c"), tweets=[{"id": "1", "author": "c", "text": "piano"}])
    epochs = [graph.store.marker().epoch]

    def opt_out(user):
        record(graph, users=[{"id": user, "indexable": False}])
        epochs.append(graph.store.marker().epoch)

    opt_out("b")  # who has no posts
    with graphrec.connect(db, progress=Midway(lambda: opt_out("c"), "Preparing", rows=0)) as loader:
        store(loader, follows=follows("c>a"))
    assert epochs[0] == epochs[1] != epochs[2] == graph.store.marker().epoch


def test_waiting_writes_end_at_their_deadline_and_hold_up_no_read(graph):
    store(graph, follows=follows("a>b b>c"))
    graph.index(strategy="fof")
    held, done = threading.Event(), threading.Event()
    with ThreadPoolExecutor(121) as threads:
        threads.submit(graph.store.record, lambda transaction: (held.set(), done.wait(60)))
        held.wait(60)
        deadline = time.monotonic() + 0.5
        # More of them than the driver has connections.
        waiting = [threads.submit(record, graph, follow("a", "c"), deadline=deadline) for _ in range(120)]
        assert ids(graph.recommend("a", strategy="fof")) == ["c"]
        failures = {type(each.exception()) for each in waiting}
        done.set()
    assert failures == {BusyError}
    assert len(pairs(graph)) == 2


def test_another_process_is_refused_at_its_deadline(graph, db):
    store(graph, follows=follows("a>b"))

    def work(transaction):
        with pytest.raises(BusyError, match="Another graphrec is writing"):
            record(other, follow("b", "a"), deadline=time.monotonic() + 0.1)

    with graphrec.connect(db) as other:
        graph.store.record(work, deadline=time.monotonic() + 60)


@pytest.mark.parametrize("rows_per_transaction", [1, 100])
def test_a_load_neither_holds_off_nor_undoes_what_is_recorded(graph, db, monkeypatch, rows_per_transaction):
    monkeypatch.setattr(neo4j_store, "ROWS_PER_TRANSACTION", rows_per_transaction)
    store(graph, users=[{"id": "a", "bio": "old", "discoverable": True}], follows=follows("a>b"))

    def meanwhile():
        people = [{"id": "a", "discoverable": False}, {"id": "new", "handle": "N", "private": True}]
        record(graph, follow("a", "new"), dismissal("b", "a"), users=people, deadline=time.monotonic() + 5)

    network = {"users": [{"id": "a", "bio": "#fresh"}, {"id": "b"}, {"id": "new", "name": "New"}]}
    with graphrec.connect(db, progress=Midway(meanwhile, "Preparing", rows=0)) as loader:
        loader.write(batches(network | {"follows": follows("a>b,new")}), sync=True)
    a, _, new = stored(graph)["users"]
    assert (a["bio"], a["discoverable"], new["name"], new["private"]) == ("#fresh", False, "New", True)
    assert (pairs(graph), pairs(graph, "dismissals")) == ([("a", "b"), ("a", "new")], [("b", "a")])
    assert graph.find("n") == "new"


def test_a_dismissal_during_the_storing_of_suggestions_counts(graph, db):
    store(graph, follows=follows("a>b b>c,d"))
    dismissing = Midway(lambda: record(graph, dismissal("a", "c")), "Preparing", rows=0)
    with graphrec.connect(db, progress=dismissing) as other:
        other.batch(["a"], write=True, strategy="fof")
    assert pairs(graph, "suggested") == [("a", "d")]


def test_an_export_beside_feedback_holds_all_of_it_or_none(graph, db, tmp_path):
    tweets = [{"id": "1", "author": "b", "text": "piano"}]
    store(graph, follows=follows("a>b b>c"), mutes=ties("c>a"), tweets=tweets)
    before = stored(graph)

    def feedback():
        people = [{"id": "new"}, {"id": "b", "private": True}]
        record(graph, follow("a", "new"), follow("new", "c"), dismissal("a", "c"), users=people)

    with graphrec.connect(db, progress=Midway(feedback, "Exporting", rows=3)) as other:
        other.export(tmp_path / "export")
    with graphrec.connect(tmp_path / "restored") as restored:
        restored.load(tmp_path / "export")
        assert stored(graph) != before
        assert stored(restored) in (before, stored(graph))
