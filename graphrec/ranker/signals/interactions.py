"""Signals from replies, mentions, reposts and likes. A user's partners are those they interact with."""

import numpy as np

from graphrec.index import Index
from graphrec.index.part_cache import CachedPart
from graphrec.matrices import products, sparse
from graphrec.matrices.sparse import Array
from graphrec.ranker import interaction_graph
from graphrec.ranker.interaction_graph import tie_strength
from graphrec.ranker.signals.features import Features
from graphrec.strategies.ranking import Ground

KINDS = 4
"""This many kinds of interaction, the commonest, each get a signal of their own."""


def add(features: Features) -> None:
    features.add_per_account(_account_features(features.index))
    _direct(features)
    _paths(features)


def _account_features(index: Index) -> CachedPart:
    def build() -> CachedPart:
        columns: dict[str, Array] = {}
        for decay in interaction_graph.decays(index):
            sent = interaction_graph.partners(index, decay)
            columns[f"interactions sent, {decay}"] = sparse.row_sums(sent)
            columns[f"interactions received, {decay}"] = index.trust.credibility @ sent
        # A celebrity is mentioned by many who will never follow it.
        sent = interaction_graph.partners(index, "any")
        followers = sparse.column_sizes(
            sparse.keep_entries(sent, products.values_at(index.outward, sent) > 0)
        )
        columns["senders who follow"] = (followers + 1) / (sparse.column_sizes(sent) + 2)
        return {name: np.log1p(values).astype(np.float32) for name, values in columns.items()}

    return index.part("ranker-interaction-features", build)


def _direct(features: Features) -> None:
    sources, index, rows = features.sources, features.index, len(features.sources.people)
    for side, found in sources.interactions.items():
        features.add_per_user({f"partners, {side}": np.log1p(sparse.row_sizes(sources.partners[side]))})
        for decay in interaction_graph.decays(index):
            features.add_score(f"{side}, {decay}", features.look_up(tie_strength(index, found, rows, decay)))
    sent = sources.interactions["sent"]
    for kind, name in enumerate(index.kinds.all[:KINDS]):
        features.add(
            f"sent: {name}", features.look_up(tie_strength(index, sent.take(sent.kinds == kind), rows))
        )
    for side, partners in sources.partners.items():
        features.add(f"any {side}", features.look_up(partners) > 0)
    # Some users follow everyone they interact with, and others few of them.
    partners = sources.partners["sent"]
    followed = sparse.row_sums(sparse.with_values(partners, products.values_at(sources.friends, partners)))
    features.add_per_user({"partners followed": (followed + 0.5) / (sparse.row_sizes(partners) + 1)})


def _paths(features: Features) -> None:
    sources, index = features.sources, features.index
    partners, friends, peers = sources.partners["sent"], sources.friends, sources.amplified_peers
    everyones = interaction_graph.recent_partners(index)
    steps = {"follow": index.outward, "are followed by": index.inward, "interact with": everyones}
    for step, links in steps.items():
        features.add_paths(f"partners {step}", partners, links, Ground.INTERACTIONS, plain=partners.data)
    features.add_paths("friends interact with", friends, everyones, plain=friends.data)
    features.add_paths("taste peers interact with", peers, everyones, cubed=peers.data)
    shared = products.dots_at(partners, everyones, features.candidates)
    features.add_score("same partners", shared, Ground.INTERACTIONS)
