"""The rules between two accounts, for events and loads alike: their ties are their history, replayed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import NamedTuple

from graphrec.store.history import TICK, HistoryEntry
from graphrec.tables import LASTING, TIES, UNCONFIRMED

Link = tuple[str, str, str]
"""A table, the user and the other."""
Group = tuple[Link, ...]
"""The links that bear on each other, in the order of `TIES`."""
EXCLUDES = (
    ("blocks", "follows", False),
    ("blocks", "follows", True),
    ("blocks", "requests", False),
    ("blocks", "requests", True),
    ("follows", "requests", False),
)
"""A tie of the first table ends one of the second and keeps it out: if true, the one that points back."""
KEPT_ENTRIES = 50
"""Of a group. An event that comes later than so many others may lose against the state they began from."""
PERSONAL = tuple(table for table in LASTING if table != "blocks")
"""Ties that bear on no other tie, and only on their own user's suggestions."""
_AT_ONE_MOMENT = (
    *((table, False) for table in (*LASTING, "requests", "unfollows")),
    *(("requests", True), ("follows", True), ("follows", False), ("unfollows", True)),
    *((table, True) for table in LASTING),
)
"""Of events with one date, those that keep an account from being suggested come last, and so win."""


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
    """At one moment, a load comes before the events."""
    rank = TIES.index(entry.kind) if entry.loaded else _AT_ONE_MOMENT.index((entry.kind, entry.holds))
    return entry.time, not entry.loaded, rank, entry.holds, entry.key or ""


def _link(table: str, a: str, b: str, back: bool) -> Link:
    return (table, b, a) if back else (table, a, b)


def link_of(entry: HistoryEntry) -> Link:
    return entry.kind, entry.user, entry.target


def group_of(link: Link) -> Group:
    table, a, b = link
    if table in PERSONAL:
        return (link,)
    a, b = sorted((a, b))
    return tuple(_link(each, a, b, back) for each in TIES if each not in PERSONAL for back in (False, True))


def entry_for(link: Link, tie: Tie | None, at: datetime | None, loaded: bool = False) -> HistoryEntry:
    """Says that from then on the link has this row, or none."""
    table, a, b = link
    since, key = tie or Tie(None)
    return HistoryEntry(a, b, table, at, tie is not None, loaded, key, since)


class Ties:
    """The rows and the history of some pairs, while a write changes them."""

    def __init__(self, rows: Mapping[Link, Tie], history: Iterable[HistoryEntry]) -> None:
        self.rows = dict(rows)
        self._stored_rows, self._stored = rows, {entry for entry in history if entry.kind in TIES}
        self._history: dict[Group, set[HistoryEntry]] = defaultdict(set)
        for entry in self._stored:
            self._history[group_of(link_of(entry))].add(entry)

    def record(self, event: HistoryEntry, dated: bool, syncs: Mapping[str, datetime]) -> None:
        """An event without a date always applies. One from before a sync leaves what that has settled."""
        group = group_of(link_of(event))
        history = self.explained(group)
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

    def load(self, group: Group, claims: Iterable[HistoryEntry], is_firm: bool = False) -> None:
        """What a load says of a group. It is noted where it changes something, or else if it `is_firm`."""
        history = self._history[group]
        for claim in sorted(claims, key=_order):
            loaded = (each for each in history if each.loaded and link_of(each) == link_of(claim))
            newer = sorted((each for each in loaded if each.time >= claim.time - TICK), key=_order)
            if newer[-1:] == [claim]:
                continue
            history -= {*newer}  # between two loads, the later one wins
            history |= {each._replace(at=claim.time - TICK) for each in newer[-1:]}
            until = _until(history, claim.time)
            if is_firm or replay(until | {claim}) != replay(until):
                history.add(claim)
        self._replay(group)

    def drop_history(self, group: Group) -> None:
        """Where it says no more than the rows, from which `explained` can make it again."""
        if self._stored.isdisjoint(history := self._history[group]) and all(
            e.loaded and e.holds for e in history
        ):
            history.clear()

    def learn(self, history: Iterable[HistoryEntry]) -> None:
        """Adds the history of another store, as an export brings it."""
        for entry in history:
            self._history[group_of(link_of(entry))].add(entry)

    def explained(self, group: Group) -> set[HistoryEntry]:
        """The group's history, completed by the rows that came without any, as most loaded ones do."""
        history = self._history[group]
        replayed = replay(history)
        for link in group:
            tie = self.rows.get(link)
            left = link[0] == "follows" and self.rows.get(("unfollows", *link[1:]))
            if left and not tie and link not in map(link_of, history):  # an earlier follow stays ended
                history.add(entry_for(link, None, left.at, loaded=True))
            # At its own date if that explains it, and else as the latest news.
            for at in (tie and tie.at, _after(history)) if replayed.get(link) != tie else ():
                entry = entry_for(link, tie, at, loaded=True)
                is_new = not any(each.identity == entry.identity for each in history)
                if is_new and (explained := replay({*history, entry})).get(link) == tie:
                    history.add(entry)
                    replayed = explained
                    break
        return history

    def has_event_since(self, group: Group, moment: datetime) -> bool:
        return any(not each.loaded and each.time >= moment for each in self._history[group])

    def changed_rows(self) -> Iterator[tuple[Link, Tie | None, Tie | None]]:
        """Each with what is stored, and what is to be."""
        for link in self._stored_rows.keys() | self.rows.keys():
            if (old := self._stored_rows.get(link)) != (new := self.rows.get(link)):
                yield link, old, new

    def changed_history(self) -> tuple[set[HistoryEntry], set[HistoryEntry]]:
        """The entries that go, and those that come."""
        now = set().union(*self._history.values())
        return self._stored - now, now - self._stored

    def _replay(self, group: Group) -> None:
        if len(history := self._history[group]) > 2 * KEPT_ENTRIES:
            _shorten(history, group)
        for link in group:
            self.rows.pop(link, None)
        self.rows |= replay(history)


def _shorten(history: set[HistoryEntry], group: Group) -> None:
    """Sums up the older entries. Each link keeps its last event, which older data must not overrule."""
    moment = sorted(each.time for each in history)[-KEPT_ENTRIES]
    old = _until(history, moment)
    last = {link_of(each): each for each in sorted(old, key=_order) if not each.loaded}
    ties = replay(old)
    history -= old - {*last.values()}
    history |= {entry_for(link, ties.get(link), moment, loaded=True) for link in group}


def _until(history: set[HistoryEntry], moment: datetime) -> set[HistoryEntry]:
    """All that a load of that moment comes after."""
    return {each for each in history if each.time < moment or (each.loaded and each.at == moment)}


def _after(history: set[HistoryEntry]) -> datetime:
    return max((each.time for each in history), default=datetime.min) + TICK
