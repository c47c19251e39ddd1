"""The rules for ties (follows, requests, unfollows and exclusions), for events and loads alike.

Two accounts' rows are their history replayed in order of date, so a late event needs no special case.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import NamedTuple

from graphrec.store.history import TICK, HistoryEntry
from graphrec.tables import LASTING, TIES, UNCONFIRMED

Link = tuple[str, str, str]
"""Names one tie: its table, its user and its target."""
LinkGroup = tuple[Link, ...]
"""The links between two accounts that can end each other, in the order of `TIES`."""
EXCLUDES = (
    ("blocks", "follows", False),
    ("blocks", "follows", True),
    ("blocks", "requests", False),
    ("blocks", "requests", True),
    ("follows", "requests", False),
)
"""A tie from A to B in the first table ends and prevents one in the second: from B to A if true."""
KEPT_ENTRIES = 50
"""History entries kept for each group. An older event may be ignored, unless it begins an exclusion."""
PERSONAL = tuple(table for table in LASTING if table != "blocks")
"""Ties that bear on no other tie, and only on their own user's suggestions."""
_SAME_DATE_ORDER = (
    *((table, False) for table in (*LASTING, "requests", "unfollows")),
    *(("requests", True), ("follows", True), ("follows", False), ("unfollows", True)),
    *((table, True) for table in LASTING),
)
"""The order of events with equal dates. Those that prevent a suggestion come last, and so win."""


class Tie(NamedTuple):
    at: datetime | None
    key: str | None = None


def replay(history: Iterable[HistoryEntry]) -> dict[Link, Tie]:
    ties: dict[Link, Tie] = {}
    for entry in sorted(history, key=_order):
        (_begin if entry.holds else _end)(ties, entry)
    return ties


def is_excluded(ties: Mapping[Link, Tie], link: Link) -> bool:
    table, a, b = link
    return any(_link(first, a, b, back) in ties for first, second, back in EXCLUDES if second == table)


def _begin(ties: dict[Link, Tie], entry: HistoryEntry) -> None:
    table, a, b = link = link_of(entry)
    if is_excluded(ties, link):
        return
    was = ties.get(link, Tie(None))
    keys = [entry.key, was.key] if link in ties else [entry.key]
    real = [key for key in keys if key != UNCONFIRMED] or [UNCONFIRMED]
    ties[link] = Tie(entry.since or was.at, real[0] or real[-1])
    for first, second, back in EXCLUDES:
        if first == table:  # nobody chose to unfollow, so no unfollow is kept
            ties.pop(_link(second, a, b, back), None)
    if table == "follows":
        ties.pop(("unfollows", a, b), None)


def _end(ties: dict[Link, Tie], entry: HistoryEntry) -> None:
    table, a, b = link = link_of(entry)
    was = ties.pop(link, None)
    if table == "follows":
        if not entry.loaded:
            ties.pop(("requests", a, b), None)
        if entry.since and (was or not entry.loaded):  # a load can only tell that a follow has gone
            ties["unfollows", a, b] = Tie(entry.since)


def _order(entry: HistoryEntry) -> tuple[object, ...]:
    """By date. With equal dates, a load comes before the events."""
    rank = TIES.index(entry.kind) if entry.loaded else _SAME_DATE_ORDER.index((entry.kind, entry.holds))
    return entry.time, not entry.loaded, rank, entry.holds, entry.key or ""


def _link(table: str, a: str, b: str, back: bool) -> Link:
    return (table, b, a) if back else (table, a, b)


def link_of(entry: HistoryEntry) -> Link:
    return entry.kind, entry.user, entry.target


def group_of(link: Link) -> LinkGroup:
    table, a, b = link
    if table in PERSONAL:
        return (link,)
    a, b = sorted((a, b))
    return tuple(_link(each, a, b, back) for each in TIES if each not in PERSONAL for back in (False, True))


def entry_for(link: Link, tie: Tie | None, at: datetime | None, loaded: bool = False) -> HistoryEntry:
    """An entry that says that from `at` on the link has this row, or none."""
    table, a, b = link
    since, key = tie or Tie(None)
    return HistoryEntry(a, b, table, at, tie is not None, loaded, key, since)


class Ties:
    """The rows and the history of some pairs, while a write changes them."""

    def __init__(self, rows: Mapping[Link, Tie], history: Iterable[HistoryEntry]) -> None:
        self.rows = dict(rows)
        self._stored_rows, self._stored = rows, {entry for entry in history if entry.kind in TIES}
        self._history: dict[LinkGroup, set[HistoryEntry]] = defaultdict(set)
        for entry in self._stored:
            self._history[group_of(link_of(entry))].add(entry)

    def record(self, event: HistoryEntry, dated: bool, syncs: Mapping[str, datetime]) -> None:
        """An event without a date always applies. One older than a sync cannot change what the sync gave."""
        group = group_of(link_of(event))
        history = self.completed_history(group)
        if not dated:
            event = event._replace(at=max(event.time, _after(history)))
            if event.holds and link_of(event) in self.rows:
                event = event._replace(since=None)
        for link in group if dated else ():
            if (synced := syncs.get(link[0])) and event.time < synced:
                covered = {each for each in history if each.loaded or each.time < synced}
                if (settled := replay(covered).get(link)) != replay({*covered, event}).get(link):
                    history.add(entry_for(link, settled, synced, loaded=True))
        history.add(event)
        self._replay(group)

    def load(self, group: LinkGroup, claims: Iterable[HistoryEntry], keeps_claims: bool = False) -> None:
        """Applies a load's claims. One that changes nothing leaves no history, unless `keeps_claims`."""
        history = self._history[group]
        for claim in sorted(claims, key=_order):
            loaded = (each for each in history if each.loaded and link_of(each) == link_of(claim))
            newer = sorted((each for each in loaded if each.time >= claim.time - TICK), key=_order)
            if newer[-1:] == [claim]:
                continue
            history -= {*newer}  # between two loads, the later one wins
            history |= {each._replace(at=claim.time - TICK) for each in newer[-1:]}
            until = _until(history, claim.time)
            if keeps_claims or replay(until | {claim}) != replay(until):
                history.add(claim)
        self._replay(group)

    def drop_history(self, group: LinkGroup) -> None:
        """Drops a group's new history if `completed_history` could rebuild it from the rows."""
        if self._stored.isdisjoint(history := self._history[group]) and all(
            e.loaded and e.holds for e in history
        ):
            history.clear()

    def import_history(self, history: Iterable[HistoryEntry]) -> None:
        """Adds the history of another store, as an export brings it."""
        for entry in history:
            self._history[group_of(link_of(entry))].add(entry)

    def completed_history(self, group: LinkGroup) -> set[HistoryEntry]:
        """The group's history, with an entry added for each row that has none, as most loaded rows do."""
        history = self._history[group]
        replayed = replay(history)
        for link in group:
            tie = self.rows.get(link)
            left = link[0] == "follows" and self.rows.get(("unfollows", *link[1:]))
            if left and not tie and link not in map(link_of, history):  # an earlier follow stays ended
                history.add(entry_for(link, None, left.at, loaded=True))
            # Dated as the row is, if replaying then gives the row. Otherwise after all other entries.
            for at in (tie and tie.at, _after(history)) if replayed.get(link) != tie else ():
                entry = entry_for(link, tie, at, loaded=True)
                is_new = not any(each.identity == entry.identity for each in history)
                if is_new and (rows := replay({*history, entry})).get(link) == tie:
                    history.add(entry)
                    replayed = rows
                    break
        return history

    def has_event_since(self, group: LinkGroup, moment: datetime) -> bool:
        return any(not each.loaded and each.time >= moment for each in self._history[group])

    def changed_rows(self) -> Iterator[tuple[Link, Tie | None, Tie | None]]:
        """Each link that changes, with its old row and its new one."""
        for link in self._stored_rows.keys() | self.rows.keys():
            if (old := self._stored_rows.get(link)) != (new := self.rows.get(link)):
                yield link, old, new

    def changed_history(self) -> tuple[set[HistoryEntry], set[HistoryEntry]]:
        """The entries to delete, and those to add."""
        now = set().union(*self._history.values())
        return self._stored - now, now - self._stored

    def _replay(self, group: LinkGroup) -> None:
        if len(history := self._history[group]) > 2 * KEPT_ENTRIES:
            _compact(history, group)
        for link in group:
            self.rows.pop(link, None)
        self.rows |= replay(history)


def _compact(history: set[HistoryEntry], group: LinkGroup) -> None:
    """Replaces old entries by their result. Each link keeps its last event, so older data still loses."""
    moment = sorted(each.time for each in history)[-KEPT_ENTRIES]
    old = _until(history, moment)
    kept = (each for each in sorted(old, key=_order) if not each.loaded or each.kind in LASTING)
    last = {(link_of(each), each.loaded): each for each in kept}
    ties = replay(old)
    history -= old - {*last.values()}
    # No other tie ends an exclusion, so its last entries suffice, and a late one still decides by its date.
    summed = (link for link in group if link in ties or link[0] not in LASTING)
    history |= {entry_for(link, ties.get(link), moment, loaded=True) for link in summed}


def _until(history: set[HistoryEntry], moment: datetime) -> set[HistoryEntry]:
    """The entries that are replayed before a load of that moment."""
    return {each for each in history if each.time < moment or (each.loaded and each.at == moment)}


def _after(history: set[HistoryEntry]) -> datetime:
    return max((each.time for each in history), default=datetime.min) + TICK
