"""Garcia and Amatriain's experiment: does the filter accept hidden follows, and turn down random pairs?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from graphrec.evaluation import bootstrap, provenance
from graphrec.evaluation.metrics import ratio
from graphrec.evaluation.options import EvaluationOptions
from graphrec.evaluation.results import Evaluation
from graphrec.evaluation.splits import NOBODY, sampled, testable_users
from graphrec.index import Index, holdout
from graphrec.index.snapshot import Snapshot
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.options import FILTER_OPTIONS, Options
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.progress import Progress
from graphrec.strategies import feature_weights

READ_OPTIONS = ("filter", "source", *FILTER_OPTIONS)
FOLDS = 10
SWEEPS = {
    "alpha": (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0),
    "beta1": (10.0, 50.0, 200.0, 500.0, 1000.0, 5000.0, 20_000.0),
    "delta": (0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9),
    "gamma": (0.1, 0.2, 0.4, 0.5, 0.6, 0.8, 1.0),
}


@dataclass(frozen=True)
class UserPairs:
    owners: Array
    """Each pair's user, as a position among those tested."""
    values: dict[str, Array]
    """The other account's value of each feature."""


@dataclass(frozen=True)
class Fold:
    friends: UserPairs
    """The follows that stay visible."""
    tested: UserPairs
    is_follow: Array
    """For each tested pair, whether it is a hidden follow and not a random pair."""


def sweep(snapshot: Snapshot, setup: EvaluationOptions, options: Options, progress: Progress) -> Evaluation:
    """Tests each feature alone and all together: at the given thresholds, then varying one at a time."""
    rng = np.random.default_rng(setup.seed)
    testable = testable_users(sparse.row_sizes(snapshot.ties["follows"]), 2, progress)
    users = sampled(testable, setup.sample, rng)
    folds = []
    with progress.step(f"Making {FOLDS} folds", FOLDS) as advance:
        for fold in make_folds(snapshot, users, options, rng):
            folds.append(fold)
            advance(1)
    settings, rows = list(_swept_options(options)), []
    with progress.step(f"Sweeping {len(settings)} settings of the filter", len(settings)) as advance:
        for swept, setting in settings:
            estimates = bootstrap.resampled_means(per_user(folds, len(users), setting), setup.seed)
            precision, recall = np.nan_to_num(estimates["precision"]), estimates["recall"]
            estimates["f_measure"] = np.nan_to_num(ratio(2 * precision * recall, precision + recall))
            named = {"name": "+".join(setting.features), "strategy": "weights", "sweep": swept}
            cells = provenance.option_columns(replace(setting, filter="weights"))
            named |= {name: cells[name] for name in READ_OPTIONS} | provenance.run_columns(setup, len(users))
            rows.append(named | bootstrap.summary(estimates))
            advance(1)
    for name, alone in zip(options.features, rows, strict=False):
        if all(np.isnan(fold.friends.values[name]).all() for fold in folds):
            progress.notice(f"The store does not tell these accounts' {name}, so that feature serves nobody.")
        elif not alone["coverage"]:
            progress.notice(f"At the given thresholds, {name} serves nobody. The sweep tries others.")
    return Evaluation(rows, setup)


def make_folds(
    snapshot: Snapshot, users: Array, options: Options, rng: np.random.Generator
) -> Iterator[Fold]:
    """A fold's follows are hidden before features are computed, or they would leak into popularity."""
    follows = snapshot.ties["follows"]
    own, mutual = sparse.compact(follows[users]), holdout.is_mutual(follows)
    owners, nothing = sparse.entry_rows(own), sparse.from_pairs(NOBODY, NOBODY, follows.shape)
    fold_of = np.empty(own.nnz, np.int64)
    fold_of[np.lexsort((rng.random(own.nnz), owners))] = np.arange(own.nnz) % FOLDS
    strangers = _negative_samples(follows, users, rng)
    for number in range(FOLDS):
        positive, negative = fold_of == number, (fold_of == number) & (strangers >= 0)
        removed = sparse.from_pairs(users[owners[positive]], own.indices[positive], follows.shape)
        people = Neighbourhoods(
            Index(holdout.hide(snapshot, removed, NOBODY, nothing, mutual).visible), users
        )
        positives = sparse.from_pairs(owners[positive], own.indices[positive], own.shape)
        negatives = sparse.from_pairs(owners[negative], strangers[negative], own.shape)
        tested = sparse.compact(positives + 2 * negatives)  # the value tells them apart
        friends, pairs = _with_features(people, options, people.friends, tested)
        yield Fold(friends, pairs, tested.data == 1)


def per_user(folds: list[Fold], users: int, options: Options) -> dict[str, Array]:
    """Each user's means over the folds. Where nothing is accepted, recall is 0 and there is no precision."""
    general, by_fold = feature_weights.limits(options), []
    for fold in folds:
        friends, tested = fold.friends, fold.tested
        own = {
            name: feature_weights.weigh_each(
                friends.values[name], friends.owners, users, general[name], options.delta
            )
            for name in options.features
        }
        of_pairs = {name: feature.of(tested.owners) for name, feature in own.items()}
        accepted, _ = feature_weights.verdicts(of_pairs, tested.values, options.gamma)
        shown, found, wanted = (
            np.bincount(tested.owners[kept], minlength=users)
            for kept in (accepted, accepted & fold.is_follow, fold.is_follow)
        )
        by_fold.append([ratio(found, shown), ratio(found, wanted), ratio(shown > 0, wanted > 0)])
    means = ratio(np.nansum(by_fold, axis=0), (~np.isnan(by_fold)).sum(axis=0))
    return dict(zip(("precision", "recall", "coverage"), means, strict=True))


def _swept_options(options: Options) -> Iterator[tuple[str | None, Options]]:
    choices = dict.fromkeys([*((name,) for name in options.features), options.features])
    variants = [replace(options, features=features) for features in choices]
    yield from ((None, variant) for variant in variants)
    for name, values in SWEEPS.items():
        for value in sorted({*values, getattr(options, name)}):
            if name != "beta1" or value <= options.beta2:
                moved: dict[str, Any] = {name: value}
                yield from ((name, replace(variant, **moved)) for variant in variants)


def _negative_samples(follows: Matrix, users: Array, rng: np.random.Generator) -> Array:
    """For each follow of these users, another account with no tie to the user; -1 once none is left."""
    size, drawn = follows.shape[0], []
    ties = sparse.compact(follows[users] + sparse.transposed(follows)[users] + sparse.one_hot(users, size))
    for at, wanted in enumerate(sparse.row_sizes(follows)[users]):
        taken = sparse.row(ties, at)
        places = rng.choice(size - len(taken), min(wanted, size - len(taken)), replace=False)
        accounts = places + np.searchsorted(taken - np.arange(len(taken)), places, side="right")
        drawn.append(np.pad(accounts, (0, wanted - len(accounts)), constant_values=-1))
    return np.concatenate(drawn)


def _with_features(people: Neighbourhoods, options: Options, *matrices: Matrix) -> list[UserPairs]:
    found: list[dict[str, list[Array]]] = [{name: [] for name in options.features} for _ in matrices]
    for at in range(len(people)):
        for name, values in feature_weights.feature_values(people, at, options).items():
            for matrix, pieces in zip(matrices, found, strict=True):
                pieces[name].append(values[sparse.row(matrix, at)])
    return [
        UserPairs(sparse.entry_rows(matrix), {name: np.concatenate(each) for name, each in pieces.items()})
        for matrix, pieces in zip(matrices, found, strict=True)
    ]
