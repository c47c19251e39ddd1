"""A caller's own scoring function, as a strategy."""

from collections import Counter

import pandas as pd
import pytest
from networks import follows, ids, random_network, store, tagged
from reference import Reference

import graphrec
from graphrec.errors import GraphrecError


def two_steps(network, user):
    return Counter(other for friend in user.friends for other in network.friends(friend))


def test_it_passes_the_same_eligibility_filter_live_and_in_batch(embedded):
    network = random_network(0, size=20)
    store(embedded, **network)
    reference = Reference(network)
    for user in reference.users:
        everyone = embedded.recommend(user, 50, strategy=lambda network, user: dict.fromkeys(network, 0))
        assert ids(everyone) == sorted(reference.eligible(user))
        found = embedded.recommend(user, 50, strategy=two_steps)
        assert {each.id: each.score for each in found} == reference.allowed(user, reference.fof(user))
    custom, built_in = (
        embedded.batch(strategy=each).drop_columns(["reason", "evidence"]) for each in (two_steps, "fof")
    )
    assert custom == built_in


def test_zero_negative_and_missing_scores(embedded):
    store(embedded, follows=follows("a>b b>c,d,e,f,g"))
    scores = {"c": -2.5, "d": 0, "e": 1e-60, "f": float("nan"), "g": None, "gone": 9}
    for given in (scores, pd.Series(scores)):
        found = embedded.recommend("a", strategy=lambda network, user, given=given: given)
        assert [(each.id, each.score) for each in found] == [("e", 1e-60), ("d", 0), ("c", -2.5)]
    assert embedded.recommend("a", strategy=lambda network, user: {}) == []
    with pytest.raises(GraphrecError, match="negative"):
        embedded.recommend("a", strategy=lambda network, user: scores, diversity=0.5)


def test_the_view_hides_what_is_private_but_the_user_is_whole_and_live(embedded):
    users = [{"id": "a", "private": True}, {"id": "h", "hides_follows": True, "name": "Hal"}]
    store(embedded, users=users, follows=follows("a>b h>b c>b"), user_tags=tagged(a="jazz", h="golf"))
    seen = []

    def look(network, user):
        seen.append((network, user.friends, user.terms()))
        return {}

    embedded.recommend("a", strategy=look)
    embedded.recommend("a", strategy=look)
    embedded.follow("a", "c")
    embedded.recommend("a", strategy=look)
    (network, before, tags), (again, _, _), (_, after, _) = seen
    assert (before, after, tags, again is network) == (["b"], ["b", "c"], {"jazz": 1}, True)
    assert (network.friends("a"), network.friends("h"), network.followers("b")) == ([], [], ["c"])
    assert (network.terms("a"), network.terms("h"), network.profile("h")["name"]) == ({}, {"golf": 1}, "Hal")
    assert list(network.to_networkx().edges) == [("c", "b")]


def test_it_is_evaluated_beside_ours_and_sees_no_hidden_follow(embedded):
    network = random_network(0, size=40, guarded=False)
    store(embedded, **network)

    def peek(network, user):
        seen = {*network.friends(user.id), *user.friends, *network.to_networkx()[user.id]}
        return dict.fromkeys(seen | {other for other in network if user.id in network.followers(other)}, 1)

    truth = Reference(network)

    def oracle(network, user):
        return dict.fromkeys(truth.following(user.id), 1)

    rows = {row["name"]: row["ndcg"] for row in embedded.evaluate(strategy=[two_steps, "fof", peek, oracle])}
    assert rows["two_steps"] == rows["fof"] > 0
    assert (rows["peek"], rows["oracle"]) == (0, pytest.approx(1))


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    with graphrec.connect(tmp_path_factory.mktemp("small") / "store") as graph:
        store(graph, follows=follows("a>b b>7"), users=[{"id": "7", "handle": "seven"}])
        yield graph


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda user: {}, r"takes \(network, user\)"),
        (lambda network, user: ["7"], "must return a dict"),
        (lambda network, user: {"7": "high"}, "must return a dict"),
        (lambda network, user: {"7": [1, 2]}, "must return a dict"),
        (lambda network, user: {"7": float("inf")}, "infinite"),
        (lambda network, user: {7: 1}, "7, which is no id"),
        (lambda network, user: {"seven": 1}, "'seven', which is no id"),
        (lambda network, user: network.friends(user), "such as `user.id`"),
        (lambda network, user: user.terms("bios"), "Choose from"),
    ],
)
def test_mistakes_are_named(small, function, cause):
    with pytest.raises(GraphrecError, match=cause):
        small.recommend("a", strategy=function)
