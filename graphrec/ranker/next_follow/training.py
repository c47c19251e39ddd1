"""Trains the next-follow model on single follows, each with the graph as it was just before."""

import numpy as np

from graphrec.index import Index
from graphrec.index.dates import ticks
from graphrec.matrices.sparse import Array, Matrix
from graphrec.options import Options
from graphrec.profiles.overrides import EarlierNeighbourhoods
from graphrec.ranker import training, training_splits
from graphrec.ranker.examples import ExampleCollector
from graphrec.ranker.neural_network import Hyperparameters
from graphrec.ranker.next_follow.signals import NextFollowFeatures
from graphrec.ranker.scoring import Model, cached_model
from graphrec.strategies import eligibility
from graphrec.strategies.ranking import Request

MIN_EXAMPLES, MAX_EXAMPLES = 100, 4_000
EXAMPLE_HALF_LIFE = 0.25
"""A follow is half as likely to be sampled as one that is newer by this share of all follows."""
MAX_SIMULTANEOUS_SHARE = 0.01
"""A date that a greater share of all follows has, such as a year or an import's, tells no order."""
NEGATIVE_SAMPLING_RATE = 0.25
STEPS = (200, 400)
ENSEMBLE_SIZE = 2


def trained(index: Index) -> Model | None:
    """None unless the dates tell in what order enough follows were made."""
    return cached_model(index, "next", lambda: _train(index))


def _train(index: Index) -> Model | None:
    users, times = _sampled_follows(index)
    if len(users) < MIN_EXAMPLES:
        return None

    def labelled(rows: Array) -> tuple[NextFollowFeatures, Matrix]:
        people, options = EarlierNeighbourhoods(index, users[rows], times[rows]), Options()
        request = Request(people, options, eligibility.exclusions_for(people, options), options.k)
        made = index.snapshot.follows.made_at(people.users, people.moments)
        return NextFollowFeatures(request, is_training=True), made

    with index.progress.step("Training the next-follow model"):
        examples = ExampleCollector(labelled(np.arange(1))[0].names, NEGATIVE_SAMPLING_RATE, dated=True)
        examples.add(labelled, len(users))
        return examples.fit(_hyperparameters(len(examples))) if len(examples) >= MIN_EXAMPLES else None


def _sampled_follows(index: Index) -> tuple[Array, Array]:
    """The users and times of some follows, from the periods whose dates are real ones."""
    windows = []
    if len(training_splits.training_users(index)):
        windows = training_splits.time_windows(index, training.max_rounds(index))
    if not windows:
        return np.zeros(0), np.zeros(0)
    follows = index.log("follows").indexed
    counts = np.unique(follows.at, return_counts=True)[1]
    is_ordered = np.repeat(counts <= MAX_SIMULTANEOUS_SHARE * len(follows.at), counts)
    in_windows = [(follows.at > ticks(cutoff)) & (follows.at <= ticks(end)) for cutoff, end in windows]
    if not len(usable := np.flatnonzero(is_ordered & np.any(in_windows, axis=0))):
        return usable, usable
    chances, count = np.exp2(usable / len(follows.at) / EXAMPLE_HALF_LIFE), min(len(usable), MAX_EXAMPLES)
    sampled = np.random.default_rng(0).choice(usable, count, replace=False, p=chances / chances.sum())
    return follows.users[sampled], follows.at[sampled]


def _hyperparameters(examples: int) -> Hyperparameters:
    return Hyperparameters(
        ensemble_size=ENSEMBLE_SIZE,
        hidden_units=(32, 16),
        steps=int(np.clip(examples // 4, *STEPS)),
        learning_rate=4e-3,
        weight_decay=min(30 / examples**0.5, 2),
    )
