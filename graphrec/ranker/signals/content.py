"""Signals from tags, lists, the words of posts, and locations."""

import numpy as np

from graphrec.matrices import products, sparse
from graphrec.ranker.signals.features import Features
from graphrec.strategies.ranking import Ground


def add(features: Features) -> None:
    sources, index, accounts = features.sources, features.index, features.accounts
    for kind, space in sources.term_spaces.items():
        query, peers, starts = sources.term_queries[kind], sources.term_peers[kind], space.vectors.indptr
        features.add_score(f"same {kind}", products.dots_at(query, space.vectors, features.candidates))
        weightings = {"plain": peers.data, "cubed": sparse.cube(peers.data)}
        features.add_paths(f"{kind} peers follow", peers, index.outward, Ground.PEER_TERMS, **weightings)
        if kind == index.sources[0]:
            peers = sources.taste_peers
            cosines = products.dots_at(query, space.vectors, peers)
            both = sparse.keep_entries(sparse.with_values(peers, cosines * peers.data), cosines > 0)
            weightings = {"plain": both.data, "squared": np.square(both.data)}
            features.add_paths(f"taste peers with the same {kind} follow", both, index.outward, **weightings)
        features.add_per_user({kind: np.log1p(sparse.row_sizes(query))})
        features.add(
            f"candidate's {kind}", np.log1p(starts[accounts + 1] - starts[accounts], dtype=np.float32)
        )
    locations = index.accounts.location
    own = sources.people.of_users(locations, -1)[features.users]
    features.add("same location", (locations[accounts] == own) & (own >= 0))
