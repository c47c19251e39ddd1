"""Measures strategies on a split, and sorts them by the headline metric."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from graphrec.errors import OptionError
from graphrec.evaluation import ablation, bootstrap, metrics
from graphrec.evaluation.compared_strategies import ComparedStrategy
from graphrec.evaluation.results import Evaluation, ResultRow, common_columns
from graphrec.evaluation.splits import Split
from graphrec.index import Index
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array
from graphrec.progress import Advance, Progress
from graphrec.recommending.custom_strategy import as_strategy
from graphrec.strategies import diversity, eligibility
from graphrec.strategies.ranking import Ranking, Request

Estimates = dict[str, Array]
"""For each metric, its value and its bootstrap resamples."""


def compare(split: Split, strategies: Sequence[ComparedStrategy], progress: Progress) -> Evaluation:
    measured: list[tuple[ComparedStrategy, Estimates]] = []
    with progress.step("Evaluating", len(strategies)) as finished:
        for _, sharing_documents in groupby(strategies, lambda compared: compared.documents_key):
            for compared in sharing_documents:
                label = f"{len(measured) + 1} of {len(strategies)}: {compared.name}"
                with progress.step(label, len(split.users)) as advance:
                    measured.append((compared, _measure(split, compared, advance)))
                finished(1)
            split.index.release("documents-")
    headline = split.setup.headline
    measured.sort(key=lambda pair: -pair[1][headline][0])
    best = measured[0][1][headline]
    rows = [_row(split, compared, estimates, best) for compared, estimates in measured]
    if any(compared.without for compared in strategies):
        full = next(estimates for compared, estimates in measured if compared.name == "auto")[headline]
        for row, (compared, estimates) in zip(rows, measured, strict=True):
            gain = full - estimates[headline] if compared.without else full * np.nan
            row |= {"without": compared.without, **bootstrap.summary({"adds": gain})}
    return Evaluation(rows, split.setup)


def _measure(split: Split, compared: ComparedStrategy, advance: Advance) -> Estimates:
    options, index = compared.options, split.index
    if callable(options.strategy):
        options = replace(options, strategy=_validated(as_strategy(options.strategy), compared.name))
    profiles, k = diversity.profile_sets(index, options), options.k
    visible = split
    if compared.without:
        ablated = ablation.without(index.snapshot, compared.without)
        visible = replace(split, index=Index(ablated, None, index.progress))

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
    per_user = {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
    suggestible = int((~eligibility.hidden(index.accounts, options)).sum())
    reach = bootstrap.resampled_reach(np.vstack(shown), suggestible, split.setup.seed)
    return bootstrap.resampled_means(per_user, split.setup.seed) | {"reach": reach}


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


def _row(split: Split, compared: ComparedStrategy, estimates: Estimates, best: Array) -> ResultRow:
    setup, options = split.setup, compared.options
    return {
        "name": compared.name,
        "strategy": compared.strategy,
        **compared.settings,
        "grid": compared.grid,
        "filter": options.filter,
        "diversity": float(options.diversity),
        **common_columns(setup, len(split.users)),
        "split": setup.split if setup.hides_follows else None,
        "after": setup.after and f"{setup.after.isoformat()}Z",
        "strangers": bool(options.strangers),
        "newcomers": bool(setup.newcomers),
        "k": options.k,
        **bootstrap.summary(estimates),
        "near_best": bootstrap.is_near(estimates[setup.headline], best),
    }
