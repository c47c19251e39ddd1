"""Stores that are newer, somebody else's or out of reach."""

import socket
from pathlib import Path

import ladybug
import pytest
from networks import batches, follows, random_network, store
from processes import Command

import graphrec
from graphrec.errors import StoreError
from graphrec.store import checksum
from graphrec.store.embedded import GRAPH_FILE

NEWER = "MATCH (m:Graphrec) SET m.format = 4"
EVERYTHING = (
    "MATCH (n) RETURN labels(n), n, [(n)-[r]->(m) | [type(r), properties(r), m]] ORDER BY elementId(n)"
)


def assert_refused(db, tmp_path, cause):
    with graphrec.connect(db) as graph:
        for verb in (
            graph.stats,
            graph.index,
            lambda: store(graph, follows=follows("x>y")),
            lambda: graph.recommend("a"),
            lambda: graph.batch(write=True),
            lambda: graph.forget("a"),
            lambda: graph.export(tmp_path / "export"),
        ):
            with pytest.raises(StoreError, match=cause):
                verb()


@pytest.mark.parametrize("newer", ["graphrec", "engine"])
def test_a_newer_embedded_store_is_refused_untouched(embedded, embedded_db, tmp_path, newer):
    store(embedded, follows=follows("a>b"))
    file = Path(embedded_db, GRAPH_FILE)
    checksum.remove(file)
    if newer == "graphrec":
        with ladybug.Database(file) as database, ladybug.Connection(database) as connection:
            connection.execute(NEWER)
    else:
        with file.open("r+b") as header:
            header.seek(len(b"LBUG"))
            header.write((ladybug.Database.get_storage_version() + 50).to_bytes(8, "little"))
    checksum.append(file)
    before = file.read_bytes()
    assert_refused(embedded_db, tmp_path, "Upgrade graphrec")
    assert file.read_bytes() == before


def test_a_newer_neo4j_store_is_refused_untouched(neo4j_db, neo4j_server, tmp_path):
    with graphrec.connect(neo4j_db) as graph:
        store(graph, follows=follows("a>b"))
    neo4j_server.query(NEWER)
    before = neo4j_server.query(EVERYTHING)
    assert_refused(neo4j_db, tmp_path, "format 4.*Upgrade graphrec")
    assert neo4j_server.query(EVERYTHING) == before


def test_somebody_elses_users_are_refused_untouched(neo4j_db, neo4j_server, tmp_path):
    neo4j_server.query("CREATE (:User {id: 'a'})-[:FOLLOWS]->(:User {name: 'theirs'})")
    before = neo4j_server.query(EVERYTHING), neo4j_server.query("SHOW CONSTRAINTS")
    assert_refused(neo4j_db, tmp_path, "User nodes that graphrec did not write.*mapping")
    assert (neo4j_server.query(EVERYTHING), neo4j_server.query("SHOW CONSTRAINTS")) == before


def test_other_nodes_in_the_database_are_never_changed(neo4j_db, neo4j_server):
    network = random_network(5)
    user = network["users"][0]["id"]
    neo4j_server.query(
        f"CREATE (p:Person {{id: '{user}'}})-[:FOLLOWS {{since: 1}}]->(q:Person {{id: 'x'}}), "
        "(p)-[:SUGGESTED]->(q), (p)-[:POSTS]->(:Post {id: '1'})-[:TAGS]->(:Topic {name: 'bax'}), "
        "(:Lonely), ()"
    )
    before = neo4j_server.query(EVERYTHING)
    with graphrec.connect(neo4j_db) as graph:
        store(graph, **network)
        assert graph.stats()["follows"] == len(network["follows"])
        graph.batch(write=True, strategy="fof")
        graph.forget(user)
        graph.write(batches({table: [] for table in network if table != "dismissals"}), sync=True, yes=True)
        assert graph.stats()["users"] == 0
    neo4j_server.query("MATCH (n:Graphrec|GraphrecLock|Forgotten) DELETE n")
    neo4j_server.query("MATCH (n:User {departed: true}) DETACH DELETE n")
    assert neo4j_server.query(EVERYTHING) == before


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_an_unreachable_server_gets_one_line(scheme):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        command = Command("stats", "--db", f"{scheme}://127.0.0.1:{silent.getsockname()[1]}")
        assert "Cannot reach Neo4j" in command.error()
    assert command.printed.count("\n") == 1


def test_a_wrong_password_gets_one_line(neo4j_db, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-password")
    command = Command("stats", "--db", neo4j_db)
    assert "Set NEO4J_USERNAME and NEO4J_PASSWORD" in command.error()
    assert command.printed.count("\n") == 1
    assert "not-the-password" not in command.printed


def test_a_password_in_the_address_is_not_repeated(cli):
    assert "sec/ret" not in cli("stats", "--db", "bolt://neo4j:sec/ret@127.0.0.1", status=1).err
