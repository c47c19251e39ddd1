"""From tables to the store: stage everything, compare it with what is stored, write the difference."""

import shlex
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import replace

from graphrec.errors import InputError, StoreError
from graphrec.loading import log_entry
from graphrec.loading.consent import withdraws_posts
from graphrec.loading.merge import Merge
from graphrec.loading.rules import adoption
from graphrec.loading.staging import Staging, staged
from graphrec.loading.summary import Summary
from graphrec.loading.writes import plan
from graphrec.progress import SILENT, Progress
from graphrec.rules import Rules
from graphrec.store import Store, stale_suggestions
from graphrec.store.base import Change
from graphrec.store.history import AsOf
from graphrec.store.marker import Marker, token
from graphrec.tables import TABLES, Batch, Rows

Confirm = bool | Callable[[str], bool]


def write(
    store: Store,
    batches: Iterable[Batch],
    progress: Progress,
    *,
    sync: bool = False,
    as_of: Callable[[], AsOf] = AsOf.assumed,
    rules: Callable[[], Rules] = Rules,
    dry_run: bool = False,
    confirm: Confirm = False,
    keeps_revision: bool = False,
    demo: bool | None = None,
) -> Summary:
    """Merges batches into the store.

    `as_of` and `rules` are asked when the batches have been read, since those may state them.
    `confirm` allows a sync to delete much or lift privacy, or is asked; without `sync`, True accepts what an
    interrupted load has left. `keeps_revision` is for what no index is built from: stored suggestions.
    `demo` sets or clears the flag that keeps other loads out of the generated network.
    """
    with staged(batches) as staging, nullcontext() if dry_run else store.writing():
        before = store.marker()
        stored = store if before else None
        marker = before or Marker()
        if demo is None and not keeps_revision and staging.present != {"forgotten"}:
            refuse_demo(store)
        own = () if store.is_atomic or dry_run else staging.digests(sync)
        accepts = confirm is True and not sync and not keeps_revision
        owed = _still_unfinished(marker, own, staging, sync)
        if "tweets" in marker.unfinished_tables:
            staging.declare("tweets")
        with progress.step("Comparing with the store"):
            merge = Merge(staging, stored, sync, as_of(), rechecks_suggestions=keeps_revision)
            summary = merge.run()
        if merge.foreign:
            progress.notice(
                f"Nodes that the sync leaves, since graphrec did not make them: {merge.foreign:,}."
            )
        adopted = adoption(marker, rules(), progress)
        if dry_run:
            return summary
        if sync:
            _check_risks(summary, confirm)
        synced = marker.with_syncs(merge.syncs(marker.syncs))
        changes = summary.changes_anything or merge.changes_history or synced != marker or adopted
        # Stored suggestions may have been made under other rules than those that hold after this load.
        may_be_barred = adopted or ("suggested" in staging.supplied and not keeps_revision)
        if before and not changes and not marker.unfinished and demo in (None, marker.demo):
            if may_be_barred:  # this may be the rerun of a load that was killed at its end
                stale_suggestions.delete_barred(store)
            return summary
        with progress.step("Preparing"):
            writes = adopted + plan(merge, marker.unfinished_tables if marker.loading else [])
        # A forgotten person may have been removed earlier, while the engine still holds their bytes.
        forgets = bool(before and "forgotten" in summary.tables and summary.tables["forgotten"].added)
        removes = forgets or staging.count("leaving") or withdraws_posts(staging)
        is_logged = before and 0 < summary.changes <= log_entry.MAX_ROWS
        entry = log_entry.prepare(staging, marker.changes) if is_logged else None
        staging.db.close()  # frees its memory for the engine
        during = replace(
            marker, unfinished=tuple(sorted({*marker.unfinished, *own})), demo=marker.demo or bool(demo)
        )
        after = replace(synced, unfinished=() if accepts else owed, demo=during.demo and demo is not False)
        if removes or (marker.loading and not after.loading):  # what an interrupted load did was not counted
            after = replace(after, epoch=token())
        if not keeps_revision:
            during, after = replace(during, revision=token()), replace(after, revision=token())
        change = Change(writes, during, after, summary.changes, _copy if forgets else None, entry)
        with progress.step("Writing", sum(map(len, writes))) as advance:
            store.apply(change, advance)
        if may_be_barred:
            stale_suggestions.delete_barred(store)
        if after.unfinished:
            progress.notice(store.interruption(after))
        elif owed:
            progress.notice("What an earlier, interrupted load had left is accepted as it is.")
        return summary


def refuse_demo(store: Store) -> None:
    if (marker := store.marker()) and marker.demo:
        raise StoreError(
            f"{store.name} holds the demo's generated network, and this would mix real people into it. "
            f"Pass another --db, or clear it: graphrec demo --clear --db {shlex.quote(store.name)}"
        )


def _copy(origin: Store, destination: Store) -> None:
    tables = (Rows(name, rows) for name in TABLES if len(rows := origin.rows(name)))
    write(destination, tables, SILENT, rules=origin.rules, demo=(marker := origin.stored()).demo)
    if marker.synced:
        with destination.writing():
            copied = destination.stored()
            destination.apply(Change((), copied, replace(copied, synced=marker.synced)), lambda rows: None)


def _still_unfinished(marker: Marker, own: tuple[str, ...], staging: Staging, sync: bool) -> tuple[str, ...]:
    """A half-written table is repaired by loading the same rows again, or by a sync."""
    synced = tuple(f"{table}:" for table in staging.supplied if sync)
    return tuple(entry for entry in marker.unfinished if entry not in own and not entry.startswith(synced))


def _check_risks(summary: Summary, confirm: Confirm) -> None:
    question = f"This sync would {' and '.join(summary.risks)}"
    if summary.risks and not (confirm(question) if callable(confirm) else confirm):
        raise InputError(f"{question}, so nothing was changed. If that is right, pass --yes.")
