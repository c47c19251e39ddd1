"""Turns a finished stream, and what earlier loads stored, into rows and removals."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from graphrec.tables import Batch, Row

from ..batching import RowBuffer, RowLookup, removal, removal_by, rows
from ..restrictions import DECLARATION, DECLARATION_UNREAD, LOGGED_IN_ONLY, BlueskyRestrictions, lost_handles
from . import blocks_and_lists
from .state import StreamState

_BLANK = {"name": "", "bio": ""}


def batches(state: StreamState, stored: RowLookup) -> Iterator[Batch]:
    """Order matters: a removal deletes the rows that were yielded before it, and spares later ones."""
    restrictions = _restrictions(state, stored)
    flags = {
        user: restrictions.flags(user)
        for user, held in list(restrictions.in_force.items())
        if held or user in restrictions.stored_users
    }
    hidden = {user for user, flag in flags.items() if flag.get("private")}
    not_indexable = {user for user, flag in flags.items() if flag.get("indexable") is False}
    deleted_accounts = [user for user, row in state.statuses.rows().items() if row["deleted"]]

    yield from (replace(gone, unfollows=False) for gone in removal_by("follows", "follower", state.syncs))
    yield from removal_by("tweets", "author", state.syncs)
    yield from removal_by("interactions", "user", not_indexable | state.syncs.keys())
    yield from _spooled_rows(state, hidden, not_indexable)
    yield from _deletes(state)
    yield from blocks_and_lists.batches(state, stored, hidden)
    yield from restrictions.batches()
    yield from _users(state, stored, flags)
    yield from removal_by("records", "user", deleted_accounts)
    yield from removal_by("users", "id", deleted_accounts)


def _restrictions(state: StreamState, stored: RowLookup) -> BlueskyRestrictions:
    listed = (user for row in state.records.rows().values() for user in (row["user"], row["target"]))
    restrictions = BlueskyRestrictions(
        [*{*state.authors, *state.handles, *state.profiles, *state.declarations, *listed}], stored
    )
    for cause, versions, column in (
        (LOGGED_IN_ONLY, state.profiles, "private"),
        (DECLARATION, state.declarations, DECLARATION),
    ):
        for user, row in versions.rows().items():
            restrictions.update(user, cause, bool(row[column]), versions[user].time)
    for user, version in state.declarations.items():
        restrictions.update(user, DECLARATION_UNREAD, False, version.time)
    return restrictions


def _spooled_rows(state: StreamState, hidden: set[str], not_indexable: set[str]) -> Iterator[Batch]:
    out, ended = RowBuffer(), state.deleted["graph.follow"]
    for user, table, row in state.spooled_rows():
        if user in (hidden if table == "follows" else not_indexable):
            state.left_out["posts, likes and follows of accounts that opted out"] += 1
        elif table == "follows" and (at := ended.get((user, row["key"]))):
            out.add_checked("unfollows", {"user": user, "target": row["followee"], "at": at})
        else:
            out.add_checked(table, row)
        yield from out.drain_if_full()
    yield from out.drain()


def _deletes(state: StreamState) -> Iterator[Batch]:
    for name, deleted in state.deleted.items():
        keys = [(user, f"app.bsky.{name}/{rkey}") for user, rkey in deleted]
        if name == "graph.follow":
            yield from removal(
                "follows", ["follower", "key", "when"], ((*key, at) for key, at in deleted.items())
            )
        else:
            yield from removal("interactions", ["user", "key"], keys)
        if name == "feed.post":
            yield from removal_by("tweets", "id", (f"at://{user}/{key}" for user, key in keys))


def _users(state: StreamState, stored: RowLookup, flags: dict[str, Row]) -> Iterator[Batch]:
    users: dict[str, Row] = defaultdict(dict, {user: dict(_BLANK) for user in state.syncs})
    claims = sorted(state.handles.rows().values(), key=lambda row: state.handles[row["id"]].order)
    owners = {row["handle"]: row["id"] for row in claims if row["handle"]}
    for row in claims:
        users[row["id"]] |= row if owners.get(row["handle"]) == row["id"] else {"handle": ""}
    for user, row in state.statuses.rows().items():
        users[user]["suspended"] = row["suspended"]
    for user, row in state.profiles.rows().items():
        if state.is_current(user, state.profiles[user].position):
            users[user] |= row
    for user, flag in flags.items():
        if flag.get("private") and user in users:
            users[user] = {"suspended": users[user].get("suspended"), "handle": "", **_BLANK}
        if flag:
            users[user] |= flag
    yield from lost_handles(owners, stored)
    yield from rows("users", (row | {"id": user} for user, row in users.items()))
