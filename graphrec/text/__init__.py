"""Extracts the tags and words that stand for interests from posts and bios."""

from collections import Counter
from collections.abc import Iterable

import regex

from graphrec.text.languages import stop_words_among
from graphrec.text.markup import without_markup
from graphrec.text.spelling import LINK, fold, plain, tokenise

__all__ = ["fold", "plain"]

TWEETS_PER_USER = 100
WORDS_PER_USER = 50
LONGEST_WORD = 200  # Neo4j cannot index a name of some thousand letters
LIST_PREFIX = "list:"  # marks the term that stands for a list without words

_HASHTAG = regex.compile(rf"(?<![\w&])#(\w{{1,{LONGEST_WORD}}})(?!\w)")
_NO_SUBJECT = regex.compile(rf"@|#\w|^{LIST_PREFIX}|^\d+(?:st|nd|rd|th)$")
_MEANINGFUL = regex.compile(r"\p{Han}|(?=.*\p{L})(?!\p{Hiragana}{1,2}$)..")


def fold_handle(handle: str) -> str:
    return handle.strip().removeprefix("@").lower()


def normalise_tag(tag: str) -> str:
    return " ".join(fold(tag).split()).lstrip("# ")


def hashtags(text: str) -> set[str]:
    """The tags written in a post or bio. `#1` is a number, not a tag."""
    return {tag for tag in _HASHTAG.findall(LINK.sub(" ", fold(without_markup(text)))) if not tag.isdigit()}


def can_be_interest(word: str) -> bool:
    """False for numbers, emoji, lone letters and Japanese grammatical endings."""
    return len(word) <= LONGEST_WORD and bool(_MEANINGFUL.match(word))


def can_be_shown(term: str) -> bool:
    """Also false for an ordinal, a mention, a run of hashtags, and the term of a list without words."""
    return can_be_interest(term) and not _NO_SUBJECT.search(term)


def words(text: str) -> list[str]:
    """The distinct words of a text that can stand for an interest."""
    return list(_interest_counts(without_markup(text)))


def top_words(newest_tweets: Iterable[str]) -> dict[str, int]:
    """A user's commonest words. The thesis wants more than 3 uses in 100 tweets; fewer tweets need fewer."""
    texts = list(map(without_markup, newest_tweets))
    least = 1 + 3 * len(texts) // TWEETS_PER_USER
    ranked = sorted(_interest_counts("\n".join(texts)).items(), key=lambda item: (-item[1], item[0]))
    return {word: count for word, count in ranked[:WORDS_PER_USER] if count >= least}


def _interest_counts(text: str) -> dict[str, int]:
    counts = Counter(word.removeprefix("#") for word in tokenise(fold(text)))
    stop_words = stop_words_among(counts)
    return {word: count for word, count in counts.items() if word not in stop_words and can_be_interest(word)}


def document_frequencies(passages: Iterable[str]) -> Counter[str]:
    """For each word, the number of passages that have it."""
    return Counter(
        word
        for passage in map(without_markup, passages)
        for word in {as_word(form) for piece in passage.split() for form in tokenise(piece)}
    )


def as_word(form: str) -> str:
    return fold(form).removeprefix("#")
