"""How often each user has ignored each account."""

from datetime import timedelta

import numpy as np
import pyarrow as pa

from graphrec.index.dates import datetimes, ticks
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.tables import utc_now

IMPRESSION_WINDOW = timedelta(days=28)
VISIT = timedelta(hours=1)
"""Impressions this recent are taken for reloads, or earlier pages, of the list that is being asked for."""


def times_ignored(users: Array, targets: Array, rows: pa.Table, shape: tuple[int, int]) -> Matrix:
    """`rows` has `at` and `clicked`. Each showing of this `VISIT` counts, unless it was clicked.

    Before that a day (in UTC) counts once, and not at all with a click.
    """
    times, now = datetimes(rows["at"]), utc_now()
    occasions = np.where(times > np.datetime64(now - VISIT), times, times.astype("datetime64[D]"))
    recent = times > np.datetime64(now - IMPRESSION_WINDOW)
    seen, which = np.unique(
        np.stack([users, targets, ticks(occasions)], axis=1)[recent], axis=0, return_inverse=True
    )
    clicks = np.bincount(which, np.asarray(rows["clicked"].fill_null(False))[recent], len(seen))
    return sparse.from_pairs(seen[:, 0], seen[:, 1], shape, (clicks == 0).astype(np.float32))
