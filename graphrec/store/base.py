"""What the two stores have in common."""

import sys
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from graphrec.errors import StoreError
from graphrec.progress import Advance
from graphrec.tables import TABLES, TEXT, TEXTS

FORMAT_VERSION = 1
LOCK_WAIT_SECONDS = 10
IDS_PER_READ = 100_000

Columns = dict[str, pa.DataType]


@dataclass(frozen=True)
class Marker:
    format: int
    revision: str
    """Random, and new after each load that changed something. An index belongs to one revision."""
    unfinished: tuple[str, ...] = ()
    """Input that is only partly written: each a table's name, a colon and a digest of the rows."""

    @classmethod
    def new(cls) -> "Marker":
        return cls(FORMAT_VERSION, uuid.uuid4().hex)

    @property
    def unfinished_tables(self) -> list[str]:
        return sorted({entry.partition(":")[0] for entry in self.unfinished})

    @property
    def loading(self) -> bool:
        """No answer depends on stored suggestions, so those may be unfinished."""
        return any(table != "suggested" for table in self.unfinished_tables)


@dataclass(frozen=True)
class Write:
    """Statements of the engine's folder that run in order on the same rows. Each row is all or nothing."""

    statements: tuple[str, ...]
    rows: pa.Table | None = None

    def __len__(self) -> int:
        return 1 if self.rows is None else len(self.rows)


@dataclass(frozen=True)
class Change:
    writes: Sequence[Write]
    during: Marker
    """The marker while only some of the writes are stored."""
    after: Marker
    copy: Callable[["Store", "Store"], object] | None = None
    """An engine keeps the bytes of what it deletes. Given this way to copy a store into a new one, a store
    that owns its files keeps only the copy."""


class Store(ABC):
    name: str
    """The folder or address, for messages."""
    is_atomic: bool
    """Whether `apply` is all or nothing, however much it writes."""

    @property
    @abstractmethod
    def index_home(self) -> Path: ...

    @abstractmethod
    def read(self, name: str, columns: Columns, **parameters: object) -> pa.Table:
        """Runs a statement that both engines share. Times go in and come out as naive UTC."""

    @abstractmethod
    def marker(self) -> Marker | None:
        """None until something is stored."""

    @abstractmethod
    def writing(self) -> AbstractContextManager[None]:
        """Keeps other writers out, and creates the store if need be."""

    @abstractmethod
    def apply(self, change: Change, advance: Advance) -> None:
        """Call it inside `writing`."""

    @abstractmethod
    def is_being_written(self) -> bool:
        """Whether another process is inside `writing`."""

    @abstractmethod
    def close(self) -> None: ...

    def ready(self) -> Marker:
        """The marker of a store that can be read: not empty, and not left half loaded."""
        marker = self.marker()
        if marker is None:
            raise StoreError(f"Nothing is stored in {self.name}. Run `graphrec load`, or pass another --db.")
        # Read again: the load may have ended between the two looks.
        if marker.loading and not self.is_being_written() and self.marker() == marker:
            raise StoreError(self.interruption(marker))
        return marker

    def interruption(self, marker: Marker) -> str:
        if not marker.loading:
            return (
                f"The stored suggestions in {self.name} are incomplete. Let `batch --write` run to its end."
            )
        return (
            f"A load of {', '.join(marker.unfinished_tables)} into {self.name} was interrupted. "
            "Run it again, or `load --sync` those tables. To keep them as they are, load with --yes."
        )

    def read_by_id(self, name: str, columns: Columns, ids: pa.Array, **parameters: object) -> pa.Table:
        """Runs a statement over `$ids`, a slice at a time."""
        parts = [
            self.read(name, columns, ids=ids[start : start + IDS_PER_READ].to_pylist(), **parameters)
            for start in range(0, len(ids), IDS_PER_READ)
        ]
        return pa.concat_tables(parts) if parts else pa.schema(columns).empty_table()

    def rows(self, table: str, ids: pa.Array | None = None) -> pa.Table:
        """A table's rows whose first key column is among `ids`, or all of them."""
        wanted = self.ids(table) if ids is None else ids
        rows = self.read_by_id(f"tables/{table}", TABLES[table].columns, wanted)
        if "tags" in rows.column_names:  # the engines differ on order, and on an empty list against a null
            tags = pa.array((sorted(cell) if cell else None for cell in rows["tags"].to_pylist()), TEXTS)
            rows = rows.set_column(rows.column_names.index("tags"), "tags", tags)
        return rows

    def ids(self, table: str) -> pa.Array:
        """Every value that the table's first key column can have."""
        spec = TABLES[table]
        nodes = "users" if spec.key[0] in spec.people else "lists" if table == "list_members" else table
        return self.read(f"ids/{nodes}", {"id": TEXT})["id"].combine_chunks()

    def _checked(self, markers: pa.Table) -> Marker | None:
        rows = markers.to_pylist()
        if rows and rows[0]["format"] > FORMAT_VERSION:
            raise StoreError(
                f"{self.name} has format {rows[0]['format']}, and this graphrec reads up to "
                f"{FORMAT_VERSION}. Upgrade graphrec."
            )
        if not rows:
            return None
        return Marker(rows[0]["format"], rows[0]["revision"], tuple(rows[0].get("unfinished") or ()))


def memory_share() -> int | None:
    """Under `ulimit -v`, the bytes that an engine may reserve for one purpose: a power of two."""
    if sys.platform == "win32":
        return None
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return None if limit == resource.RLIM_INFINITY else 1 << (limit // 8).bit_length() - 1
