"""Makes an account eligible again if it has stopped being hidden or dormant since the index was built.

A live answer checks only its finalists against the store, and an account that the index hides is never one.
"""

import copy
import math
import time
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphrec.index import Index, activity
from graphrec.matrices.sparse import Array
from graphrec.options import RECENT
from graphrec.profiles import reads
from graphrec.store import Store
from graphrec.tables import utc_now

ACCOUNTS_PER_SECOND = 1_000
"""Checks are a second apart for each thousand hidden accounts, or a busy site would check at every event."""


class _HiddenAccounts:
    """Tracks which hidden accounts have `returned`, with at most one read for each state of the store."""

    def __init__(self, hidden: pa.Array, read: Callable[[Store, pa.Array], list[str]]) -> None:
        self._hidden, self._read = hidden, read
        self.returned: list[str] = []
        self._stamp: object = None
        self._checked_at = -math.inf

    def has_changed(self, store: Store, stamp: object) -> bool:
        before, now = self.returned, time.monotonic()
        if stamp != self._stamp and now >= self._checked_at + len(self._hidden) // ACCOUNTS_PER_SECOND:
            self._checked_at = now
            self.returned, self._stamp = self._read(store, self._hidden), stamp
        return self.returned != before


class Readmission:
    def __init__(self, index: Index) -> None:
        self.index = self._updated = index
        accounts, ids = index.accounts, index.accounts.table["id"].combine_chunks()
        self._barred = _HiddenAccounts(ids.filter(accounts.unavailable | accounts.bot), reads.readmitted)
        self._dormant = _HiddenAccounts(ids.filter(accounts.dormant), self._active_again)

    def updated_index(self, store: Store, stamp: object) -> Index:
        """The index with the returned accounts eligible. `stamp` changes whenever the store does."""
        if self._barred.has_changed(store, stamp) | self._dormant.has_changed(store, stamp):
            self._updated = self._with_returned()
        return self._updated

    def _active_again(self, store: Store, dormant: pa.Array) -> list[str]:
        acts = activity.last_acts(store, dormant, utc_now())
        is_recent = pc.greater_equal(acts["at"], self.index.accounts.clock - RECENT)
        return sorted(acts["id"].filter(is_recent).to_pylist())

    def _with_returned(self) -> Index:
        """A shallow copy with other eligibility flags. The accounts' follows count only after a refresh."""
        updated, accounts = copy.copy(self.index), copy.copy(self.index.accounts)

        def still_hidden(hidden: _HiddenAccounts) -> Array:
            return np.isin(np.arange(len(accounts)), accounts.ids.find(hidden.returned), invert=True)

        accounts.unavailable = accounts.unavailable & still_hidden(self._barred)
        accounts.bot = accounts.bot & still_hidden(self._barred)
        accounts.dormant = accounts.dormant & still_hidden(self._dormant)
        updated.accounts = accounts
        return updated
