"""The whole recommendation, live and in batch: eligibility, scoring, boosts, re-ranking, cap, reasons."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphrec.index import Index
from graphrec.options import Options
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.ranker.next_follow import training as next_follow
from graphrec.recommending import boosting, custom_strategy, exposure_cap, reasons, reranking
from graphrec.recommending.registry import BY_NAME, SEE_NEW_ACCOUNTS
from graphrec.strategies import bare_ids, diversity, eligibility
from graphrec.strategies.ranking import Ranking, Request


def suggest(people: Neighbourhoods, options: Options) -> pa.Table:
    """A row for each suggestion, with its evidence and its reason."""
    return page(people, shortlist(request_for(people, options, options.offset + options.k)), options)


def rank(people: Neighbourhoods, options: Options) -> Ranking:
    """The first k as an evaluation wants them: under the rules, without staff picks, rotation or reasons."""
    return _capped(request_for(people, options, options.k), _ranked)


def request_for(people: Neighbourhoods, options: Options, depth: int) -> Request:
    return Request(people, options, eligibility.exclusions_for(people, options), depth)


def shortlist(request: Request) -> Ranking:
    """Scored and re-ranked: in the order in which the accounts are to be shown."""
    return _capped(request, _reranked)


def cutoffs(index: Index, options: Options) -> exposure_cap.Cutoffs | None:
    """None unless the site's `max_share` applies to this kind of request."""
    if options.rules.max_share is None or options.wants_best_match:
        return None
    if options.strategy == "auto" and options.horizon == "next" and not next_follow.trained(index.indexed):
        options = replace(options, horizon="long")  # it ranks the same, so one set of cutoffs serves both
    return exposure_cap.cutoffs_for(
        index.indexed, options, lambda *asked: bare_ids.profiles_first(request_for(*asked), _reranked)
    )


def page(people: Neighbourhoods, listed: Ranking, options: Options) -> pa.Table:
    """The rows from `offset` on. A reason depends on those above it, so earlier pages are explained too."""
    if not (listed.accounts >= 0).any():
        return reasons.SCHEMA.empty_table()
    rows = reasons.explain(people, listed.first(options.offset + options.k), options)
    return rows.filter(pc.greater(rows["rank"], options.offset)) if options.offset else rows


def _capped(request: Request, ranked: Callable[[Request], Ranking]) -> Ranking:
    found = cutoffs(request.index, request.options)
    if found is None or not found.depth:
        return bare_ids.profiles_first(request, ranked)
    ranking = bare_ids.profiles_first(request.deeper(found.depth), ranked)
    return exposure_cap.capped(request, ranking, found).first(request.depth)


def _reranked(request: Request) -> Ranking:
    ranking = _ranked(request.deeper(reranking.depth_needed(request)))
    ranking = reranking.promote_staff_picks(request, ranking)
    return reranking.discount_ignored(request, ranking).first(request.depth)


def _ranked(request: Request) -> Ranking:
    options = request.options
    if not request.index.size:
        nobody = np.zeros((len(request.people), 0), np.int32)
        return Ranking(nobody, nobody.astype(float), nobody.astype(np.uint8))
    if not options.diversity:
        return _boosted(request)
    return diversity.diversify(request, _boosted(request.deeper(options.k * diversity.POOL_FACTOR)))


def _boosted(request: Request) -> Ranking:
    if not request.options.rules.boosts or request.options.wants_best_match:
        return _scored(request)
    return boosting.boosted(request, _scored(request.deeper(boosting.DEPTH))).first(request.depth)


def _scored(request: Request) -> Ranking:
    strategy = request.options.strategy
    if callable(strategy):
        return custom_strategy.ranked(request, strategy)
    return BY_NAME[strategy](request if strategy in SEE_NEW_ACCOUNTS else request.indexed)
