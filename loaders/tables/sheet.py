"""Cells under a header, whatever kind of file they came from."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow as pa

from graphrec.tables import Table

CHUNK_ROWS = 65_536

Cells = Any
"""One column: an Arrow array, or a list of Python values of any types."""
BadRow = Callable[[str, str, object], None]
"""Takes the place, the cause and the row, like `Job.reject`."""


@dataclass(frozen=True)
class Chunk:
    header: Sequence[str]
    columns: Sequence[Cells]
    numbers: Sequence[int]
    """Each row's line or row number in its file."""

    def row(self, index: int) -> dict[str, object]:
        cells = (column[index] for column in self.columns)
        return {
            name: (str(cell) if cell.is_valid else None) if isinstance(cell, pa.Scalar) else cell
            for name, cell in zip(self.header, cells, strict=True)
        }


@dataclass(frozen=True)
class Sheet:
    name: str
    table: Table
    header: Sequence[str]
    chunks: Callable[[BadRow], Iterable[Chunk]]
    """Reads from the start each time it is called."""
    unit: str = "row"
    typed_by_hand: bool = False
    """Padding, blank rows and words such as NULL mean nothing here. Elsewhere text is kept as it is."""


def record_chunks(records: Iterable[tuple[int, dict[str, Any]]]) -> Iterator[Chunk]:
    """Numbered objects as columns. An object may leave out keys."""
    stream = iter(records)
    while some := list(islice(stream, CHUNK_ROWS // 8)):
        rows = [row for _, row in some]
        header = list(dict.fromkeys(key for row in rows for key in row))
        yield Chunk(
            header, [[row.get(key) for row in rows] for key in header], [number for number, _ in some]
        )
