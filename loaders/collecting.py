"""Gathers rows one at a time, for loaders that read records, and checks each as it comes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any

from graphrec.tables import COUNT, FLAG, MAX_ID_LENGTH, NUMBER, TABLES, TEXT, TEXTS, TIME, Rows, as_arrow

from .lines import MAX_TEXT_LENGTH, show, whole_characters

ROWS_A_BATCH = 50_000
_PYTHON_TYPES = {TEXT: str, COUNT: int, NUMBER: float, FLAG: bool, TIME: datetime, TEXTS: list}
_KINDS = {str: "text", int: "a count", float: "a number", bool: "true or false", list: "a list of text"}
_RULES = {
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
    return value if value.isascii() else whole_characters(value)


def checked_row(table: str, values: Mapping[str, Any]) -> dict[str, Any]:
    row = {}
    for name, value in values.items():
        kind, is_id, required = _RULES[table][name]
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
            f"{name} is missing" if value is None else f"{name} {show(value)} is not {_KINDS[kind]}"
        )
    if kind is not str:
        return value
    if len(value) > MAX_TEXT_LENGTH:
        raise ValueError(f"{name} is longer than the limit of {MAX_TEXT_LENGTH:,} characters")
    return value if value.isascii() else whole_characters(value)


class Collector:
    def __init__(self) -> None:
        self._rows: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._size = 0

    def add(self, table: str, /, **values: object) -> None:
        """Raises ValueError, with the cause, for a value that does not fit its column."""
        self._keep(table, checked_row(table, values))

    def add_all(self, rows: Iterable[tuple[str, Mapping[str, object]]]) -> None:
        """Adds every row of one record, or none."""
        for table, row in [(table, checked_row(table, values)) for table, values in rows]:
            self._keep(table, row)

    def _keep(self, table: str, row: dict[str, Any]) -> None:
        self._rows[table].append(row)
        self._size += 1 + len(row.get("text") or row.get("bio") or "") // 1000

    def drain_if_full(self) -> Iterable[Rows]:
        return self.drain() if self._size >= ROWS_A_BATCH else ()

    def drain(self) -> Iterator[Rows]:
        gathered, self._rows, self._size = self._rows, defaultdict(list), 0
        for table, rows in gathered.items():
            names = {name for row in rows for name in row}
            columns = {
                name: [row.get(name) for row in rows] for name in TABLES[table].columns if name in names
            }
            yield Rows(table, as_arrow(table, **columns))
