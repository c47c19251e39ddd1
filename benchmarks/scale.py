"""The same commands on a generated graph ten times the size of ego-Twitter, with two hubs in it."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

USERS = 800_000
FOLLOWS_PER_USER = 22.5
COMMUNITY = 200
OUTSIDE = 0.15  # the share of follows that leave the community
STAR, STAR_FOLLOWERS = 1, 500_000
COLLECTOR, COLLECTOR_FOLLOWS = 2, 50_000


class Run(NamedTuple):
    seconds: float
    processor_seconds: float
    memory: float
    """The peak, in GiB."""
    output: str


def command(*words: object) -> Run:
    """Runs graphrec in a process of its own, and prints what that took."""
    start = time.perf_counter()
    arguments = [sys.executable, "-m", "graphrec", *map(str, words)]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        output, errors = process.stdout.read(), process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    run = Run(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20, output)
    if status:
        sys.exit(errors)
    took = f"{run.seconds:.1f} s, {run.processor_seconds:.1f} s of processor, {run.memory:.2f} GiB"
    print(f"  {words[0]}: {took}", flush=True)
    return run


def compile_kernels(work: Path) -> None:
    """That happens once for an installation, so it is not timed."""
    command("demo", "--users", 300, "--db", work / "demo")


def load_index_batch(tables: Path, store: Path, everyone: bool = True) -> dict[str, Run]:
    steps = {"load": [tables], "index": [], "batch": ["-k", 20, "--out", store / "all.csv"]}
    return {name: command(name, *steps[name], "--db", store) for name in steps if everyone or name != "batch"}


def measure(small: dict[str, Run], work: Path, share: float) -> Iterator[tuple[str, float, float]]:
    """In processor time, which other work on the machine disturbs less over so long a run."""
    store = work / "large"
    with ProcessPoolExecutor(1) as apart:  # or its memory would count in each command's peak
        collected, fans = apart.submit(generate, work / "large-tables").result()
    runs = load_index_batch(work / "large-tables", store, everyone=share == 1)
    large = {name: run.processor_seconds for name, run in runs.items()}
    if share < 1:
        large["batch"] = _estimated_batch(store, share)
    index_bytes = sum(path.stat().st_size for path in (store / "index").rglob("*"))
    store_bytes = (store / "graph.lbug").stat().st_size
    print(f"  store {store_bytes / 2**30:.2f} GiB, index {index_bytes / 2**30:.2f} GiB")
    for name, seconds in large.items():
        yield f"{name}, ten times the graph : once", seconds, small[name].processor_seconds
    yield (
        "all three, ten times the graph : once",
        sum(large.values()),
        sum(r.processor_seconds for r in small.values()),
    )
    for hub, options, barred in ((COLLECTOR, [], collected), (STAR, ["--strangers"], fans)):
        answer = command("recommend", hub, "-k", 100, *options, "--json", "--db", store).output
        suggested = [int(each["id"]) for each in json.loads(answer)]
        if len(suggested) < 100 or np.isin(suggested, barred).any():
            sys.exit(f"Hub {hub} got too few suggestions, or barred ones.")


def _estimated_batch(store: Path, share: float) -> float:
    """From a batch for one user, which is the fixed cost, and one for a share of them, in the same order."""
    times = []
    for count in (1, int(USERS * share)):
        (store / "users.txt").write_text("\n".join(sorted(map(str, range(USERS)))[-count:]))
        run = command(
            "batch", "--users", store / "users.txt", "-k", 20, "--out", store / "some.csv", "--db", store
        )
        times.append(run.processor_seconds)
    return times[0] + (times[1] - times[0]) / share


def generate(folder: Path, users: int = USERS, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Writes communities with heavy tails. Returns one hub's friends and the other's followers."""
    rng = np.random.default_rng(seed)
    fame = np.cumsum(np.minimum(rng.pareto(1.3, users) + 1, 500))

    def famous(low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return np.searchsorted(fame, rng.uniform(fame[low], fame[high]))

    def near(accounts: np.ndarray, outside: float) -> np.ndarray:
        far, first = rng.random(len(accounts)) < outside, accounts // COMMUNITY * COMMUNITY
        return famous(
            np.where(far, 0, first), np.where(far, users - 1, np.minimum(first + COMMUNITY, users - 1))
        )

    followers = np.repeat(np.arange(users), np.minimum(rng.lognormal(2.62, 1.1, users), 1200).astype(int))
    pairs = np.stack([followers, near(followers, OUTSIDE)], axis=1)
    pairs = _distinct(np.concatenate([pairs, pairs[rng.random(len(pairs)) < 0.2, ::-1]]), users)
    fans, collected = (
        rng.choice(users, n * users // USERS, replace=False) for n in (STAR_FOLLOWERS, COLLECTOR_FOLLOWS)
    )
    hubs = [np.c_[fans, np.full(len(fans), STAR)], np.c_[np.full(len(collected), COLLECTOR), collected]]
    ordinary = int(users * FOLLOWS_PER_USER) - len(fans) - len(collected)
    follows = _distinct(np.concatenate([rng.permutation(pairs)[:ordinary], *hubs]), users)

    tagged = np.repeat(np.arange(users), rng.geometric(0.09, users) * (rng.random(users) < 0.3))
    general = (users // 4) ** rng.random(len(tagged))  # Zipf's law
    local = users + tagged // COMMUNITY * 25 + 25 ** rng.random(len(tagged))
    tags = np.where(rng.random(len(tagged)) < 0.5, general, local).astype(int)
    lists = np.repeat(np.arange(users // 20), rng.geometric(0.08, users // 20))
    folder.mkdir()
    for name, columns in {
        "follows": {"follower": follows[:, 0], "followee": follows[:, 1]},
        "user_tags": {"user": tagged, "tag": np.char.add("t", tags.astype(str))},
        "list_members": {"list": lists, "user": near(lists * 20, 0)},
    }.items():
        pyarrow.csv.write_csv(pa.table(columns), folder / f"{name}.csv")
    print(f"  generated {users:,} users and {len(follows):,} follows", flush=True)
    return follows[follows[:, 0] == COLLECTOR, 1], follows[follows[:, 1] == STAR, 0]


def _distinct(pairs: np.ndarray, users: int) -> np.ndarray:
    codes = np.sort(pairs[pairs[:, 0] != pairs[:, 1]] @ [users, 1])
    return np.stack(np.divmod(codes[np.diff(codes, prepend=-1) > 0], users), axis=1)
