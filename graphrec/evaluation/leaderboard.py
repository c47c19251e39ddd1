"""Measures strategies on a split, and sorts them by the headline metric."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import pyarrow as pa

from graphrec.errors import OptionError
from graphrec.evaluation import ablation, bootstrap, metrics, provenance, score_tables
from graphrec.evaluation.compared_strategies import ComparedStrategy
from graphrec.evaluation.exposure import Exposure
from graphrec.evaluation.results import EXPOSURE, Evaluation, ResultRow
from graphrec.evaluation.splits import Split
from graphrec.index import Index
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.progress import Advance, Progress
from graphrec.recommending import flow
from graphrec.recommending.custom_strategy import as_strategy
from graphrec.strategies import diversity
from graphrec.strategies.ranking import Ranking, Request

Estimates = dict[str, Array]
"""For each metric, its value and its bootstrap resamples."""


@dataclass(frozen=True)
class _Measured:
    compared: ComparedStrategy
    estimates: Estimates
    per_user: pa.Table
    per_group: pa.Table | None
    cap_met: bool | None
    """None if no `max_share` applies."""


def compare(
    split: Split, strategies: Sequence[ComparedStrategy], follows: Matrix, progress: Progress
) -> Evaluation:
    """`follows` are the store's, which the exposure is compared with."""
    setup, exposure = split.setup, Exposure(split, follows)
    strategies = [compared.as_run(setup.horizon) for compared in strategies]
    measured = _measure_all(split, strategies, exposure, progress)

    order = sorted(range(len(measured)), key=lambda at: -measured[at].estimates[setup.headline][0])
    existing = {f"follows_{name}": each for name, each in exposure.estimates(exposure.followed).items()}
    shared = bootstrap.summary(existing) | {"small_followers": exposure.small_followers}
    rows = [_row(split, each, measured[order[0]]) | shared for each in measured]
    result = Evaluation((rows[at] for at in order), setup)
    result.per_user = pa.concat_tables(measured[at].per_user for at in order)
    if setup.by:
        result.per_group = pa.concat_tables(measured[at].per_group for at in order)
    if any(compared.without for compared in strategies):
        _add_ablation(rows, measured, setup.headline)
    if any(compared.under_new_rules for compared in strategies):
        _add_rule_changes(rows, measured, setup.headline)
        result.rule_pairs = [(rows[at], rows[at + 1]) for at in order if not strategies[at].under_new_rules]
    return result


def _measure_all(
    split: Split, strategies: Sequence[ComparedStrategy], exposure: Exposure, progress: Progress
) -> list[_Measured]:
    measured: list[_Measured] = []
    with progress.step("Evaluating", len(strategies)) as finished:
        for _, sharing_documents in groupby(strategies, lambda compared: compared.documents_key):
            for compared in sharing_documents:
                label = f"{len(measured) + 1} of {len(strategies)}: {compared.name}"
                with progress.step(label, len(split.users)) as advance:
                    measured.append(_measure(split, compared, exposure, advance))
                finished(1)
            split.index.release("documents-")
    return measured


def _measure(split: Split, compared: ComparedStrategy, exposure: Exposure, advance: Advance) -> _Measured:
    options, index, name = compared.options, split.index, compared.name
    if callable(options.strategy):
        options = replace(options, strategy=_validated(as_strategy(options.strategy), name))
    profiles, k = diversity.profile_sets(index, options), options.k
    visible = split
    if compared.without:
        ablated = ablation.without(index.snapshot, compared.without)
        visible = replace(split, index=Index(ablated, None, index.progress))
    cutoffs = flow.cutoffs(visible.index, options)

    shown, blocks = [], []
    for users, ranked in visible.listed(options):
        accounts = ranked[:, :k]
        shown.append(sparse.padded(accounts, k, -1))
        blocks.append(
            {
                **metrics.accuracy(shown[-1], split.targets(users)),
                "novelty": metrics.novelty(accounts, index.follower_counts),
                **metrics.overlaps(split.people(users).users, accounts, profiles),
            }
        )
        advance(len(users))
    scores = {metric: np.concatenate([block[metric] for block in blocks]) for metric in blocks[0]}
    lists, groups = np.vstack(shown), exposure.groups
    return _Measured(
        compared,
        bootstrap.resampled_means(scores, split.setup.seed) | exposure.estimates(lists),
        score_tables.per_user(name, split, groups, scores),
        score_tables.per_group(name, split, groups, exposure, scores, lists) if groups else None,
        cutoffs.meet(options.rules.max_share or 1) if cutoffs else None,
    )


def _validated(strategy: Callable[[Request], Ranking], name: str) -> Callable[[Request], Ranking]:
    """A custom strategy could otherwise score well by naming one hit twice."""

    def validated(request: Request) -> Ranking:
        ranking = strategy(request)
        if not isinstance(ranking, Ranking) or len(ranking.accounts) != len(request.people):
            raise OptionError(
                f"`{name}` must return a Ranking with a row for each user: see Request.best_of."
            )
        barred, hidden = request.exclusions.barred, request.exclusions.hidden
        rows, places = np.nonzero(ranking.accounts >= 0)
        accounts = ranking.accounts[rows, places]
        allowed = sparse.without(sparse.from_pairs(rows, accounts, barred.shape), barred)
        if allowed.nnz < len(accounts) or hidden[rows % len(hidden), accounts].any():
            raise OptionError(f"`{name}` named an account twice, or a barred one. Rank with Request.best_of.")
        return ranking

    return validated


def _row(split: Split, measured: _Measured, best: _Measured) -> ResultRow:
    compared, headline = measured.compared, split.setup.headline
    return {
        "name": compared.name,
        **provenance.option_columns(compared.options),
        **provenance.run_columns(split.setup, len(split.users)),
        "strategy": compared.strategy,
        **compared.settings,
        "source": compared.options.source,
        "grid": compared.grid,
        "under_new_rules": compared.under_new_rules,
        **bootstrap.summary(measured.estimates),
        "near_best": bootstrap.is_near(measured.estimates[headline], best.estimates[headline]),
        "cap_met": measured.cap_met,
    }


def _add_ablation(rows: list[ResultRow], measured: list[_Measured], headline: str) -> None:
    full = next(each for each in measured if each.compared.name == "auto").estimates[headline]
    for row, each in zip(rows, measured, strict=True):
        gain = full - each.estimates[headline] if each.compared.without else full * np.nan
        row |= {"without": each.compared.without, **bootstrap.summary({"adds": gain})}


def _add_rule_changes(rows: list[ResultRow], measured: list[_Measured], headline: str) -> None:
    """Each strategy under the new rules comes after itself under those in force. They share the resamples."""
    for at, (row, each) in enumerate(zip(rows, measured, strict=True)):
        for name in (headline, *(name for name in EXPOSURE if name in each.estimates)):
            after = each.estimates[name]
            before = measured[at - 1].estimates[name] if each.compared.under_new_rules else np.nan
            row |= bootstrap.summary({f"{name}_change": after - before})
