"""The bytes of one input."""

import gzip
import io
import os
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from graphrec.errors import InputError
from graphrec.files.scratch import scratch
from graphrec.progress import Advance

HEAD_SIZE = 1 << 16
MAX_EXPANSION = 200
"""How many times its own size a compressed file may become, beyond the first `FREE_EXPANSION` bytes."""
FREE_EXPANSION = 64 << 20


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > FREE_EXPANSION + MAX_EXPANSION * packed:
        raise InputError(
            f"{name} unpacks to over {MAX_EXPANSION} times its size, which is the limit. "
            "If you trust it, load it uncompressed."
        )


class _ByteCounter(io.RawIOBase):
    """Reads `start` and then the stream, and reports the number of bytes read so far."""

    def __init__(self, stream: IO[bytes] | gzip.GzipFile, report: Advance, start: bytes = b"") -> None:
        self._parts, self._report = (io.BytesIO(start), stream), report
        self.total = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._parts[0].read(len(buffer)) or self._parts[1].read(len(buffer))
        buffer[: len(data)] = data
        self.total += len(data)
        self._report(self.total)
        return len(data)


class Source:
    """A file, a pipe or standard input (`-`), gzipped or not; or a folder that one loader reads whole."""

    def __init__(self, path: Path, cleanup: ExitStack, in_folder: bool = False) -> None:
        piped = str(path) == "-"
        self.path, self.in_folder = path, in_folder
        self.name = "standard input" if piped else str(path)
        self.filename = path.name.lower().removesuffix(".gz")
        self.advance: Advance = lambda size: None
        self._cleanup, self._file, self._position = cleanup, path, 0
        self._pipe: IO[bytes] | None = None
        self._whole_folder = not piped and os.path.isdir(path)  # noqa: PTH112  (is_dir raises on long names)
        with self._as_input_errors():
            if piped or not (self._whole_folder or path.is_file()):
                self._pipe = sys.stdin.buffer if piped else cleanup.enter_context(path.open("rb"))
                self._start = self._pipe.read(HEAD_SIZE)
            self.size = None if self._pipe else 0 if self._whole_folder else path.stat().st_size

    @property
    def head(self) -> bytes:
        """The first bytes, unpacked, to tell the format by."""
        with self._as_input_errors():
            start = self._packed_head()
            return zlib.decompressobj(31).decompress(start, HEAD_SIZE) if self._gzipped() else start

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The unpacked bytes. A pipe can be opened only once, unless `as_file` came first."""
        with self._as_input_errors(), ExitStack() as stack:
            stream = self._pipe or stack.enter_context(self._file.open("rb"))
            start = self._start if self._pipe else b""
            packed = unpacked = _ByteCounter(stream, self.report_position, start)
            if self._gzipped():
                unzipped = gzip.GzipFile(fileobj=io.BufferedReader(packed))
                unpacked = _ByteCounter(
                    unzipped, lambda total: check_expansion(self.name, packed.total, total)
                )
            yield io.BufferedReader(unpacked, 1 << 20)

    def as_file(self, unpacked: bool = False) -> Path:
        """A file with this content, to read twice or out of order. Copies only if it must."""
        if self._pipe or (unpacked and self._gzipped()):
            copy = self._cleanup.enter_context(scratch()) / "input"
            with self.open() as stream, copy.open("wb") as out:
                shutil.copyfileobj(stream, out)
            self._pipe, self._file, self.advance = None, copy, lambda size: None
        return self._file

    def report_position(self, position: int) -> None:
        """Moves the progress bar up to this byte. Reading a file again does not move it."""
        self.advance(max(0, position - self._position))
        self._position = max(position, self._position)

    def _packed_head(self) -> bytes:
        if self._pipe:
            return self._start
        if self._whole_folder:
            return b""
        with self._file.open("rb") as stream:
            return stream.read(HEAD_SIZE)

    def _gzipped(self) -> bool:
        return self._packed_head().startswith(b"\x1f\x8b")

    @contextmanager
    def _as_input_errors(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{self.name} is cut short or damaged ({error}). Copy it again.") from None
        except OSError as error:
            raise InputError(f"Cannot read {self.name}: {error.strerror or error}. Check the path.") from None
