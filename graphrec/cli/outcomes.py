"""The `outcomes` command."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from graphrec.cli.options import DbOption, JsonFlag, option
from graphrec.cli.shared import opened
from graphrec.cli.terminal import say, show_json, show_table
from graphrec.errors import OptionError
from graphrec.options import IMPRESSION_DAYS
from graphrec.results import OutcomeCounts, Outcomes, Rate

_BAR_EIGHTHS = " ▁▂▃▄▅▆▇█"
_PLOT_WIDTH, _PLOT_HEIGHT = 60, 3


def outcomes(
    days: Annotated[int, option("N", "How many days to look back.")] = IMPRESSION_DAYS,
    label: Annotated[str | None, option("TEXT", "Count only the impressions with this label.")] = None,
    against: Annotated[
        str | None, option("LABEL", "Compare the other labels with this one, not with the most shown.")
    ] = None,
    plot: Annotated[Path | None, option("FILE", "Also save a chart as .svg, .png or .pdf.")] = None,
    as_json: JsonFlag = False,
    db: DbOption = None,
) -> None:
    """Show impressions, and the clicks and follows that came of them."""
    with opened(db) as graph:
        found = graph.outcomes(days, label, against)
    if plot:
        _save_plot(found, plot)
    if as_json:
        show_json(found)
    elif found.total.impressions:
        _show_outcomes(found)
    else:
        labelled = "" if label is None else f" with the label `{label}`"
        say(f"No impressions{labelled} since {found.since}. Send `shown` events with `graphrec record`.")


def _save_plot(found: Outcomes, path: Path) -> None:
    from graphrec.files.output import atomic_write
    from graphrec.recording import chart

    if (format := path.suffix[1:].lower()) not in chart.FORMATS:
        raise OptionError(f"Cannot tell the format of {path}. End its name in .svg, .png or .pdf.")
    if not found.by_day:
        raise OptionError("There are no impressions to plot. Send `shown` events with `graphrec record`.")
    with atomic_write(path) as draft:
        draft.write_bytes(chart.picture(found, format))


def _show_outcomes(found: Outcomes) -> None:
    if found.by_day:
        _show_plot(found.by_day)
    _show_tallies("position", [(tally.key, tally) for tally in found.by_position] + [("all", found.total)])
    if any(tally.key is not None for tally in found.by_label):
        say("")
        _show_tallies("label", [(tally.key, tally) for tally in found.by_label])
    if found.comparisons:
        say("")
        show_table(
            (f"against {found.comparisons[0].against}", "clicked, in points", "followed, in points"),
            (
                (each.label, _difference(each.click_rate), _difference(each.follow_rate))
                for each in found.comparisons
            ),
        )
    say("")
    say("In brackets: 95% intervals.")


def _show_plot(days: list[OutcomeCounts]) -> None:
    """Bar charts by day. If the days do not fit, a bar is the mean of several; the first may have fewer."""
    step = math.ceil(len(days) / _PLOT_WIDTH)
    columns = [days[max(end - step, 0) : end] for end in range(len(days), 0, -step)][::-1]
    width = min(_PLOT_WIDTH // len(columns), 8)
    for name in ("impressions", "clicks", "follows"):
        values = [sum(getattr(day, name) for day in column) / len(column) for column in columns]
        say(f"{name.capitalize()} a day")
        for row in reversed(range(_PLOT_HEIGHT)):
            eighths = (-(-8 * _PLOT_HEIGHT * value // (max(values) or 1)) - 8 * row for value in values)
            bars = "".join(_BAR_EIGHTHS[int(min(max(height, 0), 8))] * width for height in eighths)
            top = f"{max(values):,.0f}" if max(values) >= 10 else f"{max(values):.2g}"
            say(f"{top if row == _PLOT_HEIGHT - 1 else '' if row else 0:>9} │{bars}")
    ends = dict.fromkeys((str(days[0].key), str(days[-1].key)))
    say(" " * 11 + (" " * max(width * len(columns) - 20, 2)).join(ends))
    say("")


def _show_tallies(by: str, tallies: Sequence[tuple[object, OutcomeCounts]]) -> None:
    headers = (by, "shown", "clicks", "% clicked", "follows", "% followed")
    rows = (
        (
            "none" if key is None else key,
            f"{tally.impressions:,}",
            f"{tally.clicks:,}",
            _percent(tally.click_rate),
            f"{tally.follows:,}",
            _percent(tally.follow_rate),
        )
        for key, tally in tallies
    )
    show_table(headers, rows, right=headers[1:])


def _percent(rate: Rate, sign: str = "") -> str:
    value, low, high = (f"{100 * (share or 0):{sign}.1f}" for share in (rate.value, rate.low, rate.high))
    return f"{value} ({low} to {high})"


def _difference(rate: Rate) -> str:
    verdict = "higher" if (rate.low or 0) > 0 else "lower" if (rate.high or 0) < 0 else "unclear"
    return f"{_percent(rate, '+')} {verdict}"
