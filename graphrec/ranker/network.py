"""Small neural networks that rank one user's candidates. Plain arrays: the index holds no pickle."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from graphrec.matrices import sparse
from graphrec.matrices.kernels import compiled
from graphrec.matrices.sparse import Array

HIDDEN = (64, 32)
LISTS_PER_STEP = 32
PASSES = 4
LEAST_STEPS = 800
LEARNING_RATE = 6e-3
WEIGHT_DECAY = 0.1
_CLIP = 30.0


@dataclass(frozen=True)
class Examples:
    """Lists of candidates, one after another. Each list has a hidden follow among them."""

    signals: Array
    followed: Array
    sizes: Array


@dataclass(frozen=True)
class Networks:
    """Each field has an entry for each network. A layer's last row is its bias."""

    first: Array
    second: Array
    last: Array

    def score(self, signals: Array) -> Array:
        """The networks' mean. A row's score does not depend on the other rows, to the last bit."""
        each = [_forward(signals, *layers) for layers in zip(self.first, self.second, self.last, strict=True)]
        return np.asarray(sum(each[1:], each[0]) / len(each))


@compiled
def _layer(inputs: Array, weights: Array, outputs: Array) -> None:
    for unit in range(len(outputs)):
        outputs[unit] = weights[-1, unit]
    fours = len(inputs) - len(inputs) % 4
    for at in range(0, fours, 4):  # four inputs for each pass over the outputs
        a, b, c, d = inputs[at], inputs[at + 1], inputs[at + 2], inputs[at + 3]
        for unit in range(len(outputs)):
            first_two = a * weights[at, unit] + b * weights[at + 1, unit]
            outputs[unit] += first_two + (c * weights[at + 2, unit] + d * weights[at + 3, unit])
    for at in range(fours, len(inputs)):
        for unit in range(len(outputs)):
            outputs[unit] += inputs[at] * weights[at, unit]
    for unit in range(len(outputs)):
        outputs[unit] = max(outputs[unit], np.float32(0))


@compiled
def _forward(signals: Array, first: Array, second: Array, last: Array) -> Array:
    scores = np.zeros(len(signals), np.float32)
    one, two = np.empty(first.shape[1], np.float32), np.empty(second.shape[1], np.float32)
    for row in range(len(signals)):
        _layer(signals[row], first, one)
        _layer(one, second, two)
        for unit in range(len(two)):
            scores[row] += two[unit] * last[unit, 0]
    return scores


@compiled
def arrange(facts: Array, strengths: Array, strangers: Array, starts: Array) -> Array:
    """The networks' input: the facts, each strength's fourth root, and each as a share of the user's best.

    The best stranger sets the scale, so that leaving followers out changes nobody else's input.
    """
    table = np.empty((facts.shape[1], len(facts) + 2 * len(strengths)), np.float32)
    for user in range(len(starts) - 1):
        rows = range(starts[user], starts[user + 1])
        for column in range(len(facts)):
            for row in rows:
                table[row, column] = facts[column, row]
        for column in range(len(strengths)):
            values, best = strengths[column], np.float32(1e-9)
            for row in rows:
                best = max(best, values[row] * np.float32(strangers[row]))
            for row in rows:
                table[row, len(facts) + column] = np.copysign(np.sqrt(np.sqrt(abs(values[row]))), values[row])
                table[row, len(facts) + len(strengths) + column] = min(max(values[row] / best, -1), 2)
    return table


def fit(examples: Examples, count: int, used: Array | None = None) -> Iterator[tuple[Array, ...]]:
    """The layers of `count` networks, from different seeds. `used` flags the signals that they may read."""
    sample = examples.signals[:: 1 + len(examples.signals) // 50_000]
    mean, scale = sample.mean(axis=0), 1 / (sample.std(axis=0) + np.float32(0.05))
    scale *= sample.std(axis=0) > 0 if used is None else used & (sample.std(axis=0) > 0)
    for seed in range(count):
        first, second, last = _descend(examples, mean, scale, np.random.default_rng(seed))
        # Folds the standardisation into the first layer.
        first[:-1] *= scale[:, None]
        first[-1] -= mean @ first[:-1]
        yield first, second, last


def _descend(examples: Examples, mean: Array, scale: Array, rng: np.random.Generator) -> list[Array]:
    """AdamW, with a rate that warms up and then falls to nothing."""
    layers = [
        (np.pad(rng.standard_normal((a, b)), ((0, 1), (0, 0))) * np.sqrt((1 if b > 1 else 0.1) / a)).astype(
            "f4"
        )
        for a, b in pairwise((len(mean), *HIDDEN, 1))
    ]
    speeds, spreads = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    starts = np.cumsum(examples.sizes) - examples.sizes
    steps = max(LEAST_STEPS, int(PASSES * len(starts) / LISTS_PER_STEP))
    order = np.concatenate(
        [rng.permutation(len(starts)) for _ in range(steps * LISTS_PER_STEP // len(starts) + 1)]
    )
    for step in range(1, steps + 1):
        picked = order[(step - 1) * LISTS_PER_STEP : step * LISTS_PER_STEP]
        lists, rows = sparse.spans(starts[picked], examples.sizes[picked])
        slopes = gradients(layers, (examples.signals[rows] - mean) * scale, examples.followed[rows], lists)
        rate = LEARNING_RATE * min(step / 50, 1.01 - step / steps)
        for layer, speed, spread, slope in zip(layers, speeds, spreads, slopes, strict=True):
            speed += 0.1 * (slope - speed)
            spread += 0.01 * (slope * slope - spread)
            layer -= rate * (WEIGHT_DECAY * layer + speed / (np.sqrt(spread / (1 - 0.99**step)) + 1e-8))
    return layers


def gradients(layers: list[Array], inputs: Array, followed: Array, lists: Array) -> list[Array]:
    """Of the loss: each hidden follow's softmax cross-entropy against its list's other candidates.

    A list's loss is divided by its number of follows to the power 0.7, so that busy users do not rule.
    """
    activity = [inputs]
    for layer in layers[:-1]:
        activity.append(np.maximum(activity[-1] @ layer[:-1] + layer[-1], 0))
    odds = np.exp(np.clip((activity[-1] @ layers[-1][:-1])[:, 0], -_CLIP, _CLIP))
    rivals = np.bincount(lists, odds * ~followed)[lists] + 1e-30
    missed = followed * rivals / (rivals + odds)
    push = ~followed * odds / rivals * np.bincount(lists, missed)[lists] - missed
    slope = (push / np.bincount(lists, followed)[lists] ** 0.7).astype(inputs.dtype)[:, None]
    slopes = []
    for layer, below in zip(layers[::-1], activity[::-1], strict=True):
        slopes.append(np.vstack([below.T @ slope, slope.sum(axis=0)]))
        if below is not inputs:
            slope = (slope @ layer[:-1].T) * (below > 0)
    return slopes[::-1]
