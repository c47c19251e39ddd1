"""The candidates of a block of users, and the signals that have been measured for them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from graphrec.matrices import products, sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.ranker.candidate_sources import CandidateSources
from graphrec.ranker.neural_network import arrange
from graphrec.strategies.ranking import Ground

FOLLOWS_THE_USER = "follows the user"
HIDDEN = "the follows to find were hidden at random"
"""Tells the two kinds of training apart. It is never so when suggesting."""
# Of the grounds that hold, the last is given.
_TELLING = (
    Ground.POPULAR,
    Ground.TRENDING,
    Ground.NEARBY,
    Ground.INTERACTIONS,
    Ground.KINDRED_TERMS,
    Ground.SAME_FOLLOWERS,
    Ground.SAME_FRIENDS,
    Ground.TASTE,
)


@dataclass(frozen=True)
class Columns:
    """The signals that a network reads, in order."""

    facts: Sequence[str]
    strengths: Sequence[str]


class Features:
    def __init__(self, circles: CandidateSources, candidates: Matrix) -> None:
        self.circles, self.candidates, self.index = circles, candidates, circles.index
        self.users, self.accounts = sparse.entry_rows(candidates), candidates.indices.astype(np.intp)
        self.facts: dict[str, Array] = {HIDDEN: np.zeros(len(self.users), np.float32)}
        """Values that mean the same for every user."""
        self.strengths: dict[str, Array] = {}
        """Scores that grow with the evidence. The network also sees each beside the user's best."""
        self._evidence: dict[Ground, list[Array]] = {ground: [] for ground in _TELLING}

    def strength(self, name: str, values: Array, ground: Ground | None = None) -> None:
        """`ground` is what a reason may say where the value is above zero."""
        self.strengths[name] = values
        if ground:
            self.holds(ground, values)

    def holds(self, ground: Ground, values: Array) -> None:
        self._evidence[ground].append(values)

    def walk(
        self, name: str, left: Matrix, right: Matrix, ground: Ground | None = None, **ways: Array
    ) -> None:
        """`left @ right`, with each of `ways` as the values of `left`."""
        sums = products.sums_at(left, right, self.candidates, list(ways.values()))
        for column, way in enumerate(ways):
            self.strength(f"{name}, {way}", sums[column], None if column else ground)

    def of_candidates(self, columns: Mapping[str, Array]) -> None:
        self.facts |= {f"candidate's {name}": values[self.accounts] for name, values in columns.items()}

    def of_users(self, columns: Mapping[str, Array]) -> None:
        sizes = sparse.row_sizes(self.candidates)
        self.facts |= {f"user's {name}": values.repeat(sizes) for name, values in columns.items()}

    def at(self, matrix: Matrix) -> Array:
        """From a matrix with a row for each user."""
        return products.values_at(matrix, self.candidates)

    @property
    def columns(self) -> Columns:
        return Columns(list(self.facts), list(self.strengths))

    def table(self, columns: Columns, usual: Array | None = None) -> Array:
        """A network's input, a column for each candidate. A signal without data is `usual`, or else zero."""
        nothing = np.zeros(self.candidates.nnz, np.float32)
        rows = [self.facts.get(name, nothing) for name in columns.facts]
        rows += [self.strengths.get(name, nothing) for name in columns.strengths]
        table = np.empty((len(rows) + len(columns.strengths), len(nothing)), np.float32)
        np.concatenate(rows, out=table[: len(rows)].reshape(-1))
        arrange(table, len(columns.facts), self.facts[FOLLOWS_THE_USER] == 0, self.candidates.indptr)
        if usual is not None:
            lacking = [values is nothing for values in rows + rows[len(columns.facts) :]]
            table[lacking] = usual[lacking, None]
        return table

    def grounds(self) -> Array:
        grounds = np.full(self.candidates.nnz, Ground.OTHER)
        for ground, evidence in self._evidence.items():
            for values in evidence:
                grounds[values > 0] = ground
        return grounds
