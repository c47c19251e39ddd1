"""The default strategy on generated graphs of very different kinds."""

import random

import numpy as np
import pytest
from networks import batches, follows, ids, random_network, store

import graphrec
from graphrec.index import hiding
from graphrec.matrices import sparse
from graphrec.ranker import training

GROUPS, SIZE = 12, 25


@pytest.fixture(autouse=True)
def _quick_training(monkeypatch):
    monkeypatch.setattr(training, "MOST_ROUNDS", 12)
    monkeypatch.setattr(training, "COMMITTEE", 1)
    monkeypatch.setattr("graphrec.ranker.network.LEAST_STEPS", 300)


def planted(kind):
    """A network in which a known rule makes the follows, and the follows that are kept back from it."""
    rng = random.Random(kind)
    people = range(GROUPS * SIZE)
    inside = {"dense": 0.8, "tweets": 0.2, "crawl": 0.5}.get(kind, 0.35)

    def chance(a, b):
        if kind == "rivals":  # each group follows the next one, so friends of friends are always wrong
            return inside * (b // SIZE == (a // SIZE + 1) % GROUPS)
        return inside if a // SIZE == b // SIZE else 0.03

    pairs = {(a, b) for a in people for b in people if a != b and rng.random() < chance(a, b)}
    if kind == "mutual":
        pairs = {pair for a, b in pairs if a < b for pair in ((a, b), (b, a))}
    if kind == "crawl":  # only every third account's own follows were read
        pairs = {(a, b) for a, b in pairs if a % 3 == 0}
    hidden = {(a, b) for a, b in sorted(pairs) if rng.random() < 0.15}
    pairs -= hidden | {(b, a) for a, b in hidden if kind == "mutual"}
    network = {"users": [{"id": str(a)} for a in people]}
    network["follows"] = [{"follower": str(a), "followee": str(b)} for a, b in sorted(pairs)]
    if kind == "tweets":
        network["tweets"] = [
            {"id": str(a), "author": str(a), "text": f"topic{a // SIZE} news"} for a in people
        ]
    return network, {(str(a), str(b)) for a, b in hidden}


def hits(graph, hidden, strategy):
    rows = graph.batch({user for user, _ in hidden}, 10, strategy=strategy).to_pylist()
    return len(hidden & {(row["user"], row["suggestion"]) for row in rows})


@pytest.mark.parametrize("kind", ["plain", "mutual", "dense", "tweets", "crawl", "rivals"])
def test_auto_finds_more_hidden_follows_than_friend_of_friend(embedded, kind):
    network, hidden = planted(kind)
    embedded.write(batches(network))
    assert training.trained(embedded.index()) is not None
    assert hits(embedded, hidden, "auto") > hits(embedded, hidden, "fof")


def test_the_learned_answer_is_the_same_live_in_batch_for_any_k_and_on_either_store(embedded, neo4j_db):
    network = random_network(1, 160, follows_each=10)
    users = [row["id"] for row in network["users"][:10]]
    with graphrec.connect(neo4j_db) as server:
        for graph in (embedded, server):
            graph.write(batches(network))
            assert training.trained(graph.index()) is not None
        expected = [
            row for row in embedded.batch(k=150).to_pylist() if row["user"] in users and row["rank"] <= 5
        ]
        for graph in (embedded, server):
            found = [
                (u, each.id, each.score, each.reason) for u in sorted(users) for each in graph.recommend(u, 5)
            ]
            assert found == [
                (row["user"], row["suggestion"], row["score"], row["reason"]) for row in expected
            ]


def test_strangers_keep_their_order_when_followers_are_left_out(embedded):
    network, _ = planted("plain")
    embedded.write(batches(network))
    everyone = embedded.recommend("0", 30)
    strangers = [each.id for each in everyone if not each.follows_you]
    assert len(strangers) < len(everyone)
    assert ids(embedded.recommend("0", len(strangers), strangers=True)) == strangers


def test_with_too_little_to_learn_from_auto_is_the_blend(embedded):
    store(embedded, follows=follows("me>a,b a>x,y b>x c>z"))
    assert training.trained(embedded.index()) is None
    assert ids(embedded.recommend("me")) == ids(embedded.recommend("me", strategy="blend")) == ["x", "y", "z"]


def test_a_simulated_newcomer_has_what_a_real_one_would(embedded):
    tags = [{"user": "new", "tag": f"t{n}", "weight": float(n)} for n in range(1, 9)]
    network = {"users": [{"id": "new", "followers": 900, "following": 3}], "user_tags": tags}
    store(
        embedded, **network, follows=follows("new>a,b,c a>new,b"), list_members=[{"list": "l", "user": "new"}]
    )
    snapshot, new = embedded.index().snapshot, np.array([3])
    nothing = sparse.one_hot(np.full(4, -1), 4)
    first = hiding.some_follows(snapshot.ties["follows"], new, np.array([2]), np.random.default_rng(0))
    holdout = hiding.hide(snapshot, nothing, new, first, mutual=False)
    visible = holdout.visible
    assert sparse.row_sizes(visible.ties["follows"]).tolist() == [1, 0, 0, 2]
    assert sparse.row_sizes(holdout.hidden).tolist() == [0, 0, 0, 1]
    assert visible.terms["tags"].toarray()[3].tolist() == [0, 0, 0, 1, 1, 1, 1, 1]
    assert visible.terms["lists"].nnz == 0
    assert visible.accounts.select(["followers", "following"]).to_pylist()[3] == {
        "followers": 0,
        "following": 2,
    }


def test_a_user_who_is_only_on_a_list_gets_the_list_mate_first(embedded):
    network, _ = planted("plain")
    embedded.write(
        batches(network | {"list_members": [{"list": "l", "user": user} for user in ("lone", "45")]})
    )
    found = embedded.recommend("lone")
    assert (found[0].id, found[0].reason) == ("45", "on a list with you")
    assert not any("follow graph" in each.reason for each in found)
