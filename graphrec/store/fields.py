"""An account's fields: its columns, with each attribute on its own. Each field has its own newest value."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any
from urllib.parse import quote, unquote

from graphrec.attributes import as_cell, parsed
from graphrec.tables import TABLES, Row

_PREFIX = "attributes."
_ALL_ATTRIBUTES = "users.attributes"


def of_attribute(name: str) -> str:
    """Quoted, since `history` lists fields with spaces between them."""
    return _PREFIX + quote(name, safe="")


def is_field(kind: str) -> bool:
    return kind in TABLES["users"].columns or kind.startswith(_PREFIX)


def of_row(row: Mapping[str, Any]) -> Row:
    columns = {column: cell for column, cell in row.items() if column != "attributes"}
    return columns | {of_attribute(name): value for name, value in parsed(row.get("attributes")).items()}


def changed(before: Mapping[str, Any], after: Mapping[str, Any]) -> Row:
    """The fields in which two rows differ, as `after` has them."""
    old, new = of_row(before), of_row(after)
    return {field: new.get(field) for field in old | new if new.get(field) != old.get(field)}


def applied(row: Row, values: Mapping[str, Any]) -> Row:
    """The row with these fields set. None clears one."""
    given = {unquote(f.removeprefix(_PREFIX)): value for f, value in values.items() if f.startswith(_PREFIX)}
    row = row | {field: value for field, value in values.items() if not field.startswith(_PREFIX)}
    return row | {"attributes": as_cell(parsed(row["attributes"]) | given)} if given else row


def synced_at(syncs: Mapping[str, datetime], field: str) -> datetime | None:
    """When a sync last gave this field of every account. A sync of an export gives all attributes."""
    return syncs.get(f"users.{field}") or (syncs.get(_ALL_ATTRIBUTES) if field.startswith(_PREFIX) else None)
