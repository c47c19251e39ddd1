"""Accounts that are like given ones: in their followers, in whom they follow, and in their terms."""

from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.profiles.documents import Documents, id_documents, term_documents
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.strategies import bare_ids, eligibility
from graphrec.strategies.ranking import Ground, Ranking, Request

# Shared followers weigh 1, as they say most about how an account is seen.
OTHER_WEIGHT = 0.5


def like(request: Request) -> Ranking:
    """For `--like`. A seed account that is unavailable, blocked or barred by a rule is ignored."""
    index, people = request.index, request.people
    liked = sparse.keep_columns(
        eligibility.in_every_row(people, request.options.like),
        ~request.exclusions.still_hidden(index.accounts.unavailable),
    )
    seeds = Neighbourhoods(index, sparse.row(liked, 0))
    usable = people.visible(sparse.without(liked, people.blocked), request.options.rules)
    user_seeds = sparse.compact(usable[:, seeds.users])
    return _fused(request, seeds, index.accounts.hides_follows[seeds.users], user_seeds)


def similar_to(request: Request, seeds: Neighbourhoods, hides_follows: Array, user_seeds: Matrix) -> Ranking:
    """Accounts similar to each user's seeds. `user_seeds` has a row for each user and a column per seed."""
    return bare_ids.stubs_last(request, lambda asked: _fused(asked, seeds, hides_follows, user_seeds))


def _fused(request: Request, seeds: Neighbourhoods, hides_follows: Array, user_seeds: Matrix) -> Ranking:
    index = request.index

    def nearest(documents: Documents, counts: Matrix) -> Ranking:
        query = sparse.compact(user_seeds @ documents.query(counts))
        return request.best(query, documents.postings, Ground.LIKED_ACCOUNTS)

    friends = sparse.keep_rows(seeds.friends, ~hides_follows)
    rankings = [
        nearest(id_documents(index, "followers"), seeds.followers),
        nearest(id_documents(index, "friends"), friends),
        request.best(user_seeds, friends, Ground.LIKED_ACCOUNTS),
    ]
    for source in index.sources:
        rankings.append(nearest(term_documents(index, source, "user"), seeds.own_terms(source)))
    return request.fuse(rankings, [1] + [OTHER_WEIGHT] * (len(rankings) - 1))
