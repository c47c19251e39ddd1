"""What the ranker learns from: a graph with some follows missing, and users who are about to make them."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from graphrec.index import Index, holdout
from graphrec.index.dates import MOMENT, UNDATED, Dated, ticks
from graphrec.index.part_cache import CachedPart
from graphrec.index.snapshot import Snapshot
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.profiles.overrides import OverriddenNeighbourhoods

LEAST_FOLLOWS = 4
LEAST_USERS = 60
"""With fewer users who follow `LEAST_FOLLOWS`, there is too little to learn from."""
WINDOW = 0.12
"""What counts as next after a moment: so many follows, as a share of those before it."""
STEP = 0.03
"""Between two moments, as such a share."""
EARLIEST = 0.35
LEAST_RETURNING = 0.2
FIRST_FOLLOWS = (1, 2, 3, 5)
NEWCOMER_SHARE = 1 / 3
NEWCOMER_FOLLOWS = (0, 1, 1, 2, 2, 2, 2, 2, 3, 3)
WORDLESS_SHARE = 0.15
SEED_SHARE = 0.1
PENDING_SHARE = 0.15
Random = np.random.Generator


@dataclass(frozen=True)
class Lesson:
    """Each matrix has a row for each of `users`, among whom one may stand several times."""

    index: Index
    users: Array
    friends: Dated
    followers: Dated
    terms: dict[str, Matrix]
    wanted: Matrix

    @classmethod
    def of(cls, index: Index, users: Array, wanted: Matrix) -> "Lesson":
        """The users as the index has them. `wanted` has a row for each account."""
        terms = {source: sparse.rows(index.snapshot.terms[source], users) for source in index.sources}
        circles = index.snapshot.follows.rows(users), index.dated_followers.rows(users)
        return cls(index, users, *circles, terms, sparse.rows(wanted, users))

    def people(self, rows: Array) -> OverriddenNeighbourhoods:
        circles = {"friends": self.friends.rows(rows), "followers": self.followers.rows(rows)}
        terms = {source: sparse.rows(counts, rows) for source, counts in self.terms.items()}
        return OverriddenNeighbourhoods(
            self.index, Neighbourhoods(self.index, self.users[rows]), circles, terms
        )


def teachers(index: Index) -> Array:
    """Those whose follows can be learned from, or nobody if they are too few."""

    def build() -> CachedPart:
        able = np.flatnonzero(index.passable & (index.friend_counts >= LEAST_FOLLOWS))
        return {"users": able if len(able) >= LEAST_USERS else able[:0]}

    users: Array = index.part("ranker-teachers", build)["users"]
    return users


def moments(index: Index, most: int) -> list[tuple[np.datetime64, np.datetime64]]:
    """When to stop the clock, and until when to look ahead; the latest first."""
    happenings = index.timeline.happenings
    dates, counts = np.unique(happenings, return_counts=True)
    made = np.cumsum(counts)
    step = max(STEP, WINDOW / most)
    shares = (1 - step) ** np.arange(1, np.log(EARLIEST) / np.log(1 - step))
    # One date may cover many follows, so the clock stops at the last date that is wholly within a share.
    stops = np.unique(np.maximum(np.searchsorted(made, shares * len(happenings), "right") - 1, 0))[::-1]
    stops = stops[stops < len(dates) - 1]
    stops = stops[dates[stops] != ticks(UNDATED)]
    ends = np.clip(np.searchsorted(made, made[stops] * (1 + WINDOW)), stops + 1, len(dates) - 1)
    spans = zip(dates[stops].view(MOMENT), dates[ends].view(MOMENT), strict=True)
    return list(islice((span for span in spans if _is_growth(index.dated_outward, *span)), most))


def _is_growth(follows: Dated, now: np.datetime64, end: np.datetime64) -> bool:
    """An import goes through a file, account by account. In a living network the same accounts come again."""
    before = ticks(follows.since) <= ticks(now)
    later = ~before & (ticks(follows.since) <= ticks(end))
    ends = sparse.entry_rows(follows.matrix), follows.matrix.indices
    again = (accounts[later][np.isin(accounts[later], accounts[before])] for accounts in ends)
    # One account may simply straddle the moment.
    return all(len(each) >= LEAST_RETURNING * later.sum() and len(np.unique(each)) > 1 for each in again)


def by_time(index: Index, now: np.datetime64, end: np.datetime64, most: int, rng: Random) -> Lesson:
    """The graph as it stood, and the follows that came next. Those who joined then show their first few."""
    then, follows = Index(until(index.snapshot, now)), index.dated_outward
    is_settled = then.friend_counts + then.follower_counts > 0
    dates = ticks(follows.since)
    later = follows.keep((dates > ticks(now)) & (dates <= ticks(end)) & is_settled[follows.matrix.indices])
    made = sparse.row_sizes(later.matrix) * (rng.random(index.size) < index.trust["credit"])
    settled = rng.permutation(np.flatnonzero(is_settled & (made > 0)))[:most]
    joining = [(user, n) for n in FIRST_FOLLOWS for user in np.flatnonzero(~is_settled & (made > n))]
    joiners, shown = rng.permutation(np.array(joining, int).reshape(-1, 2))[: most // 2].T
    users, shown = np.concatenate([settled, joiners]), np.concatenate([0 * settled, shown])

    lesson, coming = Lesson.of(then, users, later.matrix), later.rows(users)
    owners = sparse.entry_rows(coming.matrix)
    oldest_first = np.lexsort((rng.random(len(owners)), ticks(coming.since), owners))
    is_first = np.empty(len(owners), bool)
    is_first[oldest_first] = np.arange(len(owners)) - coming.matrix.indptr[owners] < shown[owners]
    first = _at(sparse.keep_entries(coming.matrix, is_first), now)
    lesson = replace(
        lesson, friends=lesson.friends.plus(first), wanted=sparse.keep_entries(coming.matrix, ~is_first)
    )
    if holdout.is_mutual(then.follows):
        lesson = _with_pending(replace(lesson, followers=lesson.followers.plus(first)), now, rng)
    return _with_seeds(lesson, rng)


def until(snapshot: Snapshot, now: np.datetime64) -> Snapshot:
    """Without what came later, and without what mixes the later with the earlier."""
    snapshot = holdout.keeping(snapshot, ticks(snapshot.since) <= ticks(now))
    follows, talk = snapshot.follows, snapshot.interactions
    terms = dict(snapshot.terms)
    if terms["tweets"].nnz:  # their hashtags are among the tags
        terms |= {source: sparse.emptied(terms[source]) for source in ("tweets", "tags")}
    ties = {name: sparse.emptied(matrix) for name, matrix in snapshot.ties.items()}
    talk = talk.take(ticks(talk.at) <= ticks(now))
    then = replace(without_counts(snapshot), terms=terms, ties=ties, interactions=talk)
    return then.with_follows(follows)


def without_counts(snapshot: Snapshot) -> Snapshot:
    """What a profile states is of today, and so tells of every follow up to today."""
    accounts = holdout.blanked(snapshot.accounts, "followers", "following", "posts", "last_active")
    return replace(snapshot, accounts=accounts)


def by_hiding(index: Index, users: Array, rng: Random) -> Lesson:
    """Most of the users lose a fifth of their follows. The others become newcomers."""
    newcomers, settled = np.split(users, [int(len(users) * NEWCOMER_SHARE)])
    pool = sparse.keep_columns(index.follows, ~np.isin(np.arange(index.size), newcomers))
    removed = holdout.some_follows(pool, settled, np.maximum(index.friend_counts[settled] // 5, 1), rng)
    first = holdout.some_follows(pool, newcomers, rng.choice(NEWCOMER_FOLLOWS, len(newcomers)), rng)
    mutual = holdout.is_mutual(index.follows)
    held_out = holdout.hide(index.snapshot, removed, newcomers, first, mutual)
    visible = Index(held_out.visible)
    visible.sources = index.sources
    lesson = Lesson.of(visible, np.sort(users), held_out.hidden)

    # Some newcomers have said nothing of themselves, and some are known only from others' lists.
    is_new, is_unlinked = np.isin(lesson.users, newcomers), sparse.row_sizes(lesson.friends.matrix) == 0
    is_wordless = is_new & (rng.random(len(users)) < np.where(is_unlinked, 0.5, WORDLESS_SHARE))
    terms = {source: sparse.keep_rows(counts, ~is_wordless) for source, counts in lesson.terms.items()}
    if "lists" in terms:
        listed = sparse.rows(index.snapshot.terms["lists"], lesson.users)
        terms["lists"] = sparse.keep_rows(listed, ~is_new | (is_wordless & is_unlinked))
    lesson = replace(lesson, terms=terms)
    return _with_seeds(_with_pending(lesson, index.timeline.newest, rng) if mutual else lesson, rng)


def _with_pending(lesson: Lesson, now: np.datetime64, rng: Random) -> Lesson:
    """Where nearly all follows are mutual, one that is yet to be returned would otherwise never be met."""
    rows = np.flatnonzero(rng.random(len(lesson.users)) < PENDING_SHARE)
    pending = holdout.some_follows(lesson.wanted, rows, np.ones(len(rows)), rng)
    return replace(lesson, followers=lesson.followers.plus(_at(pending, now)))


def _with_seeds(lesson: Lesson, rng: Random) -> Lesson:
    """Some users keep only friends whose follows are known, as a crawl's seed has and few others do."""
    friends = lesson.friends.matrix
    is_known = lesson.index.friend_counts[friends.indices] > 0
    known = sparse.row_sums(sparse.with_values(friends, is_known))
    is_seed = (rng.random(len(known)) < SEED_SHARE) & (known > 0)
    return replace(lesson, friends=lesson.friends.keep(is_known | ~is_seed[sparse.entry_rows(friends)]))


def _at(follows: Matrix, now: np.datetime64) -> Dated:
    return Dated(follows, np.full(follows.nnz, now, MOMENT))
