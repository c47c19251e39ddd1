"""What both stores do to the rows of an older format. Every write can run again after a kill."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.store import accounts
from graphrec.store.base import Reader, Write
from graphrec.store.consent import opt_outs
from graphrec.store.derived_links import (
    PRUNE,
    TWEET_TEXTS,
    insertion,
    linked_nodes,
    top_words,
    update,
    with_canonical_ids,
    with_derived,
    with_folded,
)
from graphrec.store.marker import FORMAT_VERSION, Marker, token
from graphrec.tables import TABLES, TEXT, as_arrow
from graphrec.text.ids import canonical, digests
from graphrec.text.markup import may_have_markup


def upgrade(old: Reader, marker: Marker, apply: Callable[[Write], None]) -> Marker:
    """Returns the marker to write last."""
    if marker.format == 1:
        bios = old.rows("users")["bio"]
        is_demo = pc.all(pc.starts_with(bios, "Generated account. Into ").fill_null(False)).as_py()
        marker = replace(marker, demo=bool(is_demo), changes=0, recorded=0)
    for step in (_derive_anew,) * (marker.format == 1) + (_derive_without_markup, _respell_ids):
        for write in filter(len, step(old)):
            apply(write)
    return replace(marker, format=FORMAT_VERSION, epoch=token())


def _derive_anew(old: Reader) -> list[Write]:
    """Handles get their index, and words are derived anew, because format 1 split text by other rules."""
    users = old.rows("users")
    posted = old.read_by_id("tables/tweets_of", TWEET_TEXTS, users["id"].combine_chunks())
    named = with_folded(users.filter(pc.is_valid(users["handle"]))).select(["id", "folded"])
    lists = old.rows("lists").filter(~pc.field("id").isin(old.foreign("lists")))
    links = [
        Write(("users/unlink_handle", "users/link_handle"), named),
        Write(("users/unlink_words", "users/link_words"), top_words(pc.unique(posted["author"]), posted)),
        Write(("lists/unlink_terms", "lists/link_terms"), with_derived("lists", lists)),
    ]
    return [*linked_nodes(links), *links, PRUNE]


def _derive_without_markup(old: Reader) -> list[Write]:
    """Formats 1 and 2 took words and hashtags from markup too."""

    def marked_up(table: str, column: str) -> pa.Table:
        rows = old.rows(table, pa.array(_ours(old, table), TEXT))
        return with_derived(table, rows.filter(may_have_markup(rows[column])))

    tweets = marked_up("tweets", "text")
    authors = pc.unique(tweets["author"])
    posted = old.read_by_id("tables/tweets_of", TWEET_TEXTS, authors)
    links = [
        Write(("tweets/unlink_tags", "tweets/link_tags"), tweets),
        Write(("users/unlink_words", "users/link_words"), top_words(authors, posted)),
        Write(("users/unlink_bio_tags", "users/link_bio_tags"), marked_up("users", "bio")),
        Write(("lists/unlink_terms", "lists/link_terms"), marked_up("lists", "description")),
    ]
    return [*linked_nodes(links), *links, PRUNE] if any(map(len, links)) else []


def _respell_ids(old: Reader) -> Iterator[Write]:
    """Formats 1 and 2 kept some ids as they came. Their rows move to the canonical id, and merge there."""
    ids = {name: _ours(old, name) for name in ("users", "departed", "tweets", "lists")}
    odd = {name: [id for id in own if canonical(id) not in (id, "")] for name, own in ids.items()}
    hashes = set(old.ids("forgotten").to_pylist())
    people = [*ids["users"], *ids["departed"]]
    forgotten = [id for id in people if digests(canonical(id)) & hashes] if hashes else []
    if forgotten:
        yield accounts.removal(as_arrow("users", id=forgotten), erased=True)
    if any(odd.values()):
        yield from _move_accounts(old, *({*odd[name]} - {*forgotten} for name in ("users", "departed")))
        for name in TABLES:
            if TABLES[name].people and name not in ("users", "departed"):
                yield from _move_rows(old, name)
        yield Write(("tweets/delete",), as_arrow("tweets", id=odd["tweets"]))
        yield Write(("lists/delete",), as_arrow("lists", id=odd["lists"]))
        authors = pa.array({*map(canonical, odd["users"])}, TEXT)
        posted = old.read_by_id("tables/tweets_of", TWEET_TEXTS, authors)
        words = Write(("users/unlink_words", "users/link_words"), top_words(authors, posted))
        yield from (*linked_nodes([words]), words)
        yield accounts.removal(as_arrow("users", id=odd["users"] + odd["departed"]), erased=True)
    if forgotten or any(odd.values()):
        yield PRUNE


def _ours(old: Reader, table: str) -> list[str]:
    theirs = set(old.foreign("users" if table == "departed" else table).to_pylist())
    return [id for id in old.ids(table).drop_null().to_pylist() if id not in theirs]


def _move_accounts(old: Reader, users: set[str], departed: set[str]) -> Iterator[Write]:
    """Where two spellings merge, an opt-out wins, and otherwise the value under the canonical id."""
    merged = accounts.AccountChanges(old, {*map(canonical, users)})
    for row in old.rows("users", pa.array(sorted(users), TEXT)).to_pylist():
        if (id := canonical(row["id"])) not in merged.rows:
            merged.create(id)
        known = {column: cell for column, cell in merged.rows[id].items() if cell is not None}
        merged.rows[id] = row | known | opt_outs(row)
    yield from merged.writes()
    yield Write(("departed/create",), as_arrow("departed", id=sorted({*map(canonical, departed)})))


def _move_rows(old: Reader, name: str) -> Iterator[Write]:
    table, stored = TABLES[name], old.rows(name)
    held = set(zip(*stored.select(table.identity).to_pydict().values(), strict=True))
    added, changed = [], []
    for was, row in zip(stored.to_pylist(), with_canonical_ids(name, stored).to_pylist(), strict=True):
        identity = tuple(row[column] for column in table.identity)
        is_now_a_self_link = len({row[c] for c in table.people}) < len({was[c] for c in table.people})
        if identity not in held and not is_now_a_self_link:
            held.add(identity)
            added.append(row)
        elif row != was and all(row[column] == was[column] for column in table.identity):
            changed.append(row)  # a post or list whose owner moves
    writes = [
        put(name, pa.Table.from_pylist(rows, table.schema))
        for put, rows in ((insertion, added), (update, changed))
        if rows
    ]
    yield from (*linked_nodes(writes), *writes)
