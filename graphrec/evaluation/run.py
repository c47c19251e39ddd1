"""One evaluation, from options as typed to its figures and files. The store is only read."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from graphrec.errors import NoQueryError, OptionError, OutputError
from graphrec.evaluation import ablation, contenders, leaderboard, pair_classification, splits
from graphrec.evaluation.contenders import Contender, Named
from graphrec.evaluation.options import EvaluationOptions
from graphrec.evaluation.results import Evaluation
from graphrec.files import output
from graphrec.index import Index
from graphrec.index.directory import IndexDirectory
from graphrec.index.snapshot import Snapshot
from graphrec.options import FILTER_OPTIONS, SOURCES, STRATEGIES, Options
from graphrec.progress import Advance, Progress
from graphrec.strategies.ranking import chosen_source

_READ_BY_PAIRS = {"filter", "source", *FILTER_OPTIONS}


class _Noting(Progress):
    """Keeps the notices too, for the result and the report."""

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
    strategy: Named | Iterable[Named] | None = None,
    out: str | os.PathLike[str] | None = None,
    report: str | os.PathLike[str] | None = None,
    **asked: Any,
) -> Evaluation:
    plan, given = EvaluationOptions.of(asked)
    strategies = [strategy] if isinstance(strategy, str) or callable(strategy) else list(strategy or ())
    options = Options.of(**{"k": plan.k, **given})
    if plan.protocol == "pairs":
        _check_pairs_options({"strategy": strategies, "grid": plan.grid, **given})
    elif not strategies and not plan.grid and given.keys() & set(STRATEGIES[str(options.strategy)]):
        strategies = [options.strategy]  # as in `recommend`, an option of one strategy chooses it
    contenders.named(strategies, options, ())  # a mistyped name fails before the graph is read
    _check_files(out, report)

    progress, whole = _Noting(index_directory.progress), index_directory.fresh()
    if options.source:
        chosen_source(whole, options)
    snapshot = splits.with_ties(whole.snapshot, progress)
    if plan.protocol == "pairs":
        trial, result = None, pair_classification.sweep(snapshot, plan, options, progress)
    else:
        trial = splits.prepare(index_directory.store, snapshot, plan, options, progress)
        result = leaderboard.compare(
            trial, _field(trial.index, strategies, plan, options, progress), progress
        )
    result.notes = progress.notes
    if out:
        table = pa.Table.from_pylist(result)
        output.write_tables(Path(out), table.schema, [table])
    if report:
        holdout = replace(plan, protocol="holdout")
        unfiltered = Options(k=holdout.k, source=options.source)
        trial = trial or splits.prepare(index_directory.store, snapshot, holdout, unfiltered, progress)
        _write_report(Path(report), result, trial, whole, snapshot, progress)
    return result


def _field(
    index: Index, strategies: Sequence[Named], plan: EvaluationOptions, options: Options, progress: Progress
) -> list[Contender]:
    field = contenders.named(strategies, options, index.sources)
    for contender in field:
        if contender.options.strategy in ("facet", "profile", "search"):
            chosen_source(index, contender.options)
    for name in plan.grid:
        field += _cells(name, index, options, progress)
    if plan.grid and not field:
        raise NoQueryError("The store has no tags, lists or tweets. Load some, or leave out --grid.")
    if plan.ablation:
        auto, kinds = replace(options, strategy="auto", source=None), ablation.kinds(index.snapshot)
        if not kinds:
            raise NoQueryError("The store has only undated follows, so --ablation has nothing to leave out.")
        field = [one for one in field if one.strategy != "auto"]
        field += [Contender(auto, without=kind) for kind in (None, *kinds)]
    field = field or contenders.leaderboard(options, index)
    for name in sorted(set.intersection(*(set(contender.options.unused) for contender in field))):
        progress.notice(f"--{name} has no effect on these strategies.")
    return field


def _cells(grid: str, index: Index, options: Options, progress: Progress) -> list[Contender]:
    every = contenders.grid(grid, options)
    cells = [cell for cell in every if cell.options.source in index.sources]
    if len(cells) < len(every):
        lacking = " or ".join(source for source in SOURCES if source not in index.sources)
        progress.notice(
            f"The store has no {lacking}, so --grid {grid} runs {len(cells)} of its {len(every)} strategies."
        )
    return cells


def _write_report(
    path: Path, result: Evaluation, trial: splits.Split, whole: Index, snapshot: Snapshot, progress: _Noting
) -> None:
    """Runs what the page needs beyond what was asked for."""
    from graphrec.evaluation import report  # matplotlib is slow to import

    index, options = trial.index, trial.options
    if result.plan.protocol == "pairs":
        swept = result
        ranked = leaderboard.compare(trial, contenders.leaderboard(options, index), progress)
    else:
        swept = pair_classification.sweep(
            snapshot,
            EvaluationOptions("pairs", sample=trial.plan.sample, seed=trial.plan.seed),
            options,
            progress,
        )
        ranked = result
    facets = [row for row in ranked if row["grid"] == "facets"]
    if not facets and index.sources:
        facets = leaderboard.compare(trial, _cells("facets", index, options, progress), progress)
    with progress.step("Drawing the report"):
        page = report.page(ranked, facets, swept, whole, progress.notes)
    with output.replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")


def _check_pairs_options(given: dict[str, Any]) -> None:
    if others := [name for name, value in given.items() if value and name not in _READ_BY_PAIRS]:
        raise OptionError(
            f"--protocol pairs tests the filter alone, and ranks nothing. Leave out --{others[0]}."
        )


def _check_files(out: str | os.PathLike[str] | None, report: str | os.PathLike[str] | None) -> None:
    """Before minutes of work, not after."""
    if out:
        output.format_of(Path(out))
    if report and Path(report).suffix.lower() not in (".html", ".htm"):
        raise OptionError(f"The report is a web page. End the name of {report} in .html.")
    for path in map(Path, filter(None, (out, report))):
        if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
            raise OutputError(f"Cannot write {path}. Name a file in a folder that exists and is writable.")
