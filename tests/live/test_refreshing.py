"""When an answer waits for the index, and when the model is trained again."""

import shutil

import pytest
from networks import follows, ids, store

import graphrec
from graphrec.ranker import training


def joiners(count, prefix="new"):
    """Two changed rows each: a user and a follow."""
    return follows(" ".join(f"{prefix}{number}>f3" for number in range(count)))


@pytest.fixture
def trainings(monkeypatch):
    """Has an entry for each time that an index makes its model."""
    made, trained = [], training.trained

    def counted(index):
        if "ranker" not in index.parts and not index.cache.load("ranker"):
            made.append(index)
        return trained(index)

    monkeypatch.setattr(training, "trained", counted)
    return made


def test_a_newcomer_is_answered_from_the_old_index_in_any_process(ladder, db, cli):
    index = ladder.index()
    kept = sorted(ladder.index_directory.folder.glob("graphrec-index-*"))
    store(ladder, follows=follows("new>f1,f2,f3"))
    first = ladder.recommend("new")[0]
    assert (first.id, first.friends_following, ladder.index_directory.held) == ("c01", 3, index)
    printed = cli("recommend", "new", "--db", db)
    assert "followed by f1, f2 and 1 more" in printed.out
    assert "behind by 4 changed rows" in printed.err
    assert sorted(ladder.index_directory.folder.glob("graphrec-index-*")) == kept


def test_index_gives_the_fresh_result_to_every_client(ladder, db):
    ladder.index()
    store(ladder, follows=follows("f1>fresh"))
    assert "fresh" not in ids(ladder.recommend("me", 50, strategy="popular"))
    with graphrec.connect(db) as other:
        other.index()
    assert "fresh" in ids(ladder.recommend("me", 50, strategy="popular"))


def test_matrices_are_refreshed_sooner_than_the_model(ladder, trainings):
    index = ladder.index()  # of 49 users and 324 follows
    store(ladder, follows=joiners(9))
    ladder.recommend("me")
    assert (ladder.index_directory.held, len(trainings)) == (index, 1)
    store(ladder, follows=joiners(1, "tenth"))
    ladder.recommend("me")
    assert (ladder.index_directory.held.size, len(trainings)) == (59, 1)
    store(ladder, follows=joiners(30, "later"))
    ladder.recommend("me")
    assert (ladder.index_directory.held.size, len(trainings)) == (89, 2)


def test_an_index_that_the_change_log_may_not_reach_is_refreshed_at_the_first_change(ladder, monkeypatch):
    index = ladder.index()
    monkeypatch.setattr(ladder.index_directory, "age", lambda: 7 * 86_400)
    ladder.recommend("me")
    assert ladder.index_directory.held is index
    ladder.follow("f1", "c24")
    ladder.recommend("me")
    assert ladder.index_directory.held is not index


def test_index_trains_again_after_a_refresh(ladder, trainings):
    ladder.index()
    store(ladder, follows=joiners(10))
    ladder.recommend("me")
    ladder.index()
    ladder.index()
    assert len(trainings) == 2


def test_another_store_in_the_same_place_gets_its_own_index(tmp_path):
    for friend in ("ana", "bo"):
        shutil.rmtree(tmp_path / "db", ignore_errors=True)
        with graphrec.connect(tmp_path / "db", index_dir=tmp_path / "index") as graph:
            store(graph, follows=follows(f"me>{friend} {friend}>{friend}2"))
            assert ids(graph.recommend("me")) == [f"{friend}2"]


def test_feedback_and_a_sign_up_need_no_new_index(ladder):
    index = ladder.index()
    ladder.follow("me", "c01")
    ladder.dismiss("me", "c02")
    ladder.record([{"type": "follow", "user": "new", "other": name} for name in ("f1", "f2", "f3")])
    assert ids(ladder.recommend("me", 1, strategy="fof")) == ["c03"]
    assert (ladder.recommend("new")[0].id, ladder.index_directory.held) == ("c01", index)


def test_an_account_that_is_let_back_in_needs_no_new_index(ladder, statements):
    barring = {"discoverable": False, "suspended": True, "private": True, "bot": True}
    flags = dict(zip(("c01", "c02", "c03", "c04"), barring, strict=True))

    def send(barred):
        changes = ({"user": user, flag: barring[flag] == barred} for user, flag in flags.items())
        ladder.record([{"type": "user", "bio": "#jazz", **change} for change in changes])

    send(barred=True)
    index = ladder.index()
    assert ids(ladder.recommend("me", 1, strategy="fof")) == ["c05"]
    send(barred=False)
    statements.clear()
    assert ids(ladder.recommend("me", 4, strategy="fof")) == list(flags)
    assert ladder.why("me", "c02", strategy="fof").rank == 2
    assert "c01" in ids(ladder.search("jazz"))
    assert statements.count("change_log/since") == 1
    send(barred=True)
    assert (ids(ladder.recommend("me", 1, strategy="fof")), ladder.index_directory.held) == (["c05"], index)


@pytest.mark.parametrize("flag", ["private", "hides_follows"])
def test_like_draws_nothing_from_an_account_that_has_just_closed(ladder, flag):
    index = ladder.index()
    assert any("you picked" in each.reason for each in ladder.recommend(like="f3"))
    ladder.record([{"type": "user", "user": "f3", flag: True}])
    assert {each.reason for each in ladder.recommend(like="f3")} == {"popular in this network"}
    assert ladder.index_directory.held is index
