"""Posts and lists that their own table marks as not public."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.tables import FLAG, TEXT, Table

from .column import Column, without
from .headers import plain
from .sheet import Cells
from .values import to_arrow

_FLAGS = ("private", "isprivate", "protected")
_COLUMNS = {"tweets": ("visibility", *_FLAGS), "lists": ("visibility", *_FLAGS)}
_NOT_PUBLIC = ["unlisted", "private", "followers", "direct", "limited"]


def audience_columns(table: Table, header: Sequence[str]) -> list[int]:
    return [at for at, name in enumerate(header) if plain(name) in _COLUMNS.get(table.name, ())]


def not_public(cells: Cells, column: Column) -> list[int]:
    """The rows to leave out. A number is refused: sites differ on whether 0 or 1 is public."""
    if plain(column.name) in _FLAGS:
        closed = to_arrow(cells, column, FLAG, False)
    else:
        words = without(pc.utf8_lower(to_arrow(cells, column, TEXT, False)), ["", "public"])
        closed = pc.is_in(words, pa.array(_NOT_PUBLIC))
        unknown = pc.and_(pc.is_valid(words), pc.invert(closed))
        column.refuse(unknown, words, f"is none of public, {', '.join(_NOT_PUBLIC)}")
    return list(pc.indices_nonzero(closed).to_pylist())
