"""A block of users with all that scoring needs to know about them, here from a snapshot."""

from functools import cached_property

import numpy as np

from graphrec.index import HUB_BOUND, Index
from graphrec.index.accounts import Accounts
from graphrec.index.snapshot import EXCLUSIONS
from graphrec.matrices import products, sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.profiles.facets import TermSets

FOF_LIMIT = 5_000


class Neighbourhoods:
    """Every matrix has a row for each user. `LiveNeighbourhood` reads the same from the store."""

    def __init__(self, index: Index, users: Array, keep_friends: bool = False) -> None:
        """`keep_friends` lets existing friends be ranked, which the papers' protocols need."""
        self.index, self.users, self.keep_friends = index, users, keep_friends
        self._terms: dict[str, TermSets] = {}

    def __len__(self) -> int:
        return len(self.users)

    def of_users(self, values: Array, unknown: object) -> Array:
        """The users' entries in an array over accounts. A user whom the index lacks has none."""
        return np.where(self.users >= 0, values[self.users] if len(values) else 0, np.asarray(unknown))

    @cached_property
    def selves(self) -> Matrix:
        return sparse.one_hot(self.users, self.index.size)

    @cached_property
    def ties(self) -> dict[str, Matrix]:
        """`friends`, `followers`, `blocked_by` and each kind of exclusion, all whole."""
        index = self.index
        whole = {"friends": index.follows, "followers": index.followers, "blocked_by": index.blocked_by}
        whole |= {name: index.snapshot.ties[name] for name in EXCLUSIONS}
        return {name: sparse.compact(matrix[self.users]) for name, matrix in whole.items()}

    @cached_property
    def blocked(self) -> Matrix:
        """Blocks in either direction."""
        return sparse.compact(self.ties["blocks"] + self.ties["blocked_by"])

    @cached_property
    def friends(self) -> Matrix:
        """The friends that may be drawn on."""
        return self._circle("friends", self.index.accounts.closed)

    @cached_property
    def followers(self) -> Matrix:
        return self._circle("followers", self.index.accounts.hides_follows)

    @cached_property
    def fof(self) -> Matrix:
        """How many friends follow each account, for the first `FOF_LIMIT` that the user does not."""
        known = self.selves if self.keep_friends else self.selves + self.ties["friends"]
        counts = sparse.without(sparse.compact(self.friends @ self.index.outward), known)
        return products.pruned(counts, FOF_LIMIT)

    def own_terms(self, source: str) -> Matrix:
        return sparse.compact(self.index.snapshot.terms[source][self.users])

    def terms(self, source: str) -> TermSets:
        if source not in self._terms:
            self._terms[source] = TermSets(self.own_terms(source), *self._circle_terms(source))
        return self._terms[source]

    def indexed_terms(self, source: str) -> TermSets:
        """As `terms`, but with the friends' and followers' terms as the index has them, which is quicker."""
        return TermSets(self.own_terms(source), *Neighbourhoods._circle_terms(self, source))

    def accounts_now(self, accounts: Array) -> Accounts:
        """These accounts' profiles, in this order."""
        return self.index.accounts.subset(accounts)

    def connectors(self, accounts: Array, named: int) -> tuple[Array, Array]:
        """How many of a user's friends follow each account in that user's row, and the first few of them."""
        return products.trace(self.friends, self.index.outward, accounts, named)

    def holders_of(self, source: str, query: Matrix, accounts: Array, named: int) -> tuple[Array, Array]:
        """How many terms of a user's query each account in that user's row has, and the weightiest."""
        own = self.index.snapshot.terms[source]
        holders = self.index.matrix(f"holders-{source}", lambda: sparse.transposed(sparse.binary(own)))
        return products.trace(query, holders, accounts, named)

    def _circle(self, side: str, closed: Array) -> Matrix:
        circle = sparse.keep_columns(sparse.first_in_rows(self.ties[side], HUB_BOUND), ~closed)
        return sparse.without(circle, self.blocked)

    def _circle_terms(self, source: str) -> tuple[Matrix, Matrix]:
        own = self.index.snapshot.terms[source]
        return sparse.compact(self.friends @ own), sparse.compact(self.followers @ own)
