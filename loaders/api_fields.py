"""Lenient readers for the fields of a server's JSON, which nobody can go back and correct."""

from collections.abc import Callable
from datetime import datetime
from typing import TypeVar

from graphrec.tables import MAX_ID_LENGTH, naive_utc, utc_now
from graphrec.text.spelling import whole_characters

from .json_records import JsonValue

MAX_FIELD_LENGTH = 10_000
BAD_SHAPE = (AttributeError, KeyError, TypeError, ValueError)
"""What reading a server's JSON raises when it is not what the API promises."""

T = TypeVar("T")


def readable(entries: JsonValue, convert: Callable[[JsonValue], T | None]) -> list[T]:
    """Converts a list's entries, and drops those that are malformed or convert to None."""
    if not isinstance(entries, list):
        raise TypeError("not a list")
    converted = []
    for entry in entries:
        try:
            converted.append(convert(entry))
        except BAD_SHAPE:
            continue
    return [entry for entry in converted if entry is not None]


def identifier(value: JsonValue) -> str:
    if not (0 < len(value) <= MAX_ID_LENGTH and value.isprintable()) or " " in value:
        raise ValueError("not an id")
    return str(value)


def text(value: JsonValue) -> str | None:
    if not isinstance(value, str):
        return None
    return whole_characters(value[:MAX_FIELD_LENGTH]).replace("\0", "").strip() or None


def count(value: JsonValue) -> int | None:
    return value if isinstance(value, int) and 0 <= value < 2**62 else None


def past_time(value: JsonValue) -> str | None:
    """ISO text in UTC, or None for a time in the future: clients choose their own timestamps."""
    try:
        when = naive_utc(datetime.fromisoformat(value))
    except (TypeError, ValueError, OverflowError):
        return None
    return when.isoformat() if when <= utc_now() else None
