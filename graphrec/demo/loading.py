"""Writes the demo network to a store, and removes it. It never shares a store with real data."""

import shlex

from graphrec import loading
from graphrec.errors import StoreError
from graphrec.progress import Progress
from graphrec.store import Store
from graphrec.tables import Batch, Removal, as_arrow


def install(store: Store, network: list[Batch], progress: Progress) -> None:
    marker = store.marker()
    if marker is None or not store.totals()["users"] or (marker.demo and marker.loading):
        loading.write(store, network, progress, demo=True)
        return
    users = loading.write(store, network, progress, dry_run=True, demo=True).tables["users"]
    if users.added or users.changed:
        clearing = f", or clear it: graphrec demo --clear --db {shlex.quote(store.name)}"
        raise StoreError(
            f"{store.name} holds another network, and the demo keeps out of it. "
            f"Pass an empty --db{clearing if marker.demo else '.'}"
        )


def remove(store: Store, progress: Progress) -> None:
    """Also removes whatever was recorded about its accounts."""
    if not store.stored().demo:
        raise StoreError(f"{store.name} does not hold the demo, so nothing was cleared.")
    removals = []
    for table in ("users", "lists"):
        theirs = set(store.foreign(table).to_pylist())
        ours = [each for each in store.ids(table).drop_null().to_pylist() if each not in theirs]
        removals.append(Removal(table, as_arrow(table, id=ours)))
    loading.write(store, removals, progress, confirm=True, demo=False)
