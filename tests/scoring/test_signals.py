"""The ranker's signals, against values worked out by hand."""

from math import hypot, log

import numpy as np
import pytest
from snapshots import day, index_of, pairs, people

from graphrec.index.dates import DATETIME, Timeline, ticks
from graphrec.options import Options
from graphrec.ranker import recency, signals
from graphrec.recommending import flow
from graphrec.strategies.ranking import Ground

# In the order in which they were made, a day apart: the last is a twentieth old, the first nineteen.
FOLLOWS = pairs("me>a a>x,y peer>a me>b b>x fan>me peer>z fan>w x>a")


def features_of(index, dated=False):
    return signals.compute(flow.request_for(people(index, "me"), Options(), 10), dated)


def values(features, name):
    accounts = features.index.accounts.ids.at(features.accounts)
    found = zip(accounts, (features.raw | features.scores)[name], strict=True)
    return pytest.approx({account: float(value) for account, value in found if value}, rel=1e-4)


def test_signals_from_follows():
    features = features_of(index_of(FOLLOWS))
    assert values(features, "friends of friends") == {"x": 2, "y": 1}
    assert values(features, "share of friends") == {"x": 1, "y": 1 / 2}
    assert values(features, "friends follow, discounted") == {"x": 1 / 3 + 1 / 2, "y": 1 / 3}
    assert values(features, "friends are followed by, count") == {"peer": 1, "x": 1}
    assert values(features, "followers follow, count") == {"w": 1}
    assert values(features, "follows the user") == {"fan": 1}
    # A followee weighs 1 / ln(followers + 2): a has three, and b and z one each.
    a, single = 1 / log(5), 1 / log(3)
    cosine = a * a / hypot(a, single) ** 2
    assert values(features, "same taste") == {"peer": cosine, "x": a / hypot(a, single)}
    assert values(features, "taste peers follow, cubed") == {"z": cosine**3}
    grounds = dict(zip(features.index.accounts.ids.at(features.accounts), features.grounds(), strict=True))
    assert [grounds[name] for name in ("z", "peer", "w")] == [
        Ground.TASTE,
        Ground.SAME_FRIENDS,
        Ground.SAME_FOLLOWERS,
    ]


def test_signals_from_dates():
    features = features_of(index_of([(a, b, day(n)) for n, (a, b) in enumerate(FOLLOWS)]), dated=True)
    ax, ay, bx, fan = (0.5 ** (age / recency.HALF_LIVES["recent"]) for age in (0.85, 0.75, 0.45, 0.35))
    older = 0.5 ** (1 / recency.OWN_HALF_LIFE)
    assert values(features, "friends follow, all, recent") == {"x": ax + bx, "y": ay}
    assert values(features, "friends follow, latest, any") == {"x": older + 1, "y": older}
    assert values(features, "their follow is recent") == {"fan": fan}
    assert values(features, "their follow is unseen") == {"fan": 1}


def test_signals_from_interactions_and_tags():
    sent = [("me", "z", "reply", 2), ("me", "z", "like", 1), ("y", "me", "like", 1), ("a", "w", "like", 4)]
    sent = [dict(zip(("user", "target", "kind", "count"), row, strict=True)) for row in sent]
    features = features_of(index_of(FOLLOWS, sent, tags=[("me", "jazz"), ("fan", "jazz"), ("fan", "golf")]))
    assert values(features, "sent, any") == {"z": log(4)}
    assert values(features, "sent: reply") == {"z": log(3)}
    assert values(features, "received, any") == {"y": log(2)}
    assert values(features, "friends interact with, plain") == {"w": log(5)}
    cosine = 1 / hypot(1, log(3 / 2) + 1)
    assert values(features, "same tags") == {"fan": cosine}
    assert values(features, "tags peers follow, plain") == {"w": cosine}


def test_what_a_private_account_does_is_no_signal():
    sent = [{"user": "a", "target": "w"}, {"user": "a", "target": "me"}]
    features = features_of(index_of(FOLLOWS, sent, [{"id": "a", "hides_follows": True}]))
    assert values(features, "friends of friends") == {"x": 1}
    assert values(features, "friends interact with, plain") == {}
    assert not features.sources.partners["received"].nnz


def test_an_age_is_the_share_of_follows_made_since():
    made = np.array([None] * 4 + [day(0)] * 4 + [day(400), day(401)], DATETIME)
    timeline, asked = Timeline(ticks(made)), np.array([None, day(0), day(1), day(401), day(999)], DATETIME)
    assert timeline.ages(asked) == pytest.approx([0.8, 0.4, 0.2, 0.05, 0.05])
    assert timeline.is_recent(asked).tolist() == [False, False, False, True, True]
    assert not Timeline(ticks(made[4:8])).is_recent(made[:8]).any()


def test_a_date_in_the_future_does_not_make_the_present_old():
    days = np.array([*["2019-01-01"] * 9, "2020-01-01", "2020-01-20", "2099-01-01"], "datetime64[us]")
    assert Timeline(days.view(np.int64)).is_recent(days[8:11]).tolist() == [False, True, True]
