"""Signals from when follows were made."""

from collections.abc import Mapping
from itertools import product

import numpy as np

from graphrec.index.dates import time_decay
from graphrec.matrices import products, sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.ranker import recency, vector_spaces
from graphrec.ranker.signals.features import FOLLOWS_THE_USER, Features
from graphrec.strategies.ranking import Ground

POPULAR_FOLLOWERS = 10
_AGE_SMOOTHING = 1e-3  # added to an age before its logarithm is taken


def add(features: Features) -> None:
    _follow_rates(features)
    _their_follow(features)
    _recent_paths(features)


def _follow_rates(features: Features) -> None:
    sources, index, accounts = features.sources, features.index, features.accounts
    theirs = {name: values[accounts] for name, values in recency.account_follow_rates(index).items()}
    for name, values in _logarithms(theirs).items():
        features.add(f"candidate's {name}", values)
    for decay in recency.HALF_LIVES:
        features.add_score(f"trending, {decay}", theirs[f"followers {decay}"])
    features.add_evidence(Ground.POPULAR, index.follower_counts[accounts] >= POPULAR_FOLLOWERS)
    gains = index.part("ranker-gains", lambda: {"is_gaining": sparse.column_sizes(index.recent_follows) > 1})
    features.add_evidence(Ground.TRENDING, gains["is_gaining"][accounts])
    for side, links in (("friend", sources.friends), ("follower", sources.followers)):
        features.add_per_user(_logarithms(recency.follow_rates(side, links, sources.ages[f"{side}s"])))


def _logarithms(rates: Mapping[str, Array]) -> dict[str, Array]:
    return {
        name: np.log(values + (_AGE_SMOOTHING if "age" in name else 0.1)) for name, values in rates.items()
    }


def _their_follow(features: Features) -> None:
    """How recently the candidate followed the user, which says how likely a follow back is."""
    sources, follows = features.sources, features.raw[FOLLOWS_THE_USER]
    ages = features.look_up(sparse.with_values(sources.followers, sources.ages["followers"]))
    latest = features.look_up(sparse.with_values(sources.followers, sources.latest["followers"]))
    features.add("freshness of their follow", follows * -np.log(ages + _AGE_SMOOTHING / 10))
    features.add("their follow is recent", follows * time_decay(ages, recency.HALF_LIVES["recent"]))
    features.add("their follow is among the latest", latest)
    # A user who has followed others since has probably seen this follow, and chosen not to return it.
    is_unseen = np.log(ages + _AGE_SMOOTHING, dtype=np.float32) <= features.raw["user's age of last friend"]
    features.add("their follow is unseen", follows * is_unseen)


def _recent_paths(features: Features) -> None:
    sources, index = features.sources, features.index
    friends, followers, peers = sources.friends, sources.followers, sources.recent_peers

    def add_decayed(name: str, left: Matrix, side: str, **weightings: Array) -> None:
        """As `Features.add_paths` along follows, once for each time decay of the second step."""
        right = index.outward if side == "friends" else index.inward
        decays = recency.decay_weights(index, side)
        sums = products.sums_at(left, right, features.candidates, list(weightings.values()), decays)
        for (weighting, decay), values in zip(product(weightings, recency.DECAYS), sums, strict=True):
            features.add_score(f"{name}, {weighting}, {decay}", values)

    recent = {side: time_decay(ages, recency.HALF_LIVES["recent"]) for side, ages in sources.ages.items()}
    discounted = 1 / np.sqrt(index.friend_counts[friends.indices] + 1)
    by_age = {"latest": sources.latest["friends"], "recent": recent["friends"]}
    by_taste = {"all": sources.taste_peers.data, "cubed": sources.amplified_peers.data}
    add_decayed("friends follow", friends, "friends", all=friends.data, discounted=discounted, **by_age)
    add_decayed("friends are followed by", friends, "followers", **by_age)
    add_decayed("followers follow", followers, "friends", recent=recent["followers"])
    add_decayed("followers are followed by", followers, "followers", recent=recent["followers"])
    add_decayed("taste peers follow", sources.taste_peers, "friends", **by_taste)
    add_decayed("recent peers follow", peers, "friends", plain=peers.data, cubed=sparse.cube(peers.data))
    add_decayed(
        "structural peers follow", sources.structural_peers, "friends", ridge=sources.ridge_weights.data
    )
    cosines = products.dots_at(sources.recent_query, sources.recent_space.vectors, features.candidates)
    features.add_score("same recent taste", cosines)
    features.add_paths(
        "followed next", friends, recency.followed_next(index), None, all=friends.data, **by_age
    )
    features.add_paths("co-followed with friends", friends, vector_spaces.co_followed(index), None, **by_age)
