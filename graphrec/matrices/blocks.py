"""Work on many accounts, a block at a time, on every core."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from graphrec.matrices.sparse import Array

BLOCK = 256
Result = TypeVar("Result")


def in_blocks(
    work: Callable[[Array], Result], users: Array, size: int = BLOCK
) -> Iterator[tuple[int, Result]]:
    """Each block's size and result, in order. The kernels release the GIL, so threads use every core."""
    blocks = [users[start : start + size] for start in range(0, len(users), size)]
    # The first block runs in this thread, so that Ctrl-C can stop it while it builds missing index parts.
    yield from ((len(block), work(block)) for block in blocks[:1])
    workers = os.cpu_count() or 1
    with ThreadPoolExecutor(workers) as pool:
        running: deque[tuple[int, Future[Result]]] = deque()
        for number, block in enumerate(blocks[1:], start=2):
            running.append((len(block), pool.submit(work, block)))
            while running and (len(running) > workers or number == len(blocks)):
                count, future = running.popleft()
                yield count, future.result()
