"""Signals from the few broad patterns in everyone's follows. They reach where no short walk does."""

import numpy as np
from threadpoolctl import threadpool_limits

from graphrec.index import Index
from graphrec.index.part_cache import CachedPart
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array
from graphrec.ranker import recency
from graphrec.ranker.signals.features import Features

THEMES = 24


def add(sheet: Features) -> None:
    c, accounts = sheet.circles, sheet.accounts
    themes = sheet.index.part(f"ranker-themes-{c.dated}", lambda: _decomposed(sheet.index, c.dated))
    directions = themes["directions"]
    theirs = directions.take(accounts, axis=0)
    for name, friends in {"all": c.friends, **({"latest": c.latest_friends} if c.dated else {})}.items():
        own = _unit(sparse.scale_columns(friends, themes["as friend"]) @ directions)
        cosines = np.einsum("ij,ij->i", own.take(sheet.users, axis=0), theirs)
        sheet.facts[f"same themes, {name}"] = cosines
        sheet.strength(f"themes, {name}", cosines * themes["as candidate"][accounts])


def _decomposed(index: Index, dated: bool) -> CachedPart:
    """A truncated singular value decomposition, with busy users and famous accounts damped."""
    from sklearn.utils.extmath import randomized_svd  # slow to import

    follows = recency.links(index, "friends", "recent") if dated else index.outward
    follows = sparse.unit_rows(sparse.with_values(follows, np.sqrt(follows.data)))
    follows = sparse.scale_rows(follows, index.trust["credit"] * sparse.row_sizes(follows) ** 0.25)
    scales = ((follows.sum(axis=0) + 1) ** -0.25).astype(np.float32)
    with threadpool_limits(1):
        vectors = randomized_svd(sparse.scale_columns(follows, scales), THEMES, n_iter=2, random_state=0)[2].T
    lengths = np.linalg.norm(vectors, axis=1)
    directions = np.ascontiguousarray(_unit(vectors), np.float32)
    return {"directions": directions, "as friend": lengths * scales, "as candidate": lengths / scales}


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.sqrt(np.square(vectors).sum(axis=1, keepdims=True)) + 1e-6))
