"""Dates and times in their usual spellings, as UTC. One without a zone is taken to be UTC."""

import re
from datetime import datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser

from graphrec.errors import InputError
from graphrec.tables import TIME, UNIX_EPOCH, naive_utc

from ...decoding import show
from .column import ColumnContext, matches, replace

_NOT_A_DATE = "is not a date; write it like 2024-03-31 or 2024-03-31T18:00:00Z"
_YEAR_LAST = r"^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)\b"
_TWITTER_FORMAT = r"^[A-Z][a-z]{2} ([A-Z][a-z]{2}) (\d\d) (\d\d:\d\d:\d\d) ([+-]\d{4}) (\d{4})$"
_OVER_12 = r"(1[3-9]|2\d|3[01])"
_ISO = r"^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?)?"
# Only abbreviations with one meaning: CST, IST and BST each have several.
_ZONES = {"CET": 1, "CEST": 2, "EST": -5, "EDT": -4, "PST": -8, "PDT": -7, "JST": 9}


def to_times(cells: pa.Array, column: ColumnContext) -> pa.Array:
    times = cells if cells.type == TIME else _from_text(cells, column)
    outside = pc.or_(pc.less(times, datetime.min), pc.greater(times, datetime.max))
    column.refuse(outside, times.cast(pa.int64()), "is not within the years 1 to 9999")
    return times


def _from_text(written: pa.Array, column: ColumnContext) -> pa.Array:
    text = _year_first(written, column) if pc.any(matches(written, _YEAR_LAST)).as_py() else written
    if pc.any(matches(text, _TWITTER_FORMAT)).as_py():
        text = replace(text, _TWITTER_FORMAT, r"\5-<\1>-\2 \3\4")
        for number, month in enumerate(parser.parserinfo.MONTHS, 1):
            text = pc.replace_substring(text, f"<{month[0]}>", f"{number:02}")
    times = pc.coalesce(
        _cast(text, _ISO + "$", TIME),
        _cast(text, _ISO + r"(Z|[+-]\d\d(:?\d\d)?)$", pa.timestamp("us", "UTC")),
    )
    rest = pc.if_else(pc.is_null(times), text, None)
    if rest.null_count == len(rest):
        return times
    earlier = set(column.bad)
    times = pc.coalesce(times, column.each_distinct(rest, parse_time, TIME))
    for row in set(column.bad) - earlier:  # quote the cell as it was written
        column.bad[row] = column.bad[row].replace(show(text[row]), show(written[row]), 1)
    return times


def _cast(text: pa.Array, pattern: str, kind: pa.DataType) -> pa.Array:
    try:
        return pc.if_else(matches(text, pattern), text, None).cast(kind).cast(TIME)
    except pa.ArrowInvalid:  # such as 30 February; Python will find the row
        return pa.nulls(len(text), TIME)


def _year_first(text: pa.Array, column: ColumnContext) -> pa.Array:
    text = column.refuse(matches(text, r"^\d\d-\d\d-\d\d\b"), text, "does not show which part is the year")
    order = column.options.date_order or _order(text, column)
    text = replace(text, _YEAR_LAST + ",?", r"<\3-\2-\1" if order == "dmy" else r"<\3-\1-\2")
    for short, full in [
        (r"^<([0-6]\d)-", r"<20\1-"),
        (r"^<(\d\d)-", r"<19\1-"),
        (r"^<(\d+)-(\d)-", r"<\1-0\2-"),
        (r"^<(\d+-\d+)-(\d)\b", r"<\1-0\2"),
        (r"^<(\S+) (\d):", r"<\1 0\2:"),
        ("^<", ""),
    ]:
        text = replace(text, short, full)
    return text


def _order(text: pa.Array, column: ColumnContext) -> str:
    """The order of day and month. One unambiguous date anywhere in the column decides it."""
    parts = pc.extract_regex(text, r"^0?(?P<a>\d\d?)[-/.] ?0?(?P<b>\d\d?)[-/.]")
    differ = pc.and_(pc.is_valid(parts), pc.not_equal(parts.field("a"), parts.field("b")))
    if not pc.any(differ).as_py():
        return "dmy"  # 3/3/2024 either way
    day_first = column.any_cell_matches(rf"^\s*{_OVER_12}[-/.] ?(0?[1-9]|1[0-2])[-/.]")
    month_first = column.any_cell_matches(rf"^\s*(0?[1-9]|1[0-2])[-/.] ?{_OVER_12}[-/.]")
    if day_first != month_first:
        return "dmy" if day_first else "mdy"
    row = pc.index(differ, True).as_py()
    cause = "is in a column that has both orders" if day_first else "could be day first or month first"
    raise InputError(
        f"{column.place(row)}: {column.name} {show(text[row])} {cause}. "
        "Give --date-order dmy or --date-order mdy."
    )


def parse_time(text: str) -> datetime:
    """Raises ValueError, with the cause, for anything but a whole date."""
    try:
        is_number = re.fullmatch(r"\d+([.,]\d+)?([eE]\+?\d+)?", text)
        return naive_utc(_from_number(text) if is_number else _from_words(text))
    except _AmbiguousTime:
        raise
    except (ValueError, ArithmeticError):
        raise ValueError(_NOT_A_DATE) from None


class _AmbiguousTime(ValueError):
    """A date, but one that could mean several moments."""


def _from_number(text: str) -> datetime:
    if re.fullmatch(r"(19|20)\d\d", text):
        return datetime(int(text), 1, 1)
    if re.fullmatch(r"(19|20)\d{6}(\d{6})?", text):
        return datetime.strptime(text.ljust(14, "0"), "%Y%m%d%H%M%S")
    number = int(text) if text.isdigit() else float(text.replace(",", "."))
    if 20_000 < number < 80_000:
        raise _AmbiguousTime("looks like a spreadsheet's day number; format the column as dates")
    for per_second in (1, 10**3, 10**6, 10**9):  # 1973 to 2128 in each unit, so none overlap
        if 1e8 * per_second <= number < 5e9 * per_second:
            return UNIX_EPOCH + timedelta(microseconds=number * 10**6 // per_second)
    raise ValueError(text)


def _from_words(text: str) -> datetime:
    if len(text) > 100:
        raise ValueError(text)
    if re.match(r"\d{4}-\d\d-\d\d", text):
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            datetime.fromisoformat(text[:10])  # dateutil would take 2024-13-01 for 13 January
    elif not re.match(r"\d{4}\D|\d{8}T", text) and not re.search(r"(?i)[a-z]{3}.*\d|\d[-\s][a-z]{3}", text):
        raise ValueError(text)
    if re.search(r"\b\d\d?[-/.]\d\d?[-/.]\d", re.sub(r"\d{4}[-/.]\d\d?[-/.]\d\d?", "", text)):
        raise ValueError(text)  # after a weekday or a time, the order was never settled
    # dateutil reads GMT+2 as two hours west, as POSIX does and nobody else.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)|\s*\(.*\)$|\[.*\]$", "", text)
    text = re.sub(r"^(\d{4})[年년]\s*(\d+)[月월]\s*(\d+)[日일]", r"\1-\2-\3 ", text)
    when = parser.parse(text, default=datetime(1, 1, 1), tzinfos=_zone)
    suspect = 1 in (when.year, when.month, when.day)
    if suspect and when != parser.parse(text, default=datetime(3, 3, 3), tzinfos=_zone):
        raise ValueError(text)  # the year, month or day came from the default
    return when


def _zone(name: str | None, offset: int | None) -> int | None:
    if offset is not None or name is None:
        return offset
    if name not in _ZONES:
        raise _AmbiguousTime(f"has the zone {name}, which is unknown or means several; write it like +02:00")
    return _ZONES[name] * 3600
