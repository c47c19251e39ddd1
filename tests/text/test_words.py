import random

import pytest

from graphrec import text
from graphrec.text.languages import language_code
from graphrec.text.spelling import whole_characters


@pytest.mark.parametrize("tag", ["café", "موسيقى", "हिन्दी", "音楽", "한국어", "web_3"])
def test_hashtags_and_words_of_any_script_survive_whole(tag):
    assert text.hashtags(f"(#{tag}!)") == {tag}
    assert text.words(f"the {tag}.") == [tag]


def test_what_is_no_hashtag_and_no_word():
    post = "RT @ana@x.example: I don't rate Bo's 2 #1 gigs &amp; C# &#39; https://x.example/a#b ℹ\ufe0f"
    assert text.hashtags(post) == set()
    assert text.words(post) == ["rate", "bo", "gigs", "c#"]


def test_normalising_a_tag_twice_changes_nothing():
    rng = random.Random(0)
    for _ in range(3000):
        tag = text.normalise_tag("".join(rng.choices("# ＃Aßİǰ\u0301\u0345ΐﬁ㎒¨\u00a0", k=4)))
        assert text.normalise_tag(tag) == tag


@pytest.mark.parametrize(
    ("tweets", "kept"), [(100, ["jazz"]), (70, ["jazz", "thrice"]), (10, ["jazz", "thrice", "rare"])]
)
def test_few_tweets_need_fewer_uses(tweets, kept):
    posts = ["jazz"] * 4 + ["thrice"] * 3 + ["rare"] + [""] * (tweets - 8)
    assert list(text.top_words(posts)) == kept


@pytest.mark.parametrize(
    ("post", "interests"),
    [
        ("Ich bin mit dem Fahrrad da, und das ist gut", ["fahrrad"]),
        ("Nous avons parlé de l'économie avec les étudiants", ["parlé", "économie", "étudiants"]),
        ("Я очень люблю джаз и это всё", ["люблю", "джаз"]),
        ("猫が大好きです", ["猫", "大好き"]),
        ("Good news today about AI research in the UK", ["news", "ai", "research", "uk"]),
        ("The war on die casting", ["war", "die", "casting"]),
        ("Das ist für die Bahn. This is what we are doing for the trains", ["bahn", "trains"]),
    ],
)
def test_a_profile_has_no_stop_word_of_the_languages_it_is_written_in(post, interests):
    assert text.words(post) == interests
    assert sorted(text.top_words([post])) == sorted(interests)


def test_plain_drops_accents_but_not_the_marks_that_make_another_word():
    assert text.plain("José O’Brien İzmir Łódź") == "jose o'brien izmir lodz"
    assert [text.plain(word) for word in ("がき", "अन्य", "мой")] == ["がき", "अन्य", "мой"]


def test_a_run_of_letters_too_long_to_store_is_no_tag_and_no_word():
    post = f"#{'a' * 9000} {'b' * 9000} #jazz"
    assert (text.hashtags(post), text.words(post)) == ({"jazz"}, ["jazz"])


@pytest.mark.parametrize(
    ("tag", "code"),
    [("en-GB", "en"), ("PT_br", "pt"), ("nb-NO", "no"), ("iw", "he"), ("qu", "qu"), ("quc", "quc")],
)
def test_a_language_has_one_code(tag, code):
    assert language_code(tag) == code


@pytest.mark.parametrize("tag", [None, "", "und", "zxx", "mul", "art", "qaa", "qme", "QTZ"])
def test_special_and_private_codes_name_no_language(tag):
    assert language_code(tag) == ""


def test_half_an_emoji_is_replaced_and_two_halves_are_joined():
    assert whole_characters("é \ud83d \ud83d\ude00") == "é \ufffd 😀"
