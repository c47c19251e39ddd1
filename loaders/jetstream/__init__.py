"""Bluesky's Jetstream, recorded or piped in. Accounts are keyed by DID."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.reading import Job, ReadOptions, Source
from graphrec.tables import TABLES, TEXT, Batch, Rows

from ..collecting import Collector, checked_row
from ..json_records import first_keys
from ..streams import feed
from .events import Event, Json, Row, did, event, post_row, self_labels
from .state import State

_HIDDEN = "!no-unauthenticated"
_KINDS = ("commit", "identity", "account", "sync", "info")
_LAGGING = ("desynchronized", "throttled")  # the relay's trouble, not the account's


def recognises(source: Source, options: ReadOptions) -> bool:
    keys = first_keys(source, options)
    return {"did", "time_us", "kind"} <= keys or {"$type", "payload/"} <= keys


def read(sources: Sequence[Source], job: Job) -> Iterator[Batch]:
    reader = _Reader()
    # Posts and follows wait on disk: the stream's last event may be their author's request to be hidden.
    with tempfile.TemporaryFile() as waiting:
        for _ in feed(sources, job, "a Jetstream event", reader.take):
            _put_aside(reader.out.drain_if_full(), waiting)
        _put_aside(reader.out.drain(), waiting)
        hidden = pa.array(reader.state.hidden(), TEXT)
        for rows in _take_back(waiting):
            public = rows.data.filter(pc.invert(pc.is_in(rows.data[TABLES[rows.table].people[0]], hidden)))
            reader.state.left_out[f"posts and follows of {_HIDDEN} accounts"] += len(rows.data) - len(public)
            yield Rows(rows.table, public)
    yield from reader.state.batches()
    for what, count in (+reader.state.left_out).items():
        job.notice(f"Left out {what}: {count:,}.")


def _put_aside(batches: Iterable[Rows], file: IO[bytes]) -> None:
    for rows in batches:
        with pa.ipc.new_stream(file, rows.data.schema.with_metadata({"table": rows.table})) as writer:
            writer.write_table(rows.data)


def _take_back(file: IO[bytes]) -> Iterator[Rows]:
    end = file.tell()
    file.seek(0)
    while file.tell() < end:
        data = pa.ipc.open_stream(file).read_all()
        yield Rows(data.schema.metadata[b"table"].decode(), data.replace_schema_metadata())


class _Reader:
    def __init__(self) -> None:
        self.out, self.state = Collector(), State()
        state = self.state
        self._bulk: dict[str, Callable[[Event], None]] = {
            "app.bsky.feed.post": self._post,
            "app.bsky.graph.follow": self._follow,
        }
        self._versioned = {
            "app.bsky.actor.profile": (state.profiles, _profile),
            "app.bsky.actor.contentVisibilityDeclaration": (state.opt_outs, _opt_out),
            "app.bsky.graph.block": (state.blocks, _block),
            "app.bsky.graph.listblock": (state.list_blocks, _list_block),
            "app.bsky.graph.list": (state.lists, _list),
            "app.bsky.graph.listitem": (state.items, _item),
            "app.bsky.graph.starterpack": (state.packs, _pack),
        }

    def take(self, frame: Any, source: Source) -> None:
        if not (seen := event(frame)):
            return
        if seen.kind == "commit":
            self._commit(seen)
        elif seen.kind == "identity" and seen.body.get("handle") not in (None, "handle.invalid"):
            row = checked_row(
                "users", {"id": seen.did, "handle": seen.body["handle"], "url": _link(seen.did)}
            )
            self.state.handles.put(seen.did, seen.time, row)
        elif seen.kind == "account" and (status := seen.body.get("status")) not in _LAGGING:
            active = bool(seen.body["active"])
            row = {"suspended": not active, "deleted": not active and status == "deleted"}
            self.state.statuses.put(seen.did, seen.time, row)
        elif seen.kind not in _KINDS:
            self.state.left_out["events of an unknown kind"] += 1

    def _commit(self, commit: Event) -> None:
        collection = commit.body["collection"]
        if collection in self._bulk:
            self._bulk[collection](commit)
        elif collection in self._versioned:
            latest, convert = self._versioned[collection]
            personal = collection.startswith("app.bsky.actor.")
            if personal and commit.rkey != "self":
                return
            record, version = commit.record, str(commit.body.get("rev", ""))
            if record is None and not personal:
                latest.put(commit.uri, version, None)
            elif (row := convert(commit, record or {})) or personal:
                latest.put(commit.did if personal else commit.uri, version, row)

    def _post(self, commit: Event) -> None:
        if (record := commit.record) is None:
            self.state.deleted_posts.add(commit.uri)
        elif _HIDDEN in self_labels(record):
            self.state.left_out[f"posts labelled {_HIDDEN}"] += 1
        else:
            self.out.add("tweets", **post_row(commit, record))

    def _follow(self, commit: Event) -> None:
        if (record := commit.record) is None:
            self.state.deleted_follows.add((commit.did, commit.rkey))
        else:
            followee = did(record["subject"])
            self.out.add(
                "follows", follower=commit.did, followee=followee, since=commit.created_at, key=commit.rkey
            )


def _link(user: str) -> str:
    return f"https://bsky.app/profile/{user}"


def _profile(commit: Event, record: Json) -> Row | None:
    """The record is the whole profile, so what it lacks is empty rather than unknown."""
    labels, user = self_labels(record), commit.did
    if _HIDDEN in labels:
        return {"id": user, "name": "", "bio": "", "discoverable": False, "private": True}
    texts = {"name": record.get("displayName") or "", "bio": record.get("description") or ""}
    return checked_row("users", {"id": user, **texts, "url": _link(user), "bot": "bot" in labels})


def _opt_out(commit: Event, record: Json) -> Row | None:
    # Never true: the account may have opted out another way, before this stream.
    return (
        {"id": commit.did, "discoverable": False}
        if record.get("hideFromAlgorithmicRecommendations")
        else None
    )


def _block(commit: Event, record: Json) -> Row | None:
    return {"user": commit.did, "target": did(record["subject"]), "at": commit.created_at}


def _list_block(commit: Event, record: Json) -> Row | None:
    return {"user": commit.did, "list": str(record["subject"]), "at": commit.created_at}


def _list(commit: Event, record: Json) -> Row | None:
    return _described(commit.uri, commit, record) | {"purpose": record.get("purpose")}


def _item(commit: Event, record: Json) -> Row | None:
    row = checked_row("list_members", {"list": record["list"], "user": did(record["subject"])})
    return row if _is_own_list(commit, record) else None


def _pack(commit: Event, record: Json) -> Row | None:
    return _described(record["list"], commit, record) if _is_own_list(commit, record) else None


def _is_own_list(commit: Event, record: Json) -> bool:
    """Anyone can write a record that points at someone else's list. Bluesky ignores those."""
    return bool(record["list"].startswith(f"at://{commit.did}/"))


def _described(uri: str, commit: Event, record: Json) -> Row:
    texts = {"name": record.get("name"), "description": record.get("description")}
    return checked_row("lists", {"id": uri, **texts, "owner": commit.did})
