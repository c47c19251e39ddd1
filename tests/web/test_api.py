"""The JSON API, over HTTP."""

from dataclasses import asdict

import pytest
from networks import batches, random_network, store, stored
from reference import Reference
from web.serving import served
from web.town import BIO, NAME, ODD_ID, TAG, settle

from graphrec import loading
from graphrec.progress import SILENT
from graphrec.results import web_link


@pytest.fixture
def api(embedded):
    with served(settle(embedded)) as client:
        yield client


def get(api, path, **query):
    response = api.get(f"/api/{path}", params=query)
    assert response.status_code == 200, response.text
    return response.json()


def ids(rows):
    return [row["id"] for row in rows]


def test_suggestions_are_the_librarys_with_text_untouched_and_only_web_links(api, embedded):
    found = get(api, "suggestions", user="@ann_a", strategy="fof", k=3)
    assert [(row["id"], row["score"]) for row in found] == [("cy", 3), ("dee", 2), ("eve", 1)]
    assert (found[0]["name"], found[0]["bio"], found[0]["shared"]) == (NAME, BIO, [TAG])
    assert [row["url"] for row in found] == [None, "https://example.org/dee", None]
    expected = [asdict(each) | {"url": web_link(each.url)} for each in embedded.recommend("ann")]
    assert get(api, "suggestions", user="ann") == expected


@pytest.mark.parametrize(
    "url", ["javascript:x", " https://a.org", "data:text/html,x", "//a.org", "http://", "httpſ://a.org", ""]
)
def test_what_is_no_web_address_is_no_link(url):
    assert web_link(url) is None


def test_search_profile_and_odd_ids(api):
    assert ids(get(api, "search", q="CHESS")) == ["eve", "f1"]
    assert ids(get(api, "search", q="chess", user="ann")) == ["eve"]
    assert "eve" in ids(get(api, "suggestions", interests="chess"))
    profile = get(api, "profile", user="ann")
    filled = {name: terms for name, terms in profile["facets"].items() if terms}
    assert filled == {"F3": [TAG], "F4": ["kites"], "F5": ["golf"], "F6": ["solo"], "F7": ["chess"]}
    cut = get(api, "profile", user="ann", terms=0)
    assert (cut["facets"]["F7"], cut["facet_sizes"]["F7"]) == ([], 1)
    assert get(api, "profile", user=ODD_ID)["id"] == ODD_ID


@pytest.mark.parametrize("action", ["follow", "dismiss"])
def test_feedback_counts_at_once_and_undo_leaves_no_trace(graph, action):
    with served(settle(graph)) as api:
        before, given = stored(graph), {"user": "ann", "other": "cy", "action": action}
        assert api.post("/api/feedback", json=given).json() == {"changed": True}
        assert "cy" not in ids(get(api, "suggestions", user="ann"))
        assert api.post("/api/feedback", json=given | {"undo": True}).json() == {"changed": True}
        assert "cy" in ids(get(api, "suggestions", user="ann"))
        assert stored(graph) == before


def test_an_unfollow_is_remembered_until_undone(api, embedded):
    given = {"user": "ann", "other": "f1", "action": "unfollow"}
    api.post("/api/feedback", json=given)
    assert embedded.why("ann", "f1").reason == "you unfollowed them recently"
    api.post("/api/feedback", json=given | {"undo": True})
    assert embedded.why("ann", "f1").reason == "you already follow them"


def test_the_finder_ranks_by_fit_and_lists_nobody_who_withdrew(api, embedded):
    assert ids(get(api, "people", q=" @ANN")) == ["ann", "dee"]
    assert get(api, "people", q=".*") == []
    # As another client might: with no new revision, so the index stays as it is.
    loading.write(
        embedded.store, batches({"users": [{"id": "dee", "private": True}]}), SILENT, keeps_revision=True
    )
    assert ids(get(api, "people", q="ann")) == ["ann"]
    assert "pia" not in api.get("/api/profile", params={"user": "piaa"}).text.replace("piaa", "")


def test_the_finder_finds_a_name_as_it_is_written(embedded):
    names = {"tr": "\u0130pek", "el": "\u039d\u0399\u039a\u039f\u03a3"}
    store(settle(embedded), users=[{"id": user, "name": name} for user, name in names.items()])
    with served(embedded) as api:
        for user, name in names.items():
            assert [each["id"] for each in api.get("/api/people", params={"q": name}).json()] == [user]


def test_paths_keep_hidden_follows_hidden(api):
    found = get(api, "paths", user="ann", other="cy")
    between = {kind: ids(found[kind]["people"]) for kind in ("friends", "both_follow", "follow_both")}
    assert between == {"friends": ["f1", "f2", "f3"], "both_follow": ["f3"], "follow_both": ["f2", "fan"]}
    assert found["shared"] == [TAG]
    shy = get(api, "paths", user="ann", other="shy")
    assert (shy["both_follow"]["total"], shy["follows_you"]) == (0, False)


def test_paths_do_not_tell_a_block_from_any_other_cause(api):
    answers = [api.get("/api/paths", params={"user": "ann", "other": o}) for o in ("blocker", "opted", "f1")]
    assert len({(answer.status_code, answer.text) for answer in answers}) == 1
    assert answers[0].status_code == 404


def test_paths_agree_with_the_reference(graph):
    network = random_network(3, size=16)
    store(graph, **network)
    reference = Reference(network)
    with served(graph) as api:
        for user in list(reference.users)[:6]:
            for other in reference.eligible(user):
                found = get(api, "paths", user=user, other=other)
                theirs = [] if reference.hides(other) else reference.following(other)
                assert ids(found["friends"]["people"]) == reference.connectors(user, other)[:5]
                assert found["both_follow"]["total"] == len({*reference.friends(user)} & {*theirs})
                fans = {*reference.followers(user)} & {*reference.followed_by(other)}
                assert found["follow_both"]["total"] == len(fans)


def test_bad_requests_get_one_line_with_the_cause(api):
    cases = {
        "suggestions": (422, "Give `user`"),
        "suggestions?user=nobody": (404, "`nobody`"),
        "suggestions?user=%00%ff": (404, "No single account"),
        "suggestions?user=ann&k=101": (422, "query k:"),
        "suggestions?user=ann&stratgy=fof": (422, "stratgy"),
        "suggestions?user=ann&facet=F9": (422, "Choose from"),
        "suggestions?user=ann&facet=F1": (422, "has no tags"),
        "suggestions?user=ann&diversity=nan": (422, "from 0 to 1"),
        "search?q=+": (422, "Give some words"),
        "search?q=" + "a" * 1001: (422, "at most 1000"),
        "nothing": (404, "Not Found"),
    }
    for path, (status, cause) in cases.items():
        response = api.get(f"/api/{path}")
        assert (response.status_code, cause in response.json()["error"]) == (status, True), response.text
    bodies = [b"{", b"[]", b'{"user": "\\ud800", "other": "cy", "action": "follow"}']
    for body in (*bodies, b'{"user": "ann", "other": "Ann_A", "action": "follow"}'):
        response = api.post("/api/feedback", content=body, headers={"content-type": "application/json"})
        assert (response.status_code, list(response.json())) == (422, ["error"])
    assert api.post("/api/feedback", content=b" " * 20_000).status_code == 413
    assert api.post("/api/feedback", content=iter([b"{}"])).status_code == 411


def test_openapi_describes_every_route(api):
    described = api.get("/openapi.json").json()
    names = (
        "suggestions",
        "search",
        "profile",
        "paths",
        "people",
        "network",
        "feedback",
        "refresh",
        "health",
    )
    assert set(described["paths"]) == {f"/api/{name}" for name in names}
    assert "reason" in described["components"]["schemas"]["Suggestion"]["properties"]
    assert api.get("/docs").status_code == 404
