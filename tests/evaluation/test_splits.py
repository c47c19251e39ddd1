"""What hold-out hides, and that none of it reaches a strategy."""

import random
from collections import Counter
from datetime import datetime, timedelta

import numpy as np
import pytest
from networks import WORDS, batches, follows, random_network, store, tagged
from snapshots import quick_training  # noqa: F401

import graphrec
from graphrec.errors import NoQueryError
from graphrec.evaluation import splits
from graphrec.evaluation.options import EvaluationOptions
from graphrec.matrices import sparse
from graphrec.options import FEATURES, SOURCES, STRATEGIES, Options
from graphrec.progress import SILENT
from graphrec.recommending import flow

CUT = datetime(2020, 6, 1)
BEFORE, AFTER = CUT - timedelta(days=1), CUT + timedelta(days=1)
OPTION_SETS = [
    *({"strategy": name, "text": WORDS[0]} for name in STRATEGIES),
    *({"strategy": "facet", "source": source} for source in SOURCES),
    {"strategy": "fof", "features": FEATURES, "beta1": 1, "gamma": 0.6},
    {"strategy": "fof", "diversity": 0.5, "strangers": True},
]


def split_on(graph, **asked):
    setup, rest = EvaluationOptions.of(asked)
    return splits.make_split(
        graph.store, graph.index_directory.fresh().snapshot, setup, Options.of(**rest), SILENT
    )


def split_of(folder, network, **asked):
    """With profile counts that include the hidden follows, as real ones do."""
    following, followers = (
        Counter(tie[end] for tie in network["follows"]) for end in ("follower", "followee")
    )
    users = [u | {"following": following[u["id"]], "followers": followers[u["id"]]} for u in network["users"]]
    with graphrec.connect(folder) as graph:
        graph.write(batches(network | {"users": users}))
        return split_on(graph, **asked)


def named(split, matrix, rows=None):
    ids, (owners, others) = split.index.accounts.ids, matrix.nonzero()
    return set(zip(ids.at(owners if rows is None else rows[owners]), ids.at(others), strict=True))


def targets(split):
    return named(split, split.targets(split.users), split.users)


def assert_same_suggestions(one, other):
    assert targets(one) != targets(other)
    everyone = np.arange(one.index.size)
    for asked in OPTION_SETS:
        first, second = (flow.rank(split.people(everyone), Options.of(**asked)) for split in (one, other))
        assert (first.accounts >= 0).any()
        assert np.array_equal(first.accounts, second.accounts), asked
        assert np.array_equal(first.scores, second.scores), asked


def crowd(seed, size=60):
    rng, network = random.Random(seed), random_network(seed, size, as_backup=True)
    people = sorted(user["id"] for user in network["users"])
    ties = {(a, b) for a in people for b in rng.sample(people, 12) if a != b}
    return network | {"follows": [{"follower": a, "followee": b} for a, b in sorted(ties)]}, people, ties


@pytest.mark.parametrize("newcomers", [False, True])
def test_changing_the_hidden_follows_changes_no_suggestion(tmp_path, newcomers):
    network, people, ties = crowd(1)
    one = split_of(tmp_path / "one", network, newcomers=newcomers)
    # Each hidden follow moves to the next id, which keeps its place in the row: the same seed hides it again.
    hidden = named(one, one.relevant(np.arange(len(people))))
    unlisted = set(one.index.accounts.ids.at(np.flatnonzero(one.index.accounts.unavailable)))
    moves = {(a, b): (a, people[min(people.index(b) + 1, len(people) - 1)]) for a, b in hidden}
    moves = {old: (a, b) for old, (a, b) in moves.items() if (a, b) not in ties and b not in {a, *unlisted}}
    assert len(moves) > 20
    changed = [dict(zip(("follower", "followee"), moves.get(tie, tie), strict=True)) for tie in sorted(ties)]
    assert_same_suggestions(
        one, split_of(tmp_path / "other", network | {"follows": changed}, newcomers=newcomers)
    )


def test_changing_what_came_after_the_date_changes_no_suggestion(tmp_path):
    past, people, ties = crowd(2)

    def with_future(seed):
        rng, network = random.Random(seed), dict(past)
        later = sorted({tuple(rng.sample(people, 2)) for _ in range(100 * seed)} - ties)
        network["follows"] = [tie | {"since": BEFORE} for tie in past["follows"]]
        network["follows"] += [{"follower": a, "followee": b, "since": AFTER} for a, b in later]
        posts = [
            {"id": f"new{n}", "author": rng.choice(people), "text": f"#{rng.choice(WORDS)} new{seed}"}
            | {"created_at": AFTER + timedelta(days=300 * seed), "language": rng.choice(["de", "fr"])}
            for n in range(40 * seed)
        ]
        network["tweets"] = past["tweets"] + posts
        network["interactions"] = [{"user": b, "target": a, "at": BEFORE} for a, b in sorted(ties)[::9]]
        network["interactions"] += [{"user": a, "target": b, "at": AFTER} for a, b in later]
        written = Counter(post["author"] for post in posts)
        network["users"] = [user | {"posts": 5 + written[user["id"]]} for user in past["users"]]
        for name in ("blocks", "mutes", "dismissals", "unfollows"):
            new = {tuple(rng.sample(people, 2)) for _ in range(30)} - {
                (r["user"], r["target"]) for r in past[name]
            }
            network[name] = past[name] + [{"user": a, "target": b, "at": AFTER} for a, b in sorted(new)]
        return split_of(tmp_path / str(seed), network, after=CUT)

    assert_same_suggestions(with_future(1), with_future(2))


def test_a_fifth_of_each_tested_users_follows_is_hidden_and_no_other(embedded):
    network, people, ties = crowd(3)
    store(embedded, follows=network["follows"])
    split = split_on(embedded, sample=7)
    assert named(split, split.index.follows) == ties - targets(split)
    assert list(Counter(user for user, _ in targets(split)).values()) == [2] * 7
    assert (
        targets(split_on(embedded, sample=7))
        == targets(split)
        != targets(split_on(embedded, sample=7, seed=1))
    )
    assert len(split_on(embedded, sample=0).users) == len(people)


@pytest.mark.parametrize("asked", [{"split": "random"}, {"split": "random", "newcomers": True}])
def test_a_mutual_follow_is_hidden_in_both_directions(embedded, asked):
    rng, (_, _, ties) = random.Random(0), crowd(4)
    both = sorted(ties | {(b, a) for a, b in ties})
    dates = rng.choices([BEFORE, AFTER], [9, 1], k=len(both))
    store(
        embedded,
        follows=[{"follower": a, "followee": b, "since": at} for (a, b), at in zip(both, dates, strict=True)],
    )
    split = split_on(embedded, **asked)
    visible = named(split, split.index.follows)
    assert visible == {(b, a) for a, b in visible}
    assert not visible & targets(split)


def test_a_newcomer_has_two_follows_and_no_followers_and_is_not_suggested(embedded):
    store(embedded, follows=crowd(5)[0]["follows"])
    split = split_on(embedded, newcomers=True)
    assert len(split.users) == 60 // 8
    assert set(split.index.friend_counts[split.users]) == {2}
    assert set(split.index.follower_counts[split.users]) == {0}
    assert split.index.accounts.unavailable[split.users].all()


def dated(old, new):
    return [tie | {"since": BEFORE} for tie in follows(old)] + [
        tie | {"since": AFTER + timedelta(hours=n)} for n, tie in enumerate(follows(new))
    ]


def test_by_date_a_follow_that_is_returned_later_stays_visible(embedded):
    store(embedded, follows=dated("a>b b>a,c c>b fan>a", "a>fan"))
    split = split_on(embedded, after=CUT)
    assert targets(split) == {("a", "fan")} and ("fan", "a") in named(split, split.index.follows)


@pytest.mark.parametrize(
    ("date_of", "expected"),
    [
        (lambda n: CUT + timedelta(hours=n * 37 % 720), "date"),
        (lambda n: datetime(2001 + n % 3, 1, 1) if n % 2 else None, "date"),
        (lambda n: CUT, "random"),
        (lambda n: CUT + timedelta(seconds=n), "random"),
        (lambda n: None, "random"),
    ],
    ids=["exact", "years and none", "one stamp", "an import's clock", "none"],
)
def test_the_split_is_by_date_where_it_can_be(embedded, date_of, expected):
    store(embedded, follows=[tie | {"since": date_of(n)} for n, tie in enumerate(crowd(6)[0]["follows"])])
    assert split_on(embedded).setup.split == expected


def test_without_follows_new_partners_are_the_targets(embedded, tmp_path):
    replies = [("a", "b", BEFORE), ("a", "b", AFTER), ("b", "c", BEFORE), ("a", "c", AFTER)]
    store(embedded, interactions=[{"user": a, "target": b, "at": at} for a, b, at in replies])
    [row] = result = embedded.evaluate("auto", after=CUT, report=tmp_path / "report.html")
    assert (row["users"], row["recall"], row["ndcg"]) == (1, 1, 1)
    assert "interactions stand in" in result.notes[0]
    assert "0 follows, with 4 interactions" in (tmp_path / "report.html").read_text("utf-8")


def test_accounts_that_cannot_be_suggested_are_no_targets(graph):
    store(
        graph,
        follows=dated("me>a fan>me", "me>open,robot,shy,muted,muted-later,fan"),
        users=[{"id": "robot", "bot": True}, {"id": "shy", "discoverable": False}],
        mutes=[
            {"user": "me", "target": "muted", "at": BEFORE},
            {"user": "me", "target": "muted-later", "at": AFTER},
        ],
    )

    def wanted(**asked):
        return {account for _, account in targets(split_on(graph, after="2020-06-01", **asked))}

    assert wanted() == {"open", "muted-later", "fan"}
    assert wanted(strangers=True, bots=True, gamma=1) == {"open", "muted-later", "robot"}


def test_by_date_a_newcomer_keeps_their_oldest_two_follows(embedded):
    store(embedded, follows=dated("old>a,b", "new>z,y,b,a old>z,y,c"), user_tags=tagged(a="jazz"))
    split = split_on(embedded, after=CUT, newcomers=True)
    assert targets(split) == {("new", "a"), ("new", "b")}
    assert named(split, split.index.follows) == {("old", "a"), ("old", "b"), ("new", "z"), ("new", "y")}
    assert sparse.row_sizes(split.index.snapshot.terms["tags"]).sum() == 1


def test_without_a_date_the_newest_fifth_is_hidden(embedded):
    store(embedded, follows=[*dated("a>b", "a>c,d,e,f,g,h,i,j,k"), *follows("b>a")])
    assert targets(split_on(embedded, split="date")) == {("a", "j"), ("a", "k")}
    assert "stay visible: 1." in embedded.evaluate("popular", split="date").notes[0]
    with pytest.raises(NoQueryError, match="No follow was made after 2030"):
        split_on(embedded, after="2030-01-01")
    with pytest.raises(NoQueryError, match="Nobody followed both before and after 2001"):
        split_on(embedded, after="2001-01-01")
