"""The report's charts of what suggestions do to the network: exposure, groups and new rules."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from graphrec.evaluation.chart_style import INK, PALE, WIDTH, as_svg
from graphrec.evaluation.results import EXISTING, LABELS, ResultRow
from graphrec.evaluation.text_tables import group_name
from graphrec.matrices.sparse import Array

_FOLLOWS = "#d95f02"
_TITLES = LABELS | {
    "gini": "Gini of exposure",
    "reach": "reach: accounts\never suggested",
    "small_share": "small: share to\nsmall accounts",
    "top_share": "top: users shown\nthe top account",
    "within_share": "within: share in\nthe user's group",
}


@as_svg
def exposure(rows: Sequence[ResultRow], metrics: Sequence[str]) -> Figure:
    figure, panels = _panels([row["name"] for row in rows], [_TITLES[metric] for metric in metrics])
    for panel, metric in zip(panels, metrics, strict=True):
        _bars(panel, rows, metric)
        if (existing := rows[0][f"follows_{metric}"]) is not None:
            panel.axvline(existing, color=_FOLLOWS, linestyle="--", linewidth=1.5, label=EXISTING)
        panel.set_xlim(0, 1)
    _legend(figure, panels[0])
    return figure


@as_svg
def rule_changes(pairs: Sequence[tuple[ResultRow, ResultRow]], metrics: Sequence[str]) -> Figure:
    titles = [f"change in\n{LABELS[metric]}" for metric in metrics]
    figure, panels = _panels([before["name"] for before, _ in pairs], titles)
    for panel, metric in zip(panels, metrics, strict=True):
        panel.use_sticky_edges = False  # or zero could lie hidden on the panel's edge
        _bars(panel, [after for _, after in pairs], f"{metric}_change")
        panel.axvline(0, color=INK, linewidth=0.8)
        panel.spines["left"].set_visible(False)
    return figure


@as_svg
def groups(cells: Sequence[ResultRow], headline: str) -> Figure:
    """One strategy's rows of `per_group`."""
    names = [f"{group_name(cell)} ({cell['users']:,} tested)" for cell in cells]
    figure, panels = _panels(names, [LABELS[headline], "share received", "share within the group"])
    accuracy, received, within = panels
    _bars(accuracy, cells, headline)
    places = range(len(cells))
    for panel, share in ((received, "received_share"), (within, "within_share")):
        panel.barh(places, _values(cells, share), 0.7, color=PALE, label="suggestions")
        follows = _values(cells, f"follows_{share}")
        panel.plot(follows, places, "D", color=_FOLLOWS, markersize=5, label=EXISTING, clip_on=False)
    sizes = _values(cells, "accounts_share")
    received.plot(sizes, places, "|", color=INK, markersize=12, markeredgewidth=2, label="accounts")
    accuracy.set_xlim(0, None)
    received.set_xlim(0, None)
    within.set_xlim(0, 1)
    _legend(figure, received)
    return figure


def _panels(names: Sequence[str], titles: Sequence[str]) -> tuple[Figure, list[Axes]]:
    """Side by side, with a row for each name."""
    figure = Figure((WIDTH, 1.1 + 0.26 * len(names)))
    panels = list(figure.subplots(1, len(titles), sharey=True, gridspec_kw={"wspace": 0.08}))
    for panel, title in zip(panels, titles, strict=True):
        panel.set_title(title)
        panel.grid(axis="x")
        panel.locator_params(axis="x", nbins=2 if len(titles) > 4 else 4)
        panel.tick_params(axis="y", length=0)
    panels[0].set_yticks(range(len(names)), names)
    panels[0].set_ylim(len(names) - 0.4, -0.6)
    return figure, panels


def _bars(panel: Axes, rows: Sequence[ResultRow], key: str) -> None:
    """With their intervals."""
    places = range(len(rows))
    panel.barh(places, np.nan_to_num(_values(rows, key)), 0.7, color=PALE)
    panel.hlines(places, _values(rows, f"{key}_low"), _values(rows, f"{key}_high"), color=INK, linewidth=1)


def _legend(figure: Figure, panel: Axes) -> None:
    handles, labels = panel.get_legend_handles_labels()
    if handles:
        figure.legend(handles, labels, loc="outside lower right", ncols=len(handles))


def _values(rows: Sequence[ResultRow], key: str) -> Array:
    """NaN for None, which is not drawn."""
    return np.array([row[key] for row in rows], float)
