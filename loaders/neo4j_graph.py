"""Somebody else's Neo4j graph, copied by a TOML file: one that `attach` wrote, or a query for each table."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphrec.errors import InputError
from graphrec.reading import Job, ReadOptions, Source
from graphrec.store.history import AsOf
from graphrec.tables import TABLES, Batch, Rows, utc_now

from .decoding import head_text, show
from .tables.conversion import convert_tables
from .tables.raw_table import Chunk, OnBadRow, RawTable, record_chunks

if TYPE_CHECKING:
    import neo4j

MAX_MAPPING_SIZE = 60_000
_UNKNOWN_LABEL_OR_TYPE = ("01N50", "01N51")
_SETTINGS = ("uri", "username", "database", "mapping")


def recognises(source: Source, options: ReadOptions) -> bool:
    # Only a file that was named may open a connection.
    if source.in_folder:
        return False
    first_setting = r'(\s*#.*\n)*+\s*(\[(tables|names)\]|(uri|username|database|mapping) *= *["\'])'
    return source.filename.endswith(".toml") or bool(re.match(first_setting, head_text(source, options)))


def read(sources: Sequence[Source], job: Job) -> Iterator[Batch]:
    for source in sources:
        given = _parsed(source, job.options)
        job.date(source, AsOf(utc_now(), is_exact=True))
        if "names" in given or "mutual" in given or "interactions" in given:
            yield from _by_names(source.name, given)
            continue
        settings, queries = _mapping(source, given)
        with _connect(source.name, settings) as driver:
            graph = _Graph(driver, settings.get("database"), job)
            # Every query is planned before any is run, so that a mistake in the last costs no wait.
            raw_tables = [
                graph.raw_table(f"{source.name}, {table}", table, query) for table, query in queries.items()
            ]
            for raw in raw_tables:
                yield from convert_tables([raw], job)


def _by_names(name: str, settings: dict[str, Any]) -> Iterator[Batch]:
    from graphrec.store.attached.mapping import site_of
    from graphrec.store.attached.store import AttachedStore
    from graphrec.store.bolt import Bolt

    site = site_of(settings, Path(name))
    with _connect(name, settings) as driver:
        try:
            driver.verify_connectivity()
        except Exception as error:  # the store's message would name the store's password
            raise _failure(name, error) from None
        for table, rows in AttachedStore(site, Bolt(driver, site.uri or name, site.database)).tables(
            lambda _: None
        ):
            if len(rows):
                yield Rows(table, rows)


def _parsed(source: Source, options: ReadOptions) -> dict[str, Any]:
    if len(source.head) > MAX_MAPPING_SIZE:
        raise InputError(f"{source.name} is over the limit of {MAX_MAPPING_SIZE:,} bytes for a mapping file.")
    try:
        return tomllib.loads(head_text(source, options))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source.name} is not valid TOML: {error}.") from None


def _mapping(source: Source, settings: dict[str, Any]) -> tuple[dict[str, str], dict[str, str]]:
    queries = settings.pop("tables", {})
    for key, value in settings.items():
        if key == "password":
            raise InputError(f"{source.name}: keep the password out of the file. Set NEO4J_SOURCE_PASSWORD.")
        if key not in _SETTINGS or not isinstance(value, str):
            raise InputError(
                f"{source.name}: {show(key)} is not a setting with a value in quotes. "
                f"The settings are {', '.join(_SETTINGS)}; queries go under [tables]."
            )
    if isinstance(queries, dict) and "mapping" in settings:
        queries = _included(source.name, settings["mapping"]) | queries
    if not queries or not isinstance(queries, dict):
        raise InputError(
            f'{source.name} has no queries. Add [tables], with follows = "MATCH ... RETURN ...".'
        )
    for table, query in queries.items():
        if table not in TABLES or not isinstance(query, str):
            raise InputError(
                f"{source.name}: {show(table)} under [tables] is not a table with a query in quotes. "
                f"The tables are {', '.join(TABLES)}; settings go above [tables]."
            )
    return settings, queries


def _included(name: str, wanted: str) -> dict[str, str]:
    included = {f.name.removesuffix(".toml"): f for f in (files("graphrec.cypher") / "sources").iterdir()}
    if wanted not in included:
        raise InputError(f"{name}: there is no mapping {show(wanted)}. Included: {', '.join(included)}.")
    return dict(tomllib.loads(included[wanted].read_text("utf-8"))["tables"])


def _connect(name: str, settings: Mapping[str, str]) -> "neo4j.Driver":
    import neo4j  # slow to import

    # Never NEO4J_PASSWORD: that is the store's, and a mapping file can name any server.
    uri, password = settings.get("uri") or os.getenv("NEO4J_SOURCE_URI"), os.getenv("NEO4J_SOURCE_PASSWORD")
    username = settings.get("username") or os.getenv("NEO4J_SOURCE_USERNAME") or "neo4j"
    if not uri:
        raise InputError(f'{name} names no server. Add uri = "bolt://HOST:7687" or set NEO4J_SOURCE_URI.')
    if "@" in uri:
        raise InputError(f"{name}: keep the password out of the address. Set NEO4J_SOURCE_PASSWORD.")
    try:
        return neo4j.GraphDatabase.driver(
            uri,
            auth=(username, password) if password else None,
            connection_timeout=5,
            telemetry_disabled=True,
            warn_notification_severity="OFF",
        )
    except (neo4j.exceptions.DriverError, ValueError):
        raise InputError(f"{name}: {show(uri)} is not a Neo4j address such as bolt://HOST:7687.") from None


class _Graph:
    def __init__(self, driver: "neo4j.Driver", database: str | None, job: Job) -> None:
        self._driver, self._database, self._job = driver, database, job

    def raw_table(self, name: str, table: str, query: str) -> RawTable:
        with self._reading(name) as transaction:
            plan = transaction.run(f"EXPLAIN {query}")
            header, summary = plan.keys(), plan.consume()
        if summary.query_type != "r":
            raise InputError(
                f"{name}: the query would write, and this graph is only read. Use MATCH and RETURN."
            )
        for status in summary.gql_status_objects:
            if status.gql_status in _UNKNOWN_LABEL_OR_TYPE:
                self._job.notice(f"{name}: Neo4j said: {status.status_description}")
        return RawTable(name, header, partial(self._chunks, name, query), TABLES[table])

    def _chunks(self, name: str, query: str, bad: OnBadRow) -> Iterator[Chunk]:
        with self._reading(name) as transaction:
            result = transaction.run(query)
            header = result.keys()
            rows = (dict(zip(header, map(_native, record), strict=True)) for record in result)
            yield from record_chunks(name, enumerate(rows, 1))

    @contextmanager
    def _reading(self, name: str) -> Iterator["neo4j.Transaction"]:
        from neo4j import READ_ACCESS, exceptions

        settings: dict[str, Any] = {"database": self._database, "default_access_mode": READ_ACCESS}
        try:
            with self._driver.session(**settings, fetch_size=10_000) as session:
                transaction = session.begin_transaction()
                try:
                    yield transaction
                finally:
                    transaction.close()  # rolls back
        except (exceptions.Neo4jError, exceptions.DriverError, ValueError) as error:
            raise _failure(name, error) from None


def _failure(name: str, error: Exception) -> InputError:
    from neo4j import exceptions

    if isinstance(error, exceptions.AuthError):
        return InputError(
            f"{name}: the server refused the login. Check NEO4J_SOURCE_PASSWORD and the username."
        )
    if isinstance(error, exceptions.Neo4jError):
        cause = str(error.message).partition("\n")[0]
        return InputError(f"{name}: Neo4j said: {cause[:300]}. Correct the mapping file.")
    cause = str(error).partition("\n")[0]
    return InputError(f"{name}: no answer from Neo4j ({cause}). Check that it runs there.")


def _native(value: Any) -> Any:
    if type(value) is str or type(value) is int:
        return value
    if hasattr(value, "to_native"):
        return value.to_native()
    return dict(value) if isinstance(value, Mapping) else value
