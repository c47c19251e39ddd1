"""The thesis's strategies: a query from the user, scored by TF-IDF against everyone's documents."""

from dataclasses import replace

from graphrec import text
from graphrec.index import Index
from graphrec.matrices import products, sparse
from graphrec.matrices.sparse import Matrix
from graphrec.profiles.documents import id_documents, term_documents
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
    """Typed words against everyone's own terms. Without a source, the cosines of all sources add up."""
    index, typed = request.index, request.options.text
    sources = index.sources if index.sources and not request.options.source else (request.source,)
    scores = []
    for source in sources:
        documents = term_documents(index, source, "user")
        scores.append(documents.query(typed_terms(index, source, typed)) @ documents.postings)
    return request.best_of(sum(scores[1:], scores[0]), Ground.TYPED_TERMS)


def typed_terms(index: Index, source: str, typed: str) -> Matrix:
    """Single words, and between commas whole phrases, which may be a tag with or without its spaces."""
    phrases = [text.normalise_tag(phrase) for phrase in typed.split(",")]
    pieces = {text.normalise_tag(piece) for piece in typed.replace(",", " ").split()}
    terms = {*text.tokens(typed), *pieces, *phrases, *(phrase.replace(" ", "") for phrase in phrases)}
    vocabulary = index.vocabulary[source]
    return sparse.one_row(vocabulary.find(terms), len(vocabulary))


def retrieve(request: Request, counts: Matrix, view: str) -> Ranking:
    documents = term_documents(request.index, request.source, view)
    query = documents.query(counts)
    ranking = request.best(query, documents.postings, Ground.CIRCLE_TERMS)
    return replace(ranking, match=Match(request.source, query, documents.postings))
