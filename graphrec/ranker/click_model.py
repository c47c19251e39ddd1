"""Learns from impressions which accounts are clicked or followed more often than their placement explains.

An account's lift is its successes over those expected (clicks over expected clicks, or COEC),
shrunk towards 1 by an empirical Bayes gamma prior.
"""

from typing import NamedTuple

import numpy as np

from graphrec.index import Index
from graphrec.index.dates import DatedMatrix
from graphrec.index.impressions import Impressions
from graphrec.index.part_cache import CachedPart
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array
from graphrec.options import ATTRIBUTION_WINDOW

MAX_LIFT = 3
MIN_PRIOR = 5
"""The prior is worth at least this many successes, so one user adds at most a fifth to a lift."""
STANDARD_ERRORS = 2
RATE_PRIOR = 2  # the successes that shrink the rate of a position, label or user
MAX_RATE = 0.5
"""Where more than this share of impressions succeed, the site must have left most of the others out."""
GUESS_PRIOR = 4
"""What each guessed success adds to the prior. Clicks without impressions may only mirror what was shown."""
MAX_SUCCESSES = 20  # a user with more shares this weight among them
MAX_POSITION, MAX_REPEAT = 50, 10  # later ones share a rate
UNVOUCHED_SHARE = 0.4
"""The most that all unvouched users together add to the prior and the others' evidence, as a share of it."""


class _Evidence(NamedTuple):
    """Weighted sums for each account."""

    observed: Array
    expected: Array
    guessed: Array
    """The part of `expected` that rests on a guess at unreported impressions."""
    noise: Array
    """The sum of each user's squared residual: the variance that chance alone gives the account's."""


def lift(index: Index) -> Array | None:
    """A factor for each account's score. None unless accounts differ by more than chance explains."""
    if not len(index.snapshot.impressions):
        return None

    def build() -> CachedPart:
        evidence = _combined_evidence(index)
        if (variance := _variance_between_accounts(evidence)) <= 0:
            return {"lift": np.zeros(0)}
        prior = max(1 / variance, MIN_PRIOR) + GUESS_PRIOR * evidence.guessed
        factors = (evidence.observed + prior) / (evidence.expected + prior)
        return {"lift": np.clip(factors, 1 / MAX_LIFT, MAX_LIFT).astype(np.float32)}

    factors: Array = index.part("click-lift", build)["lift"]
    return factors if len(factors) else None


def _combined_evidence(index: Index) -> _Evidence:
    """No graph tells a fake from a real user whom nobody follows, so both count, but under a joint cap.

    The two groups' rates are fitted apart, so that fakes cannot change what is expected of the others.
    """
    shown = index.snapshot.impressions
    shown = shown.take(~index.accounts.hides_follows[shown.users])
    is_vouched = index.vouched[shown.users]
    vouched, others = (_evidence(index, shown.take(group)) for group in (is_vouched, ~is_vouched))
    cap = UNVOUCHED_SHARE * (MIN_PRIOR + vouched.expected)
    scale = cap / np.maximum(np.maximum(others.observed, others.expected), cap)
    return _Evidence(
        vouched.observed + scale * others.observed,
        vouched.expected + scale * others.expected,
        vouched.guessed,  # or fakes could swell the prior, and so erase a lift
        vouched.noise + scale**2 * others.noise,
    )


def _evidence(index: Index, shown: Impressions) -> _Evidence:
    """A user counts about once for an account: until the first success, or until one was expected."""
    succeeded = shown.clicked | _led_to_follow(shown, index.snapshot.follows)
    undecided = _sum_of_earlier(shown, succeeded) == 0
    shown, succeeded = shown.take(undecided), succeeded[undecided]
    successes = np.bincount(shown.users, succeeded, index.size)
    weights = (index.trust.credibility * MAX_SUCCESSES / np.maximum(successes, MAX_SUCCESSES))[shown.users]
    rates = _expected_rates(shown, succeeded, weights)
    capped = np.minimum(rates, MAX_RATE)
    weights = weights * (_sum_of_earlier(shown, capped) < 1)
    # Nothing says whom the unreported impressions showed, so they are shared out by number of followers.
    unreported = weights @ (rates - capped) * (index.follower_counts + 1) / (index.follower_counts + 1).sum()
    observed, expected, guessed = (
        np.bincount(shown.accounts, weights * values, index.size)
        for values in (succeeded, capped, capped * (rates > MAX_RATE))
    )
    pairs = sparse.from_pairs(
        shown.users, shown.accounts, index.follows.shape, weights * (succeeded - capped)
    )
    noise = np.bincount(pairs.indices, np.square(pairs.data), index.size)
    return _Evidence(observed, expected + unreported, guessed + unreported, noise)


def _led_to_follow(shown: Impressions, follows: DatedMatrix) -> Array:
    """As in `outcomes`, a follow is credited to the last impression in the window before it."""
    if not follows.matrix.nnz:
        return np.zeros(len(shown), bool)
    width = np.int64(follows.matrix.shape[1])
    pairs = shown.users * width + shown.accounts
    followed = sparse.entry_rows(follows.matrix) * width + follows.matrix.indices
    entries = np.minimum(np.searchsorted(followed, pairs), len(followed) - 1)
    since = follows.since[entries]
    may_cause = (followed[entries] == pairs) & (shown.at <= since)
    may_cause &= since <= shown.at + np.timedelta64(ATTRIBUTION_WINDOW)
    may_cause[:-1] &= ~(may_cause[1:] & (pairs[1:] == pairs[:-1]))
    return np.asarray(may_cause)


def _sum_of_earlier(shown: Impressions, values: Array) -> Array:
    """For each impression, the sum over the earlier ones of the same user and account."""
    is_first = (np.diff(shown.users, prepend=-1) | np.diff(shown.accounts, prepend=-1)) != 0
    sums = np.cumsum(values) - values
    return np.asarray(sums - sums[is_first][np.cumsum(is_first) - 1])


def _expected_rates(shown: Impressions, succeeded: Array, weights: Array) -> Array:
    """The mean rate, times a factor each for repetition, position, position in that label, and user."""
    repeats = np.minimum(_sum_of_earlier(shown, np.ones(len(shown), int)), MAX_REPEAT)
    positions = np.clip(shown.positions, -1, MAX_POSITION) + 1
    slots = np.unique((shown.labels + 1) * np.int64(MAX_POSITION + 2) + positions, return_inverse=True)[1]
    rates = np.full(len(shown), weights @ succeeded / (weights.sum() or 1))
    for groups in (repeats, positions, slots, shown.users):
        observed, expected = (np.bincount(groups, weights * values) for values in (succeeded, rates))
        rates *= ((observed + RATE_PRIOR) / (expected + RATE_PRIOR))[groups]
    return rates


def _variance_between_accounts(evidence: _Evidence) -> float:
    """A lower bound on the variance of the true lifts, by the method of moments."""
    observed, expected, _, noise = evidence
    weights = 1 / (expected + MIN_PRIOR) ** 2  # so that the most shown accounts do not decide alone
    excess = weights @ ((observed - expected) ** 2 - noise)
    error = np.sqrt(2 * weights**2 @ noise**2)
    return float((excess - STANDARD_ERRORS * error) / (weights @ expected**2 or 1))
