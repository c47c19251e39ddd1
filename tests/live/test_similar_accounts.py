"""Accounts like one account, for its profile page."""

import json

import pytest
from live_answers import on_every_read_path
from networks import follows, ids, store, tagged


@pytest.fixture
def town(graph):
    store(
        graph,
        users=[{"id": "sax", "handle": "Sax"}],
        follows=follows("a>sax,horn,drum b>sax,horn me>pal pal>bike sax>club flute>club"),
        user_tags=tagged(sax="jazz", horn="jazz", bike="cycling", me="cycling"),
    )
    return graph


@on_every_read_path
def test_the_reasons_speak_of_the_account(town):
    found = town.similar("sax")
    assert ids(found)[0] == "horn"
    assert {each.id: each.reason for each in found} == {
        "horn": "2 followers in common; both have the tag jazz",
        "drum": "1 follower in common",
        "club": "followed by Sax",
        "flute": "both follow one of the same accounts",
    }


def test_the_viewer_only_adds_their_exclusions(town):
    assert town.similar("sax", user="me") == town.similar("sax")
    town.dismiss("me", "horn")
    town.follow("me", "drum")
    assert sorted(ids(town.similar("sax", user="me"))) == ["club", "flute"]


@on_every_read_path
def test_nothing_hidden_shows(town):
    store(town, users=[{"id": "sax", "hides_follows": True}], blocks=[{"user": "sax", "target": "drum"}])
    assert ids(town.similar("sax")) == ["horn"]
    assert town.similar("sax", user="drum") == town.similar("sax")
    store(town, users=[{"id": "sax", "private": True}])
    assert town.similar("sax") == []


def test_an_account_newer_than_the_index_has_similar_accounts(ladder):
    index = ladder.index()
    store(ladder, follows=follows("f24>fresh"))
    assert (ladder.similar("fresh")[0].id, ladder.index_directory.held) == ("c24", index)


def test_like_needs_no_user_and_the_command_agrees(town, cli, db):
    assert town.recommend(like="sax")[0].id == "horn"
    printed = json.loads(cli("similar", "@sax", "-k", 2, "--json", "--db", db).out)
    assert [each["id"] for each in printed] == ids(town.similar("sax", 2))
