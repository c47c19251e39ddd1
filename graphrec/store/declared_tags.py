"""The rules for `user_tags`. An event replaces a user's tags, and a load adds to them or syncs them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime

import pyarrow as pa

from graphrec.store.base import Reader, Write
from graphrec.store.derived_links import insertion
from graphrec.store.history import HistoryEntry
from graphrec.tables import TABLES, TEXT
from graphrec.text.ids import digest

KIND = "user_tags"
"""The kind of their entries in `history`."""
Weights = dict[str, float | None]


def load_entry(user: str, tags: Iterable[str], at: datetime) -> HistoryEntry:
    """Says which tags a load added, so that an older event leaves them. History holds no text."""
    return HistoryEntry(user, user, KIND, at, True, True, " ".join(sorted({*map(_digest, tags)})))


def loaded_in(entry: HistoryEntry) -> set[str]:
    """The digests of the tags, if this is a load's entry."""
    return set((entry.key or "").split()) if entry.kind == KIND else set()


def replaced_since(entries: Iterable[HistoryEntry], as_of: datetime) -> list[str]:
    """The users whose tags a load of that moment must leave alone."""
    return [each.user for each in entries if each.kind == KIND and not each.loaded and each.time >= as_of]


class TagChanges:
    """The tags of a few users, while events replace them."""

    def __init__(self, reader: Reader, users: Collection[str]) -> None:
        self._before: dict[str, Weights] = defaultdict(dict)
        for row in reader.rows("user_tags", pa.array(sorted(users), TEXT)).to_pylist() if users else ():
            self._before[row["user"]][row["tag"]] = row["weight"]
        self._now: dict[str, Weights] = {}

    def replace(self, user: str, tags: list[str], at: datetime, own: Collection[HistoryEntry]) -> None:
        """Unless a newer event is among the user's `own` entries. Tags from newer loads stay."""
        held = self._now.get(user, self._before[user])
        stated = (each.time for each in own if each.kind == KIND and not each.loaded)
        if all((at, _precedence(tags)) > (then, _precedence(held)) for then in stated):
            newer = set().union(*(loaded_in(each) for each in own if each.time > at))
            self._now[user] = dict.fromkeys(tags) | {t: w for t, w in held.items() if _digest(t) in newer}

    def __bool__(self) -> bool:
        return any(tags != self._before[user] for user, tags in self._now.items())

    @property
    def removed(self) -> pa.Table:
        return self._only_in(self._before, self._now)

    @property
    def added(self) -> pa.Table:
        return self._only_in(self._now, self._before)

    def writes(self) -> list[Write]:
        """A row whose weight changes is deleted and added."""
        return [Write(("user_tags/delete",), self.removed), insertion("user_tags", self.added)]

    def _only_in(self, these: dict[str, Weights], those: dict[str, Weights]) -> pa.Table:
        rows = [
            {"user": user, "tag": tag, "weight": weight}
            for user in self._now
            for tag, weight in these[user].items() - those[user].items()
        ]
        return pa.Table.from_pylist(rows, TABLES["user_tags"].schema)


def _digest(tag: str) -> str:
    return digest(tag)[:8]


def _precedence(tags: Collection[str]) -> tuple[bool, list[str]]:
    """Orders two lists with equal dates: the empty one wins."""
    return not tags, sorted(tags)
