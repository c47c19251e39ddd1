"""Setting a site's rules, keeping them, and what they do to stored suggestions."""

import json
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import pytest
from networks import batches, follows, ids, pairs, store
from web.serving import get, served

import graphrec
from graphrec.attributes import as_cell
from graphrec.errors import InputError, OptionError, StoreError
from graphrec.progress import Progress
from graphrec.tables import utc_now

SAME = {"same": ["workspace"]}
NEVER = {"never": [{"user": {"minor": "false"}, "account": {"minor": "true"}}]}
TEXT = """\
same = ["workspace"]

[[never]]
user = { minor = "false" }
account = { minor = "true" }

[[boost]]
account = { joined_within_days = 30 }
factor = 2
"""


def person(id, workspace="w1", minor="false"):
    return {"id": id, "attributes": as_cell({"workspace": workspace, "minor": minor})}


def offers(*triples):
    """Each a user, an account, and the friends whom the reason names."""
    return [{"user": a, "suggestion": b, "rank": 1, "via": list(via)} for a, b, *via in triples]


def fill(graph, **more):
    """a follows b, who follows c, k (a minor), n (of whom nothing is known) and x (of another workspace)."""
    users = [*map(person, "abcd"), person("k", minor="true"), person("x", "w2"), {"id": "n"}]
    store(graph, users=users, follows=follows("a>b,x b>c,k,n,x x>d"), **more)


def suggested(graph, user="a"):
    return sorted(ids(graph.recommend(user, strategy="fof")))


class Listener(Progress):
    """Keeps the notices, and does something just before a load writes."""

    def __init__(self, before_writing=None):
        self.notices, self._acts = [], [before_writing] if before_writing else []

    def notice(self, text):
        self.notices.append(text)

    @contextmanager
    def step(self, label, total=None):
        if label == "Writing" and self._acts:
            self._acts.pop()()
        yield lambda units: None


def edit(graph, row):
    graph.record([{"type": "user", "user": row["id"], "attributes": json.loads(row["attributes"])}])


def test_the_command_sets_prints_and_clears(graph, db, cli, tmp_path):
    fill(graph, suggested=offers("ac", "ak", "an"))
    store(graph, users=[{"id": "c", "created_at": utc_now() - timedelta(days=3)}])
    (file := tmp_path / "rules.toml").write_text(TEXT)
    assert cli("rules", file, "--db", db).out.splitlines() == [
        "The rules are set.",
        "same: 2 groups. 1 of 7 accounts lack a value, and so see nobody and are seen by nobody.",
        "never 1: hides 2 of 7 accounts from 6. An unknown value counts as a match for 1.",
        "boost 1: applies to 1 of 7 accounts.",
        "Stored suggestions withdrawn: 2. `graphrec batch --write` fills the gaps.",
    ]
    assert cli("rules", "--db", db).out == TEXT
    assert json.loads(cli("rules", "--json", "--db", db).out) == graph.rules()
    assert json.loads(cli("rules", file, "--json", "--db", db).out)["boosted"] == [1]
    assert "not both" in cli("rules", file, "--clear", "--db", db, status=1).err
    file.write_text("")
    assert "holds no rule" in cli("rules", file, "--db", db, status=1).err
    assert cli("rules", "--db", db).out == TEXT
    cli("rules", "--clear", "--db", db)
    assert (cli("rules", "--db", db).out, graph.rules()) == ("# No rules are set.\n", {})


def test_a_mistyped_db_makes_no_store(embedded, embedded_db):
    for act in (lambda: embedded.set_rules(SAME), lambda: embedded.set_rules(None), embedded.rules):
        with pytest.raises(StoreError, match="Nothing is stored"):
            act()
    assert not Path(embedded_db).exists()


def test_a_slip_changes_nothing(embedded):
    fill(embedded)
    embedded.set_rules(SAME)
    for rules, cause in (
        ({"same": ["workspce"]}, "`workspce`. Did you mean `workspace`"),
        ({"never": [{"account": {"minor": "ture"}}]}, "Write true or false"),
        ({"never": [{"account": {"workspace": "W2"}}]}, "as the accounts have it: `w2`"),
        ({"never": [{"usr": {"minor": False}, "account": {"minor": True}}]}, "Did you mean `user`"),
    ):
        with pytest.raises(OptionError, match=cause):
            embedded.set_rules(rules)
    assert embedded.rules() == SAME


def test_a_rule_without_a_user_holds_for_everyone(embedded):
    fill(embedded)
    embedded.set_rules({"never": [{"account": {"minor": True}}]})
    assert suggested(embedded) == ["c", "d"]


def test_rules_that_apply_to_nobody_and_a_cap_out_of_reach_get_a_notice(embedded):
    fill(embedded)
    embedded.progress = heard = Listener()
    boosts = [{"account": {"workspace": "w22", "joined_within_days": 9}, "factor": 2}]
    assert embedded.set_rules({"boost": boosts, "max_share": 0.01}).boosted == [0]
    assert heard.notices[:2] == [
        "No account has `workspace` = `w22`, which [[boost]] number 1 names. Did you mean `w2`?",
        "No account has a `created_at`, so `joined_within_days` applies to nobody.",
    ]
    assert sum("max_share = 0.01 cannot be met" in each for each in heard.notices) == 1


def test_a_running_server_obeys_rules_that_another_client_sets(graph, db):
    fill(graph)
    with served(graph) as api, graphrec.connect(db) as other:
        for rules, expected in ((None, "cdkn"), (NEVER, "cd"), (None, "cdkn")):
            other.set_rules(rules)
            rows = get(api, "suggestions", user="a", strategy="fof")
            assert sorted(row["id"] for row in rows) == list(expected)


def test_they_outlast_loads_syncs_and_forgetting(graph):
    fill(graph)
    graph.set_rules(SAME | NEVER)
    store(graph, follows=follows("c>d"))
    graph.write(batches({"follows": follows("a>b b>c,k,x")}), sync=True, yes=True)
    graph.forget("d")
    assert (graph.rules(), suggested(graph)) == (SAME | NEVER, ["c"])


def test_rules_that_are_set_during_a_load_stay_and_hold_for_its_rows(graph, db):
    fill(graph, suggested=offers("ac", "ad"))
    with graphrec.connect(db) as other:
        graph.progress = Listener(lambda: other.set_rules(SAME))
        store(graph, users=[person("c", "w2")])
    assert (graph.rules(), pairs(graph, "suggested")) == (SAME, [("a", "d")])


@pytest.mark.parametrize("format", ["parquet", "jsonl"])
def test_an_export_brings_them_to_an_empty_store(graph, tmp_path, format):
    with graphrec.connect(tmp_path / "origin") as origin:
        fill(origin)
        origin.set_rules(SAME | NEVER)
        origin.export(folder := tmp_path / "export", format)
        graph.load(folder, dry_run=True)
        assert graph.store.marker() is None
        graph.load(*(folder.iterdir() if format == "jsonl" else [folder]))  # as by a shell's `*`
        assert (graph.rules(), suggested(graph)) == (SAME | NEVER, ["c", "d"])
        assert (folder / "_rules.toml").stat().st_mode & 0o77 == 0
        origin.set_rules(None)
        origin.export(folder, format)
        assert not (folder / "_rules.toml").exists()


def test_a_load_in_steps_has_them_before_any_row_on_neo4j(embedded, neo4j_db, tmp_path, monkeypatch):
    fill(embedded)
    embedded.set_rules(SAME)
    embedded.export(tmp_path / "export")
    monkeypatch.setattr("graphrec.store.neo4j_store.ROWS_PER_TRANSACTION", 3)
    seen = []

    class Watcher(Progress):
        @contextmanager
        def step(self, label, total=None):
            yield lambda units: label == "Writing" and seen.append(graph.rules())

    with graphrec.connect(neo4j_db, progress=Watcher()) as graph:
        graph.load(tmp_path / "export")
    assert len(seen) > 3
    assert seen == [SAME] * len(seen)


def test_a_store_keeps_its_own_rules_and_holds_loaded_suggestions_to_them(graph, tmp_path):
    with graphrec.connect(tmp_path / "origin") as origin:
        fill(origin, suggested=offers("ac", "ak"))
        origin.export(tmp_path / "without")
        origin.set_rules(SAME)
        origin.export(tmp_path / "other")
    fill(graph, suggested=offers("cx"))
    graph.progress = heard = Listener()
    graph.load(tmp_path / "other" / "follows.parquet")
    assert graph.rules() == {}
    graph.load(tmp_path / "other" / "users.parquet")
    assert (graph.rules(), pairs(graph, "suggested")) == (SAME, [])
    assert sum("takes them on" in each for each in heard.notices) == 1
    graph.set_rules(NEVER)
    for export in ("without", "other"):
        graph.load(tmp_path / export, sync=True, yes=True)
        assert (graph.rules(), pairs(graph, "suggested")) == (NEVER, [("a", "c")])
    assert sum("keeps its own" in each for each in heard.notices) == 1


def test_an_export_with_damaged_rules_is_not_loaded(embedded, tmp_path):
    fill(embedded)
    embedded.export(tmp_path / "export")
    (tmp_path / "export" / "_rules.toml").write_text("")
    with graphrec.connect(tmp_path / "restored") as restored:
        with pytest.raises(InputError, match="holds no rule"):
            restored.load(tmp_path / "export")
        assert restored.store.marker() is None


def test_new_rules_withdraw_what_they_bar(graph, monkeypatch):
    monkeypatch.setattr("graphrec.store.stale_suggestions.ROWS_PER_DELETION", 2)
    fill(graph, suggested=offers("acb", "adx", "akb", "anb", "ka", "nc", "xa"))
    assert graph.set_rules(NEVER).withdrawn == 2
    assert pairs(graph, "suggested") == [("a", "c"), ("a", "d"), ("k", "a"), ("n", "c"), ("x", "a")]
    assert graph.set_rules(SAME).withdrawn == 3
    assert pairs(graph, "suggested") == [("a", "c"), ("k", "a")]


@pytest.mark.parametrize(
    "change", [edit, lambda graph, row: store(graph, users=[row])], ids=["event", "load"]
)
def test_a_changed_attribute_withdraws_what_it_bars(graph, change):
    fill(graph, suggested=offers("acb", "ad", "bd", "ca", "db", "kb"))
    change(graph, person("c", "w2"))
    assert len(pairs(graph, "suggested")) == 6  # there are no rules yet
    change(graph, person("c"))
    graph.set_rules(SAME | NEVER)
    change(graph, person("b", minor="true"))  # no longer shown or named to adults
    assert pairs(graph, "suggested") == [("a", "d"), ("b", "d"), ("c", "a"), ("k", "b")]
    change(graph, person("a", "w2"))
    assert pairs(graph, "suggested") == [("b", "d"), ("k", "b")]


def test_accounts_that_move_together_keep_their_suggestions(graph):
    fill(graph, suggested=offers("acb", "ad"))
    graph.set_rules(SAME)
    store(graph, users=[person(each, "w3") for each in "abc"])
    assert pairs(graph, "suggested") == [("a", "c")]


@pytest.mark.parametrize("moment", ["computing", "writing"])
def test_batch_stores_only_what_the_rules_allow_by_then(graph, db, moment):
    fill(graph, suggested=offers("ad"))  # its new reason names x
    with graphrec.connect(db) as other:
        blocks = graph.blocks(["a"], strategy="fof", write=True)
        assert sorted(next(blocks)["suggestion"].to_pylist()) == ["c", "d", "k", "n"]
        if moment == "computing":
            other.set_rules(SAME)
        else:
            graph.progress = Listener(lambda: other.set_rules(SAME))
        list(blocks)
    rows = graph.store.rows("suggested").to_pylist()
    assert sorted(row["suggestion"] for row in rows if row["via"]) == ["c", "k"]


def test_undo_restores_no_suggestion_that_is_barred_by_now(graph):
    fill(graph, suggested=offers("acb", "akb"))
    tokens = [graph.feedback("dismiss", "a", other).undo for other in "ck"]
    graph.set_rules(NEVER)
    assert all(map(graph.undo, tokens))
    assert pairs(graph, "suggested") == [("a", "c")]
