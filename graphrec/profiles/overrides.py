"""Users with other ties than the index has for them."""

from collections.abc import Mapping

from graphrec.index import Index
from graphrec.index.dates import Dated
from graphrec.matrices.sparse import Array, Matrix
from graphrec.profiles.neighbourhoods import Neighbourhoods


class OverriddenNeighbourhoods(Neighbourhoods):
    def __init__(
        self, index: Index, people: Neighbourhoods, circles: Mapping[str, Dated], terms: Mapping[str, Matrix]
    ) -> None:
        """As `people`, but for their `friends` and `followers`, and their own terms."""
        super().__init__(index, people.users, people.keep_friends)
        self.ties = people.ties | {side: circle.matrix for side, circle in circles.items()}
        self._given, self._own = circles, terms

    def since(self, side: str) -> Array:
        return self._given[side].since

    def own_terms(self, source: str) -> Matrix:
        return self._own[source]
