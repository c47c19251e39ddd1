import socket
from datetime import datetime
from importlib.resources import files

import pytest

from .loaded import load, refusal, save

GRAPH = """
CREATE (ana:User:Me {screen_name: 'ana', name: 'Ana', followers: 3}), (bo:User {screen_name: 'bo'}),
    (ana)-[:FOLLOWS]->(bo), (bo)-[:POSTS]->(:Tweet {id: 2}),
    (bo)-[:POSTS]->(t:Tweet {id: 1368000000000000001, text: 'hi',
        created_at: datetime('2021-03-01T13:00+01:00')}),
    (t)-[:TAGS]->(:Hashtag {name: 'jazz'})
"""


@pytest.fixture
def graph(neo4j_server, monkeypatch):
    neo4j_server.wipe()
    neo4j_server.query(GRAPH)
    monkeypatch.setenv("NEO4J_SOURCE_URI", neo4j_server.uri)
    monkeypatch.setenv("NEO4J_SOURCE_PASSWORD", neo4j_server.password)
    yield neo4j_server
    neo4j_server.wipe()


def mapping(**queries):
    return save("graph.toml", "[tables]\n" + "".join(f'{t} = "{query}"\n' for t, query in queries.items()))


def test_the_included_twitter_v2_mapping(graph):
    loaded = load(save("graph.toml", f'uri = "{graph.uri}"\nmapping = "twitter-v2"\n'))
    ana = {"id": "ana", "handle": "ana", "name": "Ana", "followers": 3, "url": "https://x.com/ana"}
    assert loaded["users"]["ana"] == ana
    assert list(loaded["follows"]) == [("ana", "bo")]
    tweet = {"id": "1368000000000000001", "author": "bo", "text": "hi", "tags": ["jazz"]}
    assert loaded.rows["tweets"] == [tweet | {"created_at": datetime(2021, 3, 1, 12)}]
    included = files("graphrec_loaders.databases") / "mappings" / "neo4j" / "twitter-v2.toml"
    assert load(str(included), format="neo4j").rows == loaded.rows


def test_attributes_from_a_query(graph):
    users = "MATCH (u:User) RETURN u.screen_name AS id, u.followers AS level, u:Me AS staff"
    assert load(mapping(users=users), attributes=["level", "staff"])["users"] == {
        "ana": {"id": "ana", "attributes": '{"level": "3","staff": "true"}'},
        "bo": {"id": "bo", "attributes": '{"level": null,"staff": "false"}'},
    }


def test_results_of_any_length(graph):
    many = "UNWIND range(1, 20000) AS n RETURN n AS follower, 0 AS followee"
    loaded = load(mapping(follows=many, users="UNWIND [] AS n RETURN n AS id, n AS bio"))
    assert len(loaded["follows"]) == 20_000
    assert (loaded.rows["users"], loaded.columns["users"]) == ([], {"id", "bio"})


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("MATCH (u:User) DETACH DELETE u RETURN 'a' AS id", "is only read"),
        ("MATCH (u:User RETURN u", "Neo4j said: Invalid input"),
        ("MATCH (u:User) RETURN u.name AS name", "users needs id"),
        ("MATCH (u:User) RETURN u AS id", "row 1: id"),
        ("MATCH (u:User) RETURN u.name AS id ORDER BY id", "row 2: id is empty"),
    ],
)
def test_a_wrong_query_is_named_and_changes_nothing(graph, query, words):
    message = refusal(mapping(users=query))
    assert message.startswith("graph.toml, users")
    assert words in message
    assert graph.query("MATCH (n) RETURN count(n) AS n") == [{"n": 5}]


def test_the_file_that_attach_writes_is_copied(graph):
    names = '[names]\nUser = "User"\n"User.id" = "screen_name"\nFOLLOWS = "FOLLOWS"\n'
    rest = '[schema]\n"(:Tweet)-[:TAGS]->(:Hashtag)" = "ignored"\n"User:Me" = "ignored"\n'
    assert list(load(save("site.toml", f'uri = "{graph.uri}"\n{names}{rest}'))["follows"]) == [("ana", "bo")]


def test_a_misspelt_label_is_pointed_out(graph):
    assert "Usr" in load(mapping(users="MATCH (u:Usr) RETURN u.name AS id")).notices[0]


def test_the_stores_password_is_never_sent(graph, monkeypatch):
    monkeypatch.delenv("NEO4J_SOURCE_PASSWORD")
    monkeypatch.setenv("NEO4J_PASSWORD", graph.password)
    assert "NEO4J_SOURCE_PASSWORD" in refusal(mapping(users="RETURN 1 AS id"))


def test_a_server_that_is_down():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        path = save(
            "graph.toml", f'uri = "bolt://127.0.0.1:{reserved.getsockname()[1]}"\nmapping = "twitter-v2"'
        )
        assert "no answer from Neo4j" in refusal(path)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[tables\n", "not valid TOML"),
        ('password = "x"', "NEO4J_SOURCE_PASSWORD"),
        ('uri = "bolt://neo4j:x@127.0.0.1"', "NEO4J_SOURCE_PASSWORD"),
        ('uri = "x"\nmapping = "twitter-v2"', "not of the form bolt://"),
        ('url = "x"', "'url' is not a setting"),
        ('uri = "x"', "has no queries"),
        ('[tables]\nfriends = "RETURN 1"', "'friends' under [tables] is not a table"),
        ('mapping = "other"', "Included: twitter-v2"),
        ('mapping = "twitter-v2"', "names no server"),
    ],
)
def test_a_wrong_mapping_file(text, words, monkeypatch):
    monkeypatch.delenv("NEO4J_SOURCE_URI", raising=False)
    assert words in refusal(save("graph.toml", text))


def test_a_mapping_in_a_folder_opens_no_connection():
    save("site/graph.toml", 'mapping = "twitter-v2"')
    save("site/users.csv", "id\na\n")
    assert load("site").notices == ["site: not read: graph.toml."]
