"""The parts of the index that only the ranker needs. Each is cut so that no user costs more than a bound."""

from dataclasses import dataclass

import numpy as np

from graphrec.index import HUB_BOUND, Index
from graphrec.index.shelf import Part
from graphrec.matrices import products, sparse
from graphrec.matrices.blocks import in_blocks
from graphrec.matrices.sparse import Array, Matrix
from graphrec.profiles.documents import Documents, count_blocks, term_counts, weighted

FOLLOWER_WEIGHT = 0.7
SIMILAR_ACCOUNTS = 48
HOLDERS_PER_TERM = 1000
TERMS_PER_DOCUMENT = 64
DOCUMENTS_PER_TERM = 100


@dataclass(frozen=True)
class Space(Documents):
    """Accounts as unit vectors, by account and, cut short, by dimension."""

    vectors: Matrix


def link_space(index: Index, side: str) -> Space:
    """By whom they follow (`friends`), or who follows them. A link to a hub says less."""

    def build() -> Part:
        links = index.outward if side == "friends" else index.inward
        return _space(links, (1 / np.log(sparse.column_sizes(links) + 2)).astype(np.float32))

    return Space(**index.part(f"ranker-{side}", build))


def place_space(index: Index) -> Space:
    """By their whole place in the graph: friends, followers and themselves."""

    def build() -> Part:
        taste, audience = link_space(index, "friends"), link_space(index, "followers")
        idf = np.concatenate([taste.idf, FOLLOWER_WEIGHT * audience.idf])
        return _space(places(index.outward, index.inward, sparse.identity(index.size)), idf)

    return Space(**index.part("ranker-place", build))


def places(friends: Matrix, followers: Matrix, selves: Matrix) -> Matrix:
    # Counting oneself on both sides makes a direct follow count as something in common.
    return sparse.beside([friends + selves, followers + selves])


def _space(links: Matrix, idf: Array) -> Part:
    vectors = sparse.unit_rows(sparse.scale_columns(links, idf))
    postings = sparse.first_in_rows(sparse.transposed(vectors), HUB_BOUND)
    return {"postings": postings, "idf": idf, "vectors": vectors}


def term_space(index: Index, source: str, view: str) -> Space:
    def build() -> Part:
        own = view == "user"
        vectors, idf = (
            weighted(damped(term_counts(index, source, view))) if own else _cut(index, source, view)
        )
        postings = products.pruned(
            sparse.transposed(vectors), HOLDERS_PER_TERM if own else DOCUMENTS_PER_TERM
        )
        return {"postings": postings, "idf": idf, "vectors": vectors}

    return Space(**index.part(f"ranker-{source}-{view}", build))


def _cut(index: Index, source: str, view: str) -> tuple[Matrix, Array]:
    """As `weighted`, with only each document's top terms. They are too large to hold, so are made twice."""
    frequency, documents = np.zeros(len(index.vocabulary[source])), 0
    for counts in count_blocks(index, source, view):
        frequency += sparse.column_sizes(counts)
        documents += int(np.count_nonzero(sparse.row_sizes(counts)))
    idf = np.where(frequency > 0, np.log((1 + documents) / (1 + frequency)) + 1, 0).astype(np.float32)
    vectors = (
        sparse.unit_rows(sparse.scale_columns(counts, idf)) for counts in count_blocks(index, source, view)
    )
    return sparse.stacked([products.pruned(block, TERMS_PER_DOCUMENT) for block in vectors]), idf


def damped(counts: Matrix) -> Matrix:
    return sparse.with_values(counts, np.log1p(counts.data))


def followed_together(index: Index) -> Matrix:
    """For each account, those with the most similar followers, and the square of that cosine."""

    def build() -> Matrix:
        space = link_space(index, "followers")

        def nearest(accounts: Array) -> Matrix:
            selves = sparse.one_hot(accounts, index.size)
            return products.largest(
                sparse.compact(space.vectors[accounts]), space.postings, SIMILAR_ACCOUNTS, selves
            )

        cosines = sparse.stacked([block for _, block in in_blocks(nearest, np.arange(index.size), 4096)])
        return sparse.with_values(cosines, np.square(cosines.data))

    return index.matrix("ranker-together", build)


def traits(index: Index) -> Part:
    """What the graph says of each account by itself."""

    def build() -> Part:
        mutual = sparse.row_sizes(sparse.compact(index.outward.multiply(index.outward.T)))
        return standing(sparse.row_sizes(index.outward), index.follower_counts, mutual)

    return index.part("ranker-traits", build)


def standing(friends: Array, followers: Array, mutual: Array) -> dict[str, Array]:
    columns = {
        "followers": np.log1p(followers),
        "friends": np.log1p(friends),
        "follows are unknown": friends == 0,
        "rate of following back": (mutual + 0.5) / (followers + 1),
        "rate of being followed back": (mutual + 0.5) / (friends + 1),
    }
    return {name: values.astype(np.float32) for name, values in columns.items()}
