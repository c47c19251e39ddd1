"""Audience rules, `where` and `only`, on small graphs that are worked out by hand."""

import numpy as np
import pytest
from live_answers import BYSTANDERS, on_every_read_path
from networks import follows, ids, store, tagged
from snapshots import index_of, lists, pairs
from web.serving import get, served

from graphrec.errors import OptionError
from graphrec.profiles import neighbourhoods
from graphrec.recommending import live
from graphrec.rules import Rules
from graphrec.strategies.ranking import Ground, Ranking
from rules.members import WORKSPACES, member, members

BARRED = "a rule of this site bars this account"


def offices(graph):
    """Me follows `out`, of another workspace, and both `out` and `pal` follow `a`."""
    links = follows("me>pal,out pal>a,x out>a,b,x a>pal") + BYSTANDERS
    store(graph, users=members(w1="me pal a b idle", w2="out x"), follows=links, user_tags=tagged(x="jazz"))
    graph.set_rules(WORKSPACES)
    return graph


@on_every_read_path
def test_a_friend_outside_the_audience_is_neither_named_nor_counted(graph):
    found = offices(graph).recommend("me", strategy="fof")
    assert [(each.id, each.reason, each.via, each.friends_following) for each in found] == [
        ("a", "followed by pal", ["pal"], 1),
        ("b", "close to you in the follow graph", [], 0),
    ]


def test_why_names_the_rule_and_gives_no_block_away(embedded):
    store(offices(embedded), blocks=[{"user": "x", "target": "me"}])
    assert {embedded.why("me", other).reason for other in ("x", "out", "by1")} == {BARRED}
    assert embedded.why("by1", "by1").reason == "this is you"


def test_a_visitor_and_a_member_without_the_attribute_see_nobody(embedded):
    offices(embedded)
    assert not embedded.recommend() and not embedded.recommend("by1") and not embedded.search("jazz")
    assert not embedded.search("jazz", user="me", where={"workspace": "w2"})
    assert not embedded.similar("out", user="me") and ids(embedded.similar("pal", user="me")) == ["a"]


def test_a_function_that_makes_its_own_ranking_cannot_break_a_rule(embedded):
    def everyone(request):
        accounts = request.index.accounts.ids.find(["x", "b"])[None]
        return Ranking(accounts, np.ones((1, 2)), np.full((1, 2), Ground.CUSTOM))

    assert ids(offices(embedded).recommend("me", strategy=everyone)) == ["b"]


@pytest.mark.parametrize("strategy", ["auto", "blend"])
def test_a_small_workspace_fills_its_boxes_though_nobody_follows_its_members(strategy):
    small = [f"z{number:02}" for number in range(15)]
    crowd = [member(f"c{number}", workspace="big") for number in range(2000)]
    stars = [(f"c{number}", f"c{number % 300}") for number in range(300, 2000)]
    index = index_of([*stars, ("z00", "z01")], users=crowd + members(small=" ".join(small)))
    boxes = lists(index, [*small, "c5"], strategy=strategy, rules=Rules(same=("workspace",)))
    assert all(len(set(box) & set(small) - {user}) == 10 for user, box in boxes.items() if user != "c5")
    assert {sum(name in box for box in boxes.values()) for name in small[2:]} <= {9, 10, 11}  # evenly
    assert boxes["z02"][0] == "z01" and len(boxes["c5"]) == 10 and not set(boxes["c5"]) & set(small)


def test_friends_of_friends_in_the_audience_are_not_crowded_out(graph, monkeypatch):
    for module in (neighbourhoods, live):
        monkeypatch.setattr(module, "FOF_LIMIT", 2)
    others = ",".join(f"x{number}" for number in range(9))
    store(graph, users=members(w1="me f g z"), follows=follows(f"me>f,g f>{others},z g>{others}"))
    assert ids(graph.recommend("me", strategy="fof", only=["z"])) == ["z"]
    graph.set_rules(WORKSPACES)
    assert ids(graph.recommend("me", strategy="fof")) == ["z"]
    assert graph.batch(["me"], strategy="fof")["suggestion"].to_pylist() == ["z"]


def test_where_and_only_narrow_one_request(embedded, embedded_db, cli):
    people = [
        member(name, country=code) | {"handle": name * 2} for name, code in pairs("a>DE b>NO c>AT d>DE")
    ]
    store(embedded, users=people, follows=follows("me>f f>a,b,c"))

    def found(**options):
        return sorted(ids(embedded.recommend("me", **options)))

    assert found(where={"country": "DE"}) == ["a", "d"] and found(where={"country": "NO"}) == ["b"]
    assert found(only=["@bb", "d", "f", "gone"]) == ["b", "d"] and found(only=[]) == []
    assert found(only=["a", "b"], where={"country": ["DE", "AT"]}) == ["a"]
    assert embedded.why("me", "b", where={"country": "DE"}).reason == "--where leaves it out"
    with pytest.raises(OptionError, match=r"No account has the attribute `county`\. Did you mean `country`"):
        found(where={"county": "DE"})
    words = ("--where", "country=DE", "--where", "country=AT", "--only", "c", "--only", "b", "--json")
    assert cli("recommend", "me", "--db", embedded_db, *words).out.count('"id": "c"') == 1
    with served(embedded) as api:
        for query, expected in (({"where": "country=AT"}, "c"), ({"only": "a,d"}, "ad"), ({"only": ""}, "")):
            assert [row["id"] for row in get(api, "suggestions", user="me", **query)] == list(expected)
        assert api.get("/api/suggestions", params={"where": "county=DE"}).status_code == 422


def test_the_start_page_offers_no_interest_of_accounts_that_a_visitor_may_not_see(embedded):
    people = [member(name, minor=str(name in "ab").lower()) for name in "abcd"]
    store(embedded, users=people, user_tags=tagged(a="homework", b="homework", c="tax", d="tax"))
    with served(embedded) as api:
        assert get(api, "network")["interests"] == ["homework", "tax"]
        embedded.set_rules({"never": [{"user": {"minor": False}, "account": {"minor": True}}]})
        assert get(api, "network")["interests"] == ["tax"]


def test_no_reason_tells_of_the_terms_of_a_friend_outside_the_audience(embedded):
    store(
        embedded,
        users=members(w1="me tagged near", w2="out"),
        follows=follows("me>out near>out"),
        user_tags=tagged(out="secret", tagged="secret"),
    )

    def reasons():
        return {each.id: each.reason for each in embedded.recommend("me", facet="F7")}

    assert reasons() == {
        "tagged": "has the tag secret, like people you follow",
        "near": "topics in their circle include secret",
    }
    embedded.set_rules(WORKSPACES)
    assert reasons() == {"tagged": "has the tag secret", "near": "connected to you through topics"}


def test_similar_counts_no_account_that_the_viewer_may_not_see(embedded):
    store(
        embedded,
        users=members(w1="me seed twin pal", w2="out"),
        follows=follows("pal>seed,twin out>seed,twin"),
    )
    embedded.set_rules(WORKSPACES)
    assert embedded.similar("seed", user="me")[0].reason == "1 follower in common"


@pytest.mark.parametrize("strategy", ["auto", "blend"])
def test_a_workspace_that_is_newer_than_the_index_has_full_boxes(embedded, strategy):
    index = offices(embedded).index()
    new = [f"n{number}" for number in range(4)]
    embedded.record({"type": "user", "user": name, "attributes": {"workspace": "w3"}} for name in new)
    assert sorted(ids(embedded.recommend("n0", strategy=strategy))) == new[1:]
    assert embedded.index_directory.held is index


def test_an_empty_answer_names_the_attribute_that_is_missing(embedded, embedded_db, cli):
    offices(embedded)
    assert "This user has no `workspace`" in cli("recommend", "by1", "--db", embedded_db).err
    assert "A visitor has no `workspace`" in cli("search", "jazz", "--db", embedded_db).err
    with served(embedded) as api:
        assert get(api, "network")["visitors_see_nobody"]
