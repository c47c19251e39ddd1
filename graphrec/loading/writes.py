"""Turns the differences into writes."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.loading.merge import Merge
from graphrec.loading.newer_events import known_to_exist
from graphrec.loading.staging import Staging, quoted
from graphrec.loading.ties import after_events
from graphrec.store import Store, accounts, declared_tags, derived_links, fields, history, stale_suggestions
from graphrec.store.base import Reader, Write
from graphrec.tables import LASTING, RECORDABLE, TABLES, TEXT, TIES

_ORPHANING = ("unlink_", *(f"{table}/delete" for table in ("tweets", "lists", "user_tags", *LASTING)))


def plan(merge: Merge, unfinished: list[str]) -> list[Write]:
    """In an order that a rerun can finish, wherever it stopped: what is derived goes before its cause.

    `unfinished` are the tables of an interrupted load, whose derived rows may have no cause.
    """
    staging, store, as_of = merge.staging, merge.store, merge.as_of.at
    tables = [name for name in TABLES if name in staging.present - {"users", "departed"}]
    puts = {name: list(_puts(staging, name, merge.rechecks_suggestions)) for name in tables}
    deletions = {name: [_deletion(staging, name)] for name in reversed(tables)}
    for planned in (puts, deletions) if "user_tags" in tables else ():
        rebase = partial(_unless_retagged, as_of, planned is puts)
        planned["user_tags"] = [replace(write, rebase=rebase) for write in planned["user_tags"]]

    def taken(writes: dict[str, list[Write]], *names: str) -> list[Write]:
        return [write for name in names for write in writes.pop(name, ())]

    last = [*taken(deletions, "records", "history"), *taken(puts, "history")]
    writes = [
        *taken(deletions, "suggested"),
        *taken(puts, "forgotten"),
        *_users(staging, as_of),
        *_top_words(staging, store, everyone="tweets" in unfinished),
        *taken(puts, "unfollows"),
        *taken(deletions, "follows", "requests", "unfollows"),
        # Exclusions are written first, so that a new follow never leads to an excluded account.
        *taken(puts, *LASTING, "requests", *puts),
        *taken(deletions, *deletions),
        *last,
        *_departures(staging, as_of),
    ]
    if staging.present.intersection(TIES):
        claims = staging.save("claims", "SELECT * EXCLUDE differs FROM claims WHERE differs")
        writes.append(Write((), rebase=partial(after_events, claims, merge.newer.events, as_of)))
    writes = [write for write in (*derived_links.linked_nodes(writes), *writes) if len(write)]
    names = {name for write in writes for name in write.statements}
    orphans = "forgotten" in tables or any(part in name for name in names for part in _ORPHANING)
    return [*writes, derived_links.PRUNE] if store and (unfinished or orphans) else writes


def _sorted(staging: Staging, table: str, rows: str) -> pa.Table:
    return staging.table(f"FROM {rows} ORDER BY {quoted(TABLES[table].key)}").cast(TABLES[table].schema)


def _puts(staging: Staging, table: str, rechecks: bool) -> Iterator[Write]:
    added, changed = (_sorted(staging, table, f"{table}_{part}") for part in ("added", "changed"))
    anew = (f"{table}/delete", f"{table}/create")

    def rebase(reader: Reader, rows: pa.Table) -> list[Write]:
        """A direct write may have added the same row."""
        return [Write(anew, stale_suggestions.allowed(reader, rows) if rechecks else rows)]

    if len(added):
        yield replace(
            derived_links.insertion(table, added),
            rebase=rebase if table in (*RECORDABLE, "event_ids", "history") else None,
        )
    if len(changed):
        is_replaced = TABLES[table].told_apart_by or table == "event_ids"
        write = Write(anew, changed) if is_replaced else derived_links.update(table, changed)
        yield replace(write, rebase=rebase if rechecks and table == "suggested" else None)


def _users(staging: Staging, as_of: datetime) -> Iterator[Write]:
    if "users" in staging.present:
        added = _sorted(staging, "users", "users_added ANTI JOIN was_departed USING (id)")
        returning = "FROM users_added SEMI JOIN was_departed USING (id)"
        changed = _sorted(staging, "users", f"(FROM users_changed UNION ALL {returning})")
        old = _sorted(staging, "users", "users_old SEMI JOIN users_changed USING (id)")
        for put, rows in ((derived_links.insertion, added), (derived_links.update, changed)):
            if len(rows):
                yield replace(put("users", rows), rebase=partial(_only_changed_cells, old, as_of))
    yield Write(("departed/create",), staging.table("FROM departed_added"))


def _only_changed_cells(old: pa.Table, as_of: datetime, reader: Reader, rows: pa.Table) -> list[Write]:
    """Writing whole rows would undo an opt-out that was recorded while the load ran."""
    was = {row["id"]: row for row in old.filter(pc.is_in(old["id"], rows["id"])).to_pylist()}
    now = accounts.AccountChanges(reader, rows["id"].to_pylist())
    for row in rows.select(old.column_names).to_pylist():
        now.load(row["id"], fields.changed(was.get(row["id"], {}), row), as_of)
    return now.writes()


def _unless_retagged(as_of: datetime, adds: bool, reader: Reader, rows: pa.Table) -> list[Write]:
    """An event may have replaced a user's tags while the load ran. An older one may have added the same."""
    own = history.own(reader, pc.unique(rows["user"]).to_pylist())
    retagged = pa.array(declared_tags.replaced_since(own, as_of), TEXT)
    statements = ("user_tags/delete", *["user_tags/create"] * adds)
    return [Write(statements, rows.filter(pc.invert(pc.is_in(rows["user"], retagged))))]


def _deletion(staging: Staging, table: str) -> Write:
    rows = staging.table(f"SELECT {quoted(TABLES[table].identity)} FROM {table}_removed")
    return Write((f"{table}/delete",), rows)


def _departures(staging: Staging, as_of: datetime) -> Iterator[Write]:
    def unless_present(reader: Reader, rows: pa.Table) -> list[Write]:
        staying = known_to_exist(set(history.events_since(reader, as_of)))
        return [accounts.removal(rows.filter(pc.invert(pc.is_in(rows["id"], staying))), erased=False)]

    departing, erased = (
        staging.table(f"SELECT id FROM leaving WHERE erased = {each}") for each in (False, True)
    )
    yield replace(accounts.removal(departing, erased=False), rebase=unless_present)
    yield accounts.removal(erased, erased=True)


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
    authors, columns = staging.column("FROM authors ORDER BY author"), derived_links.TWEET_TEXTS
    posted = (
        store.read_by_id("tables/tweets_of", columns, authors) if store else pa.schema(columns).empty_table()
    )
    staging.keep("posted", posted)
    after = staging.table(
        f"""FROM posted ANTI JOIN tweets_new USING (id) ANTI JOIN tweets_removed USING (id)
        UNION ALL SELECT {quoted(columns)} FROM tweets_new SEMI JOIN authors USING (author)"""
    )
    statements = ("users/unlink_words", "users/link_words") if store else ("users/link_words",)
    yield Write(statements, derived_links.top_words(authors, after))
