"""Writes the difference between the rows that a unit of work read and those it now holds."""

from collections import defaultdict

import pyarrow as pa

from graphrec.recording.unit_of_work import UnitOfWork
from graphrec.store import change_log, records, stale_suggestions
from graphrec.store.base import Cells, Transaction
from graphrec.store.derived_links import insertion
from graphrec.store.history import ACTS, HistoryEntry
from graphrec.tables import TABLES, utc_now


def write(transaction: Transaction, unit: UnitOfWork) -> None:
    """A row is changed by deleting and adding it."""
    records.apply_domain_blocks(transaction, unit.accounts.arrivals, unit.ties)
    gone, new = _differences(unit)
    outdated, said = unit.changed_history()
    gone["history"], new["history"] = list(outdated), list(said)
    now = utc_now()
    new["event_ids"] = [(name, now) for name in unit.event_ids - unit.before.event_ids]
    for each in unit.accounts.writes():
        transaction.write(each)
    if unit.before.suggested:
        offered = pa.Table.from_pylist(unit.before.suggested, pa.schema(stale_suggestions.COLUMNS))
        stale = offered.filter(
            stale_suggestions.is_stale(offered, stale_suggestions.exclusions_after(unit.ties))
        )
        transaction.write(stale_suggestions.deletion(stale))
    transaction.delete(gone)
    number = transaction.log_number
    transaction.insert(new, change_log.entry(_changes(number, unit, said)) if number else None)
    if unit.restored:
        restored = pa.Table.from_pylist(unit.restored, TABLES["suggested"].schema)
        transaction.write(insertion("suggested", stale_suggestions.allowed(transaction, restored)))


def _differences(unit: UnitOfWork) -> tuple[dict[str, list[Cells]], dict[str, list[Cells]]]:
    gone: dict[str, list[Cells]] = defaultdict(list)
    new: dict[str, list[Cells]] = defaultdict(list)
    for (table, a, b), *versions in unit.ties.changed_rows():
        for rows, tie in zip((gone, new), versions, strict=True):
            rows[table] += [(a, b, *tie)] if tie else []
    for pair, shown in unit.impressions.items():
        before = unit.before.impressions.get(pair, {}).items()
        gone["impressions"] += [(*pair, *place) for place, _ in before - shown.items()]
        new["impressions"] += [(*pair, *place, clicked) for place, clicked in shown.items() - before]
    for which, values in unit.interactions.items() - unit.before.interactions.items():
        gone["interactions"] += [which] if which in unit.before.interactions else []
        new["interactions"].append((*which, *values))
    return gone, new


def _changes(number: int, unit: UnitOfWork, said: set[HistoryEntry]) -> change_log.Changes:
    acts = sorted((each.time, each.user) for each in said if each.kind in ACTS and not each.loaded)
    follows = [
        ((a, b), old, new) for (table, a, b), old, new in unit.ties.changed_rows() if table == "follows"
    ]
    added = unit.interactions.keys() - unit.before.interactions.keys()
    return change_log.Changes(
        until=number,
        accounts={row["id"] for row in unit.accounts.changed_rows},
        acts={user: at for at, user in acts},
        follows={pair: new.at for pair, old, new in follows if new and (not old or old.at != new.at)},
        ended={pair for pair, _, new in follows if not new},
        interactions={(each.user, each.target, each.at) for each in added},
    )
