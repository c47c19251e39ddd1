"""Fake accounts that follow each other, or everyone, gain little by it."""

import random

import pytest
from snapshots import day, index_of, lists

REAL = [f"r{n}" for n in range(240)]


def real_follows(rng):
    ties = {(a, b) for a in range(240) for b in rng.sample(range(a // 30 * 30, a // 30 * 30 + 30), 10)}
    ties |= {(a, rng.randrange(240)) for a in range(240) for _ in range(3)}
    newcomers = {f"new{n}": rng.sample(REAL[n % 8 * 30 :][:30], 3) for n in range(40)}
    follows = [(REAL[a], REAL[b]) for a, b in sorted(ties) if a != b]
    return follows + [(user, other) for user, chosen in newcomers.items() for other in chosen], list(
        newcomers
    )


def fake_share(found):
    shown = [other for others in found.values() for other in others]
    assert len(shown) == 10 * len(found)
    return sum(other.startswith("fake") for other in shown) / len(shown)


@pytest.mark.parametrize(
    ("size", "inside", "outside", "dated"), [(150, 149, 30, False), (150, 20, 20, False), (60, 59, 5, True)]
)
def test_a_ring_reaches_few_newcomers_and_no_visitor(size, inside, outside, dated):
    rng, fakes = random.Random(size), [f"fake{n}" for n in range(size)]
    follows, newcomers = real_follows(rng)
    ring = [(a, b) for a in fakes for b in rng.sample(fakes, inside) + rng.sample(REAL, outside) if a != b]
    if dated:  # the ring is the latest news
        follows = [(a, b, day(rng.random() * 99)) for a, b in follows]
        ring = [(a, b, day(99 + rng.random())) for a, b in ring]
    index = index_of(follows + ring, tags=[(user, f"t{n // 30}") for n, user in enumerate(REAL)])
    assert fake_share(lists(index, newcomers)) < 0.05
    assert fake_share(lists(index, ["visitor"])) == 0


@pytest.mark.parametrize("strategy", ["blend", "auto"])
def test_following_everyone_earns_a_farm_no_place(strategy):
    follows, newcomers = real_follows(random.Random(0))
    farm = [(f"fake{n}", user) for n in range(20) for user in REAL + newcomers]
    index = index_of(
        [*follows, *farm, ("lone", "r0"), ("r200", "quiet"), *((f"fake{n}", "quiet") for n in range(20))]
    )
    assert fake_share(lists(index, [*newcomers, "lone", "quiet"], strategy=strategy)) < 0.05
    assert "r200" in lists(index, ["quiet"], strategy=strategy)["quiet"]


@pytest.mark.parametrize("outside", [0, 1])
def test_a_ring_that_keeps_its_trust_to_itself_stays_out_of_the_visitors_list(outside):
    rng, fakes = random.Random(0), [f"fake{n}" for n in range(200)]
    stars = [(user, star) for user in REAL for star in rng.sample(REAL[:20], 8) if user != star]
    ring = [(a, b) for a in fakes for b in fakes + rng.sample(REAL, outside) if a != b]
    index = index_of(real_follows(rng)[0] + stars + ring)
    assert fake_share(lists(index, ["visitor"], strategy="blend")) == 0


@pytest.mark.parametrize("among_themselves", [False, True])
def test_bought_followers_bring_their_buyers_no_newcomers(among_themselves):
    rng, buyers = random.Random(0), [f"fake{n}" for n in range(10)]
    follows, newcomers = real_follows(rng)
    bought = [(f"fake{n}", other) for n in range(10, 200) for other in buyers + rng.sample(REAL, 5)]
    bought += [(a, b) for a in buyers for b in buyers if a != b and among_themselves]
    assert fake_share(lists(index_of(follows + bought), newcomers)) < 0.05
