"""Resolves handles to ids, so that an account that a file names by handle is not created twice."""

from collections.abc import Sequence
from functools import cached_property

import pyarrow as pa

from graphrec.rules import NO_RULES, Rules
from graphrec.store import Store
from graphrec.store.accounts import former_ids
from graphrec.store.rule_values import stored_values
from graphrec.tables import TABLES, TEXT
from graphrec.text import fold_handle
from graphrec.text.ids import may_be_handle


class AccountResolver:
    """Knows the users of the load and of the store.

    Nothing is indexed or looked up until a handle is asked for, which a load of numeric ids never does.
    """

    def __init__(self, store: Store | None) -> None:
        self._store = store
        self._unindexed: list[pa.Table] = []
        self._handle_of: dict[str, str | None] = {}
        self._ids_of: dict[str, dict[str, None]] = {}
        self._asked: set[str] = set()
        self._loaded_handles: set[str] = set()

    def stored(self, table: str, ids: pa.Array | None) -> pa.Table:
        """The stored rows of a table whose first key column is among the ids, or all of them."""
        if (ids is None or len(ids)) and (store := self._initialised_store()):
            return store.rows(table, ids)
        return TABLES[table].schema.empty_table()

    def stored_rules(self) -> Rules:
        return store.rules() if (store := self._initialised_store()) else NO_RULES

    @cached_property
    def stored_attributes(self) -> dict[str, set[str]]:
        """The values that each attribute has in the store."""
        return stored_values(store) if (store := self._initialised_store()) else {}

    def ids(self) -> list[str]:
        """The ids that `ids_by_handle` has indexed, and all ids in the store."""
        stored = store.ids("users").to_pylist() if (store := self._initialised_store()) else []
        return [*self._handle_of, *stored]

    def add_users(self, users: pa.Table) -> None:
        self._unindexed.append(
            users.select([name for name in ("id", "handle") if name in users.column_names])
        )

    def is_empty(self) -> bool:
        return not (self._unindexed or self._handle_of or self._initialised_store())

    def ids_by_handle(self, names: Sequence[str], are_handles: bool) -> dict[str, list[str]]:
        """For each name that is a handle, the ids of the accounts that have it.

        Unless the names `are_handles` for sure, one that is also an id is taken as that id.
        """
        for users in self._unindexed:
            for row in users.to_pylist():
                self._index(row["id"], row.get("handle"))
                self._loaded_handles.add(fold_handle(row.get("handle") or ""))
        self._unindexed.clear()
        unknown = [name for name in names if are_handles or name not in self._handle_of]
        self._ask_store([name for name in unknown if name not in self._asked])
        found = {name: [name[1:]] for name in unknown if name[0] == "@" and name[1:] in self._handle_of}
        for name in unknown if self._ids_of else ():
            owners = list(self._ids_of.get(fold_handle(name), ()))
            if owners and name not in owners and (are_handles or name not in self._handle_of):
                found[name] = [user for user in owners if self._handle_of[user] == name] or owners
        if found and not are_handles:  # an unknown or former id is not someone else's handle
            former = former_ids(store, found) if (store := self._initialised_store()) else set()
            return {name: ids for name, ids in found.items() if may_be_handle(name) and name not in former}
        return found

    def has(self, user: str) -> bool:
        """Whether `ids_by_handle` has indexed this id."""
        return user in self._handle_of

    def _initialised_store(self) -> Store | None:
        return self._store if self._store and self._store.marker() else None

    def _ask_store(self, names: list[str]) -> None:
        if not (names and (store := self._initialised_store())):
            return
        self._asked.update(names)
        folded = pa.array({fold_handle(name) for name in names}, TEXT)
        by_handle = store.read_by_id("find_handles", {"id": TEXT, "handle": TEXT}, folded).to_pylist()
        by_id = self.stored("users", pa.array(names, TEXT)).to_pylist() if by_handle or self._ids_of else []
        for row in by_handle + by_id:
            # The load's handles win over stored ones, and over a stored account whose id is such a handle.
            is_duplicate = not row["handle"] and fold_handle(row["id"]) in self._loaded_handles
            if not (self._handle_of.get(row["id"]) or is_duplicate):
                self._index(row["id"], row["handle"])

    def _index(self, user: str, handle: str | None) -> None:
        earlier = self._handle_of.setdefault(user, None)
        if handle:
            if earlier:
                del self._ids_of[fold_handle(earlier)][user]
            self._handle_of[user] = handle
            self._ids_of.setdefault(fold_handle(handle), {})[user] = None
