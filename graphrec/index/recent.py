"""The recent layer: what has happened since an index was built. Each process keeps its own current."""

import threading
from collections.abc import Collection, Iterable
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphrec.index.accounts import AccountTable
from graphrec.index.core import Index
from graphrec.index.dates import DATETIME, ticks
from graphrec.index.event_log import LOG_KINDS, Events
from graphrec.index.updated import UpdatedAccounts, UpdatedIndex
from graphrec.matrices.sparse import Array
from graphrec.options import RECENT
from graphrec.store import Store, change_log
from graphrec.store.change_log import Changes
from graphrec.tables import TABLES, TEXT


class RecentLayer:
    def __init__(self, index: Index) -> None:
        self.indexed = self._updated = index
        self._read_until = index.changes or 0
        self._rows = TABLES["users"].schema.empty_table()
        self._active: set[str] = set()
        self._events = dict.fromkeys(LOG_KINDS, Events())
        self._lock = threading.Lock()

    def updated_index(self, store: Store, changes: int | None, met: Collection[str] = ()) -> Index:
        """The index as of the store's count of `changes`. An attached graph has no count, and no log.

        `met` are ids that a live read gave. They bring in accounts that no entry of the log names.
        """
        with self._lock:
            found = Changes(self._read_until)
            if changes is not None and changes > self._read_until:
                found = change_log.since(store, self._read_until)
            self._apply(store, found, met)
            self._read_until = max(found.until, changes or 0)
            return self._updated

    def _apply(self, store: Store, changes: Changes, met: Collection[str]) -> None:
        accounts = self._accounts(store, changes, met)
        has_events = changes.follows or changes.ended or changes.interactions
        if accounts is self._updated.accounts and not has_events:
            return
        follows = _numbered(accounts, [(*pair, at) for pair, at in changes.follows.items()])
        replaced = _numbered(accounts, [(*pair, None) for pair in changes.ended]).plus(follows)
        held = self._events["follows"]
        self._events = {
            "follows": held.take(~np.isin(_pair_keys(held), _pair_keys(replaced))).plus(follows),
            "interactions": self._events["interactions"].plus(_numbered(accounts, changes.interactions)),
        }
        self._updated = UpdatedIndex(self.indexed, accounts, self._events)

    def _accounts(self, store: Store, changes: Changes, met: Collection[str]) -> AccountTable:
        held = self._updated.accounts
        named = set(met).union(*changes.follows, *((a, b) for a, b, _ in changes.interactions))
        wanted = changes.accounts | {*held.ids.lacking(named)}
        acts = [user for user, at in changes.acts.items() if at >= held.clock - RECENT]
        # An account that is not numbered yet may turn out to have an old `last_active`.
        numbers = held.ids.find(acts).tolist()
        woken = {user for user, at in zip(acts, numbers, strict=True) if at < 0 or held.dormant[at]}
        if not wanted and not woken:
            return held
        if wanted:
            newer = store.rows("users", pa.array(sorted(wanted), TEXT))
            self._rows = _upserted(self._rows, newer.sort_by("id"))
        self._active |= woken
        return UpdatedAccounts(self.indexed.accounts, self._rows, self._active)


def _upserted(rows: pa.Table, newer: pa.Table) -> pa.Table:
    """Rows keep their places, since those give new accounts their numbers."""
    both = pa.concat_tables([newer, rows])
    ids = pc.unique(pa.chunked_array(rows["id"].chunks + newer["id"].chunks, TEXT))
    return both.take(pc.index_in(ids, value_set=both["id"]))


def _numbered(accounts: AccountTable, rows: Iterable[tuple[str, str, datetime | None]]) -> Events:
    rows = sorted(rows, key=lambda row: row[:2])
    users, others = accounts.ids.find(row[0] for row in rows), accounts.ids.find(row[1] for row in rows)
    events = Events(users, others, ticks(np.array([row[2] for row in rows], DATETIME)))
    return events.take((users >= 0) & (others >= 0))


def _pair_keys(events: Events) -> Array:
    return np.asarray(events.users.astype(np.int64) << 32 | events.others)
