"""Accounts as sparse vectors of their links or terms, for finding nearest neighbours by cosine."""

from dataclasses import dataclass

import numpy as np

from graphrec.index import Index
from graphrec.index.part_cache import CachedPart
from graphrec.matrices import products, sparse
from graphrec.matrices.blocks import in_blocks
from graphrec.matrices.sparse import Array, Matrix
from graphrec.profiles.documents import Documents

FOLLOWER_WEIGHT = 0.7
SIMILAR_ACCOUNTS = 48
MAX_POSTINGS_PER_TERM = 1000


@dataclass(frozen=True)
class VectorSpace(Documents):
    """The postings are truncated, to bound a query's cost, and weigh each account by its credibility."""

    vectors: Matrix
    """A row of unit length for each account."""


def link_space(index: Index, side: str) -> VectorSpace:
    """Vectors of whom each account follows (`friends`), or of its `followers`. Hubs are weighted down."""

    def build() -> CachedPart:
        links, back = (index.outward, index.inward) if side == "friends" else (index.inward, index.outward)
        idf = (1 / np.log(sparse.column_sizes(links) + 2)).astype(np.float32)
        return build_space(index, links, back, idf if side == "friends" else idf * index.trust.credibility)

    return VectorSpace(**index.part(f"ranker-{side}", build))


def structural_space(index: Index) -> VectorSpace:
    """Vectors of each account's friends and followers together."""

    def build() -> CachedPart:
        taste, audience = link_space(index, "friends"), link_space(index, "followers")
        selves = sparse.identity(index.size)
        return build_space(
            index,
            structural_links(index.outward, index.inward, selves),
            sparse.stacked([index.inward + selves, index.outward + selves]),
            np.concatenate([taste.idf, FOLLOWER_WEIGHT * audience.idf]),
        )

    return VectorSpace(**index.part("ranker-structure", build))


def structural_links(friends: Matrix, followers: Matrix, selves: Matrix) -> Matrix:
    # Counting oneself on both sides makes a direct follow count as something in common.
    return products.hstack(products.added(friends, selves), products.added(followers, selves))


def build_space(index: Index, links: Matrix, back: Matrix, idf: Array) -> CachedPart:
    """The fields of a `VectorSpace`. `back` is `links` transposed, and may be truncated."""
    weighted = sparse.scale_columns(links, idf)
    scales = 1 / sparse.row_lengths(weighted)
    postings = sparse.scale_columns(sparse.scale_rows(back, idf), scales * index.trust.credibility)
    return {"postings": postings, "idf": idf, "vectors": sparse.scale_rows(weighted, scales)}


def term_space(index: Index, source: str) -> VectorSpace:
    """TF-IDF vectors of each account's own terms, with logarithmic term frequencies."""

    def build() -> CachedPart:
        counts = sparse.log_scaled(sparse.keep_rows(index.snapshot.terms[source], ~index.accounts.closed))
        frequencies, documents = sparse.column_sizes(counts), np.count_nonzero(sparse.row_sizes(counts))
        # The formula of `documents.weighted`, in 64 bits. Its 32-bit result would change the trained model.
        idf = np.where(frequencies > 0, np.log((1 + documents) / (1 + frequencies)) + 1, 0).astype(np.float32)
        space = build_space(index, counts, sparse.transposed(counts), idf)
        return space | {"postings": products.pruned(space["postings"], MAX_POSTINGS_PER_TERM)}

    return VectorSpace(**index.part(f"ranker-{source}", build))


def co_followed(index: Index) -> Matrix:
    """For each account, those with the most similar followers, and the square of that cosine."""

    def build() -> Matrix:
        space = link_space(index, "followers")
        cosines = nearest_neighbours(space.vectors, space.postings, SIMILAR_ACCOUNTS)
        return sparse.with_values(cosines, np.square(cosines.data))

    return index.matrix("ranker-co-followed", build)


def nearest_neighbours(left: Matrix, right: Matrix, count: int) -> Matrix:
    """For every account, the largest entries of `left @ right` other than its own."""

    def block(accounts: Array) -> Matrix:
        selves = sparse.one_hot(accounts, left.shape[0])
        return products.largest(sparse.rows(left, accounts), right, count, selves)

    return sparse.stacked([found for _, found in in_blocks(block, np.arange(left.shape[0]), 4096)])
