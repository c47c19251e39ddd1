"""On how many recent days each account was shown to a user, who ignored it."""

from datetime import timedelta

import numpy as np
import pyarrow as pa

from graphrec.index.dates import datetimes
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.tables import utc_now

IMPRESSION_WINDOW = timedelta(days=28)


def days_ignored(users: Array, targets: Array, rows: pa.Table, shape: tuple[int, int]) -> Matrix:
    """`rows` has `at` and `clicked`. A day (in UTC) counts once, and not at all with a click."""
    times = datetimes(rows["at"])
    days, recent = times.astype("datetime64[D]"), times > np.datetime64(utc_now() - IMPRESSION_WINDOW)
    seen, which = np.unique(
        np.stack([users, targets, days.astype(np.int64)], axis=1)[recent], axis=0, return_inverse=True
    )
    clicks = np.bincount(which, np.asarray(rows["clicked"].fill_null(False))[recent], len(seen))
    return sparse.from_pairs(seen[:, 0], seen[:, 1], shape, (clicks == 0).astype(np.float32))
