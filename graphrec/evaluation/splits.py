"""The protocols that rank: who is tested, what a strategy may see, and what it should find."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
import pyarrow as pa

from graphrec.errors import NoQueryError
from graphrec.evaluation import as_of
from graphrec.evaluation.options import EvaluationOptions
from graphrec.index import Index, holdout
from graphrec.index.dates import Dated
from graphrec.index.snapshot import Snapshot
from graphrec.matrices import sparse
from graphrec.matrices.blocks import in_blocks
from graphrec.matrices.sparse import Array, Matrix
from graphrec.options import Options
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.progress import Progress
from graphrec.ranker import interaction_fallback
from graphrec.store import Store
from graphrec.strategies import eligibility

LEAST_FRIENDS = 10
LEAST_USERS = 30  # where fewer have enough friends, users with fewer friends are tested too
HIDDEN_PART = 5  # a fifth of a user's follows
FIRST_FOLLOWS = 2
NEWCOMER_PART = 8  # newcomers vanish from the graph, so at most an eighth of the users become one
NOBODY: Array = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Split:
    plan: EvaluationOptions
    index: Index
    """Made from nothing that is hidden."""
    users: Array
    wanted: Callable[[Array], Matrix]
    """A row for each of these users."""
    options: Options

    def people(self, users: Array) -> Neighbourhoods:
        return Neighbourhoods(self.index, users, keep_friends=self.plan.protocol != "holdout")

    def targets(self, users: Array) -> Matrix:
        """What is wanted and could be suggested. What the filter turns down still counts against it."""
        closed = eligibility.exclusions_for(self.people(users), replace(self.options, filter=None))
        reachable = sparse.without(sparse.compact(self.wanted(users)), closed.barred)
        return sparse.keep_columns(reachable, ~closed.hidden[0])


def prepare(
    store: Store, snapshot: Snapshot, plan: EvaluationOptions, options: Options, progress: Progress
) -> Split:
    rng = np.random.default_rng(plan.seed)
    if plan.protocol == "holdout":
        plan = replace(plan, split=plan.split or _usual_split(snapshot.follows, plan, progress))
        if plan.split == "date":
            plan, held_out, users = _by_date(store, snapshot, plan, rng, progress)
        else:
            held_out, users = _at_random(snapshot, plan, rng, progress)
        visible = _unlisted(held_out.visible, users) if plan.newcomers else held_out.visible
        trial = Split(plan, Index(visible, progress=progress), users, lambda at: held_out.hidden[at], options)
    else:
        index = Index(snapshot, progress=progress)
        users = rng.permutation(well_connected(index.friend_counts, 1, progress))
        wanted: dict[str, Callable[[Array], Matrix]] = {
            "thesis": lambda at: index.follows[at],
            "fof": lambda at: Neighbourhoods(index, at).fof,
        }
        trial = Split(plan, index, users, wanted[plan.protocol], options)
    return replace(trial, users=_with_targets(trial))


def well_connected(friend_counts: Array, at_the_least: int, progress: Progress) -> Array:
    """The users who may be tested."""
    enough, some = (np.flatnonzero(friend_counts >= least) for least in (LEAST_FRIENDS, at_the_least))
    if not len(some):
        raise NoQueryError(
            f"Nobody can be tested: a user needs to follow {at_the_least} or more. Load more follows."
        )
    if len(enough) >= min(LEAST_USERS, len(some)):
        return enough
    progress.notice(
        f"Users with {LEAST_FRIENDS} or more friends are few ({len(enough)}), "
        f"so those with {at_the_least} or more are tested. Expect wide intervals."
    )
    return some


def sampled(users: Array, count: int, rng: np.random.Generator) -> Array:
    return np.sort(rng.permutation(users)[: count or None])


def _at_random(
    snapshot: Snapshot, plan: EvaluationOptions, rng: np.random.Generator, progress: Progress
) -> tuple[holdout.Holdout, Array]:
    follows = snapshot.ties["follows"]
    counts, mutual = sparse.row_sizes(follows), holdout.is_mutual(follows)
    nothing = sparse.from_pairs(NOBODY, NOBODY, follows.shape)
    if not plan.newcomers:
        users = sampled(well_connected(counts, 2, progress), plan.sample, rng)
        removed = holdout.some_follows(follows, users, np.maximum(counts[users] // HIDDEN_PART, 1), rng)
        return holdout.hide(snapshot, removed, NOBODY, nothing, mutual), users
    able = well_connected(counts, FIRST_FOLLOWS + 1, progress)
    users = sampled(able, min(plan.sample or len(able), max(len(able) // NEWCOMER_PART, 1)), rng)
    to_settled = sparse.keep_columns(follows, ~np.isin(np.arange(len(counts)), users))
    first = holdout.some_follows(to_settled, users, np.full(len(users), FIRST_FOLLOWS), rng)
    return holdout.hide(snapshot, nothing, users, first, mutual), users


def with_ties(snapshot: Snapshot, progress: Progress) -> Snapshot:
    """With interactions as its follows, if it has few of its own."""
    index = Index(snapshot)
    if not interaction_fallback.is_needed(index) or index.by_interactions.follows.nnz < 2 * index.follows.nnz:
        return snapshot
    progress.notice("Follows are few, so interactions stand in for them: a hit is a new partner.")
    return index.by_interactions.snapshot


def _usual_split(follows: Dated, plan: EvaluationOptions, progress: Progress) -> str:
    if (after := as_of.usual_moment(follows)) is None:
        return "random"
    if len(_testable(follows, as_of.later_follows(follows, after), plan).nonzero()[0]) >= LEAST_USERS:
        return "date"
    progress.notice(
        f"The dates leave fewer than {LEAST_USERS} users to test, so follows are hidden at random."
    )
    return "random"


def _testable(follows: Dated, later: Dated, plan: EvaluationOptions) -> Array:
    """Zero for those who cannot be tested. For settled users who can, how many they followed by then."""
    made_later = sparse.row_sizes(later.matrix)
    made_before = sparse.row_sizes(follows.matrix) - made_later
    newcomers = (made_before == 0) & (made_later > FIRST_FOLLOWS)
    return np.asarray(newcomers if plan.newcomers else made_before * (made_later > 0))


def _by_date(
    store: Store, snapshot: Snapshot, plan: EvaluationOptions, rng: np.random.Generator, progress: Progress
) -> tuple[EvaluationOptions, holdout.Holdout, Array]:
    follows = snapshot.follows
    after, later = _later(follows, plan, progress)
    testable = _testable(follows, later, plan)
    if not testable.any():
        who = (
            f"made their first {FIRST_FOLLOWS + 1} follows" if plan.newcomers else "followed both before and"
        )
        raise NoQueryError(f"Nobody {who} after {after:%Y-%m-%d}. Choose another date with --after.")
    if plan.newcomers:
        users = newcomers = sampled(np.flatnonzero(testable), plan.sample, rng)
    else:
        users, newcomers = rng.permutation(well_connected(testable, 1, progress)), NOBODY
    first = as_of.first_follows(later, newcomers, FIRST_FOLLOWS)
    if holdout.is_mutual(follows.matrix):
        first = holdout.both_ways(first, follows.matrix)
    # A follow that is returned later was there to be seen, so it stays.
    held_out = holdout.hide(
        as_of.as_of(store, snapshot, after, progress), later.matrix, newcomers, first, False
    )
    visible = replace(held_out.visible, since=np.minimum(held_out.visible.since, np.datetime64(after)))
    return replace(plan, after=after), replace(held_out, visible=visible), users


def _later(follows: Dated, plan: EvaluationOptions, progress: Progress) -> tuple[datetime, Dated]:
    dates, usual = follows.since[~np.isnat(follows.since)], as_of.usual_moment(follows)
    if usual is None:
        raise NoQueryError("No follow has a date. Load follows with a `since` column, or use --split random.")
    if undated := len(follows.since) - len(dates):
        progress.notice(f"Follows without a date count as old, and stay visible: {undated:,}.")
    after = plan.after or usual
    later = as_of.later_follows(follows, after)
    if not later.matrix.nnz:
        raise NoQueryError(
            f"No follow was made after {after}: they run from {dates.min().item()} to {dates.max().item()}. "
            "Choose an earlier date with --after, or use --split random."
        )
    return after, later


def _unlisted(snapshot: Snapshot, newcomers: Array) -> Snapshot:
    """Newcomers are not suggested to each other: follows of them are no targets, so it could only miss."""
    accounts = snapshot.accounts
    listed = np.array(accounts["discoverable"].fill_null(True))
    listed[newcomers] = False
    place = accounts.column_names.index("discoverable")
    return replace(snapshot, accounts=accounts.set_column(place, "discoverable", pa.array(listed)))


def _with_targets(trial: Split) -> Array:
    """The first of the trial's users who have something to find, up to the size of the sample."""
    found: list[int] = []
    for _, users in in_blocks(lambda block: block[sparse.row_sizes(trial.targets(block)) > 0], trial.users):
        found += users.tolist()
        if 0 < trial.plan.sample <= len(found):
            break
    if not found:
        raise NoQueryError(
            "No tested user has anyone to find who could be suggested. "
            "Try without --strangers, with a larger --sample, or load more follows."
        )
    return np.sort(found[: trial.plan.sample or None])
