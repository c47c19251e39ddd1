"""The context in which one column of a chunk is converted, and helpers for columns of text."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.errors import InputError
from graphrec.reading import ReadOptions

from ...decoding import show
from ..raw_table import ColumnCells, python_text


@dataclass
class ColumnContext:
    name: str
    options: ReadOptions
    hand_editable: bool
    place: Callable[[int], str]
    """Names the file and line of a row, for messages."""
    any_cell_matches: Callable[[str], bool]
    """Whether a cell of this column matches a pattern, in any chunk of the file."""
    bad: dict[int, str] = field(default_factory=dict)
    """The cause for each bad row, by its position in the chunk."""
    exact: bool = False
    """True for graphrec's own exports, whose ids are kept as they are."""

    def refuse(self, where: pa.Array, cells: pa.Array, cause: str) -> pa.Array:
        """Notes the cells where the mask is true as bad, and returns the cells without them."""
        if not pc.any(where).as_py():
            return cells
        rows = pc.indices_nonzero(where)
        for row, value in zip(rows.to_pylist(), cells.take(rows).to_pylist(), strict=True):
            self.refuse_one(row, value, cause)
        return pc.if_else(pc.fill_null(where, False), None, cells)

    def refuse_one(self, row: int, value: object, cause: str) -> None:
        self.bad.setdefault(
            row, f"{self.name} {show(value)} {cause}" if value is not None else f"{self.name} {cause}"
        )

    def each_distinct(self, cells: pa.Array, parse: Callable[[str], Any], kind: pa.DataType) -> pa.Array:
        """Parses in Python what Arrow cannot. `parse` raises ValueError with the cause."""
        distinct, values, causes = pc.unique(cells).drop_null(), [], {}
        for text in distinct.to_pylist():
            try:
                values.append(parse(text))
            except ValueError as error:
                values.append(None)
                causes[text] = str(error)
        for row, text in enumerate(cells.to_pylist() if causes else ()):
            if text in causes:
                self.refuse_one(row, text, causes[text])
        return pa.array(values, kind).take(pc.index_in(cells, distinct))


def matches(cells: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(cells, pattern)


def replace(cells: pa.Array, pattern: str, replacement: str) -> pa.Array:
    return pc.replace_substring_regex(cells, pattern, replacement)


def without(cells: pa.Array, words: list[str]) -> pa.Array:
    """The cells with these words as nulls."""
    unwanted = pc.is_in(cells, pa.array(words))
    return pc.if_else(unwanted, None, cells) if pc.any(unwanted).as_py() else cells


def cast(cells: pa.Array, kind: pa.DataType, column: ColumnContext) -> pa.Array:
    try:
        return cells.cast(kind)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        raise InputError(
            f"{column.place(0)}: {column.name} holds {cells.type}, not single values. Export it as text."
        ) from None


def as_text(cells: ColumnCells) -> pa.Array:
    if isinstance(cells, list):
        return pa.array(map(python_text, cells), pa.string())
    try:
        return cells.cast(pa.string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return as_text(cells.to_pylist())
