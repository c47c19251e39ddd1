"""Signals from when follows were made."""

from collections.abc import Mapping
from itertools import product

import numpy as np

from graphrec.index.dates import faded
from graphrec.matrices import products, sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.ranker import recency, spaces
from graphrec.ranker.signals.features import FOLLOWS_THE_USER, Features
from graphrec.strategies.ranking import Ground

POPULAR = 10  # followers
_INSTANT = 1e-3  # on a logarithmic scale, ages below this are much alike


def add(sheet: Features) -> None:
    _pace(sheet)
    _walks(sheet)


def _pace(sheet: Features) -> None:
    c, index = sheet.circles, sheet.index
    theirs = {name: values[sheet.accounts] for name, values in recency.index_pace(index).items()}
    sheet.facts |= {f"candidate's {name}": values for name, values in _scaled(theirs).items()}
    for fade in recency.HALF_LIVES:
        sheet.strength(f"trending, {fade}", theirs[f"followers {fade}"])
    sheet.holds(Ground.POPULAR, index.follower_counts[sheet.accounts] >= POPULAR)
    gains = index.part("ranker-gains", lambda: {"lately": sparse.column_sizes(index.lately) > 1})["lately"]
    sheet.holds(Ground.TRENDING, gains[sheet.accounts])
    for side, circle in (("friend", c.friends), ("follower", c.followers)):
        sheet.of_users(_scaled(recency.pace(side, circle, c.ages[f"{side}s"])))

    ages, follows = (
        sheet.at(sparse.with_values(c.followers, c.ages["followers"])),
        sheet.facts[FOLLOWS_THE_USER],
    )
    sheet.facts["freshness of their follow"] = follows * -np.log(ages + _INSTANT / 10)
    sheet.facts["their follow is recent"] = follows * faded(ages, recency.HALF_LIVES["recent"])
    sheet.facts["their follow is among the latest"] = sheet.at(
        sparse.with_values(c.followers, c.latest["followers"])
    )
    # Someone who has followed others since has probably seen this follow, and let it pass.
    last = sheet.facts["user's age of last friend"]
    sheet.facts["their follow is unseen"] = follows * (np.log(ages + _INSTANT, dtype=np.float32) <= last)


def _scaled(pace: Mapping[str, Array]) -> dict[str, Array]:
    return {name: np.log(values + (_INSTANT if "age" in name else 0.1)) for name, values in pace.items()}


def _walks(sheet: Features) -> None:
    c, index = sheet.circles, sheet.index
    recent = {side: faded(ages, recency.HALF_LIVES["recent"]) for side, ages in c.ages.items()}
    shared_out = 1 / np.sqrt(index.friend_counts[c.friends.indices] + 1)
    ways = {"latest": c.latest["friends"], "recent": recent["friends"]}
    _fading(sheet, "friends follow", c.friends, "friends", all=c.friends.data, discounted=shared_out, **ways)
    _fading(sheet, "friends are followed by", c.friends, "followers", **ways)
    _fading(sheet, "followers follow", c.followers, "friends", recent=recent["followers"])
    _fading(sheet, "followers are followed by", c.followers, "followers", recent=recent["followers"])
    _fading(
        sheet,
        "taste peers follow",
        c.taste_peers,
        "friends",
        all=c.taste_peers.data,
        close=c.close_peers.data,
    )
    peers = c.recent_peers
    _fading(sheet, "recent peers follow", peers, "friends", plain=peers.data, close=sparse.cube(peers.data))
    _fading(sheet, "place peers follow", c.place_peers, "friends", all=c.place_mix.data)
    sheet.strength("same recent taste", products.dots_at(c.recent_query, c.recent.vectors, sheet.candidates))
    sheet.walk("followed next", c.friends, recency.followed_next(index), None, all=c.friends.data, **ways)
    together = spaces.followed_together(index)
    sheet.walk("followed with friends", c.friends, together, None, **ways)


def _fading(sheet: Features, name: str, left: Matrix, side: str, **ways: Array) -> None:
    """As `Features.walk` along follows, with the second step at each of the fades too."""
    index = sheet.index
    right = index.outward if side == "friends" else index.inward
    sums = products.sums_at(left, right, sheet.candidates, list(ways.values()), recency.fades(index, side))
    for (way, fade), values in zip(product(ways, recency.FADES), sums, strict=True):
        sheet.strength(f"{name}, {way}, {fade}", values)
