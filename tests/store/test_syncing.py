"""What a sync may delete or loosen, and what outlives it."""

from datetime import datetime, timedelta

import pytest
from networks import batches, follows, ids, pairs, removal, store, stored, tagged, ties

import graphrec
from graphrec.errors import InputError, UnknownUserError
from graphrec.tables import UNCONFIRMED, Removal, as_arrow, utc_now


def users(names, **columns):
    return [{"id": name, **columns} for name in names]


def sync(graph, yes=False, **network):
    return graph.write(batches(network), sync=True, yes=yes)


def test_the_summary_and_the_guard_count_all_that_goes_with_an_account(graph):
    others = [f"u{number}" for number in range(12)]
    store(
        graph,
        follows=follows(" ".join(f"{other}>hub hub>{other}" for other in others) + " u0>u1,x hub>x"),
        tweets=[{"id": "1", "author": "hub", "text": "t"}, {"id": "2", "author": "u0", "text": "t"}],
        user_tags=tagged(hub="a b", u0="a"),
        lists=[{"id": "own", "owner": "hub"}],
        list_members=[{"list": name, "user": user} for name in ("own", "other") for user in ("hub", "u1")],
        interactions=[{"user": "u0", "target": "hub", "kind": kind} for kind in ("like", "reply")],
        impressions=ties("hub>u3 u3>u4"),
        unfollows=ties("u2>x"),
        blocks=ties("u1>x"),
    )
    before, fewer = graph.stats(), batches({"users": users(others)})
    expected = {"users": 2, "follows": 26, "tweets": 1, "user_tags": 2, "lists": 1, "list_members": 3}
    expected |= {"unfollows": 1, "interactions": 2, "impressions": 1}
    told = graph.write(fewer, sync=True, dry_run=True)
    assert {name: change.removed for name, change in told.tables.items()} == expected
    with pytest.raises(InputError, match=r"delete 26 follows.*--yes"):
        graph.write(fewer, sync=True)
    assert graph.stats() == before
    assert graph.write(fewer, sync=True, yes=True) == told
    after = graph.stats()
    gone = {name: before[name] - after[name] for name in before if before[name] != after[name]}
    assert gone == expected | {"tags": 1}


def test_blocks_mutes_and_dismissals_hold_when_an_account_returns(graph, tmp_path):
    network = {"users": users("abcdefg", bio="#here"), "follows": follows("a>b b>c,d,e,f,g")}
    store(graph, **network, blocks=ties("a>c d>a"), mutes=ties("a>e"), dismissals=ties("a>f"))
    for _ in range(2):  # the site's own table has lost them too
        sync(graph, yes=True, users=users("ab"), follows=follows("a>b"), blocks=[])
    assert [row["id"] for row in stored(graph)["users"]] == ["a", "b"]
    assert (graph.stats()["users"], graph.stats()["departed"]) == (2, 5)
    assert not graph.recommend("a", strategy="fof")
    with pytest.raises(UnknownUserError):
        graph.find("c")

    graph.export(tmp_path / "export")
    with graphrec.connect(tmp_path / "restored") as restored:
        restored.load(tmp_path / "export")
        assert stored(restored) == stored(graph)
        for each in (graph, restored):
            sync(each, **network)
            assert ids(each.recommend("a", strategy="fof")) == ["g"]
            assert stored(each)["users"][2]["bio"] == "#here"
            assert "departed" not in each.stats()


def test_an_account_that_a_service_deleted_takes_its_blocks_along(embedded):
    store(embedded, follows=follows("a>b"), blocks=ties("a>c c>b d>c"))
    sync(embedded, yes=True, users=users("abc"))
    assert embedded.write([removal("users", id="c")]).tables["blocks"].removed == 3
    assert stored(embedded, "blocks", "departed") == {"blocks": [], "departed": [{"id": "d"}]}


@pytest.mark.parametrize(("flag", "barring"), [("discoverable", False), ("private", True)])
def test_a_sync_asks_before_it_opts_people_back_in(graph, flag, barring):
    people = [str(number) for number in range(12)]
    closed = users(people, **{flag: barring})
    store(graph, users=closed)
    for rows in (users(people, **{flag: not barring}), [{"id": "0", flag: None}, *closed[1:]]):
        with pytest.raises(InputError, match=f"lift the `{flag}` setting.*--yes"):
            sync(graph, users=rows)
    assert {row[flag] for row in stored(graph)["users"]} == {barring}
    assert sync(graph, users=[{"id": "0", flag: not barring}, *closed[1:]]).loosened[flag].accounts == 1
    assert sync(graph, yes=True, users=users(people, **{flag: None})).loosened[flag].blank == 11


def test_a_follow_that_a_sync_ends_is_an_unfollow_unless_its_account_went(graph):
    store(graph, follows=follows("a>b,c,gone b>c,d gone>a"))
    store(graph, follows=[{"follower": "a", "followee": "d", "key": UNCONFIRMED}])
    sync(graph, yes=True, users=users("abcd"), follows=follows("a>b b>c,d"))
    assert pairs(graph, "unfollows") == [("a", "c")]
    assert utc_now() - stored(graph)["unfollows"][0]["at"] < timedelta(hours=1)
    assert ids(graph.recommend("a", strategy="fof")) == ["d"]


def test_a_removal_can_date_the_unfollow_or_keep_none(embedded):
    day = datetime(2024, 3, 1)
    store(embedded, follows=follows("a>b x>y"))
    embedded.write(
        [
            Removal("follows", as_arrow("follows", follower=["a"], when=[day])),
            Removal("follows", as_arrow("follows", follower=["x"]), unfollows=False),
        ]
    )
    assert not pairs(embedded)
    assert stored(embedded)["unfollows"] == [{"user": "a", "target": "b", "at": day}]


def test_a_later_refusal_takes_the_posts_stored_earlier(graph):
    tweets = [{"id": name, "author": name, "text": f"#{name}tag piano"} for name in "abcde"]
    store(graph, tweets=tweets)
    flags = [{"private": True}, {"discoverable": False}, {"indexable": False}]
    flags += [{"discoverable": False, "indexable": True}, {"bot": True}]
    summary = store(graph, users=[{"id": name, **flag} for name, flag in zip("abcde", flags, strict=True)])
    assert summary.tables["tweets"].removed == 3
    store(graph, tweets=tweets[2:])
    assert [row["id"] for row in stored(graph)["tweets"]] == ["d", "e"]
    assert graph.stats()["tags"] == 2
    assert not any(graph.profile("a", "tweets").facets.values())


def test_storing_some_users_suggestions_leaves_the_others(graph):
    store(graph, follows=follows("a>b x>b b>c,d"))
    graph.batch(["a", "x"], write=True, strategy="fof")
    graph.batch(["a"], k=1, write=True, strategy="fof")
    assert pairs(graph, "suggested") == [("a", "c"), ("x", "c"), ("x", "d")]


def test_real_people_are_kept_out_of_the_demo_until_it_is_cleared(graph, db, cli, monkeypatch):
    monkeypatch.setattr(graphrec.Graph, "recommend", lambda *_: [])  # training is no concern here
    cli("demo", "--users", 50, "--db", db)
    graph.forget(stored(graph)["users"][0]["id"])
    for mixing in (lambda: store(graph, follows=follows("a>b")), lambda: graph.crawl("bluesky", "a")):
        with pytest.raises(graphrec.GraphrecError, match="demo --clear --db"):
            mixing()
    cli("demo", "--clear", "--db", db)
    assert {kind for kind, total in graph.stats().items() if total} == {"forgotten"}
    store(graph, follows=follows("a>b"))
    assert "does not hold the demo" in cli("demo", "--clear", "--db", db, status=1).err
    assert graph.stats()["users"] == 2
