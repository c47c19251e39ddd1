"""Blocks and lists. A delete event gives only a record's key, so the records are stored too."""

from collections import defaultdict
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.store.records import RecordKind
from graphrec.tables import Batch, Row

from ..batching import RowLookup, id_array, removal, removal_by, rows
from .state import StreamState

_LISTS = (RecordKind.CURATED_LIST, RecordKind.REFERENCE_LIST, RecordKind.MODERATION_LIST)

_RecordKey = tuple[str, str]


def batches(state: StreamState, stored: RowLookup, hidden: set[str]) -> Iterator[Batch]:
    if not (state.records or state.syncs):
        return
    earlier = stored("records", None)
    changed = {
        key: version for key, version in state.records.items() if state.is_current(key[0], version.position)
    }
    new = {key: version.row for key, version in changed.items() if version.row}
    of_writers = _records_where(earlier, "user", {user for user, _ in changed} | state.syncs.keys())
    undone = {key: row for key, row in of_writers.items() if key in changed or _is_voided(row, state)}
    changed_lists = {row["subject"] for row in (*new.values(), *undone.values()) if row["subject"]}
    deleted = {
        f"at://{user}/{key}"
        for user, key in changed.keys() - new.keys()
        if key.startswith("app.bsky.graph.list/")
    }
    deleted |= {row["subject"] for key, row in undone.items() if row["kind"] in _LISTS and key not in new}
    if state.syncs:
        deleted |= {row["id"] for row in _rows_where(stored("lists", None), "owner", set(state.syncs))}
    deleted -= {row["list"]["id"] for row in new.values() if "list" in row}
    of_lists = _records_where(earlier, "subject", changed_lists | deleted)
    now = {key: row for key, row in of_lists.items() if key not in undone} | new
    # Subscriptions to a deleted list stay, but it has no members left to block.
    emptied = {
        key: row for key, row in now.items() if row["kind"] == RecordKind.MEMBER and row["subject"] in deleted
    }
    kept = [row for key, row in now.items() if key not in emptied]

    yield from removal("records", ["user", "key"], undone.keys() | emptied.keys())
    yield from rows("records", (row for key, row in new.items() if key not in emptied))
    ended = ((row["subject"], row["target"]) for row in undone.values() if row["kind"] == RecordKind.MEMBER)
    yield from removal("list_members", ["list", "user"], ended)
    known = set(stored("lists", id_array(changed_lists))["id"].to_pylist())
    yield from _curated_lists(kept, known - deleted, hidden)
    yield from removal_by("lists", "id", deleted)


def _is_voided(record: Row, state: StreamState) -> bool:
    """Whether a `sync` ends this stored record. Restrictions, loaded blocks and newer records survive it."""
    sync = state.syncs.get(record["user"])
    return (
        sync is not None
        and record["kind"] not in (RecordKind.RESTRICTION, RecordKind.OWN_BLOCK)
        and (record["at"] or sync[0]) <= sync[0]
    )


def _curated_lists(records: list[Row], known: set[str], hidden: set[str]) -> Iterator[Batch]:
    """Only lists known to be curated are stored as lists, and only with members who have not opted out."""
    by_kind: dict[str, list[Row]] = defaultdict(list)
    for record in records:
        by_kind[record["kind"]].append(record)
    moderating, curated = (
        {row["subject"] for row in by_kind[kind]}
        for kind in (RecordKind.MODERATION_LIST, RecordKind.CURATED_LIST)
    )
    described = [
        row
        for kind in (RecordKind.CURATED_LIST, RecordKind.REFERENCE_LIST, RecordKind.PACK)
        for row in by_kind[kind]
        if "list" in row and row["subject"] not in moderating and row["user"] not in hidden
    ]
    shown = (known | {row["subject"] for row in described}) - moderating
    # Bluesky honours these for the lists behind starter packs, not for lists that make a feed.
    opted_out = {
        (row["subject"], row["user"])
        for row in by_kind[RecordKind.LIST_OPT_OUT]
        if row["subject"] not in curated
    }
    members = (
        row
        for row in by_kind[RecordKind.MEMBER]
        if row["subject"] in shown and not {row["user"], row["target"]} & hidden
    )
    yield from rows("lists", (row["list"] for row in described))
    yield from rows("list_members", ({"list": row["subject"], "user": row["target"]} for row in members))
    yield from removal("list_members", ["list", "user"], opted_out)
    yield from removal_by("lists", "id", moderating & known)


def _rows_where(table: pa.Table, column: str, values: set[str]) -> list[Row]:
    return list(table.filter(pc.is_in(table[column], id_array(values))).to_pylist())


def _records_where(records: pa.Table, column: str, values: set[str]) -> dict[_RecordKey, Row]:
    return {(row["user"], row["key"]): row for row in _rows_where(records, column, values)}
