"""The Neo4j store, through the official driver."""

import hashlib
import logging
import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import neo4j
import platformdirs
import pyarrow as pa
from neo4j import exceptions

from graphrec.errors import StoreError
from graphrec.progress import Advance
from graphrec.store.base import LOCK_WAIT_SECONDS, Change, Columns, Marker, Store, Write
from graphrec.store.statements import schema_statements, statement
from graphrec.tables import COUNT, TEXT, TEXTS, TIME

ROWS_PER_TRANSACTION = 10_000
Runs = list[tuple[str, dict[str, Any]]]
_MARKER = {"format": COUNT, "revision": TEXT, "unfinished": TEXTS}

# Or Python would print the driver's warnings, ahead of the one line that says what to do.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Neo4jStore(Store):
    is_atomic = False

    def __init__(self, driver: neo4j.Driver, name: str, database: str | None, owns_driver: bool) -> None:
        self.name = name
        self._driver, self._database, self._owns_driver = driver, database, owns_driver
        self._writer = ""

    @classmethod
    def at(cls, address: str, auth: tuple[str, str] | None, database: str | None) -> "Neo4jStore":
        if "@" in address:
            raise StoreError("Leave the password out of the address. Set NEO4J_USERNAME and NEO4J_PASSWORD.")
        if auth is None and "NEO4J_PASSWORD" in os.environ:
            auth = (os.environ.get("NEO4J_USERNAME", "neo4j"), os.environ["NEO4J_PASSWORD"])
        try:
            driver = neo4j.GraphDatabase.driver(
                address, auth=auth, connection_timeout=5, liveness_check_timeout=1, telemetry_disabled=True
            )
        except (exceptions.DriverError, ValueError) as error:
            raise StoreError(
                f"{address} is no Neo4j address such as bolt://localhost:7687: {error}"
            ) from None
        return cls(driver, address, database or os.environ.get("NEO4J_DATABASE"), owns_driver=True)

    @cached_property
    def index_home(self) -> Path:
        """One for each database, however its address is spelt, so that `forget` finds the index."""
        identity = self.read("neo4j/identity", {"id": TEXT})["id"][0].as_py()
        return platformdirs.user_cache_path("graphrec") / hashlib.sha256(identity.encode()).hexdigest()[:16]

    def read(self, name: str, columns: Columns, **parameters: object) -> pa.Table:
        aware = {k: v.replace(tzinfo=UTC) if isinstance(v, datetime) else v for k, v in parameters.items()}
        with self._errors(), self._session(default_access_mode=neo4j.READ_ACCESS) as session:
            records = list(session.run(statement(name), aware))
        values = zip(*records, strict=True) if records else [()] * len(columns)
        arrays = {}
        for (column, kind), cells in zip(columns.items(), values, strict=True):
            try:
                arrays[column] = pa.array(map(_native_time, cells) if kind == TIME else cells, kind)
            except (pa.ArrowException, TypeError) as error:
                raise StoreError(
                    f"A `{column}` in {self.name} is not of type {kind} ({error}). Correct it in Neo4j."
                ) from None
        return pa.table(arrays)

    def marker(self) -> Marker | None:
        if marker := self._checked(self.read("neo4j/marker/read", _MARKER)):
            return marker
        labels = self.read("neo4j/foreign", {"label": TEXT})["label"].to_pylist()
        # Read again: those may be the nodes of a first load that has just begun.
        if (marker := self._checked(self.read("neo4j/marker/read", _MARKER))) or not labels:
            return marker
        raise StoreError(
            f"{self.name} has {', '.join(labels)} nodes that graphrec did not write, "
            "so it is left alone. Copy it with a mapping file: `graphrec load MAPPING.toml --db FOLDER`."
        )

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._errors(), self._session() as session:
            if self.marker() is None:
                for declaration in schema_statements("neo4j"):
                    session.run(declaration).consume()
                session.run(statement("neo4j/lock")).consume()
            # A lock that is waited for has no time limit of its own, so try it under one first.
            session.run(neo4j.Query(statement("neo4j/lock"), timeout=LOCK_WAIT_SECONDS)).consume()
            # The server frees the lock when the connection ends, so a killed load leaves none behind.
            holder = session.begin_transaction(metadata={"graphrec": "writer"}, timeout=0)
            try:
                holder.run(statement("neo4j/lock")).consume()
                self._claim()
                yield
            finally:
                with suppress(exceptions.DriverError, exceptions.Neo4jError):
                    holder.close()

    def apply(self, change: Change, advance: Advance) -> None:
        writes, during, after = change.writes, change.during, change.after
        # As many as fit share the last transaction, which makes a small load all or nothing.
        cut = next(at for at in range(len(writes) + 1) if sum(map(len, writes[at:])) <= ROWS_PER_TRANSACTION)
        with self._errors():
            self._apply_in_steps(writes[:cut], during, advance)
            try:
                self._commit([run for write in writes[cut:] for run in _runs(write)] + _marking(after))
                advance(sum(map(len, writes[cut:])))
            except MemoryError:
                self._apply_in_steps(writes[cut:], during, advance)
                self._commit(_marking(after))

    def is_being_written(self) -> bool:
        with self._errors(), self._session() as session:
            return bool(list(session.run(statement("neo4j/writers"))))

    def close(self) -> None:
        if self._owns_driver:
            self._driver.close()

    def _claim(self) -> None:
        """Waits out a killed writer's last commit, and bars a writer whose lock broke with its connection."""
        self._writer = uuid.uuid4().hex
        with self._session() as session:
            session.run(statement("neo4j/claim"), writer=self._writer).consume()

    def _apply_in_steps(self, writes: Sequence[Write], during: Marker, advance: Advance) -> None:
        if writes:
            self._commit(_marking(during))
        for write in writes:
            self._apply_in_batches(write, ROWS_PER_TRANSACTION, advance)

    def _apply_in_batches(self, write: Write, size: int, advance: Advance) -> None:
        for start in range(0, len(write), size):
            batch = write if write.rows is None else replace(write, rows=write.rows.slice(start, size))
            try:
                self._commit(_runs(batch))
                advance(len(batch))
            except MemoryError:
                if len(batch) == 1:
                    raise StoreError(f"{self.name} ran out of memory. Give Neo4j a larger heap.") from None
                self._apply_in_batches(batch, len(batch) // 2, advance)

    def _commit(self, runs: Runs) -> None:
        writer = self._writer

        def work(transaction: neo4j.ManagedTransaction) -> None:
            try:
                if transaction.run(statement("neo4j/claimant")).value() != [writer]:
                    raise StoreError(f"Another graphrec took over {self.name}. Run this again when it ends.")
                for name, parameters in runs:
                    transaction.run(statement(name), parameters).consume()
            except exceptions.TransientError as error:
                # Classed as transient, so the driver would retry the same oversized batch.
                if "Memory" in (error.code or ""):
                    raise MemoryError from error
                raise

        with self._session(max_transaction_retry_time=LOCK_WAIT_SECONDS) as session:
            session.execute_write(work)

    def _session(self, **settings: Any) -> neo4j.Session:
        return self._driver.session(
            database=self._database, fetch_size=-1, notifications_min_severity="OFF", **settings
        )

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except exceptions.AuthError:
            raise StoreError(
                f"{self.name} refused the user name or password. Set NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from None
        except exceptions.Neo4jError as error:
            if any(cause in (error.code or "") for cause in ("LockClientStopped", "TimedOutClient")):
                raise StoreError(
                    f"Another graphrec is writing to {self.name}. Try again when it ends."
                ) from None
            said = " ".join(str(error.message).split()).rstrip(".")
            raise StoreError(
                f"Neo4j at {self.name} says: {said}. See to that, then run this again."
            ) from error
        except exceptions.DriverError as error:
            raise StoreError(
                f"Cannot reach Neo4j at {self.name}. Start it or check --db, then run this again."
            ) from error


def _marking(marker: Marker) -> Runs:
    return [("neo4j/marker/write", asdict(marker))]


def _runs(write: Write) -> Runs:
    parameters = {} if write.rows is None else {"rows": _records(write.rows)}
    return [(f"neo4j/{name}", parameters) for name in write.statements]


def _records(rows: pa.Table) -> list[dict[str, Any]]:
    filled = {name: rows[name] for name in rows.column_names if rows[name].null_count < len(rows)}
    columns = [
        [cell and cell.replace(tzinfo=UTC) for cell in column.to_pylist()]
        if column.type == TIME
        else column.to_pylist()
        for column in filled.values()
    ]
    return [dict(zip(filled, cells, strict=True)) for cells in zip(*columns, strict=True)]


def _native_time(value: Any) -> Any:
    """Other clients may have written a date, or a time in any zone."""
    if isinstance(value, neo4j.time.Date):
        return datetime(value.year, value.month, value.day)
    return value.to_native() if isinstance(value, neo4j.time.DateTime) else value
