"""How many new faces a box offers when it is reloaded ten times without a click.

    python benchmarks/rotation.py TABLES ... [-k 5] [--users 10]

Each box is asked for with `recommend` and reported with `record`, as a site would. The newcomer follows
nobody. The established users are a sample of those who follow ten or more, and their figures are means.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

import graphrec

RELOADS = 10


def reloads(graph: graphrec.Graph, user: str, k: int) -> tuple[list[int], bool]:
    """The new faces in each reload, and whether one gave the accounts of the first box again."""
    boxes: list[set[str]] = []
    for _ in range(1 + RELOADS):
        box = graph.recommend(user, k)
        graph.record({"type": "shown", "user": user, "other": each.id, "position": each.rank} for each in box)
        boxes.append({each.id for each in box})
    return [len(boxes[at].difference(*boxes[:at])) for at in range(1, len(boxes))], boxes[0] in boxes[1:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", type=Path, nargs="+", metavar="TABLES")
    parser.add_argument("-k", type=int, default=5)
    parser.add_argument("--users", type=int, default=10)
    args = parser.parse_args()
    print("| Graph | Who | New faces in each reload | In all | Saw the first box again |")
    for tables in args.tables:
        with tempfile.TemporaryDirectory() as work, graphrec.connect(work) as graph:
            graph.load(tables)
            graph.record([{"type": "user", "user": "a-newcomer"}])
            index = graph.index()
            sample = np.random.default_rng(0).permutation(np.flatnonzero(index.friend_counts >= 10))
            groups = {"newcomer": ["a-newcomer"], "established": index.accounts.ids.at(sample[: args.users])}
            for who, users in groups.items():
                faces, again = zip(*(reloads(graph, user, args.k) for user in users), strict=True)
                means = np.mean(faces, axis=0)
                cells = " ".join(f"{mean:.2g}" for mean in means), f"{means.sum():.0f} of {RELOADS * args.k}"
                print(
                    "|", " | ".join([tables.name, who, *cells, f"{sum(again)} of {len(users)} |"]), flush=True
                )


if __name__ == "__main__":
    main()
