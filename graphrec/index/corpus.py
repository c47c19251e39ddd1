"""What the accounts wrote: every post and every declared tag, for search and reasons."""

import hashlib

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphrec.matrices.sparse import Array
from graphrec.store import Store
from graphrec.tables import COUNT, NUMBER, TEXT, TIME
from graphrec.text import hashtags

# A tag has a weight, and a post has none.
SCHEMA = pa.schema({"account": pa.int32(), "text": pa.large_string(), "language": TEXT, "weight": NUMBER})
_AUTHORS_AT_ONCE = 5_000
_FINGERPRINTS = {"id": TEXT, "kind": COUNT, "n": COUNT, "length": COUNT, "newest": TIME}
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def read_corpus(store: Store, accounts: pa.Table) -> pa.Table:
    """The posts and declared tags of a snapshot's accounts, in the same order on every engine."""
    ids = accounts["id"].combine_chunks()
    authors = ids.filter(accounts["posts"].is_valid())
    tables = [
        read_posts(store, authors[start : start + _AUTHORS_AT_ONCE], ids)
        for start in range(0, len(authors), _AUTHORS_AT_ONCE)
    ]
    tags = store.rows("user_tags", ids).sort_by([("user", "ascending"), ("tag", "ascending")])
    columns = [
        pc.index_in(tags["user"], ids),
        tags["tag"],
        pa.nulls(len(tags)),
        tags["weight"].fill_null(1.0),
    ]
    return pa.concat_tables([*tables, pa.table(columns, SCHEMA.names).cast(SCHEMA)])


def read_fingerprints(store: Store, ids: pa.Array) -> Array:
    """A hash for each account, which changes when its text does."""
    rows = store.read_by_id("fingerprints", _FINGERPRINTS, ids)
    mixed = np.zeros(len(rows), np.uint64)
    for name in list(_FINGERPRINTS)[1:]:
        mixed = (mixed + np.asarray(rows[name].cast(COUNT).fill_null(0)).astype(np.uint64)) * _MIXER
        mixed ^= mixed >> np.uint64(32)
    fingerprints = np.zeros(len(ids), np.uint64)
    np.add.at(fingerprints, np.asarray(pc.index_in(rows["id"], ids)), mixed)
    return fingerprints


def digest_of(corpus: pa.Table) -> bytes:
    digest = hashlib.blake2b(digest_size=16)
    for start in range(0, len(corpus), 100_000):
        rows = corpus.slice(start, 100_000)
        for name in ("text", "language"):
            digest.update("\0".join(rows[name].fill_null("").to_pylist()).encode())
        for name in ("account", "weight"):
            digest.update(np.asarray(rows[name]).tobytes())
    return digest.digest()


def read_posts(store: Store, authors: pa.Array, ids: pa.Array) -> pa.Table:
    rows = store.timelines(authors)
    rows = rows.sort_by([("author", "ascending"), ("id", "ascending")])
    listed = [""] * len(rows)
    tagged = np.flatnonzero(np.asarray(pc.list_value_length(rows["tags"]).fill_null(0)))
    for at, row in zip(tagged.tolist(), rows.select(["text", "tags"]).take(tagged).to_pylist(), strict=True):
        # A tag that the text already has as a hashtag is not appended, so it keeps its spelling.
        listed[at] = "".join(f" #{tag}" for tag in sorted(set(row["tags"]) - hashtags(row["text"] or "")))
    text = pc.binary_join_element_wise(rows["text"].fill_null(""), pa.array(listed, TEXT), "")
    columns = [pc.index_in(rows["author"], ids), text, rows["language"], pa.nulls(len(rows))]
    return pa.table(columns, SCHEMA.names).cast(SCHEMA)
