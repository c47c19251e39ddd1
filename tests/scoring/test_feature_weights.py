"""The feature-weight filter, on an example worked by hand."""

import random
import statistics

import numpy as np
import pytest
from networks import follows, ids, store, tagged

from graphrec.results import FeatureWeight
from graphrec.strategies import feature_weights

# followers, following, posts
FRIENDS = {
    "f1": (300, 100, 1000),  # popularity 3
    "f2": (100, 100, 200),  # 1: just popular, just active
    "f3": (5, 0, 30_000),  # 5: following nobody counts as one. Too active
    "f4": (10, 100, 5000),  # 0.1
    "f5": (50, 100, None),  # 0.5
}
# PF = {1, 3, 5} of 5: Wp = 0.6, alpha becomes 3.
# BF = {200, 1000, 5000} of 4 known: Wa = 0.75, beta1 becomes 1000.
CANDIDATES = {
    "both": (30, 10, 1000),  # 1.35 / 1.35
    "busy": (20, 10, 29_000),  # 0.75 / 1.35 = 0.556
    "famous": (40, 10, 999),  # 0.6 / 1.35 = 0.444
    "almost": (29, 10, 29_001),  # 0 / 1.35
    "quiet-small": (10, 10, None),  # 0 / 0.6
    "quiet-star": (100, 10, None),  # 0.6 / 0.6
}


def worked_example(graph):
    counts = FRIENDS | CANDIDATES
    users = [
        dict(zip(("id", "followers", "following", "posts"), (n, *counts[n]), strict=True)) for n in counts
    ]
    ties = f"me>{','.join(FRIENDS)} f1>{','.join(CANDIDATES)}"
    store(graph, users=[*users, {"id": "alone"}], follows=follows(ties))


def passing(graph, user="me", **options):
    return set(ids(graph.recommend(user, **{"k": 20, "strategy": "fof", "filter": "weights"} | options)))


def test_the_worked_example(graph):
    worked_example(graph)
    found = graph.profile("me").weights
    assert found["popularity"] == FeatureWeight(0.6, True, 3, None)
    assert found["activity"] == FeatureWeight(0.75, True, 1000, 29_000)
    assert passing(graph) == {"both", "busy", "famous", "quiet-star"}
    assert passing(graph, gamma=0.5) == {"both", "busy", "quiet-star"}
    assert passing(graph, gamma=0.56) == passing(graph, gamma=1) == {"both", "quiet-star"}
    assert passing(graph, gamma=0) == set(CANDIDATES)
    assert set(graph.batch(["me"], strategy="fof", gamma=0.5)["suggestion"].to_pylist()) == passing(
        graph, gamma=0.5
    )


def test_each_threshold_moves_the_answer(embedded):
    worked_example(embedded)
    # PF = {3, 5}: alpha becomes 4.
    assert passing(embedded, alpha=2, features="popularity") == {"famous", "quiet-star"}
    # BF = {200, 1000, 5000, 30000}: beta1 becomes 3000. Unknown activity gets no opinion.
    assert passing(embedded, beta2=40_000, features="activity") == {
        "busy",
        "almost",
        "quiet-small",
        "quiet-star",
    }
    # BF = {5000} of 4 is under delta, which leaves popularity.
    assert passing(embedded, beta1=2000) == {"both", "famous", "quiet-star"}
    assert passing(embedded, delta=0.75) == {"both", "busy", "quiet-small", "quiet-star"}


def test_with_no_relevant_feature_everyone_passes(embedded):
    worked_example(embedded)
    assert not any(each.relevant for each in embedded.profile("me", delta=0.9).weights.values())
    assert passing(embedded, delta=0.9) == set(CANDIDATES)


def test_a_user_without_friends_has_no_weights_and_is_not_filtered(embedded):
    worked_example(embedded)
    assert {(each.weight, each.relevant) for each in embedded.profile("alone").weights.values()} == {
        (None, False)
    }
    assert passing(embedded, "alone", strategy="popular") == {*FRIENDS, *CANDIDATES}


def test_without_stated_counts_the_graph_and_stored_tweets_are_counted(embedded):
    # a: 3 followers, follows nobody = 3. b: 2 / 2 = 1. c: 1 / 2. So Wp = 2/3 and alpha becomes 2.
    # x: 2 followers, follows nobody = 2. y: 2 / 2 = 1.
    store(embedded, follows=follows("me>a,b,c b>x,y c>x,y y>a,b fan>a"))
    found = embedded.profile("me").weights
    assert (found["popularity"], found["activity"].weight) == (FeatureWeight(2 / 3, True, 2, None), None)
    assert passing(embedded) == {"x"}
    store(embedded, tweets=[{"id": str(n), "author": who, "text": "hello"} for n, who in enumerate("aaab")])
    assert embedded.profile("me", beta1=2).weights["activity"] == FeatureWeight(0.5, True, 3, 29_000)


def test_filtering_still_fills_k(embedded):
    worked_example(embedded)
    assert ids(embedded.recommend("me", k=2, strategy="fof")) == ["almost", "both"]
    assert ids(embedded.recommend("me", k=2, strategy="fof", gamma=1)) == ["both", "quiet-star"]


def test_location_is_the_users_own_in_any_case(embedded):
    places = {"me": "Dublin", "a": "DUBLIN ", "b": "Cork", "c": None, "x": "dublin", "y": "Cork", "z": None}
    users = [{"id": name, "location": place} for name, place in places.items()]
    store(embedded, users=users, follows=follows("me>a,b,c a>x,y,z"))
    assert embedded.profile("me").weights["location"].weight == 0.5
    assert passing(embedded, features="location") == {"x", "z"}


def test_friends_in_common_move_to_their_median(embedded):
    # Of my friends, a follows 3, b follows 1, c and d none: weight 0.5, median 2.
    store(embedded, follows=follows("me>a,b,c,d a>b,c,d,x,y,z b>c x>a,b y>a"))
    assert embedded.profile("me").weights["common"] == FeatureWeight(0.5, True, 2, None)
    assert passing(embedded, features="common") == {"x"}


def test_content_is_the_cosine_of_own_terms(embedded):
    tags = tagged(me="jazz", a="jazz", b="golf", x="jazz", y="jazz golf")
    store(embedded, user_tags=tags, follows=follows("me>a,b,c a>x,y,z"))
    found = embedded.profile("me").weights["content"]
    assert (found.weight, found.low) == (0.5, pytest.approx(1))
    assert passing(embedded, features="content") == {"x", "z"}


@pytest.mark.parametrize("seed", range(5))
def test_many_users_at_once_are_weighed_as_plain_loops_would(seed):
    rng = random.Random(seed)
    pairs = [(rng.randrange(20), rng.choice([np.nan, *range(12)])) for _ in range(80)]
    owners, values = (np.array(column) for column in zip(*pairs, strict=True))
    found = feature_weights.weigh_each(values, owners, 21, (4, 9), 0.5)
    for user in range(21):
        known = [value for owner, value in pairs if owner == user and not np.isnan(value)]
        within = [value for value in known if 4 <= value <= 9]
        assert found.weight[user] == pytest.approx(len(within) / len(known) if known else np.nan, nan_ok=True)
        assert found.relevant[user] == (bool(within) and 2 * len(within) >= len(known))
        assert found.low[user] == (statistics.median(within) if within else 4)
