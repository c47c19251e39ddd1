"""Trains the long-term model on the graph's own follows."""

import numpy as np

from graphrec.index import Index
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.options import Options
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.ranker import interaction_fallback, neural_network, signals, training_splits
from graphrec.ranker.examples import ExampleCollector
from graphrec.ranker.neural_network import Hyperparameters
from graphrec.ranker.scoring import Model, cached_model
from graphrec.ranker.signals.features import IS_RANDOM_SPLIT, Features
from graphrec.ranker.training_splits import TrainingSplit, training_users
from graphrec.strategies import eligibility
from graphrec.strategies.ranking import Request

MIN_EXAMPLES, MAX_EXAMPLES = 3_000, 16_000
"""A small graph reaches the minimum by being split several times."""
MIN_TEMPORAL_EXAMPLES, MAX_TEMPORAL_EXAMPLES = 100, 6_000
"""With fewer than the minimum, dates are not used. Below `MIN_EXAMPLES`, random splits make up the rest."""
EXAMPLE_HALF_LIFE = 2_000
"""Habits change, so a temporal example weighs half as much as one that is this many examples newer."""
MIN_ROUNDS, MAX_ROUNDS = 3, 30
FOLLOWS_IN_ALL_ROUNDS = 4_000_000  # bounds the time, as each round splits the graph and indexes it
USER_SHARE_PER_ROUND = 0.25  # with more, the graph that is left would no longer resemble the real one
NEGATIVE_SAMPLING_RATE = 0.4
TEMPORAL_STEPS = (250, 600)
MIN_STEPS = 500
EPOCHS = 4
ENSEMBLE_SIZE = 2


def trained(index: Index) -> Model | None:
    """The index's model, which is trained on first use. None if there is too little to learn from."""
    return cached_model(
        index,
        "long",
        lambda: _train(index.by_interactions if interaction_fallback.is_needed(index) else index),
    )


def _train(index: Index) -> Model | None:
    if not (users := len(training_users(index))):
        return None
    with index.progress.step("Gathering examples for the ranker"):
        collected = _collect_examples(index)
    if len(collected) < training_splits.MIN_USERS:
        return None
    with index.progress.step("Training the ranker"):
        return collected.fit(_hyperparameters(users, len(collected), collected.dated))


def _hyperparameters(users: int, examples: int, dated: bool) -> Hyperparameters:
    """Temporal examples are few and soon overfitted, so they get smaller networks and more regularisation."""
    if dated:
        return Hyperparameters(
            ensemble_size=ENSEMBLE_SIZE + 1,
            hidden_units=(32, 16),
            steps=int(np.clip(users // 2, *TEMPORAL_STEPS)),
            learning_rate=4e-3,
            weight_decay=min(25 / users**0.5, 3),
        )
    return Hyperparameters(
        ensemble_size=ENSEMBLE_SIZE,
        hidden_units=(64, 32),
        steps=max(MIN_STEPS, EPOCHS * examples // neural_network.BATCH_SIZE),
        learning_rate=6e-3,
        weight_decay=min(max(12 / users**0.5, 0.1), 1),
    )


def _collector(index: Index, dated: bool) -> ExampleCollector:
    visitor = Neighbourhoods(index, np.array([-1]))
    return ExampleCollector(_features(visitor, dated).names, NEGATIVE_SAMPLING_RATE, dated)


def _add_split(examples: ExampleCollector, split: TrainingSplit, is_random: bool) -> None:
    def labelled(rows: Array) -> tuple[Features, Matrix]:
        features = _features(split.people(rows), examples.dated)
        features.add(IS_RANDOM_SPLIT, np.full(len(features.users), is_random))
        return features, sparse.rows(split.held_out, rows)

    examples.add(labelled, len(split.users), 0.5 if is_random else 0.5 ** (len(examples) / EXAMPLE_HALF_LIFE))


def _features(people: Neighbourhoods, dated: bool) -> Features:
    options = Options()
    request = Request(people, options, eligibility.exclusions_for(people, options), options.k)
    return signals.compute(request.excluding(sparse.rows(people.index.follows, people.users)), dated)


def _collect_examples(index: Index) -> ExampleCollector:
    rng = np.random.default_rng(0)
    examples = _temporal_examples(index, rng)
    if examples is None:
        examples = _collector(index, dated=False)
        count = int(np.clip(len(training_users(index)), MIN_EXAMPLES, MAX_EXAMPLES))
        _add_random_examples(index, examples, count, rng)
    elif len(examples) < MIN_EXAMPLES or "tweets" in index.sources:  # temporal splits have no posts
        uncounted = Index(training_splits.without_profile_counts(index.snapshot))
        _add_random_examples(uncounted, examples, max(MIN_EXAMPLES - len(examples), MIN_EXAMPLES // 2), rng)
    return examples


def max_rounds(index: Index) -> int:
    return min(max(FOLLOWS_IN_ALL_ROUNDS // index.follows.nnz, MIN_ROUNDS), MAX_ROUNDS)


def _temporal_examples(index: Index, rng: np.random.Generator) -> ExampleCollector | None:
    if not (windows := training_splits.time_windows(index, max_rounds(index))):
        return None
    examples, per_round = _collector(index, dated=True), MAX_TEMPORAL_EXAMPLES // min(len(windows), 4)
    for cutoff, end in windows:
        _add_split(
            examples, training_splits.temporal_split(index, cutoff, end, per_round, rng), is_random=False
        )
        if len(examples) >= MAX_TEMPORAL_EXAMPLES:
            break
    return examples if len(examples) >= MIN_TEMPORAL_EXAMPLES else None


def _add_random_examples(
    index: Index, examples: ExampleCollector, count: int, rng: np.random.Generator
) -> None:
    users = training_users(index)
    per_round = min(count, int(len(users) * USER_SHARE_PER_ROUND))
    # Users with more follows have more to hold out, and so are sampled more often.
    chances = np.minimum(index.friend_counts[users], 12.0) * index.trust.credibility[users]
    for _ in range(min(max_rounds(index), max(1, round(count / per_round)))):
        sampled = rng.choice(users, per_round, replace=False, p=chances / chances.sum())
        _add_split(examples, training_splits.random_split(index, sampled, rng), is_random=True)
