"""Impressions are personal data, and event ids and the change log are of brief use. Old ones are deleted."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime, time, timedelta

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.options import IMPRESSION_DAYS
from graphrec.store import Store, change_log
from graphrec.tables import COUNT, TIME, Batch, Rows, utc_now

EVENT_ID_DAYS = 7
ROWS_PER_WRITE = 10_000
_KEPT_DAYS = {
    "impressions": IMPRESSION_DAYS,
    "history": IMPRESSION_DAYS,
    "event_ids": EVENT_ID_DAYS,
    "change_log": change_log.KEPT_DAYS,
}
"""Of `history`, only the clicks expire."""


def midnight(days_ago: int) -> datetime:
    """Whole days expire together, so that at most one run a day has anything to delete."""
    return datetime.combine(utc_now().date() - timedelta(days_ago), time())


def with_dated_impressions(batches: Iterable[Batch], store: Store) -> Iterator[Batch]:
    """An undated impression would never expire, so it gets the time at which it was first loaded."""
    now = utc_now()
    for batch in batches:
        if isinstance(batch, Rows) and batch.table == "impressions":
            yield replace(batch, data=_dated(batch.data, store, now))
        else:
            yield batch


def _dated(rows: pa.Table, store: Store, now: datetime) -> pa.Table:
    if "at" not in rows.column_names:
        rows = rows.append_column("at", pa.nulls(len(rows), TIME))
    if not rows["at"].null_count:
        return rows
    known = {}
    if store.marker():
        users = pc.unique(rows["user"].filter(pc.is_null(rows["at"]))).drop_null()
        held = store.rows("impressions", users).sort_by("at")
        known = dict(zip(_places(held), held["at"].to_pylist(), strict=True))
    assumed = pa.array((known.get(place) or now for place in _places(rows)), TIME)
    return rows.set_column(rows.column_names.index("at"), "at", pc.coalesce(rows["at"], assumed))


def _places(rows: pa.Table) -> Iterator[tuple[object, ...]]:
    columns = (
        rows[name].to_pylist() if name in rows.column_names else [None] * len(rows)
        for name in ("user", "target", "position", "label")
    )
    return zip(*columns, strict=True)


def expire(store: Store) -> int:
    """Returns the number of impressions deleted."""
    deleted: dict[str, int] = {}
    for name, days in _KEPT_DAYS.items():
        before = midnight(days)
        due = store.read(f"expiry/count_{name}", {"total": COUNT}, before=before)["total"]
        deleted[name] = due[0].as_py()
        # Each write copies an embedded store, while in Neo4j a large one would hold up events.
        limit = max(deleted[name], 1) if store.is_atomic else ROWS_PER_WRITE
        for _ in range(0, deleted[name], limit):
            store.record(lambda tx: tx.run(f"expiry/{name}", before=before, limit=limit))  # noqa: B023
    return deleted["impressions"]
