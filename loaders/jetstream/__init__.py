"""Bluesky's Jetstream, recorded or piped in. Accounts are keyed by DID."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from graphrec.reading import Job, ReadOptions, Source
from graphrec.store.records import RecordKind
from graphrec.tables import Batch

from ..collecting import checked_row, interactions
from ..consent import DECLARATION, LOGGED_IN_ONLY
from ..crawl import bluesky_views as views
from ..crawl.records import readable
from ..json_records import first_keys
from ..streams import feed
from .events import Event, Json, Row, did, event, post_row, self_labels
from .settling import batches
from .state import State

_KINDS = ("commit", "identity", "account", "sync", "info")
_LAGGING = ("desynchronized", "throttled")  # the relay's trouble, not the account's
_PURPOSES = {
    "app.bsky.graph.defs#curatelist": RecordKind.CURATED_LIST,
    "app.bsky.graph.defs#referencelist": RecordKind.REFERENCE_LIST,
}


def recognises(source: Source, options: ReadOptions) -> bool:
    keys = first_keys(source, options)
    return {"did", "time_us", "kind"} <= keys or {"$type", "payload/"} <= keys


def read(sources: Sequence[Source], job: Job) -> Iterator[Batch]:
    with tempfile.TemporaryFile() as spool:
        state = State(spool)
        for _ in feed(sources, job, "a Jetstream event", lambda frame, _: _take(state, frame)):
            pass
        yield from batches(state, job.stored)
    for what, count in (+state.left_out).items():
        job.notice(f"Left out {what}: {count:,}.")


def _take(state: State, frame: Any) -> None:
    if not (seen := event(frame)):
        return
    if seen.kind == "commit":
        _commit(state, seen)
    elif seen.kind == "identity" and (handle := views.handle(seen.body.get("handle"))) is not None:
        row = checked_row("users", {"id": seen.did, "handle": handle, "url": views.link(seen.did)})
        state.handles.put(seen.did, seen, row)
    elif seen.kind == "account" and (status := seen.body.get("status")) not in _LAGGING:
        active = bool(seen.body["active"])
        state.statuses.put(
            seen.did, seen, {"suspended": not active, "deleted": not active and status == "deleted"}
        )
    elif seen.kind == "sync":
        state.syncs[seen.did] = max(seen.position, state.syncs.get(seen.did, seen.position))
    elif seen.kind not in _KINDS:
        state.left_out["events of an unknown kind"] += 1


def _commit(state: State, commit: Event) -> None:
    name = str(commit.body["collection"]).removeprefix("app.bsky.")
    if name in _BULK:
        if (record := commit.record) is None:
            state.deleted[name][commit.did, commit.rkey] = commit.time
        elif LOGGED_IN_ONLY in self_labels(record):
            state.left_out[f"posts labelled {LOGGED_IN_ONLY}"] += 1
        else:
            state.put_aside(
                commit, [(table, checked_row(table, row)) for table, row in _BULK[name](commit, record)]
            )
    elif name in _KEPT:
        record = commit.record
        state.records.put(
            (commit.did, commit.key), commit, None if record is None else _KEPT[name](commit, record)
        )
    elif name == "actor.profile" and commit.rkey == "self":
        state.profiles.put(commit.did, commit, _profile(commit.did, commit.record or {}))
    elif name == "actor.contentVisibilityDeclaration" and commit.rkey == "self":
        state.declarations.put(
            commit.did, commit, {DECLARATION: bool((commit.record or {}).get(DECLARATION))}
        )


def _profile(user: str, record: Json) -> Row:
    """The record is the whole profile, so what it lacks is empty rather than unknown."""
    labels = self_labels(record)
    texts = {"name": record.get("displayName") or "", "bio": record.get("description") or ""}
    flags = {"bot": "bot" in labels, "private": LOGGED_IN_ONLY in labels or None}
    return checked_row("users", {"id": user, **texts, "url": views.link(user), **flags})


def _post(commit: Event, record: Json) -> Iterator[tuple[str, Row]]:
    yield "tweets", post_row(commit, record)
    for row in interactions(commit.did, commit.key, commit.created_at, views.addressed(record)):
        yield "interactions", row


def _reaction(commit: Event, record: Json) -> Iterator[tuple[str, Row]]:
    kind = commit.body["collection"].rpartition(".")[2]
    addressed = views.about_post(kind, views.nested(record, "subject", "uri"))
    for row in interactions(commit.did, commit.key, commit.created_at, addressed):
        yield "interactions", row


def _follow(commit: Event, record: Json) -> Iterator[tuple[str, Row]]:
    followee = did(record["subject"])
    yield (
        "follows",
        {"follower": commit.did, "followee": followee, "since": commit.created_at, "key": commit.rkey},
    )


def _kept(commit: Event, kind: RecordKind, target: str, subject: str | None = None) -> Row:
    row = {"user": commit.did, "target": target, "key": commit.key, "kind": kind.value, "subject": subject}
    return checked_row("records", row | {"at": commit.created_at})


def _about_list(commit: Event, kind: RecordKind, uri: Any) -> Row | None:
    owners, _ = readable([uri], views.list_owner)
    return _kept(commit, kind, owners[0], uri) if owners else None


def _item(commit: Event, record: Json) -> Row | None:
    row = _kept(commit, RecordKind.MEMBER, did(record["subject"]), record["list"])
    return row if _is_own_list(commit, record) else None


def _list(commit: Event, record: Json) -> Row:
    """A list of unknown purpose may be one of people to avoid."""
    kind = _PURPOSES.get(record.get("purpose", ""), RecordKind.MODERATION_LIST)
    return _kept(commit, kind, commit.did, commit.uri) | _described(commit.uri, commit, record)


def _pack(commit: Event, record: Json) -> Row | None:
    row = _kept(commit, RecordKind.PACK, commit.did, record["list"]) | _described(
        record["list"], commit, record
    )
    return row if _is_own_list(commit, record) else None


def _is_own_list(commit: Event, record: Json) -> bool:
    """Anyone can write a record that points at someone else's list. Bluesky ignores those."""
    return bool(record["list"].startswith(f"at://{commit.did}/"))


def _described(uri: str, commit: Event, record: Json) -> Row:
    texts = {"name": record.get("name"), "description": record.get("description")}
    return {"list": checked_row("lists", {"id": uri, **texts, "owner": commit.did})}


_BULK = {"feed.post": _post, "feed.like": _reaction, "feed.repost": _reaction, "graph.follow": _follow}
_KEPT: dict[str, Callable[[Event, Json], Row | None]] = {
    "graph.block": lambda commit, record: _kept(commit, RecordKind.BLOCK, did(record["subject"])),
    "graph.listblock": lambda commit, record: _about_list(commit, RecordKind.LIST_BLOCK, record["subject"]),
    "graph.referencelistoptout": lambda commit, record: _about_list(
        commit, RecordKind.LIST_OPT_OUT, record["subject"]
    ),
    "graph.list": _list,
    "graph.listitem": _item,
    "graph.starterpack": _pack,
}
