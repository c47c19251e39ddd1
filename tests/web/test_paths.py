"""What `/api/paths` and the finder show, and what they keep to themselves."""

from networks import batches, follows, random_network, store
from reference import Reference
from web.serving import get, ids, served
from web.town import TAG, settle

from graphrec import loading
from graphrec.index import versions
from graphrec.progress import SILENT

KINDS = ("friends", "followers", "both_follow", "follow_both")


def between(api, other, **options):
    found = get(api, "paths", user="ann", other=other, **options)
    assert all(found[kind]["total"] == len(found[kind]["people"]) for kind in KINDS)
    return {kind: ids(found[kind]["people"]) for kind in KINDS if found[kind]["total"]}, found


def test_paths_keep_hidden_follows_hidden_and_name_no_stranger_who_opted_out(embedded):
    store(settle(embedded), users=[{"id": "f2", "discoverable": False}])
    with served(embedded) as api:
        people, found = between(api, "cy")
        # `opted` follows both too. Ann follows f2, and so knows of them.
        assert people == {"friends": ["f2", "f3", "f1"], "both_follow": ["f3"], "follow_both": ["f2", "fan"]}
        assert found["shared"] == [TAG]
        people, found = between(api, "shy")
        assert (people, found["follows_you"]) == ({"friends": ["f3"]}, False)
        people, found = between(api, "golfer", facet="F5")
        # Only Ann's follower has `golf`, so it is named but is no path from Ann.
        assert (people, found["shared"]) == ({"followers": ["fan"]}, [])
        assert get(api, "suggestions", user="ann", facet="F5", only="golfer")[0]["shared"] == ["golf"]


def test_a_refusal_of_paths_is_the_same_for_a_block_as_for_anyone_who_is_not_on_the_list(embedded):
    crowd = " ".join(f"{friend}>c{number}" for number in range(100) for friend in ("f1", "f2"))
    store(settle(embedded), follows=follows(f"{crowd} loner>loner2"))
    with served(embedded) as api:
        assert ids(get(api, "people", q="loner", k=1) + get(api, "people", q="blocker")) == [
            "loner",
            "blocker",
        ]
        others = ("blocker", "loner", "opted", "f1")
        answers = [api.get("/api/paths", params={"user": "ann", "other": other}) for other in others]
    assert len({(answer.status_code, answer.text) for answer in answers}) == 1
    assert answers[0].status_code == 404


def test_paths_agree_with_the_reference(graph):
    network = random_network(3, size=16)
    store(graph, **network)
    reference, checked = Reference(network), 0
    opted_out = {row["id"] for row in network["users"] if not row["discoverable"]}
    with served(graph) as api:
        for user in list(reference.users)[:4]:
            fans = {*reference.followers(user)} - (opted_out - {*reference.friends(user)})
            for suggestion in get(api, "suggestions", user=user, k=100):
                other, named = suggestion["id"], sorted(suggestion["via"])
                found = get(api, "paths", user=user, other=other)
                theirs = set() if reference.hides(other) else {*reference.following(other)}
                unnamed = [friend for friend in reference.connectors(user, other) if friend not in named]
                assert ids(found["friends"]["people"]) == (named + unnamed)[:5]
                assert found["both_follow"]["total"] == len({*reference.friends(user)} & theirs)
                assert found["follow_both"]["total"] == len(fans & {*reference.followed_by(other)})
                assert found["followers"]["total"] == len(fans & theirs)
                checked += 1
    assert checked > 10


def test_the_finder_lists_nobody_who_withdrew_since_the_index_was_made(embedded):
    with served(settle(embedded)) as api:
        # As another client might: with no new revision, so the index stays as it is.
        withdrawn = batches({"users": [{"id": "dee", "private": True}]})
        loading.write(embedded.store, withdrawn, SILENT, keeps_revision=True)
        found = api.get("/api/people?q=ann")
        assert (ids(found.json()), found.headers["x-total-count"]) == (["ann"], "1")
        assert "pia" not in api.get("/api/profile", params={"user": "piaa"}).text.replace("piaa", "")


def test_bare_ids_stand_after_people_on_the_start_page_and_in_paths(embedded):
    ties = "ann>1,2,zoe 1>star,9 2>star,9 zoe>star,9 fan>9"
    users = [{"id": "zoe", "name": "Zoe"}, {"id": "star", "handle": "star"}]
    store(embedded, users=users, follows=follows(ties))
    with served(embedded) as api:
        listed = ids(get(api, "people"))
        assert (listed[0], listed[-1]) == ("star", "9")
        assert between(api, "star")[0] == {"friends": ["zoe", "1", "2"]}


def test_the_finder_knows_a_new_account_and_a_new_name_at_the_next_request(graph, monkeypatch):
    monkeypatch.setattr(versions, "TINY_GRAPH", 0)  # or the index would be rebuilt
    with served(settle(graph)) as api:
        events = [
            {"type": "user", "user": "901", "handle": "zq_new", "name": "Zoë Quill"},
            {"type": "user", "user": "902", "name": "Zoe Quiet", "discoverable": False},
            {"type": "user", "user": "ann", "name": "Ann Quillon"},
            {"type": "follow", "user": "901", "other": "ann"},
        ]
        assert api.post("/api/events", json=events).is_success
        found = api.get("/api/people", params={"q": "qui"})
        assert [each["id"] for each in found.json()] == ["ann", "901"]
        assert found.headers["X-Total-Count"] == "2"
        assert api.get("/api/paths", params={"user": "ann", "other": "zq_new"}).json()["follows_you"]
