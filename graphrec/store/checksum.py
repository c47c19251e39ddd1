"""The checksum of the embedded store's file.

It ends the file itself, where the engine does not look, so that the two are swapped and backed up as one.
"""

import os
import zlib
from pathlib import Path
from typing import BinaryIO

FIRST_FORMAT = 2
_MARK = b"graphrec-crc32:"
_LENGTH = len(_MARK) + 4
_CHUNK = 1 << 20


def seal(path: Path) -> None:
    with path.open("rb+") as file:
        file.write(_seal_of(file, os.fstat(file.fileno()).st_size))


def unseal(path: Path) -> None:
    os.truncate(path, path.stat().st_size - _LENGTH)


def is_whole(path: Path) -> bool | None:
    """None for a file without a checksum: of format 1, or cut short."""
    with path.open("rb") as file:
        size = file.seek(max(0, os.fstat(file.fileno()).st_size - _LENGTH))
        if not (found := file.read()).startswith(_MARK):
            return None
        file.seek(0)
        return found == _seal_of(file, size)


def _seal_of(file: BinaryIO, size: int) -> bytes:
    checksum = 0
    for start in range(0, size, _CHUNK):
        checksum = zlib.crc32(file.read(min(_CHUNK, size - start)), checksum)
    return _MARK + checksum.to_bytes(4, "big")
