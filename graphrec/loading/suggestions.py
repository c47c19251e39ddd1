"""Removes the stored suggestions that a load makes stale."""

from collections.abc import Iterator

import pyarrow as pa

from graphrec.loading.consent import accounts_that
from graphrec.loading.staging import Staging, quoted
from graphrec.store import stale_reasons, stale_suggestions
from graphrec.store.base import Reader
from graphrec.store.consent import closes
from graphrec.tables import TABLES, TIES, Removal


def withdraw(s: Staging, store: Reader) -> None:
    """Stages the removal of the suggestions that this load rules out."""
    closed = accounts_that(s, closes)
    stale = [
        stale_suggestions.mentioning(store, [*closed, *s.column("SELECT id FROM users_removed").to_pylist()]),
        stale_suggestions.after_attributes(store, _changed_attributes(s)),
    ]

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
            offered.filter(
                stale_suggestions.is_stale(
                    offered, stale_suggestions.NewExclusions(ties=begun, not_followed=ended)
                )
            )
        )
    for rows in filter(len, stale + _quoting_deleted_text(s, store)):
        s.add(Removal("suggested", rows.select(TABLES["suggested"].key)))


def _changed_attributes(s: Staging) -> Iterator[tuple[str, str | None, str | None]]:
    changes = s.table(
        """SELECT id, o.attributes AS before, n.attributes AS after
        FROM users_old o JOIN users_changed n USING (id) WHERE o.attributes IS DISTINCT FROM n.attributes"""
    )
    yield from zip(*(column.to_pylist() for column in changes.columns), strict=True)


def _quoting_deleted_text(s: Staging, store: Reader) -> list[pa.Table]:
    removed, added = {}, {}
    for name in s.present.intersection(stale_reasons.OWN_TEXT):
        key = quoted(TABLES[name].key)
        columns = quoted({*TABLES[name].key, *stale_reasons.OWN_TEXT[name]})
        old = f"SELECT {columns} FROM {name}_old SEMI JOIN {name}_changed USING ({key})"
        new = f"SELECT {columns} FROM {name}_changed"
        removed[name] = s.table(f"({old} EXCEPT {new}) UNION ALL SELECT {columns} FROM {name}_removed")
        added[name] = f"({new} EXCEPT {old}) UNION ALL SELECT {columns} FROM {name}_added"
    if not any(map(len, removed.values())):  # most loads only add text, and need no copy of it
        return []
    return [stale_reasons.after_write(store, removed, {name: s.table(sql) for name, sql in added.items()})]


def drop_outdated(s: Staging, store: Reader) -> None:
    """Drops the staged ones that the store has come to rule out while they were being worked out."""
    offered = s.table(f"SELECT {quoted(stale_suggestions.COLUMNS)}, seq FROM suggested_in")
    s.keep("allowed", stale_suggestions.allowed(store, offered).select(["seq"]))
    s.delete("suggested_in WHERE seq NOT IN (FROM allowed)")
