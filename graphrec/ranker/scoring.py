"""The trained model, and ranking with it: generate candidates, compute their features, score them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from graphrec.index import MODEL_PARTS, Index
from graphrec.index.part_cache import CachedPart
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array
from graphrec.ranker import signals
from graphrec.ranker.neural_network import Ensemble
from graphrec.ranker.signals.features import FeatureNames, FeatureTable
from graphrec.strategies.ranking import Ground, Ranking, Request

_MIN_PROBABILITY = 1e-20  # leaves room in 32 bits for the lower scores of a backfill
_UNTRUSTED_PENALTY = 25  # in logits: puts an account behind all others, and keeps the order among such


@dataclass(frozen=True)
class Model:
    """It refers to features by name and to no account, so it can serve a later index."""

    ensemble: Ensemble
    feature_names: FeatureNames
    input_means: Array
    """Imputed for features whose data the index no longer has."""
    dated: bool
    """Whether it was trained on the order in which follows were made."""

    def packed(self) -> CachedPart:
        names = {kind: np.array(values) for kind, values in vars(self.feature_names).items()}
        return {**vars(self.ensemble), **names, "means": self.input_means, "dated": np.array([self.dated])}

    @classmethod
    def unpacked(cls, part: CachedPart) -> "Model":
        ensemble = Ensemble(part["first"], part["second"], part["last"])
        names = FeatureNames(part["raw"].tolist(), part["scores"].tolist())
        return cls(ensemble, names, part["means"], bool(part["dated"][0]))


def cached_model(index: Index, horizon: str, train: Callable[[], Model | None]) -> Model | None:
    """The index's model for this horizon, which is trained on first use."""

    def build() -> CachedPart:
        return {"untrained": np.zeros(0)} if (model := train()) is None else model.packed()

    part = index.part(MODEL_PARTS[horizon], build)
    return None if "untrained" in part else Model.unpacked(part)


def ranked(request: Request, model: Model) -> Ranking:
    """By the long-term model."""
    return by_probability(request, model, signals.compute(request, model.dated))


def by_probability(request: Request, model: Model, features: FeatureTable) -> Ranking:
    """A user's scores are a softmax over all their candidates."""
    candidates, users = features.candidates, features.users
    logits = model.ensemble.score(features.inputs(model.feature_names, model.input_means)).astype(np.float64)
    # Bought followers pass for peers, in training too, so their buyers rank last unless a friend follows.
    trusted = request.index.trust.has_trusted_followers[features.accounts]
    logits[~trusted & (features.look_up(request.people.fof) == 0)] -= _UNTRUSTED_PENALTY
    best = np.full(len(request.people), -np.inf)
    np.maximum.at(best, users, logits)
    odds = np.exp(logits - best[users])
    probabilities = np.maximum(odds / np.bincount(users, odds)[users], _MIN_PROBABILITY)
    ranking = request.best_of(sparse.with_values(candidates, probabilities), Ground.NEARBY)
    return ranking.with_grounds(sparse.with_values(candidates, features.grounds()))
