"""Markup in a post, bio or list description is not text."""

import html
import random
from pathlib import Path

import pyarrow as pa
import pytest
from networks import ids, posted, store

from graphrec import text
from graphrec.text.markup import all_without_markup, without_markup

CASE = Path(__file__).parents[1] / "loaders/cases/html-in-posts/tweets.csv"
TOOT = (
    '<p><span class="h-card" translate="no"><a href="https://x.example/@bo" class="u-url mention">'
    '@<span>bo</span></a></span> honey <a href="https://x.example/tags/bees" class="mention hashtag" '
    'rel="tag">#<span>bees</span></a></p><p><a href="https://www.y.example/hives/oak" target="_blank">'
    '<span class="invisible">https://www.</span><span class="ellipsis">y.example/hiv</span>'
    '<span class="invisible">es/oak</span></a><br />wax</p>'
)


@pytest.mark.parametrize(
    ("written", "seen"),
    [
        (TOOT, "@bo honey #bees\nhttps://www.y.example/hives/oak\nwax"),
        ("<p>tea</p><p>cake<BR>jam</p>", "tea\ncake\njam"),
        ("tea<p>cake", "tea\ncake"),
        ("<table><tr><td>tea</td><td>cake</td></tr></table>", "tea\ncake"),
        ("<b>B</b>ees, <a href=/x>wasps</a>.", "Bees, wasps."),
        ('<a href="/1">#tea</a><a href="/2">#猫</a>が好き', "#tea #猫 が好き"),
        ("""<img alt="a > b" title='it"s'>tea""", "tea"),
        ("<!DOCTYPE html><style>p > a {color:#fff}</style><!-- <b>old</b> -->tea", "tea"),
        ("<script>if (a<b) go()</script>tea", "tea"),
        ("<p>Use a <style> here</p>", "Use a \nhere"),
        ("<p>Vec&lt;String&gt; &lt;br&gt; I <3 it</p>", "Vec<String> <br> I <3 it"),
        ("Salt &amp; Bo&#39;s&nbsp;caf&eacute; &#x1F41D;", "Salt & Bo's\xa0café 🐝"),
        ("&#xD800; &#99999999;", "\ufffd \ufffd"),
    ],
)
def test_html_gives_what_a_reader_sees(written, seen):
    assert without_markup(written) == seen


@pytest.mark.parametrize(
    "plain",
    [
        "a < b and c > d",
        "if a<b and c>d",
        "if a<b and c=d or e>f",
        "I <3 jazz </3 -> <-",
        "Vec<String> and Map<Object, Table>",
        "<grin> <insert name here>",
        "the <dialog> element",
        "Ana <ana@x.example> <https://x.example/?a=b>",
        "R&D, pens&notes; x.example/?a&copy=1\n\n  and more ",
    ],
)
def test_plain_text_is_left_as_it_is(plain):
    assert without_markup(plain) == plain


def test_escaped_text_comes_back_whole_from_any_inline_markup():
    rng = random.Random(0)
    pieces = ["<", ">", "&", "'", '"', "<br>", "</p>", "&amp;", "<!--", "-->", "tea", "#", "é"]
    tags = ["", "<em>", "</em>", '<span title="<a>#x">', "<font color='#fff'>", "<!-- > -->"]
    for _ in range(1000):
        chosen = rng.choices(pieces, k=6)
        written = "".join(rng.choice(tags) + html.escape(piece) for piece in chosen)
        assert without_markup(f"<p>{written}</p>") == "".join(chosen)


def test_a_column_is_treated_like_its_texts():
    column = pa.array(["x", "tea", None, "<p>jam</p>", "a &amp; b"], pa.large_string())[1:]
    assert all_without_markup(column).to_pylist() == ["tea", None, "jam", "a & b"]


def test_markup_gives_no_tag_and_no_word():
    post = TOOT + '<a href="#top" style="color:#fff">Bo&#39;s &amp; caf&eacute;</a>'
    assert text.hashtags(post) == {"bees"}
    assert text.words(post) == ["honey", "bees", "wax", "bo", "café"]
    assert set(text.document_frequencies([post])) == {"honey", "bees", "wax", "bo", "café"}


def test_one_post_in_html_does_not_make_the_others_html():
    assert text.top_words(["<p>honey</p>", "<grin>"]) == {"grin": 1, "honey": 1}


def test_the_case_of_html_in_posts(graph):
    graph.load(CASE)
    found = {word: ids(graph.search(word)) for word in ("strong", "class", "hashtag", "harvest", "#bees")}
    assert found == {"strong": ["cy"], "class": ["cy"], "hashtag": [], "harvest": ["ana"], "#bees": ["ana"]}


def test_bios_and_lists_have_no_markup_but_are_stored_as_they_came(embedded):
    bio = '<p style="color:#fff">Tea &amp; <strong>#jam</strong></p>'
    store(
        embedded,
        users=[{"id": "ana", "bio": bio}],
        lists=[{"id": "1", "name": "Hives", "description": '<p class="lead">Oak</p>'}],
        list_members=[{"list": "1", "user": "ana"}],
    )
    vocabulary = embedded.index_directory.fresh().snapshot.vocabulary
    assert (vocabulary["tags"].to_pylist(), vocabulary["lists"].to_pylist()) == (["jam"], ["hives", "oak"])
    assert not embedded.search("strong")
    assert [each.bio for each in embedded.search("tea")] == ["Tea & #jam"]
    assert embedded.store.rows("users")["bio"].to_pylist() == [bio]


def test_a_word_that_is_left_only_in_markup_stops_matching_at_once(graph):
    first, second = posted("ana", "Strong coffee", "<p>Wax</p>")
    store(graph, tweets=[first, second, *posted("bo", *["Tea"] * 200)])
    assert ids(graph.search("strong")) == ["ana"]
    store(graph, tweets=[first | {"text": "<strong>Weak</strong> coffee"}])
    assert (ids(graph.search("strong")), ids(graph.search("wax"))) == ([], ["ana"])
