"""Interactions as a weighted graph, with and without time decay."""

import numpy as np

from graphrec.index import Index
from graphrec.index.dates import Timeline, ticks, time_decay
from graphrec.index.interactions import Interactions
from graphrec.matrices import products, sparse
from graphrec.matrices.sparse import Matrix

MAX_PARTNERS = 200
"""Paths take only this many of an account's partners, the strongest."""
HALF_LIVES = {"any": np.inf, "new": 0.02, "recent": 0.15}
"""The time decays by name. Each half-life is a share of all interactions so far."""


def tie_strength(index: Index, found: Interactions, rows: int, decay: str = "any") -> Matrix:
    """The logarithm of each pair's decayed count of interactions."""
    weights = 1 if decay == "any" else time_decay(_timeline(index).ages(found.at), HALF_LIVES[decay])
    return sparse.log_scaled(found.summed((rows, index.size), weights))


def decays(index: Index) -> tuple[str, ...]:
    """The names of the decays that apply. Without dates there is only `any`."""
    return ("any",) if np.isnat(_timeline(index).newest) else tuple(HALF_LIVES)


def partners(index: Index, decay: str) -> Matrix:
    """Whom each account interacts with, unless it hides whom it follows."""

    def build() -> Matrix:
        found = index.snapshot.interactions
        sent = tie_strength(index, found.take(~index.accounts.hides_follows[found.users]), index.size, decay)
        return products.pruned(sent, MAX_PARTNERS)

    return index.matrix(f"ranker-partners-{decay}", build)


def recent_partners(index: Index) -> Matrix:
    """`partners` under the `recent` decay, or under none if interactions have no dates."""
    return partners(index, decays(index)[-1])


def _timeline(index: Index) -> Timeline:
    dates = index.snapshot.interactions.at
    return Timeline(**index.part("ranker-interaction-timeline", lambda: {"events": np.sort(ticks(dates))}))
