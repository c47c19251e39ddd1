"""Spellings and forms of one word find each other, and other words do not."""

import sys

import pytest
from networks import ids, posted

from graphrec.text import particles

POSTS = {
    "de": {
        "coal": "Raus aus der Kohle",
        "surname": "Grüße von Köhler",
        "spelled": "Grüße von Koehler",
        "house": "Ein Haus",
        "houses": "In den Häusern",
        "cafe": "Im Café",
    },
    "ar": {
        "markets": "الاقتصاد والأسواق اليوم",
        "politics": "نتحدث عن الرياضة والسياسة",
        "coding": "مهتم بالبرمجة",
        "music": "أستمع إلى الموسيقى",
        "reading": "أحب القراءة",
    },
    "hi": {
        "film": "नई फ़िल्म अच्छी है",
        "hindi": "हिन्दी कविता",
        "moon": "चाँद की तस्वीर",
        "protest": "किसानों का आंदोलन",
    },
    "ko": {"baseball": "야구 보러 가자", "photos": "서울에서 사진을 찍어요", "city": "고양 날씨"},
}


@pytest.fixture(scope="module")
def world(loaded):
    posts = [(name, text, code) for code, texts in POSTS.items() for name, text in texts.items()]
    return loaded(tweets=[row for name, text, code in posts for row in posted(name, text, language=code)])


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("Kohle Kohlen", "coal"),
        ("Köhler Koehler Köhlers", "surname spelled"),
        ("Haus Häuser Haeuser", "house houses"),
        ("cafe Cafés", "cafe"),
        ("أسواق الأسواق اسواق", "markets"),
        ("سياسة السياسة رياضة", "politics"),
        ("برمجة البرمجة", "coding"),
        ("موسيقي الموسيقي موسيقى", "music"),
        ("القراءه قراءة", "reading"),
        ("फिल्म फ़िल्म", "film"),
        ("हिंदी हिन्दी", "hindi"),
        ("चांद चाँद", "moon"),
        ("आन्दोलन आंदोलन", "protest"),
    ],
)
def test_each_spelling_finds_its_word_and_no_other(world, typed, found):
    for word in typed.split():
        assert set(ids(world.search(word))) == set(found.split()), word


def test_a_word_typed_without_its_umlaut_is_found(world):
    assert "surname" in ids(world.search("Kohler"))


def test_a_typed_korean_particle_is_left_out(world):
    pytest.importorskip("kiwipiepy")
    found = [ids(world.search(word)) for word in ("야구를", "사진이", "고양이")]
    assert found == [["baseball"], ["photos"], []]  # 고양이 is a cat, not the city 고양


def test_without_the_korean_extra_a_word_is_searched_as_typed(world, monkeypatch):
    monkeypatch.setitem(sys.modules, "kiwipiepy", None)
    particles._analyser.cache_clear()
    assert [ids(world.search(word)) for word in ("사진", "야구가")] == [["photos"], []]
    particles._analyser.cache_clear()
