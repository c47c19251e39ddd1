"""How long a write waits for its turn, and how much memory an engine may reserve."""

import sys
import time

from graphrec.errors import BusyError

LOCK_WAIT_SECONDS = 10


def busy(store: str) -> BusyError:
    return BusyError(f"Another graphrec is writing to {store}. Try again when it ends.")


def deadline_in(seconds: float, deadline: float | None = None) -> float:
    return time.monotonic() + seconds if deadline is None else deadline


def seconds_until(deadline: float) -> float:
    """Never 0, which means no limit to some locks."""
    return max(deadline - time.monotonic(), 0.01)


def memory_share() -> int | None:
    """Under `ulimit -v`, the bytes that an engine may reserve for one purpose: a power of two."""
    if sys.platform == "win32":
        return None
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return None if limit == resource.RLIM_INFINITY else 1 << (limit // 8).bit_length() - 1
