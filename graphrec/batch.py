"""Suggestions for many users, a block at a time, from the index alone."""

from collections.abc import Iterator

import pyarrow as pa

from graphrec import flow
from graphrec.blocks import in_blocks
from graphrec.index import Index
from graphrec.options import Options
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.progress import Progress
from graphrec.sparse import Array


def suggest_for(index: Index, users: Array, options: Options, progress: Progress) -> Iterator[pa.Table]:
    with progress.step("Suggesting", len(users)) as advance:
        for size, rows in in_blocks(lambda block: flow.suggest(Neighbourhoods(index, block), options), users):
            advance(size)
            yield rows
