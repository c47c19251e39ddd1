"""When each account was last active, and the date that counts as the present for dormancy."""

import math
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphrec.index.dates import DATETIME, DatedMatrix, datetimes, ticks
from graphrec.index.interactions import Interactions
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array
from graphrec.options import RECENT
from graphrec.store import Store
from graphrec.store.history import ACTS
from graphrec.tables import COUNT, TABLES, TEXT, TIME

ACTIVE_SHARE = 0.1
"""A date is the network's present only if this share of the dated accounts was active shortly before."""
_POSTS = {"id": TEXT, "language": TEXT, "tweets": COUNT, "newest": TIME}


def with_posts(store: Store, accounts: pa.Table, now: datetime) -> pa.Table:
    """Completes `users` rows from their tweets. A date in the future is no activity."""
    stated = pc.if_else(pc.less_equal(accounts["last_active"], now), accounts["last_active"], None)
    rows = store.read_by_id("tables/activity", _POSTS, accounts["id"].combine_chunks(), now=now)
    totals = rows.group_by("id").aggregate([("tweets", "sum"), ("newest", "max")])
    totals = totals.take(pc.index_in(accounts["id"], value_set=totals["id"]))
    by_language = rows.filter(pc.is_valid(rows["language"])).sort_by(
        [("tweets", "descending"), ("language", "ascending")]
    )
    commonest = by_language["language"].take(pc.index_in(accounts["id"], value_set=by_language["id"]))
    completed = {
        "posts": pc.coalesce(accounts["posts"], totals["tweets_sum"]),
        "last_active": pc.max_element_wise(stated, totals["newest_max"]),
        "language": pc.coalesce(accounts["language"], commonest),
    }
    return pa.table({name: completed.get(name, accounts[name]) for name in TABLES["users"].columns})


def clock_of(accounts: pa.Table, now: datetime) -> datetime:
    """The data's own present: the newest date shortly before which many accounts were active.

    The newest date alone would let a few sign-ups make every account of an old data set dormant.
    """
    dates = np.sort(datetimes(accounts["last_active"].drop_null()))
    if not len(dates):
        return now
    needed = max(math.ceil(ACTIVE_SHARE * len(dates)), min(len(dates) - 1, 2))
    active = np.arange(1, len(dates) + 1) - np.searchsorted(dates, dates - np.timedelta64(RECENT))
    present: datetime = dates[np.flatnonzero(active >= min(needed, active.max()))[-1]].item()
    return max(present, datetime.min + RECENT)


def last_acts(store: Store, ids: pa.Array, now: datetime) -> pa.Table:
    """The time of each account's latest recorded event. Accounts without one are left out."""
    return store.read_by_id("history/acts", {"id": TEXT, "at": TIME}, ids, kinds=list(ACTS), now=now)


def with_events(store: Store, accounts: pa.Table, now: datetime) -> pa.Table:
    """Counts recorded events as activity."""
    acts = last_acts(store, accounts["id"].filter(accounts["last_active"].is_valid()).combine_chunks(), now)
    latest = acts["at"].take(pc.index_in(accounts["id"], value_set=acts["id"]))
    return _raise_last_active(accounts, datetimes(latest))


def with_ties(accounts: pa.Table, follows: DatedMatrix, sent: Interactions, until: datetime) -> pa.Table:
    """Counts dated follows and interactions as activity."""
    if accounts["last_active"].null_count == len(accounts):
        return accounts
    latest = ticks(np.full(len(accounts), None, DATETIME))
    for users, dates in ((sparse.entry_rows(follows.matrix), follows.since), (sent.users, sent.at)):
        past = dates <= np.datetime64(until)
        np.maximum.at(latest, users[past], ticks(dates[past]))
    return _raise_last_active(accounts, latest.view(DATETIME))


def _raise_last_active(accounts: pa.Table, acts: Array) -> pa.Table:
    """An unknown `last_active` stays unknown: an old follow does not prove silence since."""
    known = accounts["last_active"]
    raised = pc.max_element_wise(known, pa.array(acts, TIME, from_pandas=True))
    column = accounts.column_names.index("last_active")
    return accounts.set_column(column, "last_active", pc.if_else(known.is_valid(), raised, known))
