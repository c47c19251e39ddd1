"""graphrec's speed beside its peers, in one run. Needs the extra `bench`.

    python benchmarks/run.py TABLES [--neo4j ADDRESS] [--only retrieval everyone live startup loading scale]

TABLES is a folder of tables with tags, such as ego-Twitter's. The Neo4j database must be empty.
Each line gives our time, the peer's, and the first over the second.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import answering
import loading
import retrieval
import scale

import graphrec

PARTS = ("retrieval", "everyone", "live", "startup", "loading", "scale")


def results(args: argparse.Namespace, work: Path) -> Iterator[tuple[str, float, float]]:
    tables, address, only = args.tables, args.neo4j, args.only
    if "loading" in only:  # first, while the Neo4j database is empty
        yield from loading.measure(tables, address)
    scale.compile_kernels(work)
    ours = scale.load_index_batch(tables, work / "store", everyone=bool({"everyone", "scale"} & set(only)))
    with graphrec.connect(work / "store") as graph:
        if "retrieval" in only:
            yield from retrieval.measure(graph.index(strategy="facet", source="tags"))
        if "everyone" in only:
            yield (
                "index and batch for everyone : ALS",
                ours["index"].seconds + ours["batch"].seconds,
                answering.als(graph.index()),
            )
        if "live" in only:
            yield from answering.live(graph, "embedded")
        user = answering.sample(graph)[0]
    if "startup" in only:
        yield from answering.startup(work / "store", user)
    if "live" in only and address:
        with graphrec.connect(address, index_dir=work / "index") as graph:
            if graph.store.marker() is None:
                graph.load(tables)
            yield from answering.live(graph, "Neo4j")
    if "scale" in only:
        yield from scale.measure(ours, work, args.share)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--neo4j", metavar="ADDRESS")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument(
        "--share", type=float, default=1, help="estimate the large batch from this share of users"
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        for label, ours, peer in results(args, Path(work)):
            print(f"{label:62}{ours:10.4f} s{peer:10.4f} s{ours / peer:8.2f}", flush=True)


if __name__ == "__main__":
    main()
