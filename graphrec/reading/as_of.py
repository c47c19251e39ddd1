"""The default for `--as-of`: when a source's data was true."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa

from graphrec.errors import InputError
from graphrec.reading.sources import Source
from graphrec.store.history import AsOf
from graphrec.tables import AS_OF_FILE, TABLES


def of_file(source: Source) -> AsOf:
    """The date that the file's export states, or else the earlier of a day ago and its last change."""
    path, assumed = source.path, AsOf.assumed()
    if source.size is None:
        return assumed
    stated = path.with_name(AS_OF_FILE + path.suffix)
    if path.stem in TABLES and stated.is_file():
        return AsOf(_stated(stated))
    files = [each for each in path.rglob("*") if each.is_file()] if path.is_dir() else [path]
    changed = (datetime.fromtimestamp(each.stat().st_mtime, UTC).replace(tzinfo=None) for each in files)
    return AsOf(min([assumed.at, *changed]))


def earliest(dates: list[AsOf]) -> AsOf:
    return AsOf(min(each.at for each in dates), all(each.is_exact for each in dates))


def _stated(file: Path) -> datetime:
    import pyarrow.parquet  # slow to import

    try:
        if file.suffix == ".parquet":
            written = pyarrow.parquet.ParquetFile(file).read()["at"][0].as_py().isoformat()
        else:
            written = json.loads(file.read_bytes())["at"]
        return datetime.fromisoformat(written).replace(tzinfo=None)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, pa.ArrowException):
        raise InputError(
            f"{file} does not say when its export was made. Export again, or delete it and pass --as-of."
        ) from None
