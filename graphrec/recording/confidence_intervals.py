"""95% intervals for shares of impressions. One person's impressions are alike, so people are the sample."""

import math

import numpy as np
from numpy.typing import NDArray

from graphrec.results import Rate

Z = 1.959964
UNKNOWN = Rate(None, None, None)


def rate(hits: NDArray[np.int64], shown: NDArray[np.int64]) -> Rate:
    """From each user's counts: Wilson's interval, on as many impressions as these are worth."""
    if not (total := int(shown.sum())):
        return UNKNOWN
    share = int(hits.sum()) / total
    size = total / _design_effect(hits, shown, share)
    middle = (share + Z**2 / (2 * size)) / (1 + Z**2 / size)
    half = Z * math.sqrt(share * (1 - share) / size + Z**2 / (4 * size**2)) / (1 + Z**2 / size)
    return _rounded(share, max(middle - half, 0.0), min(middle + half, 1.0))


def _design_effect(hits: NDArray[np.int64], shown: NDArray[np.int64], share: float) -> float:
    """The share's variance between users, over what independent impressions would give."""
    users, total = len(shown), int(shown.sum())
    if users == 1 or share in (0, 1):  # nothing shows how users differ
        return 1.0
    between = users / (users - 1) * float(np.square(hits - share * shown).sum()) / total**2
    return max(between / (share * (1 - share) / (total - 1)), 1.0)


def difference(ours: Rate, theirs: Rate) -> Rate:
    """Newcombe's interval, which is built from the two of Wilson."""
    a, a_low, a_high, b, b_low, b_high = (
        value or 0.0 for each in (ours, theirs) for value in (each.value, each.low, each.high)
    )
    gap = a - b
    return _rounded(gap, gap - math.hypot(a - a_low, b_high - b), gap + math.hypot(a_high - a, b - b_low))


def _rounded(*values: float) -> Rate:
    return Rate(*(round(value, 6) for value in values))
