"""A graph attached answers as the same graph loaded, and is left as it was."""

import csv
import gzip
import os
import random
import re
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import neo4j
import pytest
from networks import random_network, store, stored, without_follows_across_blocks

import graphrec
from graphrec.errors import NoQueryError
from graphrec.options import SOURCES
from graphrec.store.attached.mapping import read_site
from graphrec.store.attached.site import ENDS, LABELS, PROPERTIES
from graphrec.store.attached.translation import FOLDERS, read_statement, translated
from graphrec.store.statements import render, templates
from graphrec.tables import RELATIONSHIPS

from .sites import NAMES, REVERSED, everything, mapping, put

WAVES = '[interactions]\nwave = { path = "(:Person)-[r:WAVED]->(:Person)", at = "r.t", count = "r.n" }\n'
UNTIDY = """
MATCH (a)-[r:KNOWS|INTO|HOLDS|WROTE|ABOUT|WAVED]->(b) WITH a, r, b ORDER BY elementId(r) SKIP 5
WITH collect([a, r, b]) AS ties UNWIND range(0, size(ties) - 1, 3) AS at
WITH ties[at][0] AS a, ties[at][1] AS r, ties[at][2] AS b
CREATE (a)-[again:$(type(r))]->(b) SET again = properties(r)
SET again.created = r.created + 60
WITH DISTINCT a WHERE a:Person CREATE (a)-[:KNOWS]->(a), (:Person)
"""


@pytest.fixture(scope="module")
def pair(neo4j_server, tmp_path_factory):
    """The same network attached and loaded. The site's has parallel relationships and self-follows."""
    network, rng = random_network(4, size=40, as_backup=True), random.Random(0)
    folder = tmp_path_factory.mktemp("pair")
    for row in network["users"]:
        row["discoverable"] = row["discoverable"] and None  # the site records only an opt-out
    for row in (*network["blocks"], *network["mutes"], *network["dismissals"]):
        row["at"] = None
    spellings = (("#JAZZ", 3.0), ("Jazz", None), ("jazz", 2.0))
    network["user_tags"] += ({"user": network["users"][0]["id"], "tag": t, "weight": w} for t, w in spellings)
    for row in network["follows"]:
        row["since"] = datetime(2019, 1, 1) + timedelta(hours=rng.randrange(8000))
    network["interactions"] = [
        {"user": row["followee"], "target": row["follower"], "kind": "wave", "at": row["since"], "count": 2}
        for row in network["follows"][::4]
    ]
    put(neo4j_server, network)
    neo4j_server.query(UNTIDY)
    before = everything(neo4j_server)
    file = mapping(folder, neo4j_server, REVERSED + NAMES + WAVES)
    with (
        pytest.MonkeyPatch.context() as patch,
        graphrec.connect(file, auth=("neo4j", neo4j_server.password)) as attached,
        graphrec.connect(folder / "loaded") as loaded,
    ):
        patch.setenv("XDG_CACHE_HOME", str(folder))
        store(loaded, **network)
        yield attached, loaded, [row["id"] for row in network["users"]], before


def outcome(verb, *arguments, **options):
    try:
        answer = verb(*arguments, **options)
    except NoQueryError as error:
        return str(error)
    return list(answer) if hasattr(answer, "__iter__") else answer


def test_neo4j_attached_has_the_index_of_the_graph_loaded(pair):
    attached, loaded = (graph.index().snapshot for graph in pair[:2])
    assert attached.terms["tags"][:, [attached.vocabulary["tags"].index("jazz").as_py()]].sum() == 3
    for source in SOURCES:
        assert attached.vocabulary[source] == loaded.vocabulary[source]
        assert (attached.terms[source] != loaded.terms[source]).nnz == 0 < loaded.terms[source].nnz
    assert {name: (ties != loaded.ties[name]).nnz for name, ties in attached.ties.items()} == dict.fromkeys(
        loaded.ties, 0
    )
    assert attached.digest() == loaded.digest()


@pytest.mark.parametrize(
    "options",
    [{}, {"strategy": "fof"}, *({"strategy": "facet", "source": source} for source in SOURCES)],
    ids=str,
)
def test_neo4j_attached_suggests_the_same(pair, options):
    attached, loaded, users, _ = pair
    for user in users[:12]:
        assert outcome(attached.recommend, user, **options) == outcome(loaded.recommend, user, **options)
    assert attached.batch(**options) == loaded.batch(**options)


def test_neo4j_attached_answers_the_other_verbs_the_same(pair):
    attached, loaded, users, _ = pair
    for user, other in zip(users[:5], users[5:], strict=False):
        handle = f"@H{user}"
        for verb, *arguments in (
            ("profile", handle),
            ("similar", user),
            ("why", user, other),
            ("search", "bax"),
        ):
            assert outcome(getattr(attached, verb), *arguments) == outcome(getattr(loaded, verb), *arguments)
    as_spelt = {"tags": 0, "user_tags": loaded.stats()["user_tags"] + 2}  # jazz has three nodes
    assert attached.stats() | {"tags": 0} == loaded.stats() | as_spelt


@pytest.mark.parametrize("split", ["random", pytest.param("date", marks=pytest.mark.slow)])
def test_neo4j_attached_evaluates(pair, split, cli, neo4j_server, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", neo4j_server.password)
    printed = [
        cli("evaluate", "--strategy", "fof", "--split", split, "--db", graph.store.name).out
        for graph in pair[:2]
    ]
    assert "nDCG" in printed[0]
    assert re.findall(r"0\.\d{3}", printed[0])[:3] == re.findall(r"0\.\d{3}", printed[1])[:3]


@pytest.mark.slow
def test_neo4j_attached_exports_and_copies_what_a_load_can_read(pair, tmp_path, neo4j_server, monkeypatch):
    attached, loaded, *_ = pair
    attached.export(tmp_path / "export")
    monkeypatch.setenv("NEO4J_SOURCE_PASSWORD", neo4j_server.password)

    def digest(name, fill):
        with graphrec.connect(tmp_path / name) as graph:
            fill(graph)
            return graph.index_directory.current().snapshot.digest()

    restored = digest("restored", lambda graph: graph.load(tmp_path / "export"))
    assert restored == loaded.index().snapshot.digest()
    network = without_follows_across_blocks(stored(loaded))  # a copy is a load like any other
    copied = digest("copied", lambda graph: graph.load(attached.store.name))
    assert copied == digest("expected", lambda graph: store(graph, **network)) != restored


def read_statements():
    for name in templates():
        if "relationships" in name:
            yield from (f"tables/{table}" for table in RELATIONSHIPS if name.startswith("tables/"))
        elif not name.startswith(("neo4j/", "embedded/", "attached/inspection/", "expiry/", "change_log/")):
            yield name.removeprefix("attached/")
    yield from ("events/shown", "expiry/count_impressions", "expiry/count_event_ids")


def test_no_line_break_matters_on_neo4j(pair):
    def plain(text):
        return " ".join(re.sub(r"//.*", "", text).split())

    for name in read_statements():
        text = plain(render(name, FOLDERS, has_handles=True))
        broken = re.sub(r"'[^']*'| ", lambda found: found[0].strip() or "\n  ", text)
        assert plain(translated(broken, pair[0].store.site)) == plain(translated(text, pair[0].store.site)), (
            name
        )


def test_without_an_index_no_read_scans_once_for_each_id_on_neo4j(pair):
    site = replace(pair[0].store.site, has_id_index=False)
    scanning = {name for name in read_statements() if "UNWIND $ids" in read_statement(name, site)}
    assert scanning == {"tables/event_ids", "tables/forgotten"}  # no site has those


def test_no_read_keeps_a_name_of_graphrecs_own_on_neo4j(pair, monkeypatch):
    ours = {*LABELS, *ENDS, *(name.partition(".")[2] for name in PROPERTIES)}
    monkeypatch.setattr("graphrec.store.attached.site._PLAIN_NAME", re.compile(""))  # quotes the site's names
    site = read_site(pair[0].store.site.file)
    for name in read_statements():
        text = re.sub(r"//.*|`[^`]*`|'[^']*'", "", read_statement(name, site))
        assert set(re.findall(r"[:|]([A-Z]\w+)", text)) <= {"Person", "WAVED"}, name
        maps = r"(?!(?:m|member|entry)\.)" + ("(?!r\\.)" if "_kind" in text else "")
        assert set(re.findall(rf"\b{maps}\w+\.(\w+)", text)) & ours == set(), name


@pytest.mark.slow
def test_neo4j_plans_every_read_under_a_mapping(pair, neo4j_server):
    with neo4j.GraphDatabase.driver(neo4j_server.uri, auth=("neo4j", neo4j_server.password)) as driver:
        for name in read_statements():
            summary = driver.execute_query(f"EXPLAIN {pair[0].store.statement(name)}", routing_="r").summary
            assert summary.query_type == "r", name
            if name in ("live_user", "friends_of_friends", "finalists"):
                assert not re.search(
                    "(AllNodes|NodeByLabel|NodeIndex|Type)Scan", _of_the_site(summary.plan)
                ), name


def _of_the_site(plan):
    """The operators, but for those over what the site lacks or that are never run."""
    details = plan["args"].get("Details", "")
    if ("GraphrecAbsent" in details and not plan.get("children")) or (
        plan["operatorType"].startswith("Limit") and details == "0"
    ):
        return ""
    return " ".join([plan["operatorType"], *map(_of_the_site, plan.get("children", ()))])


def test_the_saved_queries_run_in_the_sites_names_on_neo4j(pair, cli, neo4j_server, monkeypatch):
    attached, _, users, _ = pair
    monkeypatch.setenv("NEO4J_PASSWORD", neo4j_server.password)
    queries = cli("attach", attached.store.name, "--queries").out.split(";\n")[:-1]
    assert len(queries) == 5
    assert max(len(line) for query in queries for line in query.splitlines()) <= 130
    with neo4j.GraphDatabase.driver(neo4j_server.uri, auth=("neo4j", neo4j_server.password)) as driver:
        for user in users[:6]:
            rows = driver.execute_query(queries[2], user=user, routing_="r").records
            scores = {
                each.id: each.score for each in attached.recommend(user, 40, strategy="fof", dormant=True)
            }
            assert rows
            assert {row["id"]: row["friends"] for row in rows}.items() <= scores.items()


def test_neo4j_is_the_same_afterwards(pair, neo4j_server):
    pair[0].recommend(pair[2][0])
    assert everything(neo4j_server) == pair[3]


@pytest.mark.slow
@pytest.mark.skipif("GRAPHREC_DATA" not in os.environ, reason="GRAPHREC_DATA is not set")
def test_olympics_attached_on_neo4j_is_olympics_loaded(neo4j_db, neo4j_server, embedded, cli, tmp_path):
    folder, network = Path(os.environ["GRAPHREC_DATA"], "olympics"), {}
    for table in ("follows", "user_tags", "list_members"):
        with gzip.open(folder / f"{table}.csv.gz", "rt", encoding="utf-8", newline="") as rows:
            network[table] = list(csv.DictReader(rows))
    for row in network["user_tags"]:
        row["weight"] = int(row["weight"])
    users = sorted(
        {row.get(c) for rows in network.values() for row in rows for c in ("user", "follower", "followee")}
        - {None}
    )
    put(neo4j_server, network | {"users": [{"id": user} for user in users]})
    before = everything(neo4j_server)
    kept = ("User ", '"User.id', "FOLLOWS", "Tag", '"Tag.', '"TAGGED', "List", '"List.id', "MEMBER_OF")
    names = "\n".join(line for line in NAMES.splitlines() if line.startswith(kept))
    file = mapping(tmp_path, neo4j_server, f'reversed = ["HOLDS"]\n[names]\nTAGGED = "INTO"\n{names}')
    embedded.load(folder)
    with graphrec.connect(file) as attached:
        assert attached.batch() == embedded.batch()
        for user in users[::20]:
            assert list(attached.recommend(user)) == list(embedded.recommend(user))
    assert everything(neo4j_server) == before
