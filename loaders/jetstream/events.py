"""One event type for both of Jetstream's frame formats."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from graphrec.tables import UNIX_EPOCH, naive_utc

from ..batching import checked_id
from ..bluesky_records import did
from ..decoding import show
from ..json_records import JsonObject

StreamPosition = tuple[datetime, int]


@dataclass
class StreamEvent:
    kind: str
    body: JsonObject
    frame: JsonObject

    @cached_property
    def did(self) -> str:
        return did(self.frame["did"])

    @cached_property
    def time(self) -> datetime:
        if "time_us" not in self.frame:
            return _parse_time(self.frame["time"])
        try:
            return UNIX_EPOCH + timedelta(microseconds=int(self.frame["time_us"]))
        except (OverflowError, TypeError, ValueError):
            raise ValueError(f"time_us {show(self.frame['time_us'])} is not a time") from None

    @property
    def position(self) -> StreamPosition:
        """Orders events by time, and then by sequence number."""
        return self.time, int(self.frame.get("seq", 0))

    @property
    def key(self) -> str:
        return f"{self.body['collection']}/{self.rkey}"

    @property
    def uri(self) -> str:
        return checked_id(f"at://{self.did}/{self.key}", "the record's address")

    @property
    def rkey(self) -> str:
        return checked_id(self.body["rkey"], "rkey")

    @property
    def record(self) -> JsonObject | None:
        """None for a delete."""
        if (operation := self.body["operation"]) not in ("create", "update", "delete"):
            raise ValueError(f"operation {show(operation)} is not create, update or delete")
        return None if operation == "delete" else dict(self.body["record"])

    @property
    def created_at(self) -> datetime:
        """The author's own date, unless it is unreadable or later than the event."""
        seen = self.time
        try:
            return min(_parse_time(self.body["record"]["createdAt"]), seen)
        except (KeyError, TypeError, ValueError):
            return seen


def parse_frame(frame: JsonObject) -> StreamEvent | None:
    """None for an error frame."""
    if "kind" in frame:
        return StreamEvent(frame["kind"], frame.get(frame["kind"]) or {}, frame)
    if "$type" not in frame:
        raise KeyError("kind")
    if frame["$type"] == "error":
        return None
    payload = frame["payload"]
    kind = payload["$type"].rpartition("#")[2]
    return StreamEvent(kind, payload.get(kind) or payload, payload)


def _parse_time(written: str) -> datetime:
    try:
        return naive_utc(datetime.fromisoformat(written))
    except (ValueError, OverflowError):
        raise ValueError(f"{show(written)} is not a time") from None


def self_labels(record: JsonObject) -> set[str]:
    labels = record.get("labels") or {}
    return {label["val"] for label in labels.get("values") or ()}
