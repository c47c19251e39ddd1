"""What a site's rules cost in time and memory, as ratios to the same store without rules.

    python benchmarks/rules.py TABLES [--neo4j ADDRESS] [--max-share 0.005]

Accounts are dealt at random into 100 groups, which `same` keeps apart. The Neo4j database must be empty.
"""

import argparse
import statistics
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import scale
from answering import sample, seconds

import graphrec

GROUPS = 100
ROUNDS = 3  # the first warms up


def load(graph: graphrec.Graph, tables: Path) -> None:
    graph.load(tables)
    ids = graph.store.ids("users").sort()
    groups = np.random.default_rng(0).integers(GROUPS, size=len(ids))
    graph.load(users=pa.table({"id": ids, "group": [f"g{each}" for each in groups]}), attributes=["group"])
    graph.index()


def live(graph: graphrec.Graph, rules: dict[str, Any]) -> tuple[float, float]:
    """The median answer with the rules and without, in alternating rounds."""
    users, medians = sample(graph), []
    for each in (rules, None) * ROUNDS:
        graph.set_rules(each)
        medians.append(statistics.median(seconds(partial(graph.recommend, user)) for user in users))
    return min(medians[2::2]), min(medians[3::2])


def results(args: argparse.Namespace, work: Path) -> Iterator[tuple[str, float, float]]:
    rules, store = {"same": ["group"], "max_share": args.max_share}, work / "store"
    batch = partial(scale.command, "batch", "--db", store, "--out", work / "batch.parquet")
    scale.compile_kernels(work)
    with graphrec.connect(store) as graph:
        load(graph, args.tables)
        users = graph.index().size
    without = batch()
    with graphrec.connect(store) as graph:
        setting = seconds(partial(graph.set_rules, rules))
    ruled = batch()
    yield "batch, seconds", ruled.seconds, without.seconds
    yield "batch, peak memory", ruled.memory, without.memory
    yield "setting the rules, seconds : batch without rules", setting, without.seconds
    shown = Counter(pq.read_table(work / "batch.parquet")["suggestion"].to_pylist())
    yield "greatest share : max_share", max(shown.values()) / users, args.max_share
    with graphrec.connect(store) as graph:
        yield "one answer, embedded, seconds", *live(graph, rules)
    if args.neo4j:
        with graphrec.connect(args.neo4j, index_dir=work / "index") as graph:
            load(graph, args.tables)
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
