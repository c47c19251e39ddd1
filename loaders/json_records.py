"""JSON values one at a time: from JSON Lines, an array, or documents that follow each other."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from graphrec.errors import InputError
from graphrec.reading import ReadOptions, Source
from graphrec.text.ids import PADDING

from .decoding import MAX_LINE_LENGTH, blocks, decoded, head_text

MAX_NESTING = 200

JsonValue = Any
JsonObject = dict[str, Any]
OnUnreadable = Callable[[int, str], None]
"""Takes the number and text of a line that is not JSON."""

_BETWEEN_VALUES = re.compile(f"[,{PADDING}]*")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_BRACKET = re.compile(r"[][{}]")
_DECODER = json.JSONDecoder()


def looks_like_json(head: str) -> bool:
    # A stream that was joined midway starts with the end of a line, so the second line counts too.
    return bool(re.match(r'\s*(\{\s*["\'}]|\[\s*[][{])|.*\n\{"[\w$][^"\n]*": ?["{[\d]', head))


def first_keys(source: Source, options: ReadOptions) -> set[str]:
    """The keys near the start of a JSON source, at any depth.

    A key whose value is an object or an array is also listed with a `/` after it.
    """
    head = head_text(source, options)
    found = re.findall(r'(?<!\\)"([\w$]+)"\s*:\s*([{[]?)', head) if looks_like_json(head) else []
    return {key for key, _ in found} | {f"{key}/" for key, bracket in found if bracket}


def json_records(source: Source, options: ReadOptions, unreadable: OnUnreadable) -> Iterator[tuple[int, Any]]:
    """Each JSON value of a source, with the number of the line that it starts on."""
    head = head_text(source, options).lstrip()
    is_multiline = re.match(r'\[|\{\s*\n|\{.*[,{[]\s*\n\s*["\]]|\{.*[,{[]\s*\n[ \t]+\{', head)
    if is_multiline:
        with source.open() as stream:
            yield from json_documents(
                source.name, decoded(source.name, stream, options), head.startswith("[")
            )
    else:
        yield from _lines(source.name, blocks(source, options, may_be_cut=True), unreadable)


def _lines(name: str, text: Iterable[tuple[int, str]], unreadable: OnUnreadable) -> Iterator[tuple[int, Any]]:
    decode = _DECODER.raw_decode
    for first, block in text:
        for number, line in enumerate(block.split("\n"), first):
            if not (line := line.strip(PADDING)):
                continue
            if len(line) > MAX_NESTING:
                check_nesting(line, name, number)
            try:
                value, end = decode(line)
            except ValueError:
                end = 0
            if end < len(line):
                unreadable(number, line)
            else:
                yield number, value


def json_documents(name: str, pieces: Iterable[str], in_array: bool) -> Iterator[tuple[int, Any]]:
    """JSON values that may span lines. Only one is in memory at a time, so an array may be of any length."""
    unread, text, at, number, open_arrays, ended = iter(pieces), "", 0, 1, 0, False
    while True:
        start = _BETWEEN_VALUES.match(text, at).end()  # type: ignore[union-attr]  # matches the empty string too
        number, at = number + text.count("\n", at, start), start
        if in_array and text[at : at + 1] == "[]"[open_arrays]:
            at, open_arrays = at + 1, 1 - open_arrays
            continue
        try:
            value, end = _DECODER.raw_decode(text, at)
            if end == len(text) and not ended:
                raise ValueError  # a number may go on in the next piece
        except RecursionError:
            raise _too_deep(name, number) from None
        except ValueError as error:
            if ended and at == len(text) and not open_arrays:
                return
            if ended or len(text) - at > MAX_LINE_LENGTH:
                raise _not_json(name, number, text, at, error) from None
            text, at = text[at:], 0
            wanted = min(2 * len(text), MAX_LINE_LENGTH)  # doubling keeps the retries linear
            while not ended and len(text) <= wanted:
                ended = (more := next(unread, None)) is None
                text += more or ""
            continue
        written = text[at:end]
        check_nesting(written, name, number)
        yield number, value
        number, at = number + written.count("\n"), end


def check_nesting(text: str, name: str, number: int) -> None:
    if text.count("{") + text.count("[") <= MAX_NESTING:
        return
    depth = 0
    for bracket in _BRACKET.findall(_STRING.sub("", text)):
        depth += 1 if bracket in "[{" else -1
        if depth > MAX_NESTING:
            raise _too_deep(name, number)


def _too_deep(name: str, number: int) -> InputError:
    return InputError(
        f"{name}, line {number}: JSON nested over {MAX_NESTING} deep, the limit. Check the file."
    )


def _not_json(name: str, number: int, text: str, at: int, error: ValueError) -> InputError:
    position = getattr(error, "pos", at)
    line = number + text.count("\n", at, position)
    cause = (
        "the file is cut short" if position == len(text) else getattr(error, "msg", "a number is too long")
    )
    if len(text) - at > MAX_LINE_LENGTH:
        cause = f"no record ends within the limit of {MAX_LINE_LENGTH:,} characters"
    return InputError(f"{name}, line {line}: not valid JSON ({cause}). Fix it or export it again.")
