"""The rules for an account, for events and loads alike. Each of its `fields` has its newest value."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any

import pyarrow as pa

from graphrec.store import declared_tags, fields, history, stale_reasons, stale_suggestions
from graphrec.store.base import Reader, Write
from graphrec.store.consent import OPT_OUTS, closes, loses_posts, opt_outs
from graphrec.store.derived_links import insertion, linked_nodes, update
from graphrec.store.history import ACCOUNT, EDIT, TICK, HistoryEntry
from graphrec.store.marker import token
from graphrec.tables import TABLES, TEXT, Row, as_arrow
from graphrec.text.ids import digests

_USERS = TABLES["users"]
_PROFILE = {"handle", "name", "bio", "location", "language", "url", "tags"}


def departure(row: Mapping[str, Any], at: datetime) -> HistoryEntry:
    """The entry for an account that a sync removes. It keeps the opt-outs, for when the account returns."""
    return HistoryEntry(row["id"], row["id"], ACCOUNT, at, False, True, " ".join(opt_outs(row)) or None)


def is_departure(entry: HistoryEntry) -> bool:
    return entry.kind == ACCOUNT and not entry.holds


def load_entry(row: Mapping[str, Any], at: datetime) -> HistoryEntry:
    """The entry that says which fields a load gave, and as of when."""
    given = (field for field, value in fields.of_row(row).items() if field != "id" and value is not None)
    return HistoryEntry(row["id"], row["id"], ACCOUNT, at, True, True, " ".join(given) or None)


def is_load_entry(entry: HistoryEntry) -> bool:
    return entry.kind == ACCOUNT and entry.holds and entry.loaded


def removal(ids: pa.Table, erased: bool) -> Write:
    """Unless an account is `erased`, its bare node stays, with the blocks, mutes and dismissals."""
    owned = ("delete_tweets", "delete_lists", "unlink_ties_out", "unlink_ties_in", "unlink_interests")
    lasting = ("unlink_exclusions_out", "unlink_exclusions_in") * erased
    return Write(tuple(f"users/{name}" for name in (*owned, "unlink_handle", *lasting, "depart")), ids)


def opt_outs_at(departure: HistoryEntry) -> Row:
    return {flag: OPT_OUTS[flag] for flag in (departure.key or "").split()}


def former_ids(reader: Reader, names: Iterable[str]) -> set[str]:
    """Those of these names that are the id of a removed or forgotten account."""
    hashes = {digest: name for name in names for digest in digests(name)}
    forgotten = reader.rows("forgotten", pa.array(hashes.keys(), TEXT))["hash"].to_pylist()
    departed = reader.rows("departed", pa.array({*hashes.values()}, TEXT))["id"].to_pylist()
    return {*departed, *(hashes[digest] for digest in forgotten)}


def newer_fields(entries: Iterable[HistoryEntry], as_of: datetime) -> dict[str, set[str]]:
    """For each account, the fields that a load of that moment must leave alone."""
    newer = defaultdict(set)
    for entry in entries:
        if fields.is_field(entry.kind) and not entry.loaded and entry.time >= as_of:
            newer[entry.user].add(entry.kind)
    return dict(newer)


class AccountChanges:
    """The rows and the history of a few accounts, while a write changes them."""

    def __init__(self, reader: Reader, ids: Iterable[str], retagged: Collection[str] = ()) -> None:
        """`retagged` are those whose tags an event may replace."""
        self._tags = declared_tags.TagChanges(reader, retagged)
        self._reader, wanted = reader, sorted(ids)
        self._before: dict[str, Row] = {}
        self._stored: set[HistoryEntry] = set()
        self.departed: set[str] = set()
        if wanted:
            self._before = {
                row["id"]: row for row in reader.rows("users", pa.array(wanted, TEXT)).to_pylist()
            }
            missing = pa.array([user for user in wanted if user not in self._before], TEXT)
            self.departed = set(
                reader.read_by_id("tables/user_nodes", {"id": TEXT}, missing)["id"].to_pylist()
            )
            self._stored = set(history.own(reader, [*self._before, *self.departed]))
        self._had_node = {*self._before, *self.departed}
        self.rows = {user: dict(row) for user, row in self._before.items()}
        self._history: dict[str, set[HistoryEntry]] = defaultdict(set)
        for entry in self._stored:
            self._history[entry.user].add(entry)
        self._losing_posts: set[str] = set()

    @property
    def arrivals(self) -> set[str]:
        return self.rows.keys() - self._before.keys()

    @property
    def changed_rows(self) -> list[Row]:
        return [row for user, row in self.rows.items() if row != self._before.get(user)]

    def left_after(self, user: str, at: datetime) -> bool:
        return any(is_departure(entry) and entry.time > at for entry in self._history[user])

    def add_departure(self, user: str, at: datetime) -> None:
        """For an account that a sync would have removed, had its events come in time."""
        self.departed.add(user)
        self._history[user].add(departure({"id": user}, at))

    def create(self, user: str) -> None:
        """Creates the account. One that had departed gets its opt-outs back."""
        self.rows[user] = self._departed_row(user)
        self.departed.discard(user)
        self._history[user] -= {*filter(is_departure, self._history[user])}

    def _departed_row(self, user: str) -> Row:
        row: Row = dict.fromkeys(_USERS.columns) | {"id": user}
        for entry in filter(is_departure, self._history[user]):
            row |= opt_outs_at(entry)
        return row

    def add_entry(self, event: HistoryEntry) -> bool:
        """Keeps only the newest entry of each kind and value. Returns whether that is this one."""
        own = self._history[event.user]
        same = {each for each in own if each._replace(at=event.at) == event}
        if any(each.time >= event.time for each in same):
            return False
        own -= same
        own.add(event)
        return True

    def edit(self, user: str, values: Row, at: datetime, dated: bool, syncs: Mapping[str, datetime]) -> None:
        """A `user` event. Without a date it always applies."""
        if not dated:
            at = max([at, *(each.time + TICK for each in self._history[user])])
        self.add_entry(HistoryEntry(user, user, ACCOUNT, at))
        if values.keys() & _PROFILE and "last_active" not in values:
            self.add_entry(HistoryEntry(user, user, EDIT, at))
        syncs, values = syncs if dated else {}, dict(values)
        if (tags := values.pop("tags", None)) is not None:
            self._retag(user, tags, at, syncs)
        given = values.pop("attributes", None) or {}
        values |= {fields.of_attribute(name): value for name, value in given.items()}
        self._set(self.rows[user], values, at, syncs)

    def _retag(self, user: str, tags: list[str], at: datetime, syncs: Mapping[str, datetime]) -> None:
        own = self._history[user]
        if at >= syncs.get("user_tags", datetime.min):
            self._tags.replace(user, tags, at, own)
        self.add_entry(HistoryEntry(user, user, declared_tags.KIND, at))
        own -= {each for each in own if declared_tags.loaded_in(each) and each.time <= at}

    def edit_departed(self, user: str, values: Row, at: datetime, syncs: Mapping[str, datetime]) -> None:
        """A `user` event from before the account was removed. Its flags count for when it returns."""
        row = self._departed_row(user)
        self._set(row, {flag: values[flag] for flag in values.keys() & OPT_OUTS}, at, syncs)
        own = self._history[user]
        self._history[user] = {departure(row, each.time) if is_departure(each) else each for each in own}

    def _set(self, row: Row, values: Row, at: datetime, syncs: Mapping[str, datetime]) -> None:
        user, before, news = row["id"], dict(row), {}
        own, is_arriving = self._history[user], user in self.rows and user not in self._before
        held, newest = fields.of_row(row), {}
        for column, value in values.items():
            stated = [each for each in own if each.kind == column]
            loaded = [each.time for each in own if is_load_entry(each) and column in (each.key or "").split()]
            # A sync that left a flag empty has not lifted an opt-out.
            if not is_arriving and (held.get(column) is not None or not opt_outs({column: value})):
                loaded.append(fields.synced_at(syncs, column) or datetime.min)
            caution = _precedence(column, held.get(column))
            is_newest = all((at, _precedence(column, value)) > (e.time, caution) for e in stated)
            is_news = all(at >= moment for moment in loaded)
            if is_newest and is_news:
                newest[column] = value
            holds = value if column in OPT_OUTS else True
            if self.add_entry(HistoryEntry(user, user, column, at, holds)) and is_news:
                news[column] = value
        row |= fields.applied(row, newest)
        # A late opt-out deletes the posts even if it has been lifted since, as it would have on time.
        if loses_posts(before, row) or loses_posts(before, before | news):
            self._losing_posts.add(user)

    def load(self, user: str, values: Row, as_of: datetime) -> None:
        """Applies a load's fields, except those that an event has set since `as_of`."""
        if user not in self.rows:
            self.create(user)
        kept = newer_fields(self._history[user], as_of).get(user, set())
        self.rows[user] = fields.applied(self.rows[user], {f: values[f] for f in values.keys() - kept})

    def changed_history(self) -> tuple[set[HistoryEntry], set[HistoryEntry]]:
        """The entries to delete, and those to add."""
        now = set().union(*self._history.values())
        return self._stored - now, now - self._stored

    def writes(self) -> list[Write]:
        """For the changed rows and tags, their links, and the posts and suggestions that they rule out."""
        differing = self.changed_rows
        bare = sorted(self.departed - self._had_node)
        if not differing and not self._losing_posts and not bare and not self._tags:
            return []
        added = [row for row in differing if row["id"] not in self._had_node]
        changed = [row for row in differing if row["id"] in self._had_node]
        writes = [put("users", _table(rows)) for put, rows in ((insertion, added), (update, changed)) if rows]
        writes += self._tags.writes() if self._tags else ()
        writes = [*linked_nodes(writes), *writes, Write(("departed/create",), as_arrow("departed", id=bare))]
        return [write for write in (*writes, *self._withdrawals()) if len(write)]

    def _withdrawals(self) -> Iterator[Write]:
        edits = [(before, self.rows[user]) for user, before in self._before.items()]
        if closed := [row["id"] for before, row in edits if closes(before, row)]:
            yield stale_suggestions.deletion(stale_suggestions.mentioning(self._reader, closed))
        cells = ((row["id"], before["attributes"], row["attributes"]) for before, row in edits)
        if changes := [(user, old, new) for user, old, new in cells if old != new]:
            yield stale_suggestions.deletion(stale_suggestions.after_attributes(self._reader, changes))
        silenced = pa.array(sorted(self._losing_posts & self._before.keys()), TEXT)
        posts = self._reader.timelines(silenced)
        rewritten = [(before, row) for before, row in edits if before["bio"] not in (None, row["bio"])]
        if rewritten or len(posts) or self._tags:
            old, new = (_table([edit[side] for edit in rewritten]) for side in (0, 1))
            removed = {"users": old, "tweets": posts, "user_tags": self._tags.removed}
            added = {"users": new, "user_tags": self._tags.added}
            yield stale_suggestions.deletion(stale_reasons.after_write(self._reader, removed, added))
        yield Write(("users/unlink_words", "users/delete_tweets"), pa.table({"id": silenced}))
        yield Write(("marker/renew",), pa.table({"epoch": [token()] if len(posts) else []}))


def _table(rows: list[Row]) -> pa.Table:
    return pa.Table.from_pylist(rows, _USERS.schema)


def _precedence(column: str, value: Any) -> tuple[bool, bool, str]:
    """Orders two values with equal dates: an opt-out wins, and then an empty cell."""
    return bool(opt_outs({column: value})), value is None, str(value)
