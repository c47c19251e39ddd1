"""Answers go on, and catch up, while the store changes."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime

import pytest
from networks import follows, store, tagged
from web.serving import PATIENCE, client_for, command, eventually, served
from web.town import settle

import graphrec
from graphrec.demo import generate
from graphrec.progress import Progress

CLIENTS = 16


def listed(api, name):
    return bool(api.get("/api/people", params={"q": name}).json())


def health(api):
    return api.get("/api/health").json()


class BlockingProgress(Progress):
    """Blocks each step of a background rebuild while `free` is clear."""

    def __init__(self):
        self.free = threading.Event()
        self.free.set()

    @contextmanager
    def step(self, label, total=None):
        if threading.current_thread().name == "graphrec-refresher":
            assert self.free.wait(PATIENCE)
        yield lambda units: None


def test_it_answers_while_another_clients_load_is_indexed(db):
    progress = BlockingProgress()
    with graphrec.connect(db, progress=progress) as graph, served(settle(graph)) as api:
        progress.free.clear()
        with graphrec.connect(db) as other:
            store(other, follows=follows("f1>newcomer"))
        eventually(lambda: health(api)["rebuilding"])
        during = health(api)
        assert api.get("/api/suggestions?user=ann&strategy=fof").json()[0]["id"] == "cy"
        assert api.get("/api/suggestions?user=newcomer").is_success
        assert api.post("/api/feedback", json={"user": "ann", "other": "cy", "action": "dismiss"}).is_success
        assert (during["status"], listed(api, "newcomer")) == ("ok", True)
        before = api.get("/api/network").json()["follows"]
        progress.free.set()
        eventually(lambda: api.get("/api/network").json()["follows"] == before + 1)


def test_refresh_on_request_renews_the_index(embedded):
    with served(settle(embedded)) as api:
        before = api.get("/api/network").json()["follows"]
        made = time.time() - health(api)["index_age"]
        embedded.follow("ann", "cy")
        assert api.post("/api/refresh").status_code == 202
        eventually(lambda: api.get("/api/network").json()["follows"] == before + 1)
        assert time.time() - health(api)["index_age"] > made


def test_enough_events_renew_the_index_unasked_and_old_impressions_expire(embedded, monkeypatch):
    monkeypatch.setattr("graphrec.web.index_refresher.POLL_SECONDS", 0.1)
    monkeypatch.setattr("graphrec.web.index_refresher.COOLDOWN_FACTOR", 0)
    store(settle(embedded), impressions=[{"user": "ann", "target": "cy", "at": datetime(2020, 1, 1)}])
    assert len(embedded.store.rows("impressions")) == 1
    with served(embedded) as api:
        eventually(lambda: not len(embedded.store.rows("impressions")))
        api.post("/api/events", json=[{"type": "user", "user": f"new{number}"} for number in range(20)])
        eventually(lambda: listed(api, "new19"))


@pytest.mark.slow
def test_neo4j_changes_in_plain_cypher_are_found_and_a_restart_is_survived(neo4j_db, neo4j_server):
    with graphrec.connect(neo4j_db) as graph, served(settle(graph), every=0.2) as api:
        neo4j_server.query("CREATE (:User {id: 'early'})")
        eventually(lambda: listed(api, "early"))
        neo4j_server.stop()
        try:
            eventually(lambda: api.get("/api/health").status_code == 503)
            refused = api.get("/api/suggestions?user=ann")
            assert (refused.status_code, "127.0.0.1" in refused.text) == (503, False)
        finally:
            neo4j_server.start()
        assert api.get("/api/suggestions?user=ann&strategy=fof").json()[0]["id"] == "cy"
        neo4j_server.query("CREATE (:User {id: 'late'})")
        eventually(lambda: listed(api, "late") and health(api)["status"] == "ok")


def visit(api, rng, users):
    """What one visitor does on the page. Yields each response."""
    user = rng.choice(users)
    yield api.get("/api/people", params={"q": user[:3]})
    yield api.get("/api/profile", params={"user": user})
    yield (suggested := api.get("/api/suggestions", params={"user": user}))
    yield api.get("/api/search", params={"q": rng.choice(["jazz", "python", "cycling"])})
    yield api.get("/api/health")
    if suggested.is_success and suggested.json():
        pair = {"user": user, "other": suggested.json()[0]["id"]}
        yield api.get("/api/paths", params=pair)
        if rng.random() < 0.2:
            yield api.post("/api/feedback", json=pair | {"action": rng.choice(["follow", "dismiss"])})


@pytest.mark.slow
def test_sixteen_clients_get_no_error_across_a_rebuild(graph, db):
    graph.write(generate(160))
    users, stop = sorted(graph.store.ids("users").to_pylist()), threading.Event()

    def client(number):
        rng, answers = random.Random(number), []
        with client_for(url) as api:
            while not stop.is_set():
                answers += visit(api, rng, users[number::CLIENTS])
        return answers

    with command("--db", db) as url, client_for(url) as api, ThreadPoolExecutor(CLIENTS) as pool:
        running = [pool.submit(client, number) for number in range(CLIENTS)]
        try:
            store(graph, follows=follows(f"newcomer>{users[0]}"), user_tags=tagged(newcomer="jazz"))
            api.post("/api/refresh")
            eventually(lambda: listed(api, "newcomer"), 5 * PATIENCE)
        finally:
            stop.set()
        answers = [answer for future in running for answer in future.result()]
    assert len(answers) > CLIENTS
    assert [(answer.url, answer.text) for answer in answers if not answer.is_success] == []
    assert {answer.json()["status"] for answer in answers if answer.url.path == "/api/health"} <= {
        "ok",
        "busy",
    }
