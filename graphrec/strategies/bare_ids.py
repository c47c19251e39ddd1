"""Puts accounts with a profile and evidence ahead of bare ids, where most active accounts have a profile.

A crawl knows most accounts only as the far end of a follow. They inherit their follower's terms and peers,
and thousands tie. So each group is ranked with the others excluded: sorting a short list would find nobody.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from graphrec.index import Index
from graphrec.index.part_cache import CachedPart
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Matrix
from graphrec.profiles.documents import term_documents
from graphrec.strategies.ranking import Ranking, Request

Ranker = Callable[[Request], Ranking]


def profiles_first(request: Request, rank: Ranker) -> Ranking:
    """Profiles that use the facet's terms themselves, other profiles, then bare ids. Scores stay as given."""
    if not request.options.profiles_first or not (known := _known(request.index)):
        return rank(request)
    size = request.index.size
    has_profile = sparse.padded(known["has_profile"], size)[None]
    uses_terms = sparse.padded(_facet_users(request.indexed).astype(bool).toarray(), size)
    ranking = rank(request.hiding(~(has_profile & uses_terms)))
    for others in (~has_profile | uses_terms, has_profile):
        if not ranking.fills(request.depth):
            ranking = _joined(ranking, rank(request.hiding(others))).first(request.depth)
    return ranking


def stubs_last(request: Request, rank: Ranker) -> Ranking:
    """A stub is a bare id that has done nothing, has one follower at most, and has no tie to the user."""
    if not (known := _known(request.index)):
        return rank(request)
    people, index = request.people, request.index
    stubs = (sparse.padded(known["is_idle_id"], index.size) & (index.follower_counts <= 1))[None]
    if not stubs.any():
        return rank(request)
    # The user's own ties may be newer than the index, or private.
    ties = people.followers + people.interaction_counts("sent") + people.interaction_counts("received")
    if (tied := sparse.keep_columns(sparse.compact(ties), stubs[0])).nnz:
        stubs = stubs & ~tied.astype(bool).toarray()
    return request.backfill(rank(request.hiding(stubs)), rank)


def _known(index: Index) -> CachedPart | None:
    """None unless over half of the active accounts have a handle, name or bio."""
    part = index.indexed.part("bare-ids", lambda: _flags(index.indexed))
    return part if part["profiles_are_usual"][0] else None


def _flags(index: Index) -> CachedPart:
    accounts, sent = index.accounts, index.snapshot.interactions
    texts = (accounts.table[name].fill_null("") for name in ("handle", "name", "bio"))
    has_profile = np.any([np.asarray(pc.not_equal(text, "")) for text in texts], axis=0)
    sent = sent.take(~accounts.hides_follows[sent.users])
    is_active = ((index.friend_counts > 0) & ~accounts.hides_follows) | (accounts.count("posts") > 0)
    is_active[sent.users] = True
    is_idle_id = ~has_profile & ~is_active
    is_idle_id[sent.others] = False
    for source in index.sources:
        is_idle_id &= sparse.row_sizes(index.snapshot.terms[source]) == 0
    return {
        "profiles_are_usual": np.array([2 * has_profile[is_active].sum() > is_active.sum()]),
        "has_profile": has_profile,
        "is_idle_id": is_idle_id,
    }


def _facet_users(request: Request) -> Matrix:
    """For each user, the accounts whose own terms include one of that user's facet."""
    terms = request.people.terms(request.source).facets([request.options.facet])
    return terms @ term_documents(request.index, request.source, "user").postings


def _joined(first: Ranking, then: Ranking) -> Ranking:
    both = replace(
        first,
        accounts=np.hstack([first.accounts, then.accounts]),
        scores=np.hstack([first.scores, then.scores]),
        grounds=np.hstack([first.grounds, then.grounds]),
    )
    return both.take(np.argsort(both.accounts < 0, axis=1, kind="stable"))
