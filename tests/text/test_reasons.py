"""A reason names what two people really have in common, and nothing that has been withdrawn."""

import random
from datetime import datetime, timedelta

import pytest
from live_answers import BYSTANDERS, on_every_read_path
from networks import batches, follows, posted, store, tagged

from graphrec import loading
from graphrec.errors import OptionError
from graphrec.options import FACETS
from graphrec.progress import SILENT

EVERYONE = ["Good to be in the senate today #news", "The senate is in session #news"] * 3
GERMAN = "Ich bin mit dem {} da und das ist gut"
HOBBIES = ["chess", "kayak", "pottery", "banjo", "sailing"]


def reasons(graph, user, k=50, **options):
    """Without the friend through whom everyone is reached."""
    found = graph.recommend(user, k, **{"strategy": "fof"} | options)
    return {each.id: each.reason.removeprefix("followed by hub").removeprefix("; ") for each in found}


@pytest.fixture(scope="module")
def senate(loaded):
    burst = ["#BigGame tonight"] * 5
    timelines = {
        "me": ["Our veterans", "A veteran", "For veterans", "tulips", "#NoGroKo", "#nogroko", *["owls"] * 3],
        "vets": ["Veterans matter", "Veterans again", "one veteran"],
        "once": ["veterans"],
        "gardener": ["tulips"] * 4,
        "tagger": ["#NoGroKo"] * 3,
        "watcher": [],
        "birder": [],
        "ich": [GERMAN.format("Fahrrad")] * 4,
        "du": [GERMAN.format("Fahrrad")] * 4,
        "er": [GERMAN.format("Auto")] * 4,
        **{f"other{n}": [] for n in range(10)},
    }
    tweets = [row for name, texts in timelines.items() for row in posted(name, *texts, *EVERYONE)]
    tweets += [row for name in ("me", "watcher") for row in posted(name, *burst, days_apart=0)]
    return loaded(
        users=[{"id": "birder", "bio": "I photograph owls"}],
        tweets=tweets,
        user_tags=tagged(newcomer="tulips"),
        follows=follows(f"me>hub ich>hub newcomer>hub hub>{','.join(timelines)}"),
    )


def test_only_terms_that_set_both_apart_and_are_no_passing_use_are_named_as_written(senate):
    assert {name: told for name, told in reasons(senate, "me").items() if told} == {
        "vets": "also posts about Veterans",
        "tagger": "shares #NoGroKo",
        "birder": "bio mentions owls, like you",
    }
    assert {term for each in senate.recommend("me", 50, strategy="fof") for term in each.shared} == {
        "veterans",
        "nogroko",
        "owls",
    }


def test_no_stop_word_of_any_language_is_named(senate):
    assert {name: told for name, told in reasons(senate, "ich").items() if told} == {
        "du": "also posts about Fahrrad"
    }


def test_a_declared_tag_is_shared_with_those_who_write_the_word(senate):
    assert reasons(senate, "newcomer")["gardener"] == "also posts about tulips"


@pytest.fixture(scope="module")
def chamber(loaded):
    """Everyone is honored and talks of jobs now and then. Three do both all the time."""
    tweets = []
    for n in range(20):
        times = 15 if n < 3 else 1
        texts = ["honored", "Jobs"] * times + ["#jobs"] * (n in (5, 6, 7, 8, 9)) + ["news"] * (60 - 2 * times)
        tweets += posted(f"u{n}", *texts, days_apart=1)
    return loaded(tweets=tweets, follows=follows("u0>hub,u2 u2>u0,u1 u1>u2 hub>u1"))


def test_a_topic_is_named_but_not_a_word_that_is_only_used_often(chamber):
    assert reasons(chamber, "u0")["u1"].endswith("; also posts about Jobs")


def test_under_a_facet_topics_are_named_before_other_words_and_as_written(chamber):
    found = {each.id: each for each in chamber.recommend("u0", 30, facet="F1", source="tweets")}
    assert found["u1"].reason.endswith("also posts about Jobs")


def test_lasting_interests_come_first_and_terms_vary_down_a_list(embedded):
    tweets = posted("me", *(f"#{hobby} #jazz" for hobby in HOBBIES * 3), days_apart=3)
    for hobby in HOBBIES:
        tweets += posted(hobby, *[f"#{hobby} #jazz"] * 2, *["#jazz"] * 8, days_apart=14)
    tweets += posted("zed", *["#chess"] * 9, days_apart=0.25) + posted("zed", *["#kayak"] * 3, days_apart=30)
    others = tagged(**{f"other{n}": "golf tennis" for n in range(20)})
    store(embedded, tweets=tweets, user_tags=others, follows=follows(f"me>hub hub>{','.join(HOBBIES)},zed"))
    found = embedded.recommend("me", strategy="fof")
    assert all(each.id in each.shared for each in found[:5])
    assert 1 <= sum("jazz" in each.shared for each in found) <= 3
    assert found[5].shared == ["kayak", "chess"]
    assert embedded.recommend("me", 3, strategy="fof") == found[:3]
    assert embedded.batch(["me"], strategy="fof")["reason"].to_pylist() == [each.reason for each in found]


@pytest.fixture(scope="module")
def town(loaded):
    rng, people = random.Random(1), [f"u{n}" for n in range(40)]
    return loaded(
        follows=[{"follower": a, "followee": b} for a in people for b in rng.sample(people, 3) if a != b],
        user_tags=[{"user": name, "tag": f"t{n}"} for name in people for n in rng.sample(range(25), 4)],
        lists=[{"id": "1", "name": "Rowers"}],
        list_members=[{"list": "1", "user": name} for name in people[:8]],
    )


@pytest.mark.parametrize("facet", FACETS)
def test_under_a_facet_every_reason_names_terms_of_that_facet(town, facet):
    users = [f"u{n}" for n in range(8)]
    terms = {user: set(town.profile(user, "tags").facets[facet]) for user in users}
    rows = [row for block in town.blocks(users, facet=facet) for row in block.to_pylist()]
    assert rows
    for row in rows:
        assert set() < set(row["shared"]) <= terms[row["user"]]
        assert all(f"#{term}" in row["reason"] for term in row["shared"])


def test_the_chosen_source_is_named_first(town):
    found = town.recommend("u0", 50, strategy="popular", source="lists")
    listed = [each for each in found if int(each.id[1:]) < 8]
    assert {tuple(each.shared) for each in listed} == {("rowers",)}


def test_a_custom_scorer_gives_its_own_reason_and_gets_no_other(embedded):
    store(embedded, follows=follows("me>ana ana>x,y x>me"), user_tags=tagged(me="jazz", x="jazz", y="jazz"))

    def scorer(network, user):
        return {"x": (1, f"near {user.id}"), "y": 2}

    found = embedded.recommend("me", strategy=scorer, diversity=0.1)
    told = [(each.id, each.reason, each.via, each.shared) for each in found]
    assert told == [("y", "chosen by a custom strategy", [], []), ("x", "near me", [], [])]
    assert embedded.why("me", "x", strategy=scorer).reason == "near me"
    assert embedded.batch(["me", "y"], strategy=scorer)["reason"].to_pylist()[1:] == ["near me", "near y"]
    with pytest.raises(OptionError, match="a number and a reason"):
        embedded.recommend("me", strategy=lambda network, user: {"x": (1, 2)})


@on_every_read_path
def test_a_bio_or_tag_that_was_just_removed_is_not_named(graph):
    users = [{"id": "me", "bio": "banjo #jazz"}, {"id": "x", "bio": "#jazz"}, {"id": "y", "bio": "banjo"}]
    store(graph, users=users, follows=follows("me>hub hub>x,y") + BYSTANDERS)
    index = graph.index()
    assert reasons(graph, "me") == {"x": "shares #jazz", "y": "bio mentions banjo, like you"}
    edits = {"users": [{"id": "x", "bio": "Gone"}, {"id": "y", "bio": "Gone"}]}
    loading.write(graph.store, batches(edits), SILENT, keeps_revision=True)
    assert reasons(graph, "me") == {"x": "", "y": ""}
    assert not any(each.shared for each in graph.search("jazz, banjo", user="me"))
    assert graph.index_directory.held is index


def test_recent_follows_and_the_users_own_interactions_are_told(embedded):
    now = datetime(2020, 6, 1)
    old = [
        row | {"since": now - timedelta(days=300 + at)}
        for at, row in enumerate(follows("me>a,b a>x,y b>y,w,v,u"))
    ]
    new = [row | {"since": now} for row in follows("a>z z>me")]
    talk = [("me", "x", "reply", 3), ("me", "w", "reply", 1), ("me", "w", "like", 1), ("y", "me", "reply", 9)]
    interactions = [dict(zip(("user", "target", "kind", "count"), row, strict=True)) for row in talk]
    store(embedded, follows=old + new, interactions=interactions)
    told = reasons(embedded, "me")
    assert [told[name] for name in "xwyz"] == [
        "you replied to them 3 times; followed by a",
        "you interacted with them 2 times; followed by b",
        "followed by a and b",
        "recently followed by a; now follows you",
    ]
