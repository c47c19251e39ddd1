"""What a caller's own scoring function sees: the network, and the user who asks."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from graphrec.errors import OptionError, UnknownUserError
from graphrec.extras import require
from graphrec.index import Index
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.options import SOURCES
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.strategies.ranking import Ranking


class Network:
    """The public part of the graph, read-only and by id. During evaluation it lacks the hidden follows.

    It is the same object for as long as the index is, so it can be the key of a cache.
    """

    def __init__(self, index: Index, nodes: Mapping[str, Hashable] | None = None) -> None:
        """`nodes` maps ids to the caller's own objects, such as NetworkX nodes, which then replace them."""
        self._accounts, self._vocabulary, self._terms = index.accounts, index.vocabulary, index.snapshot.terms
        self._present = index.accounts
        self._follows = sparse.keep_rows(index.follows, ~index.accounts.hides_follows)
        self._names: list[Any] = [(nodes or {}).get(name, name) for name in index.accounts.ids.all]
        self._positions = {name: at for at, name in enumerate(self._names)}

    def __len__(self) -> int:
        return len(self._names)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._names)

    def __contains__(self, account: object) -> bool:
        return account in self._positions

    def friends(self, account: Hashable) -> list[Any]:
        """Whom it follows. Nobody, if it is private or hides its follows."""
        return self._named(sparse.row(self._follows, self._position(account)))

    def followers(self, account: Hashable) -> list[Any]:
        """Those who follow it openly."""
        return self._named(sparse.row(self._followers, self._position(account)))

    def terms(self, account: Hashable, source: str = "tags") -> dict[str, float]:
        """Its own tags, list words or tweet words, with their counts. Empty, if it is private."""
        at = self._position(account)
        terms = self._counted(self._terms[_checked(source)], at, source)
        return {} if self._accounts.closed[at] else terms

    def profile(self, account: Hashable) -> dict[str, Any]:
        """Its row of the `users` table, without its attributes."""
        row = self._accounts.table.slice(self._position(account), 1).drop_columns("attributes")
        return dict(row.to_pylist()[0])

    def attributes(self, account: Hashable) -> dict[str, str]:
        """The site's private values for it. Keep them out of reasons."""
        return dict(self._present.attributes(self._position(account)))

    def to_networkx(self) -> Any:
        """A new `DiGraph` of the accounts and their open follows."""
        graph = require("networkx").DiGraph()
        graph.add_nodes_from(self._names)
        ends = self._named(sparse.entry_rows(self._follows)), self._named(self._follows.indices)
        graph.add_edges_from(zip(*ends, strict=True))
        return graph

    @cached_property
    def _followers(self) -> Matrix:
        return sparse.transposed(self._follows)

    def _position(self, account: Hashable) -> int:
        if account not in self._positions:
            raise UnknownUserError(f"The network has no account {account!r}. Give an id, such as `user.id`.")
        return self._positions[account]

    def _named(self, accounts: Array) -> list[Any]:
        return [self._names[at] for at in accounts.tolist()]

    def _counted(self, counts: Matrix, at: int, source: str) -> dict[str, float]:
        span = slice(counts.indptr[at], counts.indptr[at + 1])
        return dict(
            zip(self._vocabulary[source].at(counts.indices[span]), counts.data[span].tolist(), strict=True)
        )

    def _find(self, accounts: Iterable[Hashable]) -> Array:
        """Positions; -1 for an account that is gone, or that hold-out hides."""
        names = list(accounts)
        found = np.fromiter((self._positions.get(name, -1) for name in names), np.int32)
        for name in (names[at] for at in np.flatnonzero(found < 0)):
            if not isinstance(name, str) or self._accounts.labels.find([name])[0] >= 0:
                raise OptionError(
                    f"The scoring function gave a score to {name!r}, which is no id. "
                    "Use the ids that `network` and `user` give."
                )
        return found


class UserView:
    """The user to rank for, with the current friends and followers that the built-in strategies use."""

    def __init__(
        self, network: Network, people: Neighbourhoods, at: int, by_auto: Callable[[], Ranking]
    ) -> None:
        self._network, self._people, self._at, self._by_auto = network, people, at, by_auto
        self.id: Any = network._names[people.users[at]] if people.users[at] >= 0 else None
        """None for a visitor, and for an account that is newer than a server's index."""

    def __repr__(self) -> str:
        return f"User(id={self.id!r})"

    @property
    def friends(self) -> list[Any]:
        return self._network._named(sparse.row(self._people.friends, self._at))

    @property
    def followers(self) -> list[Any]:
        return self._network._named(sparse.row(self._people.followers, self._at))

    @property
    def attributes(self) -> dict[str, str]:
        return dict(self._people.attributes[self._at])

    @cached_property
    def candidates(self) -> dict[Any, float]:
        """The eligible accounts that `auto` ranks first, up to 500 and in order, with its scores."""
        accounts, scores = self._by_auto().accounts[self._at], self._by_auto().scores[self._at]
        return dict(
            zip(self._network._named(accounts[accounts >= 0]), scores[accounts >= 0].tolist(), strict=True)
        )

    def terms(self, source: str = "tags") -> dict[str, float]:
        return self._network._counted(self._people.own_terms(_checked(source)), self._at, source)


def _checked(source: str) -> str:
    if source not in SOURCES:
        raise OptionError(f"`{source}` is no source of terms. Choose from: {', '.join(SOURCES)}.")
    return source
