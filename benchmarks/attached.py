"""A live answer from an attached graph, beside the same answer from graphrec's own schema.

    python benchmarks/attached.py TABLES ADDRESS [--users 200]

The Neo4j database must be empty, or hold an earlier run on the same tables. The tables are loaded, and
then copied beside themselves under a site's names, with integer ids and epoch dates.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

import graphrec
from graphrec.attaching.mapping_file import MappingFile
from graphrec.store.attached.mapping import read_document
from graphrec.store.bolt import driver_for
from graphrec.store.statements import named_parts

ROUNDS = 3  # only the last counts
NAMES = {
    **{"User": "Person", "User.id": "uid", "User.handle": "username"},
    **{"FOLLOWS": "KNOWS", "FOLLOWS.since": "created", "BLOCKS": "HAS_BLOCKED"},
    **{"Tweet": "Post", "POSTS": "WROTE", "Tag": "Topic", "TAGS": "ABOUT", "TAGGED": "INTO"},
    **{"List": "Circle", "MEMBER_OF": "IN_CIRCLE", "OWNS": "RUNS", "INTERACTED": "REACTED"},
}


def copy_as_a_site(address: str) -> None:
    steps = named_parts(Path(__file__).with_suffix(".cypher").read_text("utf-8"))
    with driver_for(address, None) as driver, driver.session() as session:
        if not session.run(steps.pop("done")).value():
            for step in steps.values():
                session.run(step).consume()


def mapping(address: str, totals: dict[str, int]) -> str:
    names = NAMES | {"Tweet": "Post" if totals["tweets"] else "", "List": "Circle" if totals["lists"] else ""}
    given = {ours: theirs for ours, theirs in names.items() if theirs}
    lines = [f'uri = "{address}"', f"may_be_empty = {list(given)}", "[names]"]
    return "\n".join([*lines, *(f'"{ours}" = "{theirs}"' for ours, theirs in given.items())])


def milliseconds(graph: graphrec.Graph, user: str) -> float:
    start = time.perf_counter()
    graph.recommend(user)
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", type=Path)
    parser.add_argument("address")
    parser.add_argument("--users", type=int, default=200)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work, graphrec.connect(args.address, index_dir=work) as own:
        if own.store.marker() is None:
            own.load(args.tables)
        copy_as_a_site(args.address)
        file = Path(work, "site.toml")
        file.write_text(mapping(args.address, own.stats()), "utf-8")
        with MappingFile(file, read_document(file)) as deciding:
            deciding.ignore(deciding.inventory.undecided)
            deciding.save()
        with graphrec.connect(file, index_dir=Path(work, "attached")) as attached:
            index, _ = own.index(), attached.index()
            chosen = np.random.default_rng(0).permutation(np.flatnonzero(index.friend_counts))[: args.users]
            users = index.accounts.labels.at(chosen)
            for _round in range(ROUNDS):
                times = np.array([[milliseconds(each, user) for each in (attached, own)] for user in users])
            same = sum(list(attached.recommend(user)) == list(own.recommend(user)) for user in users)
    for name, percent in (("median", 50), ("99th percentile", 99)):
        ours, theirs = np.percentile(times, percent, axis=0)
        print(f"attached : own schema, {name:16}{ours:9.1f} ms{theirs:9.1f} ms{ours / theirs:7.2f}")
    print(f"The same suggestions and reasons for {same} of {len(users)} users.")


if __name__ == "__main__":
    main()
