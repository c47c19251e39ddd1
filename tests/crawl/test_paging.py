"""What both services must do: paging, rate limits, failures, budgets and resuming."""

import gzip
import itertools
import json
import random
import stat
import time
from contextlib import contextmanager
from datetime import UTC, datetime

import pytest
from graphrec_loaders.crawl import journal, request_guard

from graphrec.crawling import CrawlError

from .harness import Notices
from .network import generate
from .servers import Reply

FRIENDS = [f"f{number}" for number in range(9)]


@pytest.fixture
def paged(server, network):
    network.add("me", FRIENDS)
    server.page_size = 2
    return server


def follows_of(server, name, request):
    mine = request["actor"] == server.key(name) or f"-{name}/" in request.path
    return mine and request.path.endswith(server.follows_path)


def on_my_page(server, cursor, reply):
    def intercept(request):
        if follows_of(server, "me", request) and request[server.cursor_name] == cursor:
            return reply(request)
        return None

    server.intercept = intercept


def empty_page(server, cursor):
    if server.service == "bluesky":
        return Reply({"subject": server.view("me"), "follows": [], "cursor": cursor})
    return Reply([], headers={"Link": f'<{server.url}/x?max_id={cursor}>; rel="next"'})


def test_a_seeds_follows_are_read_to_the_end_on_no_budget(paged):
    crawled = paged.crawl(minutes=0)
    me = paged.key("me")
    assert crawled.follows(me) == set(map(paged.key, FRIENDS))
    assert crawled.replaced["follows"] == {me}
    assert crawled.users[me]["follows_complete"] is True
    assert len(paged.asked(paged.follows_path)) == 5


def test_an_empty_page_with_a_cursor_is_not_the_end(paged):
    on_my_page(paged, "2", lambda _: empty_page(paged, "02"))
    assert len(paged.crawl(minutes=0).follows(paged.key("me"))) == 9


@pytest.mark.parametrize("cursors", [lambda: itertools.repeat("2"), lambda: itertools.count(100)])
def test_a_list_that_never_ends_is_kept_but_replaces_nothing(paged, cursors):
    following = cursors()
    paged.intercept = lambda request: request[paged.cursor_name] and empty_page(paged, str(next(following)))
    crawled = paged.crawl(minutes=0)
    assert len(crawled.follows(paged.key("me"))) == 2
    assert not crawled.replaced["follows"]
    assert crawled.users[paged.key("me")]["follows_complete"] is False
    assert "cut short" in crawled.notices


def test_an_empty_list_replaces_only_if_the_profile_agrees(server, network):
    network.add("me", ["shy", "loner"])
    network["shy"].profile = {"followsCount": 5, "following_count": 5}
    assert server.crawl().replaced["follows"] == {server.key("me"), server.key("loner")}


def test_one_unreadable_entry_costs_only_itself_and_completeness(server, network):
    network.add("me", ["odd", "long", "fine"])
    network["odd"].profile = {"did": 7, "acct": "no spaces@/"}
    network["long"].profile = dict.fromkeys(["displayName", "display_name"], "x" * 900 + "\ud83d")
    crawled = server.crawl(minutes=0)
    assert crawled.follows(server.key("me")) == {server.key("long"), server.key("fine")}
    assert crawled.users[server.key("long")]["name"] == "x" * 900 + "\ufffd"
    assert not crawled.replaced["follows"]


@pytest.mark.parametrize(
    "hiccup", [Reply({}, 429, {"Retry-After": "0"}), Reply({}, 502), Reply(b"<html>"), Reply(7)]
)
def test_a_hiccup_is_retried(paged, hiccup):
    replies = iter([hiccup, hiccup])
    on_my_page(paged, "4", lambda _: next(replies, None))
    assert paged.crawl(minutes=0).replaced["follows"] == {paged.key("me")}


def test_nothing_is_sent_while_the_quota_is_spent(paged):
    reset = int(time.time()) + 2
    spent = {
        "bluesky": {"RateLimit-Remaining": "0", "RateLimit-Reset": str(reset)},
        "mastodon": {
            "X-RateLimit-Remaining": "0",
            "X-RateLimit-Reset": datetime.fromtimestamp(reset, UTC).isoformat(),
        },
    }[paged.service]
    sent_at = {}

    def intercept(request):
        sent_at[request[paged.cursor_name]] = time.time()
        reply = paged.answer(request)
        reply.headers |= spent if request[paged.cursor_name] == "2" else {}
        return reply

    paged.intercept = intercept
    paged.crawl(minutes=0)
    assert sent_at["4"] >= reset


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "7"}, 7),
        ({"retry-after": "Thu, 01 Jan 2026 00:00:30 GMT"}, 30),
        ({"ratelimit-reset": "1767225660"}, 60),
        ({"x-ratelimit-reset": "2026-01-01T00:05:00.000000Z"}, 300),
        ({"retry-after": "999999"}, 900),
        ({"x-ratelimit-reset": "soon"}, 10),
    ],
)
def test_pauses_are_read_by_the_servers_clock(headers, seconds):
    assert request_guard.pause_asked({"date": "Thu, 01 Jan 2026 00:00:00 GMT"} | headers) == seconds


def test_a_pause_longer_than_the_budget_ends_the_crawl(server, network):
    network.add("me", ["ann"])
    limited = Reply({}, 429, {"Retry-After": "900"})
    server.intercept = lambda request: limited if follows_of(server, "ann", request) else None
    crawled = server.crawl()
    assert crawled.replaced["follows"] == {server.key("me")}
    assert "larger budget" in crawled.notices


def test_a_server_that_only_ever_says_429_is_given_up(server):
    server.intercept = lambda _: Reply({}, 429, {"Retry-After": "0"})
    with pytest.raises(CrawlError, match="keeps asking for a pause"):
        server.crawl()


def test_dead_and_broken_accounts_are_passed(server, network):
    network.add("me", ["dead", "broken", "ann"])
    network.add("ann", ["bob"])
    failures = {"broken": Reply({}, 500), "dead": Reply({"error": "Record not found"}, 400)}
    server.intercept = lambda request: next(
        (reply for name, reply in failures.items() if follows_of(server, name, request)), None
    )
    crawled = server.crawl("me", "typo")
    assert crawled.follows(server.key("ann")) == {server.key("bob")}
    assert not crawled.replaced["follows"] & {server.key("dead"), server.key("broken")}
    assert "Skipped" in crawled.notices
    assert f"Cannot crawl {server.handle('typo')}" in crawled.notices


def test_an_unknown_seed_is_an_error(server, resume_folder):
    with pytest.raises(CrawlError, match=r"Cannot crawl me.*Check the spelling"):
        server.crawl()
    assert not list(resume_folder.glob("*"))


def test_a_server_that_is_down_is_an_error(server):
    server.stop()
    with pytest.raises(CrawlError, match="does not answer"):
        server.crawl()


def test_an_oversized_answer_is_refused(server, monkeypatch):
    monkeypatch.setattr(request_guard, "MAX_ANSWER_BYTES", 2**20)
    server.intercept = lambda _: Reply(b" " * 2**21)
    with pytest.raises(CrawlError, match="over 1 MB"):
        server.crawl()


def test_a_compressed_answer_is_read_and_held_to_the_same_limit(server, network):
    network.add("me", ["ann"])
    padding = 0

    def compressed(request):
        body = b" " * padding + json.dumps(server.answer(request).body).encode()
        return Reply(gzip.compress(body, 1), headers={"Content-Encoding": "gzip"})

    server.intercept = compressed
    assert server.crawl(minutes=0).follows(server.key("me")) == {server.key("ann")}
    padding = request_guard.MAX_ANSWER_BYTES
    with pytest.raises(CrawlError, match="over 16 MB"):
        server.crawl()


def broken_off(server, **options):
    on_my_page(server, "6", lambda _: Reply({}, 503))
    with pytest.raises(CrawlError, match="Run this again to resume"):
        server.crawl(**options)
    server.intercept = lambda _: None
    server.requests.clear()


def cursors_asked(server):
    return [request[server.cursor_name] for request in server.asked(server.follows_path)]


def test_a_broken_off_crawl_resumes_from_a_private_file(paged, resume_folder):
    broken_off(paged, tokens={"a.test": "s3cret"})
    [file] = resume_folder.iterdir()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "s3cret" not in file.read_text()
    file.write_text(file.read_text() + '\n{"job": ["foll')
    crawled = paged.crawl(minutes=0)
    assert cursors_asked(paged) == ["6", "8"]
    assert len(crawled.follows(paged.key("me"))) == 9
    assert not list(resume_folder.iterdir())


@pytest.mark.parametrize("why", ["restart", "age"])
def test_a_crawl_begins_again_when_told_or_stale(paged, monkeypatch, why):
    broken_off(paged)
    if why == "age":
        monkeypatch.setattr(journal, "MAX_AGE_SECONDS", 0)
    paged.crawl(minutes=0, restart=why == "restart")
    assert cursors_asked(paged) == [None, "2", "4", "6", "8"]


class CtrlC(Notices):
    def __init__(self, when):
        super().__init__()
        self.when = when

    @contextmanager
    def step(self, label, total=None):
        def advance(_):
            if self.when():
                raise KeyboardInterrupt

        yield advance


@pytest.mark.parametrize("seed", range(2))
def test_a_crawl_stopped_anywhere_ends_as_an_unbroken_one(server, network, seed):
    network.update(generate(30, seed, follows=10))
    server.page_size = 3
    unbroken = server.crawl("u0")
    needed = len(server.requests)
    stop = needed + random.Random(seed).randrange(needed // 4, needed // 2)
    with pytest.raises(KeyboardInterrupt):
        server.crawl("u0", progress=CtrlC(lambda: len(server.requests) >= stop))
    resumed = server.crawl("u0")
    assert "Resuming" in resumed.notices
    for user in map(server.key, ["u0", *network["u0"].follows]):
        assert resumed.follows(user) == unbroken.follows(user)
        assert (user in resumed.replaced["follows"]) == (user in unbroken.replaced["follows"])


@pytest.mark.parametrize("budget", [15, 60])
def test_whatever_the_budget_only_true_follows_and_whole_lists_come_out(server, network, budget):
    network.update(generate(300, budget))
    server.page_size = 10
    crawled = server.crawl("u0", max_requests=budget)
    assert budget * 0.8 <= len(server.requests) <= budget + 8
    for person in network.values():
        truth, found = set(map(server.key, person.follows)), crawled.follows(server.key(person.name))
        assert found == truth if server.key(person.name) in crawled.replaced["follows"] else found <= truth
