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
from graphrec.evaluation import results, text_tables
from graphrec.evaluation.options import EvaluationOptions
from graphrec.evaluation.results import LABELS, Evaluation, ResultRow, figure, interval
from graphrec.evaluation.text_tables import INTERVAL, TextTable
from graphrec.options import STRATEGIES

_GROUPS, _STRATEGIES_BY_GROUP = 8, 30  # how many are printed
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
    passed_option(
        _TEST, "by", str, "ATTRIBUTE", "Also report on each group with one value of this attribute."
    ),
    passed_option(_TEST, "rules", Path, "FILE", "Compare these rules with the store's. They are not set."),
    passed_option(_TEST, "sample", int, "N", "How many users to test; 0 for all.", default=_DEFAULTS.sample),
    passed_option(_TEST, "seed", int, "N", "The same seed gives the same figures.", default=_DEFAULTS.seed),
    passed_option(_TEST, "k", int, "N", "List length: 10, or 20 in the papers' protocols.", "-k", "--k"),
    *scoring_options(but=("k", "offset", "strategy", "interests", "like")),
    passed_option(_PAPERS, "grid", list[str], "NAME", "The 84 `facets` or 21 `profiles`. Can be repeated."),
)
def evaluate(
    out: Annotated[Path | None, option("FILE", "Also save the figures as .csv, .parquet or .jsonl.")] = None,
    per_user: Annotated[
        Path | None, option("FILE", "Also save each tested user's scores, as --out does.")
    ] = None,
    per_group: Annotated[Path | None, option("FILE", "Also save the figures of every group of --by.")] = None,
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
        result = graph.evaluate(out=out, per_user=per_user, per_group=per_group, report=report, **options)
    say(result.caption, stderr=as_json)
    if as_json:
        show_json(
            [row | {"groups": result.groups_of(at)} for at, row in enumerate(result)]
            if result.setup.by
            else result
        )
    elif result.setup.protocol == "pairs":
        _show_pairs(result)
    else:
        _show_ranking(result)
    for path in filter(None, (out, per_user, per_group, report)):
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
    _show(text_tables.exposure(result, result))
    for term, meaning in text_tables.exposure_key(result):
        say(f"{term}: {meaning}")
    if result.setup.by:
        _show_groups(result)
    if result.rule_pairs:
        _show_rule_changes(result)
    if result.parts:
        say("")
        headings = [f"adds to {LABELS[headline]}", INTERVAL]
        show_table(["data", *headings], result.parts, right=headings)


def _show_groups(result: Evaluation) -> None:
    by_strategy = [result.groups_of(place, _GROUPS) for place in range(len(result))[:_STRATEGIES_BY_GROUP]]
    for cells in zip(*by_strategy, strict=True):
        name, share, tested = text_tables.group_name(cells[0]), cells[0]["accounts_share"], cells[0]["users"]
        say("")
        say(f"{result.setup.by} = {name}: {share:.1%} of accounts, {tested:,} tested")
        _show(text_tables.one_group(result, cells))
    say("received: the share of all suggestions that goes to the group")
    if len(by_strategy[0]) < result.group_count or len(by_strategy) < len(result):
        say(
            f"These are {len(by_strategy[0])} of {result.group_count:,} groups, for {len(by_strategy)} of "
            f"{len(result)} strategies. --per-group saves them all."
        )


def _show_rule_changes(result: Evaluation) -> None:
    say("")
    say("What the new rules would change. They have not been set.")
    for metric in (result.setup.headline, "gini"):
        _show(text_tables.rule_changes(result, metric))


def _show(table: TextTable) -> None:
    say("")
    show_table(table[0], table[1:], right=table[0][1:])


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
        columns[INTERVAL] = [interval(row, headline) for row in rows]
    columns |= {LABELS[metric]: [figure(row, metric) for row in rows] for metric in metrics}
    _show([list(columns), *map(list, zip(*columns.values(), strict=True))])
