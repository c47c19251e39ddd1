"""A snapshot as it would be had some follows never happened. For training and for evaluation."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from graphrec.index.impressions import Impressions
from graphrec.index.snapshot import Snapshot
from graphrec.matrices import products, sparse
from graphrec.matrices.sparse import Array, Matrix

MUTUAL_SHARE = 0.9
EDGE_WEIGHT_SHARE = 0.98
"""If this share of the undated interactions lies along follows, they are taken for edge weights."""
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


def sample_follows(follows: Matrix, users: Array, counts: Array, rng: np.random.Generator) -> Matrix:
    """A random sample of each user's follows, of the size that `counts` gives."""
    rows = follows[users]
    owners = sparse.entry_rows(rows)
    picked = sparse.ranks_in_row(rows, rng.random(rows.nnz)) < counts[owners]
    return sparse.from_pairs(users[owners[picked]], rows.indices[picked], follows.shape)


def hide(
    snapshot: Snapshot, removed: Matrix, newcomers: Array, first_follows: Matrix, mutual: bool
) -> Holdout:
    """Hides the follows in `removed`, and makes `newcomers` look as if they had just joined.

    A newcomer keeps `first_follows`, five tags and their tweets, and has no followers, lists or interactions.
    """
    follows = snapshot.ties["follows"]
    established = np.ones(follows.shape[0], bool)
    established[newcomers] = False
    if mutual:
        removed, first_follows = both_ways(removed, follows), both_ways(first_follows, follows)
    to_established = sparse.keep_columns(follows, established)
    kept = sparse.binary(
        sparse.compact(sparse.without(sparse.keep_rows(to_established, established), removed) + first_follows)
    )
    terms = dict(snapshot.terms)
    if len(newcomers):
        terms["lists"] = sparse.keep_rows(terms["lists"], established)
        declared = _newcomer_tags(sparse.keep_rows(terms["tags"], ~established))
        terms["tags"] = sparse.compact(sparse.keep_rows(terms["tags"], established) + declared)
    accounts = _recounted(snapshot.accounts, follows, kept, established)
    visible = keep_follows(snapshot, products.values_at(kept, follows) > 0)
    sent = visible.interactions
    sent = sent.take(established[sent.users] & established[sent.others])
    return Holdout(
        replace(visible, accounts=accounts, terms=terms, interactions=sent),
        sparse.without(to_established, kept),
    )


def keep_follows(snapshot: Snapshot, entries: Array) -> Snapshot:
    """Keeps only these follows. Impressions go, and edge weights with their follow: both would leak it."""
    follows, sent = snapshot.follows.keep(entries), snapshot.interactions
    if (undated := np.isnat(sent.at)).any():
        was_followed, is_followed = (
            matrix[sent.users, sent.others] > 0 for matrix in (snapshot.ties["follows"], follows.matrix)
        )
        if was_followed[undated].mean() >= EDGE_WEIGHT_SHARE:
            sent = sent.take(is_followed | ~was_followed | ~undated)
    return replace(snapshot.with_follows(follows), interactions=sent, impressions=Impressions.empty())


def blanked(accounts: pa.Table, *columns: str) -> pa.Table:
    for name in columns:
        accounts = accounts.set_column(
            accounts.column_names.index(name), name, pa.nulls(len(accounts), accounts[name].type)
        )
    return accounts


def _newcomer_tags(tags: Matrix) -> Matrix:
    # Equal counts are common, and the first five in the alphabet would be no fair sample.
    jitter = 1 + 1e-3 * np.random.default_rng(0).random(tags.nnz)
    return sparse.binary(products.pruned(sparse.with_values(tags, tags.data * jitter), NEWCOMER_TAGS))


def _recounted(accounts: pa.Table, follows: Matrix, kept: Matrix, established: Array) -> pa.Table:
    """Lowers the profiles' counts, which would otherwise leak how many follows are hidden."""
    for column, sizes in (("following", sparse.row_sizes), ("followers", sparse.column_sizes)):
        stated = np.asarray(accounts[column].fill_null(0))
        counts = np.where(established, np.maximum(stated - sizes(follows) + sizes(kept), 0), sizes(kept))
        values = pa.array(counts, pa.int64(), mask=np.asarray(accounts[column].is_null()))
        accounts = accounts.set_column(accounts.column_names.index(column), column, values)
    return accounts
