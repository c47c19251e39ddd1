"""The follow graph under time decay, and the rates at which accounts gain and make follows."""

import numpy as np

from graphrec.index import Index
from graphrec.index.dates import DatedMatrix, ticks, time_decay
from graphrec.index.part_cache import CachedPart
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.ranker.vector_spaces import VectorSpace, build_space, link_space, nearest_neighbours

HALF_LIVES = {"now": 0.004, "new": 0.025, "recent": 0.15}
"""The time decays by name. Each half-life is a share of all follows so far."""
DECAYS = ("any", "new", "recent")
"""Those that are applied to paths. `any` is no decay."""
OWN_HALF_LIFE = 3  # counted in the user's own follows
TRENDING = 40
NEXT_ACCOUNTS = 100


def decay_weights(index: Index, side: str) -> Array:
    """A row for each entry of `outward` (side `friends`) or `inward`, and a column for each of `DECAYS`."""

    def build() -> CachedPart:
        ages = _ages(index, side)
        columns = [time_decay(ages, HALF_LIVES.get(name, np.inf)) for name in DECAYS]
        return {"weights": np.stack(columns, axis=1)}

    values: Array = index.part(f"ranker-decays-{side}", build)["weights"]
    return values


def decayed_links(index: Index, side: str, decay: str) -> Matrix:
    def build() -> CachedPart:
        return {"weights": decay_weights(index, side)[:, DECAYS.index(decay)].copy()}

    weights = index.part(f"ranker-{decay}-{side}", build)["weights"]
    return sparse.with_values(_dated_links(index, side).matrix, weights)


def recent_space(index: Index) -> VectorSpace:
    """Vectors of whom each account has followed recently."""

    def build() -> CachedPart:
        forward, back = (decayed_links(index, side, "recent") for side in ("friends", "followers"))
        space = build_space(index, forward, back, link_space(index, "friends").idf)
        # At unit length, an account that stopped following long ago would look as current as any.
        current = np.sqrt(time_decay(account_follow_rates(index)["age of last friend"], HALF_LIVES["recent"]))
        return space | {"postings": sparse.scale_columns(space["postings"], current)}

    return VectorSpace(**index.part("ranker-recent", build))


def latest_weights(follows: DatedMatrix) -> Array:
    """A weight for each follow, decayed by the number of newer ones in its row. Ties get their mean."""
    rows, dates = sparse.entry_rows(follows.matrix), ticks(follows.since)
    order = np.lexsort((~dates, rows))
    is_first = np.ones(len(order), bool)
    is_first[1:] = (rows[order][1:] != rows[order][:-1]) | (dates[order][1:] != dates[order][:-1])
    groups, weights = np.cumsum(is_first) - 1, np.empty(len(order), np.float32)
    newer = (np.arange(len(order)) - follows.matrix.indptr[rows]).astype(np.float32)
    weights[order] = (np.bincount(groups, time_decay(newer, OWN_HALF_LIFE)) / np.bincount(groups))[groups]
    return weights


def follow_rates(side: str, follows: Matrix, ages: Array, weights: Array | float = 1) -> dict[str, Array]:
    """For each row, its decayed counts of `friend`s or `follower`s, and the ages of its last and first."""
    rows, size = sparse.entry_rows(follows), follows.shape[0]
    columns = {
        f"{side}s {name}": np.bincount(rows, time_decay(ages, life) * weights, size)
        for name, life in HALF_LIVES.items()
    }
    filled = sparse.row_sizes(follows) > 0
    for name, reduce, otherwise in (("last", np.minimum, 1.0), ("first", np.maximum, 0.0)):
        columns[f"age of {name} {side}"] = ends = np.full(size, otherwise)
        ends[filled] = reduce.reduceat(ages, follows.indptr[:-1][filled])
    return {name: values.astype(np.float32) for name, values in columns.items()}


def account_follow_rates(index: Index) -> CachedPart:
    def build() -> CachedPart:
        gained, ages = index.dated_outward.transposed(), index.timeline.ages
        credibility = index.trust.credibility[gained.matrix.indices]
        made = follow_rates("friend", index.outward, _ages(index, "friends"))
        return made | follow_rates("follower", gained.matrix, ages(gained.since), credibility)

    return index.part("ranker-follow-rates", build)


def trending_accounts(index: Index) -> Matrix:
    """One row, with those who have lately gained or made the most follows."""

    def build() -> Matrix:
        rates = account_follow_rates(index)
        weights = ~index.accounts.unavailable * index.trust.credibility
        counts = {"followers now": TRENDING // 2, "followers new": TRENDING, "followers recent": TRENDING}
        counts |= {"friends new": TRENDING // 2}
        best = [np.argsort(-rates[name] * weights, kind="stable")[:n] for name, n in counts.items()]
        return sparse.one_row(np.concatenate(best), index.size)

    return index.matrix("ranker-trending", build)


def followed_next(index: Index) -> Matrix:
    """For each account, whom its followers have followed recently. Busy followers count less."""

    def build() -> Matrix:
        weights = index.trust.credibility / np.sqrt(index.friend_counts + 1)
        back = sparse.scale_rows(
            sparse.scale_columns(index.inward, weights), 1 / np.sqrt(index.follower_counts + 1)
        )
        return nearest_neighbours(back, decayed_links(index, "friends", "recent"), NEXT_ACCOUNTS)

    return index.matrix("ranker-next", build)


def _dated_links(index: Index, side: str) -> DatedMatrix:
    return index.dated_outward if side == "friends" else index.dated_inward


def _ages(index: Index, side: str) -> Array:
    return index.timeline.ages(_dated_links(index, side).since)
