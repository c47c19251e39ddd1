"""The report's charts of accuracy, each as the text of an SVG image."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from graphrec.evaluation.chart_style import INK, PALE, STRONG, WIDTH, as_svg
from graphrec.evaluation.results import LABELS, OF_PAIRS, ResultRow
from graphrec.options import FACETS, PROFILES, REGIONS, SOURCES

_COLOURS = ("#2166ac", "#d95f02", "#1b9e77", "#7570b3", "#a6761d", "#666666")
_MARKERS = "os^Dvx"


@as_svg
def leaderboard(rows: Sequence[ResultRow], headline: str) -> Figure:
    figure = Figure((WIDTH, 0.7 + 0.26 * len(rows)))
    metrics = (headline, "recall" if headline == "precision" else "precision", "coverage")
    colours = [STRONG if row["near_best"] else PALE for row in rows]
    panels = figure.subplots(1, 3, sharey=True, width_ratios=(2, 1, 1))
    for panel, metric in zip(panels, metrics, strict=True):
        panel.barh(range(len(rows)), [row[metric] for row in rows], 0.7, color=colours)
        ends = ([row[f"{metric}_{end}"] for row in rows] for end in ("low", "high"))
        panel.hlines(range(len(rows)), *ends, color=INK, linewidth=1)
        panel.set(title=LABELS[metric], xlim=(0, 1 if metric == "coverage" else None))
        panel.grid(axis="x")
        panel.locator_params(axis="x", nbins=5)
        panel.tick_params(axis="y", length=0)
    panels[0].set_yticks(range(len(rows)), [row["name"] for row in rows])
    panels[0].set_ylim(len(rows) - 0.4, -0.6)
    return figure


@as_svg
def heat_maps(cells: Sequence[ResultRow], metric: str) -> Figure:
    sources, top = _present(cells, "source", SOURCES), max(cell[metric] for cell in cells) or 1
    values = {(cell["source"], cell["facet"], cell["region"]): cell[metric] for cell in cells}
    figure = Figure((WIDTH, 3.5))
    panels = figure.subplots(1, len(sources), sharey=True, squeeze=False)[0]
    for panel, source in zip(panels, sources, strict=True):
        table = np.array([[values[source, facet, region] for region in REGIONS] for facet in FACETS])
        panel.pcolormesh(table, cmap="Blues", vmin=0, vmax=top, edgecolors="white", linewidth=1.5)
        for (row, column), value in np.ndenumerate(table):
            ink = "white" if value > 0.6 * top else INK
            panel.text(column + 0.5, row + 0.5, f"{value:.3f}", ha="center", va="center", color=ink)
        panel.set_xticks(np.arange(len(REGIONS)) + 0.5, [name.replace("+", "+\n") for name in REGIONS])
        panel.set(title=f"{source}: {LABELS[metric]}", ylim=(len(FACETS), 0))
        panel.tick_params(length=0)
        panel.spines[:].set_visible(False)
    panels[0].set_yticks(np.arange(len(FACETS)) + 0.5, list(map(_facet_label, FACETS)))
    return figure


@as_svg
def facet_means(cells: Sequence[ResultRow]) -> Figure:
    groups = {"source": _present(cells, "source", SOURCES), "facet": list(FACETS), "region": list(REGIONS)}
    figure = Figure((WIDTH, 4))
    ratios = [len(names) * (1.3 if key == "region" else 1) for key, names in groups.items()]
    panels = figure.subplots(2, 3, sharex="col", sharey="row", width_ratios=ratios)
    for across, metric, colour in zip(panels, ("precision", "coverage"), (STRONG, PALE), strict=True):
        for panel, (key, names) in zip(across, groups.items(), strict=True):
            means = [np.mean([cell[metric] for cell in cells if cell[key] == name]) for name in names]
            bars = panel.bar([name.replace("+", "+\n") for name in names], means, 0.7, color=colour)
            panel.bar_label(bars, fmt="%.3f" if metric == "precision" else "%.2f", padding=2)
            panel.set(title=f"by {key}" if metric == "precision" else "", ymargin=0.15)
        across[0].set_ylabel(metric)
    return figure


@as_svg
def profiles(cells: Sequence[ResultRow]) -> Figure:
    sources = _present(cells, "source", SOURCES)
    by_name, width = {(cell["source"], cell["profile"]): cell for cell in cells}, 0.8 / len(sources)
    figure = Figure((WIDTH, 4))
    panels = figure.subplots(2, 1, sharex=True)
    for panel, metric in zip(panels, ("precision", "coverage"), strict=True):
        for at, source in enumerate(sources):
            places = np.arange(len(PROFILES)) + (at + 0.5) * width - 0.4
            values = [by_name[source, profile][metric] for profile in PROFILES]
            panel.bar(places, values, 0.92 * width, color=_COLOURS[at], label=source)
        panel.set_ylabel(metric)
        panel.grid(axis="y")
    panels[1].set_xticks(range(len(PROFILES)), [name.replace("+", "+\n") for name in PROFILES])
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper left", ncols=len(sources))
    return figure


@as_svg
def filter_curves(rows: Sequence[ResultRow]) -> Figure:
    sweeps = [name for name in dict.fromkeys(row["sweep"] for row in rows) if name]
    variants = list(dict.fromkeys(row["name"] for row in rows))
    figure = Figure((WIDTH, 7))
    panels = figure.subplots(len(OF_PAIRS), len(sweeps), sharex="col", sharey="row")
    for (down, across), panel in np.ndenumerate(panels):
        metric, sweep = OF_PAIRS[down], sweeps[across]
        for variant, colour, marker in zip(variants, _COLOURS, _MARKERS, strict=False):
            points = [row for row in rows if (row["sweep"], row["name"]) == (sweep, variant)]
            keys = (sweep, metric, f"{metric}_low", f"{metric}_high")
            x, y, low, high = (np.array([point[key] for point in points], float) for key in keys)
            line = "--" if "+" in variant else "-"
            panel.plot(x, y, line, color=colour, marker=marker, markersize=3.5, linewidth=1.3, label=variant)
            panel.fill_between(x, low, high, color=colour, alpha=0.12, linewidth=0)
        if sweep in ("alpha", "beta1") and x.min() > 0:
            panel.set_xscale("log")
            panel.set_xticks(x[::2], [f"{value:,g}" for value in x[::2]])
            panel.xaxis.set_minor_locator(NullLocator())
        if metric == "precision":
            panel.axhline(0.5, color=INK, linestyle=":", linewidth=1)
        panel.set(xlabel=sweep, ylabel="users served" if metric == "coverage" else LABELS[metric])
        panel.grid(axis="y")
        panel.label_outer()
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper left", ncols=3)
    return figure


def _present(cells: Sequence[ResultRow], key: str, names: Sequence[str]) -> list[str]:
    return [name for name in names if any(cell[key] == name for cell in cells)]


def _facet_label(facet: str) -> str:
    sides = [side for side, has in zip(("user", "friends", "followers"), FACETS[facet], strict=True) if has]
    return f"{', '.join(sides)}  {facet}"
