"""From what a site sends to checked events. Nothing here touches the store."""

import hashlib
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice
from numbers import Integral, Real
from typing import Any

from graphrec.errors import EventError
from graphrec.options import EVENT_TYPES, MAX_EVENTS
from graphrec.store.history import TICK
from graphrec.tables import COUNT, FLAG, MAX_ID_LENGTH, TABLES, TEXT, TIME, utc_now
from graphrec.text.ids import canonical

MAX_TEXT = 100_000
MAX_NAME = 100
MAX_NUMBER = 10**12
CLOCK_LEAD = timedelta(days=1)
EPOCH = datetime(1970, 1, 1)
WATCHING = ("interaction", "shown", "click")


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
    """Whether `at` may lose against a later date that is stored."""
    id: str | None = None
    """A digest of the site's id, which may be personal."""


class _Clock:
    """Gives no moment twice, so that events without a date keep their order and stay apart."""

    def __init__(self) -> None:
        self._turn, self._next = threading.Lock(), datetime.min

    def reserve(self, ticks: int) -> datetime:
        with self._turn:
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
    """A date that was only assumed must not overrule what comes after it in the call."""
    assumed = set()
    for event in events:
        if event.type not in WATCHING:
            subject = (event.type.removeprefix("un"), event.user, event.other)
            if not event.dated:
                assumed.add(subject)
            event.dated = subject not in assumed


def _event(record: Any, index: int, now: datetime) -> Event:
    if not isinstance(record, Mapping):
        raise EventError(f"{_shown(record)} is no object with a `type` and a `user`.", index)
    kind = record.get("type")
    if not isinstance(kind, str) or kind not in _FIELDS:
        cause = "`type` is missing" if kind is None else f"`type` {_shown(kind)} is unknown"
        raise EventError(f"{cause}. Choose from: {', '.join(EVENT_TYPES)}.", index, "type")
    fields = _FIELDS[kind]
    values: dict[str, Any] = {}
    for name, value in record.items():
        if name not in fields:
            cause = f"`{kind}` has no field {_shown(name)}. It takes: {', '.join(fields)}."
            raise EventError(cause, index, str(name)[:MAX_NAME].encode(errors="replace").decode())
        try:
            values[name] = None if value is None else fields[name](value)
        except ValueError as error:
            raise EventError(f"`{name}` {error}, not {_shown(value)}.", index, name) from None
    for name in ("user",) if kind == "user" else ("user", "other"):
        if values.get(name) is None:
            raise EventError(f"`{kind}` needs `{name}`, an account's id.", index, name)

    del values["type"]
    user, at, name = values.pop("user"), values.pop("at", None), values.pop("id", None)
    other = values.pop("other", user)
    if user == other and kind != "user" and kind not in WATCHING:
        raise EventError(f"`user` and `other` are both {_shown(user)}. Name two accounts.", index, "other")
    if kind == "user" and name == user:
        name = None  # a row of `users`, whose later versions are no retries
    # Scoped, because a site's follows and blocks may well number their rows alike.
    digest = name and hashlib.sha256(f"{kind}\0{user}\0{other}\0{name}".encode()).hexdigest()[:32]
    return Event(kind, user, other, at or now, values, at is not None, digest)


def _shown(value: object) -> str:
    if isinstance(value, str):
        return repr(value if len(value) <= 40 else value[:37] + "...")
    if isinstance(value, Mapping | list):
        return "a list" if isinstance(value, list) else "an object"
    return "such a number" if isinstance(value, int) and abs(value) > 10**40 else repr(value)[:40]


def _text(limit: int) -> Callable[[Any], str | None]:
    def read(value: Any) -> str | None:
        if not isinstance(value, str) or len(value) > limit:
            raise ValueError(f"must be text of up to {limit:,} characters")
        if "\0" in value:
            raise ValueError("must be text without a NUL")
        # JSON can spell half an emoji, as a site that cuts a bio short does. UTF-8 cannot hold it.
        whole = (
            value if value.isascii() else value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        )
        return whole or None

    return read


def account_id(value: Any) -> str:
    is_text = isinstance(value, str) and len(value) <= MAX_TEXT and "\0" not in value
    if is_text and (value.isascii() or value.encode(errors="replace").decode() == value):
        spelt = canonical(value)
        if spelt.strip() and len(spelt) <= MAX_ID_LENGTH:
            return spelt
    if isinstance(value, Integral) and not isinstance(value, bool) and abs(int(value)) < 10**100:
        return str(value)
    raise ValueError(f"must be a whole number, or text of 1 to {MAX_ID_LENGTH} characters")


def _number(least: int) -> Callable[[Any], int]:
    def read(value: Any) -> int:
        if isinstance(value, str) and value.isdecimal() and len(value) < 20:
            value = int(value)  # as it comes from a page's `data-` attribute
        is_number = isinstance(value, int | Real) and not isinstance(value, bool)
        if not is_number or not least <= value <= MAX_NUMBER or value % 1:
            raise ValueError(f"must be a whole number from {least} to {MAX_NUMBER:,}")
        return int(value)

    return read


def _flag(value: Any) -> bool:
    if not isinstance(value, int) or value not in (0, 1):
        raise ValueError("must be true or false")
    return bool(value)


def moment(value: Any) -> datetime:
    try:
        if isinstance(value, str) and value.isdecimal() and len(value) in (10, 13):
            value = int(value)  # `fromisoformat` would take 1701011200000 for the year 1701
        if isinstance(value, str):
            value = datetime.fromisoformat(value)
        elif isinstance(value, int | float) and value >= 10**8:  # seconds until 2128, milliseconds from 1973
            value = EPOCH + timedelta(
                seconds=value if value < 5e9 else value / 1000 if value >= 1e11 else 1e20
            )
        found: datetime = value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
        is_past = found <= utc_now() + CLOCK_LEAD
    except (ValueError, OverflowError, AttributeError, TypeError):
        raise ValueError("must be a time such as 2026-03-01T09:30:00Z, or seconds since 1970") from None
    if not is_past:
        raise ValueError("must be at most a day ahead of this machine's clock")
    return found


def _profile() -> dict[str, Callable[[Any], Any]]:
    users = TABLES["users"]
    by_type = {TEXT: _text(MAX_TEXT), COUNT: _number(0), FLAG: _flag, TIME: moment}
    return {name: by_type[users.columns[name]] for name in users.values} | {"handle": _text(MAX_ID_LENGTH)}


_ALWAYS: dict[str, Callable[[Any], Any]] = {"type": str, "user": account_id, "id": account_id, "at": moment}
_BETWEEN = _ALWAYS | {"other": account_id}
_PLACED = _BETWEEN | {"position": _number(0), "label": _text(MAX_NAME)}
_FIELDS = dict.fromkeys(EVENT_TYPES, _BETWEEN) | {
    "user": _ALWAYS | _profile(),
    "interaction": _BETWEEN | {"kind": _text(MAX_NAME), "count": _number(1)},
    "shown": _PLACED | {"clicked": _flag},
    "click": _PLACED,
}
