"""From typed text to the tags and words that stand for interests."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache

import regex

TWEETS_PER_USER = 100
WORDS_PER_USER = 50
LIST_PREFIX = "list:"  # marks the term that stands for a list without words

# Unlike `re`, `regex` counts combining marks as word characters, so Devanagari and Arabic stay whole.
_HASHTAG = regex.compile(r"(?<![\w&])#(\w+)")
_LINK_OR_MENTION = regex.compile(r"(?:https?://|www\.)\S+|@[\w.@-]+|&(?:amp|lt|gt|quot|#\d+);")
_LINK = regex.compile(r"(?:https?://|www\.)\S+")
_WORD = regex.compile(r"\w+(?:['’]\w+)*")
_CONTRACTION = regex.compile(r"['’](?:s|m|d|re|ve|ll)$|^\w+n['’]t$")


def fold(text: str) -> str:
    # Case folding can undo the normal form, and folding twice must change nothing.
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())


def normalise_tag(tag: str) -> str:
    return " ".join(fold(tag).split()).lstrip("# ")


def hashtags(text: str) -> set[str]:
    """The tags written in a post or bio. `#1` is a number, not a tag."""
    return {tag for tag in _HASHTAG.findall(_LINK.sub(" ", fold(text))) if not tag.isdigit()}


def tokens(text: str) -> list[str]:
    """Every word, without links, mentions and endings such as 's."""
    found = _WORD.findall(_LINK_OR_MENTION.sub(" ", fold(text)))
    return [word if word.isalnum() else _CONTRACTION.sub("", word) for word in found]


def words(text: str) -> list[str]:
    """The words that can stand for an interest: no stop words, numbers or lone Latin letters."""
    stop_words = _stop_words()
    return [
        word
        for word in tokens(text)
        if word not in stop_words and not word.isdigit() and (len(word) > 1 or not word.isascii())
    ]


def top_words(newest_tweets: Iterable[str]) -> dict[str, int]:
    """A user's commonest words. The thesis wants more than 3 uses in 100 tweets; fewer tweets need fewer."""
    texts = list(newest_tweets)
    least = 1 + 3 * len(texts) // TWEETS_PER_USER
    counts = Counter(word for text in texts for word in words(text))
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return {word: count for word, count in ranked[:WORDS_PER_USER] if count >= least}


@cache
def _stop_words() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS  # slow to import

    return frozenset(ENGLISH_STOP_WORDS) | {"rt", "just"}
