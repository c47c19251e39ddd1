"""Runs strategies through a trial, and ranks them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from graphrec.errors import OptionError
from graphrec.evaluation import ablation, bootstrap, metrics
from graphrec.evaluation.contenders import Contender
from graphrec.evaluation.results import Evaluation, Row, conditions
from graphrec.evaluation.splits import Split
from graphrec.index import Index
from graphrec.matrices import sparse
from graphrec.matrices.blocks import in_blocks
from graphrec.matrices.sparse import Array
from graphrec.progress import Advance, Progress
from graphrec.recommending import flow
from graphrec.strategies import diversity, eligibility
from graphrec.strategies.custom import as_strategy
from graphrec.strategies.ranking import Ranking, Request


@dataclass(frozen=True)
class _Outcome:
    contender: Contender
    figures: dict[str, Array]
    """Each metric, and then its resamples."""


def compare(trial: Split, contenders: Sequence[Contender], progress: Progress) -> Evaluation:
    outcomes: list[_Outcome] = []
    with progress.step("Evaluating", len(contenders)) as finished:
        for _, sharing in groupby(contenders, lambda contender: contender.documents):
            for contender in sharing:
                label = f"{len(outcomes) + 1} of {len(contenders)}: {contender.name}"
                with progress.step(label, len(trial.users)) as advance:
                    outcomes.append(_Outcome(contender, _measure(trial, contender, advance)))
                finished(1)
            trial.index.release("documents-")
    headline = trial.plan.headline
    outcomes.sort(key=lambda outcome: -outcome.figures[headline][0])
    best = outcomes[0].figures[headline]
    rows = [_row(trial, outcome, best) for outcome in outcomes]
    if any(contender.without for contender in contenders):
        whole = next(each for each in outcomes if each.contender.name == "auto").figures[headline]
        for row, outcome in zip(rows, outcomes, strict=True):
            gain = whole - outcome.figures[headline] if outcome.contender.without else whole * np.nan
            row |= {"without": outcome.contender.without, **bootstrap.summary({"adds": gain})}
    return Evaluation(rows, trial.plan)


def _measure(trial: Split, contender: Contender, advance: Advance) -> dict[str, Array]:
    options, index = contender.options, trial.index
    if callable(options.strategy):
        options = replace(options, strategy=_checked(as_strategy(options.strategy), contender.name))
    sets, k = diversity.profile_sets(index, options), options.k
    seen = trial
    if contender.without:
        seen = replace(
            trial, index=Index(ablation.without(index.snapshot, contender.without), None, index.progress)
        )

    def work(users: Array) -> tuple[Array, dict[str, Array]]:
        accounts = flow.rank(seen.people(users), options).accounts[:, :k]
        padded = np.pad(accounts, ((0, 0), (0, k - accounts.shape[1])), constant_values=-1)
        return padded, {
            **metrics.accuracy(padded, trial.targets(users)),
            "novelty": metrics.novelty(accounts, index.follower_counts),
            **metrics.overlaps(users, accounts, sets),
        }

    shown, blocks = [], []
    for size, (accounts, per_user) in in_blocks(work, trial.users):
        shown.append(accounts)
        blocks.append(per_user)
        advance(size)
    per_user = {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
    suggestible = int((~eligibility.hidden(index.accounts, options)).sum())
    reach = bootstrap.resampled_reach(np.vstack(shown), suggestible, trial.plan.seed)
    return bootstrap.resampled_means(per_user, trial.plan.seed) | {"reach": reach}


def _checked(strategy: Callable[[Request], Ranking], name: str) -> Callable[[Request], Ranking]:
    """A strategy from outside could score well by naming one hit twice."""

    def checked(request: Request) -> Ranking:
        ranking = strategy(request)
        if not isinstance(ranking, Ranking) or len(ranking.accounts) != len(request.people):
            raise OptionError(
                f"`{name}` must return a Ranking with a row for each user: see Request.best_of."
            )
        closed, (rows, places) = request.exclusions, np.nonzero(ranking.accounts >= 0)
        accounts = ranking.accounts[rows, places]
        allowed = sparse.without(sparse.from_pairs(rows, accounts, closed.barred.shape), closed.barred)
        if allowed.nnz < len(accounts) or closed.hidden[rows % len(closed.hidden), accounts].any():
            raise OptionError(f"`{name}` named an account twice, or a barred one. Rank with Request.best_of.")
        return ranking

    return checked


def _row(trial: Split, outcome: _Outcome, best: Array) -> Row:
    plan, contender, options = trial.plan, outcome.contender, outcome.contender.options
    return {
        "name": contender.name,
        "strategy": contender.strategy,
        **contender.settings,
        "grid": contender.grid,
        "filter": options.filter,
        "diversity": float(options.diversity),
        **conditions(plan, len(trial.users)),
        "split": plan.split if plan.protocol == "holdout" else None,
        "after": plan.after and f"{plan.after.isoformat()}Z",
        "strangers": bool(options.strangers),
        "newcomers": bool(plan.newcomers),
        "k": options.k,
        **bootstrap.summary(outcome.figures),
        "near_best": bootstrap.is_near(outcome.figures[plan.headline], best),
    }
