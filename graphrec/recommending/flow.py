"""The whole recommendation, live and in batch: eligibility, scoring, diversity, re-ranking, reasons."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphrec.options import Options
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.recommending import reasons, reranking
from graphrec.recommending.registry import BY_NAME, SEE_NEW_ACCOUNTS
from graphrec.strategies import diversity, eligibility
from graphrec.strategies.custom import as_strategy
from graphrec.strategies.ranking import Ranking, Request


def suggest(people: Neighbourhoods, options: Options) -> pa.Table:
    """A row for each suggestion, with its evidence and its reason."""
    return page(people, shortlist(request_for(people, options, options.offset + options.k)), options)


def rank(people: Neighbourhoods, options: Options) -> Ranking:
    """The first k without re-ranking or reasons, as an evaluation wants them."""
    return _ranked(request_for(people, options, options.k))


def request_for(people: Neighbourhoods, options: Options, depth: int) -> Request:
    return Request(people, options, eligibility.exclusions_for(people, options), depth)


def shortlist(request: Request) -> Ranking:
    """Scored and re-ranked: in the order in which the accounts are to be shown."""
    ranking = _ranked(request.deeper(reranking.depth_needed(request)))
    ranking = reranking.promote_staff_picks(request, ranking)
    return reranking.discount_ignored(request, ranking).first(request.depth)


def page(people: Neighbourhoods, listed: Ranking, options: Options) -> pa.Table:
    """The rows from `offset` on. A reason depends on those above it, so earlier pages are explained too."""
    if not (listed.accounts >= 0).any():
        return reasons.SCHEMA.empty_table()
    rows = reasons.explain(people, listed.first(options.offset + options.k), options)
    return rows.filter(pc.greater(rows["rank"], options.offset)) if options.offset else rows


def _ranked(request: Request) -> Ranking:
    options = request.options
    if not request.index.size:
        nobody = np.zeros((len(request.people), 0), np.int32)
        return Ranking(nobody, nobody.astype(float), nobody.astype(np.uint8))
    strategy = as_strategy(options.strategy) if callable(options.strategy) else BY_NAME[options.strategy]
    given = request if options.strategy in SEE_NEW_ACCOUNTS else request.indexed
    if not options.diversity:
        return strategy(given)
    return diversity.diversify(request, strategy(given.deeper(options.k * diversity.POOL_FACTOR)))
