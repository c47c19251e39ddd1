"""Exposure, groups, rules and provenance in `evaluate`."""

import csv
import json
from dataclasses import fields
from datetime import datetime
from importlib.metadata import version
from math import log2

import numpy as np
import pandas as pd
import pytest
from networks import batches, follows, random_network, store, stored
from scipy import stats
from snapshots import day, quick_training  # noqa: F401

import graphrec
from graphrec.attributes import as_cell
from graphrec.errors import OptionError
from graphrec.evaluation.options import EvaluationOptions
from graphrec.options import Options

SAME = {"same": ["team"]}
CUT = datetime(2020, 6, 1)
SECOND = 1 / log2(3)


def teams(**members):
    return [
        {"id": user, "attributes": as_cell({"team": team})}
        for team, users in members.items()
        for user in users.split()
    ]


def dated(before, after):
    early, late = ({"since": datetime(year, 1, 1)} for year in (2020, 2021))
    return [row | early for row in follows(before)] + [row | late for row in follows(after)]


def close(row, **expected):
    assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-6)


@pytest.fixture
def small(embedded):
    """At k = 2 `popular` shows x and y to a, b and c. They go on to follow x, y and y. n has no team."""
    users = teams(red="a b x p", blue="c y")
    store(embedded, users=users, follows=dated("a>n b>n c>n n>x,y p>x,y y>x", "a>x b>y c>y"))
    return embedded


@pytest.fixture
def larger(embedded):
    network = random_network(5, 60, guarded=False, follows_each=8)
    for number, user in enumerate(network["users"]):
        user["attributes"] = as_cell({"team": "abc"[number % 3]})
    network["follows"] = [row | {"since": day(n * 37 % 480)} for n, row in enumerate(network["follows"])]
    embedded.write(batches(network))
    return embedded


def test_exposure_beside_that_of_the_follows_by_hand(small):
    [row] = small.evaluate("popular", after=CUT, k=2, by="team")
    # Of seven accounts x and y get 3 each. The follows go to n (3), y (2) and x (1).
    close(row, users=3, gini=5 / 7, reach=2 / 7, top_share=1, within_share=3 / 6)
    close(row, follows_gini=2 / 3, follows_reach=3 / 7, follows_top_share=1, follows_within_share=2 / 6)
    close(row, small_followers=4, small_share=1)  # n, x and y have 3, 4 and 4 followers, and the rest none


def test_small_accounts_have_at_most_the_median_of_followers(embedded):
    # a, b, c and d have 3, 2, 1 and 1 followers. At k = 3 everyone is shown the three others.
    store(embedded, follows=follows("a>b,c b>a c>a,d d>a,b"))
    [row] = embedded.evaluate("popular", protocol="thesis", k=3)
    close(row, small_followers=1, small_share=6 / 12, follows_small_share=2 / 7, gini=0)


def test_the_follows_are_as_many_as_the_suggestions_and_of_the_same_users(embedded):
    store(
        embedded,
        follows=[{"follower": f"u{u}", "followee": f"v{u}-{v}"} for u in range(5) for v in range(19)],
    )
    [row] = embedded.evaluate("random", sample=2, k=4)
    close(row, users=2, follows_reach=8 / 100, follows_gini=92 / 100)


def test_groups_by_hand(small):
    red, blue, none = small.evaluate("popular", after=CUT, k=2, by="team").per_group.to_pylist()
    assert [each["group"] for each in (red, blue, none)] == ["red", "blue", None]
    close(red, accounts=4, accounts_share=4 / 7, users=2, ndcg=(1 + SECOND) / 2, precision=0.5)
    close(red, received_share=0.5, within_share=0.5, follows_received_share=1 / 6, follows_within_share=1 / 4)
    close(blue, users=1, ndcg=SECOND, ndcg_low=None, follows_received_share=2 / 6, follows_within_share=0.5)
    close(
        none, accounts=1, users=0, ndcg=None, received_share=0, follows_received_share=0.5, within_share=None
    )


def test_each_users_scores_give_the_means_and_the_groups_intervals(larger):
    result = larger.evaluate(["fof", "random"], by="team", split="random")
    users = result.per_user.to_pandas()
    for row in result:
        assert users[users.name == row["name"]].ndcg.mean() == pytest.approx(row["ndcg"], abs=1e-5)
    for cell in result.per_group.to_pylist():
        scores = users[(users.name == cell["name"]) & (users.group == cell["group"])].ndcg
        expected = np.clip(stats.ttest_1samp(scores, 0).confidence_interval(), 0, 1)
        assert [cell["ndcg_low"], cell["ndcg_high"]] == pytest.approx(list(expected), abs=1e-5)


def test_a_replay_names_each_user_and_moment(small):
    rows = small.evaluate("popular", protocol="next", after=CUT, by="team").per_user.to_pylist()
    expected = [("a", "red"), ("b", "red"), ("c", "blue")]
    assert [(row["user"], row["group"]) for row in rows] == expected
    assert {row["at"] for row in rows} == {datetime(2021, 1, 1)}


@pytest.mark.parametrize(
    "asked",
    [
        {"split": "random"},
        {"split": "random", "newcomers": True},
        {"split": "date"},
        {"split": "date", "ablation": True},
        {"protocol": "next", "sample": 20},
        {"protocol": "thesis"},
        {"protocol": "fof"},
    ],
    ids=str,
)
def test_every_protocol_obeys_the_stores_rules(larger, asked):
    larger.set_rules(SAME)
    result = larger.evaluate(["auto", "random"], by="team", k=30, **asked)
    assert {(row["within_share"], row["rules"]) for row in result} == {(1, json.dumps(SAME))}
    # A whole team fits in the list, so only a target in another team could be missed.
    assert [row["recall"] for row in result if row["name"] == "random"] == [1]
    assert "under the store's rules" in result.caption


def test_a_follow_that_new_rules_bar_is_lost_and_nothing_is_set(small):
    before = stored(small), small.store.marker()
    result = small.evaluate("popular", after=CUT, k=2, rules=SAME)
    [(now, new)] = result.rule_pairs
    # a and c find theirs first, and b may no longer see y.
    close(now, users=3, ndcg=(1 + 2 * SECOND) / 3, ndcg_change=None)
    close(new, users=3, ndcg=2 / 3, ndcg_change=(1 - 2 * SECOND) / 3, gini_change=new["gini"] - now["gini"])
    assert -SECOND - 1e-6 <= new["ndcg_change_low"] < new["ndcg_change"] < new["ndcg_change_high"]
    assert (now["rules"], new["rules"], new["name"]) == ("{}", json.dumps(SAME), "popular (new rules)")
    assert any("The new rules bar 33.3%" in note for note in result.notes)
    assert (stored(small), small.store.marker()) == before and small.rules() == {}


def test_looser_rules_gain_the_follows_that_those_in_force_bar(small):
    small.set_rules(SAME)
    close(small.evaluate("popular", after=CUT, k=2)[0], users=2, ndcg=1)
    [(now, new)] = small.evaluate("popular", after=CUT, k=2, rules={}).rule_pairs
    close(now, users=3, ndcg=2 / 3)
    close(new, ndcg=(1 + 2 * SECOND) / 3)


def test_the_difference_is_paired(larger):
    larger.set_rules(SAME)
    result = larger.evaluate("fof", rules=SAME)
    close(result.rule_pairs[0][1], ndcg_change_low=0, ndcg_change_high=0, gini_change_low=0)
    assert "The new rules are those in force, so nothing changes." in result.notes


def test_it_says_when_a_cap_cannot_be_met_and_from_when_ages_count(larger):
    met = larger.evaluate("popular", rules={"max_share": 0.4})
    assert [row["cap_met"] for row in met.rule_pairs[0]] == [None, True]
    assert met.rule_pairs[0][1]["gini_change_high"] < 0 and "cannot be met" not in str(met.notes)
    young = {"account": {"joined_within_days": 30}, "factor": 2}
    notes = str(larger.evaluate("popular", rules={"max_share": 0.02, "boost": [young]}).notes)
    assert "max_share = 0.02 of the new rules cannot be met by popular" in notes
    assert "counts back from today" in notes


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"rules": {"same": ["teem"]}}, "Did you mean `team`"),
        ({"by": "teem"}, "Did you mean `team`"),
        ({"by": ["team"]}, "one attribute"),
        ({"offset": 5}, "Leave out --offset"),
        ({"rules": SAME, "ablation": True}, "one after the other"),
        ({"rules": SAME, "protocol": "pairs"}, "Leave out --rules"),
        ({"new_rules": SAME}, "no option `new_rules`"),
    ],
)
def test_what_cannot_act_is_refused(small, asked, cause):
    with pytest.raises(OptionError, match=cause):
        small.evaluate(**asked)


def test_where_and_only_narrow_the_suggestions_and_the_targets(small):
    store(small, users=[{"id": "y", "handle": "yara"}])
    for asked in ({"where": {"team": "blue"}}, {"only": ["c", "@yara"]}):
        [row] = small.evaluate("popular", after=CUT, k=1, **asked)
        close(row, users=2, ndcg=1, reach=0.5)


def test_values_stay_text_and_many_groups_stay_short(embedded, embedded_db, cli, tmp_path):
    odd = ["=1+1", r"$\oops$", "<script>", "[red]\x1b[2J", "日本" * 200]
    network = random_network(5, 60, guarded=False)
    for number, user in enumerate(network["users"][1:]):
        user["attributes"] = as_cell({"team": odd[number % 5] if number < 15 else f"t{number}"})
    store(embedded, users=network["users"], follows=network["follows"])
    page, users, groups, rules = (tmp_path / name for name in ("r.html", "u.csv", "g.csv", "rules.toml"))
    rules.write_text("max_share = 0.5")
    asked = ("evaluate", "--db", embedded_db, "--strategy", "fof", "--by", "team")
    out = cli(*asked, "--rules", rules, "--report", page, "--per-user", users, "--per-group", groups).out
    assert "team = [red] [2J:" in out and "\x1b" not in out and "team = (no value)" in out
    assert "9 of 50 groups" in out and "What the new rules would change" in out
    html = page.read_text("utf-8")
    assert "<script" not in html and "\x1b" not in html and "21 of 50 groups" in html
    assert r">$\oops$ (" in html and html.count("<svg") == 8
    for file in (users, groups):
        assert "'=1+1" in {row["group"] for row in csv.DictReader(file.read_text("utf-8").splitlines())}
    [row] = json.loads(cli(*asked, "--json").out)
    assert len(row["groups"]) == 50 and set(odd) < {cell["group"] for cell in row["groups"]}


def test_a_strategy_that_suggests_nobody_has_no_exposure(small, tmp_path):
    def nobody(network, user):
        return {}

    rows = small.evaluate(nobody, after=CUT, by="team", rules=SAME, report=tmp_path / "report.html")
    close(rows[0], gini=None, reach=0, small_share=None, within_share=None)


def test_each_row_carries_its_options(larger, tmp_path):
    out, report = tmp_path / "rows.parquet", tmp_path / "report.html"
    result = larger.evaluate(
        ["auto", "fof"], niche=True, where={"team": "a"}, alpha=0, out=out, report=report
    )
    frame = pd.DataFrame(result).set_index("name")
    assert {field.name for kind in (Options, EvaluationOptions) for field in fields(kind)} <= set(frame)
    assert frame.niche.to_dict() == {"auto": True, "fof": False}
    assert "--niche is an option of auto, so the other strategies run without it." in result.notes
    assert set(frame["where"]) == {'{"team": ["a"]}'} and set(frame.horizon) == {"long"}
    assert list(pd.read_parquet(out)) == list(result[0])
    html = report.read_text("utf-8")
    assert result[0]["data_hash"] in html and "<dt>niche</dt><dd>True</dd>" in html


def test_the_hash_is_that_of_the_data_in_any_store(graph, tmp_path):
    def data_hash(of, **asked):
        return of.evaluate(**asked or {"strategy": "fof"})[0]["data_hash"]

    network = random_network(4)
    graph.write(batches(network))
    with graphrec.connect(tmp_path / "other") as other:
        other.write(batches({table: rows[::-1] for table, rows in network.items()}))
        hashes = [data_hash(other, protocol="pairs")]
        assert data_hash(graph) == hashes[0]
        for change in ({"follows": follows("u1>new")}, {"users": teams(red="u1")}):
            store(other, **change)
            hashes.append(data_hash(other))
    assert len(set(hashes)) == 3


def test_the_version_is_the_packages(cli, small):
    assert cli("--version").out == f"graphrec {version('graphrec')}\n"
    assert graphrec.__version__ == small.evaluate("fof")[0]["version"] == version("graphrec")
