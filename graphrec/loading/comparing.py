"""Compares one table's staged rows with the stored ones.

For a table T this leaves, in staging: `T_old`, the stored rows concerned; `T_new`, the staged rows as they
will be stored; and `T_added`, `T_changed` and `T_removed`.
"""

import pyarrow as pa

from graphrec.loading.staging import Staging, quoted, same
from graphrec.loading.summary import TableChange
from graphrec.store import Store
from graphrec.store.derived_links import TWEET_TEXTS
from graphrec.tables import MAX_COUNT, UNCONFIRMED, Table

# Among duplicate rows the last value that is not empty wins, except in these columns.
_COMBINED = {
    ("interactions", "count"): f'least(sum(coalesce("count", 1)), {MAX_COUNT})::BIGINT',
    ("impressions", "clicked"): "bool_or(clicked)",
    ("user_tags", "weight"): "max(weight)",  # `#Jazz` once must not undo `jazz` ten times
}


def compare(s: Staging, store: Store | None, table: Table, synced: bool, spared: str = "false") -> None:
    """`spared` is a condition on the stored rows `o` that a sync leaves alone."""
    name, identity = table.name, quoted(table.identity)
    removals = s.removals.get(name, {})
    s.keep(f"{name}_old", _stored(s, store, table, synced) if store else table.schema.empty_table())
    if table.told_apart_by:  # format 2 and attached graphs can hold equal ones
        s.run(
            f"""CREATE OR REPLACE TABLE {name}_old AS SELECT {quoted(table.columns)} FROM (
                SELECT {identity} {_combined(name, table.values)} FROM (SELECT *, 0 AS seq FROM {name}_old)
                GROUP BY {identity})"""
        )
    supplied = [
        c for c in table.values if c in s.supplied.get(name, ()) or (name, c) == ("interactions", "count")
    ]
    merged = ", ".join(f'{_merged(table, c, c in supplied, synced)} AS "{c}"' for c in table.columns)
    given = (
        f"SELECT {identity}, max(seq) AS seq {_combined(name, supplied)} FROM {name}_in GROUP BY {identity}"
    )
    s.run(
        f"""CREATE TABLE {name}_new AS SELECT {merged}, o."{table.key[0]}" IS NULL AS is_new
        FROM ({given}) i LEFT JOIN {name}_old o ON {same(table.identity, "i", "o")}"""
    )
    if name in s.presumed:
        filled = ", ".join(f'"{c}" = coalesce(n."{c}", p."{c}")' for c in table.values)
        given = f"SELECT {identity} {_combined(name, table.values)} FROM {name}_presumed GROUP BY {identity}"
        s.run(f"UPDATE {name}_new n SET {filled} FROM ({given}) p WHERE {same(table.identity, 'n', 'p')}")
    s.run(f"CREATE VIEW {name}_added AS SELECT * EXCLUDE is_new FROM {name}_new WHERE is_new")
    find_changed(s, name)
    to_remove = [
        f"SELECT o.* FROM {name}_old o SEMI JOIN {t} USING ({quoted(c)})" for c, t in removals.items()
    ]
    to_remove.append(f"FROM {name}_old o WHERE {synced} AND NOT ({spared})")
    s.run(
        f"""CREATE TABLE {name}_removed AS SELECT o.* FROM ({" UNION ".join(to_remove)}) o
        ANTI JOIN {name}_new i ON {same(table.identity, "i", "o")}"""
    )


def find_changed(s: Staging, name: str) -> None:
    s.run(
        f"""CREATE OR REPLACE TABLE {name}_changed AS
        SELECT * EXCLUDE is_new FROM {name}_new WHERE NOT is_new EXCEPT FROM {name}_old"""
    )


def counted(s: Staging, name: str) -> TableChange:
    added, changed, removed, kept = (s.count(f"{name}_{p}") for p in ("added", "changed", "removed", "new"))
    return TableChange(added, changed, kept - added - changed, removed)


def _stored(s: Staging, store: Store, table: Table, synced: bool) -> pa.Table:
    if synced:
        return store.rows(table.name)
    first, sources = table.key[0], [f"{table.name}_in"]
    for columns, removal in s.removals.get(table.name, {}).items():
        if first not in columns:
            authors = s.column(f"SELECT DISTINCT author FROM {removal}")
            s.keep(f"{removal}_ids", store.read_by_id("tables/tweets_of", TWEET_TEXTS, authors))
        sources.append(removal if first in columns else f"{removal}_ids")
    wanted = " UNION ALL ".join(f'SELECT "{first}" FROM {source}' for source in sources)
    return store.rows(table.name, s.column(f"SELECT DISTINCT * FROM ({wanted})"))


def _combined(table: str, columns: list[str] | tuple[str, ...]) -> str:
    each = (
        _COMBINED.get((table, column), f'arg_max("{column}", seq)') + f' AS "{column}"' for column in columns
    )
    return "".join(f", {column}" for column in each)


def _merged(table: Table, column: str, supplied: bool, synced: bool) -> str:
    new, old = f'i."{column}"', f'o."{column}"'
    if column in table.identity:
        return new
    if (table.name, column) == ("follows", "key"):
        old = f"nullif({old}, '{UNCONFIRMED}')"
    if not supplied or column == "attributes":  # see `attribute_cells.py`
        return old
    if (table.name, column) == ("impressions", "clicked"):  # data from before a click cannot take it back
        return f"coalesce({new} OR {old}, {new}, {old})"
    # A row that is only referred to (`seq` below 0) keeps its stored values, opt-outs included.
    merged = f"CASE WHEN i.seq < 0 THEN {old} ELSE {new} END" if synced else f"coalesce({new}, {old})"
    return f"nullif({merged}, '')" if column == "handle" else merged
