"""Neighbourhoods with replaced follows and terms, for training examples and the interaction fallback."""

from collections.abc import Mapping

from graphrec.index import Index
from graphrec.index.dates import DatedMatrix, ticks
from graphrec.index.interactions import Interactions
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.profiles.neighbourhoods import Neighbourhoods


class OverriddenNeighbourhoods(Neighbourhoods):
    def __init__(
        self,
        index: Index,
        people: Neighbourhoods,
        circles: Mapping[str, DatedMatrix],
        terms: Mapping[str, Matrix],
    ) -> None:
        """As `people`, except for their `friends` and `followers` in `circles`, and their own `terms`."""
        super().__init__(index, people.users, people.keep_friends)
        self.ties = people.ties | {side: circle.matrix for side, circle in circles.items()}
        self._circles, self._own = circles, terms

    def since(self, side: str) -> Array:
        return self._circles[side].since

    def own_terms(self, source: str) -> Matrix:
        return self._own[source]


class EarlierNeighbourhoods(Neighbourhoods):
    """Each user just before their own moment, with the follows and interactions that they had then."""

    def __init__(self, index: Index, users: Array, moments: Array) -> None:
        """They have no other ties, since those have no date in the index."""
        super().__init__(index, users)
        self.moments, self._follows, self._interactions = moments, {}, {}
        for side, whole in (("friends", index.snapshot.follows), ("followers", index.dated_followers)):
            own = whole.rows(users)
            self._follows[side] = own.keep(ticks(own.since) < moments[sparse.entry_rows(own.matrix)])
        for side in ("sent", "received"):
            found = super().interactions(side)
            self._interactions[side] = found.take(ticks(found.at) < moments[found.users])
        self.ties = dict.fromkeys(self.ties, sparse.emptied(self.selves))
        self.ties |= {side: follows.matrix for side, follows in self._follows.items()}

    def since(self, side: str) -> Array:
        return self._follows[side].since

    def interactions(self, side: str) -> Interactions:
        return self._interactions[side]
