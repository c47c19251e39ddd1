"""Made-up files in the shapes that other programs and sites write."""

import json

import pytest

from .loaded import load, refusal, save

IGRAPH = (
    '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    '<key id="v" for="node" attr.name="name" attr.type="string"/><graph edgedefault="directed">'
    '<node id="n0"><data key="v">a</data></node><node id="n1"><data key="v">b</data></node>'
    '<edge source="n0" target="n1"/></graph></graphml>'
)
PAJEK = '*Vertices 2\n1 "a"\n2 "b"\n*Arcs\n'
NODES = [{"id": "a"}, {"id": "b"}]


def saved(name, content):
    return save(name, content if isinstance(content, str) else json.dumps(content))


@pytest.mark.parametrize(
    ("name", "content", "follows"),
    [
        ("g.graphml", IGRAPH, "a>b"),
        ("g.net", PAJEK + "*Edges\n1 2\n", "a>b b>a"),
        ("g.adjlist", "# made up\na b c\nb c\nc\n", "a>b a>c b>c"),
        ("g.json", {"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 0, "target": 1}]}, "a>b"),
        ("g.json", {"nodes": NODES, "edges": [{"from": "a", "to": "b"}]}, "a>b"),
        ("g.json", {"nodes": NODES, "adjacency": [[{"id": "b"}], []]}, "a>b"),
        ("g.json", {"directed": False, "edges": [["a", "b"]]}, "a>b b>a"),
        ("follows.json", {"follower": ["a", "b"], "followee": ["b", "c"]}, "a>b b>c"),
        ("follows.json", {"follower": {"0": "a", "1": "b"}, "followee": {"0": "b", "1": "c"}}, "a>b b>c"),
        ("follows.json", {"columns": ["followee", "follower"], "data": [["a", "b"]]}, "b>a"),
        ("follows.json", [["followee", "follower"], ["a", "b"]], "b>a"),
        ("users.json", {"a": {"following": ["b"], "followers": ["c"]}}, "a>b c>a"),
        ("users.json", [{"_id": {"$oid": "a"}, "following": [{"$oid": "b"}, {"id": "c"}]}], "a>b a>c"),
        ("users.csv", "id,name,following\na,A,b;c\nb,B,c\nc,C,None\n", "a>b a>c b>c"),
        ("following.csv", "user,following\na,b c\nb,c\n", "a>b a>c b>c"),
        ("following.csv", "user,following\na x,b y\n", "a x>b y"),
        ("following.csv", 'user,follows\na,"@b, @c"\nb,@c\nc,\n', "a>b a>c b>c"),
        ("follows.csv", "from,to\nb'a',ObjectId(5f)\n", "a>5f"),
        ("edges.csv", "Undirected network\nsource,target\na,b\n", "a>b b>a"),
        ("follows.txt", "| follower | followee |\n|---|:---|\n| a | b |\n", "a>b"),
        ("edges.txt", "# directed: false\n1 2\n", "1>2 2>1"),
        ("edges.txt", "# Directed, not symmetric\n1 2\n", "1>2"),
        ("edges.csv", "from,to,bidirectional\na,b,true\na,c,false\n", "a>b a>c b>a"),
        (
            "follows.csv",
            "from,to,requested_at,accepted_at\na,b,2024-01-01,2024-01-02\na,c,2024-01-01,\n",
            "a>b",
        ),
        ("follows.csv", "from,to,follow_status\na,b,accepted\na,c,pending\n", "a>b"),
    ],
)
def test_follows(name, content, follows):
    assert " ".join(sorted(map(">".join, load(saved(name, content))["follows"]))) == follows


@pytest.mark.parametrize(
    ("column", "closed", "live"),
    [("post_status", "private", "publish"), ("del_flag", "1", "0"), ("privacy", "Only me", "Everyone")],
)
def test_a_status_column_in_another_spelling(column, closed, live):
    path = save("posts.csv", f"id,user_id,content,{column}\n1,5,a,{closed}\n2,5,b,{live}\n")
    assert list(load(path)["tweets"]) == ["2"]


def test_status_columns_of_users():
    text = "id,account_type,private_account,user_status\n1,bot,no,active\n2,person,yes,deleted\n"
    users = load(save("users.csv", text))["users"]
    assert users == {"1": {"id": "1", "bot": True}, "2": {"id": "2", "private": True, "suspended": True}}


def test_an_id_with_an_at_sign_is_the_same_user():
    loaded = load(save("users.csv", "id\nana\nbo\n"), save("blocks.csv", "user,target\n@ana,@bo\n"))
    assert list(loaded["blocks"]) == [("ana", "bo")]
    loaded = load(save("users.csv", "id\nana\n@ana\n"), save("blocks.csv", "user,target\n@ana,ana\n"))
    assert list(loaded["blocks"]) == [("@ana", "ana")]


def test_rows_that_name_users_by_another_column():
    users = save("users.csv", "id,username,email\n1,ana,a@x.org\n2,bo,b@x.org\n")
    blocks = save("blocks.csv", "user,target\na@x.org,b@x.org\n")
    assert "--column handle=NAME" in refusal(users, blocks)
    assert list(load(users, blocks, columns={"handle": "email"})["blocks"]) == [("1", "2")]


def test_quotes_that_were_never_csv_stay_in_the_text():
    path = save("tweets.tsv", 'id\tauthor\ttext\n1\ta\t"Hi" she said\n')
    assert load(path).column("tweets", "text") == ['"Hi" she said']


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("g.net", PAJEK + "1 2\n*Edges\n2 1\n", "both *Arcs and *Edges"),
        ("g.tgf", "1 ana\n2 bo\n#\n1 2\n", "TGF"),
        ("g.gdf", "nodedef>name VARCHAR,label VARCHAR\n1,Ana\n", "GDF"),
        ("g.dl", "dl n=3\nformat=edgelist1\n", "UCINET"),
        ("follows.txt", "1: 2\n2: 3\n", "adjacency list"),
        ("m.csv", ",a,b,c\na,0,1,0\nb,0,0,1\nc,1,0,0\n", "it is not just follower, followee"),
        ("g.txt", "4 3\n1 2\n2 3\n3 4\n", "numbers of nodes and edges"),
        ("x.csv", "1,2020-01-01\n2,2020-01-02\n", "'2' ('2020-01-01', '2020-01-02')"),
        ("x.csv", "from,to,text\na,b,hello\n", "fit no table"),
        ("users.csv", "1,ana,Ana\n2,bo,Bo\n", "no header, and it is not just id"),
        ("follows.csv", "from,to,status\n1,2,1\n1,3,0\n", "line 3: status '0' is a code"),
        ("follows.csv", "user,target,type\na,b,following\na,c,follower\n", "turn this row round"),
        ("edges.csv", "~from,~to,~label\na,b,follows\na,p,created\n", "no known kind of tie"),
        ("nodes.csv", "Id,Label,type\n1,ana,User\n2,jazz,Hashtag\n", "no kind of user"),
    ],
)
def test_what_would_load_wrongly_is_refused(name, text, words):
    assert words in refusal(save(name, text))
