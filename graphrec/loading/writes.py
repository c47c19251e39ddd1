"""Turns the differences into writes, with the links that follow from text: hashtags and top words."""

import hashlib
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from graphrec import text
from graphrec.loading.staging import Staging, map_distinct, quoted
from graphrec.store import Store
from graphrec.store.base import Write
from graphrec.tables import COUNT, FLAG, PRIVATE_LIST, TABLES, TEXT, TEXTS

_LINKS = {"users": ("bio_tags",), "tweets": ("author", "tags"), "lists": ("owner", "tags", "terms")}
_TWEET_COLUMNS = {name: TABLES["tweets"].columns[name] for name in ("id", "author", "text", "created_at")}
_TAG_LINKS = pa.list_(pa.struct({"name": TEXT, "listed": FLAG}))
_WORD_LINKS = pa.list_(pa.struct({"name": TEXT, "count": COUNT}))
_PRUNE = Write(("tags/prune", "terms/prune"))


def plan(staging: Staging, store: Store | None, unfinished: list[str]) -> list[Write]:
    """In an order that a rerun can finish, wherever it stopped: what is derived goes before its cause.

    `unfinished` are the tables of an interrupted load, whose derived rows may have no cause.
    """
    tables = [name for name in TABLES if name in staging.present]
    puts = {name: list(_puts(staging, name)) for name in tables}
    deletions = {name: _deletion(staging, name) for name in reversed(tables)}
    withdrawn = [deletions.pop("suggested")] if "suggested" in deletions else []
    writes = [
        *withdrawn,
        *puts.pop("forgotten", ()),
        *puts.pop("users", ()),
        *_top_words(staging, store, everyone="tweets" in unfinished),
        # Exclusions go before the follows that would lead to those accounts.
        *(write for name in ("blocks", "mutes", "dismissals", "unfollows") for write in puts.pop(name, ())),
        *(write for rest in puts.values() for write in rest),
        *deletions.values(),
    ]
    writes = [write for write in (*_vocabulary(writes), *writes) if len(write)]
    orphaning = ("unlink_", "users/delete", "tweets/delete", "lists/delete", "user_tags/delete")
    names = {name for write in writes for name in write.statements}
    if store and (unfinished or any(part in name for name in names for part in orphaning)):
        writes.append(_PRUNE)
    return writes


def _puts(staging: Staging, table: str) -> Iterator[Write]:
    links = tuple(f"{table}/link_{link}" for link in _LINKS.get(table, ()))
    unlinks = tuple(f"{table}/unlink_{link}" for link in _LINKS.get(table, ()))
    order = quoted(TABLES[table].key)
    for part, statements in (("added", (f"{table}/create",)), ("changed", (f"{table}/set", *unlinks))):
        rows = staging.table(f"FROM {table}_{part} ORDER BY {order}").cast(TABLES[table].schema)
        if len(rows):
            yield Write(statements + links, _with_derived(table, rows))


def _deletion(staging: Staging, table: str) -> Write:
    owned = ("users/delete_tweets", "users/delete_lists") if table == "users" else ()
    rows = staging.table(f"SELECT {quoted(TABLES[table].key)} FROM {table}_removed")
    return Write((*owned, f"{table}/delete"), rows)


def _with_derived(table: str, rows: pa.Table) -> pa.Table:
    if table == "users":
        return rows.append_column(
            "bio_tags", map_distinct(rows["bio"], lambda b: sorted(text.hashtags(b)), TEXTS)
        )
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


def _top_words(staging: Staging, store: Store | None, everyone: bool) -> Iterator[Write]:
    if "tweets" not in staging.present:
        return
    staging.run(
        """CREATE TABLE authors AS
        SELECT author FROM tweets_added UNION SELECT author FROM tweets_changed
        UNION SELECT author FROM tweets_removed
        UNION SELECT author FROM tweets_old SEMI JOIN tweets_changed USING (id)"""
    )
    if store and everyone:
        stored = pa.table({"author": store.ids("users")})
        staging.run("INSERT INTO authors FROM stored EXCEPT FROM authors", stored=stored)
    authors = staging.column("FROM authors")
    no_tweets = pa.schema(_TWEET_COLUMNS).empty_table()
    staging.keep(
        "posted", store.read_by_id("tables/tweets_of", _TWEET_COLUMNS, authors) if store else no_tweets
    )
    newest = staging.table(
        f"""SELECT author, list(text) FILTER (text IS NOT NULL) FROM authors LEFT JOIN (
            FROM (
                FROM posted ANTI JOIN tweets_new USING (id) ANTI JOIN tweets_removed USING (id)
                UNION ALL SELECT {quoted(_TWEET_COLUMNS)} FROM tweets_new)
            QUALIFY row_number() OVER (
                PARTITION BY author ORDER BY created_at DESC NULLS LAST, length(id) DESC, id DESC
            ) <= {text.TWEETS_PER_USER}
        ) USING (author) GROUP BY author ORDER BY author"""
    )
    words = (list(text.top_words(texts.as_py() or ()).items()) for texts in newest.column(1))
    rows = pa.table({"id": newest["author"], "words": pa.array(words, _WORD_LINKS)})
    yield Write(("users/unlink_words", "users/link_words") if store else ("users/link_words",), rows)


def _vocabulary(writes: list[Write]) -> Iterator[Write]:
    """The Tag and Term nodes that the writes link to."""
    adding = [w.rows for w in writes if w.rows is not None and not w.statements[-1].endswith("/delete")]
    for nodes, columns in (("tags", ("tag", "tags", "bio_tags", "all_tags")), ("terms", ("terms", "words"))):
        names = [
            _names(rows[c].combine_chunks()) for rows in adding for c in columns if c in rows.column_names
        ]
        distinct = pc.unique(pa.chunked_array(names, TEXT)).sort()
        yield Write((f"{nodes}/merge",), pa.table({"name": distinct}))


def _names(column: pa.Array) -> pa.Array:
    items = column.flatten() if pa.types.is_list(column.type) else column
    return items.field("name") if pa.types.is_struct(items.type) else items
