"""The generated network is consistent, and shaped like a social graph, whatever the seed."""

import os
import re
import statistics
import subprocess
import sys
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from random import Random

import networkx as nx
import pytest

from graphrec.demo import DEMO_USER, MAX_USERS, generate
from graphrec.errors import OptionError
from graphrec.tables import TABLES
from graphrec.text import hashtags, words


def tables(*arguments):
    return {batch.table: batch.data.to_pylist() for batch in generate(*arguments)}


def follow_graph(network):
    return nx.DiGraph((row["follower"], row["followee"]) for row in network["follows"])


def demo_user(network):
    [user] = [user for user in network["users"] if user["handle"] == DEMO_USER]
    return user


@pytest.fixture(scope="module", params=[(3000, 0), (4000, 7)], ids=str)
def network(request):
    return tables(*request.param)


def test_the_seed_alone_decides_the_network():
    script = (
        "from graphrec.demo import generate; print(ascii([b.data.to_pylist() for b in generate(150, 4)]))"
    )
    elsewhere = subprocess.check_output(
        [sys.executable, "-c", script],
        env=os.environ | {"PYTHONHASHSEED": "1", "TZ": "Asia/Tokyo"},
        text=True,
    )
    assert elsewhere.strip() == ascii(list(tables(150, 4).values()))
    assert tables(150, 4)["follows"] != tables(150, 5)["follows"]


@pytest.mark.parametrize("users", [0, -5, MAX_USERS + 1])
def test_an_impossible_size_is_refused(users):
    with pytest.raises(OptionError, match="1 to 100,000"):
        generate(users)


def assert_consistent(network):
    users = {user["id"]: user for user in network["users"]}
    assert len({user["handle"] for user in users.values()}) == len(users)
    for name, rows in network.items():
        table = TABLES[name]
        assert len({tuple(row[column] for column in table.key) for row in rows}) == len(rows)
        assert all(row[column] for row in rows for column in table.required)
        assert {row[column] for row in rows for column in table.people} <= users.keys()
    assert {row["list"] for row in network["list_members"]} == {row["id"] for row in network["lists"]}

    for count, name, column in [
        ("followers", "follows", "followee"),
        ("following", "follows", "follower"),
        ("posts", "tweets", "author"),
    ]:
        stated = Counter({id: user[count] for id, user in users.items()})
        assert stated == Counter(row[column] for row in network[name])
    for name, who, when in [("follows", "follower", "since"), ("tweets", "author", "created_at")]:
        assert all(
            row[when] <= users[row[who]]["last_active"] <= datetime(2025, 1, 1) for row in network[name]
        )

    graph = follow_graph(network).to_undirected()
    assert nx.number_of_selfloops(graph) == 0
    assert not any(graph.has_edge(row["user"], row["target"]) for row in network["blocks"])


@pytest.mark.parametrize("users", [1, 2, 3, 10, 60, 300])
@pytest.mark.parametrize("seed", [-1, 0, 1])
def test_any_size_is_consistent_and_has_the_demo_user(users, seed):
    network = tables(users, seed)
    assert len(network["users"]) == users
    assert_consistent(network)
    user = demo_user(network)
    assert user["discoverable"] and not (user["bot"] or user["private"] or user["suspended"])
    assert user["following"] >= min(users // 3, 30)


def test_a_full_network_is_consistent(network):
    assert_consistent(network)
    assert 15 <= len(network["follows"]) / len(network["users"]) <= 25
    assert 8 <= len(network["tweets"]) / len(network["users"]) <= 12


def test_nobody_could_be_taken_for_a_real_person(network):
    for user in network["users"]:
        assert re.fullmatch(r"[a-z]+_[a-z]+(_\d+)?", user["handle"])
        assert user["bio"].startswith("Generated account.")
        assert user["url"] is None


def test_the_demo_user_has_something_of_everything(network):
    user = demo_user(network)
    assert user["following"] >= 30 and user["followers"] >= 10 and user["posts"] >= 20
    assert any(row["user"] == user["id"] for row in network["user_tags"])


def test_popularity_is_heavy_tailed(network):
    followers = sorted((user["followers"] for user in network["users"]), reverse=True)
    assert followers[0] > 20 * statistics.median(followers)
    assert sum(followers[: len(followers) // 10]) > 0.35 * sum(followers)


def test_triangles_close_and_some_follows_are_returned(network):
    graph = follow_graph(network)
    assert 0.15 < nx.reciprocity(graph) < 0.6
    undirected = graph.to_undirected()
    # In a random graph, clustering equals density.
    assert nx.average_clustering(undirected, list(graph)[::10]) > 5 * nx.density(undirected)


def test_people_follow_those_who_write_about_the_same(network):
    terms = defaultdict(set)
    for tweet in network["tweets"]:
        terms[tweet["author"]].update(words(tweet["text"]))
    random = Random(0)
    pairs = random.sample(list(follow_graph(network).edges), 2000)
    with_friend = sum(len(terms[user] & terms[friend]) for user, friend in pairs)
    with_anyone = sum(len(terms[user] & terms[random.choice(pairs)[1]]) for user, _ in pairs)
    assert with_friend > 1.5 * with_anyone


def test_a_tweets_tags_are_those_in_its_text(network):
    assert all(set(tweet["tags"]) == hashtags(tweet["text"]) for tweet in network["tweets"][::10])


def test_there_are_a_few_of_every_kind_to_leave_out(network):
    users = network["users"]
    long_ago = max(user["last_active"] for user in users) - timedelta(days=365)
    counts = [sum(user[flag] for user in users) for flag in ("bot", "private", "suspended")]
    counts += [sum(not user["discoverable"] for user in users), len(network["blocks"]), len(network["mutes"])]
    counts += [sum(user["last_active"] < long_ago for user in users)]
    assert all(0 < count < len(users) / 20 for count in counts)
    assert 0.8 < statistics.mean(user["language"] == "en" for user in users) < 1
    assert {bool(row["tags"]) for row in network["lists"]} == {True, False}
