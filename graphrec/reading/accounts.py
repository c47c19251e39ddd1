"""The accounts of a load and of its store, so that one named by handle is not made a second time."""

from collections.abc import Sequence

import pyarrow as pa

from graphrec.store import Store
from graphrec.store.accounts import former_ids
from graphrec.tables import TABLES, TEXT
from graphrec.text import fold_handle
from graphrec.text.ids import may_be_handle


class AccountResolver:
    """Nothing is indexed or looked up until a name is asked for, which a load of numeric ids never does."""

    def __init__(self, store: Store | None) -> None:
        self._store = store
        self._unindexed: list[pa.Table] = []
        self._handles: dict[str, str | None] = {}
        self._owners: dict[str, dict[str, None]] = {}
        self._asked: set[str] = set()
        self._of_the_load: set[str] = set()

    def stored(self, table: str, ids: pa.Array | None) -> pa.Table:
        """The stored rows of a table whose first key column is among the ids, or all of them."""
        if self._store and (ids is None or len(ids)) and self._store.marker():
            return self._store.rows(table, ids)
        return TABLES[table].schema.empty_table()

    def ids(self) -> list[str]:
        """Those that `behind` has met, and all of the store's."""
        stored = self._store.ids("users").to_pylist() if self._store and self._store.marker() else []
        return [*self._handles, *stored]

    def see(self, users: pa.Table) -> None:
        self._unindexed.append(
            users.select([name for name in ("id", "handle") if name in users.column_names])
        )

    def are_none(self) -> bool:
        return not (self._unindexed or self._handles or (self._store and self._store.marker()))

    def behind(self, names: Sequence[str], surely_handles: bool) -> dict[str, list[str]]:
        """The ids of the accounts that have these names as handles. An id wins over a handle."""
        for users in self._unindexed:
            for row in users.to_pylist():
                self._index(row["id"], row.get("handle"))
                self._of_the_load.add(fold_handle(row.get("handle") or ""))
        self._unindexed.clear()
        unknown = [name for name in names if surely_handles or name not in self._handles]
        self._ask_store([name for name in unknown if name not in self._asked])
        found = {name: [name[1:]] for name in unknown if name[0] == "@" and name[1:] in self._handles}
        for name in unknown if self._owners else ():
            owners = list(self._owners.get(fold_handle(name), ()))
            if owners and name not in owners and (surely_handles or name not in self._handles):
                found[name] = [user for user in owners if self._handles[user] == name] or owners
        if found and not surely_handles:  # the id of someone unknown or gone is not another's handle
            former = former_ids(self._store, found) if self._store and self._store.marker() else set()
            return {name: ids for name, ids in found.items() if may_be_handle(name) and name not in former}
        return found

    def has(self, user: str) -> bool:
        """Among the ids that `behind` has met."""
        return user in self._handles

    def _ask_store(self, names: list[str]) -> None:
        if not (names and self._store and self._store.marker()):
            return
        self._asked.update(names)
        folded = pa.array({fold_handle(name) for name in names}, TEXT)
        by_handle = self._store.read_by_id("find_handles", {"id": TEXT, "handle": TEXT}, folded).to_pylist()
        by_id = self.stored("users", pa.array(names, TEXT)).to_pylist() if by_handle or self._owners else []
        for row in by_handle + by_id:
            # The load's own handles are newer, also than a bare account that was once made of one.
            is_double = not row["handle"] and fold_handle(row["id"]) in self._of_the_load
            if not (self._handles.get(row["id"]) or is_double):
                self._index(row["id"], row["handle"])

    def _index(self, user: str, handle: str | None) -> None:
        earlier = self._handles.setdefault(user, None)
        if handle:
            if earlier:
                del self._owners[fold_handle(earlier)][user]
            self._handles[user] = handle
            self._owners.setdefault(fold_handle(handle), {})[user] = None
