"""Refuses a request that cannot work, or an option that would not act, before the minutes of work."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from graphrec.errors import OptionError, OutputError
from graphrec.evaluation import compared_strategies, pair_classification
from graphrec.evaluation.compared_strategies import StrategyChoice
from graphrec.evaluation.options import EvaluationOptions
from graphrec.files import output
from graphrec.index import Index
from graphrec.options import Options, as_flag
from graphrec.progress import Progress
from graphrec.recommending import lookup
from graphrec.rules_file import check_attributes
from graphrec.store.rule_values import check_rules, values_in
from graphrec.strategies.ranking import chosen_source

FileName = str | os.PathLike[str]


def check_pairs_options(given: dict[str, Any]) -> None:
    for name, value in given.items():
        if (value or name == "only") and name not in pair_classification.READ_OPTIONS:
            raise OptionError(
                f"--protocol pairs tests the filter alone, and ranks nothing. Leave out --{name}."
            )


def check_options_act(
    strategies: Sequence[StrategyChoice], setup: EvaluationOptions, options: Options
) -> None:
    if options.offset:
        raise OptionError("`evaluate` measures the first k suggestions. Leave out --offset.")
    if setup.ablation and options.source and not setup.grid and set(strategies) <= {"auto"}:
        raise OptionError("--ablation leaves out each source in turn. Leave out --source.")
    compared = compared_strategies.from_names([*strategies, *["auto"] * setup.ablation], options, ())
    compared += [cell for grid in setup.grid for cell in compared_strategies.grid_cells(grid, options)]
    for name, owner in options.changed.items():
        if compared and all(name in each.unused for each in compared):
            raise OptionError(
                f"{as_flag(name)} has no effect on these strategies. Leave it out, or add --strategy {owner}."
            )


def check_files(
    setup: EvaluationOptions,
    out: FileName | None,
    per_user: FileName | None,
    per_group: FileName | None,
    report: FileName | None,
) -> None:
    if per_group and not setup.by:
        raise OptionError("--per-group needs groups. Name their attribute with --by.")
    tables = [Path(name) for name in (out, per_user, per_group) if name]
    for path in tables:
        output.format_of(path)
    if len({path.resolve() for path in tables}) < len(tables):
        raise OptionError("--out, --per-user and --per-group each need a file of their own.")
    if report and Path(report).suffix.lower() not in (".html", ".htm"):
        raise OptionError(f"The report is a web page. End the name of {report} in .html.")
    for path in map(Path, filter(None, (*tables, report))):
        if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
            raise OutputError(f"Cannot write {path}. Name a file in a folder that exists and is writable.")


def resolved(options: Options, setup: EvaluationOptions, index: Index, progress: Progress) -> Options:
    """Checks the source and the attributes against the data, and replaces handles by ids."""
    if options.source:
        chosen_source(index, options)
    if setup.by:
        check_attributes([setup.by], index.accounts.attribute_names)
    if setup.new_rules:
        for notice in check_rules(setup.new_rules, values_in(index.accounts.distinct_attributes)):
            progress.notice(notice)
    like = tuple(lookup.find_users(index.accounts, options.like))
    return replace(lookup.resolved(options, index.accounts), like=like)
