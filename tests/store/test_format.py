"""A store that an earlier release wrote still opens whole, even if its upgrade is killed.

format-1.tar.xz holds a generated network, with no real people: as an embedded store, and as tables.
format-1-neo4j.cypher.xz makes the nodes and relationships that the same release gave those tables in Neo4j.
format-2.tar.xz and format-2-neo4j.cypher.xz are alike, with every table of format 2 filled.
The two format-2-ids files hold a few made-up people whose ids that release kept in two spellings.
format-2-markup.lbug.xz holds `MARKED_UP` as that release stored it.
"""

import lzma
import os
import tarfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from networks import batches, follows, pairs, store, stored
from processes import Command

import graphrec
from graphrec.demo import generate
from graphrec.store import embedded, neo4j_store

HERE = Path(__file__).parent
MARKED_UP = {
    "users": [{"id": "ana", "bio": '<b style="color:#fff">#tea</b>'}],
    "tweets": [
        {"id": "1", "author": "ana", "text": '<a href="#up">#<span>bees</span></a>', "tags": ["wax"]},
        {"id": "2", "author": "ana", "text": "Honey"},
    ],
    "lists": [{"id": "1", "name": "Hives", "description": "<strong>Oak</strong>"}],
    "list_members": [{"list": "1", "user": "ana"}],
}


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    """The same tables, loaded by today's code."""
    folder = tmp_path_factory.mktemp("format-1")
    with tarfile.open(HERE / "format-1.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    with graphrec.connect(folder / "new") as graph:
        graph.load(folder / "tables")
        assert all(stored(graph)[file.stem] for file in (folder / "tables").iterdir())
        return folder, stored(graph), graph.index_directory.fresh().snapshot.digest(), graph.stats()


@pytest.fixture
def old_embedded(embedded_db, expected):
    Path(embedded_db).mkdir()
    Path(embedded_db, embedded.GRAPH_FILE).write_bytes((expected[0] / embedded.GRAPH_FILE).read_bytes())
    return embedded_db


@pytest.fixture
def old_neo4j(neo4j_db, neo4j_server):
    neo4j_server.query(lzma.decompress((HERE / "format-1-neo4j.cypher.xz").read_bytes()).decode())
    return neo4j_db


def assert_whole(db, expected):
    with graphrec.connect(db) as old:
        assert (old.stats(), stored(old)) == (expected[3], expected[1])
        assert old.index_directory.fresh().snapshot.digest() == expected[2]
        assert (old.store.marker().format, old.store.marker().demo) == (3, False)
        user = stored(old)["users"][0]
        assert old.find(user["handle"].upper()) == user["id"]
        store(old, interactions=[{"user": "new", "target": user["id"]}])
        assert old.stats()["users"] == 30  # 30 were generated, and one of those forgotten


def test_an_embedded_store_opens_whole_after_a_killed_upgrade(old_embedded, expected):
    file = Path(old_embedded, embedded.GRAPH_FILE)
    before = file.read_bytes()
    assert Command("stats", "--db", old_embedded, dies_at_swap=True).wait() == 9
    assert file.read_bytes() == before
    assert_whole(old_embedded, expected)
    assert not list(file.parent.glob("*.draft"))


def test_a_read_only_folder_opens_whole_and_is_left_alone(old_embedded, expected, tmp_path, monkeypatch):
    folder, access = Path(old_embedded), os.access
    before = (folder / embedded.GRAPH_FILE).read_bytes()
    # No mode stops root.
    monkeypatch.setattr(
        os, "access", lambda path, *how, **more: path != folder and access(path, *how, **more)
    )
    with graphrec.connect(folder) as old:
        assert (old.stats(), stored(old)) == (expected[3], expected[1])
        assert old.index_directory.fresh().snapshot.digest() == expected[2]
        assert old.export(tmp_path / "export")["users"] == 29
        copy, epoch = old.index_directory.folder.parent, old.store.marker().epoch
    assert not copy.exists() and not (folder / "index").exists()
    assert (folder / embedded.GRAPH_FILE).read_bytes() == before
    with graphrec.connect(folder) as again:
        assert again.store.marker().epoch == epoch


def put_old(request, db, file, dump):
    """The store as a file of the embedded engine, or as a statement for Neo4j."""
    if "://" in db:
        request.getfixturevalue("neo4j_server").query(lzma.decompress((HERE / dump).read_bytes()).decode())
    else:
        Path(db).mkdir()
        Path(db, embedded.GRAPH_FILE).write_bytes(file)


def upgrade_with_kills(db, monkeypatch):
    """An embedded one dies before its swap, one in Neo4j before each of its transactions in turn."""
    if "://" not in db:
        assert Command("stats", "--db", db, dies_at_swap=True).wait() == 9
        return None
    commit = neo4j_store.Neo4jStore._commit
    allowed = 0
    while True:
        left = iter(range(allowed))

        def dying(*arguments, left=left):
            if next(left, None) is None:
                raise KeyboardInterrupt
            commit(*arguments)

        with monkeypatch.context() as patched, graphrec.connect(db) as graph:
            patched.setattr(neo4j_store.Neo4jStore, "_commit", dying)
            try:
                graph.store.marker()
                return allowed
            except KeyboardInterrupt:
                allowed += 1


def test_a_store_of_format_2_opens_whole(request, db, tmp_path):
    with tarfile.open(HERE / "format-2.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    put_old(request, db, (tmp_path / embedded.GRAPH_FILE).read_bytes(), "format-2-neo4j.cypher.xz")
    with graphrec.connect(db) as old, graphrec.connect(tmp_path / "new") as new:
        new.load(tmp_path / "tables")
        for file in (tmp_path / "tables").iterdir():
            newer = dict.fromkeys(
                {"users": ("created_at", "attributes"), "suggested": ("evidence",)}.get(file.stem, ())
            )
            rows = [row | newer for row in pq.read_table(file).to_pylist()]
            assert stored(old, file.stem)[file.stem] == rows != []
        assert (old.stats(), stored(old)) == (new.stats(), stored(new))
        assert old.index_directory.fresh().snapshot.digest() == new.index_directory.fresh().snapshot.digest()
        assert store(old, interactions=[{"user": "new", "target": "newer"}]).changes == 3
        assert old.record([{"type": "request", "user": "new", "other": "newer"}]).stored


def test_the_upgrade_joins_the_spellings_of_an_id(request, db, tmp_path, monkeypatch):
    file = lzma.decompress((HERE / "format-2-ids.lbug.xz").read_bytes())
    put_old(request, db, file, "format-2-ids-neo4j.cypher.xz")
    upgrade_with_kills(db, monkeypatch)
    (again := tmp_path / "follows.csv").write_text("follower,followee\npal,Jose\u0301\npal,Rene\u0301\n")
    with graphrec.connect(db) as graph:
        assert not graph.load(again).changes_anything
        assert graph.record([{"type": "user", "user": "René"}]).ignored
        held = stored(graph)
        assert [(row["id"], row["handle"] or row["name"], row["discoverable"]) for row in held["users"]] == [
            ("7", "seven", False),
            ("José", "J", False),
            ("me", None, None),
            ("pal", None, None),
        ]
        assert pairs(graph) == [("José", "pal"), ("me", "pal"), ("pal", "7"), ("pal", "José")]
        assert pairs(graph, "tweets") == [("2", "José"), ("José/1", "José")]
        assert (pairs(graph, "list_members"), held["lists"][0]["owner"]) == ([("café", "pal")], "José")
        assert (pairs(graph, "mutes"), held["departed"]) == ([("7", "me")], [])
        assert graph.profile("José", "tweets").facets["F6"] == ["piano", "folk"]
        assert graph.unforget("René") and store(graph, follows=follows("pal>René")).changes_anything


def test_the_upgrade_drops_the_words_and_tags_of_markup(request, db, monkeypatch):
    if "://" in db:
        with monkeypatch.context() as patched, graphrec.connect(db) as graph:
            patched.setattr("graphrec.text.without_markup", str)
            store(graph, **MARKED_UP)
        request.getfixturevalue("neo4j_server").query("MATCH (m:Graphrec) SET m.format = 2")
    else:
        put_old(request, db, lzma.decompress((HERE / "format-2-markup.lbug.xz").read_bytes()), None)
    upgrade_with_kills(db, monkeypatch)
    with graphrec.connect(db) as graph:
        vocabulary = graph.index_directory.fresh().snapshot.vocabulary
        assert {source: terms.to_pylist() for source, terms in vocabulary.items()} == {
            "tags": ["bees", "tea", "wax"],
            "lists": ["hives", "oak"],
            "tweets": ["bees", "honey"],
        }
        assert graph.stats()["tags"] == 3 and stored(graph)["tweets"][0]["tags"] == ["wax"]


def test_a_neo4j_store_opens_whole_wherever_its_upgrade_stopped(old_neo4j, expected, monkeypatch):
    assert upgrade_with_kills(old_neo4j, monkeypatch) > 4
    assert_whole(old_neo4j, expected)


def test_the_upgrade_tells_graphrecs_nodes_from_another_applications(old_neo4j, neo4j_server):
    neo4j_server.query(
        "CREATE (:Tag {name: 'sale'}), (:User {id: 'x'})-[:PLACED]->(:Order), "
        "(:User {id: 'y', email: 'y@example.org'}), (:User:Staff {id: 'z'}), (:List {id: 'shopping'})"
    )
    neo4j_server.query("MATCH (n:User)-[:POSTS]->() WITH n LIMIT 1 SET n.pagerank = 0.5")
    with graphrec.connect(old_neo4j) as graph:
        graph.write(batches({name: [] for name in ("users", "lists")}), sync=True, yes=True)
    left = neo4j_server.query("MATCH (n:User|Tweet|List|Tag|Term) WHERE n.departed IS NULL RETURN n")
    assert sorted(row["n"].get("id") or row["n"]["name"] for row in left) == ["sale", "shopping", *"xyz"]
    assert neo4j_server.query("MATCH (n {pagerank: 0.5}) RETURN n.departed AS gone") == [{"gone": True}]


def test_the_upgrade_recognises_the_demo(neo4j_db, neo4j_server):
    with graphrec.connect(neo4j_db) as graph:
        graph.write(generate(3))
        neo4j_server.query("MATCH (m:Graphrec) SET m = {id: m.id, format: 1, revision: m.revision}")
        assert graph.store.marker().demo


def test_an_export_of_format_1_can_be_replaced(old_embedded, expected, tmp_path):
    (export := tmp_path / "export").mkdir()
    for file in (expected[0] / "tables").iterdir():
        (export / file.name).write_bytes(file.read_bytes())
    with graphrec.connect(old_embedded) as graph:
        assert graph.export(export, "jsonl")["users"] == 29
