"""Accounts similar to a seed account, for its profile page. Reasons are about the seed, not the viewer."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from graphrec.matrices import sparse
from graphrec.matrices.products import trace, values_for
from graphrec.matrices.sparse import Array, Matrix
from graphrec.options import Options
from graphrec.profiles import reads
from graphrec.profiles.live import LiveNeighbourhood
from graphrec.recommending import flow, live, single_user
from graphrec.results import Suggestions
from graphrec.store import Store
from graphrec.strategies.ranking import Ranking, Request
from graphrec.strategies.similar import similar_to

MOST_CLAUSES = 3


def similar(store: Store, viewer: LiveNeighbourhood, account: str, options: Options) -> Suggestions:
    """Empty for a seed that is unavailable, or that a rule keeps from the viewer.

    A block between the seed and the viewer is ignored, since a different answer would reveal it.
    """
    found = reads.cards(store, [account])[account]
    if found.is_hidden_from(viewer.live):
        return Suggestions()
    state = found.profile
    indexed = LiveNeighbourhood(viewer.index.indexed, reads.live_user(store, account))
    seed, hides = indexed.over(viewer.index), bool(state["hides_follows"])

    def strategy(request: Request) -> Ranking:
        ranking = similar_to(
            request.excluding(indexed.blocked).deeper(), indexed, np.array([hides]), sparse.identity(1)
        )
        return ranking.first(request.depth)

    options = replace(options, strategy=strategy, like=(account,))
    request = flow.request_for(viewer, options, options.offset + options.k + live.EXTRA_FINALISTS)
    ranking = live.verified_shortlist(store, seed, request)
    rows = flow.page(seed, ranking, options)
    accounts = seed.index.accounts.ids.find(rows["suggestion"].to_pylist())
    name = str(state["handle"] or account)
    open_friends = sparse.keep_rows(indexed.friends, np.array([not hides]))
    friends, followers = (viewer.visible(side, options.rules) for side in (open_friends, indexed.followers))
    reasons = _reasons(indexed, name, friends, followers, accounts, rows) if len(rows) else []
    about_viewer = {
        "via": [[]] * len(rows),
        "friends_following": [0] * len(rows),
        "follows_you": [False] * len(rows),
    }
    return single_user.as_suggestions(
        seed, pa.table(rows.to_pydict() | about_viewer | {"reason": reasons}, schema=rows.schema)
    )


def _reasons(
    seed: LiveNeighbourhood, name: str, friends: Matrix, followers: Matrix, accounts: Array, rows: pa.Table
) -> list[str]:
    """`friends` and `followers` are those of the seed that may be counted."""
    index, row = seed.index, accounts[None]
    shared_followers = trace(followers, index.outward, row, 1)[0][0]
    shared_friends = trace(friends, index.inward, row, 1)[0][0] * ~seed.accounts_now(accounts).hides_follows
    followed = values_for(friends, row)[0] > 0
    reasons = []
    evidence = (shared_followers.tolist(), shared_friends.tolist(), followed.tolist())
    for by_both, both_follow, is_followed, terms in zip(*evidence, rows["shared"].to_pylist(), strict=True):
        clauses = [
            f"shares {_counted(by_both, 'follower')} with {name}" if by_both else "",
            f"both are into {', '.join(terms)}" if terms else "",
            f"{name} follows them" if is_followed else "",
            f"follows {_counted(both_follow, 'account')} that {name} follows" if both_follow else "",
        ]
        reasons.append("; ".join([each for each in clauses if each][:MOST_CLAUSES]) or f"in {name}'s circles")
    return reasons


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"
