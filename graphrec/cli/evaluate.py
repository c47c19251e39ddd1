"""The command that measures strategies."""

from pathlib import Path
from typing import Annotated, Any

import typer

from graphrec.cli.shared import Db, IndexDir, Json, opened, with_options
from graphrec.cli.terminal import say, show_json, show_table
from graphrec.evaluation import results
from graphrec.evaluation.options import PROTOCOLS, EvaluationOptions
from graphrec.evaluation.results import LABELS, Evaluation, Row, figure, interval
from graphrec.options import STRATEGIES

_INTERVAL = "95% interval"


def _option(text: str, *flags: str, default: object = None, panel: str = "Experiment") -> Any:
    shown = default is not None and str(default)
    return typer.Option(*flags, help=text, show_default=shown, rich_help_panel=panel)


@with_options(but=("k", "strategy", "interests", "like"))
def evaluate(
    protocol: Annotated[
        str | None, _option(f"{', '.join(PROTOCOLS)}.", default=EvaluationOptions.protocol)
    ] = None,
    split: Annotated[
        str | None, _option("Hide follows at `random` or by `date`.", default="date where it can")
    ] = None,
    after: Annotated[
        str | None, _option("Hide the follows made after this date, such as 2024-03-31.")
    ] = None,
    newcomers: Annotated[bool, _option("Test users who have made only two follows.", "--newcomers")] = False,
    sample: Annotated[
        int | None, _option("How many users to test; 0 for all.", default=EvaluationOptions.sample)
    ] = None,
    seed: Annotated[
        int | None, _option("The same seed gives the same figures.", default=EvaluationOptions.seed)
    ] = None,
    grid: Annotated[
        list[str] | None, _option("Run the 84 `facets` or the 21 `profiles`. Can be repeated.")
    ] = None,
    ablation: Annotated[
        bool, _option("Say what posts, tags, lists, interactions and dates each add to `auto`.", "--ablation")
    ] = False,
    k: Annotated[int | None, _option("Results a user: 10 in holdout, else 20.", "-k", "--k")] = None,
    strategy: Annotated[
        list[str] | None,
        _option(f"{', '.join(STRATEGIES)}. Can be repeated.", default="a leaderboard", panel="Strategy"),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="Also save the figures as .csv, .parquet or .jsonl.")
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option(help="Also write an .html page. Adds the facet grid and the filter's sweep."),
    ] = None,
    as_json: Json = False,
    db: Db = None,
    index_dir: IndexDir = None,
    **options: Any,
) -> None:
    """Measure which strategy works on this network. The store is not changed."""
    with opened(db, index_dir) as graph:
        result = graph.evaluate(
            strategy,
            protocol=protocol,
            split=split,
            after=after,
            newcomers=newcomers,
            sample=sample,
            seed=seed,
            grid=grid,
            ablation=ablation,
            k=k,
            out=out,
            report=report,
            **options,
        )
    say(result.caption, aside=as_json)
    if as_json:
        show_json(result)
    elif result.plan.protocol == "pairs":
        _show_pairs(result)
    else:
        _show_ranking(result)
    for path in filter(None, (out, report)):
        say(f"Wrote {path}.", aside=True)


def _show_ranking(result: Evaluation) -> None:
    headline = result.plan.headline
    contested = sum(row["near_best"] for row in result) > 1
    names = [row["name"] + " *" * (contested and row["near_best"]) for row in result]
    _show("strategy", names, result, [name for name in results.ACCURACY if name != headline], headline)
    if contested:
        say(f"* {results.NEAR_BEST}")
    _show("strategy", [row["name"] for row in result], result, list(results.BEYOND_ACCURACY))
    if result.parts:
        say("")
        headings = [f"adds to {LABELS[headline]}", _INTERVAL]
        show_table(["data", *headings], result.parts, right=headings)


def _show_pairs(result: Evaluation) -> None:
    given = [row for row in result if row["sweep"] is None]
    names = [row["name"] for row in given]
    headline, *others = results.OF_PAIRS
    _show("features", names, given, others, headline)
    swept: dict[str, list[str]] = {}
    for row in result[len(given) :]:
        swept.setdefault(f"{row['sweep']} = {row[row['sweep']]:g}", []).append(figure(row, headline))
    say("")
    show_table(["F with", *names], ([label, *cells] for label, cells in swept.items()), right=names)


def _show(title: str, names: list[str], rows: list[Row], metrics: list[str], headline: str = "") -> None:
    columns = {title: names}
    if headline:
        columns[LABELS[headline]] = [figure(row, headline) for row in rows]
        columns[_INTERVAL] = [interval(row, headline) for row in rows]
    columns |= {LABELS[metric]: [figure(row, metric) for row in rows] for metric in metrics}
    say("")
    show_table(list(columns), zip(*columns.values(), strict=True), right=list(columns)[1:])
