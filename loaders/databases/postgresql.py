"""Reads a query for each table from one read-only snapshot of a PostgreSQL database."""

import os
import re
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from graphrec.errors import InputError
from graphrec.extras import require
from graphrec.files.scratch import scratch
from graphrec.reading import Job, Source
from graphrec.store.history import AsOf
from graphrec.tables import TABLES, Batch, naive_utc, utc_now

from ..decoding import show
from ..tables.conversion import convert_tables
from ..tables.mapping.names import needed_columns, positions_named
from ..tables.raw_table import Chunk, OnBadRow, RawTable
from .source_file import POSTGRESQL

if TYPE_CHECKING:
    from adbc_driver_manager.dbapi import Cursor

CONNECT_SECONDS = 10
# A standby's data is only as new as the last transaction that it has replayed.
_MOMENT = "SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_xact_replay_timestamp() ELSE now() END"
_BEGIN = (
    "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
    "SET LOCAL row_security = off",  # so a policy that would hide rows, such as blocks, is an error
)
_ADVICE = {
    "42601": "Give one SELECT statement",  # a syntax error, as which a write shows inside a subquery
    "42501": "Let the role read every row of the columns that the query names",
}


def read(source: Source, uri: str, queries: Mapping[str, str], job: Job) -> Iterator[Batch]:
    """Rows wait in scratch files, so that the snapshot ends early and a table can be read twice."""
    places = {table: f"{source.name}, {table}" for table in queries}
    try:
        with scratch() as folder:
            with _snapshot(source, uri, job) as cursor:
                # Every query is planned before any is run, so that a mistake in the last costs no wait.
                attributes = job.options.attributes
                planned = {t: _plan(cursor, places[t], t, queries[t], attributes) for t in queries}
                for table, (statement, schema) in planned.items():
                    with (
                        pa.ipc.new_stream(str(folder / table), schema) as file,
                        closing(_batches(cursor, places[table], statement)) as batches,
                    ):
                        for batch in batches:
                            file.write(batch)
            for table, (_, schema) in planned.items():
                raw = RawTable(places[table], schema.names, partial(_chunks, folder / table), TABLES[table])
                yield from convert_tables([raw], job)
    except OSError as error:
        raise InputError(
            f"{source.name}: no room for the rows ({error}). Free some disk, or set TMPDIR."
        ) from None


@contextmanager
def _snapshot(source: Source, uri: str, job: Job) -> Iterator["Cursor"]:
    """Dates the source. The transaction is never committed, and ends with the connection."""
    require("adbc_driver_postgresql", "postgres")
    from adbc_driver_postgresql import dbapi

    if "connect_timeout" not in uri and "PGCONNECT_TIMEOUT" not in os.environ:  # libpq would wait for ever
        uri += f"{'&' if '?' in uri else '?'}connect_timeout={CONNECT_SECONDS}"
    with _as_input_errors(source.name, f"Check the address and the login. {POSTGRESQL.password_advice}"):
        connection = dbapi.connect(uri, autocommit=True)  # or the driver would begin its own transaction
    with connection, connection.cursor() as cursor:
        with _as_input_errors(source.name):
            cursor.execute(_MOMENT)  # before the snapshot, which so holds all that is older
            moment = cursor.fetch_arrow_table()[0][0].as_py()
            for statement in _BEGIN:
                cursor.execute(statement)
        if moment:  # a server's clock may be ahead, and a date in the future would turn events away
            job.date(source, AsOf(min(naive_utc(moment), utc_now()), is_exact=True))
        yield cursor


def _plan(
    cursor: "Cursor", place: str, table: str, query: str, attributes: Sequence[str]
) -> tuple[str, pa.Schema]:
    """The statement to run and its columns. As a subquery, a query can neither write nor commit."""
    rows = f"(\n{query.strip().rstrip(';')}\n) AS source"
    with _as_input_errors(place):
        columns = cursor.adbc_execute_schema(f"SELECT * FROM {rows}")
        _check_columns(place, table, columns.names, attributes if table == "users" else ())
        if "user" in columns.names:
            cursor.execute(f'SELECT pg_typeof((SELECT "user" FROM {rows} LIMIT 0))::text')
            if cursor.fetch_arrow_table()[0][0].as_py() == "name":
                raise InputError(f'{place}: without quotes, user is PostgreSQL\'s own login. Write "user".')
        statement = f"SELECT {', '.join(map(_readable, columns))} FROM {rows}"
        cursor.execute(f"{statement} LIMIT 0")  # checks the role's privileges too
        return statement, cursor.fetch_arrow_table().schema


def _check_columns(place: str, table: str, header: Sequence[str], attributes: Sequence[str]) -> None:
    """A query's columns must be the table's own: a mistyped privacy flag would otherwise hide nobody."""
    known = [column for column in TABLES[table].columns if column != "attributes"]
    kept = {header[at] for name in attributes for at in positions_named(name, header)}
    for column in header:
        if column not in known and column not in kept:
            raise InputError(
                f"{place}: {table} has no column {show(column)}. "
                f"Leave it out, or name it with AS as one of {', '.join(known)}."
                + " To keep it for rules, name it with --attribute."
                * (table == "users")
            )
        if header.count(column) > 1:
            raise InputError(f"{place}: two columns are called {show(column)}. Leave one out.")
    if missing := [column for column in needed_columns(TABLES[table]) if column not in header]:
        raise InputError(f"{place}: {table} needs {' and '.join(missing)}, which the query does not return.")


def _readable(column: pa.Field) -> str:
    """The column in a type that the conversion knows. The driver gives citext and the like as bytes."""
    name, kind = '"{}"'.format(column.name.replace('"', '""')), column.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return f"CASE WHEN isfinite({name}) THEN {name} END AS {name}"  # Arrow has no `infinity`
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind):
        return name
    if getattr(kind, "extension_name", None) == "arrow.json":
        return f"{name} #>> '{{}}' AS {name}"  # a string loses its quotes, and JSON's null is NULL
    return f"{name}::text[]" if pa.types.is_list(kind) else f"{name}::text"


def _batches(cursor: "Cursor", place: str, statement: str) -> Generator[pa.RecordBatch, None, None]:
    with _as_input_errors(place):
        cursor.execute(statement)
        yield from cursor.fetch_record_batch()


def _chunks(file: Path, bad: OnBadRow) -> Iterator[Chunk]:
    first = 1
    with pa.OSFile(str(file)) as stream:
        for batch in filter(len, pa.ipc.open_stream(stream)):
            yield Chunk(batch.schema.names, batch.columns, range(first, first + len(batch)))
            first += len(batch)


@contextmanager
def _as_input_errors(place: str, advice: str = "Nothing was stored") -> Iterator[None]:
    from adbc_driver_manager import Error

    try:
        yield
    except (Error, OSError, pa.ArrowException) as error:  # Arrow raises those that come between rows
        first_line = str(error).strip().partition("\n")[0]
        cause = re.sub(r"^(\w+: )?(\[libpq\] )?(.*?(ERROR|FATAL):  )?", "", first_line)[:300].rstrip(".")
        advice = _ADVICE.get(getattr(error, "sqlstate", ""), advice)
        raise InputError(f"{place}: cannot read from PostgreSQL: {cause}. {advice}.") from None
