"""The text that a reader sees in a post, bio or description, which a site may keep as HTML.

An HTML parser would take `Vec<String>` for a tag, and Python's takes quadratic time on unclosed ones.
"""

import html
import re
from html.entities import html5

import pyarrow as pa
import pyarrow.compute as pc

_NAME = r"[a-z][a-z0-9:-]*+"
# An end tag, an attribute, a comment, or an element that needs no end tag.
_SIGN_OF_HTML = re.compile(
    rf"""<(?:/{_NAME}|{_NAME}\s++{_NAME}=[^\s<>=][^<>]*+|!--[^<>]*+|(?:p|br|hr|li)\s*+/?)>""",
    re.IGNORECASE,
)
# Each search for an end gives up at the next start, which keeps the time linear.
_UNSEEN = re.compile(
    r"<!--(?:(?!<!--).)*?-->|<(script|style)\b(?:(?!<\1).)*?</\1>|<[!?][^<>]*+>", re.IGNORECASE | re.DOTALL
)
_TAG = re.compile(rf"""</?({_NAME})(?:\s(?:[^<>"']++|"[^"]*+"|'[^']*+')*+)?/?>""", re.IGNORECASE)
_INLINE = set(
    "a abbr b bdi bdo big cite code del em font i ins kbd mark q s samp small span strike "  # noqa: SIM905
    "strong sub sup time tt u var wbr".split()
)
"""These may stand inside a word, as in Mastodon's `#<span>bees</span>`. Any other element parts words."""
_EDGE_OF_LINK = re.compile(r"(?<=</a>)(?=\w|<a\s)|(?<=\w)(?=<a\s)", re.IGNORECASE)
_BLANK_LINES = re.compile(r"\n\s+")
_REFERENCE = re.compile(r"&(?:#[0-9]{1,8};|#[xX][0-9a-fA-F]{1,8};|(\w++;))")


def without_markup(text: str) -> str:
    """Drops the tags if the text is HTML, and decodes references such as `&amp;`.

    Apply it once: what it returns for `&lt;br&gt;` looks like a tag.
    """
    if "<" in text and _SIGN_OF_HTML.search(text):
        text = _EDGE_OF_LINK.sub(" ", _UNSEEN.sub("", text))
        text = _TAG.sub(lambda tag: "" if tag[1].lower() in _INLINE else "\n", text)
        text = _BLANK_LINES.sub("\n", text).strip()
    return _REFERENCE.sub(_character, text) if "&" in text else text


def shown_bio(bio: str | None) -> str | None:
    return bio and without_markup(bio)


def all_without_markup(texts: pa.Array) -> pa.Array:
    """`without_markup` for a whole column. Plain text never leaves Arrow."""
    chosen = may_have_markup(texts)
    seen = pa.array(map(without_markup, texts.filter(chosen).to_pylist()), texts.type)
    return pc.replace_with_mask(texts, chosen, seen) if len(seen) else texts


def may_have_markup(texts: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    return pc.match_substring_regex(texts, "[<&]").fill_null(False)


def _character(reference: re.Match[str]) -> str:
    # `html.unescape` alone would find `&not` in "pens&notes;".
    return html5.get(reference[1], reference[0]) if reference[1] else html.unescape(reference[0])
