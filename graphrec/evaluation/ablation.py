"""The graph without one kind of data, to see what that adds."""

from dataclasses import replace

import numpy as np

from graphrec.index import holdout
from graphrec.index.dates import UNDATED, ticks
from graphrec.index.snapshot import Snapshot
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array

_SOURCES = {"posts": "tweets", "tags": "tags", "lists": "lists"}


def kinds(snapshot: Snapshot) -> list[str]:
    """Those that it has."""
    has = {kind: snapshot.terms[source].nnz > 0 for kind, source in _SOURCES.items()}
    talk = snapshot.interactions
    has |= {"interactions": len(talk) > 0, "dates": differ(snapshot.since) or differ(talk.at)}
    return [kind for kind, present in has.items() if present]


def differ(dates: Array) -> bool:
    return bool((ticks(dates) != ticks(dates[:1])).any())


def without(snapshot: Snapshot, kind: str) -> Snapshot:
    talk = snapshot.interactions
    if kind == "interactions":
        return replace(snapshot, interactions=talk.take(np.zeros(0, int)))
    if kind == "dates":
        undated = replace(talk, at=np.full_like(talk.at, UNDATED)).in_order()
        return replace(snapshot, since=np.full_like(snapshot.since, UNDATED), interactions=undated)
    terms = snapshot.terms | {_SOURCES[kind]: sparse.emptied(snapshot.terms[_SOURCES[kind]])}
    accounts = holdout.blanked(snapshot.accounts, "posts") if kind == "posts" else snapshot.accounts
    return replace(snapshot, accounts=accounts, terms=terms)
