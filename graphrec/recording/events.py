"""From what a site sends to checked events. Nothing here touches the store."""

import hashlib
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Any

from graphrec.errors import EventError
from graphrec.options import MAX_EVENTS
from graphrec.recording.event_fields import FIELDS, MAX_NAME, BadItemError
from graphrec.store.history import TICK
from graphrec.tables import utc_now
from graphrec.text.spelling import whole_characters

ENGAGEMENT = ("interaction", "shown", "click")


@dataclass(slots=True)
class Event:
    type: str
    user: str
    other: str
    """The user again, in a `user` event."""
    at: datetime
    values: dict[str, Any]
    """The fields that only this type has."""
    dated: bool = False
    """Whether a newer stored fact overrules it. An event without a date always applies."""
    id: str | None = None
    """A digest of the site's id, which may be personal."""


class _Clock:
    """Never gives the same time twice, so that events without a date keep their order and stay apart."""

    def __init__(self) -> None:
        self._lock, self._next = threading.Lock(), datetime.min

    def reserve(self, ticks: int) -> datetime:
        with self._lock:
            start = max(utc_now(), self._next)
            self._next = start + ticks * TICK
            return start


clock = _Clock()


def checked(given: Any) -> list[Event]:
    if isinstance(given, Mapping | str | bytes) or not isinstance(given, Iterable):
        raise EventError("Send a list of events, even for one.")
    records = list(islice(given, MAX_EVENTS + 1))
    if len(records) > MAX_EVENTS:
        raise EventError(f"A call takes up to {MAX_EVENTS:,} events. Send them in several.")
    now = clock.reserve(len(records))
    events = [_event(record, index, now + index * TICK) for index, record in enumerate(records)]
    _keep_order(events)
    return events


def _keep_order(events: list[Event]) -> None:
    """After an undated event, later ones of the call about the same tie apply too, whatever their dates."""
    assumed = set()
    for event in events:
        if event.type not in ENGAGEMENT:
            subject = (event.type.removeprefix("un"), event.user, event.other)
            if not event.dated:
                assumed.add(subject)
            event.dated = subject not in assumed


def _event(record: Any, index: int, now: datetime) -> Event:
    if not isinstance(record, Mapping):
        raise EventError(f"{_shown(record)} is no object with a `type` and a `user`.", index)
    kind = record.get("type")
    if not isinstance(kind, str) or kind not in FIELDS:
        cause = "`type` is missing" if kind is None else f"`type` {_shown(kind)} is unknown"
        raise EventError(f"{cause}. Choose from: {', '.join(FIELDS)}.", index, "type")
    fields = FIELDS[kind]
    values: dict[str, Any] = {}
    for name, value in record.items():
        if name not in fields:
            cause = f"`{kind}` has no field {_shown(name)}. It takes: {', '.join(fields)}."
            raise EventError(cause, index, whole_characters(str(name)[:MAX_NAME]))
        try:
            values[name] = None if value is None else fields[name].read(value)
        except ValueError as error:
            wrong = error.item if isinstance(error, BadItemError) else value
            raise EventError(f"`{name}` {error}, not {_shown(wrong)}.", index, name) from None
    for name in fields:
        if fields[name].is_required and values.get(name) is None:
            raise EventError(f"`{kind}` needs `{name}`, an account's id.", index, name)

    del values["type"]
    user, at, name = values.pop("user"), values.pop("at", None), values.pop("id", None)
    other = values.pop("other", user)
    if user == other and kind != "user" and kind not in ENGAGEMENT:
        raise EventError(f"`user` and `other` are both {_shown(user)}. Name two accounts.", index, "other")
    if kind == "user" and name == user:
        name = None  # a row of `users`, whose later versions are no retries
    # Hashed with the type and accounts, because a site's follows and blocks may well number their rows alike.
    digest = name and hashlib.sha256(f"{kind}\0{user}\0{other}\0{name}".encode()).hexdigest()[:32]
    return Event(kind, user, other, at or now, values, at is not None, digest)


def _shown(value: object) -> str:
    if isinstance(value, str):
        return repr(value if len(value) <= 40 else value[:37] + "...")
    if isinstance(value, Mapping | list):
        return "a list" if isinstance(value, list) else "an object"
    return "such a number" if isinstance(value, int) and abs(value) > 10**40 else repr(value)[:40]
