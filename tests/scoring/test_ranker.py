"""The default strategy on generated graphs of very different kinds."""

import random
from functools import cache

import numpy as np
import pytest
from networks import batches, random_network
from snapshots import day, hits, index_of, lists, pairs, people

import graphrec
from graphrec.index import holdout
from graphrec.matrices import sparse
from graphrec.options import Options
from graphrec.ranker import training
from graphrec.recommending import flow

GROUPS, SIZE = 12, 25


def planted(kind):
    """Follows that a known rule makes, and those that are kept back."""
    rng, everyone = random.Random(kind), range(GROUPS * SIZE)
    inside = {"dense": 0.8, "tweets": 0.2, "crawl": 0.5}.get(kind, 0.35)

    def chance(a, b):
        if kind == "rivals":  # each group follows the next one, so friends of friends are always wrong
            return inside * (b // SIZE == (a // SIZE + 1) % GROUPS)
        return inside if a // SIZE == b // SIZE else 0.03

    ties = {(a, b) for a in everyone for b in everyone if a != b and rng.random() < chance(a, b)}
    if kind == "mutual":
        ties = {tie for a, b in ties if a < b for tie in ((a, b), (b, a))}
    if kind == "crawl":  # only every third account's own follows were read
        ties = {(a, b) for a, b in ties if a % 3 == 0}
    hidden = {(a, b) for a, b in sorted(ties) if rng.random() < 0.15}
    ties -= hidden | {(b, a) for a, b in hidden if kind == "mutual"}
    return ([(str(a), str(b)) for a, b in sorted(each)] for each in (ties, hidden))


def by_group(prefix):
    return [(str(a), f"{prefix}{a // SIZE}") for a in range(GROUPS * SIZE)]


@cache
def learned(kind):
    follows, hidden = planted(kind)
    return index_of(follows, tweets=by_group("topic") if kind == "tweets" else ()), hidden


def with_model_of(older, index):
    index.part("ranker", lambda: training.trained(older).packed())
    return index


@pytest.mark.parametrize("kind", ["plain", "mutual", "dense", "tweets", "crawl", "rivals"])
def test_auto_finds_more_hidden_follows_than_friend_of_friend(kind):
    index, hidden = learned(kind)
    assert training.trained(index) is not None
    margin = 0.99 if kind == "dense" else 1  # there, both find all that can be found
    assert hits(index, hidden) > margin * hits(index, hidden, strategy="fof")


def test_where_all_follows_are_mutual_a_stranger_who_has_just_followed_you_leads():
    follows, _ = planted("mutual")
    asked = {str(user): str(user + 150) for user in range(40) if (str(user), str(user + 150)) not in follows}
    index = with_model_of(learned("mutual")[0], index_of(follows + [(b, a) for a, b in asked.items()]))
    assert hits(index, asked.items(), k=3) >= 0.9 * len(asked)


def test_a_model_serves_an_index_with_other_accounts_and_other_kinds_of_data():
    (older, hidden), (follows, _) = learned("tweets"), planted("tweets")
    dated, sent = [(a, b, day(1)) for a, b in follows], [{"user": a, "target": b} for a, b in follows[::5]]
    more = index_of([*pairs("!new>0,1"), *dated], sent, tweets=by_group("topic"), lists=by_group("list:"))
    assert hits(with_model_of(older, more), hidden) > 0.9 * hits(older, hidden)
    less = with_model_of(older, index_of(follows))
    assert hits(less, hidden) > hits(less, hidden, strategy="popular")


def test_the_seed_of_a_crawl_gets_accounts_whose_own_follows_were_never_read():
    # Only the seed's friends were read, and they agree on ten accounts among many.
    rng = random.Random(0)
    read, liked, others = range(0, 180, 2), range(1, 21, 2), range(21, 600, 2)
    ties = [(a, b) for a in read for pool in (read, liked, others) for b in rng.sample(pool, 5) if a != b]
    index = index_of([(str(a), str(b)) for a, b in [*ties, *(("seed", a) for a in read)]])
    assert training.trained(index) is not None
    assert hits(index, [("seed", str(b)) for b in liked]) >= 9


def test_the_learned_answer_is_the_same_live_in_batch_for_any_k_and_on_either_store(embedded, neo4j_db):
    rng, network = random.Random(0), random_network(1, 160, follows_each=10)
    users = sorted(row["id"] for row in network["users"][:10])
    for tie in network["follows"]:
        tie["since"] = rng.choice([None, day(0), day(rng.random() * 99), day(rng.random() * 99)])
    network["interactions"] = [
        {"user": tie["followee"], "target": tie["follower"], "kind": rng.choice([None, "reply", "like"])}
        | {"at": rng.choice([None, day(n % 99)]), "count": rng.randint(1, 3)}
        for n, tie in enumerate(rng.choices(network["follows"], k=900))
    ]
    by_horizon = {}
    with graphrec.connect(neo4j_db) as server:
        for graph in (embedded, server):
            graph.write(batches(network))
            assert training.trained(graph.index()).dated
        for horizon, of_batch, of_live in (("long", None, "long"), ("next", "next", None)):
            rows = embedded.batch(k=150, horizon=of_batch).to_pylist()
            rows = [row for row in rows if row["user"] in users and row["rank"] <= 5]
            by_horizon[horizon] = [
                (row["user"], row["suggestion"], row["score"], row["reason"]) for row in rows
            ]
            for graph in (embedded, server):
                live = [(u, s) for u in users for s in graph.recommend(u, 5, horizon=of_live)]
                assert [(u, s.id, s.score, s.reason) for u, s in live] == by_horizon[horizon]
    assert by_horizon["long"] != by_horizon["next"]


def test_strangers_keep_their_order_when_followers_are_left_out():
    index, _ = learned("plain")
    followers = index.accounts.ids.at(people(index, "0").followers.indices)
    strangers = [other for other in lists(index, ["0"], k=30)["0"] if other not in followers]
    assert len(strangers) < 30
    assert lists(index, ["0"], k=len(strangers), strangers=True)["0"] == strangers


def test_with_too_little_to_learn_from_auto_is_the_blend():
    index = index_of(pairs("me>a,b a>x,y b>x c>z"))
    assert training.trained(index) is None
    assert lists(index, ["me"]) == lists(index, ["me"], strategy="blend") == {"me": ["x", "y", "z"]}


def test_a_simulated_newcomer_has_what_a_real_one_would():
    snapshot = index_of(
        pairs("new>a,b,c a>new,b"),
        [{"user": "a", "target": "new"}, {"user": "a", "target": "c"}],
        [{"id": "new", "followers": 900, "following": 3}],
        tags=[("new", f"t{n}") for n in range(8)],
        lists=[("new", "l")],
    ).snapshot
    snapshot.terms["tags"].data[:] = range(1, 9)
    follows, new = snapshot.ties["follows"], np.array([3])
    first = holdout.sample_follows(follows, new, np.array([2]), np.random.default_rng(0))
    held_out = holdout.hide(snapshot, sparse.emptied(follows), new, first, mutual=False)
    visible = held_out.visible
    assert sparse.row_sizes(visible.ties["follows"]).tolist() == [1, 0, 0, 2]
    assert sparse.row_sizes(held_out.hidden).tolist() == [0, 0, 0, 1]
    assert visible.terms["tags"].toarray()[3].tolist() == [0, 0, 0, 1, 1, 1, 1, 1]
    assert visible.terms["lists"].nnz == 0 and visible.interactions.others.tolist() == [2]
    assert [visible.accounts[name][3].as_py() for name in ("followers", "following")] == [0, 2]


def test_a_user_who_is_only_on_a_list_gets_those_on_it():
    index = index_of(next(planted("plain")), lists=[*by_group("list:"), ("lone", "list:1")])
    rows = flow.suggest(people(index, "lone"), Options()).to_pylist()
    assert [int(row["suggestion"]) // SIZE for row in rows] == [1] * 10
    assert not any("follow graph" in row["reason"] for row in rows)
