"""Loading a folder of tables, beside each engine's bare bulk path for the same rows.

    python benchmarks/loading.py TABLES [NEO4J_ADDRESS]

Both sides start from the same CSV or Parquet files and end with a closed store, in a warm process.
The bare path checks nothing and merges nothing: it reads the files with PyArrow, takes the distinct
ids, and writes with `COPY` (embedded) or batches of `UNWIND ... CREATE` (Neo4j).
The Neo4j database must be empty, and is left with the tables loaded.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import ladybug
import neo4j
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

import graphrec
from graphrec.store.neo4j_store import ROWS_PER_TRANSACTION
from graphrec.tables import TABLES, Rows

REPEATS = 2  # embedded only; the best counts
WARM_UP_ROWS = 50_000
KEYS = {"User": "id", "Tag": "name", "List": "id"}
# For each table: the relationship, and the column and label at each of its ends.
LINKS = {
    "follows": ("FOLLOWS", {"follower": "User", "followee": "User"}),
    "user_tags": ("TAGGED", {"user": "User", "tag": "Tag"}),
    "list_members": ("MEMBER_OF", {"user": "User", "list": "List"}),
}


def measure(tables: Path, neo4j_address: str | None) -> list[tuple[str, float, float]]:
    """A label, our seconds and the bare path's seconds, for each engine."""
    files = {name: path for name in LINKS for path in tables.glob(f"{name}.*")}
    _in_new_folder(_warm_up, files)
    rounds = [(_in_new_folder(_ours, files), _in_new_folder(_bare_embedded, files)) for _ in range(REPEATS)]
    ours, bare = map(min, zip(*rounds, strict=True))
    results = [("load, embedded", ours, bare)]
    if neo4j_address:
        results.append(("load, Neo4j", *_on_neo4j(files, neo4j_address)))
    return results


Loader = Callable[[dict[str, Path], str], None]


def _timed(load: Loader, files: dict[str, Path], db: str) -> float:
    start = time.perf_counter()
    load(files, db)
    return time.perf_counter() - start


def _in_new_folder(load: Loader, files: dict[str, Path]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return _timed(load, files, folder)


def _on_neo4j(files: dict[str, Path], address: str) -> tuple[float, float]:
    with _driver(address) as driver, driver.session(database=os.environ.get("NEO4J_DATABASE")) as session:
        if session.run("MATCH (n) RETURN n LIMIT 1").single():
            raise SystemExit(f"The benchmark deletes what is in {address}. Give it an empty database.")

        def timed_and_undone(load: Loader) -> float:
            seconds = _timed(load, files, address)
            session.run("MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS OF 20000 ROWS").consume()
            session.run("MATCH (n) CALL (n) { DELETE n } IN TRANSACTIONS OF 20000 ROWS").consume()
            return seconds

        timed_and_undone(_warm_up)
        bare = timed_and_undone(_bare_neo4j)
        return _timed(_ours, files, address), bare


def _driver(address: str) -> neo4j.Driver:
    password = os.environ.get("NEO4J_PASSWORD")
    auth = (os.environ.get("NEO4J_USERNAME", "neo4j"), password) if password else None
    return neo4j.GraphDatabase.driver(address, auth=auth, notifications_min_severity="OFF")


def _warm_up(files: dict[str, Path], db: str) -> None:
    """Pays for the imports, and on Neo4j for the constraints and the compiling that both sides use."""
    with graphrec.connect(db) as graph:
        graph.write(Rows(name, rows.slice(0, WARM_UP_ROWS)) for name, rows in _read(files)[1].items())


def _ours(files: dict[str, Path], db: str) -> None:
    with graphrec.connect(db) as graph:
        graph.load(*files.values())


def _read(files: dict[str, Path]) -> tuple[dict[str, pa.Table], dict[str, pa.Table]]:
    """The nodes of each label, and the rows of each table with their two ends first."""
    ids: dict[str, list[pa.Array]] = {}
    links = {}
    for name, path in files.items():
        if path.suffix == ".parquet":
            rows = pyarrow.parquet.read_table(path)
        else:
            types = pyarrow.csv.ConvertOptions(column_types=TABLES[name].columns)
            rows = pyarrow.csv.read_csv(path, convert_options=types)
        ends = LINKS[name][1]
        links[name] = rows.select([*ends, *(column for column in rows.column_names if column not in ends)])
        for column, label in ends.items():
            ids.setdefault(label, []).extend(rows[column].chunks)
    nodes = {label: pa.table({KEYS[label]: pc.unique(pa.chunked_array(ids[label]))}) for label in ids}
    return nodes, links


def _bare_embedded(files: dict[str, Path], folder: str) -> None:
    nodes, links = _read(files)
    kinds = {pa.string(): "STRING", pa.float64(): "DOUBLE", pa.timestamp("us"): "TIMESTAMP"}
    with ladybug.Database(Path(folder, "bare.lbug")) as database, ladybug.Connection(database) as connection:
        for label, rows in nodes.items():
            connection.execute(f"CREATE NODE TABLE {label}({KEYS[label]} STRING PRIMARY KEY)")
            connection.execute(f"COPY {label} FROM $rows", {"rows": rows})
        for name, rows in links.items():
            kind, (start, end) = LINKS[name][0], LINKS[name][1].values()
            values = "".join(f", {field.name} {kinds[field.type]}" for field in list(rows.schema)[2:])
            connection.execute(f"CREATE REL TABLE {kind}(FROM {start} TO {end}{values})")
            connection.execute(f"COPY {kind} FROM $rows", {"rows": rows})


def _bare_neo4j(files: dict[str, Path], address: str) -> None:
    nodes, links = _read(files)
    with _driver(address) as driver, driver.session(database=os.environ.get("NEO4J_DATABASE")) as session:

        def create(cypher: str, rows: pa.Table) -> None:
            for start in range(0, len(rows), ROWS_PER_TRANSACTION):
                batch = rows.slice(start, ROWS_PER_TRANSACTION).to_pylist()
                session.run(f"UNWIND $rows AS row {cypher}", rows=batch).consume()

        for label, rows in nodes.items():
            key = KEYS[label]
            session.run(
                f"CREATE CONSTRAINT IF NOT EXISTS FOR (n:{label}) REQUIRE n.{key} IS UNIQUE"
            ).consume()
            create(f"CREATE (:{label} {{{key}: row.{key}}})", rows)
        for name, rows in links.items():
            kind, ends = LINKS[name]
            a, b = (f"{label} {{{KEYS[label]}: row.{column}}}" for column, label in ends.items())
            values = ", ".join(f"{column}: row.{column}" for column in rows.column_names[2:])
            create(f"MATCH (a:{a}) MATCH (b:{b}) CREATE (a)-[:{kind} {{{values}}}]->(b)", rows)


if __name__ == "__main__":
    for label, ours, bare in measure(Path(sys.argv[1]), next(iter(sys.argv[2:]), None)):
        print(f"{label}: {ours:.2f} s, bare path {bare:.2f} s, ratio {ours / bare:.2f}")
