"""One evaluation, from options as typed to its figures and files. The store is only read."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from graphrec.errors import NoQueryError, OptionError, OutputError
from graphrec.evaluation import (
    ablation,
    compared_strategies,
    leaderboard,
    pair_classification,
    replay,
    splits,
)
from graphrec.evaluation.compared_strategies import ComparedStrategy, StrategyChoice
from graphrec.evaluation.options import EvaluationOptions
from graphrec.evaluation.results import Evaluation
from graphrec.evaluation.splits import Split
from graphrec.files import output
from graphrec.index import Index
from graphrec.index.directory import IndexDirectory
from graphrec.index.snapshot import Snapshot
from graphrec.options import FILTER_OPTIONS, SOURCES, STRATEGIES, Options
from graphrec.progress import Advance, Progress
from graphrec.strategies.ranking import chosen_source

_READ_BY_PAIRS = {"filter", "source", *FILTER_OPTIONS}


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
    out: str | os.PathLike[str] | None = None,
    report: str | os.PathLike[str] | None = None,
    **asked: Any,
) -> Evaluation:
    setup, given = EvaluationOptions.of(asked)
    strategies = [strategy] if isinstance(strategy, str) or callable(strategy) else list(strategy or ())
    options = Options.of(**{"k": setup.k, **given})
    if setup.protocol == "pairs":
        _check_pairs_options({"strategy": strategies, "grid": setup.grid, **given})
    elif not strategies and not setup.grid and given.keys() & set(STRATEGIES[str(options.strategy)]):
        strategies = [options.strategy]  # as in `recommend`, an option of one strategy chooses it
    compared_strategies.from_names(strategies, options, ())  # a mistyped name fails before the graph is read
    _check_files(out, report)

    progress, index = _NoticeRecorder(index_directory.progress), index_directory.fresh()
    if options.source:
        chosen_source(index, options)
    snapshot = splits.with_interaction_fallback(index.snapshot, progress)
    if setup.protocol == "pairs":
        split, result = None, pair_classification.sweep(snapshot, setup, options, progress)
    else:
        make_split = replay.make_replay if setup.protocol == "next" else splits.make_split
        split = make_split(index_directory.store, snapshot, setup, options, progress)
        compared = _strategies_to_compare(split.index, strategies, setup, options, progress)
        result = leaderboard.compare(split, compared, progress)
    result.notes = progress.notes
    if out:
        table = pa.Table.from_pylist(result)
        output.write_tables(Path(out), table.schema, [table])
    if report:
        holdout = replace(setup, protocol="holdout")
        unfiltered = Options(k=holdout.k, source=options.source)
        split = split or splits.make_split(index_directory.store, snapshot, holdout, unfiltered, progress)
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
    for name in sorted(set.intersection(*(set(each.options.unused) for each in compared))):
        progress.notice(f"--{name} has no effect on these strategies.")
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

    options = split.options
    if result.setup.protocol == "pairs":
        swept = result
        ranked = leaderboard.compare(
            split, compared_strategies.default_strategies(options, split.index), progress
        )
    else:
        pairs = EvaluationOptions("pairs", sample=split.setup.sample, seed=split.setup.seed)
        swept = pair_classification.sweep(snapshot, pairs, options, progress)
        ranked = result
    facets = [row for row in ranked if row["grid"] == "facets"]
    if not facets and split.index.sources:
        cells = _available_cells("facets", split.index, options, progress)
        facets = leaderboard.compare(split, cells, progress)
    with progress.step("Drawing the report"):
        page = report.page(ranked, facets, swept, index, progress.notes)
    with output.atomic_write(path) as draft:
        draft.write_text(page, encoding="utf-8")


def _check_pairs_options(given: dict[str, Any]) -> None:
    if others := [name for name, value in given.items() if value and name not in _READ_BY_PAIRS]:
        raise OptionError(
            f"--protocol pairs tests the filter alone, and ranks nothing. Leave out --{others[0]}."
        )


def _check_files(out: str | os.PathLike[str] | None, report: str | os.PathLike[str] | None) -> None:
    """Refuses a path that cannot be written before the minutes of work, not after them."""
    if out:
        output.format_of(Path(out))
    if report and Path(report).suffix.lower() not in (".html", ".htm"):
        raise OptionError(f"The report is a web page. End the name of {report} in .html.")
    for path in map(Path, filter(None, (out, report))):
        if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
            raise OutputError(f"Cannot write {path}. Name a file in a folder that exists and is writable.")
