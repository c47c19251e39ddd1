"""A store that is locked, half loaded or silent: what goes on, and what `health` and errors say."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from networks import follows, store
from web.serving import PATIENCE, eventually, get, ids, served
from web.town import settle

import graphrec
from graphrec.progress import Progress
from graphrec.web import executors, index_refresher

QUEUED = 60
DISMISS = {"user": "ann", "other": "cy", "action": "dismiss"}


def status(api):
    return api.get("/api/health").json()["status"]


@contextmanager
def locked(db):
    """Another program is in the middle of a write."""
    entered, free = threading.Event(), threading.Event()

    def hold(transaction):
        entered.set()
        free.wait(PATIENCE)

    with graphrec.connect(db) as other, ThreadPoolExecutor(1) as thread:
        holding = thread.submit(other.store.record, hold, deadline=time.monotonic() + PATIENCE)
        assert entered.wait(PATIENCE)
        try:
            yield
        finally:
            free.set()
        holding.result()


@pytest.mark.slow  # it waits out the real deadline
def test_writes_behind_a_lock_share_one_deadline_and_hold_up_no_read(graph, db):
    with served(settle(graph)) as api, ThreadPoolExecutor(QUEUED) as pool:
        with locked(db):
            waiting = [pool.submit(api.post, "/api/feedback", json=DISMISS) for _ in range(QUEUED - 1)]
            waiting.append(pool.submit(api.post, "/api/events", json=[{"type": "user", "user": "new"}]))
            eventually(lambda: get(api, "health")["writes_waiting"] == QUEUED)
            assert "cy" in ids(get(api, "suggestions", user="ann"))
            assert not any(each.done() for each in waiting)
            eventually(lambda: status(api) == "busy")
            # One after the other, they would take ten minutes.
            eventually(lambda: all(each.done() for each in waiting), patience=30)
        [(code, text)] = {(each.result().status_code, each.result().text) for each in waiting}
        assert (code, "busy" in text, db in text, "/" in text) == (503, True, False, False)
        assert (status(api), len(graph.store.rows("dismissals"))) == ("busy", 0)
        assert api.post("/api/feedback", json=DISMISS).json()["changed"]
        assert status(api) == "ok"


def test_a_full_write_executor_refuses_at_once_and_reads_go_on(embedded, embedded_db, monkeypatch):
    monkeypatch.setattr("graphrec.web.state.WRITES_AT_ONCE", executors.READS_AT_ONCE)
    with served(settle(embedded)) as api, ThreadPoolExecutor(executors.READS_AT_ONCE) as pool:
        with locked(embedded_db):
            waiting = [
                pool.submit(api.post, "/api/feedback", json=DISMISS) for _ in range(executors.READS_AT_ONCE)
            ]
            eventually(lambda: get(api, "health")["writes_waiting"] == len(waiting))
            refused = api.post("/api/feedback", json=DISMISS)
            assert (refused.status_code, refused.headers["retry-after"], status(api)) == (503, "5", "busy")
            assert "cy" in ids(get(api, "suggestions", user="ann"))
        assert sum(each.result().json()["changed"] for each in waiting) == 1
        assert status(api) == "ok"


class NoticeLog(Progress):
    def __init__(self):
        self.notices = []

    def notice(self, text):
        self.notices.append(text)


def test_the_operator_is_told_where_a_store_failed_and_a_visitor_is_not(embedded_db, tmp_path):
    log = NoticeLog()
    with graphrec.connect(embedded_db, progress=log) as graph, served(settle(graph), every=0.1) as api:
        (tmp_path / "store").rename(tmp_path / "moved")
        eventually(lambda: api.get("/api/health").status_code == 503)
        for path in ("suggestions?user=ann", "people?q=ann", "profile?user=ann", "outcomes"):
            refused = api.get(f"/api/{path}")
            assert (refused.status_code, "/" in refused.text) == (503, False)
        assert any(line.startswith("A request failed") and embedded_db in line for line in log.notices)


def test_health_knows_of_a_store_that_hangs(embedded, monkeypatch):
    monkeypatch.setattr(index_refresher, "STORE_TIMEOUT_SECONDS", 1)
    with served(settle(embedded), every=0.1) as api:
        free, marker = threading.Event(), embedded.store.marker
        monkeypatch.setattr(embedded.store, "marker", lambda: free.wait(PATIENCE) and marker())
        eventually(lambda: status(api) == "unavailable")
        free.set()
        eventually(lambda: status(api) == "ok")


class InterruptingProgress(Progress):
    """Ends a load after its first transaction."""

    @contextmanager
    def step(self, label, total=None):
        def advance(units):
            if label == "Writing":
                raise KeyboardInterrupt

        yield advance


def test_after_a_killed_neo4j_load_it_answers_as_stale_and_takes_writes(neo4j_db, monkeypatch):
    monkeypatch.setattr("graphrec.store.neo4j_store.ROWS_PER_TRANSACTION", 2)
    late = follows("late>f1,f2,f3,cy,dee")
    with graphrec.connect(neo4j_db) as graph, served(settle(graph), every=0.2) as api:
        with (
            graphrec.connect(neo4j_db, progress=InterruptingProgress()) as loader,
            pytest.raises(KeyboardInterrupt),
        ):
            store(loader, follows=late)
        eventually(lambda: status(api) == "stale")
        assert ids(get(api, "suggestions", user="@ann_a", strategy="fof")) == ["cy", "dee", "eve", "shy"]
        for path in (
            "profile?user=ann",
            "paths?user=ann&other=cy",
            "people?q=ann",
            "search?q=chess",
            "outcomes",
        ):
            assert api.get(f"/api/{path}").status_code == 200, path
        assert api.post("/api/feedback", json=DISMISS).json()["changed"]
        assert api.post("/api/events", json=[{"type": "mute", "user": "ann", "other": "shy"}]).is_success
        with graphrec.connect(neo4j_db) as operator:
            operator.forget("dee")
            assert ids(get(api, "suggestions", user="ann", strategy="fof")) == ["eve"]
            assert status(api) == "stale"
            store(operator, follows=late)
        eventually(lambda: status(api) == "ok" and get(api, "people", q="late"))
