"""Splits the graph into what training may see and the follows to predict, by time or at random."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from graphrec.index import Index, holdout
from graphrec.index.dates import DATETIME, UNDATED, DatedMatrix, ticks
from graphrec.index.part_cache import CachedPart
from graphrec.index.snapshot import Snapshot
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.profiles.overrides import OverriddenNeighbourhoods

MIN_FOLLOWS = 4
MIN_USERS = 60
"""With fewer users who follow `MIN_FOLLOWS`, there is too little to learn from."""
LABEL_WINDOW = 0.12
"""The follows to predict after a cutoff, as a share of those before it."""
CUTOFF_STEP = 0.03
"""The follows between two cutoffs, as such a share."""
EARLIEST_CUTOFF = 0.35  # as a share of all follows
MIN_RETURNING_SHARE = 0.2
FIRST_FOLLOWS = (1, 2, 3, 5)
"""A user who joined after a cutoff gives an example with each of these numbers of follows visible."""
NEWCOMER_SHARE = 1 / 3
NEWCOMER_FOLLOWS = (0, 1, 1, 2, 2, 2, 2, 2, 3, 3)
"""The number of follows that a simulated newcomer keeps is drawn from these."""
NO_TERMS_SHARE = 0.15
CRAWL_SEED_SHARE = 0.1
PENDING_SHARE = 0.15


@dataclass(frozen=True)
class TrainingSplit:
    """The visible graph, and the users to rank for. Each matrix has a row for each entry of `users`."""

    index: Index
    users: Array
    """A user may be repeated, with other follows visible each time."""
    friends: DatedMatrix
    followers: DatedMatrix
    terms: dict[str, Matrix]
    held_out: Matrix

    @classmethod
    def of(cls, index: Index, users: Array, held_out: Matrix) -> "TrainingSplit":
        """With the users' follows and terms as the index has them. `held_out` has a row for each account."""
        terms = {source: sparse.rows(index.snapshot.terms[source], users) for source in index.sources}
        links = index.snapshot.follows.rows(users), index.dated_followers.rows(users)
        return cls(index, users, *links, terms, sparse.rows(held_out, users))

    def people(self, rows: Array) -> OverriddenNeighbourhoods:
        links = {"friends": self.friends.rows(rows), "followers": self.followers.rows(rows)}
        terms = {source: sparse.rows(counts, rows) for source, counts in self.terms.items()}
        indexed = Neighbourhoods(self.index, self.users[rows])
        return OverriddenNeighbourhoods(self.index, indexed, links, terms)


def training_users(index: Index) -> Array:
    """The users with enough public follows to train on, or none if they are too few."""

    def build() -> CachedPart:
        eligible = np.flatnonzero(index.walkable & (index.friend_counts >= MIN_FOLLOWS))
        return {"users": eligible if len(eligible) >= MIN_USERS else eligible[:0]}

    users: Array = index.part("ranker-training-users", build)["users"]
    return users


def time_windows(index: Index, limit: int) -> list[tuple[np.datetime64, np.datetime64]]:
    """The cutoff and the end of the label window for each temporal split, the latest first."""
    events = index.timeline.events
    dates, counts = np.unique(events, return_counts=True)
    made = np.cumsum(counts)
    step = max(CUTOFF_STEP, LABEL_WINDOW / limit)
    shares = (1 - step) ** np.arange(1, np.log(EARLIEST_CUTOFF) / np.log(1 - step))
    # One date may cover many follows, so a cutoff is the last date that lies wholly within a share.
    cutoffs = np.unique(np.maximum(np.searchsorted(made, shares * len(events), "right") - 1, 0))[::-1]
    cutoffs = cutoffs[cutoffs < len(dates) - 1]
    cutoffs = cutoffs[dates[cutoffs] != ticks(UNDATED)]
    ends = np.clip(np.searchsorted(made, made[cutoffs] * (1 + LABEL_WINDOW)), cutoffs + 1, len(dates) - 1)
    spans = zip(dates[cutoffs].view(DATETIME), dates[ends].view(DATETIME), strict=True)
    return list(islice((span for span in spans if _is_organic(index.dated_outward, *span)), limit))


def _is_organic(follows: DatedMatrix, cutoff: np.datetime64, end: np.datetime64) -> bool:
    """Whether the dates are real ones, and not those of an import that went through a file in order.

    In real use, accounts from before the cutoff are active after it too. In an import they are not.
    """
    before = ticks(follows.since) <= ticks(cutoff)
    later = ~before & (ticks(follows.since) <= ticks(end))
    ends = sparse.entry_rows(follows.matrix), follows.matrix.indices
    returning = (accounts[later][np.isin(accounts[later], accounts[before])] for accounts in ends)
    # Even in an import, one account may straddle the cutoff.
    return all(
        len(each) >= MIN_RETURNING_SHARE * later.sum() and len(np.unique(each)) > 1 for each in returning
    )


def temporal_split(
    index: Index, cutoff: np.datetime64, end: np.datetime64, limit: int, rng: np.random.Generator
) -> TrainingSplit:
    """Holds out the follows after the cutoff. Users who joined only then have their first few visible."""
    then, follows = Index(snapshot_as_of(index.snapshot, cutoff)), index.dated_outward
    has_joined = then.friend_counts + then.follower_counts > 0
    dates = ticks(follows.since)
    later = follows.keep((dates > ticks(cutoff)) & (dates <= ticks(end)) & has_joined[follows.matrix.indices])
    made = sparse.row_sizes(later.matrix) * (rng.random(index.size) < index.trust.credibility)
    established = rng.permutation(np.flatnonzero(has_joined & (made > 0)))[:limit]
    joining = [(user, n) for n in FIRST_FOLLOWS for user in np.flatnonzero(~has_joined & (made > n))]
    joiners, shown = rng.permutation(np.array(joining, int).reshape(-1, 2))[: limit // 2].T
    users, shown = np.concatenate([established, joiners]), np.concatenate([0 * established, shown])

    split, coming = TrainingSplit.of(then, users, later.matrix), later.rows(users)
    ranks = sparse.ranks_in_row(coming.matrix, rng.random(coming.matrix.nnz), ticks(coming.since))
    is_first = ranks < shown[sparse.entry_rows(coming.matrix)]
    first = _dated_at(sparse.keep_entries(coming.matrix, is_first), cutoff)
    split = replace(
        split, friends=split.friends.plus(first), held_out=sparse.keep_entries(coming.matrix, ~is_first)
    )
    if holdout.is_mutual(then.follows):
        split = _with_pending_followers(replace(split, followers=split.followers.plus(first)), cutoff, rng)
    return _with_crawl_seeds(split, rng)


def snapshot_as_of(snapshot: Snapshot, cutoff: np.datetime64) -> Snapshot:
    """Drops what came after the cutoff, and data that cannot be cut by date and so would leak it."""
    snapshot = holdout.keep_follows(snapshot, ticks(snapshot.since) <= ticks(cutoff))
    follows, sent = snapshot.follows, snapshot.interactions
    terms = dict(snapshot.terms)
    if terms["tweets"].nnz:  # their hashtags are among the tags
        terms |= {source: sparse.emptied(terms[source]) for source in ("tweets", "tags")}
    ties = {name: sparse.emptied(matrix) for name, matrix in snapshot.ties.items()}
    sent = sent.take(ticks(sent.at) <= ticks(cutoff))
    then = replace(without_profile_counts(snapshot), terms=terms, ties=ties, interactions=sent)
    return then.with_follows(follows)


def without_profile_counts(snapshot: Snapshot) -> Snapshot:
    """A profile's counts are today's, so they would leak the follows after a cutoff."""
    accounts = holdout.blanked(snapshot.accounts, "followers", "following", "posts", "last_active")
    return replace(snapshot, accounts=accounts)


def random_split(index: Index, users: Array, rng: np.random.Generator) -> TrainingSplit:
    """Holds out a fifth of each user's follows, except that some users become simulated newcomers."""
    newcomers, established = np.split(users, [int(len(users) * NEWCOMER_SHARE)])
    pool = sparse.keep_columns(index.follows, ~np.isin(np.arange(index.size), newcomers))
    fifths = np.maximum(index.friend_counts[established] // 5, 1)
    removed = holdout.sample_follows(pool, established, fifths, rng)
    first = holdout.sample_follows(pool, newcomers, rng.choice(NEWCOMER_FOLLOWS, len(newcomers)), rng)
    mutual = holdout.is_mutual(index.follows)
    hiding = holdout.hide(index.snapshot, removed, newcomers, first, mutual)
    visible = Index(hiding.visible)
    visible.sources = index.sources
    split = TrainingSplit.of(visible, np.sort(users), hiding.hidden)

    # Some real newcomers have no terms, and some are known only from others' lists.
    is_new, is_unlinked = np.isin(split.users, newcomers), sparse.row_sizes(split.friends.matrix) == 0
    has_no_terms = is_new & (rng.random(len(users)) < np.where(is_unlinked, 0.5, NO_TERMS_SHARE))
    terms = {source: sparse.keep_rows(counts, ~has_no_terms) for source, counts in split.terms.items()}
    if "lists" in terms:
        listed = sparse.rows(index.snapshot.terms["lists"], split.users)
        terms["lists"] = sparse.keep_rows(listed, ~is_new | (has_no_terms & is_unlinked))
    split = replace(split, terms=terms)
    if mutual:
        split = _with_pending_followers(split, index.timeline.newest, rng)
    return _with_crawl_seeds(split, rng)


def _with_pending_followers(
    split: TrainingSplit, now: np.datetime64, rng: np.random.Generator
) -> TrainingSplit:
    """Gives some users a follower whom they are about to follow back.

    Where nearly all follows are mutual, training would otherwise never see that case.
    """
    rows = np.flatnonzero(rng.random(len(split.users)) < PENDING_SHARE)
    pending = holdout.sample_follows(split.held_out, rows, np.ones(len(rows)), rng)
    return replace(split, followers=split.followers.plus(_dated_at(pending, now)))


def _with_crawl_seeds(split: TrainingSplit, rng: np.random.Generator) -> TrainingSplit:
    """Makes some users look like the seed of a crawl: they keep only friends whose follows are known."""
    friends = split.friends.matrix
    is_known = split.index.friend_counts[friends.indices] > 0
    known = sparse.row_sums(sparse.with_values(friends, is_known))
    is_seed = (rng.random(len(known)) < CRAWL_SEED_SHARE) & (known > 0)
    return replace(split, friends=split.friends.keep(is_known | ~is_seed[sparse.entry_rows(friends)]))


def _dated_at(follows: Matrix, now: np.datetime64) -> DatedMatrix:
    return DatedMatrix(follows, np.full(follows.nnz, now, DATETIME))
