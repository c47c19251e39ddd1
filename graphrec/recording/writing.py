"""Writes the difference between the rows that a unit of work read and those it now holds."""

from collections import defaultdict

import pyarrow as pa

from graphrec.recording.unit_of_work import UnitOfWork
from graphrec.store import records, stale_suggestions
from graphrec.store.base import Cells, Transaction
from graphrec.store.derived_links import insertion
from graphrec.tables import TABLES, utc_now


def write(transaction: Transaction, unit: UnitOfWork) -> None:
    """A row is changed by deleting and adding it."""
    records.apply_domain_blocks(transaction, unit.accounts.arrivals, unit.ties)
    gone, new = _differences(unit)
    gone["history"], new["history"] = (list[Cells](each) for each in unit.changed_history())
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
    transaction.insert(new)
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
