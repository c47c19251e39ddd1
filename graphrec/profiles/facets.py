"""The seven facets of a profile, and its regions (thesis 5.2, 5.3)."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from graphrec.matrices import sparse
from graphrec.matrices.sparse import Matrix
from graphrec.options import FACETS, REGIONS


@dataclass(frozen=True)
class TermSets:
    """Term counts, a row for each user."""

    own: Matrix
    friends: Matrix
    followers: Matrix

    def facets(self, names: Collection[str]) -> Matrix:
        """The terms in these facets, counted over all three sets. Who has a term decides its facet."""
        total = sparse.compact(self.own + self.friends + self.followers)
        if len(names) == len(FACETS):
            return total
        own, friends, followers = map(sparse.binary, (self.own, self.friends, self.followers))
        codes = sparse.compact(own + 2 * friends + 4 * followers)
        return sparse.keep_entries(
            total, np.isin(codes.data, [np.dot(FACETS[name], (1, 2, 4)) for name in names])
        )

    def view(self, name: str) -> Matrix:
        """A region such as `core`, or a whole profile such as `user+friends`."""
        if name in REGIONS:
            return self.facets(REGIONS[name])
        sides = {"user": self.own, "friends": self.friends, "followers": self.followers}
        first, *rest = (sides[side] for side in name.split("+"))
        return sparse.compact(sum(rest, first))
