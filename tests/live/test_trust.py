"""Nobody barred is suggested, reasons are true, and what a user decides holds. On both stores."""

import random
import re
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache
from unittest import mock

import pytest
from live_answers import BYSTANDERS, on_every_read_path
from networks import batches, follows, ids, random_network, store, stored, tagged
from reference import Reference

from graphrec import loading
from graphrec.errors import NoQueryError, OptionError, UnknownUserError
from graphrec.options import STRATEGIES
from graphrec.progress import SILENT
from graphrec.ranker import training

MORE_THAN_THE_POOL = 500
OPTION_SETS = [{"strategy": name} for name in STRATEGIES if name != "search"] + [
    {"text": "bax dex gix kox mux"},
    {"niche": True, "interests": "bax", "diversity": 0.5},
    {"filter": "weights"},
]


@pytest.fixture(autouse=True)
def _quick_training(monkeypatch):
    monkeypatch.setattr(training, "MAX_ROUNDS", 6)
    monkeypatch.setattr(training, "ENSEMBLE_SIZE", 1)
    monkeypatch.setattr(training, "MIN_STEPS", 300)


def suggested(graph, user, **options):
    try:
        return graph.recommend(user, MORE_THAN_THE_POOL, **options)
    except NoQueryError:
        return []


def behind_the_index(graph, **network):
    """Writes without starting a new epoch, which would discard the index."""
    with mock.patch.object(loading, "token", return_value=graph.store.marker().epoch):
        loading.write(graph.store, batches(network), SILENT, keeps_revision=True)


@pytest.mark.parametrize(("seed", "size"), [(1, 45), (2, 160)], ids=["blend", "learned"])
def test_no_barred_account_appears_even_if_the_bar_is_newer_than_the_index(graph, seed, size):
    network, rng = random_network(seed, size, follows_each=max(4, size // 16)), random.Random(seed)
    graph.write(batches(network))
    index = graph.index()
    assert (training.trained(index) is not None) == (size > 100)
    before = Reference(network)
    user = max(before.users, key=lambda name: len(before.friends(name)))
    best = ids(graph.recommend(user))
    late = {
        "follows": [{"follower": user, "followee": best[0]}],
        "blocks": [{"user": best[1], "target": user}],
    }
    for table, other in zip(("blocks", "mutes", "dismissals", "unfollows"), best[2:], strict=False):
        late.setdefault(table, []).append({"user": user, "target": other, "at": None})
    flags = [{"suspended": True}, {"discoverable": False}, {"bot": True}, {"private": True}]
    changed = [before.users[other] | flag for other, flag in zip(best[6:], flags, strict=True)]
    behind_the_index(graph, users=changed, **late)
    after = Reference({name: rows + late.get(name, []) for name, rows in network.items()})
    after.users |= {row["id"]: row for row in changed}

    assert not after.eligible(user) & set(best)
    for options in OPTION_SETS:
        for asking in (user, rng.choice(list(after.users))):
            found = ids(suggested(graph, asking, **options))
            assert len(found) == len(set(found))
            assert set(found) <= after.eligible(asking), options
    assert graph.index_directory.held is index
    assert len(graph.recommend(user, 5)) == 5
    assert not set(ids(suggested(graph, user, bots=True, dormant=True, like=best[1]))) & {*best[:8], best[9]}
    eligible = {name: after.eligible(name) for name in after.users}
    graph.index_directory.fresh = cache(graph.index_directory.fresh)  # one snapshot serves every batch
    for options in OPTION_SETS:
        for row in graph.batch(k=MORE_THAN_THE_POOL, **options).select(["user", "suggestion"]).to_pylist():
            assert row["suggestion"] in eligible[row["user"]], options


@pytest.mark.parametrize("size", [30, 160], ids=["blend", "learned"])
def test_every_reason_is_true_and_rests_on_nothing_hidden(embedded, size):
    network = random_network(3, size, follows_each=max(4, size // 16))
    embedded.write(batches(network))
    reference = Reference(network)
    sources = {"tags": ["tags"], "lists": ["lists"], "posts": ["tags", "tweets"]}

    def terms(user, kind):
        if kind == "bio":
            return set((reference.users[user]["bio"] or "").replace("#", "").split())
        return {term for source in sources[kind] for term in reference.own(user, source)}

    users = list(reference.users)[:25]
    for row in (row for block in embedded.blocks(users, 8) for row in block.to_pylist()):
        user, other = row["user"], row["suggestion"]
        friends = reference.connectors(user, other)
        follows_you = (other, user) in reference.follows and not reference.hides(other)
        assert (row["friends_following"], row["follows_you"]) == (len(friends), follows_you)
        assert 1 <= len(row["evidence"]) == len(row["reason"].split("; ")) <= 2
        for clause in row["evidence"]:
            code = clause["code"]
            if code.endswith("followed_by"):
                assert (clause["count"], len(set(clause["accounts"]))) == (len(friends), min(len(friends), 2))
                assert set(clause["accounts"]) <= set(friends)
                assert clause["names"] == [f"h{friend}" for friend in clause["accounts"]]
            assert follows_you or not code.endswith("follows_you")
            if (kind := code.removeprefix("shared_")) in (*sources, "bio"):
                for holder in (other, user) if code != kind else (other,):
                    assert set(row["shared"]) <= terms(holder, kind)


def test_a_friend_who_has_just_gone_private_is_no_longer_named(graph):
    store(graph, follows=follows("me>ana,bo ana>x bo>x") + BYSTANDERS)
    index = graph.index()
    assert graph.recommend("me")[0].reason == "followed by ana and bo"
    behind_the_index(graph, users=[{"id": "ana", "private": True}])
    assert graph.recommend("me")[0].reason == "followed by bo"
    assert graph.index_directory.held is index


def test_an_account_newer_than_the_index_counts_as_a_user_a_friend_and_a_suggestion(graph):
    store(graph, users=[{"id": "y"}], follows=follows("me>ana ana>x") + BYSTANDERS)
    index = graph.index()
    behind_the_index(graph, follows=follows("ana>new late>ana,new new>y"))
    assert ids(graph.recommend("late", strategy="fof")) == ["x", "y"]
    assert ids(graph.recommend("me", strategy="fof")) == ["x", "new"]
    assert graph.index_directory.held is index
    graph.index()
    assert ids(graph.recommend("me", strategy="fof")) == ["new", "x"]


@on_every_read_path
def test_why_gives_one_answer_for_a_block_an_opt_out_and_a_suspension(graph):
    users = [
        {"id": "out", "discoverable": False, "bot": True},
        {"id": "gone", "suspended": True},
        {"id": "bot", "bot": True},
    ]
    store(
        graph,
        users=users,
        follows=follows("me>ana ana>blocker,out,gone,bot,fine,muted out>me blocker>me far>x"),
        blocks=[{"user": "blocker", "target": "me"}],
        mutes=[{"user": "me", "target": "muted"}],
    )
    for options in ({}, {"strangers": True}, {"bots": True}):
        answers = {replace(graph.why("me", other, **options), id="") for other in ("blocker", "out", "gone")}
        assert [(answer.eligible, answer.rank) for answer in answers] == [(False, None)]
    assert "--bots" in graph.why("me", "bot").reason
    assert graph.why("me", "muted").reason == "you muted them"
    assert graph.why("me", "ana").reason == "you already follow them"
    assert (graph.why("me", "fine").rank, graph.why("me", "fine").reason) == (1, "followed by ana")
    assert (graph.why("me", "far").eligible, graph.why("me", "far").rank) == (True, None)


def test_silence_is_measured_from_the_newest_activity_that_is_not_in_the_future(graph):
    newest = datetime(2012, 12, 1)
    ages = {"lively": 0, "quiet": 170, "silent": 200, "tweeting": 900, "prophet": -40_000}
    users = [{"id": name, "last_active": newest - timedelta(days=days)} for name, days in ages.items()]
    tweets = [
        {"id": "1", "author": "tweeting", "text": "", "created_at": newest},
        {"id": "2", "author": "silent", "text": "", "created_at": datetime(2200, 1, 1)},
    ]
    store(graph, users=users, tweets=tweets, follows=follows(f"me>ana ana>{','.join(ages)},unknown"))
    assert set(ids(graph.recommend("me"))) == {*ages, "unknown"} - {"silent"}
    assert "silent" in ids(graph.recommend("me", dormant=True))


def test_the_users_languages_come_first(embedded):
    users = [
        {"id": i, "language": code}
        for i, code in {"me": "de", "ana": "fr", "a": "ja", "b": "DE-at", "c": "fr"}.items()
    ]
    store(embedded, users=users, follows=follows("me>ana ana>a,b,c,d"))
    assert ids(embedded.recommend("me")) == ["b", "c", "d", "a"]


def test_niche_favours_the_small_account(embedded):
    store(embedded, users=[{"id": "star", "followers": 10**6}], follows=follows("me>a,b a>star,small b>star"))
    assert ids(embedded.recommend("me")) == ["star", "small"]
    assert ids(embedded.recommend("me", niche=True)) == ["small", "star"]


def test_a_user_without_history_gets_interests_or_likes_or_else_popular_accounts(embedded):
    network = follows("a>star,sax,horn b>star,sax,horn c>star,bike")
    store(embedded, users=[{"id": "new"}], follows=network, user_tags=tagged(bike="cycling"))
    first = embedded.recommend("new")[0]
    assert (first.id, first.reason) == ("star", "popular in this network")
    first = embedded.recommend("new", interests="Cycling")[0]
    assert (first.id, first.reason) == ("bike", "has the tag cycling")
    alike = ids(embedded.recommend(None, like="sax"))
    assert (alike[0], "sax" in alike) == ("horn", False)


@on_every_read_path
def test_feedback_counts_at_once_and_dismissals_survive_a_reload(graph):
    network = {"follows": follows("me>ana ana>x,y,z")}
    store(graph, **network)
    assert (graph.follow("me", "x"), graph.follow("me", "x"), graph.dismiss("me", "y")) == (True, False, True)
    assert ids(graph.recommend("me")) == ["z"]
    assert (graph.unfollow("me", "x"), graph.unfollow("me", "z")) == (True, False)
    assert ids(graph.recommend("me")) == ["z"]
    graph.write(batches(network | {"dismissals": []}), sync=True)
    assert ids(graph.recommend("me")) == ["z"]
    graph.dismiss("me", "y", undo=True)
    assert ids(graph.recommend("me")) == ["y", "z"]


def test_a_block_deletes_the_stored_suggestions_that_name_the_person(graph):
    store(graph, follows=follows("me>ana,bo ana>x bo>y,z"))
    graph.batch(["me"], write=True, strategy="fof")
    store(graph, blocks=[{"user": "ana", "target": "me"}, {"user": "me", "target": "y"}])
    assert [row["suggestion"] for row in stored(graph)["suggested"]] == ["z"]


def test_a_forgotten_person_is_nowhere_and_stays_gone(graph, tmp_path):
    network = {
        "users": [{"id": "id-4711", "handle": "secretname", "bio": "#secretbio"}],
        "follows": follows("me>id-4711,bo id-4711>x,me bo>id-4711,y"),
        "tweets": [{"id": "t", "author": "id-4711", "text": "secretword #secrettag"}],
        "lists": [{"id": "id-4711/0", "owner": "id-4711", "name": "secretlist"}],
        "list_members": [{"list": "id-4711/0", "user": "x"}],
    }
    store(graph, **network)
    graph.batch(write=True)
    graph.forget("secretname")
    assert not any(graph.index_directory.folder.rglob("*.arrow"))
    assert store(graph, **network).forgotten
    store(graph, list_members=network["list_members"])
    with pytest.raises(UnknownUserError):
        graph.recommend("secretname")
    graph.export(tmp_path / "export", "jsonl")
    shown = [str(graph.batch().to_pylist()).encode(), str(graph.recommend("me")).encode()]
    shown += [
        path.read_bytes()
        for top in (tmp_path / "export", graph.index_directory.folder)
        for path in top.rglob("*.*")
    ]
    assert not any(b"secret" in content or b"id-4711" in content for content in shown)
    assert graph.stats()["follows"] == 2


@on_every_read_path
def test_no_reason_rests_on_a_blocker_or_a_private_account_or_title(graph):
    owners = {"creeps": "blocker", "patients": "private", "private:ana/secret": "ana"}
    store(
        graph,
        users=[{"id": "private", "private": True}, {"id": "shy", "hides_follows": True}],
        follows=follows("me>ana ana>blocker blocker>far private>star shy>star,me"),
        blocks=[{"user": "blocker", "target": "me"}],
        user_tags=tagged(ana="secret", blocker="secret"),
        lists=[{"id": name, "name": name, "owner": owner} for name, owner in owners.items()],
        list_members=[
            {"list": name, "user": user} for name, by in owners.items() for user in ("me", f"{by}'s")
        ],
    )
    for options in [*OPTION_SETS, {"facet": "F7"}, {"profile": "user", "source": "lists"}]:
        reasons = {each.id: each.reason for each in suggested(graph, "me", **options)}
        assert not re.search("creeps|patients|secret", str(reasons.values())), options
        assert options == {"strategy": "random"} or not reasons.keys() & {"star", "blocker's", "private's"}
        assert not re.search("circle|close to", reasons.get("far", ""))
    assert "far" not in ids(graph.recommend("me", strategy="pagerank"))
    assert "follow" not in graph.why("me", "shy", strangers=True).reason


def test_a_friend_who_has_just_gone_private_leads_nowhere(graph):
    store(graph, follows=follows("me>ana ana>x twin>ana") + BYSTANDERS)
    index = graph.index()
    assert ids(graph.recommend("me", ids="friends")) == ["twin"]
    assert "x" in ids(graph.recommend("me", strategy="pagerank"))
    behind_the_index(graph, users=[{"id": "ana", "private": True}])
    assert graph.recommend("me", ids="friends") == graph.recommend("me", strategy="pagerank") == []
    assert graph.index_directory.held is index


def test_stored_suggestions_go_with_an_unfollow_but_not_with_an_empty_run(graph):
    store(graph, follows=follows("me>ana,bo ana>x bo>y"))
    graph.batch(["me"], write=True, strategy="fof")
    graph.unfollow("me", "ana")
    with pytest.raises(OptionError):
        graph.batch([], write=True)
    assert [row["suggestion"] for row in stored(graph)["suggested"]] == ["y"]


def test_a_store_with_nobody_or_no_terms_still_answers(embedded):
    store(embedded, follows=follows("a>b"))
    assert [each.reason for each in embedded.recommend(None, interests=["x"])] == ["popular in this network"]
    embedded.forget("a")
    embedded.forget("b")
    assert embedded.recommend(None) == embedded.recommend(interests="x", niche=True, filter="weights") == []
