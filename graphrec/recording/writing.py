"""Writes the difference between what a ledger found and what it now holds."""

from collections import defaultdict

import pyarrow as pa

from graphrec.recording.unit_of_work import UnitOfWork
from graphrec.store import records, stale_suggestions
from graphrec.store.base import Cells, Transaction
from graphrec.store.derived_links import adding
from graphrec.tables import TABLES, utc_now


def write(transaction: Transaction, ledger: UnitOfWork) -> None:
    """A row is changed by deleting and adding it."""
    records.block_newcomers(transaction, ledger.accounts.arrivals, ledger.ties)
    gone, new = _differences(ledger)
    gone["history"], new["history"] = (list[Cells](each) for each in ledger.changed_history())
    now = utc_now()
    new["event_ids"] = [(name, now) for name in ledger.event_ids - ledger.before.event_ids]
    for each in ledger.accounts.writes():
        transaction.write(each)
    if ledger.before.suggested:
        offered = pa.Table.from_pylist(ledger.before.suggested, pa.schema(stale_suggestions.NAMING))
        stale = offered.filter(stale_suggestions.is_stale(offered, stale_suggestions.bars_after(ledger.ties)))
        transaction.write(stale_suggestions.deletion(stale))
    transaction.delete(gone)
    transaction.insert(new)
    if ledger.restored:
        restored = pa.Table.from_pylist(ledger.restored, TABLES["suggested"].schema)
        transaction.write(adding("suggested", stale_suggestions.allowed(transaction, restored)))


def _differences(ledger: UnitOfWork) -> tuple[dict[str, list[Cells]], dict[str, list[Cells]]]:
    gone: dict[str, list[Cells]] = defaultdict(list)
    new: dict[str, list[Cells]] = defaultdict(list)
    for (table, a, b), *versions in ledger.ties.changed_rows():
        for rows, tie in zip((gone, new), versions, strict=True):
            rows[table] += [(a, b, *tie)] if tie else []
    for pair, shown in ledger.impressions.items():
        before = ledger.before.impressions.get(pair, {}).items()
        gone["impressions"] += [(*pair, *place) for place, _ in before - shown.items()]
        new["impressions"] += [(*pair, *place, clicked) for place, clicked in shown.items() - before]
    for which, values in ledger.interactions.items() - ledger.before.interactions.items():
        gone["interactions"] += [which] if which in ledger.before.interactions else []
        new["interactions"].append((*which, *values))
    return gone, new
