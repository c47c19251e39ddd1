"""From tables to the store: stage everything, compare it with what is stored, write the difference."""

from collections.abc import Callable, Iterable
from contextlib import nullcontext

from graphrec.errors import InputError
from graphrec.loading.merge import Merge
from graphrec.loading.staging import staged
from graphrec.loading.summary import Summary
from graphrec.loading.writes import PRUNE, plan
from graphrec.progress import Progress
from graphrec.store import Store
from graphrec.store.base import Marker
from graphrec.tables import Batch

Confirm = bool | Callable[[str], bool]


def write(
    store: Store,
    batches: Iterable[Batch],
    progress: Progress,
    *,
    sync: bool = False,
    dry_run: bool = False,
    confirm: Confirm = False,
    keeps_index: bool = False,
) -> Summary:
    """Merges batches into the store.

    `confirm` allows a sync to delete much, or is asked. `keeps_index` is for small changes that
    are read live anyway, and that do not count as the rerun of an interrupted load.
    """
    with staged(batches) as staging, nullcontext() if dry_run else store.writing():
        before = store.marker()
        stored = store if before else None
        with progress.step("Comparing with the store"):
            summary = Merge(staging, stored, sync).run()
        if dry_run:
            return summary
        if sync:
            _check_deletions(summary, confirm)
        interrupted = before is not None and before.loading
        if before and not summary.changes_anything and not interrupted:
            return summary
        with progress.step("Preparing"):
            writes = plan(staging, stored)
        staging.db.close()  # frees its memory for the engine
        if interrupted and not keeps_index:
            progress.notice(
                "The last load was interrupted. Unless this is the same load, run that one again too."
            )
            writes.append(PRUNE)
        after = before if before and keeps_index else Marker.new()
        with progress.step("Writing", sum(map(len, writes))) as advance:
            store.apply(writes, after, advance)
        return summary


def _check_deletions(summary: Summary, confirm: Confirm) -> None:
    much = [f"{change.removed:,} {name}" for name, change in summary.tables.items() if change.removes_much]
    question = f"This sync would delete {' and '.join(much)}"
    if much and not (confirm(question) if callable(confirm) else confirm):
        raise InputError(f"{question}, so nothing was changed. If that is right, pass --yes.")
