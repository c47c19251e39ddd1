"""What the default strategy and a cap do to exposure, with Louvain communities as the groups.

python benchmarks/effects.py TABLES [--max-share 0.05]
"""

import argparse
import tempfile
from pathlib import Path

import networkx as nx
import pyarrow as pa

import graphrec
from graphrec import attributes
from graphrec.evaluation.results import EXPOSURE, LABELS, figure
from graphrec.tables import Rows


def label_communities(graph: graphrec.Graph) -> None:
    follows = graph.store.rows("follows")
    pairs = sorted(zip(follows["follower"].to_pylist(), follows["followee"].to_pylist(), strict=True))
    communities = nx.community.louvain_communities(nx.Graph(pairs), seed=0)
    rows = [
        {"id": user, "attributes": attributes.as_cell({"community": f"c{number}"})}
        for number, members in enumerate(communities)
        for user in members
    ]
    graph.write([Rows("users", pa.Table.from_pylist(rows))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--max-share", type=float, default=0.05)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work, graphrec.connect(work) as graph:
        graph.load(args.tables)
        label_communities(graph)
        result = graph.evaluate(
            ["auto", "fof", "popular", "random"], by="community", rules={"max_share": args.max_share}
        )
    (auto, capped), *others = sorted(result.rule_pairs, key=lambda pair: pair[0]["name"] != "auto")
    rows = {"`auto`": auto, f"`auto` with `max_share = {args.max_share:g}`": capped}
    rows |= {f"`{row['name']}`": row for row, _ in others}
    metrics = ("ndcg", *EXPOSURE)
    existing = {metric: auto.get(f"follows_{metric}") for metric in metrics}
    print(result.caption, *result.notes, sep="\n")
    print("| |", " | ".join(LABELS[metric] for metric in metrics), "|")
    print("|---" * (len(metrics) + 1) + "|")
    for name, row in ({"Existing follows": existing} | rows).items():
        print(f"| {name} |", " | ".join(figure(row, metric) for metric in metrics), "|")


if __name__ == "__main__":
    main()
