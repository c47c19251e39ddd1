"""The graph without one kind of data, to see what that adds."""

from dataclasses import replace

import numpy as np

from graphrec.index import holdout
from graphrec.index.dates import UNDATED, ticks
from graphrec.index.snapshot import Snapshot
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array

_SOURCE_OF_KIND = {"posts": "tweets", "tags": "tags", "lists": "lists"}


def available_kinds(snapshot: Snapshot) -> list[str]:
    """The kinds of data that the snapshot has, and so can be left out."""
    has = {kind: snapshot.terms[source].nnz > 0 for kind, source in _SOURCE_OF_KIND.items()}
    has["interactions"] = len(snapshot.interactions) > 0
    has["dates"] = dates_vary(snapshot.since) or dates_vary(snapshot.interactions.at)
    return [kind for kind, present in has.items() if present]


def dates_vary(dates: Array) -> bool:
    return bool((ticks(dates) != ticks(dates[:1])).any())


def without(snapshot: Snapshot, kind: str) -> Snapshot:
    interactions = snapshot.interactions
    if kind == "interactions":
        return replace(snapshot, interactions=interactions.take(np.zeros(0, int)))
    if kind == "dates":
        undated = replace(interactions, at=np.full_like(interactions.at, UNDATED)).in_order()
        return replace(snapshot, since=np.full_like(snapshot.since, UNDATED), interactions=undated)
    terms = snapshot.terms | {_SOURCE_OF_KIND[kind]: sparse.emptied(snapshot.terms[_SOURCE_OF_KIND[kind]])}
    accounts = holdout.blanked(snapshot.accounts, "posts") if kind == "posts" else snapshot.accounts
    return replace(snapshot, accounts=accounts, terms=terms)
