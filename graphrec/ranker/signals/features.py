"""The feature table of a block of users: named arrays with a value for each (user, candidate) pair."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from graphrec.matrices import products, sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.ranker.candidate_sources import CandidateSources
from graphrec.ranker.neural_network import normalise_scores
from graphrec.strategies.ranking import Ground

FOLLOWS_THE_USER = "follows the user"
IS_RANDOM_SPLIT = "the labels were held out at random"
"""Lets the networks tell random from temporal training examples. It is 0 when ranking."""
# From the least specific to the most. A candidate gets the last one that it has evidence for.
_GROUNDS = (
    Ground.ACTIVE,
    Ground.POPULAR,
    Ground.TRENDING,
    Ground.NEARBY,
    Ground.INTERACTIONS,
    Ground.PEER_TERMS,
    Ground.SAME_FOLLOWERS,
    Ground.SAME_FRIENDS,
    Ground.TASTE,
)


@dataclass(frozen=True)
class FeatureNames:
    """The features that a model reads, in order."""

    raw: Sequence[str]
    scores: Sequence[str]


class FeatureTable:
    """Pair `i` is the user in row `users[i]` and the account `accounts[i]`.

    A feature needs a unique name and finite values, and must be added for every block, even an empty one.
    """

    def __init__(self, candidates: Matrix) -> None:
        self.candidates = candidates
        self.users, self.accounts = sparse.entry_rows(candidates), candidates.indices.astype(np.intp)
        self.raw: dict[str, Array] = {}
        self.scores: dict[str, Array] = {}
        self._evidence: dict[Ground, list[Array]] = {ground: [] for ground in _GROUNDS}

    def add(self, name: str, values: Array) -> None:
        """A feature whose scale is the same for every user, such as a flag or a rate."""
        self.raw[name] = values

    def add_score(self, name: str, values: Array, ground: Ground | None = None) -> None:
        """A feature whose scale depends on the user, such as a count of paths. See `normalise_scores`."""
        self.scores[name] = values
        if ground:
            self.add_evidence(ground, values)

    def add_evidence(self, ground: Ground, values: Array) -> None:
        """Lets a reason cite `ground` for the pairs whose value is above zero."""
        self._evidence[ground].append(values)

    def add_paths(
        self, name: str, left: Matrix, right: Matrix, ground: Ground | None = None, **weightings: Array
    ) -> None:
        """Two-step paths, `left @ right`: a score for each of `weightings` as the values of `left`."""
        sums = products.sums_at(left, right, self.candidates, list(weightings.values()))
        for number, weighting in enumerate(weightings):
            self.add_score(f"{name}, {weighting}", sums[number], None if number else ground)

    def add_per_account(self, columns: Mapping[str, Array]) -> None:
        """Features of the candidate alone, from arrays with a value for each account of the index."""
        self.raw |= {f"candidate's {name}": values[self.accounts] for name, values in columns.items()}

    def add_per_user(self, columns: Mapping[str, Array]) -> None:
        """Features of the user alone, from arrays with a value for each user of the block."""
        sizes = sparse.row_sizes(self.candidates)
        self.raw |= {f"user's {name}": values.repeat(sizes) for name, values in columns.items()}

    def look_up(self, matrix: Matrix) -> Array:
        """Each pair's value in a users-by-accounts matrix."""
        return products.values_at(matrix, self.candidates)

    @property
    def names(self) -> FeatureNames:
        return FeatureNames(list(self.raw), list(self.scores))

    def inputs(self, names: FeatureNames, means: Array | None = None) -> Array:
        """The networks' input, a column for each pair. A missing feature gets its mean, or else zero."""
        missing = np.zeros(self.candidates.nnz, np.float32)
        rows = [self.raw.get(name, missing) for name in names.raw]
        rows += [self.scores.get(name, missing) for name in names.scores]
        inputs = np.empty((len(rows) + len(names.scores), len(missing)), np.float32)
        np.concatenate(rows, out=inputs[: len(rows)].reshape(-1))
        normalise_scores(inputs, len(names.raw), self.raw[FOLLOWS_THE_USER] == 0, self.candidates.indptr)
        if means is not None:
            is_missing = [values is missing for values in rows + rows[len(names.raw) :]]
            inputs[is_missing] = means[is_missing, None]
        return inputs

    def grounds(self) -> Array:
        grounds = np.full(self.candidates.nnz, Ground.OTHER)
        for ground, evidence in self._evidence.items():
            for values in evidence:
                grounds[values > 0] = ground
        return grounds


class Features(FeatureTable):
    """The long-term model's table, with what its signals are computed from."""

    def __init__(self, sources: CandidateSources) -> None:
        super().__init__(sources.candidates())
        self.sources, self.index = sources, sources.index
        self.add(IS_RANDOM_SPLIT, np.zeros(len(self.users), np.float32))
