"""What a load would have made of a site's rows: each once, with tags folded, and the terms they lend."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphrec.store import derived_links
from graphrec.store.base import Columns, Reader
from graphrec.tables import TABLES, TEXT, TEXTS, Table
from graphrec.text import normalise_tag

_AUTHORS_AT_ONCE = 5_000
_KEPT = {
    "since": ("ascending", datetime.min),
    "at": ("descending", datetime.max),
    "weight": ("descending", -1.0),
    "author": ("ascending", ""),
    "owner": ("ascending", ""),
}
"""Of rows with one key, the first in this order stays. An empty cell ranks as the value beside it."""
Term = tuple[str, str, float]
"""A user, a term and its count."""


def tidied(table: Table, rows: pa.Table) -> pa.Table:
    cleaned = {}
    if "tag" in rows.column_names:
        cleaned["tag"] = derived_links.map_distinct(rows["tag"], lambda tag: normalise_tag(tag) or None, TEXT)
    if "tags" in rows.column_names:
        tags = (sorted({*map(normalise_tag, cell or ())} - {""}) or None for cell in rows["tags"].to_pylist())
        cleaned["tags"] = pa.array(tags, TEXTS)
    if "text" in rows.column_names:
        cleaned["text"] = rows["text"].fill_null("")
    rows = pa.table({name: cleaned.get(name, rows[name]) for name in rows.column_names})
    for column in table.required:
        rows = rows.filter(rows[column].is_valid())
    if table.told_apart_by or len(rows) < 2:
        return rows
    ranks = {name: rows[name].fill_null(_KEPT[name][1]) for name in rows.column_names if name in _KEPT}
    order = [*((column, "ascending") for column in table.key), *((name, _KEPT[name][0]) for name in ranks)]
    rows = rows.take(pc.sort_indices(pa.table({c: rows[c] for c in table.key} | ranks), order))
    differs = [np.asarray(pc.not_equal(rows[column][1:], rows[column][:-1])) for column in table.key]
    return rows.filter(np.append(True, np.any(differs, axis=0)))


def everyones_terms(store: Reader, source: str, columns: Columns) -> pa.Table:
    """As the statements of `cypher/tables/terms/` give them from graphrec's own graph."""
    counts = terms_of(store, source, store.rows("users"))
    cells = list(counts), [list(each) for each in counts.values()], [[*e.values()] for e in counts.values()]
    return pa.table(dict(zip(columns, cells, strict=True)), pa.schema(columns))


def terms_of(store: Reader, source: str, users: pa.Table) -> dict[str, dict[str, float]]:
    counts: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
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
