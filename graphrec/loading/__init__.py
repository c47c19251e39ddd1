"""From tables to the store: stage everything, compare it with what is stored, write the difference."""

from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import replace

from graphrec.errors import InputError
from graphrec.loading.merge import Merge
from graphrec.loading.staging import Staging, staged
from graphrec.loading.summary import Summary
from graphrec.loading.writes import plan
from graphrec.progress import SILENT, Progress
from graphrec.store import Store
from graphrec.store.base import Change, Marker
from graphrec.tables import TABLES, Batch, Rows

Confirm = bool | Callable[[str], bool]


def write(
    store: Store,
    batches: Iterable[Batch],
    progress: Progress,
    *,
    sync: bool = False,
    dry_run: bool = False,
    confirm: Confirm = False,
    keeps_revision: bool = False,
) -> Summary:
    """Merges batches into the store.

    `confirm` allows a sync to delete much, or is asked; without `sync`, True accepts what an interrupted
    load has left. `keeps_revision` is for what is read live anyway, or never: feedback and suggestions.
    """
    with staged(batches) as staging, nullcontext() if dry_run else store.writing():
        before = store.marker()
        stored = store if before else None
        marker = before or Marker.new()
        own = () if store.is_atomic or dry_run else staging.digests(sync)
        accepts = confirm is True and not sync and not keeps_revision
        owed = _still_unfinished(marker, own, staging, sync)
        if "tweets" in marker.unfinished_tables:
            staging.declare("tweets")
        with progress.step("Comparing with the store"):
            merge = Merge(staging, stored, sync, rechecks_suggestions=keeps_revision)
            summary = merge.run()
        if dry_run:
            return summary
        if sync:
            _check_deletions(summary, confirm)
        if before and not summary.changes_anything and not marker.unfinished:
            return summary
        with progress.step("Preparing"):
            writes = plan(staging, stored, marker.unfinished_tables if marker.loading else [])
        staging.db.close()  # frees its memory for the engine
        during = replace(marker, unfinished=tuple(sorted({*marker.unfinished, *own})))
        after = replace(marker if keeps_revision else Marker.new(), unfinished=() if accepts else owed)
        with progress.step("Writing", sum(map(len, writes))) as advance:
            store.apply(Change(writes, during, after, _copy if merge.forgets else None), advance)
        if after.unfinished:
            progress.notice(store.interruption(after))
        elif owed:
            progress.notice("What an earlier, interrupted load had left is accepted as it is.")
        return summary


def _copy(origin: Store, destination: Store) -> None:
    write(destination, (Rows(name, origin.rows(name)) for name in TABLES), SILENT)


def _still_unfinished(marker: Marker, own: tuple[str, ...], staging: Staging, sync: bool) -> tuple[str, ...]:
    """A half-written table is made good by the same rows again, or by a sync."""
    synced = tuple(f"{table}:" for table in staging.supplied if sync)
    return tuple(entry for entry in marker.unfinished if entry not in own and not entry.startswith(synced))


def _check_deletions(summary: Summary, confirm: Confirm) -> None:
    much = [f"{change.removed:,} {name}" for name, change in summary.tables.items() if change.removes_much]
    question = f"This sync would delete {' and '.join(much)}"
    if much and not (confirm(question) if callable(confirm) else confirm):
        raise InputError(f"{question}, so nothing was changed. If that is right, pass --yes.")
