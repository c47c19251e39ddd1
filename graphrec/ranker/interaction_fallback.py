"""Where follows are too few to learn from, as among collected posts, interactions stand in for them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from graphrec.index import Index
from graphrec.matrices import products, sparse
from graphrec.profiles.overrides import OverriddenNeighbourhoods
from graphrec.ranker import training_examples
from graphrec.strategies import baselines
from graphrec.strategies.ranking import Ground, Ranking, Request

PARTNER_WEIGHT = 1.03  # the two closest partners lead
_OF_FOLLOWS = (Ground.NEARBY, Ground.TASTE, Ground.SAME_FRIENDS, Ground.SAME_FOLLOWERS, Ground.KINDRED_TERMS)


def is_needed(index: Index) -> bool:
    return len(index.snapshot.interactions) > 0 and not len(training_examples.teachers(index))


def ranked(request: Request, strategy: Callable[[Request], Ranking]) -> Ranking:
    """Those whom the user talks to and does not follow, in turn with those whom the strategy finds."""
    deep, partners = request.deeper(), request.people.talk("sent")
    found = strategy(_by_interactions(deep.barring(partners)))
    talks = sparse.row_sizes(products.added(partners, request.people.talk("received"))) > 0
    grounds = np.where(found.grounds == Ground.TRENDING, Ground.POPULAR, found.grounds)
    grounds = np.where(
        np.isin(grounds, _OF_FOLLOWS), np.where(talks, Ground.INTERACTIONS, Ground.OTHER)[:, None], grounds
    )
    return request.fuse(
        [deep.best_of(partners, Ground.INTERACTIONS), replace(found, grounds=grounds)], [PARTNER_WEIGHT, 1]
    )


def trusted(request: Request) -> Ranking:
    return baselines.trusted(_by_interactions(request))


def _by_interactions(request: Request) -> Request:
    people, index = request.people, request.index
    circles = {
        side: people.circle(side).plus(people.exchanges(talk).as_follows((len(people), index.size)))
        for side, talk in (("friends", "sent"), ("followers", "received"))
    }
    terms = {source: people.own_terms(source) for source in index.sources}
    return replace(request, people=OverriddenNeighbourhoods(index.by_interactions, people, circles, terms))
