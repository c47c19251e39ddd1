"""The pairs protocol: its folds, and its figures by hand."""

from collections import Counter

import numpy as np
import pytest
from networks import follows, store

from graphrec.evaluation import pair_classification
from graphrec.evaluation.pair_classification import Fold, UserPairs
from graphrec.options import Options


def popular(*entries):
    owners, values = zip(*entries, strict=True)
    return UserPairs(np.array(owners), {"popularity": np.array(values, float)})


def test_precision_is_left_out_where_nothing_is_accepted():
    # User 0's alpha becomes 3. Nothing is relevant to user 1. User 2's alpha is too high for any pair.
    friends = popular((0, 2), (0, 4), (1, 0.5), (2, 50))
    first = popular((0, 3), (0, 1), (0, 9), (0, 9), (1, 9), (1, 9), (2, 9), (2, 9))
    folds = [
        Fold(friends, first, np.array([1, 1, 0, 0, 1, 0, 1, 0], bool)),
        Fold(friends, popular((0, 1), (0, 1)), np.array([1, 0], bool)),
    ]
    found = pair_classification.per_user(folds, 3, Options(features=("popularity",)))
    assert found["precision"] == pytest.approx([1 / 3, np.nan, np.nan], nan_ok=True)
    assert list(found["recall"]) == [0.25, 0, 0]
    assert list(found["coverage"]) == [0.5, 0, 0]


def test_each_follow_is_tested_once_beside_one_unconnected_pair(embedded):
    # `posts` is the account's number, so that a pair's activity tells who it is.
    users = [{"id": f"{n:02}", "posts": n} for n in range(50)]
    friends = set(range(1, 47, 2))
    store(embedded, users=users, follows=follows(f"00>{','.join(f'{n:02}' for n in friends)} 02>00 04>00"))
    snapshot = embedded.index_directory.fresh().snapshot
    folds = list(pair_classification.make_folds(snapshot, np.array([0]), Options(), np.random.default_rng(0)))
    real, fake = Counter(), Counter()
    for fold in folds:
        tested = fold.tested.values["activity"]
        assert len(tested) in (4, 6) and fold.is_follow.mean() == 0.5
        assert set(fold.friends.values["activity"]) == friends - set(tested)
        assert not fold.tested.values["popularity"].any()  # the hidden follow was the only follower
        real.update(tested[fold.is_follow])
        fake.update(tested[~fold.is_follow])
    assert len(folds) == 10 and real == Counter(friends)
    assert len(fake) == len(friends) and not set(fake) & {0, 2, 4, *friends}


def test_a_feature_that_marks_every_friend_and_nobody_else_scores_one(embedded):
    stars = [{"id": f"star{n}", "followers": 0, "posts": 500} for n in range(10)]
    others = [{"id": f"other{n}", "followers": 0, "posts": 5} for n in range(30)]
    ties = [{"follower": user["id"], "followee": star["id"]} for user in others for star in stars]
    store(embedded, users=stars + others, follows=ties)
    rows = embedded.evaluate(protocol="pairs", beta2=1000)
    given = {
        row["name"]: (row["f_measure"], row["precision"], row["coverage"]) for row in rows if not row["sweep"]
    }
    assert given == {"popularity": (0, None, 0), "activity": (1, 1, 1), "popularity+activity": (1, 1, 1)}
    curve = {
        row["beta1"]: row["recall"] for row in rows if (row["sweep"], row["name"]) == ("beta1", "activity")
    }
    assert curve == {10: 1, 50: 1, 200: 1, 500: 1, 1000: 0}
    assert rows.notes == ["At the given thresholds, popularity serves nobody. The sweep tries others."]
    assert {row["sweep"] for row in rows} == {None, "alpha", "beta1", "delta", "gamma"}


def test_a_graph_without_unconnected_pairs_or_post_counts_says_what_it_lacks(embedded):
    store(embedded, follows=follows("a>b,c,d b>a,c,d c>a,b,d d>a,b,c"))
    rows = embedded.evaluate(protocol="pairs")
    assert rows[0]["precision"] == 1
    assert any("activity" in note for note in rows.notes)
