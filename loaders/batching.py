"""Checks rows that a loader makes one at a time, and gathers them into batches."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

import pyarrow as pa

from graphrec.tables import (
    COUNT,
    FLAG,
    MAX_ID_LENGTH,
    NUMBER,
    TABLES,
    TEXT,
    TEXTS,
    TIME,
    Removal,
    Row,
    Rows,
    as_arrow,
)
from graphrec.text.spelling import whole_characters

from .decoding import MAX_TEXT_LENGTH, show

RowLookup = Callable[[str, pa.Array | None], pa.Table]
"""Returns the stored rows of a table whose first key column is among the ids. None asks for all."""

ROWS_PER_BATCH = 50_000
_PYTHON_TYPES = {TEXT: str, COUNT: int, NUMBER: float, FLAG: bool, TIME: datetime, TEXTS: list}
_TYPE_NAMES = {str: "text", int: "a count", float: "a number", bool: "true or false", list: "a list of text"}
_COLUMN_RULES = {
    table.name: {
        name: (_PYTHON_TYPES[kind], name in table.key + table.people, name in table.required)
        for name, kind in table.columns.items()
    }
    for table in TABLES.values()
}


def checked_id(value: object, name: str = "id") -> str:
    """Raises ValueError, with the cause, unless the value is text or a whole number."""
    if type(value) is int:
        value = str(value)
    if value is None or value == "":
        raise ValueError(f"{name} is missing")
    if not isinstance(value, str):
        raise ValueError(f"{name} {show(value)} is neither text nor a whole number")
    if len(value) > MAX_ID_LENGTH:
        raise ValueError(f"{name} {show(value)} is longer than the limit of {MAX_ID_LENGTH} characters")
    return whole_characters(value)


def checked_row(table: str, values: Mapping[str, Any]) -> Row:
    row = {}
    for name, value in values.items():
        kind, is_id, required = _COLUMN_RULES[table][name]
        if value is None and not required:
            pass
        elif is_id:
            value = checked_id(value, name)
        elif kind is list and type(value) is list:
            value = [checked_id(tag, "a tag") for tag in value if tag != ""]
        else:
            value = _checked(value, kind, name)
        row[name] = value
    return row


def _checked(value: Any, kind: type, name: str) -> Any:
    fits = type(value) is kind
    if not fits or (kind is int and not 0 <= value < 2**63):
        raise ValueError(
            f"{name} is missing" if value is None else f"{name} {show(value)} is not {_TYPE_NAMES[kind]}"
        )
    if kind is not str:
        return value
    if len(value) > MAX_TEXT_LENGTH:
        raise ValueError(f"{name} is longer than the limit of {MAX_TEXT_LENGTH:,} characters")
    return whole_characters(value)


class RowBuffer:
    def __init__(self) -> None:
        self._rows: dict[str, list[Row]] = defaultdict(list)
        self._size = 0

    def add(self, table: str, /, **values: object) -> None:
        """Raises ValueError, with the cause, for a value that does not fit its column."""
        self.add_checked(table, checked_row(table, values))

    def add_all(self, rows: Iterable[tuple[str, Mapping[str, object]]]) -> None:
        """Adds every row of one record, or none."""
        for table, row in [(table, checked_row(table, values)) for table, values in rows]:
            self.add_checked(table, row)

    def add_checked(self, table: str, row: Row) -> None:
        self._rows[table].append(row)
        self._size += 1 + len(row.get("text") or row.get("bio") or "") // 1000

    def drain_if_full(self) -> Iterable[Rows]:
        return self.drain() if self._size >= ROWS_PER_BATCH else ()

    def drain(self) -> Iterator[Rows]:
        gathered, self._rows, self._size = self._rows, defaultdict(list), 0
        for table, found in gathered.items():
            yield from rows(table, found)


def id_array(values: Iterable[str]) -> pa.Array:
    return pa.array(sorted(values), TEXT)


def rows(table: str, found: Iterable[Mapping[str, Any]], presumed: bool = False) -> Iterator[Rows]:
    """Yields checked rows as one batch, or nothing if there are none."""
    if listed := list(found):
        names = {name for row in listed for name in row}
        columns = {name: [row.get(name) for row in listed] for name in TABLES[table].columns if name in names}
        yield Rows(table, as_arrow(table, **columns), presumed=presumed)


def removal(table: str, columns: Sequence[str], found: Iterable[Sequence[object]]) -> Iterator[Removal]:
    """Yields a removal of the rows with these values in these columns, or nothing if there are none."""
    if listed := list(found):
        yield Removal(
            table, as_arrow(table, **dict(zip(columns, map(list, zip(*listed, strict=True)), strict=True)))
        )


def removal_by(table: str, column: str, values: Iterable[str]) -> Iterator[Removal]:
    return removal(table, [column], zip(values))


def interaction_rows(user: str, key: str, at: Any, addressed: Iterable[tuple[str, str]]) -> list[Row]:
    """A post's interactions, from (kind, account) pairs. A reply or quote is not also a mention."""
    pairs = dict.fromkeys(addressed)
    answered = {target for kind, target in pairs if kind != "mention"}
    return [
        {"user": user, "target": target, "kind": kind, "at": at, "key": key}
        for kind, target in pairs
        if target != user and not (kind == "mention" and target in answered)
    ]
