"""The parts of the index that only the ranker needs. Each is cut so that no user costs more than a bound."""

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
HOLDERS_PER_TERM = 1000


@dataclass(frozen=True)
class Space(Documents):
    """Accounts as unit vectors. In the postings, which are cut short, each counts by its credit."""

    vectors: Matrix


def link_space(index: Index, side: str) -> Space:
    """By whom they follow (`friends`), or who follows them. A link to a hub says less."""

    def build() -> CachedPart:
        links, back = (index.outward, index.inward)[:: 1 if side == "friends" else -1]
        idf = (1 / np.log(sparse.column_sizes(links) + 2)).astype(np.float32)
        return space_of(index, links, back, idf if side == "friends" else idf * index.trust["credit"])

    return Space(**index.part(f"ranker-{side}", build))


def place_space(index: Index) -> Space:
    """By their whole place in the graph: friends, followers and themselves."""

    def build() -> CachedPart:
        taste, audience = link_space(index, "friends"), link_space(index, "followers")
        selves = sparse.identity(index.size)
        return space_of(
            index,
            places(index.outward, index.inward, selves),
            sparse.stacked([index.inward + selves, index.outward + selves]),
            np.concatenate([taste.idf, FOLLOWER_WEIGHT * audience.idf]),
        )

    return Space(**index.part("ranker-place", build))


def places(friends: Matrix, followers: Matrix, selves: Matrix) -> Matrix:
    # Counting oneself on both sides makes a direct follow count as something in common.
    return products.beside(products.added(friends, selves), products.added(followers, selves))


def space_of(index: Index, links: Matrix, back: Matrix, idf: Array) -> CachedPart:
    """`back` is `links` transposed, as far as a walk may take it."""
    weighted = sparse.scale_columns(links, idf)
    scales = 1 / sparse.row_lengths(weighted)
    postings = sparse.scale_columns(sparse.scale_rows(back, idf), scales * index.trust["credit"])
    return {"postings": postings, "idf": idf, "vectors": sparse.scale_rows(weighted, scales)}


def term_space(index: Index, source: str) -> Space:
    def build() -> CachedPart:
        counts = damped(sparse.keep_rows(index.snapshot.terms[source], ~index.accounts.closed))
        holders, documents = sparse.column_sizes(counts), np.count_nonzero(sparse.row_sizes(counts))
        idf = np.where(holders > 0, np.log((1 + documents) / (1 + holders)) + 1, 0).astype(np.float32)
        space = space_of(index, counts, sparse.transposed(counts), idf)
        return space | {"postings": products.pruned(space["postings"], HOLDERS_PER_TERM)}

    return Space(**index.part(f"ranker-{source}", build))


def damped(counts: Matrix) -> Matrix:
    return sparse.with_values(counts, np.log1p(counts.data))


def followed_together(index: Index) -> Matrix:
    """For each account, those with the most similar followers, and the square of that cosine."""

    def build() -> Matrix:
        space = link_space(index, "followers")
        cosines = nearest(space.vectors, space.postings, SIMILAR_ACCOUNTS)
        return sparse.with_values(cosines, np.square(cosines.data))

    return index.matrix("ranker-together", build)


def nearest(left: Matrix, right: Matrix, count: int) -> Matrix:
    """For every account, the largest entries of `left @ right` other than its own."""

    def block(accounts: Array) -> Matrix:
        return products.largest(
            sparse.rows(left, accounts), right, count, sparse.one_hot(accounts, left.shape[0])
        )

    return sparse.stacked([found for _, found in in_blocks(block, np.arange(left.shape[0]), 4096)])


def traits(index: Index) -> CachedPart:
    """What is known of each account by itself."""

    def build() -> CachedPart:
        mutual = sparse.row_sizes(sparse.compact(index.outward.multiply(index.outward.T)))
        columns = standing(sparse.row_sizes(index.outward), index.follower_counts, mutual)
        columns |= {
            "trust": np.log(index.trust["trust"] + 0.01),
            "credit": index.trust["credit"],
            "attention": index.trust["attention"],
        }
        for name in ("followers", "following", "posts"):
            if not np.isnan(stated := index.accounts.count(name)).all():
                columns[f"stated {name}"] = np.log1p(np.fmax(stated, 0)).astype(np.float32)
        return columns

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
