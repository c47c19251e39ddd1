"""`evaluate --protocol next`."""

from math import log2

import pytest
from networks import follows, parties, store
from snapshots import day, quick_training  # noqa: F401

from graphrec.errors import NoQueryError, OptionError


def in_order(text):
    """One follow a day."""
    return [row | {"since": day(n)} for n, row in enumerate(follows(text))]


def test_each_follow_is_looked_for_in_the_graph_as_it_was_just_before(embedded):
    store(embedded, follows=in_order("a>b,c b>x c>x,y d>z   a>y b>z a>z e>a a>new"))
    # a>y: x (2), y (1). b>z: nobody. a>z: x (2), z (1). e has no friend yet, and `new` is unknown.
    result = embedded.evaluate("fof", protocol="next", after=day(5))
    assert (result[0]["users"], result[0]["ndcg"]) == (3, pytest.approx(2 / log2(3) / 3))
    assert "3 follows by users after 2020-01-06" in result.caption


def test_strangers_and_newcomers_choose_the_follows_to_test(embedded):
    store(embedded, follows=in_order("a>b,c,d,e,f b>x,y x>a y>b   a>x a>y y>x"))
    tested = [{}, {"strangers": True}, {"newcomers": True}]
    counts = [embedded.evaluate("fof", protocol="next", after=day(8), **each)[0]["users"] for each in tested]
    assert counts == [3, 2, 1]


def test_the_default_ranks_for_the_next_follow_and_beats_the_long_view(embedded):
    store(embedded, follows=parties())
    now, fof = embedded.evaluate(["auto", "fof"], protocol="next", sample=80)
    [long] = embedded.evaluate("auto", protocol="next", sample=80, horizon="long")
    assert (now["name"], now["users"]) == ("auto", 80)
    assert now["ndcg"] > max(long["ndcg"], 3 * fof["ndcg"])


def test_it_needs_dates(embedded):
    store(embedded, follows=follows("a>b,c b>c"))
    with pytest.raises(NoQueryError, match="No follow has a date"):
        embedded.evaluate(protocol="next")
    with pytest.raises(OptionError, match="goes by date"):
        embedded.evaluate(protocol="next", split="random")
