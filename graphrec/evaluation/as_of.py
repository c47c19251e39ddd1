"""The store as it stood at a moment, as far as its dates tell."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphrec.errors import StoreError
from graphrec.index import activity
from graphrec.index.dates import Dated, ticks
from graphrec.index.snapshot import EXCLUSIONS, Snapshot, positions, take_snapshot
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.progress import SILENT, Progress
from graphrec.store import Store, open_store
from graphrec.tables import Rows

_VISIBLE_SHARE = 0.8
_UNDATED = ("user_tags", "lists", "list_members", "departed")


def usual_moment(follows: Dated) -> datetime | None:
    """The last date by which at most four fifths of the dated follows were made, or else the first."""
    dates, counts = np.unique(follows.since[~np.isnat(follows.since)], return_counts=True)
    within = int(np.count_nonzero(np.cumsum(counts) <= _VISIBLE_SHARE * counts.sum()))
    return dates[max(within - 1, 0)].item() if len(dates) else None


def later_follows(follows: Dated, after: datetime) -> Dated:
    return follows.keep(ticks(follows.since) > ticks(np.array(after)))


def first_follows(later: Dated, users: Array, count: int) -> Matrix:
    """The oldest few of each of these users."""
    owners = sparse.entry_rows(later.matrix)
    return sparse.keep_entries(
        later.matrix, (later.places(oldest_first=True) < count) & np.isin(owners, users)
    )


def as_of(store: Store, snapshot: Snapshot, moment: datetime, progress: Progress) -> Snapshot:
    """Without later tweets, interactions, blocks, mutes, dismissals, requests and unfollows.

    The follows stay, for `hide` to take. Tweets go through a scratch store, to derive words, tags and
    activity as a load does.
    """
    from graphrec import loading  # slow to import

    with progress.step(f"Going back to {moment:%Y-%m-%d}"), tempfile.TemporaryDirectory() as folder:
        scratch = open_store(Path(folder, "past"), None, None)
        try:
            loading.write(scratch, _tables_until(store, moment), SILENT)
            then = take_snapshot(scratch, SILENT)
        finally:
            scratch.close()
    if not then.accounts["id"].equals(snapshot.accounts["id"]):
        raise StoreError(f"{store.name} changed while it was read. Try again.")
    talk = snapshot.interactions.take(ticks(snapshot.interactions.at) <= ticks(np.array(moment)))
    accounts = activity.with_ties(then.accounts, snapshot.follows, talk, moment)
    return replace(then, accounts=accounts, interactions=talk, kinds=snapshot.kinds).with_follows(
        snapshot.follows
    )


def _tables_until(store: Store, moment: datetime) -> Iterator[Rows]:
    tweets = store.rows("tweets")
    later = _is_later(tweets["created_at"], moment)
    yield Rows("users", _users_until(store.rows("users"), tweets.filter(later)["author"], moment))
    yield Rows("tweets", tweets.filter(pc.invert(later)))
    for name in _UNDATED:
        yield Rows(name, store.rows(name))
    for name in EXCLUSIONS:
        rows = store.rows(name)
        yield Rows(name, rows.filter(pc.invert(_is_later(rows["at"], moment))))


def _users_until(users: pa.Table, later_authors: pa.ChunkedArray, moment: datetime) -> pa.Table:
    later_posts = np.bincount(positions(later_authors, users["id"]), minlength=len(users))
    then = {
        "posts": pc.max_element_wise(pc.subtract(users["posts"], later_posts), 0, skip_nulls=False),
        "last_active": pc.if_else(_is_later(users["last_active"], moment), None, users["last_active"]),
    }
    return pa.table({name: then.get(name, users[name]) for name in users.column_names})


def _is_later(times: pa.ChunkedArray, moment: datetime) -> pa.ChunkedArray:
    return pc.greater(times, moment).fill_null(False)
