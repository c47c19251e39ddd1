"""Random numbers for pairs of a user and an account. They depend on the two ids alone.

So a live answer equals the batch's, and stays the same when the index is rebuilt.
"""

from dataclasses import replace

import numpy as np

from graphrec.matrices.sparse import Array
from graphrec.strategies.ranking import FUSION_DEPTH, Ranking, Request

SHUFFLED_PLACES = FUSION_DEPTH  # as deep as a fallback is always ranked
_NUDGE = 1e-5
PLAIN, CAP, BOOST = range(3)  # each use has its own lots


def varied_for_newcomers(request: Request, ranking: Ranking) -> Ranking:
    """Makes a common list differ between the members who follow nobody. A visitor gets it as it is.

    The top is sorted by score times a draw, which is 2 or more for one user in four. Each place keeps its
    score, or a lucky account would outlast many reloads.
    """
    people = request.people
    if not (is_newcomer := (people.follow_counts == 0) & (people.hashes != 0)).any():
        return ranking
    head, factors = ranking.accounts[:, :SHUFFLED_PLACES], np.ones_like(ranking.scores)
    lots = uniform(people.hashes, request.index.accounts.hashes[head])
    factors[is_newcomer, :SHUFFLED_PLACES] = 1 / np.sqrt(lots[is_newcomer])
    # Equal scores would be sorted by id again.
    falling = 1 - _NUDGE * np.arange(factors.shape[1], dtype=np.float32) * is_newcomer[:, None]
    return replace(ranking.take(ranking.scaled(factors).order), scores=ranking.scores * falling)


def cut_short(request: Request, ranking: Ranking) -> Ranking:
    """Ends a common list at another place for each user, so that it has no tail that they all reach."""
    half = SHUFFLED_PLACES // 2
    is_kept = np.arange(ranking.accounts.shape[1]) < half + request.people.hashes[:, None] % half
    return replace(ranking, accounts=np.where(is_kept, ranking.accounts, -1))


def uniform(user_hashes: Array, account_hashes: Array, use: int = PLAIN) -> Array:
    """A number between 0 and 1 for each hash in a user's row of `account_hashes`. It is SplitMix64."""
    mixed = (user_hashes[:, None].astype(np.uint64) << np.uint64(32) | account_hashes) ^ np.uint64(use << 60)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ mixed >> np.uint64(shift)) * np.uint64(factor)
    return np.asarray(((mixed >> np.uint64(41)).astype(np.float32) + 0.5) / 2**23)
