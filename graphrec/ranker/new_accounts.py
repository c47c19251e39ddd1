"""Places accounts that are newer than the index, which the long-term model knows nothing about."""

from dataclasses import replace

import numpy as np

from graphrec.matrices import products, sparse
from graphrec.strategies.ranking import Ground, Ranking, Request

FIRST_PLACE, SPACING = 2, 4
"""New accounts get no more than every fourth place from the third on, however many have joined."""
_NUDGE = 1 - 1e-5


def placed_in(ranking: Ranking, request: Request) -> Ranking:
    """A new account gets the place that it has among friends of friends, or the first if it has a tie.

    It gets about the score of the account above it. The result is the same for any depth.
    """
    people, indexed = request.people, request.index.indexed.size
    if request.index.size == indexed:
        return ranking
    ties = products.added(people.followers, people.interaction_counts("sent"))
    new_ties = sparse.binary(sparse.keep_entries(ties, ties.indices >= indexed))
    nearest = request.best_of(products.added(people.fof, new_ties * (people.friends.nnz + 1)), Ground.NEARBY)
    is_new = nearest.accounts >= indexed
    order = np.cumsum(is_new, axis=1) - 1
    # For each new account, how many of the ranking's accounts stay ahead of it.
    ahead = np.maximum(np.arange(is_new.shape[1]) - order, FIRST_PLACE + (SPACING - 1) * order)
    listed = np.where(ranking.accounts >= 0, np.arange(ranking.accounts.shape[1]), np.inf)
    places = np.hstack([listed, np.where(is_new, ahead - 0.5, np.inf)])
    both = Ranking(
        np.hstack([ranking.accounts, np.where(is_new, nearest.accounts, -1)]),
        np.hstack([ranking.scores, np.ones_like(nearest.scores)]),
        np.hstack([ranking.grounds, nearest.grounds]),
    ).take(np.argsort(places, axis=1, kind="stable"))
    # Scores fall a little at a new account and after it, so that sorting again keeps this order.
    is_placed = both.accounts >= indexed
    falls = 2 * np.cumsum(is_placed, axis=1) - is_placed
    scores = np.minimum.accumulate(both.scores, axis=1) * _NUDGE**falls
    return replace(both, scores=scores.astype(np.float32)).first(request.depth)
