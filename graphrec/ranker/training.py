"""Learns from the graph itself: which signals foretold its follows, or else would find hidden ones."""

from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from graphrec.index import Index
from graphrec.index.part_cache import CachedPart
from graphrec.matrices import sparse
from graphrec.matrices.blocks import in_blocks
from graphrec.matrices.sparse import Array
from graphrec.options import Options
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.ranker import interaction_fallback, neural_network, signals, training_examples
from graphrec.ranker.candidate_sources import CandidateSources
from graphrec.ranker.neural_network import Examples, Recipe
from graphrec.ranker.scoring import Model
from graphrec.ranker.signals.features import HIDDEN, Features
from graphrec.ranker.training_examples import Lesson
from graphrec.strategies import eligibility
from graphrec.strategies.ranking import Request

LISTS = (3_000, 16_000)
"""The fewest and most lists of candidates to learn from. A small graph gets there in several rounds."""
DATED_LISTS = (100, 6_000)
"""With fewer, the dates are not used. With fewer than `LISTS` asks, hidden follows make up the rest."""
HALF_LIFE = 2_000
"""A network's habits change, so a list counts half as much as one this many lists later."""
LEAST_ROUNDS, MOST_ROUNDS = 3, 30
FOLLOWS_IN_ALL_ROUNDS = 4_000_000  # each round builds an index
SHARE_PER_ROUND = 0.25  # more, and the graph that is left would no longer be like the real one
RIVALS_KEPT = 0.4
DATED_STEPS = (250, 600)
LEAST_STEPS = 500
PASSES = 4
COMMITTEE = 2


def trained(index: Index) -> Model | None:
    """None where there is too little to learn from."""

    def build() -> CachedPart:
        model = _train(index.by_interactions if interaction_fallback.is_needed(index) else index)
        return {"fitted": np.zeros(0)} if model is None else model.packed()

    part = index.part("ranker", build)
    return Model.unpacked(part) if "first" in part else None


class Lists:
    """Of candidates with their signals, each with some that were then followed."""

    def __init__(self, index: Index, dated: bool) -> None:
        named = _sheet(Neighbourhoods(index, np.array([-1])), dated).columns
        self.dated, self.columns = dated, named
        self._blocks: list[tuple[Array, Array, Array]] = []
        self._weights: list[Array] = []

    def __len__(self) -> int:
        return sum(map(len, self._weights))

    def add(self, lesson: Lesson, hidden: bool) -> None:
        rows = np.arange(len(lesson.users))
        blocks = [block for _, block in in_blocks(partial(self._block, lesson, hidden), rows)]
        weight = 0.5 if hidden else 0.5 ** (len(self) / HALF_LIFE)
        self._weights += [np.full(len(sizes), weight) for _, _, sizes in blocks]
        self._blocks += blocks

    def _block(self, lesson: Lesson, hidden: bool, rows: Array) -> tuple[Array, Array, Array]:
        sheet = _sheet(lesson.people(rows), self.dated)
        sheet.facts[HIDDEN] = np.full(len(sheet.users), hidden)
        followed = sheet.at(sparse.rows(lesson.wanted, rows)) > 0
        lucky = np.random.default_rng(rows[0]).random(len(followed)) < RIVALS_KEPT
        kept = (followed | lucky) & (np.bincount(sheet.users, followed, len(rows)) > 0)[sheet.users]
        sizes = np.bincount(sheet.users[kept])
        return sheet.table(self.columns).T[kept], followed[kept], sizes[sizes > 0]

    def examples(self) -> Examples:
        """Empties the lists as it goes, so that the signals are never held twice."""
        followed, sizes = (np.concatenate([block[column] for block in self._blocks]) for column in (1, 2))
        table, end = np.empty((len(followed), self._blocks[0][0].shape[1]), np.float32), len(followed)
        while self._blocks:
            rows = self._blocks.pop()[0]
            table[end - len(rows) : end], end = rows, end - len(rows)
        return Examples(table, followed, sizes, np.concatenate(self._weights))


def _sheet(people: Neighbourhoods, dated: bool) -> Features:
    options = Options()
    request = Request(people, options, eligibility.exclusions_for(people, options), options.k)
    circles = CandidateSources(request.barring(sparse.rows(people.index.follows, people.users)), dated)
    return signals.measure(circles, circles.candidates())


def _train(index: Index) -> Model | None:
    if not len(training_examples.teachers(index)):
        return None
    with index.progress.step("Gathering examples for the ranker"):
        lists = _gathered(index)
    if len(lists) < training_examples.LEAST_USERS:
        return None
    recipe, examples = (
        _recipe(len(training_examples.teachers(index)), len(lists), lists.dated),
        lists.examples(),
    )
    # On one thread the sums, and so the networks, are the same however many cores there are.
    with index.progress.step("Training the ranker"), threadpool_limits(1):
        return Model(
            neural_network.fit(examples, recipe), lists.columns, examples.signals.mean(axis=0), lists.dated
        )


def _recipe(users: int, lists: int, dated: bool) -> Recipe:
    """Hiding makes new examples in each round. A history has the same few, soon learned by heart."""
    if dated:
        return Recipe(
            COMMITTEE + 1, (32, 16), int(np.clip(users // 2, *DATED_STEPS)), 4e-3, min(25 / users**0.5, 3)
        )
    steps = max(LEAST_STEPS, PASSES * lists // neural_network.LISTS_PER_STEP)
    return Recipe(COMMITTEE, (64, 32), steps, 6e-3, min(max(12 / users**0.5, 0.1), 1))


def _gathered(index: Index) -> Lists:
    rng = np.random.default_rng(0)
    lists = _by_time(index, rng)
    if lists is None:
        lists = Lists(index, dated=False)
        _by_hiding(index, lists, int(np.clip(len(training_examples.teachers(index)), *LISTS)), rng)
    elif len(lists) < LISTS[0] or "tweets" in index.sources:  # posts cannot be taken back to a moment
        uncounted = Index(training_examples.without_counts(index.snapshot))
        _by_hiding(uncounted, lists, max(LISTS[0] - len(lists), LISTS[0] // 2), rng)
    return lists


def _most_rounds(index: Index) -> int:
    return min(max(FOLLOWS_IN_ALL_ROUNDS // index.follows.nnz, LEAST_ROUNDS), MOST_ROUNDS)


def _by_time(index: Index, rng: np.random.Generator) -> Lists | None:
    if not (moments := training_examples.moments(index, _most_rounds(index))):
        return None
    lists = Lists(index, dated=True)
    for now, end in moments:
        lists.add(
            training_examples.by_time(index, now, end, DATED_LISTS[1] // min(len(moments), 4), rng),
            hidden=False,
        )
        if len(lists) >= DATED_LISTS[1]:
            break
    return lists if len(lists) >= DATED_LISTS[0] else None


def _by_hiding(index: Index, lists: Lists, wanted: int, rng: np.random.Generator) -> None:
    teachers = training_examples.teachers(index)
    per_round = min(wanted, int(len(teachers) * SHARE_PER_ROUND))
    # Someone who follows four has one follow to hide, and teaches less than someone who follows twelve.
    chances = np.minimum(index.friend_counts[teachers], 12.0) * index.trust["credit"][teachers]
    for _ in range(min(_most_rounds(index), max(1, round(wanted / per_round)))):
        users = rng.choice(teachers, per_round, replace=False, p=chances / chances.sum())
        lists.add(training_examples.by_hiding(index, users, rng), hidden=True)
