"""Search, and the thesis's strategies: a user's query, scored by TF-IDF against everyone's documents."""

from dataclasses import replace

import numpy as np

from graphrec.matrices import products, sparse
from graphrec.matrices.sparse import Matrix
from graphrec.profiles.documents import id_documents, term_documents
from graphrec.search.query import find
from graphrec.strategies import eligibility
from graphrec.strategies.ranking import Ground, Match, Ranking, Request

OWN_QUERY_TERMS = 50  # chapter 4
PROFILE_QUERY_TERMS = 20  # chapter 3
S1_TO_S4 = ("user", "friends", "followers", "user+friends+followers")


def facet(request: Request) -> Ranking:
    """A facet of the user against a region of everyone else (chapter 5)."""
    counts = request.people.terms(request.source).facets([request.options.facet])
    return retrieve(request, counts, request.options.region)


def profile(request: Request) -> Ranking:
    """The user's top terms against whole profiles (chapters 3 and 4)."""
    options, people = request.options, request.people
    if options.query == "own":
        counts = products.pruned(people.own_terms(request.source), OWN_QUERY_TERMS)
    else:
        counts = products.pruned(people.terms(request.source).view(options.profile), PROFILE_QUERY_TERMS)
    return retrieve(request, counts, options.profile)


def collaborative(request: Request) -> Ranking:
    """The ids of friends, or of followers, as the terms."""
    by_friends = request.options.ids == "friends"
    documents = id_documents(request.index, request.options.ids)
    query = documents.query(request.people.friends if by_friends else request.people.followers)
    return request.best(
        query, documents.postings, Ground.SAME_FRIENDS if by_friends else Ground.SAME_FOLLOWERS
    )


def ensemble(request: Request) -> Ranking:
    """S5: S1 to S4 and the two collaborative strategies, merged by position."""
    deep = request.deeper()
    rankings = [collaborative(deep.using(ids=side)) for side in ("friends", "followers")]
    if request.index.sources or request.options.source:
        rankings += [profile(deep.using(profile=view, query="profile")) for view in S1_TO_S4]
    return request.fuse(rankings)


def search(request: Request) -> Ranking:
    """Typed interests against all that everyone wrote, or against one source."""
    index, options = request.index, request.options
    found = find(index, options.text, options.source and request.source, request.people.deleted_passages)
    hidden = request.exclusions.still_hidden(eligibility.hidden(index.accounts, options))
    accounts, scores = found.ranked(hidden)
    ranking = request.best_of(sparse.one_row(accounts, index.size, scores), Ground.TYPED_TERMS)
    if not found.scores_by_place:
        return ranking
    # Counted again for each user: a gap would show that an account which they must not see has matched.
    places = np.arange(1, ranking.accounts.shape[1] + 1, dtype=np.float32)
    return replace(ranking, scores=(ranking.accounts >= 0) / places)


def most_interests_first(request: Request, ranking: Ranking) -> Ranking:
    """Lifts the accounts that match more than one of the `interests` above those that match fewer."""
    options = request.options
    found = find(request.index, options.interests, options.source, request.people.deleted_passages)
    several = found.matched > 1
    tiers = 1 + np.unique(found.matched[several], return_inverse=True)[1]
    by_account = np.zeros(request.index.size + 1, ranking.scores.dtype)  # the last is for -1
    by_account[found.accounts[several]] = tiers
    lift = (
        ranking.scores.max(axis=1, keepdims=True) * by_account[request.index.only_indexed(ranking.accounts)]
    )
    return replace(ranking, scores=ranking.scores + lift).sorted()


def retrieve(request: Request, counts: Matrix, view: str) -> Ranking:
    documents = term_documents(request.index, request.source, view)
    query = documents.query(counts)
    ranking = request.best(query, documents.postings, Ground.RELATED_TOPICS)
    return replace(ranking, match=Match(request.source, query, documents.postings))
