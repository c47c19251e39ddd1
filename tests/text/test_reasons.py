"""A reason names what two people really have in common, and nothing that has been withdrawn."""

import random
from datetime import datetime, timedelta

import numpy as np
import pytest
from live_answers import BYSTANDERS, on_every_read_path
from networks import batches, follows, posted, store, tagged

from graphrec import loading
from graphrec.errors import OptionError
from graphrec.options import FACETS
from graphrec.progress import SILENT
from graphrec.search.keywords import commonest_topics

EVERYONE = ["Good to be in the senate today #news", "The senate is in session #news"] * 3
GERMAN = "Ich bin mit dem {} da und das ist gut"
HOBBIES = ["chess", "kayak", "pottery", "banjo", "sailing"]


def reasons(graph, user, k=50, **options):
    """Without the friend through whom everyone is reached."""
    found = graph.recommend(user, k, **{"strategy": "fof"} | options)
    return {each.id: each.reason.removeprefix("followed by hub").removeprefix("; ") for each in found}


@pytest.fixture(scope="module")
def senate(loaded):
    """Everyone is honored now and then, and two sign their posts with the same initials."""
    timelines = {
        "me": [
            "For veterans",
            "Our #veterans",
            "tulips",
            "#NoGroKo",
            "#NoGroKo",
            *["owls, honored (BM)"] * 4,
        ],
        "vets": ["veterans matter", "Veterans again"],
        "once": ["veterans"],
        "gardener": ["tulips"] * 2,
        "tagger": ["#NoGroKo", "#nogroko"],
        "watcher": ["owls"] * 4,
        "signer": ["honored (BM)"] * 4,
        "ich": [GERMAN.format("Fahrrad")] * 4,
        "du": [GERMAN.format("Fahrrad")] * 4,
        "er": [GERMAN.format("Auto")] * 4,
        **{f"other{n}": ["honored"] * (n < 6) for n in range(12)},
    }
    return loaded(
        users=[{"id": "birder", "bio": "I photograph owls"}],
        tweets=[row for name, texts in timelines.items() for row in posted(name, *texts, *EVERYONE)],
        user_tags=tagged(newcomer="tulips"),
        follows=follows(f"me>hub ich>hub newcomer>hub hub>birder,{','.join(timelines)}"),
    )


def test_a_reason_says_what_was_seen_of_topics_that_both_have_regularly(senate):
    assert {name: told for name, told in reasons(senate, "me").items() if told} == {
        "vets": "you both post about veterans",
        "tagger": "you both post about #NoGroKo",
        "watcher": "you both post about owls",
        "birder": "bio mentions owls",
    }
    named = {term for each in senate.recommend("me", 50, strategy="fof") for term in each.shared}
    assert named == {"veterans", "nogroko", "owls"}


def test_similar_says_that_both_post_about_a_word_and_not_that_they_like_it(senate):
    found = {each.id: each for each in senate.similar("me", 50)}
    assert found["tagger"].reason.endswith("both post about #NoGroKo")
    assert found["tagger"].evidence[-1] == {"code": "both_posts", "terms": ["#NoGroKo"]}


def test_no_stop_word_of_any_language_is_named(senate):
    assert {name: told for name, told in reasons(senate, "ich").items() if told} == {
        "du": "you both post about Fahrrad"
    }


def test_a_declared_tag_finds_those_who_write_the_word_without_saying_that_both_do(senate):
    assert reasons(senate, "newcomer")["gardener"] == "posts about tulips"


def test_a_tag_declared_after_the_index_was_built_is_shared_at_once(embedded):
    store(embedded, follows=follows("me>hub hub>x") + BYSTANDERS, user_tags=tagged(x="jazz"))
    index = embedded.index()
    embedded.record([{"type": "user", "user": "me", "tags": ["Jazz"]}])
    assert reasons(embedded, "me") == {"x": "you both have the tag jazz"}
    assert embedded.index_directory.held is index


@pytest.fixture(scope="module")
def listed(loaded):
    """Tags as they come from the names of lists: weighted, with a long tail of the words in between."""
    people = [f"u{n}" for n in range(30)]
    weights = {name: {"follow": 20} for name in people}
    for name in people[:3]:
        weights[name] |= {
            "rowing": 30,
            "@coach": 30,
            "crew#win": 30,
            "31st": 30,
            "2012": 30,
            "the": 30,
            "rówing": 20,
        }
    for name in people[:14]:
        weights[name]["including"] = 20 if name == "u13" else 1
    return loaded(
        user_tags=[{"user": u, "tag": t, "weight": w} for u, own in weights.items() for t, w in own.items()],
        lists=[{"id": "40465980"}],
        list_members=[{"list": "40465980", "user": name} for name in ("u0", "u5")],
        follows=follows(f"u0>hub,u1 u1>u0 hub>{','.join(people)}"),
    )


def test_no_mention_number_stop_word_or_word_that_all_have_is_shown(listed):
    found = {name: told for name, told in reasons(listed, "u0").items() if told}
    assert found == {"u2": "you both have the tag rowing", "u5": "on a list with you"}
    by_facet = listed.recommend("u0", 50, facet="F1")
    assert {term for each in by_facet for term in each.shared} == {"rowing"}
    assert commonest_topics(listed.index(), np.ones(31, bool), 2) == ["rowing"]


def test_a_profile_gives_the_papers_terms_and_those_fit_to_show(listed):
    by_tags, by_lists = (listed.profile("u0", source) for source in ("tags", "lists"))
    assert (len(by_tags.facets["F1"]), by_tags.topics["F1"]) == (9, ["rowing"])
    assert (by_lists.facets["F6"], by_lists.topics["F6"]) == (["list:40465980"], [])


def test_terms_vary_down_a_list(embedded):
    names = [f"x{n}" for n in range(4)]
    tags = tagged(
        **dict.fromkeys(["me", *names], " ".join(HOBBIES[:4])), **{f"o{n}": "golf" for n in range(9)}
    )
    store(embedded, user_tags=tags, follows=follows(f"me>hub hub>{','.join(names)}"))
    found = embedded.recommend("me", strategy="fof")
    assert [len(each.shared) for each in found] == [2] * 4
    assert sorted(found[0].shared + found[1].shared) == sorted(HOBBIES[:4])
    assert embedded.recommend("me", 2, offset=1, strategy="fof") == found[1:3]
    assert embedded.batch(["me"], strategy="fof")["reason"].to_pylist() == [each.reason for each in found]


@on_every_read_path
def test_the_most_telling_friends_are_named_and_vary_down_a_list(graph):
    """`all` follows the most accounts and `few` the fewest. Only `z` follows a friend back."""
    network = "me>all,busy,calm,few,7 all>x,y,z,p,q,r busy>x,y,z,p,q calm>x,y,z,p few>x,y,z 7>x,y,z z>all"
    store(graph, follows=follows(network) + BYSTANDERS)
    found = graph.recommend("me", 3, strategy="fof")
    assert [each.via for each in found] == [["few", "calm"], ["busy", "all"], ["all", "few"]]
    assert found[0].reason == "followed by few, calm and 3 more you follow"
    assert graph.batch(["me"], 3, strategy="fof")["reason"].to_pylist() == [each.reason for each in found]


def test_friends_known_only_by_a_number_are_counted_and_given_as_ids(embedded):
    store(embedded, follows=follows("1>2,3,4 2>8,9 3>8 4>8"))
    first, second = embedded.recommend("1", strategy="fof")
    assert (first.reason, second.reason) == (
        "followed by 3 people you follow",
        "followed by someone you follow",
    )
    assert first.evidence == [{"code": "followed_by", "accounts": ["3", "4"], "count": 3}]


def test_an_opted_out_friend_is_named_only_to_its_followers(embedded):
    network = follows("me>shy shy>x stranger>a a>shy,x")
    store(embedded, users=[{"id": "shy", "discoverable": False}], follows=network)
    assert embedded.recommend("me")[0].reason == "followed by shy"
    assert not any("shy" in f"{each}" for each in embedded.recommend("stranger") + embedded.similar("x"))


def test_a_list_without_a_name_is_told_last_and_not_if_most_are_on_it(embedded):
    members = {"few": ["me", "x", "y"], "most": ["me", "x", "y", "z", "hub"]}
    store(
        embedded,
        follows=follows("me>hub hub>x,y,z y>me"),
        lists=[{"id": name} for name in members],
        list_members=[{"list": name, "user": user} for name, own in members.items() for user in own],
    )
    assert reasons(embedded, "me") == {"x": "on a list with you", "y": "follows you", "z": ""}


def test_a_reason_stops_at_two_clauses(embedded):
    talk = [{"user": "me", "target": "x", "kind": "reply"}]
    store(
        embedded,
        follows=follows("me>ana ana>x x>me"),
        user_tags=tagged(me="jazz", x="jazz"),
        interactions=talk,
    )
    [only] = embedded.recommend("me", strategy="fof")
    assert (only.reason, only.follows_you, only.shared) == ("you replied to them; followed by ana", True, [])
    assert embedded.recommend("me", 1, interests="jazz")[0].reason == "has the tag jazz; you replied to them"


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
def test_under_a_facet_a_reason_says_truly_who_has_its_terms(town, facet):
    users = [f"u{n}" for n in range(8)]
    profiles = {f"u{n}": town.profile(f"u{n}", "tags").facets for n in range(40)}
    own = {
        user: {t for name in FACETS if FACETS[name][0] for t in each[name]} for user, each in profiles.items()
    }
    rows = [row for block in town.blocks(users, facet=facet) for row in block.to_pylist()]
    assert rows
    for row in rows:
        clause, named, theirs = row["evidence"][0], set(row["shared"]), own[row["suggestion"]]
        assert set() < named <= set(profiles[row["user"]][facet])
        if clause["code"] == "circle_terms":
            assert not named & theirs
            assert "your" not in row["reason"].split("; ")[0]
        else:
            assert named <= theirs
            assert clause["code"] == ("shared_tags" if named <= own[row["user"]] else "tags")
            assert clause["like"] == {"F4": "circle", "F5": "followers", "F7": "friends"}.get(facet)


def test_the_chosen_source_is_named_first(town):
    found = town.recommend("u0", 50, strategy="popular", source="lists")
    listed = [each for each in found if int(each.id[1:]) < 8]
    assert {term for each in listed for term in each.shared} == {"rowers"}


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
    users = [{"id": "me", "bio": "#banjo #jazz"}, {"id": "x", "bio": "#jazz"}, {"id": "y", "bio": "banjo"}]
    store(graph, users=users, follows=follows("me>hub hub>x,y") + BYSTANDERS)
    index = graph.index()
    assert reasons(graph, "me") == {"x": "both your bios mention jazz", "y": "both your bios mention banjo"}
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
        "now follows you; recently followed by a",
    ]
