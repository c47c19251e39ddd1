"""A site's `boost` rules: each multiplies the scores of the accounts that meet its conditions."""

from datetime import date, datetime, time, timedelta

import numpy as np

from graphrec.index.accounts import AccountTable
from graphrec.matrices.sparse import Array
from graphrec.options import BOX
from graphrec.rules import Boost, meets
from graphrec.strategies import draws
from graphrec.strategies.ranking import Ranking, Request
from graphrec.tables import utc_now

DEPTH = 500
"""An account can be lifted from this far down. It is fixed, so that the first page is the same for any k."""


def boosted(request: Request, ranking: Ranking) -> Ranking:
    factors = np.ones(ranking.accounts.shape)
    for boost in request.options.rules.boosts:
        factors[meeting(boost, request.index.accounts)[ranking.accounts]] *= boost.factor
    scaled = ranking.scaled(factors)
    order = scaled.order
    return _with_last_place_drawn(request, scaled.take(order), np.take_along_axis(factors, order, 1))


def _with_last_place_drawn(request: Request, ranking: Ranking, factors: Array) -> Ranking:
    """Where a box has no boosted account, those further down draw for its last place.

    A newcomer's score can be a thousandth of the leaders', so a factor alone would never show them. An
    account's chance is `(factor - 1) * BOX / place`.
    """
    accounts = ranking.accounts[:, :DEPTH]
    if accounts.shape[1] <= BOX:
        return ranking
    places = np.arange(1, accounts.shape[1] + 1)
    chances = np.where(accounts >= 0, factors[:, :DEPTH] - 1, 0) * BOX / places
    luck = chances / draws.uniform(
        request.people.hashes, request.index.accounts.hashes[accounts], draws.BOOST
    )
    rows = np.flatnonzero((luck.max(axis=1) > 1) & (chances[:, :BOX] <= 0).all(axis=1))
    order = np.indices(ranking.accounts.shape, float)[1]
    order[rows, luck[rows].argmax(axis=1)] = BOX - 1.5
    moved = ranking.take(np.argsort(order, axis=1))
    moved.scores[rows, BOX - 1] = ranking.scores[rows, BOX - 1]
    return moved


def meeting(boost: Boost, accounts: AccountTable) -> Array:
    """A flag for each account."""
    flags = accounts.by_attributes(meets, boost.account)
    if boost.joined_within_days:
        since = datetime.combine(today(), time()) - timedelta(days=boost.joined_within_days)
        flags = flags & (accounts.created_at >= np.datetime64(since))
    return flags


def today() -> date:
    """Accounts age by the day, so that answers stay the same throughout one."""
    return utc_now().date()
