"""Signals from who follows whom."""

import numpy as np

from graphrec.matrices import products, sparse
from graphrec.matrices.sparse import cube
from graphrec.ranker import spaces
from graphrec.ranker.signals.features import FOLLOWS_THE_USER, Features
from graphrec.strategies.ranking import Ground

LIKELY = 20
"""How many of the peers' favourites stand in for follows that are yet to be made."""


def add(sheet: Features) -> None:
    _standing(sheet)
    _two_hops(sheet)
    _peers(sheet)
    _further(sheet)


def _standing(sheet: Features) -> None:
    c, traits = sheet.circles, spaces.traits(sheet.index)
    friends, followers, mutual = map(sparse.row_sizes, (c.friends, c.followers, c.mutual))
    sheet.facts[FOLLOWS_THE_USER] = sheet.at(c.followers)
    sheet.of_candidates(traits)
    sheet.of_users(spaces.standing(friends, followers, mutual))
    fame, unknown = (
        sparse.row_sums(sparse.scale_columns(c.friends, traits[name])) / np.maximum(friends, 1)
        for name in ("followers", "follows are unknown")
    )
    sheet.of_users({"friends whose follows are unknown": unknown})
    sheet.facts["fame beside friends'"] = sheet.facts["candidate's followers"] - fame[sheet.users]


def _two_hops(sheet: Features) -> None:
    c, index = sheet.circles, sheet.index
    counts = sheet.at(c.people.fof)
    sheet.strength("friends of friends", counts, Ground.NEARBY)
    sheet.strength("share of friends", counts / np.maximum(sparse.row_sizes(c.friends), 1)[sheet.users])
    sheet.strength("share of their followers", counts / np.maximum(index.follower_counts[sheet.accounts], 1))
    steps = (
        ("follow", index.outward, index.friend_counts),
        ("are followed by", index.inward, index.follower_counts),
    )
    for side, circle in (("friends", c.friends), ("followers", c.followers)):
        alike = np.square(products.dots_at(c.taste_query, c.taste.vectors, circle))
        mutual = products.values_at(c.mutual, circle)
        count = circle.data if side == "friends" else index.trust["credit"][circle.indices]
        for step, links, degrees in steps:
            ways = {"discounted": count / (degrees[circle.indices] + 1), "alike": alike, "mutual": mutual}
            sheet.walk(f"{side} {step}", circle, links, Ground.NEARBY, count=count, **ways)


def _peers(sheet: Features) -> None:
    c, index = sheet.circles, sheet.index
    peers, close = c.taste_peers, c.close_peers.data
    # The cosine favours peers who follow few. Rescaled, it is the share of the user's follows they have.
    sizes = index.friend_counts[peers.indices] / sparse.row_sizes(c.friends)[sparse.entry_rows(peers)]
    ways = {"close": close, "closest": close * close, "covering": cube(peers.data * np.sqrt(sizes))}
    sheet.walk("taste peers follow", peers, index.outward, Ground.TASTE, plain=peers.data, **ways)
    ways = {"close": cube(c.place_peers.data), "mix": c.place_mix.data}
    sheet.walk("place peers follow", c.place_peers, index.outward, Ground.NEARBY, **ways)
    sheet.walk("place peers are followed by", c.place_peers, index.inward, Ground.NEARBY, **ways)
    sheet.strength("place in the mix", sheet.at(c.place_mix), Ground.NEARBY)
    same_taste = products.dots_at(c.taste_query, c.taste.vectors, sheet.candidates)
    sheet.strength("same taste", same_taste, Ground.SAME_FRIENDS)
    query = c.audience_query
    sheet.walk("same audience", query, c.audience.postings, Ground.SAME_FOLLOWERS, cosine=query.data)


def _further(sheet: Features) -> None:
    c, index = sheet.circles, sheet.index
    together = spaces.followed_together(index)
    rare = 1 / np.sqrt(index.follower_counts[c.friends.indices] + 1)
    sheet.walk("followed with friends", c.friends, together, Ground.TASTE, plain=c.friends.data, rare=rare)
    sheet.strength("their nearest are friends", products.dots_at(c.friends, together, sheet.candidates))

    rates = (
        sheet.strengths["taste peers follow, close"] / (sparse.row_sums(c.close_peers) + 1e-9)[sheet.users]
    )
    sheet.strength("share of taste peers", rates)
    likely = products.pruned(sparse.with_values(sheet.candidates, rates + 1e-12), LIKELY)
    for step, links in (("follow", index.outward), ("are followed by", index.inward), ("go with", together)):
        sheet.walk(f"likely follows {step}", likely, links, plain=likely.data)
