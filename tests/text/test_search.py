"""Typed interests find what people wrote, however they wrote it."""

import math
import random
from collections import Counter

import pytest
from networks import WORDS, follows, ids, posted, store, tagged

from graphrec.errors import NoQueryError


@pytest.fixture(scope="module")
def writers(loaded):
    crowded = [f"topic{number % 60} " * 5 for number in range(120)]
    tweets = [
        *posted("old", *crowded, "New rules for banks", "Fix the highway", days_apart=1),
        *posted("one", "Thanks to a veteran"),
        *posted("many", "Veterans deserve care"),
        *posted("coffee", "At the #café again"),
        *posted("cat", "猫が大好きです"),
        *posted("kitten", "うちの子猫です", language="ja"),
        *posted("thai", "ฉันชอบแมวมาก"),
        *posted("korean", "고양이를 좋아해요"),
        *posted("plus", "Templates in C++ again"),
        *posted("sharp", "LINQ in C# again"),
        *posted("seas", "#c", "#c is small"),
        *posted("stated", "Häuser", language="de-AT"),
        *posted("author", "chevaux"),
        *posted("guessed", "Wir sind heute bei den Bauern und das ist gut", "Kindern"),
        *posted(
            "switches", "We are at the show and it is good", "Estamos con los niños y las canciones de hoy"
        ),
        *posted("german", "Der Klimaschutz ist für uns der Schutz von morgen", language="de"),
        *posted("french", "La sécurité", language="fr"),
        *posted("camel", "#ActOnClimate"),
        *posted("linker", "https://banks.example/jazz @jazz"),
        *posted("hidden", "veterans and secrets"),
        {"id": "entity", "author": "entity", "text": "#GoHawks", "tags": ["gohawks"]},
        {"id": "listed", "author": "listed", "text": "Look", "tags": ["origami"]},
    ]
    users = [
        {"id": "bio", "bio": "I love jazz and cycling"},
        {"id": "author", "language": "fr"},
        {"id": "stated", "language": "en"},
        {"id": "hidden", "private": True},
    ]
    return loaded(
        users=users,
        tweets=tweets,
        user_tags=[{"user": "learner", "tag": "Machine Learning"}, *tagged(sax="🎷")],
        lists=[{"id": "1", "name": "Beekeepers"}, {"id": "private:x", "name": "Patients"}],
        list_members=[{"list": "1", "user": "bees"}, {"list": "private:x", "user": "bees"}],
    )


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("banking", {"old": "posts about banks"}),
        ("highways", {"old": "posts about highway"}),
        ("veteran", {"one": "posts about veteran", "many": "posts about Veterans"}),
        ("VETERANS", {"one": "posts about veteran", "many": "posts about Veterans"}),
        ("cafe", {"coffee": "posts about #café"}),
        ("jazz", {"bio": "bio mentions jazz"}),
        ("jazz and cycling", {"bio": "bio mentions jazz and cycling"}),
        ("猫", {"cat": "posts about 猫", "kitten": "posts about 子猫"}),
        ("แมว", {"thai": "posts about แมว"}),
        ("고양이", {"korean": "posts about 고양이를"}),
        ("c++", {"plus": "posts about C++"}),
        ("c#", {"sharp": "posts about C#"}),
        ("#c", {"seas": "posts about #c"}),
        ("Haus", {"stated": "posts about Häuser"}),
        ("cheval", {"author": "posts about chevaux"}),
        ("Kind", {"guessed": "posts about Kindern"}),
        ("canción", {"switches": "posts about canciones"}),
        ("securite", {"french": "posts about sécurité"}),
        ("climate", {"camel": "posts about #ActOnClimate"}),
        ("origami", {"listed": "posts about #origami"}),
        ("gohawks", {"entity": "posts about #GoHawks"}),
        ("machine learning", {"learner": "has the tag machine learning"}),
        ("machinelearning", {"learner": "has the tag machine learning"}),
        ("🎷", {"sax": "has the tag 🎷"}),
        ("beekeeper", {"bees": "listed under beekeepers"}),
        ("secrets, patients, list", {}),
        ("?! , ,", {}),
    ],
)
def test_what_is_typed_finds_what_was_written(writers, typed, found):
    assert {each.id: each.reason for each in writers.search(typed)} == found


def test_a_source_limits_the_search(writers):
    everywhere = "cafe, banking, jazz, beekeepers, learning"
    found = {
        source: set(ids(writers.search(everywhere, source=source))) for source in ("tags", "lists", "tweets")
    }
    assert found == {"tags": {"coffee", "learner"}, "lists": {"bees"}, "tweets": {"coffee", "old"}}


def test_interests_use_the_whole_text_and_batch_agrees(writers):
    first = writers.recommend(None, interests="banking")[0]
    assert (first.id, first.reason, first.shared) == ("old", "posts about banks", ["banks"])
    live = [(each.id, each.score, each.reason) for each in writers.search("veterans, jazz", user="one")]
    rows = writers.batch(["one"], text="veterans, jazz").to_pylist()
    assert live == [(row["suggestion"], row["score"], row["reason"]) for row in rows]


def test_the_longest_query_is_answered(writers):
    assert ids(writers.search(" ".join(f"w{number}" for number in range(1500)) + " banking")) == ["old"]


@pytest.fixture(scope="module")
def crowd(loaded):
    filler = ["Nothing new here"] * 200
    tweets = [
        *(
            row
            for n in range(25)
            for row in posted(f"lens{n}", *["photography"] * 30, *filler[:10], days_apart=1)
        ),
        *(row for n in range(60) for row in posted(f"code{n}", "python", *filler[:39], days_apart=1)),
        *posted("both", "python", "photography", *filler[:38], days_apart=1),
        *posted("global", *["global markets"] * 20),
        *posted("soup", "warming soup"),
        *posted("hashtag", "#globalwarming", *filler[:19]),
        *posted("apart", *["small dogs", "business trips"] * 3),
        *posted("together", *["small business", "dogs trips"] * 3),
        *posted("regular", *["climate"] * 4, *filler[:196], days_apart=0),
        *(row for n in range(30) for row in posted(f"{n}", "climate")),
        *posted("Klima", "Das Klima ist uns wichtig", language="de"),
        *posted("Schutz", "Der Schutz ist uns wichtig", language="de"),
        *posted("Klimaschutz", "Der Klimaschutz ist uns wichtig", language="de"),
    ]
    return loaded(
        tweets=tweets,
        follows=follows("me>pal pal>lens0"),
        users=[{"id": f"code{n}", "bot": True} for n in range(50)],
    )


@pytest.mark.parametrize("typed", ["python, photography", "photography python"])
def test_accounts_with_all_interests_come_first_and_then_some_of_each(crowd, typed):
    found = crowd.search(typed, 9)
    assert found[0].id == "both"
    kinds = Counter(each.id[:4] for each in found[1:])
    assert min(kinds["lens"], kinds["code"]) >= 3
    assert {each.id[:4] for each in found[1:3]} == {"lens", "code"}
    assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)
    assert ids(crowd.search(typed, 3)) == ids(found[:3])


def test_a_users_follows_do_not_outrank_an_account_with_all_interests(crowd):
    assert ids(crowd.recommend("me", 2, interests="python, photography")) == ["both", "lens0"]


@pytest.mark.parametrize("typed", ["global warming", "#GlobalWarming", "globalwarming"])
def test_a_phrase_finds_its_hashtag_before_one_of_its_words(crowd, typed):
    first = crowd.search(typed)[0]
    assert (first.id, first.reason) == ("hashtag", "posts about #globalwarming")


def test_words_in_one_post_count_for_more_than_words_apart(crowd):
    found = [(each.id, each.reason) for each in crowd.search("small business")]
    assert found == [("together", "posts about small business"), ("apart", "posts about business")]


@pytest.fixture(scope="module")
def house(loaded):
    timelines = {
        "expert": ["farmers"] * 20 + ["crops"] * 20,
        "dabbler": ["farmers", "crops", "barley"],
        **{f"both{n}": ["farmers will need crops", "barley will need farmers"] for n in range(3)},
        "member": ["Ways and Means"] * 3,
        "talker": ["It means that there are ways"] * 6,
    }
    padded = {name: [*texts, *["Nothing new here"] * (60 - len(texts))] for name, texts in timelines.items()}
    padded["quiet"] = ["Nothing new here"] * 300
    return loaded(
        tweets=[row for name, texts in padded.items() for row in posted(name, *texts, days_apart=1)]
    )


@pytest.mark.parametrize("typed", ["farmers crops barley", "farmers crops", "barley farmers"])
def test_words_that_often_meet_rank_the_same_with_and_without_commas(house, typed):
    assert ids(house.search(typed)) == ids(house.search(typed.replace(" ", ", ")))


@pytest.fixture(scope="module")
def ministry(loaded):
    """With 150 posts each, one mention is a passing one."""
    timelines = {
        "three": ["nursing", "pensions", "housing"],
        "two": ["nursing", "pensions"],
        "nurse": ["nursing"] * 40,
        "pensioner": ["pensions"] * 40,
        "builder": ["housing"] * 40,
        "photographer": ["street photography"],
        "walker": ["street", "photography"],
        "planner": ["street"] * 40,
    }
    padded = {name: [*texts, *["Nothing new"] * (150 - len(texts))] for name, texts in timelines.items()}
    tweets = [row for name, texts in padded.items() for row in posted(name, *texts, days_apart=1)]
    users = [{"id": "three", "followers": 5000}]
    return loaded(users=users, tweets=tweets, follows=follows("me>pal pal>nurse,builder"))


@pytest.mark.parametrize("typed", ["nursing pensions housing", "nursing, pensions, housing"])
def test_an_account_that_matches_more_interests_is_never_below_one_that_matches_fewer(ministry, typed):
    suggested = [ministry.recommend("me", 5, interests=typed, niche=niche) for niche in (False, True)]
    for found in (ministry.search(typed), *suggested):
        assert ids(found)[:2] == ["three", "two"]
        assert set(ids(found)[2:]) == {"nurse", "pensioner", "builder"}


def test_a_phrase_comes_before_its_words_apart_and_those_before_one_of_them(ministry):
    assert ids(ministry.search("street photography")) == ["photographer", "walker", "planner"]


def test_one_word_of_a_phrase_comes_after_a_whole_interest(ministry):
    assert ids(ministry.search("street photography, housing"))[4:] == ["planner"]


def test_a_noun_on_a_list_of_stop_words_is_an_interest_and_a_conjunction_is_never_named(embedded):
    texts = {"both": ["Recht ist es", "Europa oder nichts"], "one": ["Europa ist es"] * 3, "law": ["Recht"]}
    store(embedded, tweets=[row for name, own in texts.items() for row in posted(name, *own, language="de")])
    for typed in ("Recht Europa", "Recht, Europa", "Europa oder Recht"):
        first = embedded.search(typed)[0]
        assert (first.id, sorted(first.shared)) == ("both", ["europa", "recht"]), typed


def test_a_phrase_is_its_words_side_by_side(house):
    assert ids(house.search("ways and means")) == ["member", "talker"]
    assert {each.id: each.reason for each in house.search("farmers crops")}["both0"] == (
        "posts about farmers and crops"
    )


def test_an_account_known_from_one_post_comes_after_a_regular_writer(crowd):
    assert ids(crowd.search("climate", 40))[:2] == ["regular", "0"]


def test_a_compound_is_found_by_its_parts_after_the_word_itself(crowd):
    assert ids(crowd.search("Klima")) == ["Klima", "Klimaschutz"]


def test_one_word_scores_as_the_manual_says(embedded):
    rng = random.Random(0)
    timelines = {f"u{n}": [rng.sample(WORDS, 3) for _ in range(rng.randint(1, 30))] for n in range(20)}
    tweets = [
        row for name, posts in timelines.items() for row in posted(name, *map(" ".join, posts), days_apart=1)
    ]
    store(embedded, tweets=tweets)
    by_post = sorted(len(posts) for posts in timelines.values() for _ in posts)
    typical = by_post[(len(by_post) - 1) // 2]
    for word in WORDS[:5]:
        counts = {name: sum(word in post for post in posts) for name, posts in timelines.items()}
        users = sum(map(bool, counts.values()))
        idf, expected = math.log(1 + (20 - users + 0.5) / (users + 0.5)), {}
        for name, posts in timelines.items():
            frequency = counts[name] / (0.5 + 0.5 * len(posts) / typical) * len(posts) / (len(posts) + 2)
            expected |= {name: idf * frequency / (frequency + 3)} if frequency else {}
        bonus = max(expected.values())
        found = {each.id: each.score - bonus for each in embedded.search(word, 20)}
        assert found == pytest.approx(expected, abs=1e-4)


def test_both_stores_give_the_text_and_a_new_load_is_searched(graph):
    store(graph, follows=follows("a>b"))
    assert graph.search("jazz") == []
    with pytest.raises(NoQueryError, match="no tags"):
        graph.search("jazz", source="tags")
    tweets = [{"id": "1", "author": "a", "text": "Häuser", "language": "de", "tags": ["jazz"]}]
    store(graph, tweets=tweets, user_tags=tagged(b="jazz"))
    assert (ids(graph.search("jazz")), ids(graph.search("haus"))) == (["b", "a"], ["a"])
