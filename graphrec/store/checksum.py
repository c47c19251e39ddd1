"""The checksum of the embedded store's file.

It ends the file itself, where the engine does not look, so that the two are swapped and backed up as one.
"""

import os
import zlib
from pathlib import Path
from typing import BinaryIO

FIRST_FORMAT = 2
_PREFIX = b"graphrec-crc32:"
_LENGTH = len(_PREFIX) + 4
_CHUNK = 1 << 20


def append(path: Path) -> None:
    with path.open("rb+") as file:
        file.write(_trailer(file, os.fstat(file.fileno()).st_size))


def remove(path: Path) -> None:
    os.truncate(path, path.stat().st_size - _LENGTH)


def matches(path: Path) -> bool | None:
    """None for a file without a checksum: of format 1, or cut short."""
    with path.open("rb") as file:
        size = file.seek(max(0, os.fstat(file.fileno()).st_size - _LENGTH))
        if not (found := file.read()).startswith(_PREFIX):
            return None
        file.seek(0)
        return found == _trailer(file, size)


def _trailer(file: BinaryIO, size: int) -> bytes:
    checksum = 0
    for start in range(0, size, _CHUNK):
        checksum = zlib.crc32(file.read(min(_CHUNK, size - start)), checksum)
    return _PREFIX + checksum.to_bytes(4, "big")
