"""Events, feedback and its undoing, over HTTP."""

from concurrent.futures import ThreadPoolExecutor

from networks import facts, follows, store, stored
from web.serving import get, ids


def send(api, *events):
    return api.post("/api/events", json=events)


def feedback(api, action, other, user="ann"):
    return api.post("/api/feedback", json={"user": user, "other": other, "action": action})


def test_someone_who_signs_up_and_follows_gets_personal_suggestions_at_once(api):
    events = [{"type": "user", "user": "1042", "handle": "ana", "id": "e0"}]
    events += [
        {"type": "follow", "user": "1042", "other": other, "id": other} for other in ("f1", "f2", "f3")
    ]
    assert send(api, *events).json() == {"stored": 4, "repeated": 0, "ignored": 0}
    assert send(api, *events).json() == {"stored": 0, "repeated": 4, "ignored": 0}
    found = get(api, "suggestions", user="ana")
    assert {row["id"]: row["friends_following"] for row in found}["cy"] == 3


def test_a_bad_call_stores_nothing_and_names_its_place(api, town):
    before, good = stored(town), {"type": "mute", "user": "ann", "other": "cy"}
    refused = send(api, good, good | {"at": "soon"})
    assert (refused.status_code, refused.json()["index"], refused.json()["field"]) == (422, 1, "at")
    assert send(api, *[good] * 1001).status_code == 422
    for body in (
        b"",
        b"{",
        b"{}",
        b"null",
        b"\xff",
        b"[" * 100_000,
        b"[" + b"9" * 5000 + b"]",
        b'[{"\\ud800": 1}]',
    ):
        response = api.post("/api/events", content=body)
        assert (response.status_code, "error" in response.json()) == (422, True), body[:20]
    assert api.post("/api/events", content=b" " * (9 << 20)).status_code == 413
    assert stored(town) == before


def test_concurrent_calls_are_all_stored(api, town):
    events = [{"type": "mute", "user": "fan", "other": f"smith{number:02}"} for number in range(50)]
    with ThreadPoolExecutor(len(events)) as pool:
        assert {answer.status_code for answer in pool.map(lambda event: send(api, event), events)} == {200}
    assert town.store.rows("mutes")["user"].to_pylist().count("fan") == 50


def test_follow_is_refused_across_a_block_as_it_is_after_an_opt_out(api, town):
    before = stored(town)
    answers = [feedback(api, "follow", other) for other in ("blocker", "opted")]
    assert len({(answer.status_code, answer.text) for answer in answers}) == 1
    assert answers[0].status_code == 404
    assert stored(town) == before


def test_undo_restores_the_follow_of_a_private_account(api, town):
    before = facts(town)
    token = feedback(api, "unfollow", "pia").json()["undo"]
    assert api.post("/api/undo", json={"undo": token}).json() == {"changed": True}
    assert facts(town) == before


def test_undo_restores_an_earlier_unfollow_and_is_safe_to_retry(api, town):
    send(
        api,
        *(
            {"type": kind, "user": "ann", "other": "eve", "at": at}
            for kind, at in (("follow", "2019-01-01"), ("unfollow", "2020-01-01"))
        ),
    )
    before = facts(town)
    step = feedback(api, "follow", "eve").json()
    assert facts(town)["unfollows"] != before["unfollows"]
    assert [api.post("/api/undo", json={"undo": step["undo"]}).json()["changed"] for _ in range(2)] == [
        True,
        False,
    ]
    assert facts(town) == before
    assert api.post("/api/undo", json={"undo": "made up"}).status_code == 422


def test_undo_leaves_a_follow_that_was_loaded_meanwhile(api, town):
    step = feedback(api, "follow", "dee").json()
    store(town, follows=follows("ann>dee"))
    assert api.post("/api/undo", json={"undo": step["undo"]}).status_code == 409
    assert "dee" not in ids(get(api, "suggestions", user="ann"))


def test_openapi_describes_the_fields_that_each_event_takes(api):
    body = api.get("/openapi.json").json()["paths"]["/api/events"]["post"]["requestBody"]
    described = {
        each["title"]: each for each in body["content"]["application/json"]["schema"]["items"]["oneOf"]
    }
    assert set(described["shown"]["properties"]) == {
        *("type", "user", "other", "id", "at", "position", "label", "clicked")
    }
    assert {"unrequest", "interaction"} < described.keys()
    assert {"bio", "private"} < described["user"]["properties"].keys()
    for kind, schema in described.items():
        least = {name: {"type": kind, "user": "ann", "other": "cy"}[name] for name in schema["required"]}
        assert send(api, dict.fromkeys(schema["properties"]) | least).status_code == 200
        for name in least:
            assert send(api, least | {name: None}).json()["field"] == name
