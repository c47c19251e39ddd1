"""Several tags, or several accounts, in one cell."""

import ast
import csv
import re
import warnings

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.errors import InputError
from graphrec.tables import MAX_ID_LENGTH, TEXTS
from graphrec.text.spelling import whole_characters

from ...decoding import show
from .column import ColumnContext, matches

_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_QUOTED_OR_OPEN = r""""(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?"""  # one pass, however the quotes fall


def checked_tags(cells: pa.Array, column: ColumnContext) -> pa.Array:
    try:
        tags = cells.cast(TEXTS)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        raise InputError(
            f"{column.place(0)}: {column.name} holds {cells.type}. Export it as lists of text."
        ) from None
    items, rows = pc.list_flatten(tags), pc.list_parent_indices(tags)
    for row in rows.filter(pc.greater(pc.utf8_length(items), MAX_ID_LENGTH)).to_pylist():
        column.refuse_one(row, None, f"holds an item over the limit of {MAX_ID_LENGTH} characters")
    if not items.null_count:
        return tags
    return pa.array([row and [tag for tag in row if tag is not None] for row in tags.to_pylist()], TEXTS)


def parse_tags(text: pa.Array, column: ColumnContext) -> pa.Array:
    """A tag may be two words, so spaces separate tags only in a column that has no other separator."""
    spaced = pc.any(matches(text, r"^[^[{].*\s[^#]")).as_py() and not column.any_cell_matches("[,;|]")
    separator = re.compile(r"\s+" if spaced else r"[,;|\n]|\s+(?=#)")

    def parse(cell: str) -> list[str]:
        if cell[0] + cell[-1] == "{}":  # a PostgreSQL array
            tags = next(csv.reader([" ".join(cell[1:-1].split())], escapechar="\\"), [])
        elif cell[0] + cell[-1] == "[]":
            tags = parse_list(cell)
        else:
            tags = separator.split(cell)
        return [tag.strip() for tag in tags if tag.strip()]

    return checked_tags(column.each_distinct(text, parse, TEXTS), column)


def parse_list(cell: str) -> list[str]:
    """A list as JSON, Python, NumPy or DuckDB prints it."""
    if "{" in cell[:3]:  # Twitter's entities
        return [_unquoted(tag) for tag in re.findall(rf"""["'](?:tag|text|name)["']: ?({_QUOTED})""", cell)]
    if re.fullmatch(r"\[[\d\s]*\]", cell):
        return cell[1:-1].split()
    if re.search(r"[][{}]", re.sub(_QUOTED_OR_OPEN, "", cell[1:-1])):
        raise ValueError("is not a flat list of tags")
    items = re.findall(rf"({_QUOTED})|([^,\s][^,]*)", cell[1:-1])
    return [_unquoted(quoted) if quoted else bare for quoted, bare in items if bare not in ("null", "None")]


def _unquoted(quoted: str) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            return whole_characters(ast.literal_eval(quoted.replace(r"\/", "/")))
    except (SyntaxError, ValueError):
        raise ValueError(f"holds {show(quoted)}, which is not a tag") from None
