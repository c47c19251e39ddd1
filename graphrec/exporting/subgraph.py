"""Reads users, follows and declared tags as dicts, for other libraries' graphs."""

from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.attributes import parsed
from graphrec.errors import StoreError
from graphrec.store import Store
from graphrec.tables import TEXT

FLAT_PREFIX = "attributes."


@dataclass(frozen=True)
class StoredSubgraph:
    """Rows of three tables, without their empty cells, and with times in UTC."""

    users: list[dict[str, Any]]
    follows: list[dict[str, Any]]
    user_tags: list[dict[str, Any]]


def read_subgraph(store: Store, user: str | None, utc: tzinfo = UTC) -> StoredSubgraph:
    """Everyone, or a user with their friends and followers. Like `export`, it withholds nothing."""
    before = store.ready()
    ids = store.ids("users") if user is None else _with_neighbours(store, user)
    follows = store.rows("follows", ids)
    follows = follows.filter(pc.is_in(follows["followee"], value_set=ids))
    found = StoredSubgraph(
        [_with_flat_attributes(row) for row in _records(store.rows("users", ids), utc, "id")],
        _records(follows, utc, "follower", "followee"),
        _records(store.rows("user_tags", ids), utc, "user", "tag"),
    )
    if (after := store.ready()).loading or after.revision != before.revision:
        raise StoreError(f"A load into {store.name} ran meanwhile. Try again when it has ended.")
    return found


def _with_neighbours(store: Store, user: str) -> pa.Array:
    others = store.read("tables/neighbours", {"id": TEXT}, id=user)["id"].to_pylist()
    return pa.array({user, *others}, TEXT)


def _with_flat_attributes(user: dict[str, Any]) -> dict[str, Any]:
    """Neo4j's properties cannot nest, and the prefix keeps an attribute `name` apart from the column."""
    held = parsed(user.pop("attributes", None))
    return user | {FLAT_PREFIX + name: value for name, value in held.items()}


def _records(rows: pa.Table, utc: tzinfo, *order: str) -> list[dict[str, Any]]:
    return [
        {
            name: cell.replace(tzinfo=utc) if isinstance(cell, datetime) else cell
            for name, cell in row.items()
            if cell is not None
        }
        for row in rows.sort_by([(column, "ascending") for column in order]).to_pylist()
    ]
