"""Blocks and lists. A delete names only a key, so their records are stored, and later events undo those."""

from collections import defaultdict
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.store.records import RecordKind
from graphrec.tables import Batch

from ..collecting import Lookup, ids, removal, rows
from .events import Row
from .state import State

_LISTS = (RecordKind.CURATED_LIST, RecordKind.REFERENCE_LIST, RecordKind.MODERATION_LIST)

Key = tuple[str, str]


def batches(state: State, stored: Lookup, hidden: set[str]) -> Iterator[Batch]:
    if not (state.records or state.syncs):
        return
    earlier = stored("records", None)
    changed = {
        key: version for key, version in state.records.items() if state.is_current(key[0], version.order[1])
    }
    new = {key: version.row for key, version in changed.items() if version.row}
    undone = {
        key: row
        for key, row in _having(earlier, "user", {user for user, _ in changed} | state.syncs.keys()).items()
        if key in changed or _is_voided(row, state)
    }
    lists = {row["subject"] for row in (*new.values(), *undone.values()) if row["subject"]}
    deleted = {
        f"at://{user}/{key}"
        for user, key in changed.keys() - new.keys()
        if key.startswith("app.bsky.graph.list/")
    }
    deleted |= {row["subject"] for key, row in undone.items() if row["kind"] in _LISTS and key not in new}
    if state.syncs:
        deleted |= {row["id"] for row in _rows(stored("lists", None), "owner", set(state.syncs))}
    deleted -= {row["list"]["id"] for row in new.values() if "list" in row}
    now = {
        key: row for key, row in _having(earlier, "subject", lists | deleted).items() if key not in undone
    } | new
    # Subscriptions to a deleted list stay, but it has no members left to block.
    emptied = {
        key: row for key, row in now.items() if row["kind"] == RecordKind.MEMBER and row["subject"] in deleted
    }
    kept = [row for key, row in now.items() if key not in emptied]

    yield from removal("records", ["user", "key"], undone.keys() | emptied.keys())
    yield from rows("records", (row for key, row in new.items() if key not in emptied))
    ended = ((row["subject"], row["target"]) for row in undone.values() if row["kind"] == RecordKind.MEMBER)
    yield from removal("list_members", ["list", "user"], ended)
    known = set(stored("lists", ids(lists))["id"].to_pylist())
    yield from _curation(kept, known - deleted, hidden)
    yield from removal("lists", ["id"], zip(deleted))


def _is_voided(record: Row, state: State) -> bool:
    """An opt-out stands until an event lifts it, and so does a record younger than the `sync`."""
    sync = state.syncs.get(record["user"])
    return (
        sync is not None
        and record["kind"] not in (RecordKind.BAR, RecordKind.OWN_BLOCK)
        and (record["at"] or sync[0]) <= sync[0]
    )


def _curation(records: list[Row], known: set[str], hidden: set[str]) -> Iterator[Batch]:
    """Only lists known to be curated are stored as lists, and only with members who have not opted out."""
    by_kind: dict[str, list[Row]] = defaultdict(list)
    for record in records:
        by_kind[record["kind"]].append(record)
    moderating, curated = (
        {row["subject"] for row in by_kind[kind]}
        for kind in (RecordKind.MODERATION_LIST, RecordKind.CURATED_LIST)
    )
    described = [
        *by_kind[RecordKind.CURATED_LIST],
        *by_kind[RecordKind.REFERENCE_LIST],
        *by_kind[RecordKind.PACK],
    ]
    described = [
        row
        for row in described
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
    yield from removal("lists", ["id"], zip(moderating & known))


def _rows(table: pa.Table, column: str, values: set[str]) -> list[Row]:
    return list(table.filter(pc.is_in(table[column], ids(values))).to_pylist())


def _having(records: pa.Table, column: str, values: set[str]) -> dict[Key, Row]:
    return {(row["user"], row["key"]): row for row in _rows(records, column, values)}
