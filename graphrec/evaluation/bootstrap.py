"""Bootstrap confidence intervals, by resampling users.

An estimate is an array: first the value on the real sample, then its value in each resample.
"""

from collections.abc import Iterator

import numpy as np

from graphrec.evaluation.metrics import ratio, spread
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array

RESAMPLES = 1000
_BOUNDS = (2.5, 97.5)
_CHUNK = 50


def resampled_means(per_user: dict[str, Array], seed: int) -> dict[str, Array]:
    """For each metric, the estimate of its mean over the users to whom it applies."""
    values = np.column_stack(list(per_user.values()))
    applies, filled = (~np.isnan(values)).astype(float), np.nan_to_num(values)
    means = np.vstack([ratio(draws @ filled, draws @ applies) for draws in _draws(len(values), seed)])
    return dict(zip(per_user, means.T, strict=True))


def resampled_spread(lists: Array, suggestible: int, seed: int) -> dict[str, Array]:
    """The estimates of `metrics.spread`, which is no mean over users."""
    shown, columns = np.unique(lists[lists >= 0], return_inverse=True)
    seen = sparse.from_pairs(np.nonzero(lists >= 0)[0], columns, (len(lists), len(shown)))
    chunks = [spread(draws @ seen, suggestible, len(lists)) for draws in _draws(len(lists), seed)]
    return {name: _centred(np.concatenate([chunk[name] for chunk in chunks])) for name in chunks[0]}


def summary(estimates: dict[str, Array]) -> dict[str, float | None]:
    """Each metric with the ends of its 95% interval. None where it applies to nobody."""
    row: dict[str, float | None] = {}
    for name, values in estimates.items():
        cells = [None] * 3 if np.isnan(values[0]) else [values[0], *np.nanpercentile(values[1:], _BOUNDS)]
        for key, value in zip((name, f"{name}_low", f"{name}_high"), cells, strict=True):
            row[key] = None if value is None else round(float(value), 6)
    return row


def is_near(estimate: Array, best: Array) -> bool:
    """A paired test: whether the interval of the difference from the best reaches zero."""
    return bool(np.percentile(best[1:] - estimate[1:], _BOUNDS[0]) <= 0)


def _draws(users: int, seed: int) -> Iterator[Array]:
    """How often each user is drawn: a row for the real sample, then one for each resample."""
    yield np.ones((1, users), np.float32)
    rng = np.random.default_rng([seed, RESAMPLES])
    for _ in range(RESAMPLES // _CHUNK):
        drawn = rng.integers(users, size=(_CHUNK, users)) + users * np.arange(_CHUNK)[:, None]
        yield np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(np.float32)


def _centred(estimate: Array) -> Array:
    """A resample repeats users, and so is always less spread. Centres the resamples on the real value."""
    real, resamples = estimate[0], estimate[1:]
    known = resamples[~np.isnan(resamples)]
    return np.append(real, np.clip(resamples - (np.median(known) if len(known) else 0) + real, 0, 1))
