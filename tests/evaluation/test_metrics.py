"""Metrics against ir-measures and plain sets, and intervals against SciPy."""

from itertools import combinations
from statistics import mean

import ir_measures
import numpy as np
import pytest
from ir_measures import AP, P, R, SetF, nDCG
from scipy import stats

from graphrec.evaluation import bootstrap, metrics
from graphrec.matrices import sparse

SIZE = 30


def random_lists(rng, users, k):
    """Some full, some short, some empty."""
    lengths = rng.choice([0, 1, k // 2, k, k, k], users)
    return np.where(np.arange(k) < lengths[:, None], [rng.permutation(SIZE)[:k] for _ in range(users)], -1)


@pytest.mark.parametrize("k", [1, 5, 20])
def test_accuracy_agrees_with_ir_measures(k):
    rng = np.random.default_rng(k)
    lists, wanted = random_lists(rng, 60, k), rng.random((60, SIZE)) < rng.random((60, 1))
    wanted[np.arange(60), rng.integers(SIZE, size=60)] = True
    qrels = {str(user): {str(a): 1 for a in np.flatnonzero(row)} for user, row in enumerate(wanted)}
    # An empty place is a miss: to the library, an account that nobody wants.
    run = {
        str(user): {str(a) if a >= 0 else f"empty{place}": float(-place) for place, a in enumerate(row)}
        for user, row in enumerate(lists)
    }
    names = {P @ k: "precision", R @ k: "recall", SetF: "f_measure", AP @ k: "map", nDCG @ k: "ndcg"}
    found = metrics.accuracy(lists, sparse.compact(wanted))
    expected = list(ir_measures.iter_calc(list(names), qrels, run))
    assert len(expected) == 5 * 60
    for each in expected:
        assert found[names[each.measure]][int(each.query_id)] == pytest.approx(each.value)


def test_coverage_position_and_novelty_by_hand():
    lists = np.array([[3, 1, 0, 2], [1, -1, -1, -1], [-1, -1, -1, -1]])
    found = metrics.accuracy(lists, sparse.compact(np.array([[0, 0, 1, 1], [1, 0, 0, 0], [1, 0, 0, 0]])))
    assert list(found["coverage"]) == [1, 1, 0]
    assert found["position"] == pytest.approx([2.5, np.nan, np.nan], nan_ok=True)
    # Known to 1, 2, 4 and 1 of the four accounts: 2, 1, 0 and 2 bits.
    assert metrics.novelty(lists, np.array([0, 1, 3, 0])) == pytest.approx([1.25, 1, np.nan], nan_ok=True)


@pytest.mark.parametrize("seed", range(3))
def test_tus_and_irs_agree_with_plain_sets(seed):
    rng = np.random.default_rng(seed)
    has = rng.random((SIZE, 8)) < 0.25
    users, lists = rng.permutation(SIZE), random_lists(rng, SIZE, 6)

    def overlap(pairs):
        sets = [[set(np.flatnonzero(has[account])) for account in pair] for pair in pairs]
        return mean([len(a & b) / max(len(a | b), 1) for a, b in sets] or [np.nan])

    found, shown = metrics.overlaps(users, lists, sparse.compact(has)), [row[row >= 0] for row in lists]
    tus = [overlap((user, account) for account in row) for user, row in zip(users, shown, strict=True)]
    assert found["tus"] == pytest.approx(tus, nan_ok=True)
    assert found["irs"] == pytest.approx([overlap(combinations(row, 2)) for row in shown], nan_ok=True)


def test_intervals_agree_with_scipy_and_skip_users_without_a_value():
    values = np.random.default_rng(0).exponential(size=400)
    per_user = {"x": np.append(values, [np.nan] * 50), "none": np.full(450, np.nan)}
    found = bootstrap.summary(bootstrap.resampled_means(per_user, 1))
    expected = stats.bootstrap((values,), np.mean, method="percentile", rng=1).confidence_interval
    assert found["x"] == pytest.approx(values.mean(), abs=1e-6)
    assert (found["x_low"], found["x_high"]) == pytest.approx(tuple(expected), abs=0.015)
    assert [found[key] for key in ("none", "none_low", "none_high")] == [None] * 3


def test_reach_counts_each_account_once():
    found = bootstrap.summary(bootstrap.resampled_spread(np.array([[0, 1], [1, 5], [7, -1]]), 10, 0))
    assert found["reach_low"] < found["reach"] == 0.4 < found["reach_high"]


@pytest.mark.parametrize("seed", range(3))
def test_gini_is_half_the_relative_mean_difference_with_the_accounts_never_shown(seed):
    lists = random_lists(np.random.default_rng(seed), 12, 5)
    counts = [int((lists == account).sum()) for account in range(SIZE + 7)]
    found = bootstrap.summary(bootstrap.resampled_spread(lists, len(counts), 0))
    expected = mean(abs(a - b) for a in counts for b in counts) / (2 * mean(counts))
    assert (found["gini"], found["top_share"]) == pytest.approx((expected, max(counts) / 12), abs=1e-6)
    assert found["gini_low"] < found["gini"] < found["gini_high"]


def test_a_small_steady_gap_is_told_from_noise():
    rng = np.random.default_rng(0)
    best, noise = rng.random(200), rng.normal(0, 0.3, 200)
    rivals = {"best": best, "steady": best - 0.01, "noisy": best - 0.01 + noise - noise.mean()}
    figures = bootstrap.resampled_means(rivals, 0)
    assert [bootstrap.is_near(each, figures["best"]) for each in figures.values()] == [True, False, True]
