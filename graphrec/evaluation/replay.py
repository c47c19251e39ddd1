"""The `next` protocol: the history is replayed, and each follow is looked for in the box just before it.

As in a live answer, a strategy has the user's own ties and friends of friends as they were, an index that is
refreshed by the usual rule, and the events since. The models are trained at the cutoff. Unlike in a live
answer, every index has a column for each account that will join.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from graphrec.errors import NoQueryError
from graphrec.evaluation import as_of, splits
from graphrec.evaluation.options import EvaluationOptions
from graphrec.evaluation.splits import NOBODY, Split
from graphrec.index import Index, holdout, versions
from graphrec.index.dates import DATETIME, ticks
from graphrec.index.event_log import LOG_KINDS, Events, LogKind
from graphrec.index.snapshot import Snapshot
from graphrec.index.updated import UpdatedIndex
from graphrec.matrices import products, sparse
from graphrec.matrices.blocks import BLOCK
from graphrec.matrices.sparse import Array, Matrix
from graphrec.options import Options
from graphrec.profiles.neighbourhoods import FOF_LIMIT, Neighbourhoods
from graphrec.profiles.overrides import EarlierNeighbourhoods
from graphrec.progress import Progress
from graphrec.recommending import flow
from graphrec.recommending.reranking import NEWCOMER_FOLLOWS
from graphrec.store import Store


@dataclass(frozen=True)
class Replay(Split):
    """Its `users` are positions in `probes`, since one user can be tested at several moments."""

    probes: Events
    """In order of time."""
    whole: Index
    """With every follow and interaction."""

    @property
    def accounts_tested(self) -> Array:
        return np.asarray(self.probes.users[self.users])

    @property
    def moments(self) -> Array:
        return np.asarray(self.probes.at[self.users], DATETIME)

    def people(self, users: Array) -> Neighbourhoods:
        return _ReplayedNeighbourhoods(self.index, self.whole, self.probes.take(users))

    def listed(self, options: Options) -> Iterator[tuple[Array, Array]]:
        for index, read_at, users in self._refreshes():
            # Only `auto` reads the events since the refresh, which differ for each probe.
            size = 1 if options.strategy == "auto" else BLOCK
            for block in np.split(users, range(size, len(users), size)):
                probes = self.probes.take(block)
                updated = self._updated(index, read_at, probes.at[0]) if size == 1 else index
                yield block, flow.rank(_ReplayedNeighbourhoods(updated, self.whole, probes), options).accounts

    def _refreshes(self) -> Iterator[tuple[Index, int, Array]]:
        """Each index in turn, the moment from which it lacks events, and the probes that it answers."""
        times = np.sort(np.concatenate([events.at for events in self._later.values()]))
        index, read_at, waiting = self.index, int(times[0]), list[int]()
        for probe, at in zip(self.users.tolist(), self.probes.at[self.users].tolist(), strict=True):
            start, end = np.searchsorted(times, [read_at, at]).tolist()
            if versions.needs_refresh(end - start, index, age=0):
                if waiting:
                    yield index, read_at, np.array(waiting)
                models, index = index.models, Index(_before(self.whole.snapshot, at))
                index.adopt(models)
                read_at, waiting = at, []
            waiting.append(probe)
        yield index, read_at, np.array(waiting)

    def _updated(self, index: Index, start: int, end: int) -> Index:
        events = {kind: each.take((each.at >= start) & (each.at < end)) for kind, each in self._later.items()}
        return UpdatedIndex(index, index.accounts, events)

    @cached_property
    def _later(self) -> dict[LogKind, Events]:
        events = {kind: self.whole.events(kind) for kind in LOG_KINDS}
        return {kind: each.take(each.at > ticks(np.array(self.setup.after))) for kind, each in events.items()}


class _ReplayedNeighbourhoods(EarlierNeighbourhoods):
    def __init__(self, index: Index, whole: Index, probes: Events) -> None:
        super().__init__(whole, probes.users, probes.at)
        self.index, self._whole, self._probes = index, whole, probes
        follows = {side: self.ties[side] for side in ("friends", "followers")}
        self.ties = Neighbourhoods(index.indexed, self.users).ties | follows

    @cached_property
    def indexed(self) -> Neighbourhoods:
        index = self.index.indexed
        return self if index is self.index else _ReplayedNeighbourhoods(index, self._whole, self._probes)

    @cached_property
    def fof(self) -> Matrix:
        theirs = self._whole.dated_outward.rows(self.friends.indices)
        rows = sparse.entry_rows(self.friends)[sparse.entry_rows(theirs.matrix)]
        earlier = (ticks(theirs.since) < self.moments[rows]).astype(np.float32)
        counts = sparse.from_pairs(rows, theirs.matrix.indices, self.friends.shape, earlier)
        return products.pruned(sparse.without(counts, self.selves + self.ties["friends"]), FOF_LIMIT)


def make_replay(
    store: Store, snapshot: Snapshot, setup: EvaluationOptions, options: Options, progress: Progress
) -> Replay:
    after, _ = splits.cut_at_date(snapshot.follows, setup, progress)
    # Posts, profiles, exclusions and impressions stay as they were at the cutoff.
    then = as_of.snapshot_at(store, snapshot, after, progress)
    shown = as_of.settled_impressions(snapshot.impressions, after)
    whole = Index(replace(then, interactions=snapshot.interactions, impressions=shown))
    cutoff = int(ticks(np.array(after)))
    probes, joined = _probes(whole, cutoff, setup.newcomers)

    def relevant(users: Array) -> Matrix:
        made = snapshot.follows.made_at(probes.users[users], probes.at[users])
        return sparse.keep_entries(made, joined[made.indices] < probes.at[users][sparse.entry_rows(made)])

    index = Index(_before(whole.snapshot, cutoff + 1), progress=progress)
    order = np.random.default_rng(setup.seed).permutation(len(probes.at))
    replay = Replay(replace(setup, after=after, split="date"), index, order, relevant, options, probes, whole)
    return replace(replay, users=splits.users_with_targets(replay))


def _probes(whole: Index, cutoff: int, newcomers: bool) -> tuple[Events, Array]:
    """The moments after the cutoff at which a user who had a friend made a follow, and when each account
    first followed or was followed."""
    follows, never = whole.events("follows"), np.iinfo(np.int64).max
    first_follow = np.full(whole.size, never)
    np.minimum.at(first_follow, follows.users, follows.at)
    joined = first_follow.copy()
    np.minimum.at(joined, follows.others, follows.at)
    is_tested = (follows.at > cutoff) & (follows.at > first_follow[follows.users])
    if newcomers:
        is_tested &= whole.snapshot.follows.places(oldest_first=True) < NEWCOMER_FOLLOWS
    if not is_tested.any():
        raise NoQueryError(
            "After the cutoff, nobody to be tested made a second follow. Try an earlier --after."
        )
    at, users = np.unique(np.stack([follows.at[is_tested], follows.users[is_tested]]), axis=1)
    return Events(users, np.full(len(users), -1), at), joined


def _before(snapshot: Snapshot, moment: int) -> Snapshot:
    follows, sent = snapshot.follows, snapshot.interactions
    later = follows.keep(ticks(follows.since) >= moment).matrix
    snapshot = replace(snapshot, interactions=sent.take(ticks(sent.at) < moment))
    visible = holdout.hide(snapshot, later, NOBODY, sparse.emptied(later), mutual=False).visible
    return replace(visible, impressions=snapshot.impressions)
