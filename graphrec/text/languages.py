"""Language codes, stop words, stems, and language detection by stop words."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cache
from itertools import chain, repeat

import regex
import Stemmer
import stopwordsiso

from graphrec.text.spelling import fold

ENGLISH = "en"
MIN_STOP_WORDS = 2
"""Fewer different stop words than this say nothing of a text's language."""

_NO_LANGUAGE = re.compile("und|zxx|mul|art|q[a-t][a-z]")
"""ISO 639's special codes, and its private range, which Twitter uses for posts without words."""
_ARABIC = regex.compile(r"\p{Arabic}")
_SYNONYMS = {"nb": "no", "nn": "no", "in": "id", "iw": "he", "fil": "tl"}
# The library's English list was made for web pages. Most of its two-letter words are country domains, and
# some of its longer ones are topics.
_ENGLISH_TWO_LETTER_STOP_WORDS = set(
    "ah am an as at be by do eg eh go he hi ie if im in is it me mr ms my no of oh ok on or pm re rt "  # noqa: SIM905
    "so to up us vs we".split()
)
_ENGLISH_TOPICS = {"computer", "fire", "html", "invention", "microsoft", "net", "novel", "research", "web"}
# Too common to describe an account, but someone who types one of these means it.
_SEARCHED_FOR = {
    "gott",
    "mensch",
    "menschen",
    "recht",
    "rechte",
    "wissen",
    "zeit",
    "home",
    "men",
    "work",
    "world",
}
_MIN_STOP_WORD_SHARE = 0.03
"""A text counts as partly in a language if this share of its words are that language's stop words."""


def language_code(stated: str | None) -> str:
    """The one spelling of a language tag: `en-GB` is `en`, and `nb` is `no`. Empty if it names none."""
    code = fold(stated or "").replace("_", "-").split("-")[0].strip()
    return "" if _NO_LANGUAGE.fullmatch(code) else _SYNONYMS.get(code, code)


@cache
def known_languages() -> tuple[str, ...]:
    """The languages that have stop words. English is first, and so wins a tie."""
    return (ENGLISH, *sorted(stopwordsiso.langs() - {ENGLISH}))


@cache
def stop_words(language: str) -> frozenset[str]:
    """A language's stop words, folded, together with English ones, since posts mix English in."""
    if language != ENGLISH:
        return stop_words(ENGLISH) | {fold(word) for word in stopwordsiso.stopwords(language)}
    listed = {word for word in stopwordsiso.stopwords(ENGLISH) if len(word) != 2}
    return frozenset(listed - _ENGLISH_TOPICS | _ENGLISH_TWO_LETTER_STOP_WORDS)


@cache
def languages_by_stop_word() -> dict[str, list[int]]:
    """For each stop word, its languages, as positions in `known_languages`."""
    found = defaultdict(list)
    for at, language in enumerate(known_languages()):
        own = stop_words(ENGLISH) if language == ENGLISH else map(fold, stopwordsiso.stopwords(language))
        for word in set(own):
            if word != "rt" and not word.isdigit() and (len(word) > 1 or not word.isascii()):
                found[word].append(at)
    return dict(found)


def stop_words_among(counts: Counter[str]) -> set[str]:
    """Those of a text's folded words that are stop words in a language that the text is written in."""
    unexplained, found = (
        sorted(counts.keys() & languages_by_stop_word().keys()),
        counts.keys() & stop_words(ENGLISH),
    )
    # A second language needs more evidence: `war` and `die` do not make an English post German.
    for least in chain([MIN_STOP_WORDS], repeat(MIN_STOP_WORDS + 1)):
        votes: Counter[int] = Counter()
        for word in unexplained:
            for language in languages_by_stop_word()[word]:
                votes[language] += counts[word]
        best = min(votes, key=lambda language: (-votes[language], language), default=0)
        of_best = {word for word in unexplained if best in languages_by_stop_word()[word]}
        if len(of_best) < least or votes[best] < _MIN_STOP_WORD_SHARE * counts.total():
            break
        found |= of_best
        unexplained = [word for word in unexplained if word not in of_best]
    return found


def stems(words: Sequence[str], language: str) -> list[str]:
    """Snowball stems of folded words. In a language without a stemmer, the words themselves."""
    # A new stemmer each time, as one cannot be shared between threads.
    return list(Stemmer.Stemmer(language, 0).stemWords(words) if has_stemmer(language) else words)


def arabic_stems(words: Sequence[str]) -> list[str]:
    """By NLTK's ARLSTem, which knows prefixes and final letters that Snowball does not."""
    return [_arabic_stemmer()(word) if _ARABIC.match(word) else word for word in words]


@cache
def _arabic_stemmer() -> Callable[[str], str]:
    from nltk.stem.arlstem import ARLSTem  # takes a second, so only an Arabic word loads it

    stem: Callable[[str], str] = ARLSTem().stem
    return stem


@cache
def has_stemmer(language: str) -> bool:
    try:
        Stemmer.Stemmer(language, 0)
    except (KeyError, UnicodeError):
        return False
    return True


def is_stop_word(word: str, languages: Collection[str]) -> bool:
    """In a query."""
    return word not in _SEARCHED_FOR and any(
        word in stop_words(language) for language in (ENGLISH, *languages)
    )
