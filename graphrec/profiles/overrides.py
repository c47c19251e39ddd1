"""Neighbourhoods with replaced follows and terms, for training examples and the interaction fallback."""

from collections.abc import Mapping

from graphrec.index import Index
from graphrec.index.dates import DatedMatrix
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
