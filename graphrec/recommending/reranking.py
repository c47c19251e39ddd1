"""What a "Who to follow" box does to a ranking: staff picks lead, and ignored accounts sink."""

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
"""How far an account sinks for each day on which it was shown and ignored."""
NEWCOMER_FOLLOWS = 5
"""Whoever follows fewer is a newcomer."""
PICKS_BEFORE_PERSONAL = 3
VISIT = timedelta(minutes=30)


def led_by_picks(request: Request, ranking: Ranking) -> Ranking:
    """All staff picks lead where there is nothing to go on, and a few for any other newcomer."""
    people, options, index = request.people, request.options, request.index
    follows = people.follow_counts
    if options.strategy != "auto" or options.like or (follows >= NEWCOMER_FOLLOWS).all():
        return ranking
    if not len(people.featured):
        return ranking
    followed = sparse.one_row(people.featured, index.size, 1 + index.follower_counts[people.featured])
    picks = request.deeper().best_of(followed, Ground.FEATURED)
    is_personal = (follows > 0) | bool(options.interests)
    # Or each later page, which excludes the earlier ones, would begin with three more.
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


def depth_to_rotate(request: Request) -> int:
    """Enough that an account can come up for each that sinks."""
    return min(
        request.depth + int(sparse.row_sizes(request.people.ties["shown"]).max(initial=0)), FUSION_DEPTH
    )


def rotated(request: Request, ranking: Ranking) -> Ranking:
    shown = request.people.ties["shown"]
    if not shown.nnz or not _rotates(request.options):
        return ranking
    days = ranking.values_in(shown)
    places = np.arange(days.shape[1]) + PLACES_PER_DAY * days + 0.5 * (days > 0)
    ranking = ranking.take(np.argsort(np.where(ranking.accounts >= 0, places, np.inf), axis=1, kind="stable"))
    if request.options.diversity:
        return ranking
    return replace(ranking, scores=np.minimum.accumulate(ranking.scores, axis=1))  # still best first


def earlier_pages(person: LiveUser, options: Options) -> tuple[str, ...]:
    """Who filled all places before `offset`, if the site has just reported that.

    Reporting a page makes its accounts sink, so counting places again would repeat some and skip others.
    """
    if not options.offset or not _rotates(options):
        return ()
    since = utc_now() - VISIT
    boxes: dict[str | None, dict[float, list[str]]] = {}
    for group in sorted(person.of("shown"), key=lambda group: group.at or since):
        if group.at and group.at > since and group.n is not None:
            boxes.setdefault(group.detail, {})[group.n] = group.names
    seen: list[str] = []
    for by_place in boxes.values():  # a request does not say which of them it continues
        first = 0 if 0 in by_place else 1
        places = range(first, first + options.offset)
        if all(place in by_place for place in places):
            seen += (name for place in places for name in by_place[place])
    return tuple(seen)


def numbered_from(rows: pa.Table, offset: int) -> pa.Table:
    if not offset:
        return rows
    return rows.set_column(rows.schema.get_field_index("rank"), "rank", pc.add(rows["rank"], offset))


def _rotates(options: Options) -> bool:
    """Whoever searches, or asks for an account's like, wants the best match."""
    return options.strategy != "search" and not options.like
