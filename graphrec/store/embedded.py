"""The embedded store: LadybugDB in a folder, for one process at a time."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import cast

import filelock
import ladybug
import pyarrow as pa

from graphrec.errors import StoreError
from graphrec.progress import Advance
from graphrec.store.base import LOCK_WAIT_SECONDS, Columns, Marker, Store, Write
from graphrec.store.statements import schema_statements, statement
from graphrec.tables import TEXT

GRAPH_FILE = "graph.lbug"
# The engine reserves this much address space; its default of 8 TiB fails under `ulimit -v`.
MAX_STORE_BYTES = 2**38


class EmbeddedStore(Store):
    def __init__(self, folder: Path) -> None:
        self.name = str(folder)
        self.folder = folder.absolute()
        self.index_home = self.folder / "index"
        # The engine would let a reader open beside a writer, and see torn pages.
        self._file_lock = filelock.FileLock(self.folder / "lock", LOCK_WAIT_SECONDS, thread_local=False)
        self._turn = threading.RLock()
        self._database: ladybug.Database | None = None
        self._reader: ladybug.Connection | None = None
        self._declared = False

    def read(self, name: str, columns: Columns, **parameters: object) -> pa.Table:
        with self._turn, self._errors():
            self._reader = self._reader or ladybug.Connection(self._open())
            with cast(ladybug.QueryResult, self._reader.execute(statement(name), parameters)) as result:
                schema = pa.schema(columns)
                if not result.has_next():
                    return schema.empty_table()
                return result.get_as_arrow(100_000).cast(schema)

    def marker(self) -> Marker | None:
        if not self._declared:
            if not (self.folder / GRAPH_FILE).exists():
                return None
            self._declared = len(self.read("embedded/tables", {"name": TEXT})) > 0
        return self._stored_marker() if self._declared else None

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._turn:
            with self._errors():
                if self.folder.exists() and not self.folder.is_dir():
                    raise StoreError(f"{self.name} is a file. Pass a folder as --db.")
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._open()
            yield

    def apply(self, writes: Sequence[Write], marker: Marker, advance: Advance) -> None:
        is_new = self.marker() is None
        try:
            # A connection of its own, because one keeps every table it was ever given.
            with self._errors(), ladybug.Connection(self._open()) as connection:
                connection.execute("BEGIN TRANSACTION")
                for declaration in schema_statements("embedded") if is_new else ():
                    connection.execute(declaration)
                for write in writes:
                    parameters = {} if write.rows is None else {"rows": write.rows}
                    for name in write.statements:
                        connection.execute(statement(f"embedded/{name}"), parameters)
                    advance(len(write))
                connection.execute(statement("marker/write"), asdict(marker))
                connection.execute("COMMIT")
        except BaseException:
            self._close_engine()  # drops the open transaction, whatever state it is in
            raise
        self._close_reader()  # its cached plans predate the write

    def is_being_written(self) -> bool:
        return False

    def close(self) -> None:
        with self._turn:
            self._close_engine()
            self._file_lock.release(force=True)

    def _open(self) -> ladybug.Database:
        if self._database is None:
            self._file_lock.acquire()
            self._database = ladybug.Database(self.folder / GRAPH_FILE, max_db_size=MAX_STORE_BYTES)
        return self._database

    def _close_reader(self) -> None:
        if self._reader is not None:
            self._reader.close()
        self._reader = None

    def _close_engine(self) -> None:
        self._close_reader()
        if self._database is not None:
            self._database.close()
        self._database, self._declared = None, False

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except filelock.Timeout:
            raise StoreError(
                f"{self.name} is in use by another graphrec. Wait for it to finish; "
                "to load and serve at the same time, use Neo4j."
            ) from None
        except (RuntimeError, OSError) as error:
            raise StoreError(f"The store in {self.name} failed: {error}") from error
