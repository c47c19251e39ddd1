"""The default strategy: the learned models, fused with stated interests, re-weighted and backfilled."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array
from graphrec.ranker import click_model, interaction_fallback, new_accounts, scoring, training
from graphrec.ranker.next_follow import training as next_follow
from graphrec.ranker.next_follow import walks
from graphrec.ranker.next_follow.signals import NextFollowFeatures
from graphrec.strategies import bare_ids, baselines, blend, content, draws, similar
from graphrec.strategies.ranking import Ranking, Request

LONG_TERM_SHARE = 0.2
"""Of the score for the next follow, where the long-term model has data that the next-follow model lacks."""
HISTORY_WEIGHT = 0.5  # in the fusion, where --interests and --like each weigh 1
LANGUAGE_SHARE = 0.2
"""A user reads their own language, and any that this share of their friends write."""
OTHER_LANGUAGE_FACTOR = 0.1
NICHE_FOLLOWERS = 10  # --niche halves the score of an account with this many
REORDER_DEPTH = 500  # more than a user has candidates, so that the first page is the same for any k


def auto(request: Request) -> Ranking:
    return bare_ids.stubs_last(request, _ranked)


def _ranked(request: Request) -> Ranking:
    options = request.options
    reweighs = options.niche or _has_languages(request) or _click_lift(request) is not None
    deep = request.deeper(REORDER_DEPTH) if reweighs or options.interests or options.like else request
    ranking = _from_history(deep)
    stated = [content.search(deep.indexed.using(text=options.interests))] if options.interests else []
    stated += [similar.like(deep.indexed)] if options.like else []
    if stated:
        ranking = deep.fuse([ranking, *stated], [HISTORY_WEIGHT] + [1] * len(stated))
    ranking = _apply_preferences(request, ranking)
    if options.interests:
        ranking = content.most_interests_first(deep.indexed, ranking)
    fallbacks = [lambda more: baselines.fof(more.indexed), _popular]
    for fallback in fallbacks + [baselines.anyone] * options.fills_every_box:
        ranking = request.backfill(ranking, partial(_with_preferences, fallback))
    return ranking


def _from_history(request: Request) -> Ranking:
    model = next_follow.trained(request.index.indexed) if request.options.horizon == "next" else None
    if model is None:
        return new_accounts.placed_in(_long_term(request.indexed), request)
    # The next-follow model reads no terms, and only a user's newest friends.
    knows_more = bool(request.index.sources) | (sparse.row_sizes(request.people.friends) > walks.ORIGINS)
    if not knows_more.any():
        return scoring.by_probability(request, model, NextFollowFeatures(request))
    deep, share = request.deeper(REORDER_DEPTH), np.float32(LONG_TERM_SHARE) * knows_more[:, None]
    rankings = scoring.by_probability(deep, model, NextFollowFeatures(deep)), _long_term(deep.indexed)
    return request.mix(rankings, (1 - share, share))


def _long_term(request: Request) -> Ranking:
    model = training.trained(request.index)
    strategy = blend.personalised if model is None else partial(scoring.ranked, model=model)
    if interaction_fallback.is_needed(request.index):
        return interaction_fallback.ranked(request, strategy)
    return strategy(request)


def _with_preferences(strategy: Callable[[Request], Ranking], request: Request) -> Ranking:
    return _apply_preferences(request, strategy(request.deeper()))


def _popular(request: Request) -> Ranking:
    by_interactions = interaction_fallback.is_needed(request.index.indexed)
    ranking = (interaction_fallback.trusted if by_interactions else baselines.trusted)(request.indexed)
    if request.options.rules.max_share:
        ranking = draws.cut_short(request, ranking)
    return draws.varied_for_newcomers(request, ranking)


def _has_languages(request: Request) -> bool:
    return bool(request.index.accounts.language.max(initial=-1) > 0)


def _click_lift(request: Request) -> Array | None:
    """None under --interests and --like: fused scores are so close that any lift would overrule them."""
    if request.options.interests or request.options.like:
        return None
    lift = click_model.lift(request.index.indexed)
    return None if lift is None else sparse.padded(lift, request.index.size, 1)


def _apply_preferences(request: Request, ranking: Ranking) -> Ranking:
    """Weighs scores by clicks. Lowers those in other languages, and under --niche those of big accounts."""
    index, lift = request.index, _click_lift(request)
    factors = np.ones(ranking.accounts.shape) if lift is None else lift[ranking.accounts]
    if _has_languages(request):
        factors = factors * np.where(_is_other_language(request, ranking.accounts), OTHER_LANGUAGE_FACTOR, 1)
    if request.options.niche:
        followers = np.fmax(index.accounts.count("followers"), index.follower_counts)
        factors = factors * NICHE_FOLLOWERS / (NICHE_FOLLOWERS + followers[ranking.accounts])
    if (factors == 1).all():
        return ranking
    return replace(ranking, scores=(ranking.scores * factors).astype(np.float32)).sorted()


def _is_other_language(request: Request, accounts: Array) -> Array:
    """Whether each account is known to write in a language that its user is not known to read."""
    people, languages = request.people, request.index.accounts.language
    friends, shape = people.friends, (len(people), languages.max(initial=0) + 1)
    written = sparse.from_pairs(
        sparse.entry_rows(friends), languages[friends.indices], shape, friends.data
    ).toarray()
    read = written >= LANGUAGE_SHARE * np.maximum(written.sum(axis=1, keepdims=True), 1)
    read |= sparse.one_hot(people.of_users(languages, -1), shape[1]).toarray() > 0
    theirs = languages[accounts]
    unread = ~np.take_along_axis(read, np.maximum(theirs, 0), axis=1)
    return np.asarray(unread & (theirs >= 0) & (accounts >= 0) & read.any(axis=1, keepdims=True))
