"""Signals from a factorisation of the follow matrix, which relates accounts that no short path connects."""

import numpy as np
from threadpoolctl import threadpool_limits

from graphrec.index import Index
from graphrec.index.part_cache import CachedPart
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array
from graphrec.ranker import recency
from graphrec.ranker.signals.features import Features

FACTORS = 24


def add(features: Features) -> None:
    """A user's vector is the weighted sum of their friends' vectors, so a new user has one too."""
    sources, index, accounts = features.sources, features.index, features.accounts
    model = index.part(f"ranker-factors-{sources.dated}", lambda: _factorise(index, sources.dated))
    theirs = model["factors"].take(accounts, axis=0)
    histories = {"all": sources.friends} | ({"latest": sources.latest_friends} if sources.dated else {})
    for name, friends in histories.items():
        own = _unit_rows(sparse.scale_columns(friends, model["friend_weights"]) @ model["factors"])
        cosines = np.einsum("ij,ij->i", own.take(features.users, axis=0), theirs)
        features.add(f"latent cosine, {name}", cosines)
        features.add_score(f"latent score, {name}", cosines * model["candidate_weights"][accounts])


def _factorise(index: Index, dated: bool) -> CachedPart:
    """A truncated singular value decomposition, with busy users and popular accounts weighted down."""
    from sklearn.utils.extmath import randomized_svd  # slow to import

    follows = recency.decayed_links(index, "friends", "recent") if dated else index.outward
    follows = sparse.unit_rows(sparse.with_values(follows, np.sqrt(follows.data)))
    follows = sparse.scale_rows(follows, index.trust.credibility * sparse.row_sizes(follows) ** 0.25)
    scales = ((follows.sum(axis=0) + 1) ** -0.25).astype(np.float32)
    with threadpool_limits(1):
        vectors = randomized_svd(sparse.scale_columns(follows, scales), FACTORS, n_iter=2, random_state=0)[
            2
        ].T
    lengths = np.linalg.norm(vectors, axis=1)
    factors = np.ascontiguousarray(_unit_rows(vectors), np.float32)
    return {"factors": factors, "friend_weights": lengths * scales, "candidate_weights": lengths / scales}


def _unit_rows(vectors: Array) -> Array:
    return np.asarray(vectors / (np.sqrt(np.square(vectors).sum(axis=1, keepdims=True)) + 1e-6))
