"""The state of a running server: its graphs, its executors and its health."""

import time
from dataclasses import dataclass, field
from functools import cached_property

from graphrec.messages import Messages
from graphrec.web.access import Access
from graphrec.web.executors import READS_AT_ONCE, WRITES_AT_ONCE, BoundedExecutor
from graphrec.web.index_refresher import IndexRefresher
from graphrec.web.pinned_index import PinnedIndexGraph, ServedGraph
from graphrec.web.schemas import Health, HealthStatus


@dataclass
class ServerState:
    access: Access
    refresher: IndexRefresher
    messages: Messages | None = None
    """For requests that name no language."""
    reads: BoundedExecutor = field(default_factory=lambda: BoundedExecutor(READS_AT_ONCE, queues=True))
    writes: BoundedExecutor = field(default_factory=lambda: BoundedExecutor(WRITES_AT_ONCE, queues=False))
    reports: BoundedExecutor = field(default_factory=lambda: BoundedExecutor(1, queues=True))
    """For outcomes, which read every impression and must not occupy the threads of `reads`."""
    _last_failure: str = ""

    @property
    def reader(self) -> PinnedIndexGraph:
        return self.refresher.reader

    @cached_property
    def writer(self) -> ServedGraph:
        """Kept for the server's whole life, since it commits concurrent writes together."""
        return ServedGraph(self.refresher.graph.store)

    def health(self) -> Health:
        return Health(
            status=self._status(),
            index_age=self.refresher.graph.index_directory.age(),
            checked_age=time.monotonic() - self.refresher.checked_at,
            rebuilding=self.refresher.rebuilding,
            reads_waiting=len(self.reads),
            writes_waiting=len(self.writes),
        )

    def log_failure(self, error: Exception) -> None:
        """Logs the cause, which the response leaves out. A repeat of the last one is skipped."""
        if str(error) != self._last_failure:
            self._last_failure = str(error)
            self.refresher.graph.progress.notice(f"A request failed: {error}")

    def _status(self) -> HealthStatus:
        if not self.refresher.store_is_reachable:
            return "unavailable"
        if self.reads.is_congested or self.writes.is_congested:
            return "busy"
        return "stale" if self.refresher.failing else "ok"
