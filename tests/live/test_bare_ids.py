"""Where most active accounts have a profile, those with evidence come before bare ids."""

import json
from collections import Counter
from datetime import timedelta

import pytest
from live_answers import BYSTANDERS, on_every_read_path
from networks import follows, ids, store, tagged
from rules.members import member
from web.serving import get, served

from graphrec.tables import utc_now

STUBS = [f"a{number:03}" for number in range(600)]  # more than any list is ranked deep, and first among ties
FACET = {"facet": "F7", "source": "tags"}
GROUPED = FACET | {"profiles_first": True}


def profiles(*names):
    return [{"id": name, "handle": name, "name": None, "bio": None} for name in names]


def crawl(graph, named=True):
    """Ann's F7 is jazz, from Fay. Uma and Ulf use it. Pam, Pat and the stubs have it only from Hub."""
    users = profiles("ann", "fay", "hub", "uma", "ulf", *(f"by{number}" for number in range(16)))
    users += [{"id": "pam", "name": "Pam"}, {"id": "pat", "bio": "Hello"}]
    store(
        graph,
        users=users if named else [],
        follows=follows(f"ann>fay,hub fay>hub,known hub>{','.join(STUBS)},pam,pat,known") + BYSTANDERS,
        user_tags=tagged(
            fay="jazz", hub="jazz", uma="jazz golf", ulf="jazz golf kites", pam="golf", pat="golf kites"
        ),
    )
    return graph


@on_every_read_path
def test_a_facet_lists_its_users_then_other_profiles_then_bare_ids_with_the_papers_scores(graph):
    papers = crawl(graph).recommend("ann", k=1000, **FACET)
    assert ids(papers) == [*STUBS, "known", "pam", "uma", "pat", "ulf"]
    scores = {each.id: each.score for each in papers}
    found = graph.recommend("ann", k=6, **GROUPED)
    assert [(each.id, each.score) for each in found] == [
        (name, scores[name]) for name in ("uma", "ulf", "pam", "pat", "a000", "a001")
    ]


def test_pages_why_and_batch_have_the_same_order(embedded):
    crawl(embedded)
    pages = [ids(embedded.recommend("ann", k=3, offset=offset, **GROUPED)) for offset in (0, 3)]
    assert pages == [["uma", "ulf", "pam"], ["pat", "a000", "a001"]]
    assert embedded.why("ann", "pam", **GROUPED).rank == 3
    users = ["ann", "known", "pam"]  # each has other terms in F5 and F7
    for facet in ("F5", "F7"):
        options = GROUPED | {"facet": facet, "k": 6}
        rows = embedded.batch(users, **options).to_pylist()
        assert rows
        for user in {row["user"] for row in rows}:
            live = [(each.id, each.score) for each in embedded.recommend(user, **options)]
            assert [(row["suggestion"], row["score"]) for row in rows if row["user"] == user] == live


def test_the_command_and_the_api_take_the_option(embedded, embedded_db, cli):
    with served(crawl(embedded)) as api:
        assert get(api, "suggestions", user="ann", **GROUPED)[0]["id"] == "uma"
        assert api.get("/api/paths", params={"user": "ann", "other": "uma", **GROUPED}).status_code == 200
    embedded.close()
    asked = ("recommend", "ann", "--db", embedded_db, "--profiles-first")
    assert json.loads(cli(*asked, "--facet", "F7", "--json").out)[0]["id"] == "uma"
    assert "--profiles-first works only" in cli(*asked, "--strategy", "fof", status=1).err


def test_rules_boosts_and_rotation_act_within_the_groups(embedded):
    store(crawl(embedded), users=[member("pat", plan="paid"), member("a005", plan="paid")])
    embedded.set_rules({"boost": [{"account": {"plan": "paid"}, "factor": 5}]})
    assert ids(embedded.recommend("ann", k=5, **GROUPED)) == ["uma", "ulf", "pat", "pam", "a005"]
    assert ids(embedded.recommend("ann", where={"plan": "paid"}, **GROUPED)) == ["pat", "a005"]
    shown = {"user": "ann", "target": "uma", "at": utc_now() - timedelta(minutes=1)}
    store(embedded, impressions=[shown], blocks=[{"user": "pam", "target": "ann"}])
    assert ids(embedded.recommend("ann", k=4, **GROUPED)) == ["ulf", "uma", "pat", "a005"]


def test_the_cap_holds_and_leaves_the_scores(embedded):
    fans, players = ([f"{kind}{number:02}" for number in range(60)] for kind in ("fan", "player"))
    store(
        embedded,
        users=profiles("hub", *fans, *players),
        follows=follows(" ".join(f"{fan}>hub" for fan in fans) + f" hub>{','.join(STUBS[:100])}"),
        user_tags=tagged(hub="jazz", **{name: f"jazz own{name}" for name in players}),
    )
    papers = {each.id: each.score for each in embedded.recommend("fan00", k=1000, **FACET)}
    embedded.set_rules({"max_share": 0.1})
    shown = Counter(embedded.batch(**GROUPED)["suggestion"].to_pylist())
    assert max(shown.values()) <= 1.2 * 0.1 * 221
    found = embedded.recommend("fan00", k=150, **GROUPED)
    assert found[0].id in players
    assert [each.score for each in found] == [papers[each.id] for each in found]


@on_every_read_path
@pytest.mark.parametrize("options", [{}, {"niche": True}, {"interests": "golf"}, {"like": "pam"}], ids=str)
def test_auto_lists_a_bare_id_with_one_follower_last(graph, options):
    found = ids(crawl(graph).recommend("ann", k=40, **options))
    first_stub = min(place for place, name in enumerate(found) if name in STUBS)
    assert {"pat", "known", "by0"} <= set(found[:first_stub])
    assert found[first_stub:] == STUBS[: 40 - first_stub]
    assert ids(graph.recommend("ann", k=5, offset=first_stub - 2, **options)) == found[first_stub - 2 :][:5]
    batch = graph.batch(["ann"], k=40, **options)
    assert batch["suggestion"].to_pylist() == found


def test_a_bare_id_that_several_friends_follow_keeps_its_place(embedded):
    assert ids(crawl(embedded).recommend("ann", k=3)) == ["known", "pam", "pat"]


def test_visitors_and_profile_pages_get_profiles_before_stubs(embedded):
    crawl(embedded)
    assert not set(ids(embedded.recommend(k=20))) & set(STUBS)
    assert ids(embedded.similar("a000", k=2)) == ["pam", "pat"]


@on_every_read_path
def test_a_stub_is_one_no_longer_once_it_follows_the_user_or_gains_a_follower(graph):
    assert not set(ids(crawl(graph).recommend("ann"))) & set(STUBS)
    graph.follow("a300", "ann")
    graph.follow("fay", "a400")
    assert set(ids(graph.recommend("ann"))) & set(STUBS) == {"a300", "a400"}


def test_nothing_changes_where_profiles_are_rare(embedded):
    store(crawl(embedded, named=False), users=profiles("uma", "pam"))
    assert ids(embedded.recommend("ann", **GROUPED)) == STUBS[:10]
    assert "a000" in ids(embedded.recommend("ann"))
