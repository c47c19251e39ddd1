"""Every account as a TF-IDF document, for queries to be scored against by cosine."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from graphrec.index import Index
from graphrec.index.part_cache import CachedPart
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.profiles.neighbourhoods import Neighbourhoods

_ROWS_AT_ONCE = 10_000


@dataclass(frozen=True)
class Documents:
    postings: Matrix
    """A row for each term, a column of unit length for each account."""
    idf: Array
    """Zero for a term that is in no document."""

    def query(self, counts: Matrix) -> Matrix:
        """Term counts as TF-IDF rows of unit length."""
        return sparse.unit_rows(sparse.scale_columns(sparse.keep_columns(counts, self.idf > 0), self.idf))


def term_documents(index: Index, source: str, view: str) -> Documents:
    """`view` says whose terms make an account's document: see `TermSets.view`."""
    view = "all" if view == "user+friends+followers" else view
    return _documents(index, f"{source}-{view}", lambda: term_counts(index, source, view))


def id_documents(index: Index, side: str) -> Documents:
    """The ids of each account's `friends` or `followers` as its terms."""
    return _documents(index, f"ids-{side}", lambda: index.outward if side == "friends" else index.inward)


def term_counts(index: Index, source: str, view: str) -> Matrix:
    """A row for each account. Closed accounts have none, and hidden follows add no terms."""
    return sparse.stacked(list(_count_blocks(index, source, view)))


def _count_blocks(index: Index, source: str, view: str) -> Iterator[Matrix]:
    accounts = np.arange(index.size)
    closed, hides = index.accounts.closed, index.accounts.hides_follows
    for rows in np.array_split(accounts, len(accounts) // _ROWS_AT_ONCE + 1):
        people = Neighbourhoods(index, rows)
        if view == "user":
            counts = people.own_terms(source)
        else:
            terms = people.terms(source)
            counts = replace(terms, friends=sparse.keep_rows(terms.friends, ~hides[rows])).view(view)
        yield sparse.keep_rows(counts, ~closed[rows])


def _documents(index: Index, name: str, counts: Callable[[], Matrix]) -> Documents:
    def build() -> CachedPart:
        with index.progress.step(f"Indexing {name}"):
            vectors, idf = _tfidf(counts())
            return {"postings": sparse.transposed(vectors), "idf": idf}

    return Documents(**index.part(f"documents-{name}", build))


def _tfidf(counts: Matrix) -> tuple[Matrix, Array]:
    """TF-IDF rows of unit length, and the idf."""
    if not counts.nnz:
        return counts, np.zeros(counts.shape[1], np.float32)
    from sklearn.feature_extraction.text import TfidfTransformer  # slow to import

    tfidf = TfidfTransformer().fit(counts[sparse.row_sizes(counts) > 0])  # an empty profile is no document
    idf = np.where(sparse.column_sizes(counts) > 0, tfidf.idf_, 0).astype(np.float32)
    return sparse.compact(tfidf.transform(counts)), idf
