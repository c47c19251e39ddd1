"""Reads and writes run on threads of their own, so that neither can hold up the other."""

import time
from collections.abc import Callable
from typing import TypeVar

from anyio import CapacityLimiter, to_thread

from graphrec.errors import BusyError

# More would answer no faster, since Python runs one thread at a time, and would starve a rebuild.
READS_AT_ONCE = 3
# They only wait, for the library to store them together or to give up on them at their deadline.
WRITES_AT_ONCE = 1_000
SLOW_SECONDS = 5.0
REFUSAL_SECONDS = 30.0

Result = TypeVar("Result")


class BoundedExecutor:
    def __init__(self, threads: int, queues: bool) -> None:
        """Unless it `queues`, a full lane refuses: a wait here would come on top of a write's deadline."""
        self._threads, self._queues = CapacityLimiter(threads), queues
        self._arrivals: dict[object, float] = {}
        self._refusing_until = 0.0

    def __len__(self) -> int:
        return len(self._arrivals)

    @property
    def is_congested(self) -> bool:
        """Whether a request has been here for long, or the last one was refused a moment ago."""
        now = time.monotonic()
        oldest = min(self._arrivals.copy().values(), default=now)
        return now - oldest > SLOW_SECONDS or now < self._refusing_until

    async def run(self, work: Callable[[], Result]) -> Result:
        ticket = object()
        self._arrivals[ticket] = time.monotonic()
        try:
            if not self._queues and len(self) > self._threads.total_tokens:
                raise BusyError("Too many writes are waiting.")
            result = await to_thread.run_sync(work, limiter=self._threads)
            self._refusing_until = 0.0
            return result
        except BusyError:
            self._refusing_until = time.monotonic() + REFUSAL_SECONDS
            raise
        finally:
            del self._arrivals[ticket]
