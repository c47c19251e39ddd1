"""Small neural networks that rank one user's candidates. Plain arrays: the index holds no pickle."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from graphrec.matrices import sparse
from graphrec.matrices.kernels import compiled, fused
from graphrec.matrices.sparse import Array

LISTS_PER_STEP = 32
TILE = 128
_CLIP = 30.0


@dataclass(frozen=True)
class Examples:
    """Lists of candidates, one after another. Each list has a hidden follow among them."""

    signals: Array
    followed: Array
    sizes: Array
    weights: Array
    """How often each list is met, beside the others."""


@dataclass(frozen=True)
class Recipe:
    networks: int
    """They differ by luck, so their mean is better than each."""
    hidden: tuple[int, int]
    steps: int
    rate: float
    restraint: float
    """The weight decay, and ten times the share of signals that each step does without."""


@dataclass(frozen=True)
class Networks:
    """Each field has an entry for each network. A layer's last row is its bias."""

    first: Array
    second: Array
    last: Array

    def score(self, signals: Array) -> Array:
        """The networks' mean for each column. It does not depend on the other columns, to the last bit."""
        return _forward(signals, self.first, self.second, self.last)


@fused
def _layer(inputs: Array, weights: Array, outputs: Array) -> None:
    """On a tile of candidates. Four inputs and two units at a time, so that each load is used well."""
    count = len(weights) - 1
    for unit in range(0, len(outputs), 2):
        one, two = outputs[unit], outputs[unit + 1]
        for at in range(TILE):
            one[at], two[at] = weights[count, unit], weights[count, unit + 1]
        for row in range(0, count, 4):
            a, b, c, d = inputs[row], inputs[row + 1], inputs[row + 2], inputs[row + 3]
            p, q, r, s = _four(weights, row, unit)
            t, u, v, w = _four(weights, row, unit + 1)
            for at in range(TILE):
                e, f, g, h = a[at], b[at], c[at], d[at]
                one[at] = one[at] + e * p + f * q + g * r + h * s
                two[at] = two[at] + e * t + f * u + g * v + h * w
        for at in range(TILE):
            one[at], two[at] = max(one[at], np.float32(0)), max(two[at], np.float32(0))


@compiled
def _four(weights: Array, row: int, unit: int) -> tuple[float, float, float, float]:
    """Past the last input this repeats the bias, which there meets only zeros."""
    last = len(weights) - 1
    a, b, c = min(row + 1, last), min(row + 2, last), min(row + 3, last)
    return weights[row, unit], weights[a, unit], weights[b, unit], weights[c, unit]


@compiled
def _forward(signals: Array, first: Array, second: Array, last: Array) -> Array:
    scores = np.zeros(signals.shape[1], np.float32)
    inputs = np.zeros((len(signals) + 3, TILE), np.float32)
    one, two = np.zeros((first.shape[2], TILE), np.float32), np.zeros((second.shape[2], TILE), np.float32)
    for start in range(0, len(scores), TILE):
        tile = scores[start : start + TILE]
        for row in range(len(signals)):
            source, target = signals[row, start : start + TILE], inputs[row]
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
def arrange(table: Array, facts: int, strangers: Array, starts: Array) -> None:
    """The rows after the facts are strengths, and as many spare. Makes them fourth roots, and shares.

    A share is of the user's best stranger, so that leaving followers out changes nobody else's input.
    """
    strengths = (len(table) - facts) // 2
    for row in range(facts, facts + strengths):
        values, shares = table[row], table[row + strengths]
        for at in range(len(values)):
            shares[at] = values[at] * np.float32(strangers[at])
        for user in range(len(starts) - 1):
            own, theirs = shares[starts[user] : starts[user + 1]], values[starts[user] : starts[user + 1]]
            bits, best = own.view(np.int32), np.float32(1e-9).view(np.int32)
            for at in range(len(bits)):  # positive floats order as their bits do, and this vectorises
                best = max(best, bits[at])
            scale = np.float32(1) / np.int32(best).view(np.float32)
            for at in range(len(own)):
                own[at] = min(max(theirs[at] * scale, np.float32(-1)), np.float32(2))
        for at in range(len(values)):
            values[at] = np.copysign(np.sqrt(np.sqrt(abs(values[at]))), values[at])


def fit(examples: Examples, recipe: Recipe) -> Networks:
    sample = examples.signals[:: 1 + len(examples.signals) // 50_000]
    mean, scale = sample.mean(axis=0), 1 / (sample.std(axis=0) + np.float32(0.05))
    scale *= np.ptp(sample, axis=0) > 0
    members = [
        _descend(examples, recipe, mean, scale, np.random.default_rng(n)) for n in range(recipe.networks)
    ]
    first, second, last = map(np.array, zip(*members, strict=True))
    # Folds the standardisation into the first layer.
    first[:, :-1] *= scale[:, None]
    first[:, -1] -= mean @ first[:, :-1]
    return Networks(first, second, last)


def _descend(
    examples: Examples, recipe: Recipe, mean: Array, scale: Array, rng: np.random.Generator
) -> list[Array]:
    """AdamW, with a rate that warms up and then falls to nothing."""
    layers = [
        (np.pad(rng.standard_normal((a, b)), ((0, 1), (0, 0))) * np.sqrt((1 if b > 1 else 0.1) / a)).astype(
            "f4"
        )
        for a, b in pairwise((len(mean), *recipe.hidden, 1))
    ]
    speeds, spreads = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    starts = np.cumsum(examples.sizes) - examples.sizes
    steps, dropped = recipe.steps, np.float32(recipe.restraint / 10)
    shares = np.cumsum(examples.weights) / examples.weights.sum()
    order = rng.permutation(np.searchsorted(shares, np.linspace(0, shares[-1], steps * LISTS_PER_STEP)))
    for step in range(1, steps + 1):
        picked = order[(step - 1) * LISTS_PER_STEP : step * LISTS_PER_STEP]
        lists, rows = sparse.spans(starts[picked], examples.sizes[picked])
        inputs = examples.signals[rows]
        inputs -= mean
        inputs *= scale * (rng.random(len(scale)) >= dropped) / (1 - dropped)
        slopes = gradients(layers, inputs, examples.followed[rows], lists)
        rate = recipe.rate * min(step / 50, 1.01 - step / steps)
        for layer, speed, spread, slope in zip(layers, speeds, spreads, slopes, strict=True):
            speed += 0.1 * (slope - speed)
            spread += 0.01 * (slope * slope - spread)
            layer -= rate * (recipe.restraint * layer + speed / (np.sqrt(spread / (1 - 0.99**step)) + 1e-8))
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
