"""Estimates how much a site's graph has changed, since it has no marker node that counts."""

import json
import threading
from contextlib import suppress
from pathlib import Path

from graphrec.store.attached.survey import keep


class ChangeCounter:
    """Adds up how far each count has moved, up or down. A file beside the index shares the sum."""

    def __init__(self, file: Path, epoch: str) -> None:
        self._file, self._epoch = file, epoch
        self._changes = 0
        self._counts: list[int] = []
        self.lock = threading.Lock()
        """Hold it from counting to `changes`, or two threads could count one change three times."""

    def changes(self, counts: list[int]) -> int:
        with suppress(OSError, ValueError):
            epoch, changes, kept = json.loads(self._file.read_bytes())
            if epoch == self._epoch and changes >= self._changes:
                self._changes, self._counts = changes, kept
        if counts != self._counts:
            before = self._counts or [0] * len(counts)
            self._changes += sum(abs(now - then) for now, then in zip(counts, before, strict=True))
            self._counts = counts
            keep(self._file, [self._epoch, self._changes, counts])
        return self._changes
