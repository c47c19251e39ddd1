"""The dated record of what events and loads said. Dates decide between them, not the order of arrival."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

import pyarrow as pa

from graphrec.store.base import Reader
from graphrec.tables import LASTING, TABLES, TEXT, TIES, utc_now

TICK = timedelta(microseconds=1)
ACCOUNT = "account"
"""The kind of an entry that says that an account exists, or that a sync removed it."""
EDIT = "edit"
"""The kind of the entry for an account's last edit of its profile."""
CLICK = "click"
ACTS = (*TIES, "interactions", EDIT)
"""The kinds of events that show their user to be active."""
_HISTORY = TABLES["history"]


@dataclass(frozen=True)
class AsOf:
    """When a load's data was true. It overrules only the events from before then."""

    at: datetime
    is_exact: bool = False
    """Whether the data includes everything before `at`, so that older events can be ignored."""
    is_given: bool = False
    """Whether the user gave it."""

    @classmethod
    def assumed(cls) -> "AsOf":
        return cls(utc_now() - timedelta(days=1))


class HistoryEntry(NamedTuple):
    """A row of `history`."""

    user: str
    target: str
    """The user again, in an entry about the account itself."""
    kind: str
    """A table of ties, `interactions`, `user_tags`, a field of `users`, `ACCOUNT`, `EDIT` or `CLICK`."""
    at: datetime | None
    """None is before all dates."""
    holds: bool = True
    """Whether the tie or account exists from then on. For a flag, its value."""
    loaded: bool = False
    """Whether a load made it. Any later load overrules such an entry; only newer data overrules an event."""
    key: str | None = None
    """A follow's key, an interaction's kind, or a click's label.

    For an account, the fields that a load gave, or the opt-outs that it had when a sync removed it.
    For `user_tags`, digests of those that a load gave.
    """
    since: datetime | None = None
    """The date of the tie, or of the unfollow that the end of a follow leaves."""
    number: int | None = None
    """The sum of the events behind an interaction, or a click's position."""

    @property
    def time(self) -> datetime:
        return self.at or datetime.min

    @property
    def identity(self) -> tuple[object, ...]:
        return self[: len(_HISTORY.identity)]

    @property
    def present(self) -> tuple[str, ...]:
        """The accounts that this event proves to exist. A removed one can still be blocked or clicked."""
        if self.kind == CLICK:
            return ()
        return (self.user,) if self.kind in LASTING else (self.user, self.target)


def entries(rows: pa.Table) -> list[HistoryEntry]:
    return list(map(HistoryEntry, *(rows[name].to_pylist() for name in _HISTORY.columns)))


def as_rows(found: set[HistoryEntry] | list[HistoryEntry]) -> pa.Table:
    return pa.Table.from_pylist([entry._asdict() for entry in found], _HISTORY.schema)


def own(reader: Reader, accounts: list[str]) -> list[HistoryEntry]:
    """The entries about these accounts themselves."""
    return entries(reader.read_by_id("history/own", _HISTORY.columns, pa.array(accounts, TEXT)))


def incoming(reader: Reader, accounts: pa.Array) -> pa.Table:
    return reader.read_by_id("history/incoming", _HISTORY.columns, accounts)


def events_since(reader: Reader, moment: datetime) -> list[HistoryEntry]:
    return entries(reader.read("history/since", _HISTORY.columns, since=moment))
