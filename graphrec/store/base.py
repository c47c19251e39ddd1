"""What the two stores have in common."""

import uuid
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from graphrec.errors import StoreError
from graphrec.progress import Advance
from graphrec.tables import COUNT, FLAG, TABLES, TEXT, TEXTS

FORMAT_VERSION = 1
LOCK_WAIT_SECONDS = 10
IDS_PER_READ = 100_000

Columns = dict[str, pa.DataType]
MARKER_COLUMNS = {"format": COUNT, "revision": TEXT, "loading": FLAG}


@dataclass(frozen=True)
class Marker:
    format: int
    revision: str
    """Random, and new after each load that changed something. An index belongs to one revision."""
    loading: bool = False

    @classmethod
    def new(cls, loading: bool = False) -> "Marker":
        return cls(FORMAT_VERSION, uuid.uuid4().hex, loading)


@dataclass(frozen=True)
class Write:
    """Statements of the engine's folder that run in order on the same rows. Each row is all or nothing."""

    statements: tuple[str, ...]
    rows: pa.Table | None = None

    def __len__(self) -> int:
        return 1 if self.rows is None else len(self.rows)


class Store(ABC):
    name: str
    """The folder or address, for messages."""
    index_home: Path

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
    def apply(self, writes: Sequence[Write], marker: Marker, advance: Advance) -> None:
        """Runs the writes and leaves this marker. Call it inside `writing`."""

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
            raise StoreError(f"A load into {self.name} was interrupted. Run the same load again.")
        return marker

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

    def _stored_marker(self) -> Marker | None:
        rows = self.read("marker/read", MARKER_COLUMNS).to_pylist()
        if rows and rows[0]["format"] > FORMAT_VERSION:
            raise StoreError(
                f"{self.name} has format {rows[0]['format']}, and this graphrec reads up to "
                f"{FORMAT_VERSION}. Upgrade graphrec."
            )
        return Marker(**rows[0]) if rows else None
