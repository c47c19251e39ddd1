"""Exact top-20 retrieval of F4 against region `all`, on tags. All get the same queries and every core."""

import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import tantivy
from scipy.sparse import csr_matrix
from sklearn.neighbors import NearestNeighbors
from sparse_dot_topn import sp_matmul_topn

from graphrec.index import Index
from graphrec.matrices import products, sparse
from graphrec.matrices.blocks import in_blocks
from graphrec.profiles.documents import term_counts, term_documents
from graphrec.profiles.neighbourhoods import Neighbourhoods

QUERIES = 5000
K = 20
REPEATS = 3


def measure(index: Index) -> Iterator[tuple[str, float, float]]:
    documents = term_documents(index, "tags", "all")
    users = np.random.default_rng(0).permutation(np.flatnonzero(index.friend_counts >= 10))[:QUERIES]
    queries = documents.query(Neighbourhoods(index, users).terms("tags").facets(["F4"]))
    queries = queries[sparse.row_sizes(queries) > 0]
    nobody = sparse.one_hot(np.full(queries.shape[0], -1), index.size)
    left, right = csr_matrix(queries), csr_matrix(documents.postings)

    def ours() -> np.ndarray:
        def top(rows: np.ndarray) -> np.ndarray:
            return products.ranked(queries[rows], documents.postings, K, nobody[rows])[1]

        return np.concatenate([scores for _, scores in in_blocks(top, np.arange(queries.shape[0]))])

    def topn() -> csr_matrix:
        return sp_matmul_topn(left, right, K, sort=True, n_threads=os.cpu_count())

    found = ours()
    np.testing.assert_allclose(found[found > 0], topn().data, rtol=1e-4)
    seconds, label = _best(ours), f"{queries.shape[0]:,} facet queries"
    yield f"{label} : sparse_dot_topn", seconds, _best(topn)
    nearest = NearestNeighbors(n_neighbors=K, metric="cosine", n_jobs=-1).fit(right.T.tocsr())
    yield f"{label} : scikit-learn", seconds, _best(lambda: nearest.kneighbors(left), 1)
    yield f"{label} : Tantivy (BM25)", seconds, _best(_tantivy(term_counts(index, "tags", "all"), queries))


def _best(work: Callable[[], object], repeats: int = REPEATS) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def _tantivy(counts: sparse.Matrix, queries: sparse.Matrix) -> Callable[[], object]:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("terms", index_option="freq")
    schema = builder.build()
    engine = tantivy.Index(schema)
    writer = engine.writer()
    for account in range(counts.shape[0]):
        start, end = counts.indptr[account : account + 2]
        terms = np.repeat(counts.indices[start:end], np.ceil(counts.data[start:end]).astype(int))
        writer.add_document(tantivy.Document(terms=" ".join(map(str, terms.tolist()))))
    writer.commit()
    engine.reload()
    searcher = engine.searcher()

    def query(at: int) -> tantivy.Query:
        terms = (
            tantivy.Query.term_query(schema, "terms", str(term), "freq") for term in sparse.row(queries, at)
        )
        return tantivy.Query.boolean_query([(tantivy.Occur.Should, term) for term in terms])

    asked = [query(at) for at in range(queries.shape[0])]

    def search() -> object:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(lambda each: searcher.search(each, K, count=False), asked))

    return search
