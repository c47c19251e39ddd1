"""Suggestions for many users, a block at a time, from the index alone."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa

from graphrec import flow
from graphrec.index import Index
from graphrec.options import Options
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.progress import Progress
from graphrec.sparse import Array

BLOCK = 256
Result = TypeVar("Result")


def suggest_for(index: Index, users: Array, options: Options, progress: Progress) -> Iterator[pa.Table]:
    with progress.step("Suggesting", len(users)) as advance:
        for size, rows in in_blocks(lambda block: flow.suggest(Neighbourhoods(index, block), options), users):
            advance(size)
            yield rows


def in_blocks(work: Callable[[Array], Result], users: Array) -> Iterator[tuple[int, Result]]:
    """Each block's size and result, in order. The kernels release the GIL, so threads use every core."""
    blocks = [users[start : start + BLOCK] for start in range(0, len(users), BLOCK)]
    # The first block alone, in this thread: it builds what the index lacks, and Ctrl-C reaches it.
    yield from ((len(block), work(block)) for block in blocks[:1])
    workers = os.cpu_count() or 1
    with ThreadPoolExecutor(workers) as pool:
        running: deque[tuple[int, Future[Result]]] = deque()
        for number, block in enumerate(blocks[1:], start=2):
            running.append((len(block), pool.submit(work, block)))
            while running and (len(running) > workers or number == len(blocks)):
                size, future = running.popleft()
                yield size, future.result()
