"""The tables of exposure, of groups and of new rules as text, for the terminal and the report alike."""

from collections.abc import Sequence

from graphrec.evaluation.results import (
    EXISTING,
    EXPOSURE,
    LABELS,
    Evaluation,
    ResultRow,
    change,
    figure,
    interval,
)

INTERVAL = "95% interval"
_LONGEST_NAME = 30
_SHARES = ("received_share", "within_share")

TextTable = list[list[str]]
"""The first row has the headings."""


def exposure(result: Evaluation, rows: Sequence[ResultRow]) -> TextTable:
    metrics = exposure_metrics(result)
    existing = {metric: result[0][f"follows_{metric}"] for metric in metrics} | {"name": EXISTING}
    lines = [[row["name"], *(figure(row, metric) for metric in metrics)] for row in (existing, *rows)]
    return [["strategy", *(LABELS[metric] for metric in metrics)], *lines]


def exposure_metrics(result: Evaluation) -> list[str]:
    return [metric for metric in EXPOSURE if metric in result[0]]


def exposure_key(result: Evaluation) -> list[tuple[str, str]]:
    """What each heading of `exposure` means."""
    first = result[0]
    meanings = {
        "gini": "0 if all accounts are suggested equally often, near 1 if a few get every suggestion",
        "reach": "the share of accounts that any tested user is shown",
        "small_share": "the share of suggestions that goes to accounts with no more followers than the "
        f"median followed account, {first['small_followers']:,}",
        "top_share": "the share of tested users who are shown the most suggested account",
        "within_share": f"the share of suggestions that stays within the user's group, by {result.setup.by}",
    }
    method = f"up to {first['k']} of each tested user's follows, drawn at random to match their suggestions"
    return [*((LABELS[metric], meanings[metric]) for metric in exposure_metrics(result)), (EXISTING, method)]


def rule_changes(result: Evaluation, metric: str) -> TextTable:
    """One metric of each strategy, under the rules in force and under the new ones."""
    lines = [
        [before["name"], figure(before, metric), figure(after, metric), *change(after, f"{metric}_change")]
        for before, after in result.rule_pairs
    ]
    return [[LABELS[metric], "now", "new rules", "change", INTERVAL], *lines]


def one_group(result: Evaluation, cells: Sequence[ResultRow]) -> TextTable:
    """Rows of `per_group` that are of one group: each strategy, under the existing follows."""
    headline = result.setup.headline
    existing = [EXISTING, "", "", *(figure(cells[0], f"follows_{key}") for key in _SHARES)]
    lines = [
        [
            cell["name"],
            figure(cell, headline),
            interval(cell, headline),
            *(figure(cell, key) for key in _SHARES),
        ]
        for cell in cells
    ]
    return [["strategy", LABELS[headline], INTERVAL, "received", "within"], existing, *lines]


def one_strategy(result: Evaluation, cells: Sequence[ResultRow]) -> TextTable:
    """Rows of `per_group` that are of one strategy."""
    headline = result.setup.headline
    shares = {
        "accounts_share": "accounts",
        "follows_received_share": "follows received",
        "received_share": "suggestions received",
        "follows_within_share": "follows within",
        "within_share": "suggestions within",
    }
    lines = [
        [group_name(cell), f"{cell['users']:,}", figure(cell, headline), interval(cell, headline)]
        + [figure(cell, key) for key in shares]
        for cell in cells
    ]
    return [[str(result.setup.by), "tested", LABELS[headline], INTERVAL, *shares.values()], *lines]


def group_name(cell: ResultRow) -> str:
    """A value is anyone's text. This fits on a line, with nothing that a terminal or an image acts on."""
    if cell["group"] is None:
        return "(no value)"
    name, half = "".join(each if each.isprintable() else " " for each in cell["group"]), _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"
