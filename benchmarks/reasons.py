"""Shows what each threshold for the terms in reasons does, by switching it off.

    python benchmarks/reasons.py STORE [--facet F4]

For each setting it gives the share of suggestions whose reason names a term, and the terms that are named
most often under that setting alone. Whether those are fit to print takes a reader.
"""

import argparse
from collections import Counter
from dataclasses import replace
from unittest.mock import patch

import numpy as np

import graphrec
from graphrec.index import Index
from graphrec.options import Options
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.recommending import flow, reasons
from graphrec.search import keywords

USERS = 300
LEAST_FRIENDS = 4
OFF = {
    "LEAST_TAGGED": 0,
    "MOST_SPREAD": 0,
    "LEAST_COUNT": 0,
    "LEAST_OF_TOP": 0,
    "LEAST_REGULAR": 0,
    "MOST_SHARE": 1,
    "MOST_BIO_SHARE": 1,
}
PLAIN = {name: OFF[name] for name in ("LEAST_TAGGED", "LEAST_OF_TOP", "LEAST_REGULAR", "MOST_BIO_SHARE")}
"""Leaves shared terms by IDF, with a least count."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("store")
    parser.add_argument("--facet")
    args = parser.parse_args()
    with graphrec.connect(args.store) as graph:
        index, options = graph.index(), replace(Options.of(facet=args.facet), horizon="long")
        active = np.flatnonzero(index.friend_counts >= LEAST_FRIENDS)
        users = np.sort(np.random.default_rng(0).permutation(active)[:USERS])
        ranking = flow.shortlist(flow.request_for(Neighbourhoods(index, users), options, options.k))
        settings = {"default": {}, "plain IDF": PLAIN} | {f"no {name}": {name: OFF[name]} for name in OFF}
        by_default: Counter[str] = Counter()
        for label, changed in settings.items():
            with patch.dict(vars(keywords), changed):
                # A new index has no keywords yet, and no folder to keep them in.
                people = Neighbourhoods(Index(index.snapshot), users)
                named = reasons.explain(people, ranking, options)["shared"].to_pylist()
            terms = Counter(term for row in named for term in row)
            new = [term for term, _ in terms.most_common() if term not in by_default]
            print(f"{label:18} {np.mean(list(map(bool, named))):4.0%}  {', '.join(new[:12])}")
            by_default = by_default or terms


if __name__ == "__main__":
    main()
