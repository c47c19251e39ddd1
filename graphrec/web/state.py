"""What a running server holds, and how it is doing."""

import time
from dataclasses import dataclass, field
from functools import cached_property

from graphrec.web.access import Access
from graphrec.web.executors import READS_AT_ONCE, WRITES_AT_ONCE, BoundedExecutor
from graphrec.web.index_refresher import IndexRefresher
from graphrec.web.pinned_index import PinnedIndexGraph, ServedGraph
from graphrec.web.schemas import Health, Status


@dataclass
class ServerState:
    access: Access
    refresher: IndexRefresher
    reads: BoundedExecutor = field(default_factory=lambda: BoundedExecutor(READS_AT_ONCE, queues=True))
    writes: BoundedExecutor = field(default_factory=lambda: BoundedExecutor(WRITES_AT_ONCE, queues=False))
    reports: BoundedExecutor = field(default_factory=lambda: BoundedExecutor(1, queues=True))
    """Outcomes read every impression, and must not take the turns of a site's visitors."""
    _logged: str = ""

    @property
    def reader(self) -> PinnedIndexGraph:
        return self.refresher.reader

    @cached_property
    def writer(self) -> ServedGraph:
        """One for the server's whole life, since it groups the writes."""
        return ServedGraph(self.refresher.graph.store)

    def health(self) -> Health:
        return Health(
            status=self._status(),
            index_age=self.refresher.graph.index_directory.age(),
            checked_age=time.monotonic() - self.refresher.checked,
            rebuilding=self.refresher.rebuilding,
            reads_waiting=len(self.reads),
            writes_waiting=len(self.writes),
        )

    def log(self, error: Exception) -> None:
        """Tells the operator what a visitor is not told, once for a run of the same failure."""
        if str(error) != self._logged:
            self._logged = str(error)
            self.refresher.graph.progress.notice(f"A request failed: {error}")

    def _status(self) -> Status:
        if not self.refresher.store_answers:
            return "unavailable"
        if self.reads.is_congested or self.writes.is_congested:
            return "busy"
        return "stale" if self.refresher.failing else "ok"
