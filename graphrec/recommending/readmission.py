"""Opens an index's gate to the accounts that were let back in, or woke up, after it was made.

An answer reads only its finalists' state, and an account that the index hides never becomes one.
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
"""Looks at so many hidden accounts are a second apart, or a busy site would pay for each event."""


class _Watch:
    """Which of some hidden accounts are `back`. One read for each state of the store, and none for nobody."""

    def __init__(self, hidden: pa.Array, read: Callable[[Store, pa.Array], list[str]]) -> None:
        self._hidden, self._read = hidden, read
        self.back: list[str] = []
        self._stamp: object = None
        self._looked = -math.inf

    def has_news(self, store: Store, stamp: object) -> bool:
        before, now = self.back, time.monotonic()
        if stamp != self._stamp and now >= self._looked + len(self._hidden) // ACCOUNTS_PER_SECOND:
            self._looked = now
            self.back, self._stamp = self._read(store, self._hidden), stamp
        return self.back != before


class Readmission:
    def __init__(self, index: Index) -> None:
        self.index = self._opened = index
        accounts, ids = index.accounts, index.accounts.table["id"].combine_chunks()
        self._barred = _Watch(ids.filter(accounts.unavailable | accounts.bot), reads.readmitted)
        self._dormant = _Watch(ids.filter(accounts.dormant), self._awake)

    def opened(self, store: Store, stamp: object) -> Index:
        """`stamp` stands for the state of the store."""
        if self._barred.has_news(store, stamp) | self._dormant.has_news(store, stamp):
            self._opened = self._admitting()
        return self._opened

    def _awake(self, store: Store, dormant: pa.Array) -> list[str]:
        acts = activity.last_acts(store, dormant, utc_now())
        is_recent = pc.greater_equal(acts["at"], self.index.accounts.clock - RECENT)
        return sorted(acts["id"].filter(is_recent).to_pylist())

    def _admitting(self) -> Index:
        """Only the gate differs, and the parts are shared. Until a refresh, the accounts lend nothing."""
        opened, accounts = copy.copy(self.index), copy.copy(self.index.accounts)

        def stay(watch: _Watch) -> Array:
            return np.isin(np.arange(len(accounts)), accounts.ids.find(watch.back), invert=True)

        accounts.unavailable = accounts.unavailable & stay(self._barred)
        accounts.bot = accounts.bot & stay(self._barred)
        accounts.dormant = accounts.dormant & stay(self._dormant)
        opened.accounts = accounts
        return opened
