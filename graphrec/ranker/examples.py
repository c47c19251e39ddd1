"""Collects training examples, and fits a model to them. An example is one user's labelled candidates."""

from collections.abc import Callable
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from graphrec.matrices.blocks import in_blocks
from graphrec.matrices.sparse import Array, Matrix
from graphrec.ranker import neural_network
from graphrec.ranker.neural_network import Hyperparameters, TrainingExamples
from graphrec.ranker.scoring import Model
from graphrec.ranker.signals.features import FeatureNames, FeatureTable

Labelled = Callable[[Array], tuple[FeatureTable, Matrix]]
"""For some rows: their users' features, and the follows that those users went on to make."""


class ExampleCollector:
    """A user none of whose follows to predict is a candidate gives no example."""

    def __init__(self, feature_names: FeatureNames, negative_rate: float, dated: bool) -> None:
        """`negative_rate` is the share of the other candidates that is kept."""
        self.dated, self._feature_names, self._negative_rate = dated, feature_names, negative_rate
        self._blocks: list[tuple[Array, Array, Array]] = []
        self._weights: list[Array] = []

    def __len__(self) -> int:
        return sum(map(len, self._weights))

    def add(self, labelled: Labelled, count: int, weight: float = 1) -> None:
        blocks = [block for _, block in in_blocks(partial(self._block, labelled), np.arange(count))]
        self._weights += [np.full(len(sizes), weight) for _, _, sizes in blocks]
        self._blocks += blocks

    def fit(self, hyperparameters: Hyperparameters) -> Model:
        """Empties the collector."""
        examples = self._drain()
        # On one thread the sums, and so the networks, are the same however many cores there are.
        with threadpool_limits(1):
            ensemble = neural_network.fit(examples, hyperparameters)
            return Model(ensemble, self._feature_names, examples.inputs.mean(axis=0), self.dated)

    def _block(self, labelled: Labelled, rows: Array) -> tuple[Array, Array, Array]:
        """The inputs, labels and list sizes for these rows."""
        features, followed = labelled(rows)
        users, labels = features.users, features.look_up(followed) > 0
        sampled = np.random.default_rng(rows[0]).random(len(labels)) < self._negative_rate
        kept = (labels | sampled) & (np.bincount(users, labels, len(rows)) > 0)[users]
        sizes = np.bincount(users[kept])
        return features.inputs(self._feature_names).T[kept], labels[kept], sizes[sizes > 0]

    def _drain(self) -> TrainingExamples:
        """Frees each block once it is copied, so that the inputs are never in memory twice."""
        labels, sizes = (np.concatenate([block[column] for block in self._blocks]) for column in (1, 2))
        inputs, end = np.empty((len(labels), self._blocks[0][0].shape[1]), np.float32), len(labels)
        while self._blocks:
            rows = self._blocks.pop()[0]
            inputs[end - len(rows) : end], end = rows, end - len(rows)
        return TrainingExamples(inputs, labels, sizes, np.concatenate(self._weights))
