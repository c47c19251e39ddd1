"""Suggestions for many users, a block at a time, from the index alone."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

import pyarrow as pa

from graphrec.errors import ClusterError
from graphrec.index import Index
from graphrec.index.accounts import AccountTable
from graphrec.matrices.blocks import in_blocks
from graphrec.matrices.sparse import Array
from graphrec.options import Options
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.progress import Progress
from graphrec.recommending import flow
from graphrec.results import web_link
from graphrec.tables import TEXT

BatchRunner = Callable[[Index, Array, Options, Progress], Iterator[pa.Table]]


@contextmanager
def batch_runner(scheduler: str | None) -> Iterator[BatchRunner]:
    """Gives `suggest_for`, here or on a Dask cluster. After an error, a cluster job can be resumed."""
    if scheduler is None:
        yield suggest_for
        return
    try:
        from graphrec.recommending.distributed import Cluster
    except ModuleNotFoundError as error:
        raise ClusterError("--scheduler needs Dask. Run: pip install 'graphrec[dask]'") from error
    with closing(Cluster(scheduler)) as cluster:
        yield cluster.suggest_for
        cluster.discard_checkpoints()


def suggest_for(index: Index, users: Array, options: Options, progress: Progress) -> Iterator[pa.Table]:
    with progress.step("Suggesting", len(users)) as advance:
        for size, rows in in_blocks(lambda block: flow.suggest(Neighbourhoods(index, block), options), users):
            advance(size)
            yield rows


def with_profiles(rows: pa.Table, accounts: AccountTable, columns: list[str]) -> pa.Table:
    """Adds those of the suggested accounts' `columns` that the rows lack."""
    if not (lacking := [name for name in columns if name not in rows.column_names]):
        return rows
    profiles = accounts.table.select(lacking).take(accounts.ids.find(rows["suggestion"].to_pylist()))
    for name, values in profiles.to_pydict().items():
        rows = rows.append_column(name, pa.array(map(web_link, values) if name == "url" else values, TEXT))
    return rows
