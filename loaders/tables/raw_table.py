"""A raw table: cells under a header, from any kind of file, before they have a meaning or a type."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain, islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.errors import InputError
from graphrec.tables import Table
from graphrec.text.spelling import whole_characters

CHUNK_ROWS = 65_536
MAX_KEYS = 1000
SAMPLE_ROWS = 100
WEIGHT_AS_COUNT = "weight as a count"
"""The name of the column that is added to the edges of a weighted graph."""
PARSER_ERRORS = ValueError, TypeError, LookupError, AttributeError, SyntaxError, ArithmeticError, RuntimeError
"""What a library may raise on a damaged file, beside its own errors."""

ColumnCells = Any
"""One column: an Arrow array, or a list of Python values of any types."""
OnBadRow = Callable[[str, str, object], None]
"""Takes the place, the cause and the row, like `Job.reject`."""


def ignore_bad_row(place: str, cause: str, row: object) -> None:
    """For a look ahead at rows that the real pass will report."""


@dataclass(frozen=True)
class Chunk:
    header: Sequence[str]
    columns: Sequence[ColumnCells]
    numbers: Sequence[int]
    """Each row's line or row number in its file."""

    def row(self, index: int) -> dict[str, object]:
        cells = (column[index] for column in self.columns)
        return {
            name: (str(cell) if cell.is_valid else None) if isinstance(cell, pa.Scalar) else cell
            for name, cell in zip(self.header, cells, strict=True)
        }

    def is_blank(self, index: int) -> bool:
        """Whether the row is empty, or only a ruled line such as `---`."""
        cells = (column[index] for column in self.columns)
        return not any(str(cell).strip().strip("-:") for cell in cells if cell is not None)

    def sample(self) -> list[list[str]]:
        heads = (
            c[:SAMPLE_ROWS] if isinstance(c, list) else c[:SAMPLE_ROWS].to_pylist() for c in self.columns
        )
        return [[python_text(cell) or "" for cell in row] for row in zip(*heads, strict=True)]

    def filter(self, mask: pa.Array) -> "Chunk":
        return self.take(pc.indices_nonzero(mask).to_pylist())

    def take(self, rows: list[int]) -> "Chunk":
        indices = pa.array(rows, pa.int64())
        columns = [[c[row] for row in rows] if isinstance(c, list) else c.take(indices) for c in self.columns]
        return Chunk(self.header, columns, [self.numbers[row] for row in rows])


Chunks = Callable[[OnBadRow], Iterable[Chunk]]
"""Reads a table's chunks from the start each time it is called."""


@dataclass(frozen=True)
class RawTable:
    name: str
    header: Sequence[str]
    chunks: Chunks
    table: Table | None = None
    """The table that it holds, if the source itself says so."""
    unit: str = "row"
    """What messages call a row: a line, a record, an edge."""
    hand_editable: bool = False
    """True for text files and workbooks, where padding, blank rows and words such as NULL are noise."""
    path: str | None = None
    """Of a Parquet or JSON file, which may be graphrec's own export."""
    titles: Sequence[str] = ()
    """The names of the worksheet and the file."""
    sample: Sequence[Sequence[str]] = ()
    """The first rows, each as wide as the header."""
    has_header: bool = True
    """Without a header, the columns are called 1, 2 and so on."""
    undirected: bool = False

    def cells(self, position: int) -> list[str]:
        return [row[position] for row in self.sample]


def record_chunks(
    name: str, records: Iterable[tuple[int, dict[str, Any]]], size: int = CHUNK_ROWS // 8
) -> Iterator[Chunk]:
    """Numbered objects as columns. An object may leave out keys, but each chunk has those of the first."""
    stream, first = iter(records), list[str]()
    while some := list(islice(stream, size)):
        rows = [row for _, row in some]
        header = list(dict.fromkeys(chain(first, *rows)))
        first = first or header
        if len(header) > MAX_KEYS:
            raise InputError(
                f"{name}: the records have over {MAX_KEYS:,} different keys, the limit. Keep fewer."
            )
        yield Chunk(
            header, [[row.get(key) for row in rows] for key in header], [number for number, _ in some]
        )


def python_text(value: Any) -> str | None:
    """Any Python value as the text that a CSV file would hold."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, list | tuple | dict):
        value = json.dumps(value, default=str, ensure_ascii=False)
    return value.isoformat() if isinstance(value, date) else whole_characters(str(value))
