"""Readings that would succeed and be wrong: each is read rightly, or refused with its cause."""

import zipfile
from datetime import datetime

import networkx as nx
import pandas as pd
import pytest

import graphrec
from graphrec.errors import InputError, OptionError

from .loaded import load, refusal, save


def pairs(loaded, table="follows"):
    return " ".join(sorted(map(">".join, loaded[table])))


@pytest.mark.parametrize(
    ("name", "text", "answer", "reading"),
    [
        ("x.csv", "user1,user2\nana,bo\n", "follows follower=user1 followee=user2", "ana follows bo"),
        ("x.csv", "0,1\nana,bo\n", "follows follower=0 followee=1", "ana follows bo"),
        ("x.csv", "id,following\n21,8\n", "follows follower=id", "21 follows 8"),
        ("x.csv", "user,following\n21,8\n", "follows", "21 follows 8"),
        ("x.txt", "1 2 1700000000\n", "follows follower=1 followee=2", "1 follows 2"),
        ("followers.csv", "user,user_id\n11,12\n", "follows follower=user_id followee=user", "12 follows 11"),
        ("followers.csv", "user,followers\nana,1200\n", "users", "ana is a user"),
        ("follows.csv", "following_id,followed_id\n1,2\n", "follows follower=following_id", "1 follows 2"),
        ("blocked_users.csv", "id,username\n1,ana\n", "blocks user=id target=username", "1 blocks ana"),
        ("x.csv", "id,name,date,text\n7,Ana,2020-01-01,hi there\n", "tweets author=name", "Ana wrote post 7"),
        ("users.csv", "id,username,tweet\n7,ana,hi\n", "tweets", "ana wrote post 7"),
        ("x.csv", "id,username,url\n7,ana,u\n8,ana,v\n", "users id=username", "ana is a user"),
        ("users.csv", "id,user_id,name\n1,70,Ana\n", "users id=user_id", "70 is a user"),
        ("users.csv", "member_no,username\n70,ana\n", "users id=member_no", "70 is a user"),
    ],
)
def test_two_readings_are_asked_about_and_options_settle_them(name, text, answer, reading):
    assert "--table TABLE and --column ROLE=NAME" in refusal(save(name, text))
    table, *columns = answer.split()
    loaded = load(name, table=table, columns=dict(pair.split("=") for pair in columns))
    assert f'"{reading}"' in loaded.previews[0]


@pytest.mark.parametrize(
    ("name", "text", "table"),
    [
        ("followers.csv", "id,screen_name,name,followers_count\n1,ana,Ana,3\n", "users"),
        ("x.csv", "user_id,followers,following\n1,20,30\n", "users"),
        (
            "following.csv",
            "id,screen_name,friends_count,following,followed_by\n1,ana,4,true,false\n",
            "users",
        ),
        ("x.csv", "id,username,name,source\n1,ana,Ana,ads\n", "users"),
        ("x.csv", 'id,screenName,tweetId,friends\n1,ana,55,"[2,3]"\n', "users"),
        ("x.csv", "created_at,tweet_id,tweet,source,user_id\n2020-01-01,7,hi,web,1\n", "tweets"),
        ("x.csv", "user,bo\nbo,cy\n", "follows"),
        ("nodes.csv", "Id,Label\n1,Ana\n", "users"),
        ("x.csv", "Datetime,Tweet Id,Text,Username\n2020-01-01,7,hi,ana\n", "tweets"),
        ("x.csv", "user,target,kind,count\nana,bo,reply,2\n", "interactions"),
        ("retweets.csv", "source,target,weight\nana,bo,2\n", "interactions"),
        ("x.csv", "user,target,position,clicked\nana,bo,1,no\n", "impressions"),
        ("x.json", '{"data": [{"follower": "a", "followee": "b"}], "page": 1}', "follows"),
    ],
)
def test_one_reading_is_not_asked_about(name, text, table):
    assert next(iter(load(save(name, text)).rows)) == table


@pytest.mark.parametrize(
    ("column", "ended", "live"),
    [
        ("deleted", "true", "false"),
        ("is_deleted", "1", "0"),
        ("deleted_at", "2024-01-01 10:00:00", "NULL"),
        ("active", "f", "t"),
        ("status", "Deleted", "ok"),
        ("private", "yes", ""),
    ],
)
def test_rows_marked_as_gone_are_not_stored_as_live(column, ended, live):
    follows = load(save("follows.csv", f"from,to,{column}\na,b,{live}\na,b,{ended}\na,c,{ended}\n"))
    assert pairs(follows) == "a>b"
    assert {"follower": "a", "followee": "c"} in follows.removed["follows"]
    posts = load(save("tweets.csv", f"id,author,text,{column}\n1,a,x,{ended}\n2,a,y,{live}\n"))
    assert list(posts["tweets"]) == ["2"]
    users = load(save("users.csv", f"id,{column}\na,{ended}\nb,{live}\n"))["users"]
    assert [bool(row.get("suspended") or row.get("private")) for row in users.values()] == [True, False]


def test_requests_and_distrust_are_no_follows():
    assert pairs(load(save("follows.csv", "from,to,status\na,b,accepted\na,c,pending\n"))) == "a>b"
    assert pairs(load(save("x.csv", "SOURCE,TARGET,RATING\n1,2,4\n1,3,-10\n"))) == "1>2"


def test_followed_tags_and_direct_messages_are_left_out():
    assert pairs(load(save("follows.csv", "from,to,followee_type\n1,2,Tag\n1,3,User\n"))) == "1>3"
    assert not load(save("x.csv", "id,user_id,recipient_id,message\n1,2,3,secret\n"))["tweets"]


def test_a_column_of_kinds_sends_each_row_to_its_table():
    loaded = load(save("edges.csv", "source,target,type\na,b,FOLLOWS\na,c,block\na,d,retweet\n"))
    assert (pairs(loaded), pairs(loaded, "blocks")) == ("a>b", "a>c")
    assert loaded.rows["interactions"] == [{"user": "a", "target": "d", "kind": "repost"}]
    path = save("edges.csv", "source,target,type\na,b,POSTED\n")
    assert "line 2: type 'POSTED' is no known kind" in refusal(path)
    assert pairs(load(path, table="follows")) == "a>b"
    assert "graphrec record" in refusal(save("follows.csv", "from,to,action\na,b,follow\na,b,unfollow\n"))


@pytest.mark.parametrize(
    "cell", ["{'id': 2}", "[{'id': 2}]", "{2,3}", "2;3", "c(2:3)", "(:User)", "['a', 'b', ...]"]
)
def test_a_cell_of_several_values_is_no_id(cell):
    assert "is not a single value" in refusal(save("follows.tsv", f"follower\tfollowee\n1\t{cell}\n"))


@pytest.mark.parametrize("cell", ["[2, 3]", "['2', '3']", '["2","3"]', "[2 3]", "2,3", "2|3", "c(2, 3)"])
def test_a_list_of_followees(cell):
    assert pairs(load(save("following.tsv", f"user\tfollowing\nana\t{cell}\n"))) == "ana>2 ana>3"


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"tweets.csv": "id,author,text\n1,a,x\n1,b,y\n"}, "post '1' has two authors, 'a' and 'b'"),
        ({"x.json": '[{"id": 7, "lang": "en", "author": {"id": 1}}]'}, "fit no table"),
        ({"follows.csv": "from,to\na,a\nb,b\n"}, "one account on both sides"),
        ({"users.csv": "id,name\n1,ana\n2,bo\n", "follows.csv": "from,to\nana,bo\n"}, "stored twice"),
        ({"users.csv": "id,handle\n1,bo\n2,bo\n", "follows.csv": "from,to\n1,bo\n"}, "of both '1' and '2'"),
        ({"nodes.csv": ":ID,name,:LABEL\n1,Ana,User\n2,jazz,Hashtag\n"}, "line 3: :LABEL 'Hashtag'"),
    ],
)
def test_inconsistent_rows_and_files_are_refused(files, words):
    assert words in refusal(*(save(name, text) for name, text in files.items()))


def test_skipping_every_row_is_no_success():
    assert "every row is bad" in refusal(save("users.csv", "id,posts\na,x\nb,y\n"), skip_bad=True)


def test_handles_are_joined_across_loads_and_frames(graph):
    graph.load(users=pd.DataFrame({"id": [1, 2, "bo"], "handle": ["Ana", "bo", "cy"]}))
    graph.load(
        save("blocks.csv", "user,target\n@ana,bo\n"), mutes=pd.DataFrame({"user": [1], "target": ["cy"]})
    )
    for table in ("blocks", "mutes"):  # an id wins over a handle
        assert [(row["user"], row["target"]) for row in graph.store.rows(table).to_pylist()] == [("1", "bo")]
    graph.load(save("follows.csv", "from,to\ndi,ed\n"))
    with pytest.raises(InputError, match="the store has 'di' as an id"):
        graph.load(save("users.csv", "id,handle\n4,di\n"))


def test_a_sync_mends_accounts_that_were_stored_twice(embedded):
    follows = save("follows.csv", "from,to\nana,bo\n")
    embedded.load(follows)
    embedded.load(follows, save("users.csv", "id,handle\n1,ana\n2,bo\n"), sync=True, yes=True)
    assert sorted(embedded.store.ids("users").to_pylist()) == ["1", "2"]
    assert embedded.store.rows("follows")["follower"].to_pylist() == ["1"]


def test_a_sync_of_posts_does_not_take_their_authors_for_all_users(embedded):
    embedded.load(save("users.csv", "id\n1\n2\n"))
    embedded.load(save("tweets.csv", "id,user_id,username,text\n7,1,ana,hi\n"), sync=True, yes=True)
    assert embedded.stats()["users"] == 2


def test_a_reply_counts_once_and_a_bad_extra_cell_costs_no_post():
    header = "id,author_id,author.username,author.followers_count,text,in_reply_to_user_id,created_at\n"
    loaded = load(save("x.csv", header + "7,1,ana,1.2K,hi,2,2024-01-01\n" * 2 + "8,1,ana,,yo,1.2E+17,\n"))
    assert list(loaded["tweets"]) == ["7", "8"]
    assert loaded.rows["interactions"] == [
        {"user": "1", "target": "2", "at": datetime(2024, 1, 1), "kind": "reply", "key": "7"}
    ]


@pytest.mark.parametrize(
    ("weights", "counts"), [((3, 1), [3, 1]), ((0.5, 0.001), [100, 1]), ((1.0, 1.0), [])]
)
@pytest.mark.parametrize("write", [nx.write_graphml, nx.write_edgelist, nx.write_gml])
def test_weights_become_interactions(write, weights, counts):
    write(nx.DiGraph([("a", "b", {"weight": weights[0]}), ("a", "c", {"weight": weights[1]})]), "g")
    loaded = load("g")
    assert pairs(loaded) == "a>b a>c"
    assert [row["count"] for row in loaded["interactions"].values()] == counts


def test_a_matrix_has_weights_and_signs():
    loaded = load(
        save("g.mtx", "%%MatrixMarket matrix coordinate integer general\n3 3 3\n1 2 5\n1 3 -1\n2 3 0\n")
    )
    assert (pairs(loaded), loaded.rows["interactions"]) == ("1>2", [{"user": "1", "target": "2", "count": 5}])


def test_a_row_cut_short_by_the_sample_is_ignored():
    rows = "".join(f"{n},u{n:0200},{'x' * 1650},u{n:0200}\n" for n in range(1, 99))
    for shift in range(0, 2060, 103):
        assert (
            len(load(save("x.csv", f"# {'-' * shift}\nid,author_id,text,author.id\n{rows}"))["tweets"]) == 98
        )


def test_a_graphs_attributes_are_read_and_checked():
    graph = nx.DiGraph([("a", "b", {"type": "block"}), ("a", "c")])
    graph.add_node("c", label="Cy", screen_name="cy", protected=True)
    nx.write_graphml(graph, "g.graphml")
    loaded = load("g.graphml")
    assert (pairs(loaded), pairs(loaded, "blocks")) == ("a>c", "a>b")
    assert loaded["users"]["c"] == {"id": "c", "handle": "cy", "name": "Cy", "private": True}
    nx.write_gexf(nx.DiGraph([("a", "x" * 513)]), "g.gexf")
    assert "limit of 512" in refusal("g.gexf")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<graphml><graph><node", "not valid as GraphML"),
        ('<!DOCTYPE graphml [<!ENTITY a "b">]><graphml/>', "XML entities"),
        ("graph [ " + "a [ " * 5000, "not valid as GML"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 3 1\n1 3\n", "2 by 3"),
        ("%%MatrixMarket matrix coordinate pattern general\n9 9 99999999999\n1 3\n", "entries"),
        ("%%MatrixMarket matrix coordinate pattern general\n9 9 2\n1 3\n", "not valid as Matrix Market"),
        ('{"nodes": [' + "[" * 300, "nested over 200"),
        ('{"nodes": [{"id": "a"}, {"id": "b"}], "links": [{"source": 0, "target": 1}]}', "no node's id"),
        ("a b {}\nc\n", "only one account"),
        ("% bip unweighted\n1 1\n", "bipartite"),
        ("graph [ " + " " * 9999, "over the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_graph_file(text, words, monkeypatch):
    monkeypatch.setattr(
        "graphrec_loaders.tables.parsing.graphs.MAX_GRAPH_SIZE", 9999 if "limit" in words else 99999
    )
    assert words in refusal(save("g", text))


def test_an_archive_that_is_not_read_is_named():
    with zipfile.ZipFile("archive.zip", "w") as archive:
        archive.writestr("outbox.json", "{}")
    assert "Mastodon archive" in refusal("archive.zip")


@pytest.mark.parametrize(
    ("typed", "advice"),
    [("skipbad", "`skip_bad`"), ("column", "`columns`"), ("folows", "`follows`"), ("zz", "takes")],
)
def test_an_unknown_keyword_names_the_right_one(embedded, typed, advice):
    with pytest.raises(OptionError, match=f"`{typed}` is not an option of load.*{advice}"):
        embedded.load("follows.csv", **{typed: True})


@pytest.mark.parametrize("known_from", ["the store", "follows.csv", "users.csv"])
def test_a_block_is_not_lost_to_another_letter_case(known_from):
    save("follows.csv", "follower,followee\nana,cy\ncy,eli\n")
    save("users.csv", "id\nana\ncy\neli\n")
    save("blocks.csv", "user,target\nEli,ana\n")
    with graphrec.connect("my.db") as graph:
        if known_from == "the store":
            graph.load("follows.csv")
        with pytest.raises(InputError, match=r"blocks\.csv: there is no account 'Eli', but there is 'eli'"):
            graph.load("blocks.csv", *[known_from] * known_from.endswith(".csv"))


def test_ids_may_differ_by_case_alone():
    follows = save("follows.csv", "follower,followee\naB,x\nAb,x\n")
    blocks = save("blocks.csv", "user,target\naB,Ab\n")
    loaded = load(blocks, follows)
    assert (pairs(loaded), pairs(loaded, "blocks")) == ("Ab>x aB>x", "aB>Ab")
    assert "'Ab' and 'aB' differ only in letter case" in loaded.notices[0]
    assert load(save("users.csv", "id\naB\nAb\n"), blocks, follows).notices == []


def test_a_no_break_space_makes_no_second_account():
    text = "follower,followee\nAna\xa0Lee,\xa0bo\u2007\nAna Lee,bo\n"
    assert pairs(load(save("follows.csv", text))) == "Ana Lee>bo"
    assert pairs(load(save("follows.jsonl", [{"follower": "ana\xa0", "followee": "\u200bbo"}]))) == "ana>bo"
    users = load(save("users.csv", "id,location,bio\n1,New\xa0York,Oui\xa0!\n"))["users"]
    assert users["1"] == {"id": "1", "location": "New York", "bio": "Oui\xa0!"}
