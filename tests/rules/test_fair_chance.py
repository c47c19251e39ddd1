"""Boosts, the exposure cap, and what members who follow nobody are shown."""

import random
from collections import Counter
from datetime import timedelta
from statistics import fmean

import pytest
from networks import follows, ids, store, tagged
from snapshots import index_of, lists, pairs, quick_training, scores  # noqa: F401

import graphrec
from graphrec.errors import OptionError
from graphrec.progress import Progress
from graphrec.recommending import exposure_cap
from graphrec.rules import Rules
from graphrec.rules_file import rules_of
from graphrec.tables import utc_now
from rules.members import member


def star_struck(size, seed=0):
    """Generated follows, which go to the n-th account in proportion to 1 / n. A third follow nobody."""
    rng, names = random.Random(seed), [f"u{number:04}" for number in range(size)]
    chances = [1 / (1 + at) for at in range(size)]
    links = {(a, b) for a in names[: 2 * size // 3] for b in rng.choices(names, chances, k=8) if a != b}
    return names, sorted(links)


def greatest_share(boxes):
    return max(Counter(account for box in boxes for account in box).values()) / len(boxes)


def test_a_boost_multiplies_the_scores_of_those_who_meet_all_its_conditions():
    def joined(days):
        return {"created_at": utc_now() - timedelta(days=days)}

    users = [
        member("old", plan="pro") | joined(32),
        member("new") | joined(29),
        member("both", plan="pro") | joined(0),
        member("none"),
    ]
    index = index_of(pairs("me>f,g,h f>old,new,both,none g>old,none h>none"), users=users)
    boosts = [
        {"account": {"joined_within_days": 30}, "factor": 4},
        {"account": {"plan": "pro"}, "factor": 1.25},
    ]
    found = scores(index, "me", strategy="fof", rules=rules_of({"boost": boosts}))
    assert list(found.items()) == [("both", 5), ("new", 4), ("none", 3), ("old", 2.5)]
    assert lists(index, ["me"], k=1, strategy="fof", rules=rules_of({"boost": boosts})) == {"me": ["both"]}


def test_a_boost_follows_an_event_at_once_and_overrules_no_search(graph, monkeypatch):
    monkeypatch.setattr("graphrec.index.directory.needs_refresh", lambda *_: False)
    tags = [{"user": "a", "tag": "jazz", "weight": 9.0}, *tagged(b="jazz folk tea")]
    store(graph, follows=follows("me>f,g f>a,b g>a"), user_tags=tags)
    graph.set_rules({"boost": [{"account": {"joined_within_days": 7}, "factor": 100}]})
    assert ids(graph.recommend("me", strategy="fof")) == ["a", "b"]
    graph.record([{"type": "user", "user": "b", "created_at": utc_now()}])
    assert ids(graph.recommend("me", strategy="fof")) == ["b", "a"]
    assert ids(graph.search("jazz")) == ["a", "b"]


@pytest.fixture(scope="module")
def crowd():
    names, links = star_struck(1500)
    return names, index_of(links, users=[{"id": name} for name in names])


@pytest.mark.parametrize(
    ("strategy", "cap"),
    [("auto", 0.3), ("auto", 0.02), ("auto", 0.01), ("popular", 0.25), ("popular", 0.05), ("blend", 0.1)],
)
def test_no_account_exceeds_the_cap_by_a_fifth_and_every_box_stays_full(crowd, strategy, cap):
    names, index = crowd
    assert greatest_share(lists(index, names, strategy=strategy).values()) > 0.5
    boxes = lists(index, names, strategy=strategy, rules=Rules(max_share=cap)).values()
    assert 0.8 * cap <= greatest_share(boxes) <= 1.2 * cap
    assert {len(set(box)) for box in boxes} == {10}


def test_a_capped_account_stays_more_with_those_who_rank_it_high_and_moves_down_for_the_rest(crowd):
    names, index = crowd
    free, capped = (lists(index, names, k=70, rules=rules) for rules in (Rules(), Rules(max_share=0.2)))
    star = Counter(account for box in free.values() for account in box[:10]).most_common(1)[0][0]
    places = {True: [], False: []}
    for user in (name for name in names if star in free[name][:10]):
        places[star in capped[user][:10]].append(free[user].index(star))
        assert star in capped[user]
    assert fmean(places[True]) < fmean(places[False])


def test_the_cap_holds_when_every_list_moves_up_by_a_place(crowd):
    names, index = crowd
    boxes = lists(index, names, rules=Rules(max_share=0.04), exclude=(names[0],))
    assert greatest_share(boxes.values()) <= 1.2 * 0.04


def test_a_boost_gives_a_newcomer_with_a_tiny_score_the_last_place_by_chance():
    fans, stars = [f"fan{number}" for number in range(600)], [f"star{number}" for number in range(39)]
    links = [(fan, friend) for fan in fans for friend in "fgh"] + [(f, star) for f in "fgh" for star in stars]
    index = index_of([*links, ("f", "new")], users=[member("new", fresh="true")])
    rules = rules_of({"boost": [{"account": {"fresh": True}, "factor": 2}]})
    boxes = lists(index, fans, strategy="fof", rules=rules).values()
    assert all(box[:9] == sorted(stars)[:9] for box in boxes)
    assert 0.2 < fmean(box[9] == "new" for box in boxes) < 0.3  # (2 - 1) * 10 / 40


class Notices(Progress, list):
    notice = list.append


def test_under_a_cap_live_answers_equal_the_batch_at_any_k_and_the_cutoffs_are_stored(db, monkeypatch):
    names, links = star_struck(150)
    picks = [{"id": name, "featured": name in names[40:43]} for name in names]
    with graphrec.connect(db, progress=Notices()) as graph:
        store(graph, users=picks, follows=[{"follower": a, "followee": b} for a, b in links])
        graph.set_rules({"max_share": 0.15})
        boxes = {}
        for row in graph.batch(k=25, horizon="next").to_pylist():
            boxes.setdefault(row["user"], []).append(row["suggestion"])
        assert greatest_share([box[:10] for box in boxes.values()]) <= 1.2 * 0.15
        assert not graph.progress
    monkeypatch.delattr(exposure_cap, "_solved")
    with graphrec.connect(db) as graph:
        for user in names[::15]:
            assert ids(graph.recommend(user, 3)) == boxes[user][:3]
            assert ids(graph.recommend(user, 10, offset=8)) == boxes[user][8:18]


def test_the_cap_holds_through_reloads_with_the_old_index(embedded):
    names, links = star_struck(240)
    idle = [f"idle{number}" for number in range(80)]
    users = [{"id": name} for name in names + idle]
    store(embedded, users=users, follows=[{"follower": a, "followee": b} for a, b in links])
    embedded.set_rules({"max_share": 0.05})
    index = embedded.index_directory.held
    for _ in range(3):
        boxes = {user: ids(embedded.recommend(user)) for user in idle}
        assert greatest_share(boxes.values()) * len(idle) <= 0.05 * len(users)
        embedded.record({"type": "shown", "user": u, "other": other} for u in idle for other in boxes[u])
    assert embedded.index_directory.held is index


def test_a_cap_that_cannot_be_met_is_reported_and_empties_no_box(embedded_db):
    with graphrec.connect(embedded_db, progress=Notices()) as graph:
        store(graph, users=[{"id": name} for name in "abcdefghijk"], follows=follows("a>b"))
        graph.set_rules({"max_share": 0.2})
        graph.progress.clear()
        assert len(graph.batch()) == 11 * 10 - 1
        [notice] = graph.progress
        assert "max_share = 0.2 cannot be met" in notice and "90.9% of users" in notice


def test_members_who_follow_nobody_get_different_boxes_that_still_favour_the_well_known(crowd):
    names, index = crowd
    idle = [name for at, name in enumerate(names) if not index.friend_counts[at] + index.follower_counts[at]]
    boxes = lists(index, idle)
    assert len({frozenset(box) for box in boxes.values()}) > 0.9 * len(idle) > 100
    shown = Counter(account for box in boxes.values() for account in box)
    assert len(shown) > 50 and shown[names[0]] > 5 * shown[names[60]]
    assert lists(index, idle[:1], k=300)[idle[0]][:10] == boxes[idle[0]]


def test_the_draw_changes_who_has_a_place_and_not_its_score_even_among_equals():
    stars, idle = [f"star{number}" for number in range(30)], [f"idle{number}" for number in range(20)]
    index = index_of([("fan", star) for star in stars], users=[{"id": name} for name in idle])
    assert len({frozenset(box) for box in lists(index, idle).values()}) == len(idle)
    assert list(scores(index, "idle0").values()) == pytest.approx([0.5] * 10, rel=1e-3)


def test_staff_picks_lead_only_if_they_fit_the_interests_that_were_given(graph):
    picks = [{"id": name, "featured": True} for name in ("golfer", "pianist")]
    tags = tagged(golfer="golf", pianist="jazz", drummer="jazz", fan="jazz", odd="caving")
    store(
        graph, users=[*picks, {"id": "blank"}], user_tags=tags, follows=follows("x>golfer,drummer y>golfer")
    )

    def leading(user, **options):
        found = graph.recommend(user, **options)
        assert not user or graph.batch([user], **options)["suggestion"].to_pylist() == ids(found)
        return [each.id for each in found if each.reason.startswith("staff pick")]

    assert leading("blank") == ["golfer", "pianist"]
    assert leading("fan") == leading(None, interests="jazz") == ["pianist"]
    assert leading("odd") == leading("blank", interests="caving") == []
    assert leading("fan", interests="golf") == ["golfer"]


@pytest.mark.parametrize(
    "options", [{"niche": True}, {"interests": "jazz"}, {"horizon": "long"}, {"facet": "F1"}]
)
@pytest.mark.parametrize("strategy", ["fof", "popular"])
def test_an_option_of_another_strategy_is_refused(embedded, strategy, options):
    store(embedded, follows=follows("a>b b>c"))
    for ask in (embedded.recommend, embedded.batch):
        with pytest.raises(OptionError, match=f"--{min(options)} works only with --strategy"):
            ask("a", strategy=strategy, **options)
    with pytest.raises(OptionError, match=f"`similar` has no option `{min(options)}`"):
        embedded.similar("a", **options)
