"""A random graph, written in every layout that is known, comes back the same."""

import csv
import io
import json
import random
from dataclasses import dataclass

import networkx as nx
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.io
from graphrec_loaders.tables.mapping.layouts import LAYOUTS

from graphrec.store.consent import is_unavailable

from .loaded import load, refusal, save

# Handles that are also the names of columns, which must not pass for a header.
WORDS = ["id", "user", "source", "to", "name", "ana", "bo", "zoé", "c#d", "text", "東京", "ID2", "x1"]


@dataclass
class World:
    handles: dict
    follows: list
    posts: list
    """Each an id, an author and a text."""

    @property
    def graph(self):
        return nx.DiGraph(self.follows)

    @property
    def friends(self):
        return {user: [b for a, b in self.follows if a == user] for user in self.handles}


def world(seed):
    rng = random.Random(seed)
    handles = {str(n): word for n, word in enumerate(rng.sample(WORDS, rng.randint(4, len(WORDS))), 1)}
    follows = list({tuple(rng.sample(list(handles), 2)): None for _ in range(rng.randint(6, 40))})
    words = ["tea,", 'a "b"', "#jazz", "one\ntwo", "é;"]
    texts = (" ".join(["so", *rng.choices(words, k=3), "on"]) for _ in range(8))
    posts = [(str(10**18 + 7 * n + 1), rng.choice(list(handles)), text) for n, text in enumerate(texts)]
    return World(handles, follows, posts)


def table(name, header, rows, above="", **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([*[header.split(",")] * bool(header), *rows])
    return save(name, above + out.getvalue())


def by_networkx(write, name):
    def writer(w, graph=None):
        write(w.graph if graph is None else graph, name)
        return name

    return writer


def matrix_market(w, symmetric=False):
    graph = w.graph.to_undirected() if symmetric else w.graph
    graph.add_nodes_from(w.handles)
    matrix = nx.to_scipy_sparse_array(graph, list(w.handles))
    scipy.io.mmwrite("g.mtx", matrix, field="pattern", symmetry="symmetric" if symmetric else "general")
    return "g.mtx"


def workbook(w):
    book = openpyxl.Workbook()
    for row in [["Who follows whom"], [], ["From", "To"], *w.follows]:
        book.active.append(row)
    book.save("g.xlsx")
    return "g.xlsx"


def spark_folder(w):
    save("out/follows/_SUCCESS", "")
    for part in (0, 1):
        rows = [{"user": a, "target": b} for a, b in w.follows[part::2]]
        pq.write_table(pa.Table.from_pylist(rows), f"out/follows/part-0000{part}.snappy.parquet")
    return "out"


def by_handle(w):
    table(
        "site/a_follows.csv", "follower,followee", [("@" + w.handles[a], w.handles[b]) for a, b in w.follows]
    )
    table("site/users.csv", "id,username", w.handles.items())
    return "site"


def neo4j_admin(w):
    table(
        "db/people.csv", "uid:ID(User),handle:string,:LABEL", [(*pair, "User") for pair in w.handles.items()]
    )
    table("db/rels.csv", ":START_ID(User),:END_ID(User),:TYPE", [(*pair, "FOLLOWS") for pair in w.follows])
    return "db"


def node_link(graph, name, edges="edges"):
    save(name, json.dumps(nx.node_link_data(graph, edges=edges), indent=1))


GRAPH_FILES = {
    "GraphML": by_networkx(nx.write_graphml, "g.graphml"),
    "GEXF": by_networkx(nx.write_gexf, "g.gexf"),
    "GML": by_networkx(nx.write_gml, "g.gml"),
    "Pajek": by_networkx(nx.write_pajek, "g.net"),
    "node-link": by_networkx(node_link, "g.json"),
    "D3": by_networkx(lambda graph, name: node_link(graph, name, "links"), "g.json"),
}
DIRECTED = GRAPH_FILES | {
    "plain": lambda w: table("follows.csv", "follower,followee", w.follows),
    "headerless": lambda w: table("g.txt", "", w.follows, delimiter=" "),
    "NetworkX edge list": by_networkx(nx.write_edgelist, "g.edgelist.gz"),
    "Matrix Market": matrix_market,
    "workbook": workbook,
    "Spark": spark_folder,
    "by handle": by_handle,
    "neo4j-admin-users": neo4j_admin,
    "Neo4j Browser": lambda w: table("export.csv", "from,to", [(f'"{a}"', f'"{b}"') for a, b in w.follows]),
    "rtweet-friends": lambda w: table("friends.csv", "user,user_id", [(a, "x" + b) for a, b in w.follows]),
    "Lemmy-person_follower": lambda w: table(
        "x.csv",
        "id,person_id,follower_id,published,pending",
        [(n, b, a, "2024-01-01", "f") for n, (a, b) in enumerate(w.follows)],
    ),
    "Misskey's following": lambda w: table(
        "following.csv",
        "id,followeeId,followerId,followerHost,withReplies",
        [(n, b, a, "", "f") for n, (a, b) in enumerate(w.follows)],
    ),
    "Gephi": lambda w: table(
        "g.csv", "Source,Target,Type,Id", [(*e, "Directed", n) for n, e in enumerate(w.follows)]
    ),
    "SNAP": lambda w: table(
        "g.txt", "", w.follows, "# Directed graph\n# FromNodeId\tToNodeId\n", delimiter="\t"
    ),
    "KONECT": lambda w: table(
        "out.g", "", [(*e, 1, 1.3e9) for e in w.follows], "% asym unweighted\n", delimiter=" "
    ),
    "lists in cells": lambda w: table("x.csv", "user,following", w.friends.items()),
    "lists in profiles": lambda w: save(
        "users.json", [{"_id": {"$oid": user}, "following": friends} for user, friends in w.friends.items()]
    ),
    "lists by key": lambda w: save("following.json", json.dumps(w.friends)),
    "followers by key": lambda w: save("followers.json", json.dumps(nx.to_dict_of_lists(w.graph.reverse()))),
    "pairs": lambda w: save("g.json", json.dumps(w.follows)),
    "tables by key": lambda w: save(
        "db.json", json.dumps({"users": [{"id": 1}], "follows": [{"from": a, "to": b} for a, b in w.follows]})
    ),
}
UNDIRECTED = {
    **{name: lambda w, write=write: write(w, w.graph.to_undirected()) for name, write in GRAPH_FILES.items()},
    "Matrix Market": lambda w: matrix_market(w, symmetric=True),
    "Gephi": lambda w: table("g.csv", "Source,Target,Type", [(*e, "Undirected") for e in w.follows]),
    "flag": lambda w: table("g.csv", "from,to,directed", [(*e, "FALSE") for e in w.follows]),
    "SNAP": lambda w: table("g.txt", "", w.follows, "# Undirected graph: g\n", delimiter="\t"),
    "KONECT": lambda w: table("out.g", "", w.follows, "% sym unweighted\n% 1 2 3\n", delimiter=" "),
    "by name": lambda w: table("g_undirected.csv", "source,target", w.follows),
}
POSTS = {
    "twarc-csv": lambda w: table(
        "x.csv",
        "id,author_id,text,author.id,author.username",
        [(n, by, text.replace("\n", "\\n"), by, w.handles[by]) for n, by, text in w.posts],
    ),
    "Twint": lambda w: table(
        "x.csv",
        "id,conversation_id,created_at,date,time,timezone,user_id,username,tweet,thumbnail",
        [
            (n, n, "2021-03-01 22:10:05 IST", "2021-03-01", "22:10:05", "+0530", by, w.handles[by], text, "")
            for n, by, text in w.posts
        ],
    ),
    "early-Twint": lambda w: table(
        "x.csv",
        "id,conversation_id,created_at,user_id,username,tweet",
        [(n, n, 1577836800000, by, w.handles[by], text) for n, by, text in w.posts],
    ),
    "snscrape": lambda w: save(
        "x.jsonl",
        [
            {
                "_type": "Tweet",
                "id": int(n),
                "rawContent": text,
                "user": {"id": int(by), "username": w.handles[by]},
            }
            for n, by, text in w.posts
        ],
    ),
    "rtweet": lambda w: table(
        "x.csv",
        "user_id,status_id,screen_name,text",
        [("x" + by, "x" + n, w.handles[by], text) for n, by, text in w.posts],
        quoting=csv.QUOTE_ALL,
    ),
    **{
        name: lambda w, header=header: table(
            "x.csv", header, [(n, n, by, w.handles[by], text) for n, by, text in w.posts]
        )
        for name, header in [
            ("TCAT", "id,filter_level,from_user_id,from_user_name,text"),
            ("TAGS", "id_str,status_url,from_user_id_str,from_user,text"),
            ("4CAT", "id,thread_id,author_id,author,body"),
        ]
    },
    "json_normalize": lambda w: table(
        "x.csv",
        "id_str,full_text,user.id_str,user.name,user.screen_name",
        [(n, text, by, "A name", w.handles[by]) for n, by, text in w.posts],
    ),
}
USERS = {
    "twarc-csv-users": lambda w: table(
        "x.csv", "id,username,public_metrics.followers_count", [(*pair, 3) for pair in w.handles.items()]
    ),
    "Neo4j Browser": lambda w: table(
        "export.csv", "u.id,u.handle", [(n, f'"{h}"') for n, h in w.handles.items()]
    ),
}
SEEDS = range(4)


@pytest.mark.parametrize("layout", DIRECTED)
def test_directed_follows(layout):
    for w in map(world, SEEDS):
        loaded = load(DIRECTED[layout](w))
        assert set(loaded["follows"]) == set(w.follows)
        assert set(loaded["users"]) <= set(w.handles)
        assert {table for table, rows in loaded.rows.items() if rows} <= {"users", "follows"}


@pytest.mark.parametrize("layout", UNDIRECTED)
def test_undirected_follows(layout):
    for w in map(world, SEEDS):
        assert set(load(UNDIRECTED[layout](w))["follows"]) == {*w.follows, *((b, a) for a, b in w.follows)}


@pytest.mark.parametrize("layout", POSTS)
def test_posts_and_their_authors(layout):
    for w in map(world, SEEDS):
        loaded = load(POSTS[layout](w))
        assert [(n, row["author"], row["text"]) for n, row in loaded["tweets"].items()] == w.posts
        assert {n: row["handle"] for n, row in loaded["users"].items()} == {
            by: w.handles[by] for _, by, _ in w.posts
        }


@pytest.mark.parametrize("layout", USERS)
def test_users(layout):
    for w in map(world, SEEDS):
        assert {n: row["handle"] for n, row in load(USERS[layout](w))["users"].items()} == w.handles


def test_users_keyed_only_by_a_handle():
    for w in map(world, range(20)):
        names = list(w.handles.values())
        rows = [(name, other, names[0]) for name, other in zip(names, reversed(names), strict=True)]
        assert list(load(table("users.csv", "username,role,state", rows))["users"]) == names


EXCLUSIONS = {
    "Misskey-blocking": ("id,blockeeId,blockerId\nx,u2,u1\n", "blocks"),
    "Misskey-muting": ("id,muteeId,muterId,expiresAt\nx,u2,u1,\n", "mutes"),
}
OPT_OUTS = {
    "Misskey-user": (
        "id,isExplorable,movedToUri,isLocked,isSuspended,isDeleted,featured\n"
        "a,t,,f,f,f,https://x.example/a\nb,f,,f,f,f,\nc,t,u,f,f,f,\nd,t,,t,f,f,\ne,t,,f,t,f,\nf,t,,f,f,t,\n"
    ),
    "Mastodon-accounts": (
        "id,username,discoverable,moved_to_account_id,silenced_at,memorial\n"
        "a,a,t,,,f\nb,b,f,,,f\nc,c,,,,f\nd,d,t,7,,f\ne,e,t,,2024-01-01,f\nf,f,t,,,t\n"
    ),
}


@pytest.mark.parametrize("layout", EXCLUSIONS)
def test_exclusions(layout):
    text, name = EXCLUSIONS[layout]
    assert load(save("x.csv", text)).rows == {name: [{"user": "u1", "target": "u2"}]}


@pytest.mark.parametrize("layout", OPT_OUTS)
def test_each_opt_out_hides(layout):
    users = load(save("x.csv", OPT_OUTS[layout]))["users"]
    assert [id for id, row in users.items() if is_unavailable(row)] == ["b", "c", "d", "e", "f"]


NOT_READ = {
    "neo4j-admin-other-edges": ("e.csv", ":START_ID(User),:END_ID(Tweet)\n1,2\n", "id spaces"),
    "APOC": ("all.csv", "_id,_labels,name,_start,_end,_type\n1,:User,Ana,,,\n", "APOC"),
    "APOC-JSON": ("all.json", '{"type": "node", "id": "0", "labels": [], "properties": {}}', "APOC"),
    "Graphology": ("g.json", '{"options": {}, "nodes": [{"key": "a"}], "edges": []}', "fit no table"),
    "direct-messages": ("direct_messages.csv", "id,user_id,text\n1,2,hi\n", "private messages"),
    "NodeXL": ("e.csv", "Vertex 1,Vertex 2,Relationship\nana,bo,Followed\n", "NodeXL"),
    "Mastodon-archive": (
        "outbox.json",
        '{"@context": "x", "id": "o", "orderedItems": []}',
        "Mastodon archive",
    ),
    "Instagram": ("followers_1.json", '[{"title": "", "string_list_data": [{"value": "bo"}]}]', "Instagram"),
    "Cytoscape": ("g.json", '{"data": {}, "elements": {"nodes": []}}', "fit no table"),
    "Graphviz": ("g.dot", "digraph G {\n a -> b\n}\n", "Graphviz"),
}


@pytest.mark.parametrize("layout", NOT_READ)
def test_what_is_not_read_is_refused(layout):
    name, text, words = NOT_READ[layout]
    assert words in refusal(save(name, text))


def test_no_layout_lacks_a_test():
    assert set(LAYOUTS) <= {*DIRECTED, *POSTS, *USERS, *EXCLUSIONS, *OPT_OUTS, *NOT_READ}
