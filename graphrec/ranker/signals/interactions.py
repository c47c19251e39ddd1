"""Signals from replies, mentions, reposts and likes."""

import numpy as np

from graphrec.matrices import products, sparse
from graphrec.ranker import interaction_graph
from graphrec.ranker.signals.features import Features
from graphrec.strategies.ranking import Ground

KINDS = 4
"""The commonest so many kinds each have a signal of their own."""


def add(sheet: Features) -> None:
    c, index, size = sheet.circles, sheet.index, len(sheet.circles.people)
    sheet.of_candidates(interaction_graph.traits(index))
    for side, found in c.exchanges.items():
        sheet.of_users({f"partners, {side}": np.log1p(sparse.row_sizes(c.partners[side]))})
        for fade in interaction_graph.fades(index):
            sheet.strength(f"{side}, {fade}", sheet.at(interaction_graph.strength(index, found, size, fade)))
    sent, partners = c.exchanges["sent"], c.partners["sent"]
    for kind, name in enumerate(index.kinds.all[:KINDS]):
        sheet.facts[f"sent: {name}"] = sheet.at(
            interaction_graph.strength(index, sent.take(sent.kinds == kind), size)
        )
    for side, closest in c.partners.items():
        sheet.facts[f"any {side}"] = sheet.at(closest) > 0
    # Some follow all whom they talk to, and some few of them.
    followed = sparse.row_sums(sparse.with_values(partners, products.values_at(c.friends, partners)))
    sheet.of_users({"partners followed": (followed + 0.5) / (sparse.row_sizes(partners) + 1)})

    everyones = interaction_graph.partners(index, interaction_graph.fades(index)[-1])
    sheet.walk("partners follow", partners, index.outward, Ground.INTERACTIONS, plain=partners.data)
    sheet.walk("partners are followed by", partners, index.inward, Ground.INTERACTIONS, plain=partners.data)
    sheet.walk("partners interact with", partners, everyones, Ground.INTERACTIONS, plain=partners.data)
    sheet.walk("friends interact with", c.friends, everyones, plain=c.friends.data)
    sheet.walk("taste peers interact with", c.close_peers, everyones, close=c.close_peers.data)
    sheet.strength(
        "same partners", products.dots_at(partners, everyones, sheet.candidates), Ground.INTERACTIONS
    )
