"""`graphrec evaluate`, and the library's verb, end to end."""

import csv
import json
import os
import re
from dataclasses import replace
from datetime import datetime
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from networks import batches, follows, random_network, store, stored, tagged

import graphrec
from graphrec.errors import OptionError
from graphrec.evaluation.results import LABELS
from graphrec.strategies import baselines


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    """A store with all three sources."""
    folder = tmp_path_factory.mktemp("full") / "store"
    with graphrec.connect(folder) as graph:
        graph.write(batches(random_network(1, 40)))
    return folder


@pytest.fixture
def run(cli, full):
    return lambda *words, **how: cli("evaluate", "--db", full, *words, **how)


def figures(row, *names):
    return pytest.approx([row[name] for name in names], abs=1e-6)


def test_the_thesis_and_fof_protocols_by_hand(embedded):
    # By followers: x (3), y (2), b (1). With k = 2 everyone is shown x and y.
    store(embedded, follows=follows("a>x,b b>x,y c>x,y"))
    [thesis] = embedded.evaluate("popular", protocol="thesis", k=2)
    assert figures(thesis, "users", "precision", "recall", "position", "reach") == [
        3,
        5 / 6,
        5 / 6,
        4 / 3,
        2 / 5,
    ]
    assert thesis["measures"].startswith("recovery of known follows")
    # Only a has a friend of a friend that it does not follow: y, in second place.
    [fof] = embedded.evaluate("popular", protocol="fof", k=2)
    assert figures(fof, "users", "precision", "recall", "map", "ndcg") == [1, 0.5, 1, 0.5, 1 / np.log2(3)]


def test_it_is_repeatable_and_changes_nothing(graph):
    graph.write(batches(random_network(2)))
    before, marker = stored(graph), graph.store.marker()
    first = graph.evaluate(["fof", "facet"], seed=3)
    assert first == graph.evaluate(["fof", "facet"], seed=3) != graph.evaluate(["fof", "facet"], seed=4)
    graph.evaluate(protocol="pairs")
    assert (stored(graph), graph.store.marker()) == (before, marker)


def test_the_default_is_a_leaderboard_on_hidden_follows(run):
    printed = run("--json")
    rows = json.loads(printed.out)
    assert {"auto", "fof", "popular", "random", "pagerank", "salsa", "facet", "ensemble"} <= {
        r["strategy"] for r in rows
    }
    assert [row["ndcg"] for row in rows] == sorted((row["ndcg"] for row in rows), reverse=True)
    assert {(row["protocol"], row["k"]) for row in rows} == {("holdout", 10)}
    assert all(row[f"{m}_low"] <= row[m] <= row[f"{m}_high"] for row in rows for m in LABELS if m in row)
    assert f"{len(rows)} of {len(rows)}: " in printed.err
    assert "2 or more are tested" in printed.err


def test_the_grids_have_84_and_21_strategies(run):
    rows = json.loads(run("--protocol", "thesis", "--grid", "facets", "--grid", "profiles", "--json").out)
    assert len({(r["source"], r["facet"], r["region"]) for r in rows if r["grid"] == "facets"}) == 84
    assert len({(r["source"], r["profile"]) for r in rows if r["grid"] == "profiles"}) == 21
    assert (len(rows), rows[0]["k"]) == (105, 20)
    [alone] = json.loads(run("--protocol", "THESIS", "--facet", "f7", "--source", "lists", "--json").out)
    assert alone["name"] == "facet lists F7 all"
    assert alone | {"grid": "facets", "near_best": None} in [row | {"near_best": None} for row in rows]


def test_a_grid_names_the_sources_that_the_data_lacks(embedded):
    store(embedded, follows=follows("a>b,c b>a,c"))
    with pytest.raises(graphrec.GraphrecError, match="no tags, lists or tweets"):
        embedded.evaluate(grid="facets")
    store(embedded, user_tags=tagged(a="jazz", c="jazz"))
    rows = embedded.evaluate(grid="profiles", protocol="thesis")
    assert len(rows) == 7
    assert "The store has no lists or tweets, so --grid profiles runs 7 of its 21 strategies." in rows.notes


def test_the_table_and_the_csv_hold_the_same_figures(run, tmp_path):
    printed = run(
        "--protocol", "thesis", "--strategy", "fof", "--strategy", "popular", "--out", tmp_path / "f.csv"
    )
    assert "measures recovery of known follows" in printed.out
    rows = list(csv.DictReader((tmp_path / "f.csv").read_text().splitlines()))
    assert {row["name"] for row in rows} == {"fof", "popular"}
    for row in rows:
        assert re.search(rf"^{row['name']}[ *]+{float(row['precision']):.3f} ", printed.out, re.MULTILINE)
    assert "gamma = 0.8" in run("--protocol", "pairs").out


def test_the_ablation_says_what_each_kind_of_data_adds(embedded, embedded_db, cli, tmp_path):
    # Each of forty people follows x, and later the one account that they had replied to.
    old = [{"follower": f"u{n}", "followee": "x", "since": datetime(2020, 1, 1)} for n in range(40)]
    new = [{"follower": f"u{n}", "followee": f"v{n}", "since": datetime(2021, 1, 1)} for n in range(40)]
    replies = [{"user": f"u{n}", "target": f"v{n}", "at": datetime(2019, 1, 1)} for n in range(0, 40, 2)]
    store(embedded, follows=old + new, interactions=replies, user_tags=tagged(x="jazz"))
    rows = embedded.evaluate(ablation=True)
    assert {row["without"]: row["adds"] for row in rows} == {
        None: None,
        "tags": 0,
        "interactions": 0.5,
    }
    printed = cli("evaluate", "--ablation", "--db", embedded_db, "--report", tmp_path / "report.html")
    assert re.search(r"^interactions +\+0\.500 +\+0\.3", printed.out, re.M)
    assert ">interactions</th><td>+0.500<" in (tmp_path / "report.html").read_text("utf-8")


def test_a_function_is_a_strategy(full):
    def mine(request):
        return baselines.fof(request)

    def repeating(request):
        return baselines.popular(request).take(np.zeros((1, 3), int))

    def ignoring_exclusions(request):
        return baselines.popular(
            replace(request, exclusions=replace(request.exclusions, hidden=~request.exclusions.hidden))
        )

    with graphrec.connect(full) as graph:
        own, fof = graph.evaluate([mine, "fof"])
        assert own == fof | {"name": "mine", "strategy": "mine"}
        for wrong in (repeating, ignoring_exclusions, lambda request: []):
            with pytest.raises(OptionError, match=wrong.__name__):
                graph.evaluate(wrong)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("src", "href"))]

    def handle_data(self, data):
        self.text += data


def test_the_report_is_whole_and_self_contained_and_names_stay_text(full, tmp_path):
    def odd(request):
        return baselines.fof(request)

    odd.__name__ = r"<script>$\oops$</script>"
    with graphrec.connect(full) as graph:
        rows = graph.evaluate(odd, grid="profiles", source="tags", report=tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    assert len(rows) == 8
    assert page.tags.count("svg") == 6 and "script" not in page.tags and odd.__name__ in page.text
    assert all(link.startswith("#") for link in page.links)
    assert "facet tags F6 tertiary" in page.text and "popularity+activity" in page.text


def test_a_report_of_the_pairs_protocol_on_follows_alone(embedded, tmp_path):
    store(embedded, follows=random_network(3)["follows"])
    embedded.evaluate(protocol="pairs", alpha=0, report=tmp_path / "report.html")
    text = Page(tmp_path / "report.html").text
    assert "adamic-adar" in text and "Facets need tags" in text and "at alpha 0," in text


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--protocol best", "no choice for --protocol"),
        ("--strategy fof --strategy magic", "`magic` is no choice"),
        ("--grid all", "no choice for --grid"),
        ("--sample -1", "--sample must be"),
        ("--seed -1", "--seed must be"),
        ("-k 0", "k must be"),
        ("--after 03/04/2024", "is not a date"),
        ("--after 2024-01-01 --split random", "--after is the date of --split date"),
        ("--split date", "No follow has a date"),
        ("--protocol thesis --newcomers", "need --protocol holdout"),
        ("--protocol pairs --strategy fof", "Leave out --strategy"),
        ("--protocol pairs --by team", "Leave out --by"),
        ("--protocol pairs --per-user u.csv", "Leave out --per-user"),
        ("--protocol thesis --split random", "need --protocol holdout"),
        ("--strategy fof --niche", "--niche has no effect on these strategies"),
        ("--grid facets --facet F1", "--facet has no effect on these strategies"),
        ("--ablation --source tags", "Leave out --source"),
        ("--by team", "No account has the attribute `team`"),
        ("--where team=a", "No account has the attribute `team`"),
        ("--rules no-such.toml", "Cannot read no-such.toml"),
        ("--per-group g.csv", "--by"),
        ("--out a.csv --per-user a.csv", "a file of their own"),
        ("--out figures.doc", "Cannot tell the format"),
        ("--report page.pdf", ".html"),
        ("--report no/such/folder/page.html", "Cannot write"),
    ],
)
def test_a_bad_request_fails_before_the_work(run, words, cause):
    printed = run(*words.split(), status=1)
    assert cause in printed.err and "Evaluating" not in printed.err


def test_a_store_with_nothing_to_test_says_so(embedded):
    store(embedded, users=[{"id": "a"}])
    for protocol in ("holdout", "thesis", "fof", "pairs"):
        with pytest.raises(graphrec.GraphrecError, match="Load more follows"):
            embedded.evaluate(protocol=protocol)


@pytest.mark.slow
@pytest.mark.skipif(not os.environ.get("GRAPHREC_DATA"), reason="GRAPHREC_DATA is not set")
def test_ego_twitter_lands_near_an_independent_implementation(embedded):
    embedded.load(Path(os.environ["GRAPHREC_DATA"], "ego-twitter"))
    for facet, region, precision, coverage in (("F4", "all", 0.36, 0.99), ("F1", "core", 0.10, 0.64)):
        [row] = embedded.evaluate(protocol="thesis", source="tags", facet=facet, region=region)
        assert row["precision"] == pytest.approx(precision, abs=0.03)
        assert row["coverage"] == pytest.approx(coverage, abs=0.05)
    hidden = {row["strategy"]: row["ndcg"] for row in embedded.evaluate(["fof", "facet"])}
    assert hidden == pytest.approx({"fof": 0.445, "facet": 0.217}, abs=0.03)
