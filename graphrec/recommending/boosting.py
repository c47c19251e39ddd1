"""A site's `boost` rules: each multiplies the scores of the accounts that meet its conditions."""

from datetime import date, datetime, time, timedelta

import numpy as np

from graphrec.index.accounts import AccountTable
from graphrec.matrices.sparse import Array
from graphrec.rules import Boost, meets
from graphrec.strategies.ranking import Ranking, Request
from graphrec.tables import utc_now

DEPTH = 500
"""An account can be lifted from this far down. It is fixed, so that the first page is the same for any k."""


def boosted(request: Request, ranking: Ranking) -> Ranking:
    factors = np.ones(ranking.accounts.shape)
    for boost in request.options.rules.boosts:
        factors[meeting(boost, request.index.accounts)[ranking.accounts]] *= boost.factor
    return ranking.scaled(factors).sorted()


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
