"""Accounts that are like given ones: in their followers, in whom they follow, and in their terms."""

from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.profiles.documents import Documents, id_documents, term_documents
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.strategies import eligibility
from graphrec.strategies.ranking import Ground, Ranking, Request

# Against 1 for shared followers, which say most about how an account is seen.
OTHER_LIKENESS = 0.5


def like(request: Request) -> Ranking:
    """For `--like`. An account that the user must not see lends nothing."""
    index, people = request.index, request.people
    liked = sparse.keep_columns(
        eligibility.for_everyone(people, request.options.like), ~index.accounts.unavailable
    )
    models = Neighbourhoods(index, sparse.row(liked, 0))
    whose = sparse.compact(sparse.without(liked, people.blocked)[:, models.users])
    return alike(request, models, index.accounts.hides_follows[models.users], whose)


def alike(request: Request, models: Neighbourhoods, hides_follows: Array, whose: Matrix) -> Ranking:
    """`whose` has a row for each user, and a column for each of `models`."""
    index = request.index

    def nearest(documents: Documents, counts: Matrix, ground: Ground) -> Ranking:
        return request.best(sparse.compact(whose @ documents.query(counts)), documents.postings, ground)

    friends = sparse.keep_rows(models.friends, ~hides_follows)
    rankings = [
        nearest(id_documents(index, "followers"), models.followers, Ground.LIKED),
        nearest(id_documents(index, "friends"), friends, Ground.LIKED),
        request.best(whose, friends, Ground.LIKED),
    ]
    for source in index.sources:
        rankings.append(
            nearest(term_documents(index, source, "user"), models.own_terms(source), Ground.LIKED)
        )
    return request.fuse(rankings, [1] + [OTHER_LIKENESS] * (len(rankings) - 1))
