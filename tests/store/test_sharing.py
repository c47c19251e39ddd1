"""A Neo4j database in which another application has nodes with graphrec's labels."""

import pytest
from networks import batches, follows, ids, store, stored
from processes import Midway

import graphrec
from graphrec.errors import UnknownUserError

THEIRS = "MATCH (n {theirs: true}) RETURN labels(n), properties(n) ORDER BY n.id, n.name"
NETWORK = {
    "users": [{"id": "c", "handle": "cy", "bio": "#quokkas", "discoverable": True}],
    "follows": follows("a>b b>c"),
    "tweets": [{"id": "1", "author": "c", "text": "#quokkas piano"}],
    "lists": [{"id": "l", "owner": "c", "name": "quokka fans"}],
}


@pytest.fixture
def site(neo4j_db):
    with graphrec.connect(neo4j_db) as graph:
        store(graph, **NETWORK)
        yield graph


def test_their_nodes_outlive_loads_and_syncs(site, neo4j_server):
    site.progress = Midway()
    neo4j_server.query(
        "CREATE (:Tag {name: 'sale', theirs: true}), (:Term {name: 'net 30', theirs: true}), "
        "(:User {id: 'x', name: 'X', theirs: true})-[:PLACED]->(:Order), (:User {id: 'y', theirs: true}), "
        "(:User {name: 'no id', theirs: true}), (:List {id: 'm', name: 'shopping', theirs: true}), "
        "(:Tweet {id: '9', text: 'x', theirs: true})"
    )
    before = neo4j_server.query(THEIRS)
    store(site, users=[{"id": "c", "bio": "#sale"}])
    emptied = site.write(batches({table: [] for table in NETWORK}), sync=True, yes=True)
    assert emptied.tables["users"].removed == 3
    assert "did not make them: 4" in site.progress.notices[-1]
    assert neo4j_server.query(THEIRS) == before
    assert neo4j_server.query("MATCH (:User)-[r:PLACED]->() RETURN count(r) AS n") == [{"n": 1}]
    assert not neo4j_server.query("MATCH (n {graphrec: true}) WHERE n.departed IS NULL RETURN n")


@pytest.mark.parametrize("how", ["sync", "forget"])
def test_a_node_that_they_point_at_is_emptied_and_not_deleted(site, neo4j_server, how):
    before = stored(site)
    neo4j_server.query(
        "MATCH (n:User|Tweet|List|Tag) WHERE coalesce(n.id, n.name) IN ['c', '1', 'l', 'quokkas'] "
        "CREATE (n)-[:FOLLOWS]->(:Order)"
    )
    if how == "sync":
        site.write(batches({"users": [{"id": "a"}, {"id": "b"}]}), sync=True, yes=True)
    else:
        site.forget("c")
    left = neo4j_server.query("MATCH (n)-->(:Order) RETURN labels(n)[0] AS label, n ORDER BY label")
    assert [row["label"] for row in left] == ["List", "Tag", "Tweet", "User"]
    assert {key for row in left if row["label"] != "Tag" for key in row["n"]} == {
        "id",
        "graphrec",
        "departed",
    }
    assert [site.stats()[kind] for kind in ("users", "follows", "tweets", "lists")] == [2, 1, 0, 0]
    assert len(stored(site)["departed"]) == (how == "sync")
    assert "c" not in ids(site.recommend("a", strategy="popular"))
    with pytest.raises(UnknownUserError):
        site.find("cy")
    if how == "sync":
        store(site, **NETWORK)
        assert stored(site) == before
