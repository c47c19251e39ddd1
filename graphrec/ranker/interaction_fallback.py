"""Treats interactions as follows when follows are too few to learn from, as in a collection of posts."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from graphrec.index import Index
from graphrec.matrices import products, sparse
from graphrec.profiles.overrides import OverriddenNeighbourhoods
from graphrec.ranker.training_splits import training_users
from graphrec.strategies import baselines
from graphrec.strategies.ranking import Ground, Ranking, Request

PARTNER_WEIGHT = 1.03  # in the fusion, this puts the two closest partners first
_FOLLOW_GROUNDS = (
    Ground.NEARBY,
    Ground.TASTE,
    Ground.SAME_FRIENDS,
    Ground.SAME_FOLLOWERS,
    Ground.PEER_TERMS,
)


def is_needed(index: Index) -> bool:
    return len(index.snapshot.interactions) > 0 and not len(training_users(index))


def ranked(request: Request, strategy: Callable[[Request], Ranking]) -> Ranking:
    """Interleaves the accounts that the user interacts with and those that the strategy finds."""
    deep, partners = request.deeper(), request.people.interaction_counts("sent")
    found = strategy(_by_interactions(deep.excluding(partners)))
    interacts = sparse.row_sizes(products.added(partners, request.people.interaction_counts("received"))) > 0
    # A reason must not claim a follow that is only an interaction.
    grounds = np.where(found.grounds == Ground.TRENDING, Ground.POPULAR, found.grounds)
    instead = np.where(interacts, Ground.INTERACTIONS, Ground.OTHER)[:, None]
    grounds = np.where(np.isin(grounds, _FOLLOW_GROUNDS), instead, grounds)
    return request.fuse(
        [deep.best_of(partners, Ground.INTERACTIONS), replace(found, grounds=grounds)], [PARTNER_WEIGHT, 1]
    )


def trusted(request: Request) -> Ranking:
    return baselines.trusted(_by_interactions(request))


def _by_interactions(request: Request) -> Request:
    people, index = request.people, request.index
    links = {
        side: people.circle(side).plus(
            people.usable_interactions(direction).as_follows((len(people), index.size))
        )
        for side, direction in (("friends", "sent"), ("followers", "received"))
    }
    terms = {source: people.own_terms(source) for source in index.sources}
    return replace(request, people=OverriddenNeighbourhoods(index.by_interactions, people, links, terms))
