"""Both stores, live and in batch, against plain sets and loops."""

import random
from collections import Counter
from functools import cache
from itertools import product
from pathlib import Path

import pytest
from live_answers import on_every_read_path
from networks import batches, follows, random_network, store, tagged
from reference import Reference, cosines, top

from graphrec.errors import NoQueryError
from graphrec.evidence import without_nulls
from graphrec.options import FACETS, PROFILES, REGIONS, SOURCES, STRATEGIES
from graphrec.tables import COUNT, TEXT

EVERYONE = 1000


def scores_by_user(table):
    found = {}
    for row in table.to_pylist():
        found.setdefault(row["user"], {})[row["suggestion"]] = row["score"]
    return found


def assert_scores(found, expected):
    assert found == pytest.approx(expected, rel=1e-4)
    assert list(found.values()) == sorted(found.values(), reverse=True)


def live(graph, user, **options):
    try:
        return graph.recommend(user, **options)
    except NoQueryError:
        return []


@on_every_read_path
def test_bobs_facets_are_those_of_the_thesis(graph):
    tags = tagged(
        bob="iphone food football tech apple",
        friend1="iphone football ireland",
        friend2="tech mobile",
        fan="iphone food ireland movies",
    )
    store(graph, follows=follows("bob>friend1,friend2 fan>bob"), user_tags=tags)
    assert graph.profile("bob", "tags").facets == {
        "F1": ["iphone"],
        "F2": ["food"],
        "F3": ["football", "tech"],
        "F4": ["ireland"],
        "F5": ["movies"],
        "F6": ["apple"],
        "F7": ["mobile"],
    }


@pytest.mark.parametrize("seed", [1, 2])
@on_every_read_path
def test_live_facets_counts_and_scores(graph, seed):
    network = random_network(seed)
    graph.write(batches(network))
    reference, rng = Reference(network), random.Random(seed)
    for user in reference.users:
        counted = {each.id: each.score for each in graph.recommend(user, EVERYONE, strategy="fof")}
        expected = reference.allowed(user, reference.fof(user))
        assert list(counted.items()) == sorted(expected.items(), key=lambda item: (-item[1], item[0]))

        source, facet, region = (rng.choice(list(choices)) for choices in (SOURCES, FACETS, REGIONS))
        facets = reference.facets(user, source)
        assert graph.profile(user, source).facets == {
            name: list(top(c, EVERYONE)) for name, c in facets.items()
        }
        found = live(graph, user, k=EVERYONE, source=source, facet=facet, region=region)
        scores = cosines(facets[facet], reference.documents(source, region))
        assert_scores({each.id: each.score for each in found}, reference.allowed(user, scores))


@pytest.mark.parametrize("source", SOURCES)
def test_all_facet_and_profile_strategies(embedded, source):
    network = random_network(3, size=20)
    embedded.write(batches(network))
    reference = Reference(network)
    embedded.index_directory.fresh = cache(embedded.index_directory.fresh)  # one snapshot serves every batch

    def check(documents, asked, **options):
        found = scores_by_user(embedded.batch(k=EVERYONE, source=source, **options))
        for user in reference.users:
            assert_scores(found.get(user, {}), reference.allowed(user, cosines(asked(user), documents)))

    for region, facet in product(REGIONS, FACETS):
        documents = reference.documents(source, region)
        check(
            documents, lambda u, facet=facet: reference.facets(u, source)[facet], facet=facet, region=region
        )
    for view in PROFILES:
        documents = reference.documents(source, view)
        check(documents, lambda u: top(reference.own(u, source), 50), profile=view)
        check(
            documents,
            lambda u, view=view: top(reference.view(u, source, view), 20),
            profile=view,
            query="profile",
        )


@pytest.mark.parametrize("side", ["friends", "followers"])
def test_collaborative_strategies_use_ids_as_terms(embedded, side):
    network = random_network(4, guarded=False)
    embedded.write(batches(network))
    reference = Reference(network)
    documents = {user: Counter(getattr(reference, side)(user)) for user in reference.users}
    found = scores_by_user(embedded.batch(k=EVERYONE, ids=side))
    for user in reference.users:
        assert_scores(found.get(user, {}), reference.allowed(user, cosines(documents[user], documents)))


def test_the_ensemble_sums_reciprocal_positions_in_six_lists(embedded):
    network = random_network(5, guarded=False)
    embedded.write(batches(network))
    reference, found = Reference(network), scores_by_user(embedded.batch(k=EVERYONE, strategy="ensemble"))
    views = {
        v: reference.documents("tags", v) for v in ("user", "friends", "followers", "user+friends+followers")
    }
    sides = [
        {u: Counter(side(u)) for u in reference.users} for side in (reference.friends, reference.followers)
    ]
    checked = 0
    for user in reference.users:
        lists = [cosines(top(reference.view(user, "tags", view), 20), views[view]) for view in views]
        lists += [cosines(ids[user], ids) for ids in sides]
        best, worst = Counter(), Counter()
        for scores in (reference.allowed(user, each) for each in lists):
            for other, score in scores.items():  # in 32 bits, a tie may fall either way
                best[other] += 1 / (61 + sum(rival > score + 1e-6 for rival in scores.values()))
                worst[other] += 1 / (60 + sum(rival > score - 1e-6 for rival in scores.values()))
        assert found[user].keys() == best.keys()
        for other, score in found[user].items():  # one place is worth at least 1e-4
            assert worst[other] - 1e-6 < score < best[other] + 1e-6
        checked += sum(best[other] == worst[other] for other in best)
    assert checked > 400


@on_every_read_path
def test_recommend_equals_batch(graph):
    network = random_network(6)
    graph.write(batches(network))
    graph.index_directory.fresh = cache(graph.index_directory.fresh)
    users = [row["id"] for row in network["users"]][:12]
    for options in (
        *({"strategy": name, "text": "bax dex" * (name == "search")} for name in STRATEGIES),
        {"filter": "weights", "features": "popularity,common,content"},
        {"diversity": 0.5},
        {"strangers": True},
    ):
        one_by_one = [
            {"user": user, "rank": it.rank, "suggestion": it.id, "score": it.score, "reason": it.reason}
            | {"evidence": it.evidence}
            for user in users
            for it in live(graph, user, k=5, **options)
        ]
        assert one_by_one, options
        rows = graph.batch(users, k=5, **options).to_pylist()
        assert [row | {"evidence": without_nulls(row["evidence"])} for row in rows] == one_by_one, options


@on_every_read_path
def test_both_paths_bound_hubs_alike_and_keep_exclusions_whole(graph, monkeypatch):
    for module in ("index.core", "profiles.live", "profiles.neighbourhoods", "recommending.live"):
        monkeypatch.setattr(f"graphrec.{module}.HUB_BOUND", 3)
    network = random_network(7, as_backup=True)
    graph.write(batches(network))
    reference = Reference(network, bound=3)
    in_batch = scores_by_user(graph.batch(k=EVERYONE, strategy="fof"))
    for user in reference.users:
        counted = {each.id: each.score for each in graph.recommend(user, EVERYONE, strategy="fof")}
        assert counted == in_batch.get(user, {}) == reference.allowed(user, reference.fof(user))
        expected = reference.facets(user, "tags")
        assert {n: set(t) for n, t in graph.profile(user).facets.items()} == {
            n: set(t) for n, t in expected.items()
        }


def test_the_benchmarks_bare_statement_counts_the_same_where_nothing_is_hidden(graph):
    network = random_network(8, guarded=False)
    graph.write(batches(network))
    reference, columns = Reference(network), {"id": TEXT, "n": COUNT}
    for user in reference.users:
        rows = graph.store.read_text(
            Path(__file__).parents[2].joinpath("benchmarks/friends_of_friends.cypher").read_text(),
            columns,
            id=user,
            limit=EVERYONE,
        ).to_pylist()
        assert {row["id"]: row["n"] for row in rows} == reference.allowed(user, reference.fof(user))
