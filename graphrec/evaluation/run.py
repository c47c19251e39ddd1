"""One evaluation, from options as typed to its figures and files. The store is only read."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from graphrec.errors import NoQueryError
from graphrec.evaluation import (
    ablation,
    checks,
    compared_strategies,
    leaderboard,
    pair_classification,
    provenance,
    replay,
    rule_notices,
    splits,
)
from graphrec.evaluation.checks import FileName
from graphrec.evaluation.compared_strategies import ComparedStrategy, StrategyChoice
from graphrec.evaluation.options import EvaluationOptions
from graphrec.evaluation.results import Evaluation
from graphrec.evaluation.splits import Split
from graphrec.files import output
from graphrec.index import Index
from graphrec.index.directory import IndexDirectory
from graphrec.index.snapshot import Snapshot
from graphrec.options import SOURCES, STRATEGIES, Options, as_flag
from graphrec.progress import Advance, Progress
from graphrec.strategies.ranking import chosen_source


class _NoticeRecorder(Progress):
    """Passes progress on, and keeps each notice for the result and the report."""

    def __init__(self, shown: Progress) -> None:
        self._shown = shown
        self.notes: list[str] = []

    @contextmanager
    def step(self, label: str, total: int | None = None) -> Iterator[Advance]:
        with self._shown.step(label, total) as advance:
            yield advance

    def notice(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)
            self._shown.notice(text)


def evaluate(
    index_directory: IndexDirectory,
    strategy: StrategyChoice | Iterable[StrategyChoice] | None = None,
    out: FileName | None = None,
    report: FileName | None = None,
    per_user: FileName | None = None,
    per_group: FileName | None = None,
    **asked: Any,
) -> Evaluation:
    setup, given = EvaluationOptions.of(asked)
    strategies = [strategy] if isinstance(strategy, str) or callable(strategy) else list(strategy or ())
    options = Options.of(**{"k": setup.k, **given})
    if setup.protocol == "pairs":
        of_rankings = {"grid": setup.grid, "by": setup.by, "rules": setup.new_rules is not None}
        checks.check_pairs_options({"strategy": strategies, "per-user": per_user, **of_rankings, **given})
    elif not strategies and not setup.grid and given.keys() & set(STRATEGIES[str(options.strategy)]):
        strategies = [options.strategy]  # as in `recommend`, an option of one strategy chooses it
    checks.check_options_act(strategies, setup, options)
    checks.check_files(setup, out, per_user, per_group, report)

    progress, index = _NoticeRecorder(index_directory.progress), index_directory.fresh()
    store = index_directory.store
    options = replace(checks.resolved(options, setup, index, progress), rules=store.rules())
    snapshot = splits.with_interaction_fallback(index.snapshot, progress)
    if setup.protocol == "pairs":
        split, result = None, pair_classification.sweep(snapshot, setup, options, progress)
    else:
        make_split = replay.make_replay if setup.protocol == "next" else splits.make_split
        split = make_split(store, snapshot, setup, options, progress)
        compared = _strategies_to_compare(split.index, strategies, setup, options, progress)
        result = leaderboard.compare(split, compared, snapshot.ties["follows"], progress)
        for notice in rule_notices.notices(split, result):
            progress.notice(notice)
    origin = provenance.origin_columns(index.snapshot)
    for row in result:
        row |= origin
    result.notes = progress.notes
    tables = ((out, pa.Table.from_pylist(result)), (per_user, result.per_user), (per_group, result.per_group))
    for path, table in tables:
        if path and table is not None:
            output.write_tables(Path(path), table.schema, [table])
    if report:
        holdout = replace(setup, protocol="holdout")
        unfiltered = Options(k=holdout.k, source=options.source, rules=options.rules)
        split = split or splits.make_split(store, snapshot, holdout, unfiltered, progress)
        _write_report(Path(report), result, split, index, snapshot, progress)
    return result


def _strategies_to_compare(
    index: Index,
    strategies: Sequence[StrategyChoice],
    setup: EvaluationOptions,
    options: Options,
    progress: Progress,
) -> list[ComparedStrategy]:
    compared = compared_strategies.from_names(strategies, options, index.sources)
    for each in compared:
        if each.options.strategy in ("facet", "profile", "search"):
            chosen_source(index, each.options)
    for name in setup.grid:
        compared += _available_cells(name, index, options, progress)
    if setup.grid and not compared:
        raise NoQueryError("The store has no tags, lists or tweets. Load some, or leave out --grid.")
    if setup.ablation:
        auto, kinds = replace(options, strategy="auto", source=None), ablation.available_kinds(index.snapshot)
        if not kinds:
            raise NoQueryError("The store has only undated follows, so --ablation has nothing to leave out.")
        compared = [one for one in compared if one.strategy != "auto"]
        compared += [ComparedStrategy(auto, without=kind) for kind in (None, *kinds)]
    compared = compared or compared_strategies.default_strategies(options, index)
    for name, owner in options.changed.items():
        if any(name in each.options.unused for each in compared):
            progress.notice(
                f"{as_flag(name)} is an option of {owner}, so the other strategies run without it."
            )
    if setup.new_rules is not None:
        return [each for one in compared for each in (one, one.under(setup.new_rules))]
    return compared


def _available_cells(grid: str, index: Index, options: Options, progress: Progress) -> list[ComparedStrategy]:
    every = compared_strategies.grid_cells(grid, options)
    cells = [cell for cell in every if cell.options.source in index.sources]
    if len(cells) < len(every):
        lacking = " or ".join(source for source in SOURCES if source not in index.sources)
        progress.notice(
            f"The store has no {lacking}, so --grid {grid} runs {len(cells)} of its {len(every)} strategies."
        )
    return cells


def _write_report(
    path: Path, result: Evaluation, split: Split, index: Index, snapshot: Snapshot, progress: _NoticeRecorder
) -> None:
    """The page always has a leaderboard, the facet grid and the filter's sweep. Runs the missing ones."""
    from graphrec.evaluation import report  # matplotlib is slow to import

    options, follows = split.options, snapshot.ties["follows"]
    if result.setup.protocol == "pairs":
        swept = result
        defaults = compared_strategies.default_strategies(options, split.index)
        ranked = leaderboard.compare(split, defaults, follows, progress)
    else:
        pairs = EvaluationOptions("pairs", sample=split.setup.sample, seed=split.setup.seed)
        swept = pair_classification.sweep(snapshot, pairs, options, progress)
        ranked = result
    facets = [row for row in ranked if row["grid"] == "facets" and not row["under_new_rules"]]
    if not facets and split.index.sources:
        cells = _available_cells("facets", split.index, options, progress)
        facets = leaderboard.compare(split, cells, follows, progress)
    with progress.step("Drawing the report"):
        settings = provenance.option_columns(options) | provenance.option_columns(ranked.setup)
        settings |= {"strategy": None, "horizon": options.horizon or ranked.setup.horizon}
        settings |= {name: result[0][name] for name in ("version", "data_hash")}
        page = report.page(ranked, facets, swept, index, progress.notes, settings)
    with output.atomic_write(path) as draft:
        draft.write_text(page, encoding="utf-8")
