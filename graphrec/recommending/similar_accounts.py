"""The accounts for a profile page: like its account, with reasons that speak of it and not of the viewer."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from graphrec.matrices import sparse
from graphrec.matrices.products import trace, values_for
from graphrec.matrices.sparse import Array
from graphrec.options import Options
from graphrec.profiles import reads
from graphrec.profiles.live import LiveNeighbourhood
from graphrec.recommending import flow, live, single_user
from graphrec.results import Suggestions
from graphrec.store import Store
from graphrec.strategies.ranking import Ranking, Request
from graphrec.strategies.similar import alike

MOST_CLAUSES = 3


def similar(store: Store, viewer: LiveNeighbourhood, account: str, options: Options) -> Suggestions:
    """Nobody, for an account that is closed to all. A block with the viewer changes nothing, or it shows."""
    found = reads.cards(store, [account])[account]
    if found.is_unavailable:
        return Suggestions()
    state = found.profile
    model, hides = LiveNeighbourhood(viewer.index, reads.person(store, account)), bool(state["hides_follows"])

    def strategy(request: Request) -> Ranking:
        ranking = alike(request.barring(model.blocked).deeper(), model, np.array([hides]), sparse.identity(1))
        return ranking.first(request.depth)

    options = replace(options, strategy=strategy, like=(account,))
    request = flow.request_for(viewer, options, options.offset + options.k + live.SPARE)
    ranking = live.checked(store, model, request)
    rows = flow.page(model, ranking, options)
    accounts = model.index.accounts.ids.find(rows["suggestion"].to_pylist())
    told = _reasons(model, str(state["handle"] or account), hides, accounts, rows) if len(rows) else []
    about_viewer = {
        "via": [[]] * len(rows),
        "friends_following": [0] * len(rows),
        "follows_you": [False] * len(rows),
    }
    return single_user.as_suggestions(
        model, pa.table(rows.to_pydict() | about_viewer | {"reason": told}, schema=rows.schema)
    )


def _reasons(model: LiveNeighbourhood, name: str, hides: bool, accounts: Array, rows: pa.Table) -> list[str]:
    index, row = model.index, accounts[None]
    audience = trace(model.followers, index.outward, row, 1)[0][0]
    is_open = ~model.accounts_now(accounts).hides_follows
    taste = trace(model.friends, index.inward, row, 1)[0][0] * is_open * (not hides)
    followed = (values_for(model.friends, row)[0] > 0) & (not hides)
    told = []
    for fans, friends, is_followed, terms in zip(
        audience.tolist(), taste.tolist(), followed.tolist(), rows["shared"].to_pylist(), strict=True
    ):
        clauses = [
            f"shares {_several(fans, 'follower')} with {name}" if fans else "",
            f"both are into {', '.join(terms)}" if terms else "",
            f"{name} follows them" if is_followed else "",
            f"follows {_several(friends, 'account')} that {name} follows" if friends else "",
        ]
        told.append("; ".join([each for each in clauses if each][:MOST_CLAUSES]) or f"in {name}'s circles")
    return told


def _several(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"
