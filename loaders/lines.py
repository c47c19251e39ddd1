"""A source as numbered lines of text, none of them endless."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from graphrec.errors import InputError
from graphrec.reading import ReadOptions, Source

MAX_LINE_LENGTH = 32_000_000
MAX_TEXT_LENGTH = 1_000_000
BLOCK_SIZE = 1 << 21


def show(value: object) -> str:
    """A value from a file, short and safe to print."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def whole_characters(text: str) -> str:
    """JSON can spell half an emoji, which UTF-8 cannot hold."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _decode(stream: IO[bytes], source: Source, options: ReadOptions, errors: str) -> IO[str]:
    return io.TextIOWrapper(stream, options.encoding or json.detect_encoding(source.head), errors)


def head_text(source: Source, options: ReadOptions) -> str:
    """The start of a source, for telling its format. The last line may be cut short."""
    try:
        return _decode(io.BytesIO(source.head), source, options, "replace").read().lstrip("\ufeff")
    except UnicodeError:
        return ""


class Lines:
    def __init__(self, name: str, text: IO[str]) -> None:
        self.name, self._text = name, text
        self.number = 0
        """How many lines have been read to their end."""

    def block(self) -> str:
        """Some megabytes of whole lines; empty at the end."""
        text = self.part()
        return text if not text or text.endswith("\n") else self.line(text)

    def line(self, text: str = "") -> str:
        """The rest of the current line, after `text`."""
        rest = self._text.readline(MAX_LINE_LENGTH + 1)
        if len(text) - text.rfind("\n") + len(rest) > MAX_LINE_LENGTH + 2:
            raise InputError(
                f"{self.name}, line {self.number + 1}: longer than the limit of {MAX_LINE_LENGTH:,} "
                "characters. Save the file with one record a line."
            )
        self.number += rest.endswith("\n")
        return text + rest

    def part(self, size: int = 0) -> str:
        """A block's worth of characters, or `size` if that is more, wherever they end."""
        text = self._text.read(max(size, BLOCK_SIZE))
        self.number += text.count("\n")
        return text

    def utf8(self, text: str, first_line: int) -> bytes:
        """Encodes text that was read here, and so finds the bytes that were not text."""
        try:
            data = text.encode()
        except UnicodeEncodeError as error:
            raise wrong_encoding(self.name, first_line + text.count("\n", 0, error.start)) from None
        if b"\0" in data:
            line = first_line + text.count("\n", 0, text.index("\0"))
            raise InputError(
                f"{self.name}, line {line}: holds a NUL byte, which text does not. Remove it, "
                "or name the file's encoding with --encoding."
            )
        return data


def wrong_encoding(name: str, line: int) -> InputError:
    return InputError(
        f"{name}, line {line}: not text in the expected encoding. Save it as UTF-8, "
        "or name its encoding, as in --encoding cp1252 for Windows."
    )


@contextmanager
def open_lines(source: Source, options: ReadOptions) -> Iterator[Lines]:
    with source.open() as stream:
        lines = Lines(source.name, _decode(stream, source, options, "surrogateescape"))
        try:
            yield lines
        except UnicodeError:
            raise wrong_encoding(source.name, lines.number + 1) from None
