"""A snapshot, and the parts derived from it. Each part is built when it is first needed."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from graphrec.index.accounts import AccountTable, Vocabulary
from graphrec.index.dates import DatedMatrix, Timeline, ticks
from graphrec.index.interactions import Interactions
from graphrec.index.part_cache import CachedPart, PartCache
from graphrec.index.snapshot import Snapshot
from graphrec.index.trust import Trust, measure_trust, vouched
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.options import SOURCES
from graphrec.progress import SILENT, Progress

# The event log needs Numba, which is slow to import, and recording imports this module.
if TYPE_CHECKING:
    from graphrec.index.event_log import EventLog, Events, LogKind

HUB_BOUND = 5_000
"""Walks take only this many of an account's friends and followers, the newest, and never pass through an
account that follows more. Exclusions are never bounded."""
MIN_CREDIBILITY = 0.2
"""The timeline ignores less credible accounts, so that a burst of fake follows ages no real ones."""
MODEL_PARTS = {"long": "ranker", "next": "ranker-next-follow"}
"""The part that holds each horizon's model. A model names no account, so a refreshed index can keep it."""


class Index:
    def __init__(
        self, snapshot: Snapshot, cache: PartCache | None = None, progress: Progress = SILENT
    ) -> None:
        """Without a cache, parts live in memory only."""
        self.snapshot, self.cache, self.progress = snapshot, cache, progress
        self.accounts = AccountTable(snapshot.accounts, snapshot.clock)
        self.vocabulary = {source: Vocabulary(terms) for source, terms in snapshot.vocabulary.items()}
        self.sources = tuple(source for source in SOURCES if snapshot.terms[source].nnz)
        self.kinds = Vocabulary(snapshot.kinds)
        self.follows = snapshot.ties["follows"]
        self.size = len(self.accounts)
        self.changes: int | None = None
        """The store's count of changed rows when the snapshot was read, if it is of a store."""
        self._parts: dict[str, CachedPart] = {}
        self._building = threading.RLock()

    @cached_property
    def has_fingerprints(self) -> bool:
        return bool(self.snapshot.fingerprints.any())

    def is_current(self, stamp: tuple[object, float | None] | None) -> bool:
        """Whether the store's `stamp` shows no change since the snapshot was read."""
        return stamp is not None and self.changes is not None and stamp[1] == self.changes

    def part(self, name: str, build: Callable[[], CachedPart]) -> CachedPart:
        """The part of this name: from memory, from the cache, or else built and kept in both."""
        if (part := self._parts.get(name)) is not None:
            return part
        with self._building:
            part = self._parts[name] = self.stored_part(name) or self._built(name, build)
            return part

    def stored_part(self, name: str) -> CachedPart | None:
        """From memory or the cache, if it has been built."""
        return self._parts.get(name) or (self.cache.load(name) if self.cache else None)

    @property
    def parts(self) -> dict[str, CachedPart]:
        """The parts that are in memory."""
        return dict(self._parts)

    @property
    def models(self) -> dict[str, CachedPart]:
        """Those of `MODEL_PARTS` that have been trained, by this process or another."""
        return {name: part for name in MODEL_PARTS.values() if (part := self.stored_part(name))}

    def adopt(self, models: dict[str, CachedPart]) -> None:
        for name, model in models.items():
            self.part(name, model.copy)

    def matrix(self, name: str, build: Callable[[], Matrix]) -> Matrix:
        return self.part(name, lambda: {"matrix": build()})["matrix"]

    def release(self, prefix: str = "") -> None:
        """Frees the memory of parts with this prefix. They are loaded or built again on demand."""
        self._parts = {name: part for name, part in self._parts.items() if not name.startswith(prefix)}

    def _built(self, name: str, build: Callable[[], CachedPart]) -> CachedPart:
        part = build()
        if self.cache is None:
            return part
        try:
            self.cache.save(name, part)
        except FileNotFoundError:  # a newer index has replaced this one
            return part
        except OSError as error:
            self.progress.notice(
                f"Could not keep the index in {self.cache.folder}: {error}. See --index-dir."
            )
            return part
        return self.cache.load(name) or part

    def dated(self, name: str, build: Callable[[], DatedMatrix]) -> DatedMatrix:
        return DatedMatrix(**self.part(name, lambda: dict(vars(build()))))

    @property
    def dated_followers(self) -> DatedMatrix:
        return self.dated("followers", self.snapshot.follows.transposed)

    @property
    def followers(self) -> Matrix:
        return self.dated_followers.matrix

    @cached_property
    def blocked_by(self) -> Matrix:
        return sparse.transposed(self.snapshot.ties["blocks"])

    @cached_property
    def friend_counts(self) -> Array:
        return sparse.row_sizes(self.follows)

    @cached_property
    def follower_counts(self) -> Array:
        """Without the followers who hide whom they follow."""
        return sparse.column_sizes(sparse.keep_rows(self.follows, ~self.accounts.hides_follows))

    @cached_property
    def walkable(self) -> Array:
        """Accounts whose follows a walk may take."""
        walkable: Array = ~self.accounts.hides_follows & (self.friend_counts <= HUB_BOUND)
        return walkable

    @cached_property
    def dated_outward(self) -> DatedMatrix:
        """The follows that a walk may take."""
        follows = self.snapshot.follows
        return follows if self.walkable.all() else follows.keep(np.repeat(self.walkable, self.friend_counts))

    @property
    def dated_inward(self) -> DatedMatrix:
        """The same follows, for walking backwards."""
        return self.dated("inward", lambda: self.dated_outward.transposed().newest(HUB_BOUND))

    @property
    def outward(self) -> Matrix:
        return self.dated_outward.matrix

    @property
    def inward(self) -> Matrix:
        return self.dated_inward.matrix

    @cached_property
    def trust(self) -> Trust:
        return Trust(**self.part("trust", lambda: dict(vars(measure_trust(self.outward)))))

    @property
    def vouched(self) -> Array:
        """Accounts that no group of fakes can make by itself."""
        flags: Array = self.part("vouched", lambda: {"flags": vouched(self.outward, self.trust)})["flags"]
        return flags

    @cached_property
    def has_vouched_follower(self) -> Array:
        flags: Array = self.part("vouched-followers", lambda: {"flags": self.vouched @ self.outward > 0})[
            "flags"
        ]
        return flags

    @cached_property
    def timeline(self) -> Timeline:
        def build() -> CachedPart:
            credible = np.repeat(self.trust.credibility >= MIN_CREDIBILITY, sparse.row_sizes(self.outward))
            return {"events": np.sort(ticks(self.dated_outward.since)[credible])}

        return Timeline(**self.part("timeline", build))

    @property
    def recent_follows(self) -> Matrix:
        """The part of `outward` that can be called recent."""
        follows = self.dated_outward
        return self.matrix("recent", lambda: follows.keep(self.timeline.is_recent(follows.since)).matrix)

    @property
    def received(self) -> Interactions:
        """The interactions reversed, so that `users` are those who received them."""
        sent = self.snapshot.interactions
        return Interactions(**self.part("received", lambda: dict(vars(sent.reversed().in_order()))))

    @cached_property
    def voters(self) -> Array:
        """Accounts whose events are in the logs."""
        voters: Array = self.walkable & (self.trust.credibility >= MIN_CREDIBILITY)
        return voters

    def events(self, kind: "LogKind") -> "Events":
        """All of them, whoever made them."""
        from graphrec.index.event_log import Events

        follows, sent = self.snapshot.follows, self.snapshot.interactions
        if kind == "follows":
            return Events(sparse.entry_rows(follows.matrix), follows.matrix.indices, ticks(follows.since))
        return Events(sent.users, sent.others, ticks(sent.at))

    def log(self, kind: "LogKind") -> "EventLog":
        from graphrec.index.event_log import EventLog, Segment

        def build() -> CachedPart:
            events = self.events(kind)
            return dict(vars(Segment.of(events.take(self.voters[events.users]))))

        return EventLog(Segment(**self.part(f"log-{kind}", build)))

    @property
    def indexed(self) -> "Index":
        """Without what has happened since the snapshot: see `UpdatedIndex`."""
        return self

    def only_indexed(self, accounts: Array) -> Array:
        """With -1 for each account that is newer than the snapshot."""
        return np.where(accounts < self.indexed.size, accounts, np.int32(-1))

    @cached_property
    def by_interactions(self) -> "Index":
        """The same accounts, with a follow for each pair that has interacted."""
        return _InteractionIndex(self)


class _InteractionIndex(Index):
    """Treats interactions as follows. Its parts are cached with those of the original index."""

    def __init__(self, original: Index) -> None:
        snapshot, sent = original.snapshot, original.snapshot.interactions
        follows = original.dated(
            "follows-and-interactions", lambda: snapshot.follows.plus(sent.as_follows(original.follows.shape))
        )
        no_interactions = replace(snapshot, interactions=sent.take(np.zeros(0, int)))
        super().__init__(no_interactions.with_follows(follows), progress=original.progress)
        self._original, self.accounts = original, original.accounts

    def part(self, name: str, build: Callable[[], CachedPart]) -> CachedPart:
        return self._original.part(f"by-interactions-{name}", build)
