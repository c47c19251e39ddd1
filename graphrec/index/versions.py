"""Which state of the store an index was built from, and when to rebuild it or retrain its model."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass
from datetime import timedelta
from pathlib import Path

from graphrec.index.core import Index
from graphrec.store import change_log
from graphrec.store.marker import Marker

PREFIX = "graphrec-index-"
REFRESH_SHARE = 0.02
RETRAIN_SHARE = 0.2
MIN_CHANGED_ROWS = 20
TINY_GRAPH = 200
"""Reading a graph of fewer rows takes no longer than an answer, so its index is always current."""


@dataclass(frozen=True)
class IndexVersion:
    layout: int
    epoch: str
    changes: int
    """The store's count of changed rows when it was read."""
    trained_at: int
    """The same count for the graph that the model was trained on."""
    digest: str

    @property
    def name(self) -> str:
        return PREFIX + "-".join(map(str, astuple(self)))

    def describes(self, marker: Marker) -> bool:
        """Whether it was built from this store, now or earlier. A restored backup has fewer changes."""
        return self.epoch == marker.epoch and self.changes <= marker.changes


def versions(folder: Path, layout: int, marker: Marker) -> Iterator[IndexVersion]:
    """The versions of this store's index that a folder holds, newest first."""
    found = []
    for place in folder.glob(f"{PREFIX}{layout}-{marker.epoch}-*-*-*"):
        changes, trained_at, digest = place.name.rsplit("-", 3)[1:]
        if changes.isdecimal() and trained_at.isdecimal():
            found.append(IndexVersion(layout, marker.epoch, int(changes), int(trained_at), digest))
    found.sort(key=lambda version: (version.changes, version.trained_at), reverse=True)
    return (version for version in found if version.describes(marker))


def needs_refresh(changed: int, index: Index, age: float) -> bool:
    """Past an `age` in seconds, the change log may no longer reach back to the index."""
    rows, is_old = _rows(index), timedelta(seconds=age) >= timedelta(days=change_log.KEPT_DAYS)
    return changed >= (1 if rows < TINY_GRAPH or is_old else max(MIN_CHANGED_ROWS, REFRESH_SHARE * rows))


def needs_training(changed: int, index: Index) -> bool:
    return changed >= RETRAIN_SHARE * _rows(index)


def _rows(index: Index) -> int:
    terms = sum(terms.nnz for terms in index.snapshot.terms.values())
    return int(index.size + index.follows.nnz + len(index.snapshot.interactions) + terms)
