"""Keeps a server's index current, on a thread of its own, while answers come from the last whole one."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from graphrec.client import Graph
from graphrec.errors import BusyError, GraphrecError
from graphrec.index import Index
from graphrec.web.pinned_index import PinnedIndexGraph

LOOK_SECONDS = 2.0
RETRY_SECONDS = 30.0
SILENT_SECONDS = 30.0
EXPIRY_SECONDS = 3600.0
REST = 3
"""Events start no rebuild for so many times the length of the last, which leaves most time to answers."""


class IndexRefresher:
    """A load shows in the marker, which is cheap to look at. Any other change takes reading the store."""

    reader: PinnedIndexGraph

    def __init__(self, graph: Graph, every: float, expires: bool = True) -> None:
        """With `expires`, it also deletes the impressions whose time is up."""
        self.graph, self.every, self._expires = graph, every, expires
        self.rebuilding, self.failing = False, False
        self.checked = 0.0
        """When the index was last known to equal the store, by `time.monotonic`."""
        self._revision = ""
        self._due = self._rested = self._expiry_due = self._answers_until = 0.0
        self._asked, self._stopping = threading.Event(), threading.Event()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Starts once there is an index to answer from."""
        self._refresh(self.graph.store.ready().revision)
        self._answers_until = time.monotonic() + SILENT_SECONDS
        threads = [
            threading.Thread(target=self._watch, name="graphrec-upkeep", daemon=True),
            threading.Thread(target=self._take_pulse, name="graphrec-pulse", daemon=True),
        ]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            self._asked.set()
            if self.rebuilding:
                self.graph.progress.notice("Finishing the index first. Ctrl-C stops at once.")
            for thread in threads:
                thread.join()

    @property
    def store_answers(self) -> bool:
        return time.monotonic() < self._answers_until

    def ask(self) -> None:
        """Has the store read now, or again if that is under way."""
        self._asked.set()

    def _take_pulse(self) -> None:
        """On its own thread, so that it goes on through a rebuild. A store that hangs lets it run out."""
        while not self._stopping.wait(min(LOOK_SECONDS, self.every)):
            try:
                is_there = self.graph.store.marker() is not None
            except Exception:
                is_there = False
            self._answers_until = time.monotonic() + SILENT_SECONDS if is_there else 0.0

    def _watch(self) -> None:
        while True:
            if self._asked.wait(min(LOOK_SECONDS, self.every)):
                self._asked.clear()
                self._due = 0
            if self._stopping.is_set():
                return
            try:
                self._look()
            except Exception as error:  # the thread must outlive anything, or the index would age unseen
                if not self.failing:
                    cause = error if isinstance(error, GraphrecError) else repr(error)
                    self.graph.progress.notice(f"The index is not being refreshed: {cause}")
                self.failing = True

    def _look(self) -> None:
        try:
            marker = self.graph.store.ready()
        except Exception:
            self._due = 0
            raise
        if marker.loading:
            return
        now = time.monotonic()
        if marker.revision != self._revision or now >= self._due:
            self._refresh(marker.revision)
        elif not self.failing and now >= self._rested:
            self._rebuild(force=False)
        if self._expires and now >= self._expiry_due:
            self._expiry_due = now + EXPIRY_SECONDS
            with suppress(BusyError):
                self.graph.expire()

    def _refresh(self, revision: str) -> None:
        started, pause = time.monotonic(), min(self.every, RETRY_SECONDS)
        self._revision = revision
        try:
            self._rebuild(force=True)
            self.checked, self.failing, pause = started, False, self.every
        finally:
            self._due = time.monotonic() + pause

    def _rebuild(self, force: bool) -> None:
        """Unless forced, only if the index's own rules call for it."""
        started, self.rebuilding = time.monotonic(), True
        try:
            self.graph.index_directory.refresh(self._take_up, force)
        finally:
            took = time.monotonic() - started
            self.rebuilding, self._rested = False, time.monotonic() + REST * took

    def _take_up(self, index: Index) -> None:
        if not self.checked or index is not self.reader.held:
            reader = PinnedIndexGraph(self.graph.store, index)
            reader.rehearse()
            self.reader = reader
