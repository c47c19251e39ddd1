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
    """By `time.monotonic`, for getting at the store."""
    answer: object = None
    """What the caller gets: an exception is raised. None until the call is settled."""
    woken: threading.Event = field(default_factory=threading.Event)


class Groups(Generic[Work]):
    """No thread of its own: the first in line writes for all, and then wakes the next."""

    def __init__(self, write: Callable[[list[Call[Work]]], None], most: int, patience: float) -> None:
        """`write` gives each call its answer. One that it leaves without goes back in line."""
        self._write, self._most, self._patience = write, most, patience
        self._turn = threading.Lock()
        self._line: list[Call[Work]] = []
        self._leader: Call[Work] | None = None

    def submit(self, work: Work, size: int) -> object:
        call = Call(work, size, time.monotonic() + self._patience)
        with self._turn:
            self._line.append(call)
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
        with self._turn:
            group: list[Call[Work]] = []
            size = 0
            for call in self._line:
                if group and (size + call.size > self._most):
                    break
                group.append(call)
                size += call.size
            del self._line[: len(group)]
        try:
            self._write(group)
        except BaseException:  # such as Ctrl-C in the leader, which the others must outlive
            for call in group:
                call.answer = call.answer or StoreError("The write was interrupted. Send it again.")
            raise
        finally:
            with self._turn:
                self._line[:0] = [call for call in group if call.answer is None]
            for call in group:
                call.woken.set()

    def _give_up(self, call: Call[Work]) -> None:
        """Only while it waits in line: a call that is being written waits for the truth."""
        with self._turn:
            if call in self._line:
                self._line.remove(call)
                call.answer = BusyError("The store is busy, so nothing was stored. Try again.")

    def _leave(self, call: Call[Work]) -> None:
        with self._turn:
            if call in self._line:
                self._line.remove(call)
            if self._leader is call:
                self._leader = self._line[0] if self._line else None
                if self._leader:
                    self._leader.woken.set()
