"""The whole recommendation: who is eligible, their scores, diversity, the box, reasons. Live and in batch."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphrec.options import Options
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.recommending import reasons, reranking
from graphrec.recommending.registry import BY_NAME
from graphrec.strategies import diversity, eligibility
from graphrec.strategies.custom import as_strategy
from graphrec.strategies.ranking import Ranking, Request


def suggest(people: Neighbourhoods, options: Options) -> pa.Table:
    """A row for each suggestion, with its evidence and its reason."""
    return page(people, shortlist(request_for(people, options, options.offset + options.k)), options)


def rank(people: Neighbourhoods, options: Options) -> Ranking:
    """The strategy's own first k, whatever a site has shown or features."""
    return _ranked(request_for(people, options, options.k))


def request_for(people: Neighbourhoods, options: Options, depth: int) -> Request:
    return Request(people, options, eligibility.exclusions_for(people, options), depth)


def shortlist(request: Request) -> Ranking:
    """In the order in which they are to be shown."""
    ranking = _ranked(request.deeper(reranking.depth_to_rotate(request)))
    return reranking.rotated(request, reranking.led_by_picks(request, ranking)).first(request.depth)


def page(people: Neighbourhoods, listed: Ranking, options: Options) -> pa.Table:
    """Reasons vary down a list, so the earlier pages are explained too."""
    if not (listed.accounts >= 0).any():
        return reasons.SCHEMA.empty_table()
    rows = reasons.explained(people, listed.first(options.offset + options.k), options)
    return rows.filter(pc.greater(rows["rank"], options.offset)) if options.offset else rows


def _ranked(request: Request) -> Ranking:
    options = request.options
    if not request.index.size:
        nobody = np.zeros((len(request.people), 0), np.int32)
        return Ranking(nobody, nobody.astype(float), nobody.astype(np.uint8))
    strategy = as_strategy(options.strategy) if callable(options.strategy) else BY_NAME[options.strategy]
    if not options.diversity:
        return strategy(request)
    return diversity.diversify(request, strategy(request.deeper(options.k * diversity.POOL_FACTOR)))
