"""Suggestions from replies, mentions and likes, with follows and without."""

import random

import numpy as np
from live_answers import on_every_read_path
from networks import store
from snapshots import day, hits, index_of, lists

from graphrec.ranker import training, training_splits


def interacting_pairs(seed):
    """Pairs within groups of 25."""
    rng = random.Random(seed)
    ties = {(a, a // 25 * 25 + rng.randrange(25)) for a in range(200) for _ in range(9)}
    return [(str(a), str(b)) for a, b in sorted(ties) if a != b]


def test_it_learns_which_kind_of_interaction_leads_to_a_follow():
    ties = interacting_pairs(1)
    replies = [{"user": a, "target": b, "kind": "reply"} for a, b in ties]
    reports = [{"user": a, "target": b, "kind": "report"} for a, b in interacting_pairs(2)]
    kept = [tie for n, tie in enumerate(ties) if n % 7]
    assert hits(index_of(kept, replies + reports), ties[::7], k=2) > 0.9 * len(ties[::7])


def test_without_follows_a_user_gets_their_partners_and_others_of_their_group():
    ties = interacting_pairs(3)
    index = index_of([], [{"user": a, "target": b, "at": day(n * 7 % 97)} for n, (a, b) in enumerate(ties)])
    assert training.trained(index).dated
    found = lists(index, ["30", "visitor"])
    assert {int(other) // 25 for other in found["30"]} == {1} and len(found["visitor"]) == 10
    assert sum(("30", other) in ties for other in found["30"]) in range(4, 8)


@on_every_read_path
def test_without_follows_live_equals_batch_and_no_reason_claims_a_follow_or_anothers_interaction(graph):
    sent = [("me", "ana"), ("me", "ana"), ("ana", "bo"), ("cy", "me"), ("ana", "rude"), ("me", "rude")]
    rows = [{"user": a, "target": b, "kind": "reply", "at": day(n)} for n, (a, b) in enumerate(sent)]
    store(graph, interactions=rows, blocks=[{"user": "rude", "target": "me"}])
    found = [(each.id, each.score, each.reason) for each in graph.recommend("me")]
    assert found == [(r["suggestion"], r["score"], r["reason"]) for r in graph.batch(["me"]).to_pylist()]
    assert [other for other, _, _ in found] == ["ana", "bo", "cy"]
    assert "replied" in found[0][2] and found[1][2] == "close to the people you interact with"


def test_the_weight_of_a_follow_is_hidden_with_it():
    ties = [(a, b, day(n % 10)) for n, (a, b) in enumerate(interacting_pairs(1))]
    weights = [{"user": a, "target": b, "count": 3} for a, b, _ in ties]
    index, rng = index_of(ties, weights), np.random.default_rng(0)
    then = training_splits.snapshot_as_of(index.snapshot, np.datetime64(day(5), "us"))
    for seen in (then, training_splits.random_split(index, np.arange(2), rng).index.snapshot):
        assert len(seen.interactions) == seen.ties["follows"].nnz < len(ties)
