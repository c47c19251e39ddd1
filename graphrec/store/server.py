"""The Neo4j store, through the official driver."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

import neo4j
import platformdirs
import pyarrow as pa
from neo4j import exceptions

from graphrec.errors import StoreError
from graphrec.progress import Advance
from graphrec.store.base import LOCK_WAIT_SECONDS, Columns, Marker, Store, Write
from graphrec.store.statements import schema_statements, statement
from graphrec.tables import TEXT, TIME

ROWS_PER_TRANSACTION = 10_000
Runs = list[tuple[str, dict[str, Any]]]


class Neo4jStore(Store):
    def __init__(self, driver: neo4j.Driver, name: str, database: str | None, owns_driver: bool) -> None:
        self.name = name
        self._driver, self._database, self._owns_driver = driver, database, owns_driver
        place = hashlib.sha256(f"{name}/{database}".encode()).hexdigest()[:16]
        self.index_home = platformdirs.user_cache_path("graphrec") / place

    @classmethod
    def at(cls, address: str, auth: tuple[str, str] | None, database: str | None) -> "Neo4jStore":
        if "@" in urlsplit(address).netloc:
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
        marker = self._stored_marker()
        if marker is None and (labels := self.read("neo4j/foreign", {"label": TEXT})["label"].to_pylist()):
            raise StoreError(
                f"{self.name} has {', '.join(labels)} nodes that graphrec did not write, "
                "so it is left alone. Copy it with a mapping file: `graphrec load MAPPING.toml --db FOLDER`."
            )
        return marker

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
                yield
            finally:
                with suppress(exceptions.DriverError, exceptions.Neo4jError):
                    holder.close()

    def apply(self, writes: Sequence[Write], marker: Marker, advance: Advance) -> None:
        finish: Runs = [("marker/write", asdict(marker))]
        with self._errors():
            if (total := sum(map(len, writes))) <= ROWS_PER_TRANSACTION:
                with suppress(MemoryError):
                    self._commit([run for write in writes for run in _runs(write)] + finish)
                    return advance(total)
            self._commit([("marker/write", asdict(replace(self.marker() or Marker.new(), loading=True)))])
            for write in writes:
                self._apply_in_batches(write, ROWS_PER_TRANSACTION, advance)
            return self._commit(finish)

    def is_being_written(self) -> bool:
        with self._errors(), self._session() as session:
            return bool(list(session.run(statement("neo4j/writers"))))

    def close(self) -> None:
        if self._owns_driver:
            self._driver.close()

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
        def work(transaction: neo4j.ManagedTransaction) -> None:
            try:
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
            raise StoreError(f"Neo4j at {self.name} says: {error.message}") from error
        except exceptions.DriverError as error:
            raise StoreError(
                f"Cannot reach Neo4j at {self.name}. Start it or check --db, then run this again."
            ) from error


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
