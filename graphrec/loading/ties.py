"""A load's ties, put through the same rules as events.

Most rows meet no other tie and no history, and are written in bulk. The `contested` pairs are replayed.
Call `settle` when the tables of ties and `history` are compared.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.loading.history_entries import stage_history
from graphrec.loading.staging import Staging
from graphrec.loading.tie_claims import find_contested, is_contested, stage_claims
from graphrec.store import derived_links, history
from graphrec.store.base import Reader, Write
from graphrec.store.history import AsOf, HistoryEntry
from graphrec.store.ties import Link, LinkGroup, Tie, Ties, entry_for, group_of, link_of
from graphrec.tables import TABLES, TEXT, TIES, as_arrow


def settle(
    s: Staging,
    store: Reader | None,
    as_of: AsOf,
    synced: set[str],
    newer_events: set[HistoryEntry],
    compare: Callable[[str], None],
) -> tuple[int, int]:
    """Returns how many of the load's changes lost to a newer event, and how many to another tie.

    `compare` adds a table to the load.
    """
    keeps_claims = as_of.is_given and not synced
    stage_claims(s, as_of, leaves_unfollows="unfollows" not in synced)
    # Comparing rows cannot tell what a sync says of a pair that a newer event has changed, so replay those.
    overtaken = [each for each in newer_events if each.kind in TIES and synced and as_of.is_exact]
    find_contested(s, store, keeps_claims, history.as_rows(overtaken))
    if not s.count("contested"):
        return 0, 0
    for name in {*TIES, "history"} - s.present:
        compare(name)
    people = s.column("SELECT a FROM contested UNION SELECT b FROM contested")

    def rows(name: str) -> pa.Table:
        if store is None or name in synced:
            return s.table(f"FROM {name}_old WHERE {is_contested(name)}")
        s.keep("held", store.rows(name, people))
        return s.table(f"FROM held WHERE {is_contested(name)}")

    ties = _ties(rows)
    stored = dict(ties.rows)
    claims = history.entries(s.table(f"SELECT * EXCLUDE differs FROM claims WHERE {is_contested()}"))
    imported = history.entries(s.table(f"FROM history_added WHERE kind IN {TIES} AND {is_contested()}"))
    accounted_for = {*map(link_of, claims), *stored}
    absent = {link for group in _by_group(overtaken) for link in group if link[0] in synced} - accounted_for
    claims += (entry_for(link, None, as_of.at, loaded=True) for link in absent)
    groups = {group: list[HistoryEntry]() for group in _by_group(imported)} | _by_group(claims)
    for group in groups:
        ties.completed_history(group)
    ties.import_history(imported)
    newer = set()
    for group, said in groups.items():
        ties.load(group, said, keeps_claims)
        if not keeps_claims and not imported:
            ties.drop_history(group)
        if ties.has_event_since(group, as_of.at):
            newer.add(group)
    _restage(s, ties, {*map(link_of, claims)})
    lost = [
        group_of(link) in newer
        for claim in claims
        if (link := link_of(claim)) and stored.get(link) != _tie(claim) != ties.rows.get(link)
    ]
    return sum(lost), len(lost) - sum(lost)


def after_events(
    claims: Path, known: set[HistoryEntry], as_of: datetime, reader: Reader, _: object
) -> list[Write]:
    """The last write of a load: it replays the pairs that events have changed while it ran."""
    import pyarrow.parquet as pq  # slow to import, and most loads meet no event

    fresh = [each for each in history.events_since(reader, as_of) if each.kind in TIES and each not in known]
    groups = {group_of(link_of(each)) for each in fresh}
    people = pa.array({person for each in fresh for person in (each.user, each.target)}, TEXT)
    near = pq.read_table(claims, filters=pc.field("user").isin(people) & pc.field("target").isin(people))
    said = {group: own for group, own in _by_group(history.entries(near)).items() if group in groups}
    people = pa.array({person for group in said for person in group[0][1:]}, TEXT)
    ties = _ties(lambda name: reader.rows(name, people))
    for group, own in said.items():
        ties.load(group, own)
    return [write for write in _writes(ties) if len(write)]


def _ties(rows: Callable[[str], pa.Table]) -> Ties:
    held = {
        (name, user, target): Tie(*values)
        for name in TIES
        for user, target, *values in zip(*rows(name).to_pydict().values(), strict=True)
    }
    return Ties(held, history.entries(rows("history")))


def _by_group(claims: Iterable[HistoryEntry]) -> dict[LinkGroup, list[HistoryEntry]]:
    groups = defaultdict(list)
    for claim in claims:
        groups[group_of(link_of(claim))].append(claim)
    return groups


def _tie(claim: HistoryEntry) -> Tie | None:
    return Tie(claim.since, claim.key) if claim.holds else None


def _as_table(name: str, rows: Iterable[tuple[Link, Tie | None]]) -> pa.Table:
    cells = [(*link[1:], *tie) for link, tie in rows if link[0] == name and tie]
    return as_arrow(name, **{c: [row[at] for row in cells] for at, c in enumerate(TABLES[name].columns)})


def _restage(s: Staging, ties: Ties, claimed: set[Link]) -> None:
    """For the contested pairs, replaces the comparison's result with that of the replay."""
    changes = list(ties.changed_rows())
    same = [(link, ties.rows.get(link)) for link in claimed - {link for link, _, _ in changes}]
    added = [(link, new) for link, old, new in changes if not old]
    changed = [(link, new) for link, old, new in changes if old]
    removed = [(link, old) for link, old, new in changes if not new]
    for name in TIES:
        for part in ("new", "changed", "removed"):
            s.delete(f"{name}_{part} WHERE {is_contested(name)}")
        s.run(f"INSERT INTO {name}_new SELECT *, true FROM found", found=_as_table(name, added))
        s.run(f"INSERT INTO {name}_new SELECT *, false FROM found", found=_as_table(name, changed + same))
        s.run(f"INSERT INTO {name}_changed FROM found", found=_as_table(name, changed))
        s.run(f"INSERT INTO {name}_removed FROM found", found=_as_table(name, removed))
    s.delete(f"history_new WHERE is_new AND kind IN {TIES} AND {is_contested()}")
    stage_history(s, *ties.changed_history())


def _writes(ties: Ties) -> Iterator[Write]:
    changes = list(ties.changed_rows())
    for name in TIES:
        yield Write((f"{name}/delete",), _as_table(name, ((link, old) for link, old, _ in changes)))
        yield derived_links.insertion(name, _as_table(name, ((link, new) for link, _, new in changes)))
    gone, new = ties.changed_history()
    yield Write(("history/delete",), history.as_rows(gone))
    yield derived_links.insertion("history", history.as_rows(new))
