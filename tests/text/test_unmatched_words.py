"""The user is told of a typed word that finds nobody, and learns nothing of hidden accounts by it."""

import json
from urllib.parse import quote

import pytest
from live_answers import on_every_read_path
from networks import batches, follows, ids, posted, store, tagged
from rules.members import WORKSPACES, members
from web.serving import served

import graphrec
from graphrec import loading
from graphrec.index import versions
from graphrec.progress import SILENT


def club(graph):
    store(
        graph,
        users=[{"id": "shy", "private": True}, {"id": "quiet", "discoverable": False}],
        user_tags=tagged(rider="cycling", sax="jazz", shy="chess", quiet="poker", foe="judo"),
        blocks=[{"user": "foe", "target": "me"}],
        follows=follows("me>pal pal>rider"),
    )
    return graph


def test_python_names_the_words_that_match_nobody(embedded):
    found = club(embedded).search("Jaz, cycling")
    assert (ids(found), found.unmatched) == (["rider"], ["jaz"])
    assert embedded.search("jaz and the cycling of cyclng").unmatched == ["jaz", "cyclng"]
    assert embedded.search("jaz, jaz piano").unmatched == ["jaz", "piano"]
    assert embedded.recommend("me", interests="jaz cycling").unmatched == ["jaz"]
    assert embedded.recommend("me").unmatched == embedded.similar("rider").unmatched == []


def test_a_word_whose_accounts_are_on_another_page_is_matched(embedded):
    club(embedded)
    for offset in (0, 1, 2):
        assert embedded.search("jazz, cycling", 1, offset=offset).unmatched == []


@pytest.mark.parametrize("word", ["chess", "poker", "judo"])
def test_a_hidden_accounts_word_is_answered_as_nobodys(embedded, word):
    found, plain = (club(embedded).search(f"{each}, cycling", user="me") for each in (word, "jaz"))
    assert (found, found.unmatched) == (plain, [word])


def test_a_word_from_outside_the_audience_is_unmatched(embedded):
    store(embedded, users=members(w1="me rider", w2="sax"), user_tags=tagged(rider="cycling", sax="jazz"))
    embedded.set_rules(WORKSPACES)
    assert embedded.search("jazz, cycling", user="me").unmatched == ["jazz"]
    assert embedded.search("jazz, cycling").unmatched == ["jazz", "cycling"]


@on_every_read_path
def test_an_account_that_withdrew_since_the_index_was_made_matches_nothing(graph):
    tags = {f"rider{n}": "cycling rowing" for n in range(20)}
    store(graph, user_tags=tagged(**tags, sax="jazz", horn="jazz", rook="chess", pawn="chess"))
    assert graph.search("cycling rowing jazz chess", 1).unmatched == []
    # As another client might: with no new revision, so the index stays as it is.
    withdrawn = [{"id": name, "private": True} for name in ("sax", "horn", "pawn")]
    loading.write(graph.store, batches({"users": withdrawn}), SILENT, keeps_revision=True)
    assert graph.search("cycling rowing jazz chess", 1).unmatched == ["jazz"]


def test_a_deleted_post_matches_nothing(embedded, monkeypatch):
    monkeypatch.setattr(versions, "TINY_GRAPH", 0)  # or the index would be rebuilt
    [post] = posted("sax", "jazz")
    store(embedded, tweets=[post], user_tags=tagged(**{f"rider{n}": "cycling rowing" for n in range(200)}))
    assert embedded.search("cycling rowing jazz", 1).unmatched == []
    store(embedded, tweets=[post | {"text": "nothing"}])
    assert embedded.search("cycling rowing jazz", 1).unmatched == ["jazz"]


def test_the_api_names_them_in_a_header(embedded):
    with served(club(embedded)) as api:
        for path, name in (("search", "q"), ("suggestions", "interests")):
            answer = api.get(f"/api/{path}", params={name: "jaz, cycling, žába c#"})
            assert answer.json()[0]["id"] == "rider"
            assert answer.headers["X-Unmatched-Words"] == f"jaz,{quote('žába')},c%23"
            assert "X-Unmatched-Words" not in api.get(f"/api/{path}", params={name: "jazz"}).headers
            described = api.get("/openapi.json").json()["paths"][f"/api/{path}"]["get"]
            assert "X-Unmatched-Words" in described["responses"]["200"]["headers"]


def test_the_header_stays_within_what_a_proxy_passes_on(embedded):
    with served(club(embedded)) as api:
        answer = api.get("/api/search", params={"q": " ".join(["jaz", *(f"жж{n}" for n in range(160))])})
        assert answer.headers["X-Unmatched-Words"].startswith("jaz,")
        assert len(answer.headers["X-Unmatched-Words"]) <= 2000


@pytest.mark.parametrize("command", [["search"], ["recommend", "me", "--interests"]])
def test_the_commands_say_so_beside_their_answer(cli, embedded_db, command):
    with graphrec.connect(embedded_db) as graph:
        club(graph)
    printed = cli(*command, "jaz, cycling, chess", "--json", "--db", embedded_db)
    assert json.loads(printed.out)[0]["id"] == "rider"
    assert "Nobody to suggest matches `jaz` or `chess`." in printed.err
