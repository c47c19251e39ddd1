"""Gathers a whole load in a scratch DuckDB, so that nothing is written until all of it is known good."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphrec.attributes import as_cell, checked_cell
from graphrec.errors import InputError
from graphrec.files.scratch import scratch
from graphrec.store.derived_links import map_distinct, with_canonical_ids
from graphrec.store.limits import memory_share
from graphrec.tables import (
    MAX_COUNT,
    MAX_ID_LENGTH,
    MAX_WEIGHT,
    TABLES,
    TEXT,
    TEXTS,
    TIME,
    Batch,
    Removal,
    Rows,
    Table,
)
from graphrec.text import normalise_tag

MEMORY_BYTES = 2**31  # beyond it DuckDB spills to the scratch folder


def quoted(columns: Iterable[str]) -> str:
    return ", ".join(f'"{column}"' for column in columns)


def same(columns: Iterable[str], a: str, b: str) -> str:
    """A join condition under which empty equals empty."""
    return " AND ".join(f'{a}."{column}" IS NOT DISTINCT FROM {b}."{column}"' for column in columns)


class Staging:
    """For each table T, `T_in` holds the rows as they came, numbered by `seq`.

    Names in its SQL come from `TABLES`, never from the input.
    """

    def __init__(self, db: duckdb.DuckDBPyConnection, folder: Path) -> None:
        self.db, self._folder = db, folder
        self.supplied: dict[str, set[str]] = {}
        """The columns that the input has, for each table it has."""
        self.removals: dict[str, dict[tuple[str, ...], str]] = {}
        """For each table and set of columns, the staged table of their values."""
        self.present: set[str] = set()
        self.presumed: set[str] = set()
        self.attributes: set[str] = set()
        """The attributes that the input names, even if only with empty values."""
        self.has_all_attributes = False
        self._seq = 0

    def add(self, batch: Batch) -> None:
        table = _known_table(batch)
        data = _normalised(_typed(table, batch))
        if isinstance(batch, Rows) and "attributes" in data.column_names:
            data = _replaced(data, "attributes", self._attribute_cells(data["attributes"], batch))
        data = data.append_column("seq", pa.array(np.arange(len(data), dtype=np.int64) + self._seq))
        self._seq += len(data)
        self.declare(table.name)
        if isinstance(batch, Rows) and batch.presumed:
            target = f"{table.name}_presumed"
            self.run(f"CREATE TABLE IF NOT EXISTS {target} AS FROM {table.name}_in LIMIT 0")
            self.presumed.add(table.name)
        elif isinstance(batch, Rows):
            self.supplied.setdefault(table.name, set()).update(batch.data.column_names)
            target = f"{table.name}_in"
        else:
            columns = tuple(sorted(set(batch.data.column_names) - {"when"}))
            if "when" not in data.column_names:
                data = data.append_column("when", pa.nulls(len(data), TIME))
            data = data.append_column("unfollows", pa.repeat(batch.unfollows, len(data)))
            known = self.removals.setdefault(table.name, {})
            if columns not in known:
                known[columns] = f"{table.name}_removal_{len(known)}"
                self.keep(known[columns], data.slice(0, 0))
            target = known[columns]
        self.run(f"INSERT INTO {target} BY NAME FROM data", data=data)

    def _attribute_cells(self, cells: pa.ChunkedArray, batch: Rows) -> pa.Array:
        """As they are stored. Notes the attributes that they name."""

        def stored(cell: str) -> str | None:
            given = checked_cell(cell)
            self.attributes.update(() if batch.presumed else given)
            return as_cell(given)

        self.has_all_attributes |= batch.has_all_attributes
        try:
            return map_distinct(cells, stored, TEXT)
        except ValueError as error:
            raise InputError(f"A cell of `attributes` in `users` {error}.") from None

    def digests(self, sync: bool) -> tuple[str, ...]:
        """A hash of each table's rows, in any order, by which a rerun of an interrupted load is known."""
        entries = []
        for table in sorted(self.present - {"forgotten"}):
            sums = [
                self.table(f"SELECT sum(hash(*COLUMNS(* EXCLUDE seq)))::TEXT FROM {rows}")[0][0].as_py()
                for rows in (f"{table}_in", *self.removals.get(table, {}).values())
            ]
            entries.append(f"{table}:{hashlib.sha256(repr((sync, sums)).encode()).hexdigest()[:16]}")
        return tuple(entries)

    def declare(self, table: str) -> None:
        if table not in self.present:
            self.present.add(table)
            schema = TABLES[table].schema.append(pa.field("seq", pa.int64()))
            self.keep(f"{table}_in", schema.empty_table())

    def keep(self, name: str, data: pa.Table) -> None:
        self.run(f"CREATE OR REPLACE TABLE {name} AS FROM data", data=data)

    def run(self, sql: str, **tables: pa.Table) -> None:
        for name, data in tables.items():
            self.db.register(name, data)
        self.db.execute(sql)
        for name in tables:
            self.db.unregister(name)

    def table(self, sql: str) -> pa.Table:
        return self.db.sql(sql).to_arrow_table()

    def save(self, name: str, sql: str) -> Path:
        """As Parquet, for rows that must outlast the database but are seldom needed."""
        self.db.sql(sql).write_parquet(str(file := self._folder / f"{name}.parquet"))
        return file

    def column(self, sql: str) -> pa.Array:
        return self.table(sql).column(0).combine_chunks()

    def count(self, rows: str) -> int:
        return int(self.db.execute(f"SELECT count(*) FROM {rows}").fetchall()[0][0])

    def delete(self, sql: str) -> int:
        return int(self.db.execute(f"DELETE FROM {sql}").fetchall()[0][0])


@contextmanager
def staged(batches: Iterable[Batch]) -> Iterator[Staging]:
    with ExitStack() as cleanup:
        try:
            spill = cleanup.enter_context(scratch())
        except OSError as error:
            raise _no_room(error) from None
        settings: dict[str, Any] = {
            "temp_directory": str(spill),
            "memory_limit": f"{min(memory_share() or MEMORY_BYTES, MEMORY_BYTES)}B",
            "python_enable_replacements": False,
            "preserve_insertion_order": False,
        }
        try:
            staging = Staging(cleanup.enter_context(duckdb.connect(config=settings)), spill)
            staging.run("SET enable_progress_bar = false")
            for batch in batches:
                staging.add(batch)
            yield staging
        except (duckdb.IOException, duckdb.OutOfMemoryException, MemoryError) as error:
            raise _no_room(error) from error


def _no_room(error: Exception) -> InputError:
    cause = str(error).partition("\n")[0] or "out of memory"
    return InputError(f"No room to prepare the load ({cause}). Free some memory or disk, or set TMPDIR.")


def _known_table(batch: Batch) -> Table:
    if batch.table not in TABLES:
        raise InputError(f"There is no table `{batch.table}`. The tables are {', '.join(TABLES)}.")
    return TABLES[batch.table]


def _typed(table: Table, batch: Batch) -> pa.Table:
    """Loaders name file and line; this guards the store against those that do not check."""
    names = batch.data.column_names
    known = table.columns | ({"when": TIME} if isinstance(batch, Removal) else {})
    if unknown := set(names) - set(known):
        raise InputError(f"`{table.name}` has no column `{min(unknown)}`.")
    try:
        data = with_canonical_ids(
            table.name, batch.data.cast(pa.schema({name: known[name] for name in names}))
        )
    except pa.ArrowException as error:
        raise InputError(f"A value in `{table.name}` has the wrong type: {error}") from None
    by_author = table.name == "tweets" and "id" not in names and "author" in names
    for name in table.required if isinstance(batch, Rows) else ("author",) if by_author else table.key[:1]:
        if name not in names or (name != "text" and data[name].null_count):
            raise InputError(f"Every row of `{table.name}` needs `{name}`.")
    for name in {*table.key, *table.people} & set(names):
        lengths = pc.min_max(pc.utf8_length(data[name])).as_py()
        if lengths["min"] == 0 or (lengths["max"] or 0) > MAX_ID_LENGTH:
            raise InputError(f"`{name}` in `{table.name}` must have 1 to {MAX_ID_LENGTH} characters.")
    if "weight" in names and not _are_within(data["weight"], int(MAX_WEIGHT)):
        raise InputError(f"A `weight` in `user_tags` must be a number from 0 to {MAX_WEIGHT:g}.")
    if "count" in names and not _are_within(data["count"], MAX_COUNT):
        raise InputError(f"A `count` in `interactions` must be a whole number from 0 to {MAX_COUNT:,}.")
    return data


def _are_within(column: pa.ChunkedArray, most: int) -> bool:
    usable = pc.and_(pc.greater_equal(column, 0), pc.less_equal(column, most))
    return bool(pc.all(usable, min_count=0).as_py())


def _normalised(data: pa.Table) -> pa.Table:
    if "tag" in data.column_names:
        data = _replaced(data, "tag", map_distinct(data["tag"], normalise_tag, TEXT))
        data = data.filter(pc.not_equal(data["tag"], ""))
    if "tags" in data.column_names:
        lists = (
            sorted({*map(normalise_tag, filter(None, tags or ()))} - {""})
            for tags in data["tags"].to_pylist()
        )
        data = _replaced(data, "tags", pa.array((tags or None for tags in lists), TEXTS))
    return data


def _replaced(data: pa.Table, name: str, column: pa.Array) -> pa.Table:
    return data.set_column(data.column_names.index(name), name, column)
