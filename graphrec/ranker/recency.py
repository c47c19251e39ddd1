"""The follow graph with its old follows faded, and the pace of each account."""

import numpy as np

from graphrec.index import Index
from graphrec.index.dates import Dated, faded, ticks
from graphrec.index.part_cache import CachedPart
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.ranker import spaces

HALF_LIVES = {"now": 0.004, "new": 0.025, "recent": 0.15}
"""As shares of all the follows so far."""
FADES = ("any", "new", "recent")
OWN_HALF_LIFE = 3  # follows
LEADERS = 40
NEXT_ACCOUNTS = 100


def fades(index: Index, side: str) -> Array:
    """A row for each entry of `outward` (side `friends`) or `inward`, and a column for each of `FADES`."""

    def build() -> CachedPart:
        ages = _ages(index, side)
        return {"fades": np.stack([faded(ages, HALF_LIVES.get(name, np.inf)) for name in FADES], axis=1)}

    values: Array = index.part(f"ranker-fades-{side}", build)["fades"]
    return values


def links(index: Index, side: str, fade: str) -> Matrix:
    whole = _links(index, side).matrix
    column = FADES.index(fade)
    part = index.part(f"ranker-{fade}-{side}", lambda: {"weights": fades(index, side)[:, column].copy()})
    return sparse.with_values(whole, part["weights"])


def recent_space(index: Index) -> spaces.Space:
    """By whom they have followed recently."""

    def build() -> CachedPart:
        forth, back = (links(index, side, "recent") for side in ("friends", "followers"))
        space = spaces.space_of(index, forth, back, spaces.link_space(index, "friends").idf)
        # Unit length would make those who stopped long ago look as current as any.
        current = np.sqrt(faded(index_pace(index)["age of last friend"], HALF_LIVES["recent"]))
        return space | {"postings": sparse.scale_columns(space["postings"], current)}

    return spaces.Space(**index.part("ranker-recent", build))


def latest(circle: Dated) -> Array:
    """A weight for each follow, by how many the same user has made since. Equal dates share their places."""
    rows, dates = sparse.entry_rows(circle.matrix), ticks(circle.since)
    order = np.lexsort((~dates, rows))
    is_first = np.ones(len(order), bool)
    is_first[1:] = (rows[order][1:] != rows[order][:-1]) | (dates[order][1:] != dates[order][:-1])
    groups, weights = np.cumsum(is_first) - 1, np.empty(len(order), np.float32)
    by_place = faded((np.arange(len(order)) - circle.matrix.indptr[rows]).astype(np.float32), OWN_HALF_LIFE)
    weights[order] = (np.bincount(groups, by_place) / np.bincount(groups))[groups]
    return weights


def pace(side: str, circle: Matrix, ages: Array, weights: Array | float = 1) -> dict[str, Array]:
    """How quickly each row has been gaining a `friend` or a `follower`, and since and until when."""
    rows, size = sparse.entry_rows(circle), circle.shape[0]
    columns = {
        f"{side}s {name}": np.bincount(rows, faded(ages, life) * weights, size)
        for name, life in HALF_LIVES.items()
    }
    filled = sparse.row_sizes(circle) > 0
    for name, reduce, otherwise in (("last", np.minimum, 1.0), ("first", np.maximum, 0.0)):
        columns[f"age of {name} {side}"] = ends = np.full(size, otherwise)
        ends[filled] = reduce.reduceat(ages, circle.indptr[:-1][filled])
    return {name: values.astype(np.float32) for name, values in columns.items()}


def index_pace(index: Index) -> CachedPart:
    def build() -> CachedPart:
        gained, ages = index.dated_outward.transposed(), index.timeline.ages
        credit = index.trust["credit"][gained.matrix.indices]
        made = pace("friend", index.outward, _ages(index, "friends"))
        return made | pace("follower", gained.matrix, ages(gained.since), credit)

    return index.part("ranker-pace", build)


def leaders(index: Index) -> Matrix:
    """One row, with those who have lately gained or made the most follows."""

    def build() -> Matrix:
        everyone = index_pace(index)
        open_to_all = ~index.accounts.unavailable * index.trust["credit"]
        counts = {"followers now": LEADERS // 2, "followers new": LEADERS, "followers recent": LEADERS}
        counts |= {"friends new": LEADERS // 2}
        best = [np.argsort(-everyone[name] * open_to_all, kind="stable")[:n] for name, n in counts.items()]
        return sparse.one_row(np.concatenate(best), index.size)

    return index.matrix("ranker-leaders", build)


def followed_next(index: Index) -> Matrix:
    """For each account, whom its followers have followed recently. Each follower's part is shared out."""

    def build() -> Matrix:
        worth = index.trust["credit"] / np.sqrt(index.friend_counts + 1)
        back = sparse.scale_rows(
            sparse.scale_columns(index.inward, worth), 1 / np.sqrt(index.follower_counts + 1)
        )
        return spaces.nearest(back, links(index, "friends", "recent"), NEXT_ACCOUNTS)

    return index.matrix("ranker-next", build)


def _links(index: Index, side: str) -> Dated:
    return index.dated_outward if side == "friends" else index.dated_inward


def _ages(index: Index, side: str) -> Array:
    return index.timeline.ages(_links(index, side).since)
