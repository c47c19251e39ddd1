"""Small files in the shapes of public data sets and bug reports, each of which once loaded wrongly."""

import json
from pathlib import Path

import pytest

from .loaded import load, refusal, save

CASES = Path(__file__).parent / "cases"
FOUR = "ana>bo ana>cy bo>cy cy>di"
FIVE = "ana bo cy di ed"
BY_POSITION = {"columns": {"follower": "1", "followee": "2"}}


def summary(loaded):
    """Follows as a>b, posts by their authors, and every account that would be stored."""
    follows, authors = list(loaded["follows"]), [row["author"] for row in loaded["tweets"].values()]
    users = {*loaded["users"], *authors, *(end for pair in follows for end in pair)}
    found = {"follows": map(">".join, follows), "tweets": authors, "users": users, "lists": loaded["lists"]}
    return {name: " ".join(sorted(values)) for name, values in found.items()}


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("accent-two-forms", {}, {"follows": "zoé>bo zoé>cy", "users": "bo cy zoé"}),
        ("common-headers/a", {}, {"follows": "ana>bo"}),
        ("common-headers/b", {}, {"tweets": "ana", "users": "ana"}),
        ("common-headers/c", {}, {"users": "ana"}),
        ("data-row-as-header-role", {}, {"users": FIVE}),
        ("data-row-as-header-state", {}, {"users": FIVE}),
        ("follows-by-handle-split", {}, {"follows": "1>2 2>3", "users": "1 2 3"}),
        *(
            (f"graph-files/{name}", {}, {"follows": FOUR, "users": "ana bo cy di"})
            for name in ("g.graphml", "g.gexf", "nodelink.json", "following.json", "pairs.json")
        ),
        ("list-in-cell", {}, {"follows": "ana>bo ana>cy bo>cy", "users": "ana bo cy"}),
        ("matrix-market", {}, {"follows": "2>1 3>1 4>3", "users": "1 2 3 4"}),
        ("matrix-market", BY_POSITION, {"follows": "2>1 3>1 4>3"}),
        ("neo4j-admin-nodes", {}, {"users": "1 2 3"}),
        ("neo4j-browser-quotes", {}, {"follows": "ana>bo bo>cy"}),
        ("networkx-edgelist/g.edgelist", {}, {"follows": FOUR}),
        ("networkx-edgelist/mixed.edgelist", BY_POSITION, {"follows": "ana>bo bo>cy"}),
        ("posts-without-id", {}, {"tweets": "1 2"}),
        ("private-list-mode", {}, {"lists": "2"}),
        ("rtweet-friends-reversed", {}, {"follows": "11>12 11>13 12>13"}),
        ("snscrape-nested-user/out.jsonl", {}, {"tweets": "11 12", "users": "11 12"}),
        ("snscrape-nested-user/apify.json", {}, {"tweets": "11", "users": "11"}),
        ("twarc-csv-newlines", {}, {"tweets": "11", "users": "11 12"}),
        ("twarc-csv-tweets", {}, {"tweets": "11 12", "users": "11 12"}),
        ("twarc-csv-tweets", {"columns": {"author": "author_id"}}, {"tweets": "11 12"}),
        ("tweets-as-users-kaggle", {}, {"tweets": "Ana B Ana B", "users": "Ana B"}),
        ("tweets-as-users-twint", {}, {"tweets": "11 12 12", "users": "11 12"}),
        ("undirected-gephi", {}, {"follows": "ana>bo bo>ana bo>cy cy>bo"}),
        ("undirected-snap", {}, {"follows": "1>2 1>3 2>1 3>1 3>4 4>3"}),
    ],
)
def test_a_case_is_read_rightly_and_said_in_words(name, options, expected):
    loaded = load(CASES / name, **options)
    assert {table: summary(loaded)[table] for table in expected} == expected
    assert loaded.previews


def test_the_details_of_the_cases():
    twarc = load(CASES / "twarc-csv-newlines")
    assert twarc["tweets"]["1"]["text"] == "new set\n#jazz\nsaxophone tonight"
    assert twarc["users"]["12"] == {"id": "12", "handle": "bo", "private": True}
    assert load(CASES / "twarc-csv-tweets")["tweets"]["1"]["tags"] == ["#jazz"]
    assert load(CASES / "tweets-as-users-twint")["users"]["12"] == {"id": "12", "handle": "bo", "name": "Bo"}
    assert load(CASES / "neo4j-admin-nodes").column("users", "name") == ["Ana", "Bo", "Cy"]
    assert "not in force: 1." in load(CASES / "private-list-mode").notices[0]
    friends = CASES / "rtweet-friends-reversed/friends.csv"
    assert load(friends).previews == [
        f"{friends}: read as \"11 follows 12\", with follower from 'user', followee from 'user_id'. "
        "Each row counts one way; for friendships, add --mutual."
    ]


@pytest.mark.parametrize(
    ("name", "words"),
    [("hash-row-dropped", "e.txt, line 2: '#jazz' could start a row"), ("nodexl-workbook", "NodeXL")],
)
def test_a_case_is_refused_with_its_cause(name, words):
    assert words in refusal(CASES / name)


@pytest.mark.parametrize(
    ("name", "shown", "options", "reading"),
    [
        ("follows-read-as-counts", "'id' ('21', '22')", "follower=id followee=following", "21 follows 8"),
        ("tweets-headerless-merged", "'1' ('ana', 'bo')", "author=1 created_at=2 text=3", "ana wrote post"),
        ("row-key-as-follower", "'FollowerID' ('1', '2', '3')", "follower=FollowerUserID", "30 follows 20"),
        ("proposal-wrong-column/posts.csv", "'description' ('A day by", "text=description", "2 wrote post 1"),
    ],
)
def test_a_refusal_shows_the_columns_and_the_user_chooses(cli, name, shown, options, reading):
    error = cli("load", CASES / name, status=1).err
    assert shown in error
    assert "--column ROLE=NAME" in error
    assert error.count("--column") == 1
    assert f'read as "{reading}' in cli("load", CASES / name, *(f"--column={o}" for o in options.split())).err


def test_a_post_is_no_account():
    message = refusal(CASES / "proposal-wrong-column/likes.csv")
    assert "'post_id' ('700', '701'), which names a post, not an account" in message


def test_a_rows_id_is_no_account():
    loaded = load(CASES / "proposal-takes-row-id")
    assert {table: list(loaded[table]) for table in loaded.rows} == {
        "follows": [("10", "20"), ("20", "30")],
        "requests": [("20", "40")],
        "blocks": [("u1", "u2")],
        "mutes": [("u1", "u2")],
    }


def test_friendships_count_both_ways_when_told(cli):
    folder = CASES / "friendships-one-way"
    assert "one way; for friendships, add --mutual" in cli("load", folder, "--dry-run").err
    assert "Each row counts both ways" in cli("load", folder, "--mutual").err
    assert [each["id"] for each in json.loads(cli("recommend", "ana", "--json").out)] == ["dee"]


def test_misskeys_opt_outs_are_obeyed(embedded):
    folder = CASES / "opt-out-columns-unread"
    users = (folder / "users.csv").read_text().replace("2026-12-01", "2024-12-01")  # never the future
    embedded.load(save("users.csv", users), folder / "follows.csv")
    assert [each.handle for each in embedded.recommend("ana")] == ["fay"]


def test_a_bot_named_by_handle_is_not_suggested(embedded):
    folder = CASES / "follows-by-handle-split"
    embedded.load(folder / "users.csv")
    embedded.load(folder / "follows.csv")
    assert embedded.stats()["users"] == 3
    assert embedded.recommend("ana", strategy="fof") == []
    assert [each.id for each in embedded.recommend("ana", strategy="fof", bots=True)] == ["3"]


def test_a_pending_request_is_not_suggested_until_a_sync_ends_it(embedded, tmp_path):
    file = CASES / "pending-request-suggested" / "follows.csv"
    embedded.load(file)
    assert [each.id for each in embedded.recommend("ana", strategy="fof")] == ["dee"]
    (later := tmp_path / "follows.csv").write_text(file.read_text().replace("ana,cy,pending", ""))
    embedded.load(later, sync=True)
    assert [each.id for each in embedded.recommend("ana", strategy="fof")] == ["cy", "dee"]
