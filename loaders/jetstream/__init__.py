"""Bluesky's Jetstream, recorded or piped in. Accounts are keyed by DID."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Any

from graphrec.reading import Job, ReadOptions, Source
from graphrec.store.records import RecordKind
from graphrec.tables import Batch, Row

from .. import bluesky_records as bluesky
from ..api_fields import readable
from ..batching import checked_row, interaction_rows
from ..bluesky_records import did
from ..json_records import JsonObject, first_keys
from ..restrictions import DECLARATION, LOGGED_IN_ONLY
from ..saved_api_output import feed_files
from .events import StreamEvent, parse_frame, self_labels
from .state import StreamState
from .to_tables import batches

_KINDS = ("commit", "identity", "account", "sync", "info")
_LAGGING = ("desynchronized", "throttled")  # the relay's trouble, not the account's
_PURPOSES = {
    bluesky.CURATED_LIST: RecordKind.CURATED_LIST,
    "app.bsky.graph.defs#referencelist": RecordKind.REFERENCE_LIST,
}


def recognises(source: Source, options: ReadOptions) -> bool:
    keys = first_keys(source, options)
    return {"did", "time_us", "kind"} <= keys or {"$type", "payload/"} <= keys


def read(sources: Sequence[Source], job: Job) -> Iterator[Batch]:
    with tempfile.TemporaryFile() as spool:
        state = StreamState(spool)
        for _ in feed_files(sources, job, "a Jetstream event", lambda _, frame: _add_frame(state, frame)):
            pass
        yield from batches(state, job.stored)
    for what, count in (+state.left_out).items():
        job.notice(f"Left out {what}: {count:,}.")


def _add_frame(state: StreamState, frame: Any) -> None:
    if not (event := parse_frame(frame)):
        return
    if event.kind == "commit":
        _add_commit(state, event)
    elif event.kind == "identity" and (handle := bluesky.handle(event.body.get("handle"))) is not None:
        row = checked_row("users", {"id": event.did, "handle": handle, "url": bluesky.profile_url(event.did)})
        state.handles.put(event.did, event, row)
    elif event.kind == "account" and (status := event.body.get("status")) not in _LAGGING:
        active = bool(event.body["active"])
        state.statuses.put(
            event.did, event, {"suspended": not active, "deleted": not active and status == "deleted"}
        )
    elif event.kind == "sync":
        state.syncs[event.did] = max(event.position, state.syncs.get(event.did, event.position))
    elif event.kind not in _KINDS:
        state.left_out["events of an unknown kind"] += 1


def _add_commit(state: StreamState, commit: StreamEvent) -> None:
    name = str(commit.body["collection"]).removeprefix("app.bsky.")
    if name in _SPOOLED_ROWS:
        if (record := commit.record) is None:
            state.deleted[name][commit.did, commit.rkey] = commit.time
        elif LOGGED_IN_ONLY in self_labels(record):
            state.left_out[f"posts labelled {LOGGED_IN_ONLY}"] += 1
        else:
            state.spool(
                commit,
                [(table, checked_row(table, row)) for table, row in _SPOOLED_ROWS[name](commit, record)],
            )
    elif name in _RECORD_ROWS:
        row = None if commit.record is None else _RECORD_ROWS[name](commit, commit.record)
        state.records.put((commit.did, commit.key), commit, row)
    elif name == "actor.profile" and commit.rkey == "self":
        state.profiles.put(commit.did, commit, _profile(commit.did, commit.record or {}))
    elif name == "actor.contentVisibilityDeclaration" and commit.rkey == "self":
        state.declarations.put(
            commit.did, commit, {DECLARATION: bool((commit.record or {}).get(DECLARATION))}
        )


def _profile(user: str, record: JsonObject) -> Row:
    """The record is the whole profile, so what it lacks is empty rather than unknown."""
    labels = self_labels(record)
    texts = {"name": record.get("displayName") or "", "bio": record.get("description") or ""}
    flags = {"bot": "bot" in labels, "private": LOGGED_IN_ONLY in labels or None}
    joined = {"created_at": datetime.fromisoformat(at)} if (at := bluesky.joined_at(record)) else {}
    return checked_row("users", {"id": user, **texts, "url": bluesky.profile_url(user), **flags, **joined})


def _post(commit: StreamEvent, record: JsonObject) -> Iterator[tuple[str, Row]]:
    post = {
        "id": commit.uri,
        "author": commit.did,
        "text": record.get("text") or "",
        "created_at": commit.created_at,
        "language": bluesky.post_language(record),
        "tags": bluesky.post_tags(record),
    }
    yield "tweets", post
    for row in interaction_rows(commit.did, commit.key, commit.created_at, bluesky.addressed(record)):
        yield "interactions", row


def _reaction(commit: StreamEvent, record: JsonObject) -> Iterator[tuple[str, Row]]:
    kind = commit.body["collection"].rpartition(".")[2]
    addressed = bluesky.addressed_author(kind, bluesky.nested(record, "subject", "uri"))
    for row in interaction_rows(commit.did, commit.key, commit.created_at, addressed):
        yield "interactions", row


def _follow(commit: StreamEvent, record: JsonObject) -> Iterator[tuple[str, Row]]:
    followee = did(record["subject"])
    yield (
        "follows",
        {"follower": commit.did, "followee": followee, "since": commit.created_at, "key": commit.rkey},
    )


def _record_row(commit: StreamEvent, kind: RecordKind, target: str, subject: str | None = None) -> Row:
    row = {"user": commit.did, "target": target, "key": commit.key, "kind": kind.value, "subject": subject}
    return checked_row("records", row | {"at": commit.created_at})


def _about_list(commit: StreamEvent, kind: RecordKind, uri: Any) -> Row | None:
    owners = readable([uri], bluesky.list_owner)
    return _record_row(commit, kind, owners[0], uri) if owners else None


def _list_item(commit: StreamEvent, record: JsonObject) -> Row | None:
    row = _record_row(commit, RecordKind.MEMBER, did(record["subject"]), record["list"])
    return row if bluesky.is_about_own_list(record, commit.did) else None


def _list(commit: StreamEvent, record: JsonObject) -> Row:
    """A list of unknown purpose is treated as a moderation list, since it may name people to avoid."""
    kind = _PURPOSES.get(record.get("purpose", ""), RecordKind.MODERATION_LIST)
    return _record_row(commit, kind, commit.did, commit.uri) | _list_description(commit.uri, commit, record)


def _starter_pack(commit: StreamEvent, record: JsonObject) -> Row | None:
    row = _record_row(commit, RecordKind.PACK, commit.did, record["list"]) | _list_description(
        record["list"], commit, record
    )
    return row if bluesky.is_about_own_list(record, commit.did) else None


def _list_description(uri: str, commit: StreamEvent, record: JsonObject) -> Row:
    """Adds the row of `lists` to a record's row, under the key `list`."""
    texts = {"name": record.get("name"), "description": record.get("description")}
    return {"list": checked_row("lists", {"id": uri, **texts, "owner": commit.did})}


_SPOOLED_ROWS = {
    "feed.post": _post,
    "feed.like": _reaction,
    "feed.repost": _reaction,
    "graph.follow": _follow,
}
_RECORD_ROWS: dict[str, Callable[[StreamEvent, JsonObject], Row | None]] = {
    "graph.block": lambda commit, record: _record_row(commit, RecordKind.BLOCK, did(record["subject"])),
    "graph.listblock": lambda commit, record: _about_list(commit, RecordKind.LIST_BLOCK, record["subject"]),
    "graph.referencelistoptout": lambda commit, record: _about_list(
        commit, RecordKind.LIST_OPT_OUT, record["subject"]
    ),
    "graph.list": _list,
    "graph.listitem": _list_item,
    "graph.starterpack": _starter_pack,
}
