"""What came of the impressions."""

import json
import re
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest
from networks import store
from scipy.stats import binomtest

from graphrec.errors import OptionError
from graphrec.recording import confidence_intervals

from .happenings import ago, event, events


def counts(tallies):
    return [(tally.key, tally.impressions, tally.clicks, tally.follows) for tally in tallies]


def day(days):
    return str(ago(days).date())


def test_clicks_and_follows_are_credited_to_one_impression(graph):
    def shown(words, days, position, label):
        return event(words.replace(">", " shown "), ago(days), position=position, label=label)

    graph.record(
        [
            *(shown("a>x", 10, 1, "old"), shown("a>x", 9, 2, "new"), event("a follow x", ago(8))),
            *(shown("a>late", 10, 2, "old"), event("a follow late", ago(2))),
            *(
                event("b follow x", ago(11)),
                shown("b>x", 10, 1, "old"),
                event("b click x", ago(10, minutes=-1)),
            ),
            *(shown("c>x", 9, 1, "new"), event("x follow c", ago(8)), event("c click y", ago(1))),
        ]
    )
    store(graph, impressions=[{"user": "d", "target": "x", "at": at} for at in (None, ago(200))])
    found = graph.outcomes()
    assert (counts([found.total]), found.total.users) == ([(None, 7, 2, 1)], 4)
    assert counts(found.by_position) == [(1, 3, 1, 0), (2, 2, 0, 1), (None, 2, 1, 0)]
    assert counts(found.by_label) == [("old", 3, 1, 0), ("new", 2, 0, 1), (None, 2, 1, 0)]
    busy = {0: (1, 0, 0), 10: (3, 1, 0), 9: (2, 0, 1), 1: (1, 1, 0)}
    assert counts(found.by_day)[:11] == [(day(n), *busy.get(n, (0, 0, 0))) for n in range(10, -1, -1)]
    assert counts(found.by_label_and_day[1].days)[:2] == [(day(10), 0, 0, 0), (day(9), 2, 0, 1)]
    [gap] = found.comparisons
    assert (gap.label, gap.against, gap.click_rate.value, gap.follow_rate.value) == (
        "new",
        "old",
        -0.333333,
        0.5,
    )
    assert counts([graph.outcomes(label="old").total]) == [(None, 3, 1, 0)]
    assert counts(graph.outcomes(days=5).by_label) == [(None, 2, 1, 0)]
    assert astuple(graph.outcomes(label="unused").total.click_rate) == (None, None, None)
    with pytest.raises(OptionError, match="from 1 to 90"):
        graph.outcomes(days=0)


def one_each(hits, total):
    return confidence_intervals.rate((np.arange(total) < hits).astype(int), np.ones(total, int))


def test_with_one_impression_each_the_interval_is_wilsons():
    for hits, total in ((81, 263), (0, 20), (1, 1), (1, 29)):
        wilson = binomtest(hits, total).proportion_ci(method="wilson")
        assert astuple(one_each(hits, total))[1:] == pytest.approx(wilson, abs=1e-6)
    # 0.8 (0.6918 to 0.8770) less 0.6 (0.4905 to 0.7004):
    # down by hypot(0.1082, 0.1004), up by hypot(0.0770, 0.1095).
    gap = confidence_intervals.difference(one_each(56, 70), one_each(48, 80))
    assert astuple(gap) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)


def test_two_equal_variants_seldom_look_different_though_some_people_click_everything():
    rng = np.random.default_rng(0)

    def variant():
        shown = rng.integers(1, 60, 200)
        return confidence_intervals.rate(rng.binomial(shown, rng.beta(0.3, 2.7, 200)), shown)

    gaps = [confidence_intervals.difference(variant(), variant()) for _ in range(600)]
    assert 0.92 < np.mean([gap.low <= 0 <= gap.high for gap in gaps]) < 0.98


def test_the_command_plots_and_compares(cli, embedded, embedded_db, tmp_path):
    embedded.record(events("a follow b"))
    assert "No impressions" in cli("outcomes", "--db", embedded_db).out
    embedded.record(
        event(f"u{n} shown x", ago(n % 3), position=1, label=label, clicked=n < clicks)
        for label, users, clicks in (("plain", 80, 48), ("$\\bold\x1b[31m$", 70, 56))
        for n in range(users)
    )
    printed = cli("outcomes", "--db", embedded_db, "--plot", tmp_path / "plot.png").out
    assert "+20.0 (+5.2 to +33.4) higher" in printed
    assert "█" in printed and day(2) in printed and "\x1b" not in printed
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads(cli("outcomes", "--db", embedded_db, "--json").out)["total"]["clicks"] == 104
    assert ".svg" in cli("outcomes", "--db", embedded_db, "--plot", tmp_path / "plot.txt", status=1).err


def test_the_manuals_example(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).resolve().parents[2] / "docs" / "site.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    assert "impressions=1, clicks=1, follows=1" in capsys.readouterr().out


def three_boxes(graph):
    """Clicked: 1 of 10 in the most shown box, and 1 of 4 and 3 of 4 in the two variants."""
    graph.record(
        event(f"u{n} shown {label}", ago(days), label=label, clicked=n < clicks)
        for label, users, clicks, days in (("side", 10, 1, 0), ("a", 4, 1, 3), ("b", 4, 3, 0))
        for n in range(users)
    )


def test_the_operator_chooses_the_label_to_compare_with(embedded):
    def gaps(**asked):
        found = embedded.outcomes(**asked).comparisons
        return [(each.label, each.against, each.click_rate.value) for each in found]

    three_boxes(embedded)
    assert gaps() == [("a", "side", 0.15), ("b", "side", 0.65)]
    assert gaps(against="a") == [("side", "a", -0.15), ("b", "a", 0.5)]
    with pytest.raises(OptionError, match=r"`c`.*Choose from: `side`, `a`, `b`"):
        gaps(against="c")
    with pytest.raises(OptionError, match=f"since {day(1)} has the label `a`.*Choose from: `side`, `b`"):
        gaps(against="a", days=2)
    with pytest.raises(OptionError, match="--label leaves nothing to compare"):
        gaps(against="a", label="b")


def test_the_command_compares_with_the_chosen_label(cli, embedded, embedded_db):
    embedded.record(events("a follow b"))
    assert "nor any other label" in cli("outcomes", "--db", embedded_db, "--against", "a", status=1).err
    three_boxes(embedded)
    printed = cli("outcomes", "--db", embedded_db, "--against", "a").out
    assert re.search(r"against a .*\n.*\n *side +-15\.0 .*\n *b +\+50\.0 ", printed)
    assert "`side`, `a`, `b`" in cli("outcomes", "--db", embedded_db, "--against", "c", status=1).err
