"""A generated site on two days, which differ by some hundred rows."""

import random
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet
import pytest
from networks import batches, facts, random_network

import graphrec


@dataclass
class Day:
    folder: Path
    tables: dict
    digest: str
    """Of the snapshot, which also has what is derived from text."""

    def is_in(self, graph):
        return facts(graph) | {"suggested": []} == self.tables and _digest(graph) == self.digest


def _digest(graph):
    return graph.index_directory.fresh().snapshot.digest()


@pytest.fixture(scope="session")
def days(tmp_path_factory):
    """Each as a folder of tables, and as a clean load into an empty store leaves it."""
    users, differing = 60, 500
    made = []
    for number in range(2):
        network, rng = random_network(0, size=users), random.Random(number)
        people = [row["id"] for row in network["users"]]
        pairs = {tuple(rng.sample(people, 2)) for _ in range(differing)}
        network["follows"] += [{"follower": a, "followee": b} for a, b in sorted(pairs)]
        for table in ("tweets", "user_tags", "list_members", "blocks"):
            network[table] = [row for row in network[table] if rng.random() < 0.8]
        for row in rng.sample(network["users"], users // 6):
            row["bio"] = f"#day{number}"
        folder = tmp_path_factory.mktemp("day")
        for batch in batches(network):
            pyarrow.parquet.write_table(batch.data, folder / f"{batch.table}.parquet")
        with graphrec.connect(tmp_path_factory.mktemp("clean")) as graph:
            graph.load(folder)
            made.append(Day(folder, facts(graph), _digest(graph)))
    return made
