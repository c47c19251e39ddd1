"""A snapshot as it would be had some follows never happened. For training and for evaluation."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from graphrec.index.snapshot import Snapshot
from graphrec.matrices import products, sparse
from graphrec.matrices.sparse import Array, Matrix

MUTUAL_SHARE = 0.9
WEIGHTS_SHARE = 0.98
NEWCOMER_TAGS = 5


@dataclass(frozen=True)
class Holdout:
    visible: Snapshot
    hidden: Matrix
    """The follows to find again, a row for each account."""


def is_mutual(follows: Matrix) -> bool:
    """Whether follows are friendships. One direction would then give the other away."""
    return bool(follows.multiply(follows.T).nnz >= MUTUAL_SHARE * follows.nnz)


def both_ways(some: Matrix, follows: Matrix) -> Matrix:
    return sparse.compact((some + some.T).multiply(follows))


def some_follows(follows: Matrix, users: Array, counts: Array, rng: np.random.Generator) -> Matrix:
    """So many follows of each of these users, at random."""
    rows = follows[users]
    owners = sparse.entry_rows(rows)
    shuffled = np.lexsort((rng.random(rows.nnz), owners))
    picked = shuffled[np.arange(rows.nnz) - rows.indptr[owners] < counts[owners]]
    return sparse.from_pairs(users[owners[picked]], rows.indices[picked], follows.shape)


def hide(
    snapshot: Snapshot, removed: Matrix, newcomers: Array, first_follows: Matrix, mutual: bool
) -> Holdout:
    """Takes out `removed`, and makes newcomers.

    Those keep `first_follows`, five tags and their tweets. Nobody follows or lists them, and they have no
    interactions.
    """
    follows = snapshot.ties["follows"]
    settled = np.ones(follows.shape[0], bool)
    settled[newcomers] = False
    if mutual:
        removed, first_follows = both_ways(removed, follows), both_ways(first_follows, follows)
    to_settled = sparse.keep_columns(follows, settled)
    kept = sparse.binary(
        sparse.compact(sparse.without(sparse.keep_rows(to_settled, settled), removed) + first_follows)
    )
    terms = dict(snapshot.terms)
    if len(newcomers):
        terms["lists"] = sparse.keep_rows(terms["lists"], settled)
        declared = _few_tags(sparse.keep_rows(terms["tags"], ~settled))
        terms["tags"] = sparse.compact(sparse.keep_rows(terms["tags"], settled) + declared)
    accounts = _recounted(snapshot.accounts, follows, kept, settled)
    visible = keeping(snapshot, products.values_at(kept, follows) > 0)
    talk = visible.interactions
    talk = talk.take(settled[talk.users] & settled[talk.others])
    return Holdout(
        replace(visible, accounts=accounts, terms=terms, interactions=talk), sparse.without(to_settled, kept)
    )


def keeping(snapshot: Snapshot, entries: Array) -> Snapshot:
    """Only these follows.

    Undated interactions that occur only along follows are their weights, and would give a hidden one away.
    """
    follows, talk = snapshot.follows.keep(entries), snapshot.interactions
    if (undated := np.isnat(talk.at)).any():
        was_followed, is_followed = (
            matrix[talk.users, talk.others] > 0 for matrix in (snapshot.ties["follows"], follows.matrix)
        )
        if was_followed[undated].mean() >= WEIGHTS_SHARE:
            talk = talk.take(is_followed | ~was_followed | ~undated)
    return replace(snapshot.with_follows(follows), interactions=talk)


def blanked(accounts: pa.Table, *columns: str) -> pa.Table:
    for name in columns:
        accounts = accounts.set_column(
            accounts.column_names.index(name), name, pa.nulls(len(accounts), accounts[name].type)
        )
    return accounts


def _few_tags(tags: Matrix) -> Matrix:
    # Equal counts are common, and the first five in the alphabet would be no fair sample.
    jitter = 1 + 1e-3 * np.random.default_rng(0).random(tags.nnz)
    return sparse.binary(products.pruned(sparse.with_values(tags, tags.data * jitter), NEWCOMER_TAGS))


def _recounted(accounts: pa.Table, follows: Matrix, kept: Matrix, settled: Array) -> pa.Table:
    """A profile's counts would betray how many follows are hidden."""
    for column, sizes in (("following", sparse.row_sizes), ("followers", sparse.column_sizes)):
        stated = np.asarray(accounts[column].fill_null(0))
        counts = np.where(settled, np.maximum(stated - sizes(follows) + sizes(kept), 0), sizes(kept))
        values = pa.array(counts, pa.int64(), mask=np.asarray(accounts[column].is_null()))
        accounts = accounts.set_column(accounts.column_names.index(column), column, values)
    return accounts
