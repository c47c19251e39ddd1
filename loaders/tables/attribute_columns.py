"""The columns of users that `--attribute` names, as the one column `attributes`."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from graphrec import attributes
from graphrec.attributes import NO, YES
from graphrec.errors import InputError
from graphrec.reading import Job
from graphrec.tables import TEXT
from graphrec.text.ids import NO_BREAK_SPACES, PADDING

from ..decoding import show
from .mapping import USERS, TableMapping
from .mapping.names import positions_named
from .raw_table import Chunk, ColumnCells, RawTable, ignore_bad_row, python_text
from .values import AS_NUMBER, NULLS, to_arrow
from .values.column import ColumnContext, replace

# Fewer than for other columns: `NA` is Namibia, and `None` may be a plan.
_EMPTY = {*NULLS, "NaN", "nan", "NaT", "<NA>", "null", "N/A", "n/a", "#REF!", "#VALUE!", "#NAME?"}
_ROUNDED = re.compile(r"\d([.,]\d+)?[eE]\+\d+")  # two workspaces could become one
_LARGEST_EXACT = 2**53


class AttributeColumns:
    """Of all the users tables that are read together, so that each spells a yes or no alike."""

    def __init__(self, mappings: Sequence[TableMapping], job: Job) -> None:
        self._mappings, self._job = [each for each in mappings if each.table is USERS], job
        self._is_yes_or_no = cache(self._holds_yes_and_no)

    def positions(self, raw: RawTable, header: Sequence[str]) -> dict[str, int]:
        """Of the attributes that this header has. Tells the job what was there."""
        found: dict[str, int] = {}
        for name in self._job.options.attributes:
            places = positions_named(name, header)
            if places[1:]:
                both = " or ".join(show(header[at]) for at in places[:2])
                raise InputError(f"{raw.name}: --attribute {name} could be {both}. Rename one.")
            if places:
                found[name] = places[0]
        for name in () if "attributes" in header else self._job.accounts.stored_rules().attribute_names:
            if name not in found and positions_named(name, header):
                raise InputError(
                    f"{raw.name} has a column `{name}`, which the store's rules depend on. "
                    f"Give --attribute {name} to take its values, or leave the column out."
                )
        self._job.note_attributes(found, raw.name, header)
        return found

    def cells(
        self,
        mapping: TableMapping,
        chunk: Chunk,
        positions: dict[str, int],
        column_at: Callable[[str, int], ColumnContext],
    ) -> pa.Array | None:
        """A JSON object for each row, with null for an empty cell. None if there is nothing to keep."""
        members = []
        if mapping.has_all_attributes:
            column = column_at("attributes", at := chunk.header.index("attributes"))
            exported = column.each_distinct(to_arrow(chunk.columns[at], column, TEXT, False), _checked, TEXT)
            if not positions:
                return exported
            members.append(replace(exported, r"^\{(.*)\}$", r"\1"))
        for name, at in positions.items():
            members.append(self._members(name, chunk.columns[at], column_at(name, at)))
        if not members:
            return None
        joined = pc.binary_join_element_wise(*members, ",", null_handling="skip")
        return pc.binary_join_element_wise("{", joined, "}", "")

    def _members(self, name: str, cells: ColumnCells, column: ColumnContext) -> pa.Array:
        """`"name":"value"` for each cell."""

        def member(text: str) -> str:
            value = _value(text, column.hand_editable)
            if value and value.lower() in (*YES, *NO) and self._is_yes_or_no(name):
                value = attributes.value_of(value.lower() in YES)
            return json.dumps({name: value})[1:-1]

        texts = _texts(cells, column.refuse_one).fill_null("")
        return column.each_distinct(texts, member, TEXT).fill_null(member(""))

    def _holds_yes_and_no(self, name: str) -> bool:
        """And nothing else, in the load and the store together. Alone, `N` or `1` could be a code."""
        seen = set()
        for value in self._values(name):
            if value not in (*YES, *NO):
                return False
            seen.add(value in YES)
        return len(seen) == 2

    def _values(self, name: str) -> Iterator[str]:
        for mapping in self._mappings:
            raw = mapping.raw
            for chunk in map(mapping.layout.apply, raw.chunks(ignore_bad_row)):
                for at in positions_named(name, chunk.header):
                    texts = pc.unique(_texts(chunk.columns[at], lambda *bad: None)).drop_null().to_pylist()
                    values = (_unless_empty(text, raw.hand_editable) for text in texts)
                    # Files joined with `cat` have their header again.
                    yield from (value.lower() for value in values if value and value != chunk.header[at])
        yield from map(str.lower, self._job.accounts.stored_attributes.get(name, ()))


def _texts(cells: ColumnCells, refuse: Callable[[int, object, str], None]) -> pa.Array:
    if getattr(cells, "type", None) in (pa.string(), pa.large_string()):
        return cells.cast(TEXT)
    values, texts = cells if isinstance(cells, list) else cells.to_pylist(), []
    for row, value in enumerate(values):
        if isinstance(value, list | tuple | set | dict | bytes):
            refuse(row, python_text(value), "is not a single value")
        elif isinstance(value, float) and abs(value) >= _LARGEST_EXACT:
            refuse(row, value, AS_NUMBER)
        texts.append(attributes.value_of(value) if isinstance(value, float) else python_text(value))
    return pa.array(texts, TEXT)


def _unless_empty(text: str, hand_editable: bool) -> str | None:
    text = re.sub(f"[{NO_BREAK_SPACES}]", " ", text.strip(PADDING)) if hand_editable else text
    return None if hand_editable and text in _EMPTY else attributes.value_of(text)


def _value(text: str, hand_editable: bool) -> str | None:
    value = _unless_empty(text, hand_editable)
    if hand_editable and _ROUNDED.fullmatch(value or ""):
        raise ValueError(AS_NUMBER)
    try:
        return attributes.checked_value(value)
    except ValueError as error:
        raise ValueError(f"is not {error}") from None


def _checked(cell: str) -> str | None:
    return attributes.as_cell(attributes.checked_cell(cell))
