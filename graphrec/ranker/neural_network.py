"""An ensemble of small perceptrons with a listwise loss. Plain arrays, so the index holds no pickle."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from graphrec.matrices import sparse
from graphrec.matrices.kernels import compiled, fused
from graphrec.matrices.sparse import Array

BATCH_SIZE = 32  # examples
TILE = 128  # candidates that the forward pass takes at once
_MAX_LOGIT = 30.0


@dataclass(frozen=True)
class TrainingExamples:
    """Each example is one user's list of candidates, with at least one positive. They are concatenated."""

    inputs: Array
    labels: Array
    """Whether the user followed the candidate."""
    sizes: Array
    """The number of candidates in each example."""
    weights: Array
    """The sampling weight of each example."""


@dataclass(frozen=True)
class Hyperparameters:
    ensemble_size: int
    """The networks differ only in their random seed."""
    hidden_units: tuple[int, int]
    steps: int
    learning_rate: float
    weight_decay: float

    @property
    def input_dropout(self) -> float:
        return self.weight_decay / 10


@dataclass(frozen=True)
class Ensemble:
    """The three layers' weights, each stacked over the networks. A layer's last row is its bias."""

    first: Array
    second: Array
    last: Array

    def score(self, inputs: Array) -> Array:
        """The networks' mean logit for each column. Unlike with BLAS, other columns never change a bit."""
        return _forward(inputs, self.first, self.second, self.last)


@fused
def _layer(inputs: Array, weights: Array, outputs: Array) -> None:
    """A dense layer with ReLU, on one tile. Unrolled to four inputs and two units, to reuse each load."""
    count = len(weights) - 1
    for unit in range(0, len(outputs), 2):
        one, two = outputs[unit], outputs[unit + 1]
        for at in range(TILE):
            one[at], two[at] = weights[count, unit], weights[count, unit + 1]
        for row in range(0, count, 4):
            a, b, c, d = inputs[row], inputs[row + 1], inputs[row + 2], inputs[row + 3]
            p, q, r, s = _four_weights(weights, row, unit)
            t, u, v, w = _four_weights(weights, row, unit + 1)
            for at in range(TILE):
                e, f, g, h = a[at], b[at], c[at], d[at]
                one[at] = one[at] + e * p + f * q + g * r + h * s
                two[at] = two[at] + e * t + f * u + g * v + h * w
        for at in range(TILE):
            one[at], two[at] = max(one[at], np.float32(0)), max(two[at], np.float32(0))


@compiled
def _four_weights(weights: Array, row: int, unit: int) -> tuple[float, float, float, float]:
    """A unit's next four weights. Past the end it repeats the bias, which multiplies zero padding."""
    last = len(weights) - 1
    a, b, c = min(row + 1, last), min(row + 2, last), min(row + 3, last)
    return weights[row, unit], weights[a, unit], weights[b, unit], weights[c, unit]


@compiled
def _forward(features: Array, first: Array, second: Array, last: Array) -> Array:
    scores = np.zeros(features.shape[1], np.float32)
    inputs = np.zeros((len(features) + 3, TILE), np.float32)
    one, two = np.zeros((first.shape[2], TILE), np.float32), np.zeros((second.shape[2], TILE), np.float32)
    for start in range(0, len(scores), TILE):
        tile = scores[start : start + TILE]
        for row in range(len(features)):
            source, target = features[row, start : start + TILE], inputs[row]
            for at in range(len(source)):
                target[at] = source[at]
        for member in range(len(first)):
            _layer(inputs, first[member], one)
            _layer(one, second[member], two)
            for unit in range(len(two)):
                weight, source = last[member, unit, 0] / np.float32(len(first)), two[unit]
                for at in range(len(tile)):
                    tile[at] += source[at] * weight
    return scores


@compiled
def normalise_scores(table: Array, raw: int, strangers: Array, starts: Array) -> None:
    """Turns each score into two inputs, in place: its fourth root, and its ratio to the user's best.

    `table` has `raw` rows to leave alone, a row for each score, and as many rows to take the ratios.
    The best is taken over strangers only, so that leaving followers out changes nobody else's input.
    """
    scores = (len(table) - raw) // 2
    for row in range(raw, raw + scores):
        values, ratios = table[row], table[row + scores]
        for at in range(len(values)):
            ratios[at] = values[at] * np.float32(strangers[at])
        for user in range(len(starts) - 1):
            own, theirs = ratios[starts[user] : starts[user + 1]], values[starts[user] : starts[user + 1]]
            bits, best = own.view(np.int32), np.float32(1e-9).view(np.int32)
            for at in range(len(bits)):  # positive floats order as their bits do, and this vectorises
                best = max(best, bits[at])
            scale = np.float32(1) / np.int32(best).view(np.float32)
            for at in range(len(own)):
                own[at] = min(max(theirs[at] * scale, np.float32(-1)), np.float32(2))
        for at in range(len(values)):
            values[at] = np.copysign(np.sqrt(np.sqrt(abs(values[at]))), values[at])


def fit(examples: TrainingExamples, hyperparameters: Hyperparameters) -> Ensemble:
    sample = examples.inputs[:: 1 + len(examples.inputs) // 50_000]
    mean, scale = sample.mean(axis=0), 1 / (sample.std(axis=0) + np.float32(0.05))
    scale *= np.ptp(sample, axis=0) > 0
    members = [
        _fit_network(examples, hyperparameters, mean, scale, np.random.default_rng(seed))
        for seed in range(hyperparameters.ensemble_size)
    ]
    first, second, last = map(np.array, zip(*members, strict=True))
    # Folds the standardisation into the first layer.
    first[:, :-1] *= scale[:, None]
    first[:, -1] -= mean @ first[:, :-1]
    return Ensemble(first, second, last)


def _fit_network(
    examples: TrainingExamples, settings: Hyperparameters, mean: Array, scale: Array, rng: np.random.Generator
) -> list[Array]:
    """AdamW, with a learning rate that warms up and then falls linearly."""
    layers = [_initial_layer(*shape, rng) for shape in pairwise((len(mean), *settings.hidden_units, 1))]
    first_moments, second_moments = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    starts = np.cumsum(examples.sizes) - examples.sizes
    steps, dropout = settings.steps, np.float32(settings.input_dropout)
    cumulative = np.cumsum(examples.weights) / examples.weights.sum()
    order = rng.permutation(np.searchsorted(cumulative, np.linspace(0, cumulative[-1], steps * BATCH_SIZE)))
    for step, batch in enumerate(order.reshape(steps, BATCH_SIZE), start=1):
        lists, rows = sparse.spans(starts[batch], examples.sizes[batch])
        factors = scale * (rng.random(len(scale)) >= dropout) / (1 - dropout)
        inputs = _standardised(examples.inputs, rows, mean, factors)
        grads = gradients(layers, inputs, examples.labels[rows], lists)
        rate = settings.learning_rate * min(step / 50, 1.01 - step / steps)
        for layer, first, second, grad in zip(layers, first_moments, second_moments, grads, strict=True):
            first += 0.1 * (grad - first)
            second += 0.01 * (grad * grad - second)
            update = first / (np.sqrt(second / (1 - 0.99**step)) + 1e-8)
            layer -= rate * (settings.weight_decay * layer + update)
    return layers


@compiled
def _standardised(inputs: Array, rows: Array, mean: Array, factors: Array) -> Array:
    """`(inputs[rows] - mean) * factors` in one pass."""
    batch = np.empty((len(rows), len(mean)), np.float32)
    for at in range(len(rows)):
        source, target = inputs[rows[at]], batch[at]
        for column in range(len(mean)):
            target[column] = (source[column] - mean[column]) * factors[column]
    return batch


def _initial_layer(inputs: int, units: int, rng: np.random.Generator) -> Array:
    """Normal weights, smaller in the output layer, above a row of zero biases."""
    weights = rng.standard_normal((inputs, units)) * np.sqrt((1 if units > 1 else 0.1) / inputs)
    return np.pad(weights, ((0, 1), (0, 0))).astype(np.float32)


def gradients(layers: list[Array], inputs: Array, labels: Array, lists: Array) -> list[Array]:
    """Backpropagates the loss: each positive's softmax cross-entropy against the negatives of its list.

    `lists` numbers each candidate's list. A list's loss is divided by its number of positives to the power
    0.7, so that busy users do not dominate.
    """
    activations = [inputs]
    for layer in layers[:-1]:
        activations.append(np.maximum(activations[-1] @ layer[:-1] + layer[-1], 0))
    odds = np.exp(np.clip((activations[-1] @ layers[-1][:-1])[:, 0], -_MAX_LOGIT, _MAX_LOGIT))
    negative_odds = np.bincount(lists, odds * ~labels)[lists] + 1e-30
    errors = labels * negative_odds / (negative_odds + odds)
    by_logit = ~labels * odds / negative_odds * np.bincount(lists, errors)[lists] - errors
    delta = (by_logit / np.bincount(lists, labels)[lists] ** 0.7).astype(inputs.dtype)[:, None]
    grads = []
    for layer, below in zip(layers[::-1], activations[::-1], strict=True):
        grads.append(np.vstack([below.T @ delta, delta.sum(axis=0)]))
        if below is not inputs:
            delta = (delta @ layer[:-1].T) * (below > 0)
    return grads[::-1]
