"""Stored suggestions must not outlive what made them allowed."""

import pyarrow as pa

from graphrec.loading.consent import accounts_that
from graphrec.loading.staging import Staging, quoted
from graphrec.store import suggestions
from graphrec.store.base import Reader
from graphrec.store.consent import closes
from graphrec.tables import TABLES, TIES, Removal


def withdraw(s: Staging, store: Reader) -> None:
    """Stages the removal of those that this load rules out."""
    closed = accounts_that(s, closes)
    stale = [suggestions.naming(store, [*closed, *s.column("SELECT id FROM users_removed").to_pylist()])]

    def pairs(name: str, part: str) -> pa.Table:
        rows = s.table(f"SELECT {quoted(TABLES[name].key)} FROM {name}_{part}")
        return rows.rename_columns(["user", "target"])

    begun = {name: pairs(name, "added") for name in s.present.intersection(TIES)}
    ended = pairs("follows", "removed") if "follows" in s.present else None
    parted = [rows["user"] for rows in (*begun.values(), ended) if rows is not None]
    parted += [begun["blocks"]["target"]] if "blocks" in begun else []
    users = pa.chunked_array([chunk for ids in parted for chunk in ids.chunks], pa.string()).unique()
    if len(offered := store.rows("suggested", users)):
        stale.append(
            offered.filter(suggestions.is_stale(offered, suggestions.Bars(ties=begun, no_friends=ended)))
        )
    for rows in filter(len, stale):
        s.add(Removal("suggested", rows.select(TABLES["suggested"].key)))


def drop_outdated(s: Staging, store: Reader) -> None:
    """Drops the staged ones that the store has come to rule out while they were being worked out."""
    offered = s.table(f"SELECT {quoted(suggestions.NAMING)}, seq FROM suggested_in")
    s.keep("allowed", suggestions.allowed(store, offered).select(["seq"]))
    s.delete("suggested_in WHERE seq NOT IN (FROM allowed)")
