"""A user's follow, unfollow or dismissal on a page, and its exact undo."""

import base64
import json
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import pyarrow as pa

from graphrec.errors import ConflictError, OptionError, UnknownUserError
from graphrec.recording.event_fields import account_id
from graphrec.recording.events import Event, clock
from graphrec.recording.unit_of_work import UnitOfWork
from graphrec.results import Feedback
from graphrec.store.consent import is_unavailable
from graphrec.store.ties import Tie, entry_for
from graphrec.tables import TABLES, UNCONFIRMED

ACTIONS = ("follow", "unfollow", "dismiss")
MAX_TOKEN = 20_000
_TOUCHED = ("follows", "requests", "unfollows", "dismissals")
_SUGGESTED = TABLES["suggested"]


def event_for(action: str, user: str, other: str) -> Event:
    return Event(action, user, other, clock.reserve(1), {})


def decide(unit: UnitOfWork, event: Event, **values: object) -> bool:
    """Unlike a site's event, which reports a fact, this can be refused. Says if anything changed."""
    a, b, ties = event.user, event.other, unit.ties.rows
    if {a, b} & unit.before.absent:
        raise UnknownUserError("One of the two accounts has just been removed.")
    link = ("follows" if event.type.endswith("follow") else "dismissals", a, b)
    had = link in ties
    if event.type == "follow" and not had and unit.are_blocked(a, b):
        if ("blocks", a, b) in ties:
            raise OptionError("You have blocked this account. Unblock it first.")
        raise _unavailable()
    if had or event.type != "unfollow":
        unit.record([replace(event, values=values)])
    return had != (link in ties)


def apply_with_receipt(unit: UnitOfWork, event: Event) -> Feedback:
    a, b, ties = event.user, event.other, unit.ties.rows
    before = {table: ties.get((table, a, b)) for table in _TOUCHED}
    if event.type == "follow":
        if before["follows"]:
            return Feedback(False, None)
        # Unavailable accounts are refused too, or a refusal would reveal a block.
        if ("blocks", a, b) not in ties and any(map(is_unavailable, unit.fetch("users", [b]))):
            raise _unavailable()
    if not decide(unit, event, key=UNCONFIRMED if event.type == "follow" else None):
        return Feedback(False, None)
    changes = {t: (old, ties.get((t, a, b))) for t, old in before.items() if old != ties.get((t, a, b))}
    offered = unit.fetch("suggested", [a]) if unit.before.suggested else []
    suggestion = next((row for row in offered if row["suggestion"] == b), None)
    return Feedback(True, Receipt(a, b, changes, suggestion).token())


@dataclass(frozen=True)
class Receipt:
    """Holds all that an undo needs, so that the server keeps nothing and can restart in between."""

    user: str
    other: str
    changes: dict[str, tuple[Tie | None, Tie | None]]
    """For each table, the pair's row before and after."""
    suggestion: dict[str, Any] | None
    """The stored suggestion that the feedback deleted."""

    def token(self) -> str:
        parts = [self.user, self.other, self.changes, self.suggestion]
        return base64.urlsafe_b64encode(json.dumps(parts, default=datetime.isoformat).encode()).decode()

    @classmethod
    def of(cls, token: str) -> "Receipt":
        try:
            user, other, changes, row = json.loads(base64.urlsafe_b64decode(token[:MAX_TOKEN]))
            user, other = account_id(user), account_id(other)
            ties = {table: (_tie(old), _tie(new)) for table, (old, new) in changes.items()}
            if row is not None:
                row = pa.Table.from_pylist([row | {"user": user, "suggestion": other}], _SUGGESTED.schema)
                [row] = row.to_pylist()
            if user != other and ties and set(ties) <= set(_TOUCHED):
                return cls(user, other, ties, row)
        except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
            pass
        raise OptionError("This is not the `undo` that a piece of feedback gave.")

    def undo(self, unit: UnitOfWork) -> bool:
        a, b, ties = self.user, self.other, unit.ties.rows
        held = [ties.get((table, a, b)) for table in self.changes]
        before, after = map(list, zip(*self.changes.values(), strict=True))
        if held == before:
            return False
        refollows = self.changes.get("follows", (None,))[0] is not None
        if held != after or {a, b} & unit.before.absent or (refollows and unit.are_blocked(a, b)):
            raise ConflictError("This cannot be undone, because it has changed since.")
        for table in (table for table in _TOUCHED if table in self.changes):
            if ties.get(link := (table, a, b)) != (tie := self.changes[table][0]):
                unit.ties.record(entry_for(link, tie, clock.reserve(1)), dated=False, syncs={})
        if self.suggestion and not self._is_replaced(unit, self.suggestion):
            unit.restored.append(self.suggestion)
        return True

    def _is_replaced(self, unit: UnitOfWork, row: dict[str, Any]) -> bool:
        offered = (*unit.fetch("suggested", [self.user]), *unit.restored)
        return any(each["rank"] == row["rank"] or each["suggestion"] == self.other for each in offered)


def _tie(cells: Any) -> Tie | None:
    if cells is None:
        return None
    at, key = cells
    return Tie(
        None if at is None else datetime.fromisoformat(at).replace(tzinfo=None),
        pa.scalar(key, pa.string()).as_py(),
    )


def _unavailable() -> UnknownUserError:
    return UnknownUserError("This account is not available as a suggestion.")
