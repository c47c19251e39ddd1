"""From cells of any type or spelling to the types of the tables."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.attributes import NO, YES
from graphrec.tables import COUNT, FLAG, MAX_ID_LENGTH, NUMBER, TEXT, TEXTS, TIME
from graphrec.text.ids import NO_BREAK_SPACES, PADDING, all_canonical
from graphrec.text.languages import language_code
from graphrec.text.spelling import whole_characters

from ...decoding import MAX_TEXT_LENGTH
from ..raw_table import ColumnCells, python_text
from .column import ColumnContext, as_text, cast, matches, replace, without
from .numbers import finite, to_counts, to_numbers, whole
from .tags import UNREAD_LIST, checked_tags, parse_tags
from .times import to_times

NULLS = ["", r"\N", "NULL", "#N/A"]
_NULL_IDS = [*NULLS, "NA", "N/A", "n/a", "NaN", "<NA>", "#REF!", "#VALUE!", "#NAME?", "[deleted]", "-"]
NO_VALUE = [*_NULL_IDS, "null", "None", "nan", "NaT", "–", "—", "0000-00-00", "0000-00-00 00:00:00"]
AS_NUMBER = "was saved as a number, which can change its digits; export the column as text"
_RESPELLED_ID = r"^(\d([.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]\d+|\d+[.,]0+|\d{1,3}([, \x{a0}\x{202f}]\d{3})+)$"
_PROSE = ("text", "bio", "description")
_COMPOUND_VALUE = (
    r"""(?s)^(\{.*[:,'"].*\}|\{\d*\}|\[(.*[,'"].*|[\d\s]*)\]|\(.*,.*\)|c\(.*|\(:.*\)|\d+([,;|] ?\d+)+)$"""
)


def to_arrow(cells: ColumnCells, column: ColumnContext, kind: pa.DataType, is_id: bool) -> pa.Array:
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
        if "struct" in str(cells.type):
            return to_arrow(cells.to_pylist(), column, kind, is_id)
        return checked_tags(cells, column)
    if is_id and pa.types.is_floating(cells.type):
        return column.refuse(pc.is_valid(cells), cells, AS_NUMBER).cast(TEXT)
    if kind in (NUMBER, COUNT) and (pa.types.is_floating(cells.type) or pa.types.is_decimal(cells.type)):
        numbers = cells.cast(NUMBER, safe=False)
        return finite(numbers, column) if kind == NUMBER else whole(numbers, cells, column)
    text = as_text(cells.to_pylist()) if cells.type == pa.uuid() else cast(cells, TEXT, column)
    if is_id:
        return _ids(text, column)
    if kind == TEXT:
        text = without(_with_plain_spaces(text, column), NULLS) if column.hand_editable else text
        if column.name == "language" and not column.exact:
            text = column.each_distinct(text, lambda code: code if language_code(code) else None, TEXT)
        if column.name == "tag":
            if not column.exact:
                text = column.refuse(matches(text, UNREAD_LIST), text, "is not a single value")
            return _limit_length(without(text, [""]), MAX_ID_LENGTH, column)
        return _limit_length(text, MAX_TEXT_LENGTH, column)
    text = _limit_length(without(pc.utf8_trim(text, PADDING), NO_VALUE), MAX_TEXT_LENGTH, column)
    parse = {COUNT: to_counts, NUMBER: to_numbers, FLAG: _flags, TIME: to_times, TEXTS: parse_tags}
    return parse[kind](text, column)


def _with_plain_spaces(text: pa.Array, column: ColumnContext) -> pa.Array:
    """Strips padding. No-break spaces become spaces in names, which are compared, but not in prose."""
    text = pc.utf8_trim(text, PADDING)
    is_plain = column.name in _PROSE or pc.all(pc.string_is_ascii(text)).as_py()
    return text if is_plain else replace(text, f"[{NO_BREAK_SPACES}]", " ")


def _from_python(values: list[Any], column: ColumnContext, kind: pa.DataType, is_id: bool) -> pa.Array:
    types = set(map(type, values)) - {type(None)}
    if (
        types == {str}
        or (types == {int} and kind != TEXTS)
        or (types <= {int, float} and kind in (NUMBER, COUNT))
    ):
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
            column.refuse_one(row, texts[row], AS_NUMBER if isinstance(value, float) else "is not an id")
    return pa.array(texts, TEXT)


def _limit_length(text: pa.Array, limit: int, column: ColumnContext) -> pa.Array:
    if (pc.max(pc.binary_length(text)).as_py() or 0) <= limit:
        return text
    too_long = pc.greater(pc.utf8_length(text), limit)
    return column.refuse(too_long, text, f"is longer than the limit of {limit:,} characters")


def _ids(text: pa.Array, column: ColumnContext) -> pa.Array:
    if not column.exact and not pc.all(pc.ascii_is_decimal(text)).as_py():
        text = all_canonical(text)
        if column.hand_editable:
            text = column.refuse(
                matches(text, r"[\x00-\x1f]"), text, "holds a tab, line break or other control"
            )
            text = column.refuse(matches(text, "^:?-{3,}:?$"), text, "is not an id")
        text = without(text, _NULL_IDS if column.hand_editable else [""])
        text = column.refuse(matches(text, _RESPELLED_ID), text, AS_NUMBER)
        text = column.refuse(matches(text, _COMPOUND_VALUE), text, "is not a single value")
    if column.hand_editable and (pc.max(pc.binary_length(text)).as_py() or 0) >= 17:
        text = _refuse_rounded(text, column)
    return _limit_length(text, MAX_ID_LENGTH, column)


def _refuse_rounded(text: pa.Array, column: ColumnContext) -> pa.Array:
    """Spreadsheets keep 15 digits. One long id may end in zeros by chance, but not all of three."""
    rounded = matches(text, r"^[1-9]\d{11}([1-9]\d\d|\d[1-9]\d|\d\d[1-9])00+$")
    if len(pc.unique(text.filter(rounded))) < 3 or column.any_cell_matches(r"^\d{15,}([1-9]\d|\d[1-9])$"):
        return text
    return column.refuse(rounded, text, "ends in zeros like every long id here, so it " + AS_NUMBER)


def _flags(text: pa.Array, column: ColumnContext) -> pa.Array:
    words = pc.utf8_lower(text)
    unknown = pc.and_(pc.is_valid(words), pc.invert(pc.is_in(words, pa.array(YES + NO))))
    column.refuse(unknown, text, "is neither true nor false")
    return pc.if_else(pc.is_valid(words), pc.is_in(words, pa.array(YES)), None)
