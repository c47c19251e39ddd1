"""The same commands on a generated graph ten times the size of ego-Twitter, with two hubs in it."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

USERS = 800_000
FOLLOWS_PER_USER = 22.5
COMMUNITY = 200
OUTSIDE = 0.15  # the share of follows that leave the community
STAR, STAR_FOLLOWERS = 1, 500_000
COLLECTOR, COLLECTOR_FOLLOWS = 2, 50_000


def command(*words: object) -> tuple[float, str]:
    """Runs graphrec in a process of its own. Prints its peak memory, and returns its time and output."""
    start = time.perf_counter()
    arguments = [sys.executable, "-m", "graphrec", *map(str, words)]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"Failed: {arguments}")
    print(f"  {words[0]}: {seconds:.1f} s, at most {usage.ru_maxrss / 2**20:.2f} GiB", flush=True)
    return seconds, output


def compile_kernels(work: Path) -> None:
    """That happens once for an installation, so it is not timed."""
    command("demo", "--users", 300, "--db", work / "demo")


def load_index_batch(tables: Path, store: Path, everyone: bool = True) -> dict[str, float]:
    steps = {"load": [tables], "index": []} | (
        {"batch": ["--out", store / "all.parquet"]} if everyone else {}
    )
    return {name: command(name, *arguments, "--db", store)[0] for name, arguments in steps.items()}


def measure(small: dict[str, float], work: Path, share: float) -> Iterator[tuple[str, float, float]]:
    follows = generate(work / "large-tables")
    large = load_index_batch(work / "large-tables", work / "large", everyone=share == 1)
    if share < 1:
        large["batch"] = _estimated_batch(work / "large", share)
    index_bytes = sum(path.stat().st_size for path in (work / "large" / "index").rglob("*"))
    store_bytes = (work / "large" / "graph.lbug").stat().st_size
    print(f"  store {store_bytes / 2**30:.2f} GiB, index {index_bytes / 2**30:.2f} GiB")
    for name, seconds in large.items():
        yield f"{name}, ten times the graph : once", seconds, small[name]
    yield "all three, ten times the graph : once", sum(large.values()), sum(small.values())
    for hub, options, barred in (
        (COLLECTOR, [], follows[follows[:, 0] == COLLECTOR, 1]),
        (STAR, ["--strangers"], follows[follows[:, 1] == STAR, 0]),
    ):
        _, output = command("recommend", hub, "-k", 100, *options, "--json", "--db", work / "large")
        suggested = [int(each["id"]) for each in json.loads(output)]
        if len(suggested) < 100 or np.isin(suggested, barred).any():
            sys.exit(f"Hub {hub} got too few suggestions, or barred ones.")


def _estimated_batch(store: Path, share: float) -> float:
    """From a batch for one user, which is the fixed cost, and one for a share of them, in the same order."""
    times = []
    for count in (1, int(USERS * share)):
        (store / "users.txt").write_text("\n".join(sorted(map(str, range(USERS)))[-count:]))
        times.append(
            command("batch", "--users", store / "users.txt", "--out", store / "some.parquet", "--db", store)[
                0
            ]
        )
    return times[0] + (times[1] - times[0]) / share


def generate(folder: Path, users: int = USERS, seed: int = 0) -> np.ndarray:
    """Writes the tables and returns the follows: communities, heavy tails, and a third of them returned."""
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
    return follows


def _distinct(pairs: np.ndarray, users: int) -> np.ndarray:
    codes = np.sort(pairs[pairs[:, 0] != pairs[:, 1]] @ [users, 1])
    return np.stack(np.divmod(codes[np.diff(codes, prepend=-1) > 0], users), axis=1)
