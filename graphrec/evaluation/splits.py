"""Train/test splits for the ranking protocols: the test users, the visible graph, and the targets."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
import pyarrow as pa

from graphrec.errors import NoQueryError
from graphrec.evaluation import as_of
from graphrec.evaluation.options import EvaluationOptions
from graphrec.index import Index, holdout
from graphrec.index.dates import DatedMatrix
from graphrec.index.snapshot import Snapshot
from graphrec.matrices import sparse
from graphrec.matrices.blocks import in_blocks
from graphrec.matrices.sparse import Array, Matrix
from graphrec.options import Options
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.progress import Progress
from graphrec.ranker import interaction_fallback
from graphrec.recommending import flow
from graphrec.rules import NO_RULES
from graphrec.store import Store
from graphrec.strategies import eligibility

LEAST_FRIENDS = 10
LEAST_USERS = 30  # where fewer have enough friends, users with fewer friends are tested too
HIDE_ONE_IN = 5  # of a test user's follows
FIRST_FOLLOWS = 2  # how many of a newcomer's follows stay visible
NEWCOMER_ONE_IN = 8  # at most, since making a user a newcomer takes nearly all their ties out of the graph
NOBODY: Array = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Split:
    setup: EvaluationOptions
    index: Index
    """Built from the visible data alone."""
    users: Array
    """The test users."""
    relevant: Callable[[Array], Matrix]
    """Gives the ground truth of some users, a row for each."""
    options: Options

    @property
    def accounts_tested(self) -> Array:
        """The account of each of `users`."""
        return self.users

    @property
    def moments(self) -> Array | None:
        """When each of `users` is tested, if that differs."""
        return None

    def people(self, users: Array) -> Neighbourhoods:
        return Neighbourhoods(self.index, users, keep_friends=self.setup.protocol != "holdout")

    def listed(self, options: Options) -> Iterator[tuple[Array, Array]]:
        """Blocks of `users`, each with the accounts that the options rank first for them."""
        blocks = in_blocks(lambda users: (users, flow.rank(self.people(users), options).accounts), self.users)
        return (block for _, block in blocks)

    def targets(self, users: Array) -> Matrix:
        """The relevant accounts that are eligible. One that `--filter` rejects stays, and so is a miss.

        So does one that only one of two compared sets of rules bars, or barring it would cost nothing.
        """
        people, unruled = self.people(users), replace(self.options, filter=None, rules=NO_RULES)
        exclusions = eligibility.exclusions_for(people, unruled)
        reachable = sparse.without(sparse.compact(self.relevant(users)), exclusions.barred)
        reachable = sparse.keep_columns(reachable, ~exclusions.hidden[0])  # one row, without rules or filter
        allowed = people.visible(reachable, self.options.rules)
        if self.setup.new_rules is None:
            return allowed
        return sparse.binary(sparse.compact(allowed + people.visible(reachable, self.setup.new_rules)))


def make_split(
    store: Store, snapshot: Snapshot, setup: EvaluationOptions, options: Options, progress: Progress
) -> Split:
    rng = np.random.default_rng(setup.seed)
    if setup.protocol == "holdout":
        setup = replace(setup, split=setup.split or _default_split(snapshot.follows, setup, progress))
        if setup.split == "date":
            setup, held_out, users = _by_date(store, snapshot, setup, rng, progress)
        else:
            held_out, users = _at_random(snapshot, setup, rng, progress)
        visible = _undiscoverable(held_out.visible, users) if setup.newcomers else held_out.visible
        hidden = held_out.hidden
        split = Split(setup, Index(visible, progress=progress), users, lambda at: hidden[at], options)
    else:
        index = Index(snapshot, progress=progress)
        users = rng.permutation(testable_users(index.friend_counts, 1, progress))
        relevant: dict[str, Callable[[Array], Matrix]] = {
            "thesis": lambda at: index.follows[at],
            "fof": lambda at: Neighbourhoods(index, at).fof,
        }
        split = Split(setup, index, users, relevant[setup.protocol], options)
    return replace(split, users=users_with_targets(split))


def testable_users(friend_counts: Array, fallback_least: int, progress: Progress) -> Array:
    """Those with `LEAST_FRIENDS`; or, if these are too few, those with `fallback_least` friends."""
    enough, some = (np.flatnonzero(friend_counts >= least) for least in (LEAST_FRIENDS, fallback_least))
    if not len(some):
        raise NoQueryError(
            f"Nobody can be tested: a user needs to follow {fallback_least} or more. Load more follows."
        )
    if len(enough) >= min(LEAST_USERS, len(some)):
        return enough
    progress.notice(
        f"Users with {LEAST_FRIENDS} or more friends are few ({len(enough)}), "
        f"so those with {fallback_least} or more are tested. Expect wide intervals."
    )
    return some


def sampled(users: Array, count: int, rng: np.random.Generator) -> Array:
    return np.sort(rng.permutation(users)[: count or None])


def _at_random(
    snapshot: Snapshot, setup: EvaluationOptions, rng: np.random.Generator, progress: Progress
) -> tuple[holdout.Holdout, Array]:
    follows = snapshot.ties["follows"]
    counts, mutual = sparse.row_sizes(follows), holdout.is_mutual(follows)
    nothing = sparse.from_pairs(NOBODY, NOBODY, follows.shape)
    if not setup.newcomers:
        users = sampled(testable_users(counts, 2, progress), setup.sample, rng)
        removed = holdout.sample_follows(follows, users, np.maximum(counts[users] // HIDE_ONE_IN, 1), rng)
        return holdout.hide(snapshot, removed, NOBODY, nothing, mutual), users
    testable = testable_users(counts, FIRST_FOLLOWS + 1, progress)
    most = max(len(testable) // NEWCOMER_ONE_IN, 1)
    users = sampled(testable, min(setup.sample or most, most), rng)
    to_established = sparse.keep_columns(follows, ~np.isin(np.arange(len(counts)), users))
    first = holdout.sample_follows(to_established, users, np.full(len(users), FIRST_FOLLOWS), rng)
    return holdout.hide(snapshot, nothing, users, first, mutual), users


def with_interaction_fallback(snapshot: Snapshot, progress: Progress) -> Snapshot:
    """Counts interactions as follows if there are few follows, as the default strategy does."""
    index = Index(snapshot)
    if not interaction_fallback.is_needed(index) or index.by_interactions.follows.nnz < 2 * index.follows.nnz:
        return snapshot
    progress.notice("Follows are few, so interactions stand in for them: a hit is a new partner.")
    return index.by_interactions.snapshot


def _default_split(follows: DatedMatrix, setup: EvaluationOptions, progress: Progress) -> str:
    if (after := as_of.default_cutoff(follows)) is None:
        return "random"
    later = as_of.later_follows(follows, after)
    if np.count_nonzero(_testable_by_date(follows, later, setup)) >= LEAST_USERS:
        return "date"
    progress.notice(
        f"The dates leave fewer than {LEAST_USERS} users to test, so follows are hidden at random."
    )
    return "random"


def _testable_by_date(follows: DatedMatrix, later: DatedMatrix, setup: EvaluationOptions) -> Array:
    """Zero for a user who cannot be tested. Otherwise 1 for a newcomer, or the number of earlier follows."""
    made_later = sparse.row_sizes(later.matrix)
    made_before = sparse.row_sizes(follows.matrix) - made_later
    newcomers = (made_before == 0) & (made_later > FIRST_FOLLOWS)
    return np.asarray(newcomers if setup.newcomers else made_before * (made_later > 0))


def _by_date(
    store: Store, snapshot: Snapshot, setup: EvaluationOptions, rng: np.random.Generator, progress: Progress
) -> tuple[EvaluationOptions, holdout.Holdout, Array]:
    follows = snapshot.follows
    after, later = cut_at_date(follows, setup, progress)
    testable = _testable_by_date(follows, later, setup)
    if not testable.any():
        who = (
            f"made their first {FIRST_FOLLOWS + 1} follows" if setup.newcomers else "followed both before and"
        )
        raise NoQueryError(f"Nobody {who} after {after:%Y-%m-%d}. Choose another date with --after.")
    if setup.newcomers:
        users = newcomers = sampled(np.flatnonzero(testable), setup.sample, rng)
    else:
        users, newcomers = rng.permutation(testable_users(testable, 1, progress)), NOBODY
    first = as_of.first_follows(later, newcomers, FIRST_FOLLOWS)
    if holdout.is_mutual(follows.matrix):
        first = holdout.both_ways(first, follows.matrix)
    # Only the later direction of a mutual follow is hidden: the earlier one was visible at the cutoff.
    held_out = holdout.hide(
        as_of.snapshot_at(store, snapshot, after, progress), later.matrix, newcomers, first, False
    )
    visible = replace(held_out.visible, since=np.minimum(held_out.visible.since, np.datetime64(after)))
    visible = replace(visible, impressions=as_of.settled_impressions(snapshot.impressions, after))
    return replace(setup, after=after), replace(held_out, visible=visible), users


def cut_at_date(
    follows: DatedMatrix, setup: EvaluationOptions, progress: Progress
) -> tuple[datetime, DatedMatrix]:
    dates, default = follows.since[~np.isnat(follows.since)], as_of.default_cutoff(follows)
    instead = "--protocol holdout" if setup.protocol == "next" else "--split random"
    if default is None:
        raise NoQueryError(f"No follow has a date. Load follows with a `since` column, or use {instead}.")
    if undated := len(follows.since) - len(dates):
        progress.notice(f"Follows without a date count as old, and stay visible: {undated:,}.")
    after = setup.after or default
    later = as_of.later_follows(follows, after)
    if not later.matrix.nnz:
        raise NoQueryError(
            f"No follow was made after {after}: they run from {dates.min().item()} to {dates.max().item()}. "
            f"Choose an earlier date with --after, or use {instead}."
        )
    return after, later


def _undiscoverable(snapshot: Snapshot, newcomers: Array) -> Snapshot:
    """Keeps newcomers from being suggested: none of them is a target, so each would be a certain miss."""
    accounts = snapshot.accounts
    listed = np.array(accounts["discoverable"].fill_null(True))
    listed[newcomers] = False
    place = accounts.column_names.index("discoverable")
    return replace(snapshot, accounts=accounts.set_column(place, "discoverable", pa.array(listed)))


def users_with_targets(split: Split) -> Array:
    """The first test users who have a target, up to the size of the sample."""
    found: list[int] = []
    for _, users in in_blocks(lambda block: block[sparse.row_sizes(split.targets(block)) > 0], split.users):
        found += users.tolist()
        if 0 < split.setup.sample <= len(found):
            break
    if not found:
        narrowed = " under the rules, --where and --only" * split.options.is_narrowed
        raise NoQueryError(
            f"No tested user has anyone to find who could be suggested{narrowed}. "
            "Try without --strangers, with a larger --sample, or load more follows."
        )
    return np.sort(found[: split.setup.sample or None])
