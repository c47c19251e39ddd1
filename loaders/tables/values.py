"""From cells of any type or spelling to the types of the tables."""

import ast
import csv
import re
import warnings
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.errors import InputError
from graphrec.tables import COUNT, FLAG, MAX_ID_LENGTH, NUMBER, TEXT, TEXTS, TIME

from ..lines import MAX_TEXT_LENGTH, show, whole_characters
from .column import Column, matches, python_text, replace, without
from .sheet import Cells
from .times import to_times

_NULLS = ["", r"\N", "NULL", "#N/A"]
_NO_ID = [*_NULLS, "NA", "N/A", "n/a", "NaN", "<NA>", "#REF!", "#VALUE!", "#NAME?"]
_NO_VALUE = [*_NO_ID, "null", "None", "nan", "NaT", "-", "–", "—", "0000-00-00", "0000-00-00 00:00:00"]
_TRUE = ["true", "t", "yes", "y", "1", "1.0", "on"]
_FALSE = ["false", "f", "no", "n", "0", "0.0", "off"]
_PADDING = " \t\n\u00a0\u200b\u200e\u200f\u202f\u3000\ufeff"
_AS_NUMBER = "was saved as a number, which can change its digits; export the column as text"
_RESPELLED_ID = r"^(\d([.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]\d+|\d+[.,]0+|\d{1,3}([, \x{a0}\x{202f}]\d{3})+)$"
_SPACING = r"[ '’_\x{a0}\x{202f}]"


def to_arrow(cells: Cells, column: Column, kind: pa.DataType, is_id: bool) -> pa.Array:
    """A column as `kind`. Cells that are not of that kind become null and are noted in `column`."""
    cells = _from_python(cells, column, kind, is_id) if isinstance(cells, list) else cells
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
    if cells.null_count == len(cells):
        return pa.nulls(len(cells), kind)
    if kind == TIME and (pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type)):
        return to_times(cells.cast(TIME, safe=False), column)
    if kind == TEXTS and pa.types.is_nested(cells.type):
        return _listed_tags(cells, column)
    if is_id and pa.types.is_floating(cells.type):
        return column.refuse(pc.is_valid(cells), cells, _AS_NUMBER).cast(TEXT)
    if kind == NUMBER and pa.types.is_floating(cells.type):
        return _finite(cells.cast(NUMBER), column)
    text = as_text(cells, column)
    if is_id:
        return _ids(text, column)
    if kind == TEXT:
        text = without(pc.utf8_trim(text, _PADDING), _NULLS) if column.typed_by_hand else text
        is_tag = column.name == "tag"
        return (
            _within(without(text, [""]), MAX_ID_LENGTH, column)
            if is_tag
            else _within(text, MAX_TEXT_LENGTH, column)
        )
    text = _within(without(pc.utf8_trim(text, _PADDING), _NO_VALUE), MAX_TEXT_LENGTH, column)
    parse = {COUNT: _counts, NUMBER: _numbers, FLAG: _flags, TIME: to_times, TEXTS: _written_tags}
    return parse[kind](text, column)


def as_text(cells: pa.Array, column: Column) -> pa.Array:
    if cells.type == pa.uuid():
        return pa.array(map(python_text, cells.to_pylist()), TEXT)
    try:
        return cells.cast(TEXT)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        raise InputError(
            f"{column.place(0)}: {column.name} holds {cells.type}, not single values. Export it as text."
        ) from None


def _from_python(values: list[Any], column: Column, kind: pa.DataType, is_id: bool) -> pa.Array:
    types = set(map(type, values)) - {type(None)}
    if types == {str} or (types == {int} and kind != TEXTS) or (types == {float} and kind == NUMBER):
        try:
            return pa.array(values)
        except (UnicodeEncodeError, OverflowError, pa.ArrowInvalid):
            pass
    if types == {list} and kind == TEXTS and all(type(t) is str for tags in values for t in tags or ()):
        return pa.array([tags and list(map(whole_characters, tags)) for tags in values], TEXTS)
    texts = list(map(python_text, values))
    for row, value in enumerate(values):
        if isinstance(value, dict) or (isinstance(value, list) and kind != TEXTS):
            column.refuse_one(row, texts[row], "is not a single value")
        elif is_id and texts[row] and type(value) is not int and not isinstance(value, str):
            column.refuse_one(row, texts[row], _AS_NUMBER if isinstance(value, float) else "is not an id")
    return pa.array(texts, TEXT)


def _within(text: pa.Array, limit: int, column: Column) -> pa.Array:
    if (pc.max(pc.binary_length(text)).as_py() or 0) <= limit:
        return text
    too_long = pc.greater(pc.utf8_length(text), limit)
    return column.refuse(too_long, text, f"is longer than the limit of {limit:,} characters")


def _ids(text: pa.Array, column: Column) -> pa.Array:
    if not pc.all(pc.ascii_is_decimal(text)).as_py():
        if column.typed_by_hand:
            # ="007" and '007 are how people keep a spreadsheet from making an id a number.
            text = replace(pc.utf8_trim(text, _PADDING), r"""^(?:="(.*)"|'(\d+))$""", r"\1\2")
            text = column.refuse(
                matches(text, r"[\x00-\x1f]"), text, "holds a tab, line break or other control"
            )
        text = without(text, _NO_ID if column.typed_by_hand else [""])
        text = column.refuse(matches(text, _RESPELLED_ID), text, _AS_NUMBER)
    if column.typed_by_hand and (pc.max(pc.binary_length(text)).as_py() or 0) >= 17:
        text = _refuse_rounded(text, column)
    return _within(text, MAX_ID_LENGTH, column)


def _refuse_rounded(text: pa.Array, column: Column) -> pa.Array:
    """Spreadsheets keep 15 digits. One long id may end in zeros by chance, but not all of three."""
    rounded = matches(text, r"^[1-9]\d{11}([1-9]\d\d|\d[1-9]\d|\d\d[1-9])00+$")
    if len(pc.unique(text.filter(rounded))) < 3 or column.anywhere(r"^\d{15,}([1-9]\d|\d[1-9])$"):
        return text
    return column.refuse(rounded, text, "ends in zeros like every long id here, so it " + _AS_NUMBER)


def _flags(text: pa.Array, column: Column) -> pa.Array:
    words = pc.utf8_lower(text)
    unknown = pc.and_(pc.is_valid(words), pc.invert(pc.is_in(words, pa.array(_TRUE + _FALSE))))
    column.refuse(unknown, text, "is neither true nor false")
    return pc.if_else(pc.is_valid(words), pc.is_in(words, pa.array(_TRUE)), None)


def _counts(text: pa.Array, column: Column) -> pa.Array:
    if pc.all(matches(text, r"^\d{1,18}$")).as_py():
        return text.cast(COUNT)
    # A count is whole, so 1.234 can only be 1234. But 5.000 is 5 if every cell has three decimals.
    fixed = column.options.decimal == "point" or (
        not column.options.decimal and not column.anywhere(r"^\d+$|\.\d{3}\.|\.([1-9]..|.[1-9].|..[1-9])$")
    )
    if fixed and not column.options.decimal:
        text = column.refuse(matches(text, r"^[1-9]\d{0,2}\.000$"), text, "reads two ways; give --decimal")
    grouped = matches(text, r"^[1-9]\d{0,2}((,\d\d)*(,\d{3})+" + (")$" if fixed else r"|(\.\d{3})+)$"))
    digits = pc.if_else(grouped, replace(text, "[.,]", ""), text)
    numbers = _parse_numbers(text, replace(digits, r",(0{1,2})$", r".\1"), column)
    wrong = pc.or_(pc.not_equal(pc.floor(numbers), numbers), pc.greater(pc.abs(numbers), 2**53))
    column.refuse(pc.or_(wrong, pc.less(numbers, 0)), text, "is not a count")
    return pc.if_else(wrong, None, numbers).cast(COUNT)


def _numbers(text: pa.Array, column: Column) -> pa.Array:
    either = matches(text, r"^[1-9]\d{0,2}[.,]\d{3}$")
    comma = column.options.decimal == "comma"
    if not column.options.decimal and pc.any(pc.or_(either, matches(text, ","))).as_py():
        comma = column.anywhere(r",(\d{1,2}|\d{4,})\s*([eE]|$)|^\s*-?(0|\d{4,}),|\.\d{3},")
        if not comma and not column.anywhere(r"\.\d|,\d{3},"):
            text = column.refuse(
                matches(text, r"^[1-9]\d{0,2},\d{3}$"), text, "reads two ways; give --decimal"
            )
    group, point = (r"\.", ",") if comma else (",", r"\.")
    grouped = matches(text, rf"^[+-]?[1-9]\d{{0,2}}({group}\d{{3}})+({point}\d*)?$")
    digits = pc.if_else(grouped, replace(text, group, ""), text)
    return _finite(_parse_numbers(text, replace(digits, point, "."), column), column)


def _parse_numbers(written: pa.Array, pointed: pa.Array, column: Column) -> pa.Array:
    pointed = replace(replace(pointed, rf"{_SPACING}(\d{{3}})", r"\1"), "^−", "-")
    wrong = pc.invert(matches(pointed, r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"))
    column.refuse(wrong, written, "is not a number")
    return pc.if_else(wrong, None, pointed).cast(NUMBER)


def _finite(numbers: pa.Array, column: Column) -> pa.Array:
    return column.refuse(pc.is_inf(numbers), numbers, "is not a finite number")


def _listed_tags(cells: pa.Array, column: Column) -> pa.Array:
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


def _written_tags(text: pa.Array, column: Column) -> pa.Array:
    """Spaces part tags only in a column that has no other separator: a tag may be two words."""
    spaced = pc.any(matches(text, r"^[^[{].*\s[^#]")).as_py() and not column.anywhere("[,;|]")
    separator = re.compile(r"\s+" if spaced else r"[,;|\n]|\s+(?=#)")

    def parse(cell: str) -> list[str]:
        if cell[0] + cell[-1] == "{}":  # a PostgreSQL array
            tags = next(csv.reader([" ".join(cell[1:-1].split())], escapechar="\\"), [])
        elif cell[0] + cell[-1] == "[]":
            tags = _bracketed(cell)
        else:
            tags = separator.split(cell)
        return [tag.strip() for tag in tags if tag.strip()]

    return _listed_tags(column.each_distinct(text, parse, TEXTS), column)


def _bracketed(cell: str) -> list[str]:
    """A list as JSON, Python, NumPy or DuckDB prints it."""
    if re.search(r"[][{}]", re.sub(_QUOTED, "", cell[1:-1])):
        raise ValueError("is not a flat list of tags")
    items = re.findall(rf"({_QUOTED})|([^,\s][^,]*)", cell[1:-1])
    return [_unquoted(quoted) if quoted else bare for quoted, bare in items if bare not in ("null", "None")]


_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""


def _unquoted(quoted: str) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            return whole_characters(ast.literal_eval(quoted.replace(r"\/", "/")))
    except (SyntaxError, ValueError):
        raise ValueError(f"holds {show(quoted)}, which is not a tag") from None
