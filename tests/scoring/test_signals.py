"""The ranker's signals, against values worked out by hand."""

from math import hypot, log

import numpy as np
import pytest
from snapshots import day, index_of, pairs, people

from graphrec.index.dates import MOMENT, Timeline, ticks
from graphrec.options import Options
from graphrec.ranker import recency, signals
from graphrec.ranker.candidate_sources import CandidateSources
from graphrec.recommending import flow
from graphrec.strategies.ranking import Ground

# In the order in which they were made, a day apart: the last is a twentieth old, the first nineteen.
FOLLOWS = pairs("me>a a>x,y peer>a me>b b>x fan>me peer>z fan>w x>a")


def sheet_of(index, dated=False):
    circles = CandidateSources(flow.request_for(people(index, "me"), Options(), 10), dated)
    return signals.measure(circles, circles.candidates())


def values(sheet, name):
    found = zip(
        sheet.index.accounts.ids.at(sheet.accounts), (sheet.facts | sheet.strengths)[name], strict=True
    )
    return pytest.approx({account: float(value) for account, value in found if value}, rel=1e-4)


def test_signals_from_follows():
    sheet = sheet_of(index_of(FOLLOWS))
    assert values(sheet, "friends of friends") == {"x": 2, "y": 1}
    assert values(sheet, "share of friends") == {"x": 1, "y": 1 / 2}
    assert values(sheet, "friends follow, discounted") == {"x": 1 / 3 + 1 / 2, "y": 1 / 3}
    assert values(sheet, "friends are followed by, count") == {"peer": 1, "x": 1}
    assert values(sheet, "followers follow, count") == {"w": 1}
    assert values(sheet, "follows the user") == {"fan": 1}
    # A followee weighs 1 / ln(followers + 2): a has three, and b and z one each.
    a, single = 1 / log(5), 1 / log(3)
    cosine = a * a / hypot(a, single) ** 2
    assert values(sheet, "same taste") == {"peer": cosine, "x": a / hypot(a, single)}
    assert values(sheet, "taste peers follow, close") == {"z": cosine**3}
    grounds = dict(zip(sheet.index.accounts.ids.at(sheet.accounts), sheet.grounds(), strict=True))
    assert [grounds[name] for name in ("z", "peer", "w")] == [
        Ground.TASTE,
        Ground.SAME_FRIENDS,
        Ground.SAME_FOLLOWERS,
    ]


def test_signals_from_dates():
    sheet = sheet_of(index_of([(a, b, day(n)) for n, (a, b) in enumerate(FOLLOWS)]), dated=True)
    ax, ay, bx, fan = (0.5 ** (age / recency.HALF_LIVES["recent"]) for age in (0.85, 0.75, 0.45, 0.35))
    older = 0.5 ** (1 / recency.OWN_HALF_LIFE)
    assert values(sheet, "friends follow, all, recent") == {"x": ax + bx, "y": ay}
    assert values(sheet, "friends follow, latest, any") == {"x": older + 1, "y": older}
    assert values(sheet, "their follow is recent") == {"fan": fan}
    assert values(sheet, "their follow is unseen") == {"fan": 1}


def test_signals_from_interactions_and_tags():
    talk = [("me", "z", "reply", 2), ("me", "z", "like", 1), ("y", "me", "like", 1), ("a", "w", "like", 4)]
    talk = [dict(zip(("user", "target", "kind", "count"), row, strict=True)) for row in talk]
    sheet = sheet_of(index_of(FOLLOWS, talk, tags=[("me", "jazz"), ("fan", "jazz"), ("fan", "golf")]))
    assert values(sheet, "sent, any") == {"z": log(4)}
    assert values(sheet, "sent: reply") == {"z": log(3)}
    assert values(sheet, "received, any") == {"y": log(2)}
    assert values(sheet, "friends interact with, plain") == {"w": log(5)}
    cosine = 1 / hypot(1, log(3 / 2) + 1)
    assert values(sheet, "same tags") == {"fan": cosine}
    assert values(sheet, "tags peers follow, plain") == {"w": cosine}


def test_what_a_private_account_does_is_no_signal():
    talk = [{"user": "a", "target": "w"}, {"user": "a", "target": "me"}]
    sheet = sheet_of(index_of(FOLLOWS, talk, [{"id": "a", "hides_follows": True}]))
    assert values(sheet, "friends of friends") == {"x": 1}
    assert values(sheet, "friends interact with, plain") == {}
    assert not sheet.circles.partners["received"].nnz


def test_an_age_is_the_share_of_follows_made_since():
    made = np.array([None] * 4 + [day(0)] * 4 + [day(400), day(401)], MOMENT)
    timeline, asked = Timeline(ticks(made)), np.array([None, day(0), day(1), day(401), day(999)], MOMENT)
    assert timeline.ages(asked) == pytest.approx([0.8, 0.4, 0.2, 0.05, 0.05])
    assert timeline.is_recent(asked).tolist() == [False, False, False, True, True]
    assert not Timeline(ticks(made[4:8])).is_recent(made[:8]).any()


def test_a_date_in_the_future_does_not_make_the_present_old():
    days = np.array([*["2019-01-01"] * 9, "2020-01-01", "2020-01-20", "2099-01-01"], "datetime64[us]")
    assert Timeline(days.view(np.int64)).is_recent(days[8:11]).tolist() == [False, True, True]
