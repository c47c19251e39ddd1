"""`graphrec attach`: what it proposes, and what it says of a file."""

import json
import re
import tomllib
from pathlib import Path

import pytest

import graphrec
from graphrec.errors import InputError
from graphrec.store.attached.mapping import read_site
from graphrec.store.attached.site import Condition

from .sites import everything, set_indexes

# The labels, types and properties of neo4j-graph-examples/twitter-v2, with generated content.
TWITTER_V2 = """
CREATE (me:User:Me {screen_name: 'Hub', name: 'Hub', followers: 3, following: 2, location: 'Here',
        url: 'https://example.org', profile_image_url: 'x'}),
    (ana:User {screen_name: 'ana', name: 'Ana', statuses: 40}), (bo:User {screen_name: 'bo', name: 'Bo'}),
    (cy:User {screen_name: 'cy', name: 'Bo'}),
    (me)-[:FOLLOWS]->(ana)-[:FOLLOWS]->(me), (me)-[:FOLLOWS]->(bo)-[:FOLLOWS]->(cy), (ana)-[:FOLLOWS]->(cy),
    (me)-[:SIMILAR_TO {score: 0.5}]->(ana),
    (cy)-[:POSTS]->(t:Tweet {id: 1368000000000000001, id_str: '1368000000000000001', text: 'on #Graphs',
        favorites: 2, import_method: 'user', created_at: datetime('2021-03-01T12:00Z')}),
    (ana)-[:POSTS]->(s:Tweet {id: 2, text: '@cy yes', created_at: datetime('2021-03-02T12:00Z')}),
    (t)-[:TAGS]->(:Hashtag {name: 'graphs'}), (t)-[:CONTAINS]->(:Link {url: 'x'}),
    (t)-[:USING]->(:Source {name: 'web'}), (t)-[:MENTIONS]->(me),
    (s)-[:REPLY_TO]->(t), (s)-[:RETWEETS]->(t), (s)-[:RETWEETS]->(:Tweet {id: 3})
"""
CLUB = """
CREATE (a:Member {memberId: 1, nickname: 'ana', posts: ['x'],
        isPrivate: false, verified: true, status: 'ok'}),
    (b:Member {memberId: 2, nickname: 'bo', status: 'ok'}),
    (c:Member:Banned {memberId: 3, status: 'deleted'}),
    (d:Member {memberId: 4, optedOut: 1}), (e:Member {memberId: 5}),
    (a)-[:FRIENDS_WITH {createdAt: 1600041600000}]->(b), (c)-[:FRIENDS_WITH {createdAt: 1600041600000}]->(b),
    (d)-[:FRIENDS_WITH {createdAt: 1600041600000}]->(b), (e)-[:FRIENDS_WITH {createdAt: 1600041600000}]->(b),
    (c)-[:BLOCKED_BY]->(d), (c)-[:FOLLOW_REQUEST]->(d), (c)-[:SHUNS]->(e),
    (p:Article {body: 'hello'})-[:WRITTEN_BY]->(b), (a)-[:LIKED {at: date()}]->(p),
    (a)-[:INTERESTED_IN]->(t:Topic {title: 'Jazz'}), (p)-[:ABOUT]->(t),
    (e)-[:JOINED]->(:Group {title: 'Choir'}), (:Post), (:Tag {name: 'unused'}), (:List)
"""
# 0 follows 1, who follows 2 to 9. All of these but 2 and 3 are closed to 0, each in another way.
GUARDED = """
UNWIND range(0, 10) AS n
CREATE (a:Account {id: n, status: 'Active', visibility: 'public', active: datetime(), ghost: 0})
WITH a ORDER BY a.id WITH collect(a) AS all
WITH all, all[0] AS me, all[1] AS friend, all[2] AS c, all[4] AS d, all[5] AS e, all[6] AS f, all[7] AS g,
    all[8] AS h, all[9] AS i, all[10] AS j
FOREACH (each IN all[2..10] | CREATE (each)-[:HAS_SUBSCRIBER {status: 'accepted'}]->(friend))
FOREACH (each IN all[1..] | CREATE (each)-[:VIEWED]->(me), (each)<-[:VIEWED]-(me))
CREATE (friend)-[:HAS_SUBSCRIBER]->(me), (d)-[:BLOCKED_USER]->(me),
    (i)-[:HAS_SUBSCRIBER {status: 'pending'}]->(me), (c)-[:HAS_SUBSCRIBER]->(i),
    (j)-[:HAS_SUBSCRIBER {status: 'pending'}]->(friend),
    (c)-[:POSTED]->(:Post {text: '#knitting', visibility: 'public'})-[:MENTIONS]->(friend),
    (c)-[:POSTED]->(:Post {text: '#divorce', visibility: 'circle'})-[:MENTIONS]->(me),
    (c)-[:POSTED]->(:Post {text: '#regret', deleted_at: 1600000000})
SET e.visibility = 'contacts', f.status = 'memorial', g.profile_is_private = 1, h.show_in_suggestions = false,
    me.blocked_domains = ['example.org']
"""


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_neo4js_twitter_v2_attaches_unedited(neo4j_db, neo4j_server, cli):
    neo4j_server.query(TWITTER_V2)
    before = everything(neo4j_server)
    printed = cli("attach", neo4j_db, "--ignore-rest").out
    assert re.search(r"follows +5\n", printed)
    assert re.search(r"reads it: (Hub follows (ana|bo)|ana follows (Hub|cy)|bo follows cy)\.", printed)
    assert "CREATE INDEX FOR (n:User) ON (n.screen_name)" in printed
    assert neo4j_server.password not in Path("site.toml").read_text()

    with graphrec.connect("site.toml") as graph:
        [found] = graph.recommend("hub", strategy="fof")
        assert (found.id, found.name, found.score) == ("cy", "Bo", 2)
        assert graph.search("graphs")[0].id == "cy"
        rows = graph.store.rows("interactions").to_pylist()
    assert {(row["user"], row["kind"], row["target"], row["at"].day) for row in rows} == {
        ("cy", "mentions", "Hub", 1),
        ("ana", "reply_to", "cy", 2),
        ("ana", "retweets", "cy", 2),
    }
    assert json.loads(cli("stats", "--json", "--db", "site.toml").out)["tweets"] == 2
    assert everything(neo4j_server) == before
    assert "site.toml exists" in cli("attach", neo4j_db, status=1).err


@pytest.mark.slow
def test_the_proposal_for_a_neo4j_graph_that_shares_no_name(neo4j_db, neo4j_server, cli):
    neo4j_server.query(CLUB)
    set_indexes(neo4j_server, {"Member": "memberId"})
    printed = cli("attach", neo4j_db, "--out", "club.toml").out
    assert re.search(r"\w+ and \w+ follow each other, since 2020-09-14", printed)
    assert re.findall(r"CREATE INDEX .*n\.(\w+)", printed) == ["nickname"]
    written = tomllib.loads(Path("club.toml").read_text())
    assert [item for item, state in written.pop("schema").items() if state == "undecided"] == [
        "(:Member)-[:FOLLOW_REQUEST]->(:Member)",
        "(:Member)-[:SHUNS]->(:Member)",
        *("Member.posts", "Member.status", "Member.verified"),
    ]
    assert written.pop("checked")
    assert written == {
        "uri": neo4j_db,
        "mutual": ["FRIENDS_WITH"],
        "reversed": ["BLOCKED_BY", "WRITTEN_BY"],
        "names": {
            **{"User": "Member", "User.id": "memberId", "User.handle": "nickname", "User.posts": False},
            **{"User.private": "isPrivate", "User.discoverable": "not optedOut"},
            "User.suspended": ":Banned",
            **{"FOLLOWS": "FRIENDS_WITH", "FOLLOWS.since": "createdAt", "BLOCKS": "BLOCKED_BY"},
            **{"Tweet": "Article", "Tweet.text": "body", "POSTS": "WRITTEN_BY"},
            **{"Tag": "Topic", "Tag.name": "title", "TAGS": "ABOUT", "TAGGED": "INTERESTED_IN"},
            **{"List": "Group", "List.name": "title", "MEMBER_OF": "JOINED"},
        },
        "interactions": {
            "liked": {"path": "(:Member)-[r:LIKED]->(:Article)-[:WRITTEN_BY]->(:Member)", "at": "r.at"}
        },
    }
    cli("attach", "club.toml", "--ignore-rest")
    with graphrec.connect("club.toml") as graph:
        assert [each.id for each in graph.recommend("ana", strategy="fof")] == ["5"]
        assert graph.profile("5", "lists").facets["F6"] == ["choir"]
    assert "follow each other" in cli("attach", "club.toml").out


@pytest.mark.slow
def test_the_proposal_for_neo4j_keeps_out_what_is_closed_pending_or_private(neo4j_db, neo4j_server, cli):
    neo4j_server.query(GUARDED)
    printed = cli("attach", neo4j_db).out
    assert "Read against its arrow: HAS_SUBSCRIBER" in printed
    told = [
        *("User.private=visibility != public", "User.suspended=status != active"),
        *("FOLLOWS.skip=status = pending", "Tweet.skip=visibility != public"),
    ]
    printed = cli("attach", "site.toml", *(f"--map={each}" for each in told), "--ignore-rest").out
    assert "User.private hides 2 of 11 accounts." in printed
    assert "User.discoverable hides 1 of 11 accounts." in printed
    assert "FOLLOWS.skip leaves out 2 of 12." in printed
    assert "Tweet.skip leaves out 2 of 3." in printed
    with graphrec.connect("site.toml") as graph:

        def suggested():
            return [(each.id, each.score) for each in graph.recommend("0", strategy="fof")]

        assert suggested() == [("2", 1), ("3", 1)]
        assert graph.search("knitting")[0].id == "2"
        assert graph.index().snapshot.vocabulary["tags"].to_pylist() == ["knitting"]
        assert [row["target"] for row in graph.store.rows("interactions").to_pylist()] == ["1"]
        neo4j_server.query("MATCH (a:Account {id: 3}) SET a.status = 'under_review'")
        assert suggested() == [("2", 1)]
    neo4j_server.query("MATCH (p:Post) SET p.deleted_at = 1600000000")
    assert "interactions" not in cli("attach", "site.toml").out


@pytest.mark.slow
def test_a_block_that_neo4j_keeps_as_the_state_of_a_friendship(neo4j_db, neo4j_server, cli):
    neo4j_server.query(
        """CREATE (a:User {id: 1})-[:FRIEND {state: 'accepted'}]->(b:User {id: 2}),
        (b)-[:FRIEND {state: 'accepted'}]->(c:User {id: 3}), (c)-[:FRIEND {state: 'blocked'}]->(a),
        (b)<-[:FRIEND {state: 'accepted'}]-(:User {id: 4})"""
    )
    told = "BLOCKS=FRIEND", "BLOCKS.skip=state != blocked", "FOLLOWS.skip=state != accepted"
    cli("attach", neo4j_db, *(f"--map={each}" for each in told))
    with graphrec.connect("site.toml") as graph:
        assert [each.id for each in graph.recommend("1", strategy="fof")] == ["4"]
        assert (graph.stats()["follows"], graph.stats()["blocks"]) == (6, 2)


def test_blocks_in_neo4j_are_never_proposed_as_follows(neo4j_db, neo4j_server, cli):
    neo4j_server.query("CREATE (:User {id: 1})-[:BLOCKS]->(:User {id: 2})")
    assert "looks like a follow" in cli("attach", neo4j_db, status=1).err


@pytest.mark.parametrize("text", ["not s = a|b", "NOT s=='a' | 'b'", " s != a|b", "`s` <> a | b"])
def test_a_condition_as_people_type_it(text):
    Path("site.toml").write_text(f'[names]\n"User.private" = "{text}"')
    assert read_site(Path("site.toml")).flags["User.private"] == (
        Condition("s", ("a", "b"), is_negated=True),
    )


def test_an_empty_neo4j_gets_no_file(neo4j_db, cli):
    assert "No relationship" in cli("attach", neo4j_db, status=1).err
    assert not Path("site.toml").exists()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[names]\nUser = "P"\nUser.id = "uid"', "A name with a dot needs quotes"),
        ('password = "x"', "keep the password out"),
        ('url = "x"', "Did you mean `uri`?"),
        ('[tables]\nusers = "RETURN 1"', "is for copying"),
        ('[names]\nBlocks = "B"', "Did you mean `BLOCKS`?"),
        ('[names]\n"User.privat" = "p"', "Did you mean `User.private`?"),
        ('[names]\nmutual = ["FOLLOWS"]', "Move it above the first [section]"),
        ("[names]\nUser = 3", "needs a name in quotes"),
        ("[names]\nBLOCKS = []", "needs a name in quotes"),
        ("[names]\nUser = 'A\\u0060'", "no backslash"),
        ("[names]\nFOLLOWS = false", "cannot be false"),
        ('mutual = ["KNOWS"]', "no relationship type that [names] maps to"),
        ('may_be_empty = ["BLOCKS"]', "is not mapped in this file"),
        ('[interactions]\nlike = "(:User)-[:LIKED]->(:Post)"', "a path from one `User` to another"),
        ('[interactions]\nlike = "(:User)-[:A]->(:User) DELETE x"', "a path from one `User` to another"),
        ('[interactions]\nlike = { path = "()-[:A]->()", at = "r.t" }', "needs a variable of its path"),
        ('[names]\nFOLLOWS = "()-[:A]->(:B)-[:C]->()"', "must be a relationship type"),
        ('[names]\nBLOCKS = "()-[:A]->() WHERE true) DELETE (x"', "a path from one `User` to another"),
        ('[names]\nTAGGED = "(:User)-[:A]->(:Post)"', "a path from one `User` to a `Tag`"),
        ('[schema]\n"User.mood" = "ignore"', "Did you mean `ignored`?"),
        ('[names]\nUser.bot = "a"\n"User.bot" = "b"', "is given twice"),
        ('[write]\nFOLLOWS = "X"', "nothing that graphrec writes"),
        ('[write]\nSHOWN = "BLOCKS"', "is taken"),
        ("", "names no server"),
        ("#" * 600_000, "over the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_file_is_named_with_its_mistake(text, words):
    Path("site.toml").write_text(text)
    with pytest.raises(InputError, match=f"site.toml.*{re.escape(words)}"):
        graphrec.connect("site.toml")


def test_a_missing_file_makes_no_store(cli):
    assert "`graphrec attach` writes one" in cli("load", "x.csv", "--db", "site.toml", status=1).err
    assert not Path("site.toml").exists()


def test_the_manuals_file_is_valid():
    page = (Path(__file__).parents[2] / "docs" / "attach.md").read_text("utf-8")
    blocks = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)
    apart = [block for block in blocks if "User.attributes" in block]  # each has its own [names]
    for block in apart:
        Path("site.toml").write_text(block, "utf-8")
        assert "workspace" in read_site(Path("site.toml")).attributes
    Path("site.toml").write_text("".join(sorted({*blocks} - {*apart}, reverse=True)), "utf-8-sig")
    site = read_site(Path("site.toml"))
    assert (site.labels["User"], len(site.own), len(site.routes["INTERACTED"])) == ("Person", 3, 3)
