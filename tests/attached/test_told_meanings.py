"""Shapes whose meaning no name tells: each is refused until the file says it, and is then obeyed."""

import io
import re
import tomllib
from pathlib import Path

import neo4j
import pytest
from networks import ids

import graphrec
from graphrec.errors import InputError

CASES = Path(__file__).with_name("cases")
# ana and cy both follow bo, who follows all three others. Each shape keeps cy from ana.
TOWN = """
CREATE (ana:User {id: 'ana'}), (bo:User {id: 'bo'}), (cy:User {id: 'cy'}), (dee:User {id: 'dee'}),
    (ana)-[:FOLLOWS]->(bo), (cy)-[:FOLLOWS]->(bo), (bo)-[:FOLLOWS]->(cy), (bo)-[:FOLLOWS]->(dee),
    (bo)-[:FOLLOWS]->(ana)
"""
SHAPES = {
    "block node": (
        "CREATE (cy)-[:MADE]->(:Block)-[:OF]->(ana)",
        "(:Block)-[:OF]->(:User)",
        "BLOCKS=(:User)-[:MADE]->(:Block)-[:OF]->(:User)",
    ),
    "mute node": (
        "CREATE (ana)<-[:BY]-(:Mute)-[:OF]->(cy)",
        "(:Mute)-[:BY]->(:User)",
        "MUTES=()<-[:BY]-(:Mute)-[:OF]->()",
    ),
    "restriction node": (
        "CREATE (ana)-[:MADE]->(:Restriction {kind: 'block'})-[:OF]->(cy),"
        " (ana)-[:MADE]->(:Restriction {kind: 'note'})-[:OF]->(dee)",
        "(:User)-[:MADE]->(:Restriction)",
        "BLOCKS=(c:User)-[:MADE]->(u:Restriction)-[:OF]->(o:User) WHERE u.kind = 'block'",
    ),
    "blocked ids": (
        "SET cy.blocked_ids = ['ana']",
        "User.blocked_ids",
        "BLOCKS=(a), (b) WHERE b.id IN a.blocked_ids",
    ),
    "muted ids": ("SET ana.muted_ids = ['cy']", "User.muted_ids", "MUTES=(b), (a) WHERE a.id IN b.muted_ids"),
    "settings node": (
        "CREATE (cy)-[:HAS]->(:Settings {private: true}), (dee)-[:HAS]->(:Settings {private: false})",
        "(:User)-[:HAS]->(:Settings)",
        "User.private=(:User)-[:HAS]->(c:Settings) WHERE c.private",
    ),
    "roles": (
        "SET cy.roles = ['member', 'banned'], dee.roles = ['member']",
        "User.roles",
        "User.suspended=any(c IN this.roles WHERE c = 'banned')",
    ),
    "date": (
        "SET cy.deletion_requested_at = datetime()",
        "User.deletion_requested_at",
        "User.suspended=deletion_requested_at",
    ),
    "level": ("SET cy.privacy = 2, dee.privacy = 0", "User.privacy", "User.discoverable=this.privacy < 2"),
    "blocked follow": (
        "CREATE (cy)-[:FOLLOWS {blocked: true}]->(ana)",
        "FOLLOWS.blocked",
        "BLOCKS=()-[:FOLLOWS {blocked: true}]->()",
    ),
    "a number for a status": (
        "SET cy.status = 2, dee.status = 0",
        "User.status",
        "User.suspended=status = 2",
    ),
    "a date on a follow": (
        "CREATE (cy)-[:FOLLOWS {blocked_at: datetime()}]->(ana)",
        "FOLLOWS.blocked_at",
        "BLOCKS=(a)-[r:FOLLOWS]->(b) WHERE r.blocked_at IS NOT NULL",
    ),
    "consent that only some give": (
        "FOREACH (u IN [ana, bo, dee] | SET u.discoverable = true)",
        "User.discoverable",
        "User.discoverable=coalesce(this.discoverable, false)",
    ),
    "banned by a moderator": (
        "CREATE (bo)-[:BANNED]->(cy)",
        "(:User)-[:BANNED]->(:User)",
        "User.suspended=(:User)-[:BANNED]->(this)",
    ),
}
QUICK = ("restriction node", "blocked ids", "settings node")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def states():
    return tomllib.loads(Path("site.toml").read_text())["schema"]


def found(verb, *arguments, **options):
    with graphrec.connect("site.toml") as graph:
        return ids(getattr(graph, verb)(*arguments, **options))


@pytest.mark.parametrize(
    "shape", [pytest.param(name, marks=[] if name in QUICK else [pytest.mark.slow]) for name in SHAPES]
)
def test_a_shape_in_neo4j_is_refused_until_it_is_mapped(shape, neo4j_db, neo4j_server, cli, monkeypatch):
    change, item, told = SHAPES[shape]
    neo4j_server.query(f"{TOWN} {change}")
    assert item in cli("attach", neo4j_db).out
    assert states()[item] == "undecided"
    for command in ("recommend ana", "batch --out out.csv", "export out", "search x"):
        assert item in cli(*command.split(), "--db", "site.toml", status=1).err
    monkeypatch.setenv("NEO4J_SOURCE_PASSWORD", neo4j_server.password)
    assert item in cli("load", "site.toml", "--db", "copy", status=1).err

    printed = cli("attach", "site.toml", "--map", told).out
    assert ("1 of 2 Restriction nodes are on none of your paths" in printed) == (shape == "restriction node")
    assert set(states().values()) == {"mapped"}
    with graphrec.connect("site.toml") as graph:
        assert ids(graph.recommend("ana", strategy="fof")) == ["dee"]
        assert graph.stats()["follows"] == 5
        assert graph.batch(["ana"], strategy="fof")["suggestion"].to_pylist() == ["dee"]
        assert ("ana" in ids(graph.recommend("cy", strategy="fof"))) != told.startswith("BLOCKS")
    query = cli("attach", "site.toml", "--queries").out.split(";\n")[2]
    with neo4j.GraphDatabase.driver(neo4j_db, auth=("neo4j", neo4j_server.password)) as driver:
        assert [row["id"] for row in driver.execute_query(query, user="ana").records] == ["dee"]


@pytest.mark.slow
def test_a_hidden_group_in_neo4j_lends_nothing(neo4j_db, neo4j_server, cli):
    neo4j_server.query((CASES / "hidden-group.cypher").read_text())
    cli("attach", neo4j_db)
    undecided = [item for item, state in states().items() if state == "undecided"]
    assert undecided == ["(:Post)-[:IN]->(:Group)", "Group.groupType", "MEMBER_OF.role", "Post.disabled"]
    for told in ("List.skip=groupType != public", "MEMBER_OF.skip=role = pending", "Tweet.skip=disabled"):
        cli("attach", "site.toml", "--map", told, status=1)
    cli("attach", "site.toml", "--map", "Tweet.skip=(this)-[:IN]->(t:Group) WHERE t.groupType <> 'public'")
    neo4j_server.query("MATCH (u:User {id: 'bo'}) CREATE (u)-[:WROTE]->(:Post {id: 'p3', content: 'moss'})")
    with graphrec.connect("site.toml") as graph:
        assert ids(graph.search("sobriety relapse ferns casino")) == ["bo"]
        assert graph.store.rows("tweets")["text"].to_pylist() == ["moss"]


def test_a_status_in_neo4j_hides_nobody_until_it_is_named(neo4j_db, neo4j_server, cli):
    neo4j_server.query((CASES / "status-is-a-mood.cypher").read_text())
    assert "No flag hides any account." in cli("attach", neo4j_db).out
    assert "Ignored from now on: User.status" in cli("attach", "site.toml", "--ignore-rest").out
    assert found("recommend", "ana", strategy="fof") == ["cy", "dee"]
    printed = cli("attach", "site.toml", "--map", "User.suspended=status != away").out
    assert "User.suspended hides 3 of 4 accounts." in printed


def test_an_email_address_in_neo4j_is_the_id_only_if_the_user_says_so(neo4j_db, neo4j_server, cli):
    neo4j_server.query((CASES / "only-email-unique.cypher").read_text())
    assert re.search("Only `email` .* --map User.id=email", cli("attach", neo4j_db, status=1).err)
    cli("attach", neo4j_db, "--map", "User.id=email", "--ignore-rest")
    assert found("recommend", "sam1@example.org", strategy="fof") == ["sam2@example.org"]


@pytest.mark.slow
def test_tags_in_neo4j_from_lists_and_paths(neo4j_db, neo4j_server, cli):
    neo4j_server.query(
        f"""{TOWN} SET cy.interests = ['#Jazz', 'sax'], dee.skills = 'go,sql'
        CREATE (dee)-[:HAS]->(:Profile)-[:LOVES]->(:Tag {{name: 'ferns'}}),
            (bo)-[:POSTS]->(:Tweet {{text: 'hello', labels: ['moss']}})"""
    )
    told = (
        *("User.tags=interests", "User.tags=split(this.skills, ',')", "Tweet.tags=labels"),
        "TAGGED=()-[:HAS]->(:Profile)-[:LOVES]->(:Tag)",
    )
    cli("attach", neo4j_db, *(f"--map={each}" for each in told))
    with graphrec.connect("site.toml") as graph:
        tags = {(row["user"], row["tag"]) for row in graph.store.rows("user_tags").to_pylist()}
        assert tags == {("cy", "jazz"), ("cy", "sax"), ("dee", "go"), ("dee", "sql"), ("dee", "ferns")}
        assert (ids(graph.search("#moss")), ids(graph.search("jazz"))) == (["bo"], ["cy"])
        neo4j_server.query("MATCH (u:User {id: 'cy'}) SET u.interests = ['sax']")
        assert ids(graph.search("jazz")) == []


@pytest.mark.slow
def test_wrong_cypher_is_named_before_neo4j_gets_a_request(neo4j_db, neo4j_server, cli):
    neo4j_server.query(f"{TOWN} SET cy.roles = ['banned']")
    cli("attach", neo4j_db)
    before = Path("site.toml").read_text()
    for told, words in [
        ("User.suspended='baned' IN this.roles", "`User.suspended` matches nothing"),
        ("User.suspended='banned' IN roles", "write `this.NAME`"),
        ("User.suspended='banned' INSIDE this.roles", "`User.suspended` is no Cypher that Neo4j can run"),
        ("BLOCKS=()-[:FOLOWS]->(:User)", "Did you mean `FOLLOWS`"),
    ]:
        assert words in cli("attach", "site.toml", "--map", told, status=1).err
    assert Path("site.toml").read_text() == before


@pytest.mark.slow
def test_mapping_more_of_neo4j_loses_nothing_and_a_lifted_ban_stops_nothing(neo4j_db, neo4j_server, cli):
    neo4j_server.query(f"{TOWN} SET cy.private = true, dee:Shy, bo.email = 'x'")
    assert "matches nothing" in cli("attach", neo4j_db, "--map", "User.private=:Shyy", status=1).err
    file = Path("site.toml")
    assert not file.exists()
    file.write_text(f'uri = "{neo4j_db}"\n[schema]\n"User.email" = "undecided"  # only for login\n')
    printed = cli("attach", file, "--map", "User.private=:Shy", "--ignore-rest").out
    assert "User.private hides 2 of 4 accounts." in printed
    assert '"User.email" = "ignored"  # only for login' in file.read_text()
    neo4j_server.query("MATCH (u:Shy) REMOVE u:Shy")
    assert found("recommend", "ana", strategy="fof") == ["dee"]
    file.write_text(file.read_text().replace(":Shy", ":Shyy"))
    assert "matches nothing" in cli("recommend", "ana", "--db", file, status=1).err


def test_a_released_file_for_neo4j_needs_one_step_and_keeps_its_comments(neo4j_db, neo4j_server, cli):
    neo4j_server.query(f"{TOWN} SET cy.theme = 'dark'")
    file = Path("site.toml")
    file.write_text(
        text := f'uri = "{neo4j_db}"  # ours\n\n[names]\nUser = "User"\n\n[write]\n# SHOWN = "X"\n'
    )
    file.chmod(0o644)
    with pytest.raises(InputError, match=r"User\.theme.*--ignore-rest"):
        found("recommend", "ana")
    cli("attach", file, "--ignore-rest")
    assert ({*text.splitlines()} <= {*file.read_text().splitlines()}, file.stat().st_mode & 0o777) == (
        True,
        0o644,
    )
    assert found("recommend", "ana", strategy="fof") == ["cy", "dee"]
    file.write_text(file.read_text().replace("ignored", "mapped"))  # which does not make it so
    assert "User.theme" in cli("recommend", "ana", "--db", file, status=1).err


@pytest.mark.slow
def test_attach_asks_about_neo4j_at_a_terminal(neo4j_db, neo4j_server, cli, monkeypatch):
    neo4j_server.query(
        f"{TOWN} SET cy.mood = 'sunny', dee.level = 2, dee.token = 'hunter2'"
        " CREATE (ana)-[:SHUNS]->(cy), (bo)-[:HAS]->(:Pet {age: 3})"
    )
    answers = ["", "blocks", "", "User.private", "level = 7", "User.private", "level = 2", "i", "i"]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(answers) + "\n"))
    monkeypatch.setattr("graphrec.cli.attach._is_at_a_terminal", lambda: True)
    printed = cli("attach", neo4j_db).out
    assert re.findall("For example: (.*)", printed) == ["age: 3", "2", "2", "sunny"]
    assert "no `User` has `level` = `7`" in printed
    assert {item: state for item, state in states().items() if "FOLLOWS" not in item} == {
        "(:User)-[:HAS]->(:Pet)": "undecided",
        "(:User)-[:SHUNS]->(:User)": "mapped",
        **{"User.id": "mapped", "User.level": "mapped", "User.mood": "ignored"},
        "User.token": "ignored",
    }
