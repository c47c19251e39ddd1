"""Everyone's interactions, as the ranker may draw on them."""

import numpy as np

from graphrec.index import Index
from graphrec.index.dates import Timeline, faded, ticks
from graphrec.index.interactions import Interactions
from graphrec.index.part_cache import CachedPart
from graphrec.matrices import products, sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.ranker.spaces import damped

PARTNERS = 200
"""A walk takes only an account's this many closest partners."""
HALF_LIVES = {"any": np.inf, "new": 0.02, "recent": 0.15}
"""As shares of all the interactions so far."""


def strength(index: Index, found: Interactions, rows: int, fade: str = "any") -> Matrix:
    """For each pair. A hundredth interaction adds less than a second."""
    weights = 1 if fade == "any" else faded(_timeline(index).ages(found.at), HALF_LIVES[fade])
    return damped(found.summed((rows, index.size), weights))


def fades(index: Index) -> tuple[str, ...]:
    return ("any",) if np.isnat(_timeline(index).newest) else tuple(HALF_LIVES)


def partners(index: Index, fade: str) -> Matrix:
    """Whom each account interacts with, unless it hides whom it follows."""

    def build() -> Matrix:
        found = index.snapshot.interactions
        sent = strength(index, found.take(~index.accounts.hides_follows[found.users]), index.size, fade)
        return products.pruned(sent, PARTNERS)

    return index.matrix(f"ranker-partners-{fade}", build)


def traits(index: Index) -> CachedPart:
    def build() -> CachedPart:
        columns: dict[str, Array] = {}
        for fade in fades(index):
            sent = partners(index, fade)
            columns[f"interactions sent, {fade}"] = sparse.row_sums(sent)
            columns[f"interactions received, {fade}"] = index.trust["credit"] @ sent
        # A celebrity is mentioned by many who will never follow it.
        talkers = sparse.binary(partners(index, "any"))
        following = sparse.keep_entries(talkers, products.values_at(index.outward, talkers) > 0)
        columns["talkers who follow"] = (sparse.column_sizes(following) + 1) / (
            sparse.column_sizes(talkers) + 2
        )
        return {name: np.log1p(values).astype(np.float32) for name, values in columns.items()}

    return index.part("ranker-talk", build)


def _timeline(index: Index) -> Timeline:
    dates = index.snapshot.interactions.at
    return Timeline(**index.part("ranker-talk-timeline", lambda: {"happenings": np.sort(ticks(dates))}))
