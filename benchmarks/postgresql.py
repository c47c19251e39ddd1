"""Syncing follows from PostgreSQL, beside syncing the same rows from a CSV file.

    python benchmarks/postgresql.py [FOLLOWS]

It starts a PostgreSQL of its own on loopback, with a million random dated follows by default.
Each side fills a new embedded store, in a warm process. Writing the CSV file is not timed.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import graphrec

sys.path.append(str(Path(__file__).resolve().parent.parent / "tools"))

import postgres_server

REPEATS = 3  # the best counts, which also leaves out the imports
FOLLOWS_PER_USER = 20
QUERY = "SELECT account_id AS follower, target_id AS followee, created_at AS since FROM follows"


def measure(follows: int) -> tuple[float, float]:
    """The seconds from PostgreSQL, and from CSV."""
    users = follows // FOLLOWS_PER_USER
    with postgres_server.running() as server, tempfile.TemporaryDirectory() as folder:
        server.sql(
            f"""SELECT setseed(0);
            CREATE TABLE follows AS
            SELECT (n % {users})::bigint AS account_id, ({users} * random() ^ 2)::bigint AS target_id,
                timestamp '2024-01-01' + n * interval '7 seconds' AS created_at
            FROM generate_series(1, {follows}) n;
            VACUUM ANALYZE follows"""
        )
        source, csv = Path(folder, "source.toml"), Path(folder, "follows.csv")
        source.write_text(f'uri = "{server.uri()}"\n[tables]\nfollows = "{QUERY}"\n')
        csv.write_text(server.sql(f"COPY ({QUERY}) TO STDOUT CSV HEADER"))
        os.environ["PGPASSWORD"] = server.password
        rounds = [(_timed_sync(source), _timed_sync(csv)) for _ in range(REPEATS)]
    direct, from_csv = map(min, zip(*rounds, strict=True))
    return direct, from_csv


def _timed_sync(path: Path) -> float:
    with tempfile.TemporaryDirectory() as db:
        start = time.perf_counter()
        with graphrec.connect(db) as graph:
            graph.load(path, sync=True)
        return time.perf_counter() - start


if __name__ == "__main__":
    direct, from_csv = measure(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
    print(f"sync from PostgreSQL: {direct:.2f} s, from CSV {from_csv:.2f} s, ratio {direct / from_csv:.2f}")
