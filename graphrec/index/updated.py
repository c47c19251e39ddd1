"""An index with what has happened since its snapshot laid over it.

New accounts are numbered after the indexed ones, so no part of the index has a column for them. Whatever
needs a part must use `indexed`: the same accounts under the same numbers, without the new ones.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from graphrec.attributes import Attributes
from graphrec.index.accounts import AccountTable, AttributeFunction, Vocabulary
from graphrec.index.core import HUB_BOUND, Index
from graphrec.index.event_log import EventLog, Events, LogKind
from graphrec.index.part_cache import CachedPart
from graphrec.index.trust import Trust
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array

_FLAGS = ("closed", "hides_follows", "unavailable", "bot")


class UpdatedIndex(Index):
    def __init__(self, indexed: Index, accounts: AccountTable, events: Mapping[LogKind, Events]) -> None:
        self._indexed, self.accounts, self.size = indexed, accounts, len(accounts)
        self.kinds, self.sources, self.timeline = indexed.kinds, indexed.sources, indexed.timeline
        self.changes, self._logs = None, dict[LogKind, EventLog]()
        self._all_events = events

    @property
    def indexed(self) -> Index:
        return self._indexed

    @cached_property
    def friend_counts(self) -> Array:
        return self._counted(self._indexed.friend_counts, self._all_events["follows"].users)

    @cached_property
    def follower_counts(self) -> Array:
        return self._counted(self._indexed.follower_counts, self._events["follows"].others)

    @cached_property
    def voters(self) -> Array:
        is_open = ~self.accounts.hides_follows & (self.friend_counts <= HUB_BOUND)
        return np.asarray(is_open & sparse.padded(self._indexed.voters, self.size, True))

    @cached_property
    def trust(self) -> Trust:
        follows = self._events["follows"]
        return self._indexed.trust.after(follows.users, follows.others, self.size)

    @cached_property
    def has_vouched_follower(self) -> Array:
        follows, flags = self._events["follows"], np.zeros(self.size, bool)
        flags[follows.others[sparse.padded(self._indexed.vouched, self.size)[follows.users]]] = True
        return np.asarray(flags | sparse.padded(self._indexed.has_vouched_follower, self.size))

    def log(self, kind: LogKind) -> EventLog:
        if kind not in self._logs:
            self._logs[kind] = self._indexed.log(kind).followed_by(self._events[kind])
        return self._logs[kind]

    def part(self, name: str, build: Callable[[], CachedPart]) -> CachedPart:
        raise NotImplementedError(f"The part `{name}` lacks the new accounts. Use `indexed`.")

    @cached_property
    def _events(self) -> dict[LogKind, Events]:
        return {kind: each.take(self.voters[each.users]) for kind, each in self._all_events.items()}

    def _counted(self, before: Array, accounts: Array) -> Array:
        return np.asarray(sparse.padded(before, self.size) + np.bincount(accounts, minlength=self.size))


class UpdatedAccounts(AccountTable):
    """Its flags, attributes and `created_at` are current. In `table`, indexed accounts keep old rows."""

    def __init__(self, indexed: AccountTable, changed: pa.Table, active: Iterable[str]) -> None:
        """`changed` has the present rows of new and changed accounts. Those in `active` are not dormant."""
        self._indexed, self.changed = indexed, AccountTable(changed, indexed.clock)
        self.changed_numbers = indexed.ids.find(self.changed.ids.all)
        is_new = self.changed_numbers < 0
        self.changed_numbers[is_new] = len(indexed) + np.arange(is_new.sum())
        self._new = AccountTable(changed.filter(is_new), indexed.clock)
        super().__init__(pa.concat_tables([indexed.table, self._new.table]), indexed.clock)
        self.ids = _LongerVocabulary(indexed.ids, self._new.ids)
        self._versions = indexed, self.changed
        for name in _FLAGS:
            setattr(self, name, self._patched(*(getattr(each, name) for each in self._versions)))
        self.dormant = np.append(indexed.dormant, self.changed.dormant[is_new])
        # A stored row lacks the activity that posts show, so it can wake an account but not make one dormant.
        is_active = np.asarray(changed["last_active"].is_valid()) & ~self.changed.dormant
        awake = np.append(self.ids.find(active), self.changed_numbers[is_active])
        self.dormant[awake[awake >= 0]] = False

    @cached_property
    def language(self) -> Array:
        return np.append(self._indexed.language, self._indexed.number_languages(self._new.table["language"]))

    def _by_attributes(self, function: AttributeFunction, argument: Any) -> Array:
        return self._patched(*(each.by_attributes(function, argument) for each in self._versions))

    def attributes(self, account: int) -> Attributes:
        changed = np.flatnonzero(self.changed_numbers == account)
        return self.changed.attributes(changed[0]) if len(changed) else self._indexed.attributes(account)

    @cached_property
    def created_at(self) -> Array:
        return self._patched(*(each.created_at for each in self._versions))

    @cached_property
    def attribute_names(self) -> set[str]:
        return self._indexed.attribute_names | self.changed.attribute_names

    @cached_property
    def hashes(self) -> Array:
        return np.append(self._indexed.hashes, self._new.hashes)

    @cached_property
    def by_hash(self) -> Array:
        nearly_sorted = np.append(self._indexed.by_hash, np.arange(len(self._indexed), len(self)))
        return np.asarray(nearly_sorted[np.argsort(self.hashes[nearly_sorted], kind="stable")])

    @cached_property
    def labels(self) -> Vocabulary:
        return _LongerVocabulary(self._indexed.labels, self._new.labels)

    def subset(self, accounts: Array) -> AccountTable:
        """Arrow would copy the whole of `table` to take rows from its two pieces."""
        size = len(self._indexed)
        is_new = accounts >= size
        if not is_new.any():
            return self._indexed.subset(accounts)
        pieces = self._indexed.table.take(accounts[~is_new]), self._new.table.take(accounts[is_new] - size)
        places = np.argsort(np.argsort(is_new, kind="stable"))
        return AccountTable(pa.concat_tables(pieces).take(places), self.clock)

    def _patched(self, indexed: Array, changed: Array) -> Array:
        """A value for each account, from those of the indexed rows and of the changed ones."""
        values = np.concatenate([indexed, changed[: len(self._new)]])
        values[self.changed_numbers] = changed
        return values


class _LongerVocabulary(Vocabulary):
    """Shares the first one's lookup table, which is slow to build."""

    def __init__(self, first: Vocabulary, more: Vocabulary) -> None:
        self._first, self._more = first, more

    def __len__(self) -> int:
        return len(self._first) + len(self._more)

    @cached_property
    def all(self) -> list[str]:
        return self._first.all + self._more.all

    def at(self, positions: Array) -> list[str]:
        first, more = self._first.all, self._more.all
        return [first[at] if at < len(first) else more[at - len(first)] for at in positions.tolist()]

    def find(self, names: Iterable[str]) -> Array:
        names = list(names)
        found = self._first.find(names)
        missing = np.flatnonzero(found < 0)
        more = self._more.find(names[at] for at in missing.tolist())
        found[missing] = np.where(more >= 0, more + len(self._first), -1)
        return found
