"""Named parts of an index on disk: each a folder of arrays, written atomically and memory-mapped."""

import json
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from graphrec.files.scratch import scratch
from graphrec.matrices import sparse

CachedPart = dict[str, Any]
"""Arrays, sparse matrices and Arrow tables, by name."""

_CSR = ("indptr", "indices", "data")


class PartCache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.failure: OSError | None = None
        """Why a part could not be saved, if one could not."""

    def load(self, name: str) -> CachedPart | None:
        """None if the part is missing or damaged. The kernels trust their input, so every byte is checked."""
        place = self.folder / name
        try:
            listing = json.loads((place / "part.json").read_bytes())
            if listing["check"] != _checksum(place, listing["items"]):
                return None
            return {key: _read(place, key, form) for key, form in listing["items"].items()}
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def save(self, name: str, part: CachedPart) -> None:
        """No fsync is needed: a part that a power cut damages fails its checksum, and is built again."""
        try:
            with scratch(self.folder) as drafts:
                (draft := drafts / "new").mkdir()
                items = {key: _write(draft, key, value) for key, value in part.items()}
                (draft / "part.json").write_text(
                    json.dumps({"items": items, "check": _checksum(draft, items)})
                )
                if self.load(name) is None:
                    with suppress(FileNotFoundError):
                        (self.folder / name).rename(drafts / "damaged")
                    draft.rename(self.folder / name)
        except OSError as error:
            if self.load(name) is None:  # otherwise another process saved it first
                self.failure = error if self.folder.exists() else None
                raise


def _write(place: Path, key: str, value: Any) -> str | list[int]:
    if isinstance(value, pa.Table):
        with pa.ipc.new_file(str(place / f"{key}.arrow"), value.schema) as file:
            file.write_table(value)
        return "table"
    if isinstance(value, csr_array):
        for piece, array in zip(_CSR, sparse.parts(value), strict=True):
            _write(place, f"{key}.{piece}", array)
        return [int(size) for size in value.shape]
    np.save(place / f"{key}.npy", value, allow_pickle=False)
    return "array"


def _read(place: Path, key: str, form: str | list[int]) -> Any:
    if form == "table":
        return pa.ipc.open_file(pa.memory_map(str(place / f"{key}.arrow"))).read_all()
    if form == "array":
        # Copy-on-write, not read-only: Numba would compile every kernel again for read-only arrays.
        return np.asarray(np.load(place / f"{key}.npy", mmap_mode="c", allow_pickle=False))
    indptr, indices, data = (_read(place, f"{key}.{piece}", "array") for piece in _CSR)
    return csr_array((data, indices, indptr), tuple(form))


def _checksum(place: Path, items: dict[str, Any]) -> int:
    check = zlib.crc32(json.dumps(items).encode())
    for path in sorted((*place.glob("*.npy"), *place.glob("*.arrow"))):
        with pa.memory_map(str(path)) as file:
            check = zlib.crc32(file.read_buffer(), check)
    return check
