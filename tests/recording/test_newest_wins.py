"""A load beside the events that are newer or older than its data."""

import os
from datetime import timedelta

import pytest
from networks import batches, facts, follows, ids, store, stored, ties
from processes import Midway

import graphrec
from graphrec.errors import InputError, OptionError
from graphrec.results import Recorded
from graphrec.store import neo4j_store
from graphrec.tables import utc_now

from .happenings import ago, event, events, pairs, rows


def users(names, **columns):
    return [{"id": name, **columns} for name in names.split()]


def sync(graph, as_of=None, **network):
    return graph.write(batches(network), sync=True, as_of=as_of, yes=True)


def suggested(graph, user="me"):
    return ids(graph.recommend(user, strategy="fof"))


def test_an_export_overrules_no_event_that_came_after_it(graph, db, tmp_path, cli):
    people = users("me pal old foe shy banned fine new", discoverable=True, suspended=False)
    posts = [{"id": "1", "author": "shy", "text": "piano"}]
    store(graph, users=people, follows=follows("me>pal,old pal>foe,shy,banned,fine"), tweets=posts)
    graph.export(tmp_path / "export")
    news = [event("shy user", discoverable=False), event("banned user", suspended=True), event("joiner user")]
    news += events("me block foe, me unfollow old, me follow new, me interaction pal")
    graph.record(news)
    before = facts(graph)
    said = cli("load", tmp_path / "export", "--sync", "--db", db).out
    assert "because an event is newer than the data: 9." in said
    plain = graph.load(*(tmp_path / "export").iterdir())
    assert (plain.kept, plain.changes_anything) == (4, False)
    assert (facts(graph), suggested(graph)) == (before, ["fine"])


def test_a_file_is_as_of_a_day_ago_or_its_last_change_unless_told(embedded, embedded_db, tmp_path, cli):
    now, file = utc_now(), tmp_path / "blocks.csv"
    ages = {"hour": timedelta(hours=1), "days": timedelta(days=2), "week": timedelta(days=7)}
    embedded.record([event(f"a block {name}", now - age) for name, age in ages.items()])
    file.write_text("user,target\n")
    os.utime(file, (0, file.stat().st_mtime - 3 * 86_400))
    assert embedded.load(file, sync=True).kept == 2
    assert pairs(embedded, "blocks") == "a>days a>hour"
    file.touch()
    embedded.load(file, sync=True)
    assert pairs(embedded, "blocks") == "a>hour"
    cli("load", file, "--sync", "--yes", "--as-of", "now", "--db", embedded_db)
    assert pairs(embedded, "blocks") == ""
    for moment in ("yesterday", "2999-01-01", utc_now() + timedelta(hours=1)):
        with pytest.raises(OptionError, match="--as-of must be"):
            embedded.load(file, as_of=moment)


def test_an_export_whose_moment_is_damaged_is_refused(embedded, tmp_path):
    store(embedded, follows=follows("a>b"))
    embedded.export(tmp_path / "export", "jsonl")
    (tmp_path / "export" / "_as_of.jsonl").write_text("soon")
    with pytest.raises(InputError, match=r"_as_of\.jsonl does not say when"):
        embedded.load(tmp_path / "export")


@pytest.mark.parametrize("is_sync", [True, False])
def test_a_late_event_loses_against_data_of_a_given_moment(embedded, is_sync):
    network = {"users": users("a b c", private=True), "blocks": ties("a>b")}
    store(embedded, **network)
    embedded.write(batches(network), sync=is_sync, as_of=ago(2))
    embedded.forget("c")  # which writes the store anew
    embedded.record([event("a user", ago(3), private=False), event("a unblock b", ago(3))])
    assert (rows(embedded, "users", "private"), pairs(embedded, "blocks")) == ([(True,), (True,)], "a>b")
    embedded.record([event("a user", ago(1), private=False), event("a unblock b", ago(1))])
    assert (rows(embedded, "users", "private"), pairs(embedded, "blocks")) == ([(False,), (True,)], "")


def test_a_moment_that_was_only_assumed_turns_no_event_away(embedded):
    sync(embedded, users=users("a b c", private=False), follows=follows("a>b"))
    embedded.record([event("a user", ago(300), private=True), event("a follow c", ago(300))])
    embedded.record([event("a user", ago(301), private=False), event("a unfollow b", ago(300))])
    assert (rows(embedded, "users", "id", "private")[0], pairs(embedded, "follows")) == (("a", True), "a>c")


def test_between_two_loads_the_later_one_wins(embedded):
    sync(embedded, "now", users=users("a b c", bio="new"), follows=follows("a>b"), blocks=ties("a>c"))
    sync(embedded, ago(9), users=users("a b c", bio="old"), follows=follows("a>c"), blocks=[])
    assert set(rows(embedded, "users", "bio")) == {("old",)}
    assert [pairs(embedded, table) for table in ("follows", "blocks", "unfollows")] == ["a>c", "", "a>b"]


def test_an_opt_out_takes_the_posts_even_if_it_arrives_after_its_end(embedded):
    post = [{"id": "1", "author": "a", "text": "piano"}]
    opt_out = [event("a user", ago(3), private=True)]
    store(embedded, tweets=post)
    embedded.record([event("a user", ago(2), private=False)])
    embedded.record(opt_out)
    assert (rows(embedded, "users", "private"), embedded.stats()["tweets"]) == ([(False,)], 0)
    store(embedded, tweets=post)
    embedded.record(opt_out)
    assert embedded.stats()["tweets"] == 1


def test_a_removed_account_returns_only_for_a_newer_sign_of_life_and_with_its_flags(graph):
    store(graph, users=users("shy", private=True), follows=follows("me>pal pal>shy,gone"))
    sync(graph, users=users("me pal"))
    late = events("me shown shy, shy shown pal, me click gone, pal unfollow gone, pal dismiss shy")
    assert graph.record([event("pal follow gone", ago(3)), *late]) == Recorded(2, 0, 4)
    assert rows(graph, "users", "id") == [("me",), ("pal",)]
    graph.record(events("pal follow shy"))
    assert (rows(graph, "users", "id", "private")[-1], suggested(graph)) == (("shy", True), [])
    sync(graph, "now", users=users("me pal"))
    graph.write(batches({"follows": follows("pal>shy,gone")}), as_of="now")
    assert suggested(graph) == ["gone"]


def test_impressions_keep_no_account_from_a_sync_and_a_load_takes_no_click_back(embedded):
    shown = [{"user": "me", "target": "pal", "at": ago(1), "clicked": False}]
    store(embedded, users=users("gone"), impressions=shown)
    embedded.record(events("me shown gone, me dismiss gone, me click pal"))
    sync(embedded, users=users("me pal"), impressions=shown)
    assert rows(embedded, "impressions", "target", "clicked") == [("pal", True)]


def test_a_loaded_block_ends_both_follows_and_keeps_others_out(graph):
    first = store(graph, follows=follows("a>b,c b>a c>a x>y"), blocks=ties("y>x"), requests=ties("d>a"))
    assert (first.excluded, first.tables["follows"].added) == (1, 4)
    second = store(graph, blocks=ties("b>a a>d"))
    assert (second.tables["follows"].removed, second.tables["requests"].removed) == (2, 1)
    again = store(graph, follows=follows("a>b d>a"))
    assert (again.excluded, again.changes_anything) == (2, False)
    assert [pairs(graph, table) for table in ("follows", "requests", "unfollows")] == ["a>c c>a", "", ""]


def test_a_blocked_domain_ends_a_newcomers_follow(embedded):
    record = {"user": "a", "target": "a", "key": "x.example", "kind": "domain block", "subject": "x.example"}
    store(embedded, records=[record])
    embedded.record(events("new@x.example follow a"))
    assert (pairs(embedded, "blocks"), pairs(embedded, "follows")) == ("a>new@x.example", "")


@pytest.mark.parametrize("rows_per_transaction", [1, 100])
def test_events_that_arrive_during_a_sync_win_too(graph, db, monkeypatch, rows_per_transaction):
    monkeypatch.setattr(neo4j_store, "ROWS_PER_TRANSACTION", rows_per_transaction)
    store(graph, users=users("a b c d back", bio="old"), follows=follows("a>b"), blocks=ties("a>d"))
    news = [*events("a follow b, c block a, a block d"), event("a user", bio="newest"), event("back user")]
    with graphrec.connect(db, progress=Midway(lambda: graph.record(news), "Preparing", rows=0)) as loader:
        sync(loader, users=users("a b c d", bio="new"), follows=follows("a>c b>c"), blocks=[])
    assert [pairs(graph, table) for table in ("follows", "blocks", "unfollows")] == ["a>b b>c", "a>d c>a", ""]
    assert rows(graph, "users", "id", "bio")[:3] == [("a", "newest"), ("b", "new"), ("back", "old")]


def test_undo_is_newer_than_a_snapshot_of_what_it_takes_back(embedded, tmp_path):
    store(embedded, follows=follows("me>pal pal>new"))
    step = embedded.feedback("follow", "me", "new")
    embedded.export(tmp_path / "export")
    embedded.undo(step.undo)
    embedded.load(tmp_path / "export", sync=True)
    assert suggested(embedded) == ["new"]


def test_a_request_bars_the_account_until_it_ends(graph):
    store(graph, follows=follows("me>pal pal>a,b,c,d"))
    graph.batch(write=True, strategy="fof")
    graph.record(events("me request a, me request b, me request c"))
    assert (suggested(graph), pairs(graph, "suggested")) == (["d"], "me>d")
    assert graph.why("me", "a", strategy="fof").reason == "you have asked to follow them"
    assert graph.batch(["me"], strategy="fof")["suggestion"].to_pylist() == ["d"]
    graph.record(events("me unrequest a, me follow b"))
    assert (suggested(graph), stored(graph)["requests"][0]["target"]) == (["a", "d"], "c")


def test_a_plain_load_of_other_rows_leaves_a_syncs_moment(embedded):
    sync(embedded, utc_now(), users=users("a b", private=True), blocks=ties("a>b"))
    store(embedded, users=users("c", private=False), blocks=ties("c>b"))
    late = utc_now() - timedelta(hours=2)
    embedded.record([event("a user", late, private=False), event("a unblock b", late)])
    assert (rows(embedded, "users", "private").count((True,)), pairs(embedded, "blocks")) == (2, "a>b c>b")


def test_a_row_is_as_new_as_its_own_date(embedded):
    earlier, later = (utc_now() - timedelta(hours=hours) for hours in (5, 1))
    embedded.record(
        [event("a unblock b", earlier), event("a unblock c", later), event("a unfollow d", earlier)]
    )
    blocks = [{"user": "a", "target": "b", "at": later}, {"user": "a", "target": "c", "at": earlier}]
    store(embedded, blocks=blocks, follows=[{"follower": "a", "followee": "d", "since": later}])
    assert [pairs(embedded, table) for table in ("blocks", "follows", "unfollows")] == ["a>b", "a>d", ""]


def test_late_events_make_no_account_that_a_sync_lacks_but_their_opt_outs_count(graph):
    store(graph, users=users("a removed"))
    sync(graph, ago(2), users=users("a"))
    graph.record(
        [event(f"{name} user", ago(3), private=True, bio="secret") for name in ("removed", "unseen")]
    )
    assert rows(graph, "users", "id") == [("a",)]
    graph.record(events("a follow removed, a follow unseen"))
    assert rows(graph, "users", "id", "private", "bio")[1:] == [
        ("removed", True, None),
        ("unseen", True, None),
    ]


def test_an_opt_out_that_newer_data_has_lifted_takes_no_posts(embedded):
    sync(
        embedded,
        ago(1),
        users=users("a", private=False),
        tweets=[{"id": "1", "author": "a", "text": "piano"}],
    )
    embedded.record([event("a user", ago(3), private=True)])
    assert (rows(embedded, "users", "private"), embedded.stats()["tweets"]) == ([(False,)], 1)


def test_a_sync_settles_its_own_moment_though_a_newer_event_has_made_the_same_change(embedded):
    embedded.record([event("a block b", ago(6)), event("a unblock b", ago(1))])
    sync(embedded, ago(4), blocks=[])
    embedded.record([event("a unblock b", ago(5)), event("a follow b", ago(3))])
    assert pairs(embedded, "follows") == "a>b"


def test_a_late_click_implies_an_impression_that_a_later_click_belongs_to(embedded):
    clicked, shown = ago(1), ago(1) + timedelta(minutes=20)
    embedded.record([event("a shown b", shown), event("a click b", clicked)])
    embedded.record([event("a click b", ago(2))])
    assert rows(embedded, "impressions", "at", "clicked") == [(ago(2), True), (shown, False)]
