"""Re-ranking for display: staff picks go first, and accounts that were shown and ignored move down."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphrec.matrices import products, sparse
from graphrec.options import Options
from graphrec.profiles.reads import LiveUser
from graphrec.strategies.ranking import FUSION_DEPTH, Ground, Ranking, Request
from graphrec.tables import utc_now

PLACES_PER_DAY = 5
"""Impression discounting: how far an account moves down for each day on which it was shown and ignored."""
NEWCOMER_FOLLOWS = 5
"""A user who follows fewer accounts is a newcomer."""
PICKS_BEFORE_PERSONAL = 3
VISIT = timedelta(minutes=30)
"""Impressions this recent are taken for earlier pages of the list that is being asked for."""


def promote_staff_picks(request: Request, ranking: Ranking) -> Ranking:
    """Puts all staff picks first for a user without follows or interests, and three for other newcomers."""
    people, options, index = request.people, request.options, request.index
    follows = people.follow_counts
    if options.strategy != "auto" or options.like or (follows >= NEWCOMER_FOLLOWS).all():
        return ranking
    if not len(people.featured):
        return ranking
    by_popularity = sparse.one_row(people.featured, index.size, 1 + index.follower_counts[people.featured])
    picks = request.deeper().best_of(by_popularity, Ground.FEATURED)
    is_personal = (follows > 0) | bool(options.interests)
    # A later page excludes the earlier ones. Their picks count too, or each page would begin with three more.
    few = PICKS_BEFORE_PERSONAL - np.isin(people.featured, index.accounts.ids.find(options.exclude)).sum()
    room = np.where(is_personal, few, index.size) * (follows < NEWCOMER_FOLLOWS)
    leading = np.where(np.arange(picks.accounts.shape[1]) < room[:, None], picks.accounts, -1)
    repeated = products.values_for(sparse.from_rows(leading, picks.scores, index.size), ranking.accounts) > 0
    best = np.where(ranking.accounts[:, :1] >= 0, ranking.scores[:, :1], 1)
    both = replace(
        ranking,
        accounts=np.hstack([leading, np.where(repeated, -1, ranking.accounts)]),
        scores=np.hstack([np.broadcast_to(best, leading.shape), ranking.scores]),
        grounds=np.hstack([picks.grounds, ranking.grounds]),
    )
    return both.take(np.argsort(both.accounts < 0, axis=1, kind="stable"))


def depth_needed(request: Request) -> int:
    """How many accounts to rank, so that one can move up for each that `demote_ignored` moves down."""
    return min(
        request.depth + int(sparse.row_sizes(request.people.ties["shown"]).max(initial=0)), FUSION_DEPTH
    )


def demote_ignored(request: Request, ranking: Ranking) -> Ranking:
    shown = request.people.ties["shown"]
    if not shown.nnz or not _discounts_impressions(request.options):
        return ranking
    days = ranking.values_in(shown)
    places = np.arange(days.shape[1]) + PLACES_PER_DAY * days + 0.5 * (days > 0)
    ranking = ranking.take(np.argsort(np.where(ranking.accounts >= 0, places, np.inf), axis=1, kind="stable"))
    if request.options.diversity:
        return ranking
    return replace(ranking, scores=np.minimum.accumulate(ranking.scores, axis=1))  # scores must still descend


def earlier_pages(live: LiveUser, options: Options) -> tuple[str, ...]:
    """The accounts that were shown before `offset`, if the site has just reported impressions for them all.

    Those impressions move the accounts down, so skipping `offset` places would repeat some and miss others.
    """
    if not options.offset or not _discounts_impressions(options):
        return ()
    since = utc_now() - VISIT
    by_label: dict[str | None, dict[float, list[str]]] = {}
    for group in sorted(live.of("shown"), key=lambda group: group.at or since):
        if group.at and group.at > since and group.n is not None:
            by_label.setdefault(group.detail, {})[group.n] = group.names
    seen: list[str] = []
    for by_place in by_label.values():  # a request does not say which label it continues
        first = 0 if 0 in by_place else 1
        places = range(first, first + options.offset)
        if all(place in by_place for place in places):
            seen += (name for place in places for name in by_place[place])
    return tuple(seen)


def numbered_from(rows: pa.Table, offset: int) -> pa.Table:
    if not offset:
        return rows
    return rows.set_column(rows.schema.get_field_index("rank"), "rank", pc.add(rows["rank"], offset))


def _discounts_impressions(options: Options) -> bool:
    """Not in a search or with `like`: there the best match is wanted, however often it was shown."""
    return options.strategy != "search" and not options.like
