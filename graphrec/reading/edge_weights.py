"""A graph's edge weights as counts of interactions."""

import math
from collections.abc import Sequence
from numbers import Real

LARGEST_SCALED = 100
_LARGEST_KEPT = 10**9


def as_counts(weights: Sequence[object]) -> list[int | None]:
    """Keeps whole weights, and scales others so that the largest is `LARGEST_SCALED`.

    Weights that are all equal carry no information, and give no counts.
    """
    usable = [float(w) if isinstance(w, Real) and 0 < w < math.inf else None for w in weights]  # type: ignore[operator]
    distinct = {weight for weight in usable if weight}
    if not distinct or (distinct == {1.0}) or (len(distinct) == 1 and all(usable) and len(usable) > 1):
        return [None] * len(weights)
    are_counts = all(weight.is_integer() and weight <= _LARGEST_KEPT for weight in distinct)
    unit = 1 if are_counts else max(distinct) / LARGEST_SCALED
    return [max(1, round(weight / unit)) if weight else None for weight in usable]
