"""What has been read of a stream. Events repeat and come out of order, so nothing is final until it ends."""

import pickle
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import IO, NamedTuple, TypeVar

from graphrec.tables import Row

from .events import StreamEvent, StreamPosition

EVENTS_PER_BLOCK = 20_000

K = TypeVar("K")
_SpooledEvent = tuple[str, StreamPosition, list[tuple[str, Row]]]


class RecordVersion(NamedTuple):
    order: tuple[str, StreamPosition]
    """The repository's revision, and then the position in the stream."""
    row: Row | None
    """None for a delete."""

    @property
    def position(self) -> StreamPosition:
        return self.order[1]

    @property
    def time(self) -> datetime:
        return self.position[0]


class LatestVersions(dict[K, RecordVersion]):
    """The newest version for each key."""

    def put(self, key: K, event: StreamEvent, row: Row | None) -> None:
        order = str(event.body.get("rev", "")), event.position
        if key not in self or order >= self[key].order:
            self[key] = RecordVersion(order, row)

    def rows(self) -> dict[K, Row]:
        return {key: version.row for key, version in self.items() if version.row}


class StreamState:
    def __init__(self, spool_file: IO[bytes]) -> None:
        self.handles: LatestVersions[str] = LatestVersions()
        self.statuses: LatestVersions[str] = LatestVersions()
        self.profiles: LatestVersions[str] = LatestVersions()
        self.declarations: LatestVersions[str] = LatestVersions()
        self.records: LatestVersions[tuple[str, str]] = LatestVersions()
        self.syncs: dict[str, StreamPosition] = {}
        self.deleted: dict[str, dict[tuple[str, str], datetime]] = defaultdict(dict)
        """For each spooled collection, when each (account, record key) was deleted."""
        self.authors: set[str] = set()
        self.left_out: Counter[str] = Counter()
        self._file = spool_file
        self._blocks = 0
        self._pending: list[_SpooledEvent] = []

    def is_current(self, user: str, position: StreamPosition) -> bool:
        """A `sync` voids all that an account wrote before it. What still exists is sent again."""
        return position >= self.syncs.get(user, position)

    def spool(self, event: StreamEvent, rows: list[tuple[str, Row]]) -> None:
        """Keeps a post, like or follow on disk, since a later event may be its author's opt-out."""
        self.authors.add(user := event.did)
        self._pending.append((user, event.position, rows))
        if len(self._pending) >= EVENTS_PER_BLOCK:
            pickle.dump(self._pending, self._file)
            self._pending, self._blocks = [], self._blocks + 1

    def spooled_rows(self) -> Iterator[tuple[str, str, Row]]:
        """The author, table and row of everything spooled that no `sync` has voided."""
        self._file.seek(0)
        for block in range(self._blocks + 1):
            for user, position, rows in pickle.load(self._file) if block < self._blocks else self._pending:
                if self.is_current(user, position):
                    yield from ((user, table, row) for table, row in rows)
