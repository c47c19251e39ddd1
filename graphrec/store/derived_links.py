"""The links that follow from a row's text: hashtags, top words, a list's terms and the folded handle."""

import hashlib
from collections.abc import Callable, Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from graphrec import text
from graphrec.store.base import Write
from graphrec.tables import COUNT, FLAG, PRIVATE_LIST, TABLES, TEXT, TEXTS
from graphrec.text.ids import all_canonical

_LINKS = {"users": ("handle", "bio_tags"), "tweets": ("author", "tags"), "lists": ("owner", "tags", "terms")}
_TAG_LINKS = pa.list_(pa.struct({"name": TEXT, "listed": FLAG}))
_WORD_LINKS = pa.list_(pa.struct({"name": TEXT, "count": COUNT}))
_NODES = {
    "tags": ("tag", "tags", "bio_tags", "all_tags"),
    "terms": ("terms", "words"),
    "handles": ("folded",),
}


TWEET_TEXTS = {name: TABLES["tweets"].columns[name] for name in ("id", "author", "text", "created_at")}
PRUNE = Write(("departed/prune", "tags/prune", "terms/prune", "handles/prune"))


def insertion(table: str, rows: pa.Table) -> Write:
    """For whole rows that are known to be new."""
    return Write((f"{table}/create", *_each("link", table)), with_derived(table, rows))


def update(table: str, rows: pa.Table) -> Write:
    """For whole rows that are known to be stored."""
    return Write((f"{table}/set", *_each("unlink", table), *_each("link", table)), with_derived(table, rows))


def with_canonical_ids(table: str, rows: pa.Table) -> pa.Table:
    """With each id in its canonical spelling. One of only padding or quotes stays as it is."""
    for name in {*TABLES[table].people, "id", "list"} & {*rows.column_names}:
        if (spelt := all_canonical(ids := rows[name])) is not ids:
            spelt = pc.if_else(pc.equal(spelt, ""), ids, spelt)
            rows = rows.set_column(rows.column_names.index(name), name, spelt)
    return rows


def linked_nodes(writes: Iterable[Write]) -> Iterator[Write]:
    """Writes that create the tag, term and handle nodes that these writes link to."""
    linking = [w.rows for w in writes if w.rows is not None and not w.statements[-1].endswith("/delete")]
    for nodes, columns in _NODES.items():
        names = [
            _names(rows[c].combine_chunks()) for rows in linking for c in columns if c in rows.column_names
        ]
        distinct = pc.unique(pa.chunked_array(names, TEXT)).drop_null().sort()
        yield Write((f"{nodes}/merge",), pa.table({"name": distinct}))


def top_words(authors: pa.Array, posted: pa.Table) -> pa.Table:
    """The rows for `users/link_words`, from all the tweets of these authors."""
    posted = posted.append_column("digits", pc.utf8_length(posted["id"]))
    posted = posted.sort_by(
        [("author", "ascending"), *((c, "descending") for c in ("created_at", "digits", "id"))]
    )
    runs, start, words = pc.value_counts(posted["author"]).to_pylist(), 0, {}
    texts = posted["text"].cast(pa.large_string()).combine_chunks()
    for run in runs:
        newest = texts.slice(start, min(run["counts"], text.TWEETS_PER_USER)).drop_null()
        words[run["values"]] = list(text.top_words(newest.to_pylist()).items())
        start += run["counts"]
    lists = pa.array((words.get(author, []) for author in authors.to_pylist()), _WORD_LINKS)
    return pa.table({"id": authors, "words": lists})


def with_folded(users: pa.Table) -> pa.Table:
    folded = map_distinct(users["handle"], lambda handle: text.fold_handle(handle) or None, TEXT)
    return users.append_column("folded", folded)


def map_distinct(texts: pa.ChunkedArray, function: Callable[[str], object], kind: pa.DataType) -> pa.Array:
    """Applies a function once to each distinct text. Nulls stay null."""
    coded = texts.combine_chunks().dictionary_encode()
    return pa.array(map(function, coded.dictionary.to_pylist()), kind).take(coded.indices)


def _each(verb: str, table: str) -> list[str]:
    return [f"{table}/{verb}_{link}" for link in _LINKS.get(table, ())]


def with_derived(table: str, rows: pa.Table) -> pa.Table:
    if table == "users":
        tags = map_distinct(rows["bio"], lambda bio: sorted(text.hashtags(bio)), TEXTS)
        return with_folded(rows).append_column("bio_tags", tags)
    if table == "tweets":
        pairs = zip(rows["text"].to_pylist(), rows["tags"].to_pylist(), strict=True)
        return rows.append_column("all_tags", pa.array((_tag_links(*pair) for pair in pairs), _TAG_LINKS))
    if table == "lists":
        return rows.append_column("terms", pa.array(map(_lent_terms, rows.to_pylist()), TEXTS))
    return rows


def _tag_links(tweet: str | None, listed: list[str] | None) -> list[tuple[str, bool]]:
    links = dict.fromkeys(text.hashtags(tweet or ""), False) | dict.fromkeys(listed or (), True)
    return sorted(links.items())


def _lent_terms(row: dict[str, str]) -> list[str]:
    """A list lends its tags; without tags, its words; without those, its own identity."""
    if row["id"].startswith(PRIVATE_LIST):
        return [text.LIST_PREFIX + hashlib.sha256(row["id"].encode()).hexdigest()[:16]]
    if row["tags"]:
        return list(row["tags"])
    about = f"{row['name'] or ''} {row['description'] or ''}".strip()
    return (sorted(set(text.words(about))) if about else []) or [text.LIST_PREFIX + row["id"]]


def _names(column: pa.Array) -> pa.Array:
    items = column.flatten() if pa.types.is_list(column.type) else column
    return items.field("name") if pa.types.is_struct(items.type) else items
