"""`batch` on a Dask cluster. Workers get the index once and then blocks of users: no database, no disk."""

import hashlib
import math
import pickle
import shutil
import time
import uuid
import warnings
from collections import deque
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager, suppress
from itertools import islice
from typing import Any

import pyarrow as pa
from distributed import Client, KilledWorker

from graphrec.errors import ClusterError
from graphrec.index import Index
from graphrec.index.directory import LAYOUT
from graphrec.index.part_cache import CachedPart, PartCache
from graphrec.index.snapshot import packed, unpacked
from graphrec.matrices.blocks import BLOCK
from graphrec.matrices.sparse import Array
from graphrec.options import Options
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.progress import Progress
from graphrec.recommending import flow
from graphrec.search.keywords import keywords
from graphrec.search.passages import passages
from graphrec.version import version

CONNECT_SECONDS = 10
MAX_PARTS = 10_000
PARTS_AHEAD = 4  # for each thread of the cluster
KEEP_SECONDS = 7 * 24 * 3600  # how long a stopped job can be resumed


class Cluster:
    def __init__(self, address: str) -> None:
        self.address = address
        self._finished: list[PartCache] = []
        try:
            self._client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError):
            raise ClusterError(
                f"Cannot reach a Dask scheduler at {address}. Start it, or give its tcp://HOST:PORT."
            ) from None

    def close(self) -> None:
        self._client.close()

    def discard_checkpoints(self) -> None:
        """Deletes the saved parts of finished jobs. Call it once their result has been stored."""
        for cache in self._finished:
            shutil.rmtree(cache.folder, ignore_errors=True)

    def suggest_for(
        self, index: Index, users: Array, options: Options, progress: Progress
    ) -> Iterator[pa.Table]:
        """As the local `suggest_for`. Each part is saved as it arrives, and is not asked for again."""
        size = BLOCK * max(1, math.ceil(len(users) / (BLOCK * MAX_PARTS)))
        parts = {f"part-{start}": users[start : start + size] for start in range(0, len(users), size)}
        cache = _checkpoints_of_job(index, users, options, size)
        missing = {name: part for name, part in parts.items() if cache.load(name) is None}
        if len(missing) < len(parts):
            progress.notice(f"Resuming: {len(parts) - len(missing):,} of {len(parts):,} parts are done.")
        with (
            progress.step("Suggesting", len(users)) as advance,
            closing(self._results(index, list(missing.values()), options, progress)) as results,
        ):
            for name, part in parts.items():
                if name in missing:
                    rows = next(results)
                    with suppress(OSError):  # with a full disk or a replaced index, the job goes on unsaved
                        cache.save(name, {"rows": rows})
                else:  # another command may have replaced the index since `missing` was made
                    saved = cache.load(name)
                    rows = saved["rows"] if saved else _suggest(index, part, options)
                advance(len(part))
                yield rows
        self._finished.append(cache)

    def _results(self, index: Index, parts: list[Array], options: Options, progress: Progress) -> Any:
        """In order, with only a few parts under way, so that results do not pile up on the workers."""
        job, client = uuid.uuid4().hex, self._client
        _suggest(index, parts[0][:BLOCK], options)  # builds the parts of the index that the workers will need
        with self._errors():
            if not client.nthreads():
                progress.notice(f"Waiting for a worker to join {self.address}...")
            # As a task, not scattered: the scheduler can then hand it out even if all workers have died.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                shipped = client.submit(
                    _WorkerIndex, _pickled(index), _release(), key=f"graphrec-index-{job}"
                )
            waiting, running = enumerate(parts), deque[Any]()
            for _ in parts:
                ahead = PARTS_AHEAD * max(1, sum(client.nthreads().values()))
                for at, part in islice(waiting, max(0, ahead - len(running))):
                    running.append(client.submit(_work, shipped, part, options, key=(f"graphrec-{job}", at)))
                yield running.popleft().result()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        again = "Run this again; it resumes."
        try:
            yield
        except KilledWorker:
            raise ClusterError(f"Workers kept dying; they may need more memory. {again}") from None
        except ImportError as error:
            raise ClusterError(f"The cluster lacks `{error.name}`. Install graphrec[dask] there.") from None
        except (CancelledError, OSError) as error:
            raise ClusterError(f"Lost the Dask scheduler at {self.address}. {again}") from error


class _WorkerIndex:
    """The index on a worker. It travels between workers as the same bytes that the client sent."""

    def __init__(self, pickled: bytes, release: str) -> None:
        if release != _release():
            raise ClusterError(f"A worker has graphrec {_release()}, not {release}. Install the same on all.")
        # Unpickling adds no risk: Dask itself runs what its clients pickle. No pickle is ever stored.
        parts: dict[str, CachedPart] = pickle.loads(pickled)
        self.index = Index(unpacked(parts.pop("snapshot")))
        for name, part in parts.items():
            self.index.part(name, part.copy)

    def __reduce__(self) -> tuple[Any, ...]:
        return _WorkerIndex, (_pickled(self.index), _release())


def _pickled(index: Index) -> bytes:
    for build in (passages, keywords):  # the workers get these, and not the posts that they come from
        build(index)
    snapshot = packed(index.snapshot) | {"corpus": index.snapshot.corpus.schema.empty_table()}
    return pickle.dumps(index.parts | {"snapshot": snapshot}, protocol=5)


def _release() -> str:
    return f"{version()} (index layout {LAYOUT})"


def _work(shipped: _WorkerIndex, users: Array, options: Options) -> pa.Table:
    return _suggest(shipped.index, users, options)


def _suggest(index: Index, users: Array, options: Options) -> pa.Table:
    blocks = (Neighbourhoods(index, users[start : start + BLOCK]) for start in range(0, len(users), BLOCK))
    return pa.concat_tables(flow.suggest(block, options) for block in blocks)


def _checkpoints_of_job(index: Index, users: Array, options: Options, size: int) -> PartCache:
    """Kept in the index's folder, so that they go with it when data changes or someone is forgotten."""
    assert index.cache is not None
    # A custom strategy's code may have changed since the last run, so its job never resumes.
    once = uuid.uuid4() if callable(options.strategy) else None
    job = hashlib.sha256(repr((options, size, _release(), once)).encode() + users.astype("<i8").tobytes())
    cache = PartCache(index.cache.folder / f"batch-{job.hexdigest()[:32]}")
    with suppress(OSError):
        for other in index.cache.folder.glob("batch-*"):
            if time.time() - other.stat().st_mtime > KEEP_SECONDS:
                shutil.rmtree(other)
        cache.folder.mkdir(exist_ok=True)
    return cache
