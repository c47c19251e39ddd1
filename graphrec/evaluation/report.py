"""The evaluation report: one web page that needs no other file and no network."""

from collections.abc import Sequence
from importlib.resources import files

import jinja2

from graphrec.evaluation import charts, effect_charts, results, text_tables
from graphrec.evaluation.results import Evaluation, ResultRow
from graphrec.index import Index

LEADERS = 15
"""How many rows of a leaderboard are shown. The rest are collapsed."""
GROUPS = 20
"""How many of the largest groups are shown."""


def page(
    ranked: Evaluation,
    facets: Sequence[ResultRow],
    swept: Evaluation,
    index: Index,
    notes: Sequence[str],
    settings: ResultRow,
) -> str:
    headline = ranked.setup.headline
    profiles = [row for row in ranked if row["grid"] == "profiles" and not row["under_new_rules"]]
    metrics = text_tables.exposure_metrics(ranked)
    drawn = {
        "leaderboard": charts.leaderboard(ranked[:LEADERS], headline),
        "exposure": effect_charts.exposure(ranked[:LEADERS], metrics),
        "rule_changes": ranked.rule_pairs
        and effect_charts.rule_changes(ranked.rule_pairs[:LEADERS], [headline, *metrics]),
        "heat_maps": facets and charts.heat_maps(facets, headline),
        "facet_means": facets and charts.facet_means(facets),
        "profiles": profiles and charts.profiles(profiles),
        "filter_curves": charts.filter_curves(swept),
    }
    groups = (
        [ranked.groups_of(place, GROUPS) for place in range(len(ranked))[:LEADERS]] if ranked.setup.by else []
    )
    drawn |= {f"groups-{at}": effect_charts.groups(cells, headline) for at, cells in enumerate(groups)}
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string((files("graphrec.evaluation") / "report.html").read_text("utf-8"))
    return template.render(
        ranked=ranked,
        facets=facets,
        swept=swept,
        index=index,
        notes=notes,
        headline=headline,
        leaders=LEADERS,
        charts=drawn,
        results=results,
        text_tables=text_tables,
        groups=groups,
        settings=settings,
    )
