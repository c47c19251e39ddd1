"""The diversity weight, by hand and against the thesis's equations in plain loops."""

from statistics import mean

import pytest
from networks import batches, follows, ids, random_network, store, tagged


def twins_and_an_outsider(graph):
    """Friend-of-friend counts are 4, 3 and 2. The twins overlap by 2/3, and the outsider with neither."""
    ties = follows("me>f1,f2,f3,f4 f1>twin1,twin2,other f2>twin1,twin2,other f3>twin1,twin2 f4>twin1")
    store(graph, follows=ties, user_tags=tagged(twin1="jazz blues", twin2="jazz blues soul", other="golf"))


@pytest.mark.parametrize(
    ("weight", "expected"),
    [
        (0, ["twin1", "twin2", "other"]),
        (0.2, ["twin1", "twin2", "other"]),  # 3 ** 0.8 * (1/3) ** 0.2 = 1.93 against 2 ** 0.8 = 1.74
        (0.3, ["twin1", "other", "twin2"]),  # 1.55 against 1.62
        (1, ["twin1", "other", "twin2"]),
    ],
)
def test_the_weight_trades_score_for_difference(embedded, weight, expected):
    twins_and_an_outsider(embedded)
    assert ids(embedded.recommend("me", strategy="fof", diversity=weight)) == expected
    assert ids(embedded.recommend("me", k=2, strategy="fof", diversity=weight)) == expected[:2]


def test_without_terms_accounts_differ_by_their_followers(embedded):
    store(embedded, follows=follows("me>f1,f2,f3 f1>a,b f2>a,b f3>c"))
    assert ids(embedded.recommend("me", k=2, strategy="fof")) == ["a", "b"]
    assert ids(embedded.recommend("me", k=2, strategy="fof", diversity=0.5)) == ["a", "c"]
    assert embedded.recommend("c", strategy="fof", diversity=0.5) == []


@pytest.mark.parametrize("seed", [1, 2])
def test_at_a_half_each_pick_has_the_best_score_times_relative_diversity(embedded, seed):
    network = random_network(seed, guarded=False)
    ties, tags = network["follows"], network["user_tags"]
    embedded.write(batches({"follows": ties, "user_tags": tags}))

    def terms(user):
        circle = {user, *(name for tie in ties if user in tie.values() for name in tie.values())}
        return {row["tag"] for row in tags if row["user"] in circle}

    def quality(row, picked):
        own = terms(row["suggestion"])
        distances = [1 - len(own & terms(other)) / len(own | terms(other)) for other in picked]
        return row["score"] * mean(distances or [1])

    pools = embedded.batch(k=15, strategy="adamic-adar").to_pylist()
    picks = embedded.batch(k=3, strategy="adamic-adar", diversity=0.5).to_pylist()
    assert len(picks) > 60
    for pick in picks:
        earlier = [p["suggestion"] for p in picks if p["user"] == pick["user"] and p["rank"] < pick["rank"]]
        left = [row for row in pools if row["user"] == pick["user"] and row["suggestion"] not in earlier]
        assert quality(pick, earlier) == pytest.approx(max(quality(row, earlier) for row in left), rel=1e-5)
