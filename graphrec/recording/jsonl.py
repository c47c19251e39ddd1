"""Events from JSON Lines. A file is checked whole before any of it is stored; a stream as it comes."""

import io
import json
import queue
import threading
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any

import webencodings

from graphrec.errors import EventError, InputError
from graphrec.options import MAX_EVENTS
from graphrec.recording import events
from graphrec.tables import Row
from graphrec.text.spelling import whole_characters

MAX_LINE = 2**22
_NOT_TEXT = "not UTF-8 text. Save it as UTF-8."


def from_file(path: Path) -> Iterator[list[Row]]:
    """Yields as many events at a time as one call of `record` takes."""
    try:
        if not path.is_file():  # a named pipe can be read only once
            with path.open("rb") as pipe:
                yield from from_stream(pipe, str(path))
            return
        for is_checked in (False, True):
            with path.open("rb") as file:
                records = _records(_lines(file), str(path))
                while call := list(islice(records, MAX_EVENTS)):
                    if is_checked:
                        yield call
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None


def from_stream(stream: IO[bytes], name: str) -> Iterator[list[Row]]:
    """Yields what has arrived without waiting for more, so that `tail -f` can feed it."""
    arrived: queue.Queue[Row | Exception | None] = queue.Queue(2 * MAX_EVENTS)

    def read() -> None:
        try:
            for record in _records(_lines(stream), name):
                arrived.put(record)
            arrived.put(None)
        except Exception as error:  # raised in the caller's thread instead
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    while True:
        taken = [arrived.get(), *(arrived.get() for _ in range(min(arrived.qsize(), MAX_EVENTS - 1)))]
        if call := [each for each in taken if isinstance(each, dict)]:
            yield call
        if isinstance(taken[-1], Exception):
            raise taken[-1]
        if taken[-1] is None:
            return


def _lines(stream: IO[bytes]) -> Iterator[str]:
    """The library honours a byte-order mark. Bad bytes pass, so that `_record` can name their line."""
    chunks = iter(lambda: stream.readline(MAX_LINE), b"")
    newlines, rest = io.IncrementalNewlineDecoder(None, translate=True), ""
    for text in webencodings.iter_decode(chunks, "utf-8", "surrogateescape")[0]:
        *lines, rest = (rest + newlines.decode(text)).split("\n")
        yield from lines
        if len(rest) > MAX_LINE:
            break
    yield rest


def _records(lines: Iterable[str], name: str) -> Iterator[Row]:
    number = 0
    try:
        for number, line in enumerate(lines, 1):  # noqa: B007
            if line.strip():
                yield _record(line)
    except EventError as error:
        raise InputError(f"{name}, line {number}: {error.cause}") from None
    except UnicodeError:
        raise InputError(f"{name}, line {number + 1}: {_NOT_TEXT}") from None


def _record(line: str) -> Any:
    if len(line) > MAX_LINE:
        raise EventError(f"longer than {MAX_LINE:,} characters. Write one event a line.")
    if "\0" in line or whole_characters(line) != line:
        raise EventError(_NOT_TEXT)
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = f" ({error.msg}, column {error.colno})" if isinstance(error, json.JSONDecodeError) else ""
        raise EventError(f"not JSON{cause}. Write one event a line, with no brackets around them.") from None
    if isinstance(record, list):
        raise EventError("holds a list. Write one event a line, as `jq -c '.[]'` does.")
    events.checked([record])
    return record
