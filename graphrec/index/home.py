"""The folder that holds a store's index, and the rules for when that is rebuilt."""

import shutil
import threading
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa

from graphrec.errors import StoreError
from graphrec.index.core import Index
from graphrec.index.shelf import Part, Shelf
from graphrec.index.snapshot import EXCLUSIONS, Snapshot, take_snapshot
from graphrec.options import SOURCES
from graphrec.progress import Progress
from graphrec.store import Store

LAYOUT = 1  # raise it when the content of any part changes, and old indexes are rebuilt
_PREFIX = "graphrec-index-"


class IndexHome:
    """Each index is a folder named after the store's revision and a digest of its content."""

    def __init__(self, store: Store, folder: Path | None, progress: Progress) -> None:
        self.store, self.progress = store, progress
        self.folder = folder or store.index_home
        self.held: Index | None = None
        self._name, self._since = "", 0.0
        self._turn = threading.RLock()

    def current(self) -> Index:
        """The index of the last load. Other clients' changes are not looked for: those are read live."""
        marker = self.store.ready()
        revision = f"{_PREFIX}{LAYOUT}-{marker.revision}-"
        with self._turn:
            if self.held is not None and self._name.startswith(revision):
                return self.held
            for place in self.folder.glob(f"{revision}*"):
                if part := Shelf(place).load("snapshot"):
                    return self._hold(place.name, Index(_unpacked(part), Shelf(place), self.progress))
            return self.fresh()

    def fresh(self, prepare: Callable[[Index], object] = lambda index: None) -> Index:
        """An index of the store as it is now. Its derived parts are kept if nothing has changed.

        The index held so far stays in use until `prepare` has built what it wants.
        """
        with self._turn:
            marker = self.store.ready()
            snapshot = None if marker.loading else take_snapshot(self.store, self.progress)
            if snapshot is None or self.store.marker() != marker:
                raise StoreError(f"A load into {self.store.name} is running. Try again when it ends.")
            name = f"{_PREFIX}{LAYOUT}-{marker.revision}-{snapshot.digest()}"
            if self.held is not None and name == self._name and (self.folder / name).exists():
                prepare(self.held)
                return self.held
            try:
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                (self.folder / name).mkdir(mode=0o700, exist_ok=True)
            except OSError as error:
                raise StoreError(
                    f"Cannot keep the index in {self.folder}: {error}. Pass --index-dir."
                ) from None
            index = Index(snapshot, Shelf(self.folder / name), self.progress)
            index.part("snapshot", lambda: _packed(snapshot))
            self._remove(self.folder, keep=name)
            prepare(index)
            return self._hold(name, index)

    def age(self) -> float | None:
        """Seconds since the held index was read from the store."""
        return None if self.held is None else time.time() - self._since

    def erase(self) -> None:
        with self._turn:
            self.held = None
            for folder in {self.folder, self.store.index_home}:
                self._remove(folder)

    def _hold(self, name: str, index: Index) -> Index:
        listing = self.folder / name / "snapshot" / "part.json"
        self._since = listing.stat().st_mtime if listing.exists() else time.time()
        self.held, self._name = index, name
        return index

    @staticmethod
    def _remove(folder: Path, keep: str = "") -> None:
        for place in folder.glob(f"{_PREFIX}*"):
            if place.name != keep:
                shutil.rmtree(place, ignore_errors=True)


def _packed(snapshot: Snapshot) -> Part:
    return {
        "accounts": snapshot.accounts,
        "clock": np.array([snapshot.clock], "datetime64[us]"),
        **snapshot.ties,
        **snapshot.terms,
        **{f"{source}-names": pa.table({"term": names}) for source, names in snapshot.vocabulary.items()},
    }


def _unpacked(part: Part) -> Snapshot:
    return Snapshot(
        part["accounts"],
        {name: part[name] for name in ("follows", *EXCLUSIONS)},
        {source: part[source] for source in SOURCES},
        {source: part[f"{source}-names"]["term"].combine_chunks() for source in SOURCES},
        part["clock"][0].item(),
    )
