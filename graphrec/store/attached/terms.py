"""Derives accounts' terms from a site's tags, posts and lists, as a load would have linked them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.store import derived_links
from graphrec.store.base import Columns, Reader, TermCounts
from graphrec.tables import TABLES

_AUTHORS_AT_ONCE = 5_000
Term = tuple[str, str, float]
"""A user, a term and its count."""


def everyones_terms(store: Reader, source: str, columns: Columns) -> pa.Table:
    """As the statements of `cypher/tables/terms/` give them from graphrec's own graph."""
    counts = terms_of(store, source, store.rows("users"))
    cells = list(counts), [list(each) for each in counts.values()], [[*e.values()] for e in counts.values()]
    return pa.table(dict(zip(columns, cells, strict=True)), pa.schema(columns))


def terms_of(store: Reader, source: str, users: pa.Table) -> TermCounts:
    counts: TermCounts = defaultdict(lambda: defaultdict(float))
    for user, term, n in _SOURCES[source](store, users):
        counts[user][term] += n
    return counts


def _tags(store: Reader, users: pa.Table) -> Iterator[Term]:
    declared = store.rows("user_tags", users["id"].combine_chunks())
    weights = pc.max_element_wise(declared["weight"].fill_null(1.0), 0.0)
    yield from _zipped(declared["user"], declared["tag"], weights)
    for user, tags in _zipped(users["id"], derived_links.with_derived("users", users)["bio_tags"]):
        yield from ((user, tag, 1) for tag in tags or ())
    for _, posts in _timelines(store, users):
        for user, tags in _zipped(posts["author"], derived_links.with_derived("tweets", posts)["all_tags"]):
            yield from ((user, tag["name"], 1) for tag in tags)


def _words(store: Reader, users: pa.Table) -> Iterator[Term]:
    for authors, posts in _timelines(store, users):
        for user, words in _zipped(*derived_links.top_words(authors, posts).columns):
            yield from ((user, word["name"], word["count"]) for word in words)


def _list_terms(store: Reader, users: pa.Table) -> Iterator[Term]:
    members = store.read_by_id("list_terms", TABLES["list_members"].columns, users["id"].combine_chunks())
    lists = store.rows("lists", pc.unique(members["list"]))
    lent = dict(_zipped(lists["id"], derived_links.with_derived("lists", lists)["terms"]))
    for name, user in _zipped(*members.columns):
        yield from ((user, term, 1) for term in lent.get(name, ()))


def _timelines(store: Reader, users: pa.Table) -> Iterator[tuple[pa.Array, pa.Table]]:
    ids = users["id"].combine_chunks()
    for start in range(0, len(ids), _AUTHORS_AT_ONCE):
        authors = ids[start : start + _AUTHORS_AT_ONCE]
        if len(posts := store.timelines(authors)):
            yield authors, posts


def _zipped(*columns: pa.ChunkedArray) -> Iterator[Any]:
    return zip(*(column.to_pylist() for column in columns), strict=True)


_SOURCES: dict[str, Callable[[Reader, pa.Table], Iterator[Term]]] = {
    "tags": _tags,
    "lists": _list_terms,
    "tweets": _words,
}
