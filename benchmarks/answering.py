"""The default strategy's speed: for everyone, for one user in a warm process, and as a whole process."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix

import graphrec
from graphrec.index import Index
from graphrec.tables import COUNT, TEXT, Rows, as_arrow

USERS = 200
RUNS = 5
WARM_ROUNDS = 2  # only the last counts


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def sample(graph: graphrec.Graph) -> list[str]:
    index = graph.index_directory.current()
    return index.accounts.ids.at(
        np.random.default_rng(0).permutation(np.flatnonzero(index.friend_counts))[:USERS]
    )


def als(index: Index) -> float:
    """512 factors and 10 iterations: fit, then ten suggestions for everyone."""
    from implicit.als import AlternatingLeastSquares  # only this needs the extra `bench`
    from threadpoolctl import threadpool_limits

    follows = csr_matrix(index.follows.copy())
    with threadpool_limits(1, "blas"):  # as implicit advises: it has threads of its own
        model = AlternatingLeastSquares(512, 10, alpha=10, iterations=10, random_state=0)
        fitting = seconds(lambda: model.fit(follows, show_progress=False))
    return fitting + seconds(lambda: model.recommend(np.arange(index.size), follows, N=10))


def live(graph: graphrec.Graph, store: str) -> Iterator[tuple[str, float, float]]:
    """By handle. Accounts that have none are given one."""
    users = graph.store.rows("users")
    nameless = users["id"].filter(users["handle"].is_null()).to_pylist()
    graph.write([Rows("users", as_arrow("users", id=nameless, handle=[f"user{each}" for each in nameless]))])
    accounts = graph.index().accounts
    ids = sample(graph)
    asked = list(zip(ids, accounts.labels.at(accounts.ids.find(ids)), strict=True))
    yardstick = Path(__file__).with_name("friends_of_friends.cypher").read_text("utf-8")

    def timed(user: str, handle: str) -> list[float]:
        bare = partial(graph.store.read_text, yardstick, {"id": TEXT, "n": COUNT}, id=user, limit=5000)
        return [seconds(work) for work in (bare, *(partial(graph.recommend, handle, k) for k in (10, 100)))]

    for _ in range(WARM_ROUNDS):
        bare, ten, hundred = np.array([timed(*each) for each in asked]).T
    for name, percent in (("median", 50), ("99th percentile", 99)):
        yield f"one answer, {store}, {name} : bare statement", *np.percentile([ten, bare], percent, axis=1)
    yield f"k=100 : k=10, {store}, median", *np.median([hundred, ten], axis=1)

    graph.record([{"type": "follow", "user": ids[0], "other": ids[1]}])
    for _ in range(WARM_ROUNDS):
        bare, ten, _ = np.array([timed(*each) for each in asked]).T
    yield f"one answer, {store}, index behind : bare statement", *np.median([ten, bare], axis=1)


def startup(store: Path, user: str) -> Iterator[tuple[str, float, float]]:
    def median(*arguments: str) -> float:
        run = partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)
        return statistics.median(seconds(run) for _ in range(RUNS))

    peer = median("-c", "import sklearn.feature_extraction.text")
    yield (
        "graphrec recommend : importing sklearn",
        median("-m", "graphrec", "recommend", user, "--db", str(store)),
        peer,
    )
    yield "graphrec --help : importing sklearn", median("-m", "graphrec", "--help"), peer
