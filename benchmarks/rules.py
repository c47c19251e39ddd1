"""What a site's rules cost in time and memory, as ratios to the same store without rules.

    python benchmarks/rules.py TABLES [--neo4j ADDRESS] [--max-share 0.005]

Accounts are dealt at random into 100 groups, which `same` keeps apart. The Neo4j database must be empty.
"""

import argparse
import statistics
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import scale
from answering import sample, seconds

import graphrec
from graphrec.rules_file import as_toml

GROUPS = 100
ROUNDS = 3  # the first warms up


def load(db: Path | str, tables: Path, index: Path) -> int:
    """Returns the number of users."""
    with graphrec.connect(db, index_dir=index) as graph:
        graph.load(tables)
        ids = graph.store.ids("users").sort()
        groups = [f"g{each}" for each in np.random.default_rng(0).integers(GROUPS, size=len(ids))]
        graph.load(users=pa.table({"id": ids, "group": groups}), attributes=["group"])
        return graph.index().size


def live(graph: graphrec.Graph, rules: dict[str, Any]) -> tuple[float, float]:
    """The median answer with the rules and without, in alternating rounds."""
    users, medians = sample(graph), []
    for each in (rules, None) * ROUNDS:
        graph.set_rules(each)
        medians.append(statistics.median(seconds(partial(graph.recommend, user)) for user in users))
    return min(medians[2::2]), min(medians[3::2])


def results(args: argparse.Namespace, work: Path) -> Iterator[tuple[str, float, float]]:
    rules, store, index = {"same": ["group"], "max_share": args.max_share}, work / "store", work / "index"
    (work / "rules.toml").write_text(as_toml(rules), "utf-8")
    place = ("--db", store, "--index-dir", index)
    batch = partial(scale.command, "batch", *place, "--out", work / "batch.parquet")
    scale.compile_kernels(work)
    with ProcessPoolExecutor(1) as apart:  # or its memory would count in each command's peak
        users = apart.submit(load, store, args.tables, index).result()
    without, setting, ruled = batch(), scale.command("rules", work / "rules.toml", *place), batch()
    yield "batch, seconds", ruled.seconds, without.seconds
    yield "batch, peak memory", ruled.memory, without.memory
    yield "setting the rules, seconds : batch without rules", setting.seconds, without.seconds
    shown = Counter(pq.read_table(work / "batch.parquet")["suggestion"].to_pylist())
    yield "greatest share : max_share", max(shown.values()) / users, args.max_share
    with graphrec.connect(store, index_dir=index) as graph:
        yield "one answer, embedded, seconds", *live(graph, rules)
    if args.neo4j:
        load(args.neo4j, args.tables, index)
        with graphrec.connect(args.neo4j, index_dir=index) as graph:
            yield "one answer, Neo4j, seconds", *live(graph, rules)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--neo4j", metavar="ADDRESS")
    parser.add_argument("--max-share", type=float, default=0.005, help="below 0.01, or the groups meet it")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        for label, ruled, plain in results(args, Path(work)):
            print(f"{label:52}{ruled:12.4f}{plain:12.4f}{ruled / plain:8.2f}", flush=True)


if __name__ == "__main__":
    main()
