"""The default strategy's nDCG@10 under `evaluate`, and its ratio to the best baseline's.

    python benchmarks/quality.py [--future TABLES ...] [--hidden TABLES ...] [--seeds 3]

--future hides the newest fifth of the follows, and --hidden a random fifth of each tested user's.
A test that has fewer than 30 users is left out.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

import graphrec
from graphrec.errors import NoQueryError
from graphrec.evaluation.splits import LEAST_USERS
from graphrec.matrices import sparse
from graphrec.strategies.ranking import Ground, Ranking, Request

TESTS = {"all": {}, "strangers": {"strangers": True}, "newcomers": {"newcomers": True}}


def followers_first(request: Request) -> Ranking:
    """The newest first, and then friends of friends."""
    followers = request.people.circle("followers")
    newness = 2 - request.index.timeline.ages(followers.since)
    return request.best_of(
        request.people.fof + 1e4 * sparse.with_values(followers.matrix, newness), Ground.CUSTOM
    )


def partners_first(request: Request) -> Ranking:
    """Those whom the user has interacted with first, and then friends of friends."""
    return request.best_of(
        request.people.fof + 1e3 * request.people.interaction_counts("sent").log1p(), Ground.CUSTOM
    )


BASELINES = ["popular", "fof", "adamic-adar", "trending", "recent-peers", followers_first, partners_first]


def cell(graph: graphrec.Graph, seeds: int, **test: object) -> str:
    scores: dict[str, list[float]] = {}
    for seed in range(seeds):
        try:
            rows = graph.evaluate(["auto", *BASELINES], seed=seed, **test)
        except NoQueryError:
            return ""
        if rows[0]["users"] < LEAST_USERS:
            return ""
        for row in rows:
            scores.setdefault(row["name"], []).append(row["ndcg"])
    ours = np.mean(scores.pop("auto"))
    best = max(scores, key=lambda name: np.mean(scores[name]))
    return f"{ours:.3f} ({ours / np.mean(scores[best]):.2f} × {best})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for kind in ("--future", "--hidden"):
        parser.add_argument(kind, type=Path, nargs="+", default=[], metavar="TABLES")
    parser.add_argument("--seeds", type=int, default=1, help="for --hidden")
    args = parser.parse_args()
    print("| Follows | Graph |", " | ".join(TESTS), "|")
    for kind, split, seeds in (("future", "date", 1), ("hidden", "random", args.seeds)):
        for tables in getattr(args, kind):
            with tempfile.TemporaryDirectory() as work, graphrec.connect(work) as graph:
                graph.load(tables)
                cells = [cell(graph, seeds, split=split, **test) for test in TESTS.values()]
            print(f"| {kind} | {tables.name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
