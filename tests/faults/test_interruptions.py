"""Loads that stop halfway, and two commands at once."""

import resource
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from networks import batches, follows, ids, removal, store, stored
from processes import Command, Midway

import graphrec
from graphrec.errors import StoreError
from graphrec.progress import Progress
from graphrec.store import embedded, neo4j_store


def interrupt():
    raise KeyboardInterrupt


@contextmanager
def interrupted(db, rows=1):
    with (
        graphrec.connect(db, progress=Midway(interrupt, rows=rows)) as graph,
        pytest.raises(KeyboardInterrupt),
    ):
        yield graph


@pytest.fixture
def site(neo4j_db, monkeypatch):
    """A Neo4j store in which two rows fill a transaction."""
    monkeypatch.setattr(neo4j_store, "ROWS_PER_TRANSACTION", 2)
    with graphrec.connect(neo4j_db, progress=Midway()) as graph:
        store(graph, follows=follows("a>b b>c,d,e,f"))
        yield graph


def test_ctrl_c_undoes_an_embedded_load(embedded_db):
    with interrupted(embedded_db) as graph:
        store(graph, follows=follows("a>b"))
    assert graph.store.marker() is None
    store(graph, follows=follows("a>c"))
    assert graph.stats()["users"] == 2


@pytest.mark.parametrize("cure", ["again", "sync", "yes"])
def test_another_load_does_not_pass_a_half_done_one_off_as_complete(site, neo4j_db, cure):
    many = follows("c>a,b,d,e,f")
    with interrupted(neo4j_db) as graph:
        store(graph, follows=many)
    store(site, follows=follows("f>a"))
    site.write(batches({"mutes": []}), sync=True, yes=True)
    assert "follows" in site.progress.notices[-1]
    for verb in (site.stats, site.batch, lambda: site.recommend("a")):
        with pytest.raises(StoreError, match=r"load of follows .* was interrupted"):
            verb()
    rows, options, count = {
        "again": (many[::-1], {}, 11),
        "sync": (follows("a>b,c"), {"sync": True, "yes": True}, 2),
        "yes": (follows("f>a"), {"yes": True}, 8),
    }[cure]
    site.write(batches({"follows": rows}), **options)
    assert site.stats()["follows"] == count


def test_words_of_tweets_that_were_never_stored_do_not_outlive_a_sync(site, neo4j_db):
    with interrupted(neo4j_db, rows=2) as graph:  # the term, and the user's link to it
        store(graph, tweets=[{"id": str(n), "author": "a", "text": "piano"} for n in range(5)])
    site.write(batches({"tweets": [{"id": "9", "author": "b", "text": "drums"}]}), sync=True)
    assert site.index(strategy="fof").vocabulary["tweets"].all == ["drums"]


def test_half_stored_suggestions_are_reported_but_hold_up_no_answer(site, neo4j_db, tmp_path):
    with interrupted(neo4j_db) as graph:
        graph.batch(write=True, strategy="fof")
    assert ids(site.recommend("a", strategy="fof")) == list("cdef")
    assert site.stats()["suggested"] == 2
    assert "incomplete" in site.progress.notices[-1]
    with pytest.raises(StoreError, match="incomplete"):
        site.export(tmp_path / "export")
    site.batch(write=True, strategy="fof")
    assert site.export(tmp_path / "export")["suggested"] == 4


def test_a_writer_that_lost_its_lock_stops(site, neo4j_db, neo4j_server):
    def take_over():
        neo4j_server.query(
            "SHOW TRANSACTIONS YIELD transactionId AS id, metaData WHERE metaData.graphrec = 'writer' "
            "TERMINATE TRANSACTIONS id YIELD message RETURN message"
        )
        store(site, follows=many)

    many = follows("c>a,b,d,e,f")
    with (
        graphrec.connect(neo4j_db, progress=Midway(take_over)) as graph,
        pytest.raises(StoreError, match="over"),
    ):
        store(graph, follows=many)
    assert site.stats()["follows"] == 10


def test_feedback_and_forget_work_after_an_interrupted_load_and_leave_it_unfinished(site, neo4j_db):
    many = follows("c>a,b,d,e,f")
    with interrupted(neo4j_db) as graph:
        store(graph, follows=many)
    assert site.dismiss("a", "d")
    assert site.forget("f")
    assert site.store.marker().loading
    store(site, follows=many)
    assert [site.stats()[kind] for kind in ("users", "follows", "dismissals")] == [5, 8, 1]


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["kill", "full disk"])
def test_neo4j_failing_in_mid_load(neo4j_db, neo4j_server, days, fault, monkeypatch):
    monkeypatch.setattr(neo4j_store, "ROWS_PER_TRANSACTION", 100)
    monkeypatch.setattr(neo4j_store, "LOCK_WAIT_SECONDS", 2)  # also how long a commit is retried

    def fill_disk():
        resource.prlimit(neo4j_server._process.pid, resource.RLIMIT_FSIZE, (1, 1))

    act = {"kill": neo4j_server.kill, "full disk": fill_disk}[fault]
    with graphrec.connect(neo4j_db, progress=Progress()) as graph:
        graph.load(days[0].folder)
        graph.progress = Midway(act, rows=neo4j_store.ROWS_PER_TRANSACTION)
        try:
            with pytest.raises(StoreError, match=r"^[^\n]*run this again\.$"):
                graph.load(days[1].folder, sync=True, yes=True)
        finally:
            neo4j_server.kill()
            neo4j_server.start()
    with graphrec.connect(neo4j_db) as graph:
        with pytest.raises(StoreError, match="interrupted"):
            graph.stats()
        graph.load(days[1].folder, sync=True, yes=True)
        assert days[1].is_in(graph)


def test_a_second_load_is_refused_after_a_wait_and_readers_and_feedback_go_on(graph, db, monkeypatch):
    store(graph, follows=follows("a>b b>c"))
    with graph.store.writing(), graphrec.connect(db) as second, ThreadPoolExecutor() as thread:
        for engine in (embedded, neo4j_store):
            monkeypatch.setattr(engine, "LOCK_WAIT_SECONDS", 0.5)
        with pytest.raises(StoreError, match="Another graphrec is writing"):
            thread.submit(store, second, follows=follows("a>c")).result()
        assert ids(second.recommend("a", strategy="fof")) == ["c"]
        assert second.dismiss("a", "c")


def test_an_open_reader_holds_up_nobody_and_sees_their_writes(graph, db):
    store(graph, follows=follows("a>b b>c,d"))
    assert ids(graph.recommend("a", strategy="fof")) == ["c", "d"]
    assert Command("dismiss", "a", "c", "--db", db).wait() == 0
    assert ids(graph.recommend("a", strategy="fof")) == ["d"]
    graph.close()
    if "://" not in db:  # the crawler relies on this
        assert graph.stats()["dismissals"] == 1


def test_the_same_first_load_from_two_processes_is_stored_once(graph, db, days):
    both = [Command("load", days[0].folder, "--db", db) for _ in range(2)]
    for command in both:
        assert command.wait() == 0 or "Another graphrec is writing" in command.error()
    assert days[0].is_in(graph)


def test_suggestions_are_not_stored_against_what_happened_during_the_batch(graph, db):
    store(graph, follows=follows("a>b b>c,d,e,f,g"))

    def meanwhile():
        changes = {
            "blocks": [{"user": "c", "target": "a"}],
            "dismissals": [{"user": "a", "target": "d"}],
            "users": [{"id": "e", "discoverable": False}],
        }
        graph.write([*batches(changes), removal("users", id="f")])

    with graphrec.connect(db, progress=Midway(meanwhile, "Suggesting")) as other:
        assert len(other.batch(write=True, strategy="fof")) == 5
    assert [row["suggestion"] for row in stored(graph)["suggested"]] == ["g"]
    assert graph.stats()["users"] == 6
