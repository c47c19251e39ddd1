"""Calls that arrive while one is being written share the next write."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from graphrec.errors import BusyError, StoreError

Work = TypeVar("Work")


@dataclass(eq=False)
class Call(Generic[Work]):
    work: Work
    size: int
    deadline: float
    """When it stops waiting for the store, by `time.monotonic`."""
    answer: object = None
    """What the caller gets: an exception is raised. None until the call is settled."""
    woken: threading.Event = field(default_factory=threading.Event)


class GroupCommit(Generic[Work]):
    """No thread of its own: the first in line writes for all, and then wakes the next."""

    def __init__(self, write: Callable[[list[Call[Work]]], None], max_size: int, timeout: float) -> None:
        """`write` gives each call its answer. One that it leaves without goes back in line."""
        self._write, self._max_size, self._timeout = write, max_size, timeout
        self._lock = threading.Lock()
        self._queue: list[Call[Work]] = []
        self._leader: Call[Work] | None = None

    def submit(self, work: Work, size: int) -> object:
        call = Call(work, size, time.monotonic() + self._timeout)
        with self._lock:
            self._queue.append(call)
            self._leader = self._leader or call
        try:
            while call.answer is None:
                if self._leader is call:
                    self._lead()
                elif call.woken.wait(max(call.deadline - time.monotonic(), 0.05)):
                    call.woken.clear()
                else:
                    self._give_up(call)
        finally:
            self._leave(call)
        if isinstance(call.answer, BaseException):
            raise call.answer
        return call.answer

    def _lead(self) -> None:
        with self._lock:
            group: list[Call[Work]] = []
            size = 0
            for call in self._queue:
                if group and (size + call.size > self._max_size):
                    break
                group.append(call)
                size += call.size
            del self._queue[: len(group)]
        try:
            self._write(group)
        except BaseException:  # such as Ctrl-C in the leader, which the others must outlive
            for call in group:
                call.answer = call.answer or StoreError("The write was interrupted. Send it again.")
            raise
        finally:
            with self._lock:
                self._queue[:0] = [call for call in group if call.answer is None]
            for call in group:
                call.woken.set()

    def _give_up(self, call: Call[Work]) -> None:
        """Only while it is queued: a call that is being written waits for the result."""
        with self._lock:
            if call in self._queue:
                self._queue.remove(call)
                call.answer = BusyError("The store is busy, so nothing was stored. Try again.")

    def _leave(self, call: Call[Work]) -> None:
        with self._lock:
            if call in self._queue:
                self._queue.remove(call)
            if self._leader is call:
                self._leader = self._queue[0] if self._queue else None
                if self._leader:
                    self._leader.woken.set()
