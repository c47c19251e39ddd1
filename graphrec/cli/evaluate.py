"""The `evaluate` command."""

from pathlib import Path
from typing import Annotated, Any

from graphrec.cli.options import (
    DbOption,
    IndexDirOption,
    JsonFlag,
    option,
    passed_flag,
    passed_option,
    with_options,
)
from graphrec.cli.scoring_options import scoring_options
from graphrec.cli.shared import opened
from graphrec.cli.terminal import say, show_json, show_table
from graphrec.evaluation import results
from graphrec.evaluation.options import EvaluationOptions
from graphrec.evaluation.results import LABELS, Evaluation, ResultRow, figure, interval
from graphrec.options import STRATEGIES

_INTERVAL = "95% interval"
_DEFAULTS = EvaluationOptions()
_TEST, _PAPERS = "What to test", "From the papers: their experiments"


@with_options(
    passed_option(
        _TEST,
        "strategy",
        list[str],
        "NAME",
        f"{', '.join(STRATEGIES)}. Can be repeated. By default, a leaderboard of the main ones.",
    ),
    passed_option(
        _TEST,
        "protocol",
        str,
        "NAME",
        "What counts as a hit: a hidden follow (holdout), or the follow that came next as the history is "
        "replayed (next). From the papers: a known follow (thesis), a friend of a friend (fof), or a hidden "
        "follow that the filter accepts (pairs).",
        default=_DEFAULTS.protocol,
    ),
    passed_option(_TEST, "split", str, "HOW", "Hide follows by `date` (where possible) or at `random`."),
    passed_option(_TEST, "after", str, "DATE", "Hide the follows made after this date, such as 2024-03-31."),
    passed_flag(_TEST, "newcomers", "Test users who have made only two follows (up to four, for `next`)."),
    passed_flag(_TEST, "ablation", "Measure what posts, tags, lists, interactions and dates add to `auto`."),
    passed_option(_TEST, "sample", int, "N", "How many users to test; 0 for all.", default=_DEFAULTS.sample),
    passed_option(_TEST, "seed", int, "N", "The same seed gives the same figures.", default=_DEFAULTS.seed),
    passed_option(_TEST, "k", int, "N", "List length: 10, or 20 in the papers' protocols.", "-k", "--k"),
    *scoring_options(but=("k", "strategy", "interests", "like")),
    passed_option(_PAPERS, "grid", list[str], "NAME", "The 84 `facets` or 21 `profiles`. Can be repeated."),
)
def evaluate(
    out: Annotated[Path | None, option("FILE", "Also save the figures as .csv, .parquet or .jsonl.")] = None,
    report: Annotated[
        Path | None, option("FILE", "Also write an .html report. It adds the papers' experiments to the run.")
    ] = None,
    as_json: JsonFlag = False,
    db: DbOption = None,
    index_dir: IndexDirOption = None,
    **options: Any,
) -> None:
    """Measure which strategy works on this network. The store is not changed."""
    with opened(db, index_dir) as graph:
        result = graph.evaluate(out=out, report=report, **options)
    say(result.caption, stderr=as_json)
    if as_json:
        show_json(result)
    elif result.setup.protocol == "pairs":
        _show_pairs(result)
    else:
        _show_ranking(result)
    for path in filter(None, (out, report)):
        say(f"Wrote {path}.", stderr=True)


def _show_ranking(result: Evaluation) -> None:
    headline = result.setup.headline
    is_close = sum(row["near_best"] for row in result) > 1
    names = [row["name"] + " *" * (is_close and row["near_best"]) for row in result]
    _show_metrics(
        "strategy", names, result, [name for name in results.ACCURACY if name != headline], headline
    )
    if is_close:
        say(f"* {results.NEAR_BEST}")
    _show_metrics("strategy", [row["name"] for row in result], result, list(results.BEYOND_ACCURACY))
    if result.parts:
        say("")
        headings = [f"adds to {LABELS[headline]}", _INTERVAL]
        show_table(["data", *headings], result.parts, right=headings)


def _show_pairs(result: Evaluation) -> None:
    given = [row for row in result if row["sweep"] is None]
    names = [row["name"] for row in given]
    headline, *others = results.OF_PAIRS
    _show_metrics("features", names, given, others, headline)
    swept: dict[str, list[str]] = {}
    for row in result[len(given) :]:
        swept.setdefault(f"{row['sweep']} = {row[row['sweep']]:g}", []).append(figure(row, headline))
    say("")
    show_table(["F with", *names], ([label, *cells] for label, cells in swept.items()), right=names)


def _show_metrics(
    title: str, names: list[str], rows: list[ResultRow], metrics: list[str], headline: str = ""
) -> None:
    columns = {title: names}
    if headline:
        columns[LABELS[headline]] = [figure(row, headline) for row in rows]
        columns[_INTERVAL] = [interval(row, headline) for row in rows]
    columns |= {LABELS[metric]: [figure(row, metric) for row in rows] for metric in metrics}
    say("")
    show_table(list(columns), zip(*columns.values(), strict=True), right=list(columns)[1:])
