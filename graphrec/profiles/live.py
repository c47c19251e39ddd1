"""One user's neighbourhood, derived by Cypher at the moment of asking."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphrec import sparse
from graphrec.index import HUB_BOUND, Index
from graphrec.index.accounts import Accounts
from graphrec.index.snapshot import EXCLUSIONS, OWN_TERMS, RECENT
from graphrec.products import trace
from graphrec.profiles.neighbourhoods import FOF_LIMIT, Neighbourhoods
from graphrec.sparse import Array, Matrix
from graphrec.store import Store
from graphrec.tables import COUNT, NUMBER, TABLES, TEXT, TEXTS

VISITOR = ""  # no account has this id, so every statement finds nothing


class LiveNeighbourhood(Neighbourhoods):
    def __init__(self, store: Store, index: Index, user: str) -> None:
        super().__init__(index, index.accounts.ids.find([user]))
        self.store, self.user = store, user
        self.met_unknown = user != VISITOR and self.users[0] < 0
        """Whether the store has named an account that is newer than the index."""
        self._own: dict[str, Matrix] = {}
        self._read = TABLES["users"].schema.empty_table()

    @cached_property
    def ties(self) -> dict[str, Matrix]:
        since = self.index.accounts.clock - RECENT
        rows = self.store.read("connections", {"kind": TEXT, "ids": TEXTS}, id=self.user, since=since)
        found = dict(zip(rows["kind"].to_pylist(), rows["ids"].to_pylist(), strict=True))
        kinds = ("friends", "followers", "blocked_by", *EXCLUSIONS)
        return {kind: sparse.one_row(self.find(found.get(kind) or []), self.index.size) for kind in kinds}

    @cached_property
    def fof(self) -> Matrix:
        columns = {"id": TEXT, "n": COUNT}
        rows = self.store.read("friends_of_friends", columns, id=self.user, bound=HUB_BOUND, limit=FOF_LIMIT)
        return sparse.one_row(self.find(rows["id"].to_pylist()), self.index.size, np.asarray(rows["n"]))

    def term_counts(self, source: str, side: str) -> dict[str, float]:
        """The terms of the user (`own`), their friends (`friend`) or their followers (`follower`)."""
        if side == "own":
            pairs = [(term, count) for _, term, count in self._own_rows(source, [self.user])]
        else:
            rows = self.store.read(
                f"terms/{side}_{source}", {"term": TEXT, "n": NUMBER}, id=self.user, bound=HUB_BOUND
            )
            pairs = list(zip(rows["term"].to_pylist(), rows["n"].to_pylist(), strict=True))
        counts: dict[str, float] = {}
        for term, count in pairs:
            counts[term] = counts.get(term, 0) + count
        return {term: count for term, count in counts.items() if count > 0}

    def own_terms(self, source: str) -> Matrix:
        if source not in self._own:
            self._own[source] = self._term_row(source, "own")
        return self._own[source]

    def accounts_now(self, accounts: Array) -> Accounts:
        wanted = self.index.accounts.ids.at(accounts)
        if missing := set(wanted) - set(self._read["id"].to_pylist()):
            self._read = pa.concat_tables([self._read, self.store.rows("users", pa.array(missing, TEXT))])
        rows = self._read.take(pc.index_in(pa.array(wanted, TEXT), value_set=self._read["id"]))
        indexed = self.index.accounts.subset(accounts)
        corrected = {
            # An account that was deleted a moment ago is as unavailable as a suspended one.
            "suspended": pc.or_kleene(rows["id"].is_null(), rows["suspended"]),
            "last_active": indexed.table["last_active"],  # the index also knows their tweets
        }
        return Accounts(pa.table({name: rows[name] for name in rows.column_names} | corrected), indexed.clock)

    def connectors(self, accounts: Array, named: int) -> tuple[Array, Array]:
        ids = pa.array(self.index.accounts.ids.at(accounts[accounts >= 0]), TEXT)
        rows = self.store.read_by_id(
            "connectors", {"id": TEXT, "connector": TEXT}, ids, id=self.user, bound=HUB_BOUND
        )
        friends, followed = self.find(rows["connector"].to_pylist()), self.find(rows["id"].to_pylist())
        size = self.index.size
        return trace(
            sparse.one_row(friends, size), sparse.from_pairs(friends, followed, (size, size)), accounts, named
        )

    def holders(self, source: str, accounts: Array) -> Matrix:
        rows = self._own_rows(source, self.index.accounts.ids.at(accounts[accounts >= 0]))
        held = [(account, term) for account, term, count in rows if count > 0]
        vocabulary = self.index.vocabulary[source]
        terms, owners = vocabulary.find(term for _, term in held), self.find([account for account, _ in held])
        return sparse.from_pairs(terms, owners, (len(vocabulary), self.index.size))

    def _circle_terms(self, source: str) -> tuple[Matrix, Matrix]:
        return self._term_row(source, "friend"), self._term_row(source, "follower")

    def _own_rows(self, source: str, ids: list[str]) -> list[tuple[str, str, float]]:
        rows = self.store.read_by_id(f"terms/own_{source}", OWN_TERMS, pa.array(ids, TEXT)).to_pylist()
        return [(row["id"], *pair) for row in rows for pair in zip(row["terms"], row["counts"], strict=True)]

    def _term_row(self, source: str, side: str) -> Matrix:
        """A term newer than the index is in no document, so leaving it out changes no score."""
        counts, vocabulary = self.term_counts(source, side), self.index.vocabulary[source]
        return sparse.one_row(vocabulary.find(counts), len(vocabulary), np.array(list(counts.values())))

    def find(self, ids: list[str]) -> Array:
        found = self.index.accounts.ids.find(ids)
        self.met_unknown |= bool((found < 0).any())
        return found
