"""What a load does to a store of either kind."""

import random
from datetime import datetime

import pytest
from networks import batches, facts, follows, pairs, random_network, removal, store, stored, tagged

import graphrec
from graphrec.errors import InputError
from graphrec.loading.summary import TableChange


def own_terms(graph, user, source):
    facets = graph.profile(user, source).facets
    return {term for name in ("F1", "F2", "F3", "F6") for term in facets[name]}


def test_referred_users_and_lists_are_created_and_ids_stay_text(graph):
    summary = store(
        graph, follows=follows("007>7,007 7>007 007>7"), list_members=[{"list": "l", "user": "x"}]
    )
    assert [row["id"] for row in stored(graph)["users"]] == ["007", "7", "x"]
    assert pairs(graph) == [("007", "7"), ("7", "007")]
    assert (summary.self_links, summary.tables["lists"].added) == (1, 1)


def test_the_same_load_twice_changes_nothing(graph):
    network = random_network(1)
    graph.write(batches(network))
    before = stored(graph), graph.store.marker()
    assert not graph.write(batches(network)).changes_anything
    assert (stored(graph), graph.store.marker()) == before


def test_an_empty_cell_never_erases_and_the_last_value_wins(graph):
    day = datetime(2020, 5, 17, 8, 30, 0, 123456)
    store(
        graph, users=[{"id": "a", "name": "Ana", "bot": True}], follows=[{**follows("a>b")[0], "since": day}]
    )
    again = [{"id": "a", "name": None, "bot": False, "bio": "one"}, {"id": "a", "bio": "two"}, {"id": "a"}]
    summary = store(graph, users=again, follows=[{**follows("a>b")[0], "since": None, "key": "k"}])
    user, follow = stored(graph)["users"][0], stored(graph)["follows"][0]
    assert (user["name"], user["bot"], user["bio"], follow["since"], follow["key"]) == (
        "Ana",
        False,
        "two",
        day,
        "k",
    )
    assert summary.tables["users"] == TableChange(added=0, changed=1, unchanged=1, removed=0)


def test_tags_are_normalised(embedded):
    store(embedded, user_tags=tagged(a="#Jazz ＪＡＺＺ Straße #"))
    assert pairs(embedded, "user_tags") == [("a", "jazz"), ("a", "strasse")]


def test_hashtags_and_top_words_follow_the_text(graph):
    tweet = {"id": "1", "author": "a", "text": "the #bass piano http://x.example/#no @bo"}
    store(graph, users=[{"id": "a", "bio": "#before"}], tweets=[tweet])
    assert own_terms(graph, "a", "tags") == {"bass", "before"}
    assert own_terms(graph, "a", "tweets") == {"bass", "piano"}
    store(
        graph, users=[{"id": "a", "bio": "#after"}], tweets=[tweet | {"author": "b", "text": "#jazz drums"}]
    )
    assert (own_terms(graph, "a", "tags"), own_terms(graph, "a", "tweets")) == ({"after"}, set())
    assert own_terms(graph, "b", "tweets") == {"jazz", "drums"}
    graph.write([removal("tweets", id="1")])
    assert own_terms(graph, "b", "tweets") == set()
    assert graph.stats()["tags"] == 1


def test_only_the_hundred_newest_tweets_give_words(embedded):
    def tweets(numbers, text):
        return [
            {"id": str(n), "author": "a", "text": text, "created_at": datetime(1900 + n, 1, 1)}
            for n in numbers
        ]

    store(embedded, tweets=tweets(range(10), "early"))
    store(
        embedded,
        tweets=tweets(range(10, 103), "late")
        + tweets(range(103, 107), "four")
        + tweets(range(107, 110), "rare"),
    )
    assert own_terms(embedded, "a", "tweets") == {
        "late"
    }  # "four" is a stop word, and "rare" has only three uses


def test_a_list_lends_tags_or_else_words_or_else_itself(graph):
    members = [{"list": "l", "user": "a"}]
    store(graph, list_members=members)
    assert own_terms(graph, "a", "lists") == {"list:l"}
    store(graph, lists=[{"id": "l", "name": "The Cyclists", "description": "racing"}])
    assert own_terms(graph, "a", "lists") == {"cyclists", "racing"}
    store(graph, lists=[{"id": "l", "tags": ["Bikes"]}])
    assert own_terms(graph, "a", "lists") == {"bikes"}


def test_a_failing_source_writes_nothing(embedded):
    store(embedded, follows=follows("a>b"))

    def torn():
        yield from batches({"follows": follows("a>c")})
        raise InputError("torn")

    with pytest.raises(InputError):
        embedded.write(torn())
    with pytest.raises(InputError, match="1 to 512"):
        store(embedded, follows=follows("a>c"), users=[{"id": "x" * 513}])
    assert pairs(embedded) == [("a", "b")]


def test_sync_gives_what_a_fresh_load_would_and_keeps_dismissals(graph, tmp_path):
    old, new, rng = random_network(2), random_network(2), random.Random(0)
    for table in sorted(set(new) - {"users"}):
        new[table] = [row for row in new[table] if rng.random() < 0.7]
    new["users"] = [row | {"bio": None} for row in new["users"]]
    dropped = [row for row in old["lists"] if row not in new["lists"]]
    new["lists"] += [dict.fromkeys(row) | {"id": row["id"]} for row in dropped]
    graph.write(batches(old))
    graph.write(batches(new), sync=True, yes=True)
    with graphrec.connect(tmp_path / "fresh") as fresh:
        fresh.write(batches(new | {"dismissals": old["dismissals"]}))
        assert facts(graph) == facts(fresh)
        assert graph.stats() | {"history": 0} == fresh.stats() | {"history": 0}
        assert (
            graph.index_directory.fresh().snapshot.digest() == fresh.index_directory.fresh().snapshot.digest()
        )


def test_sync_asks_before_deleting_much_and_a_dry_run_only_tells(embedded):
    store(embedded, follows=follows("a>" + ",".join(map(str, range(40)))), user_tags=tagged(a="x"))
    fewer = batches({"follows": follows("a>1,2")})
    assert embedded.write(fewer, sync=True, dry_run=True).tables["follows"].removed == 38
    with pytest.raises(InputError, match=r"delete 38 follows.*--yes"):
        embedded.write(fewer, sync=True)
    assert embedded.stats()["follows"] == 40
    embedded.write(fewer, sync=True, yes=lambda question: True)
    assert [embedded.stats()[kind] for kind in ("follows", "user_tags", "unfollows")] == [2, 1, 38]


def test_a_synced_out_user_takes_their_tweets_and_lists_but_a_referred_one_keeps_an_opt_out(graph):
    users = [{"id": name, "discoverable": False} for name in "abc"]
    store(
        graph,
        users=users,
        tweets=[{"id": "1", "author": "c", "text": "#x"}],
        lists=[{"id": "l", "owner": "c"}],
    )
    graph.write(batches({"users": users[:1], "follows": follows("a>b")}), sync=True, yes=True)
    assert [(row["id"], row["discoverable"]) for row in stored(graph)["users"]] == [
        ("a", False),
        ("b", False),
    ]
    assert [graph.stats()[kind] for kind in ("tweets", "lists", "tags")] == [0, 0, 0]


def test_removals_act_in_order_and_an_ended_follow_is_an_unfollow(graph):
    store(graph, follows=[row | {"key": row["followee"]} for row in follows("a>b,c x>b,c")])
    graph.write(
        [
            *batches({"follows": follows("a>early gone>a")}),
            removal("follows", follower="a"),
            removal("follows", follower="x", key="b"),
            removal("users", id="gone"),
            *batches({"follows": follows("a>c,d")}),
        ]
    )
    assert pairs(graph) == [("a", "c"), ("a", "d"), ("x", "c")]
    assert pairs(graph, "unfollows") == [("a", "b"), ("x", "b")]


def test_export_and_load_move_everything_between_the_stores(embedded, neo4j_db, tmp_path):
    network = random_network(3)
    odd = " 'x\" \\ =1+1\n[b]{a: 1} नमस्ते "
    network["users"].append({"id": "[1,2]", "name": odd, "bio": "", "followers": 2**40, "language": "en"})
    network["follows"][0] |= {"since": datetime(2011, 1, 2, 3, 4, 5, 678), "key": "k"}
    embedded.write(batches(network))
    embedded.forget(network["users"][0]["id"])
    embedded.batch(k=2, write=True, strategy="fof")
    original = stored(embedded)
    assert all(original[name] for name in (*network, "suggested", "forgotten"))

    with graphrec.connect(neo4j_db) as server, graphrec.connect(tmp_path / "back") as back:
        for origin, destination, format in ((embedded, server, "parquet"), (server, back, "jsonl")):
            origin.export(tmp_path / format, format)
            destination.load(tmp_path / format)
            assert stored(destination) == original
            assert destination.stats() == embedded.stats()
            assert (
                destination.index_directory.fresh().snapshot.digest()
                == embedded.index_directory.fresh().snapshot.digest()
            )
