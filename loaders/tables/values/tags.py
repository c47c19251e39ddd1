"""Several tags, or several accounts, in one cell."""

import ast
import csv
import re
import warnings

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.tables import MAX_ID_LENGTH, TEXTS
from graphrec.text.spelling import whole_characters

from ...decoding import show
from .column import ColumnContext, cast, matches

_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_QUOTED_OR_OPEN = r""""(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?"""  # one pass, however the quotes fall
_R_VECTOR = re.compile(rf"c\(((?:{_QUOTED}|NA|[\d,\s])*+)\)|(?:character|integer|numeric|logical)\(0\)")
LIST_START = r"^(\[|c\(|[a-z]+\(0\))"
SEPARATED_LIST = re.compile(r"(?!\d{1,3}(,\d{3})+$|\d,\d+E\+)[\w@#.:-]++([,;|] ?[\w@#.:-]++)++")
UNREAD_LIST = r"""^((c|list)\(|\{.*\}$|\w*[({[]+ *['"]|\w*\([^)]*,)"""


def checked_tags(cells: pa.Array, column: ColumnContext) -> pa.Array:
    tags = cast(cells, TEXTS, column)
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
        if (tags := parse_list(cell)) is None:
            if re.match(UNREAD_LIST, cell):
                raise ValueError("is a list in a form that is not read; write it as a,b")
            tags = separator.split(cell)
        return [tag.strip() for tag in tags if tag.strip()]

    return checked_tags(column.each_distinct(text, parse, TEXTS), column)


def parse_list(cell: str) -> list[str] | None:
    """A list as JSON, Python, NumPy, DuckDB, PostgreSQL or R prints it. None for other text."""
    if vector := _R_VECTOR.fullmatch(cell):
        cell = f"[{vector[1] or ''}]"
    if cell[0] + cell[-1] == "{}" and cell[1] != "'":
        return next(csv.reader([" ".join(cell[1:-1].split())], escapechar="\\"), [])
    if cell[0] + cell[-1] != "[]":
        return None
    if "{" in cell[:3]:  # Twitter's entities
        return [_unquoted(tag) for tag in re.findall(rf"""["'](?:tag|text|name)["']: ?({_QUOTED})""", cell)]
    if re.fullmatch(r"\[[\d\s]*\]", cell):
        return cell[1:-1].split()
    if re.search(r"[][{}]", re.sub(_QUOTED_OR_OPEN, "", cell[1:-1])):
        raise ValueError("is not a flat list of tags")
    items = re.findall(rf"({_QUOTED})|([^,\s][^,]*)", cell[1:-1])
    return [_unquoted(text) if text else bare for text, bare in items if bare not in ("null", "None", "NA")]


def _unquoted(quoted: str) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            return whole_characters(ast.literal_eval(quoted.replace(r"\/", "/")))
    except (SyntaxError, ValueError):
        raise ValueError(f"holds {show(quoted)}, which is not a tag") from None
