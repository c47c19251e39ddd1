"""Signals from who follows whom."""

import numpy as np

from graphrec.index import Index
from graphrec.index.part_cache import CachedPart
from graphrec.matrices import products, sparse
from graphrec.matrices.sparse import Array, cube
from graphrec.ranker import vector_spaces
from graphrec.ranker.signals.features import FOLLOWS_THE_USER, Features
from graphrec.strategies.ranking import Ground

LIKELY_FOLLOWS = 20


def add(features: Features) -> None:
    _degrees(features)
    _two_hops(features)
    _peers(features)
    _co_followed(features)
    _likely_follows(features)


def _degrees(features: Features) -> None:
    sources, accounts = features.sources, _account_features(features.index)
    friends, followers, mutual = map(sparse.row_sizes, (sources.friends, sources.followers, sources.mutual))
    features.add(FOLLOWS_THE_USER, features.look_up(sources.followers))
    features.add_per_account(accounts)
    features.add_per_user(_degree_features(friends, followers, mutual))
    popularity, unknown = (  # the means over each user's friends
        sparse.row_sums(sparse.scale_columns(sources.friends, accounts[name])) / np.maximum(friends, 1)
        for name in ("followers", "follows are unknown")
    )
    features.add_per_user({"friends whose follows are unknown": unknown})
    features.add("relative popularity", features.raw["candidate's followers"] - popularity[features.users])


def _account_features(index: Index) -> CachedPart:
    def build() -> CachedPart:
        mutual = sparse.row_sizes(sparse.compact(index.outward.multiply(index.outward.T)))
        columns = _degree_features(sparse.row_sizes(index.outward), index.follower_counts, mutual)
        columns |= {
            "trust": np.log(index.trust.score + 0.01),
            "credibility": index.trust.credibility,
            "selectivity": index.trust.selectivity,
        }
        for name in ("followers", "following", "posts"):
            if not np.isnan(stated := index.accounts.count(name)).all():
                columns[f"stated {name}"] = np.log1p(np.fmax(stated, 0)).astype(np.float32)
        return columns

    return index.part("ranker-account-features", build)


def _degree_features(friends: Array, followers: Array, mutual: Array) -> dict[str, Array]:
    columns = {
        "followers": np.log1p(followers),
        "friends": np.log1p(friends),
        "follows are unknown": friends == 0,
        "rate of following back": (mutual + 0.5) / (followers + 1),
        "rate of being followed back": (mutual + 0.5) / (friends + 1),
    }
    return {name: values.astype(np.float32) for name, values in columns.items()}


def _two_hops(features: Features) -> None:
    sources, index = features.sources, features.index
    counts = features.look_up(sources.people.fof)
    friends, followers = (
        sparse.row_sizes(sources.friends)[features.users],
        index.follower_counts[features.accounts],
    )
    features.add_score("friends of friends", counts, Ground.NEARBY)
    features.add_score("share of friends", counts / np.maximum(friends, 1))
    features.add_score("share of their followers", counts / np.maximum(followers, 1))
    steps = (
        ("follow", index.outward, index.friend_counts),
        ("are followed by", index.inward, index.follower_counts),
    )
    for side, first in (("friends", sources.friends), ("followers", sources.followers)):
        similar = np.square(products.dots_at(sources.taste_query, sources.taste_space.vectors, first))
        mutual = products.values_at(sources.mutual, first)
        count = first.data if side == "friends" else index.trust.credibility[first.indices]
        for step, second, degrees in steps:
            discounted = count / (degrees[first.indices] + 1)
            weightings = {"count": count, "discounted": discounted, "similar": similar, "mutual": mutual}
            features.add_paths(f"{side} {step}", first, second, Ground.NEARBY, **weightings)


def _peers(features: Features) -> None:
    """User-based collaborative filtering."""
    sources, index = features.sources, features.index
    peers, cubed = sources.taste_peers, sources.amplified_peers.data
    # The cosine favours peers who follow few. Rescaled, it is the share of the user's follows they have.
    sizes = index.friend_counts[peers.indices] / sparse.row_sizes(sources.friends)[sparse.entry_rows(peers)]
    covering = cube(peers.data * np.sqrt(sizes))
    weightings = {"plain": peers.data, "cubed": cubed, "sixth power": cubed * cubed, "covering": covering}
    features.add_paths("taste peers follow", peers, index.outward, Ground.TASTE, **weightings)

    peers = sources.structural_peers
    weightings = {"cubed": cube(peers.data), "ridge": sources.ridge_weights.data}
    features.add_paths("structural peers follow", peers, index.outward, Ground.NEARBY, **weightings)
    features.add_paths("structural peers are followed by", peers, index.inward, Ground.NEARBY, **weightings)
    features.add_score("ridge weight", features.look_up(sources.ridge_weights), Ground.NEARBY)

    same_taste = products.dots_at(sources.taste_query, sources.taste_space.vectors, features.candidates)
    features.add_score("same taste", same_taste, Ground.SAME_FRIENDS)
    audience = vector_spaces.link_space(index, "followers")
    query = audience.query(sources.followers)
    features.add_paths("same audience", query, audience.postings, Ground.SAME_FOLLOWERS, cosine=query.data)


def _co_followed(features: Features) -> None:
    """Item-based collaborative filtering."""
    friends, similar = features.sources.friends, vector_spaces.co_followed(features.index)
    rare = 1 / np.sqrt(features.index.follower_counts[friends.indices] + 1)
    features.add_paths(
        "co-followed with friends", friends, similar, Ground.TASTE, plain=friends.data, rare=rare
    )
    features.add_score("their nearest are friends", products.dots_at(friends, similar, features.candidates))


def _likely_follows(features: Features) -> None:
    """Pseudo-relevance feedback: paths from the taste peers' favourites, as if the user followed them."""
    index, total = features.index, sparse.row_sums(features.sources.amplified_peers) + 1e-9
    shares = features.scores["taste peers follow, cubed"] / total[features.users]
    features.add_score("share of taste peers", shares)
    likely = products.pruned(sparse.with_values(features.candidates, shares + 1e-12), LIKELY_FOLLOWS)
    similar = vector_spaces.co_followed(index)
    for step, links in (("follow", index.outward), ("are followed by", index.inward), ("resemble", similar)):
        features.add_paths(f"likely follows {step}", likely, links, plain=likely.data)
