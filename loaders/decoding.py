"""Decodes a source's bytes into text. No loader does that for itself."""

import codecs
import io
from collections.abc import Iterator
from typing import IO

import webencodings

from graphrec.errors import InputError
from graphrec.reading import ReadOptions, Source

MAX_LINE_LENGTH = 32_000_000
MAX_TEXT_LENGTH = 1_000_000
BLOCK_SIZE = 1 << 21


def show(value: object) -> str:
    """A value from a file, short and safe to print."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def _decoder(options: ReadOptions, errors: str) -> io.IncrementalNewlineDecoder:
    """A byte-order mark overrides the given encoding, as in a browser."""
    codec = codecs.lookup(options.encoding or "utf-8")
    decoder = webencodings.IncrementalDecoder(webencodings.Encoding(codec.name, codec), errors)
    return io.IncrementalNewlineDecoder(decoder, translate=True)  # type: ignore[arg-type]


def head_text(source: Source, options: ReadOptions) -> str:
    """The start of a source, only for telling its format. The last line may be cut short."""
    try:
        return _decoder(options, "replace").decode(source.head, final=True)
    except UnicodeError:
        return ""


def decoded(name: str, stream: IO[bytes], options: ReadOptions, may_be_cut: bool = False) -> Iterator[str]:
    """Text in pieces of a few megabytes, split anywhere. `may_be_cut` allows a torn last character."""
    decoder, line, ended = _decoder(options, "strict"), 1, False
    while not ended:
        ended = not (data := stream.read(BLOCK_SIZE))
        try:
            text = decoder.decode(data, final=ended and not may_be_cut)
        except UnicodeError as error:
            raise _not_text(name, line + data.count(b"\n", 0, getattr(error, "start", 0))) from None
        if "\0" in text:
            raise _not_text(name, line + text.count("\n", 0, text.index("\0")), " (it holds a NUL)")
        line += text.count("\n")
        if text:
            yield text


def _not_text(name: str, line: int, detail: str = "") -> InputError:
    return InputError(
        f"{name}, line {line}: not text in the expected encoding{detail}. Save it as UTF-8, "
        "or name its encoding, as in --encoding cp1252 for Windows."
    )


def blocks(source: Source, options: ReadOptions, may_be_cut: bool = False) -> Iterator[tuple[int, str]]:
    """Text in blocks of whole lines, each with the number of its first line."""
    first, rest = 1, ""
    with source.open() as stream:
        for piece in decoded(source.name, stream, options, may_be_cut):
            if len(rest) + (piece.find("\n") if "\n" in piece else len(piece)) > MAX_LINE_LENGTH:
                raise InputError(
                    f"{source.name}, line {first}: longer than the limit of {MAX_LINE_LENGTH:,} "
                    "characters. Save the file with one record a line."
                )
            lines, end, rest = (rest + piece).rpartition("\n")
            if end:
                yield first, lines + end
                first += lines.count("\n") + 1
    if rest:
        yield first, rest


def text_lines(source: Source, options: ReadOptions) -> Iterator[str]:
    for _, block in blocks(source, options):
        yield from io.StringIO(block)
