"""Tokenising and normalising: where words begin and end, and which spellings count as the same."""

import unicodedata

import regex
from icu4py.breakers import WordBreaker

LINK = regex.compile(r"(?:https?://|www\.)\S+", regex.IGNORECASE)
_NOT_WORDS = regex.compile(rf"{LINK.pattern}|@[\w.@-]+|&(?:amp|lt|gt|quot|#\d+);|\ufe0f", regex.IGNORECASE)
# Unlike `re`, `regex` counts combining marks as word characters, so Devanagari and Arabic stay whole.
_TOKEN = regex.compile(
    r"(?:(?<![\w&])#)?(?:[A-Za-z]#(?!\w)|[\p{L}\p{N}_]\w*(?:['’]\w+)*(?:\+\+(?!\w))?)|\p{Extended_Pictographic}"
)
_CONTRACTION = regex.compile(r"['’](?:s|m|d|re|ve|ll)$|^\w+n['’]t$", regex.IGNORECASE)
_ELISION = regex.compile(r"^(?:[cdjlmnst]|\w*qu|(?:a|da|de|ne|su)ll|un)['’](?=[^\W\d]{2}|[aàeèy])", regex.I)
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
# In other scripts a combining mark is a vowel or a voicing sign, and dropping it makes another word.
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}])\p{Mn}+|(?<=е)\u0308")
# Hindi is written with or without the nukta, and a nasal as an anusvara, a chandrabindu or a half letter.
_NUKTA, _ANUSVARA = "\u093c", "\u0902"
_NASAL = regex.compile(r"\u0901|[ङञणन]\u094d(?=[क-घच-झट-ढत-ध])|म\u094d(?=[प-भ])")
_PLAIN = str.maketrans({"’": "'", "ʼ": "'", "‘": "'", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "œ": "oe"})
_CAMEL_CASE_WORD = regex.compile(r"\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}\p{Lm}\p{M}]+|\d+")


def whole_characters(text: str) -> str:
    """Replaces each lone surrogate with U+FFFD. JSON can spell half an emoji, which UTF-8 cannot hold."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def fold(text: str) -> str:
    # Case folding can undo the normal form, and folding twice must change nothing.
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())


def plain(text: str) -> str:
    """Folds the text, strips its accents, and writes apostrophes and Hindi's nasals in one way."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", fold(text)))
    bare = _NASAL.sub(_ANUSVARA, bare.replace(_NUKTA, ""))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN)


def tokenise(text: str) -> list[str]:
    """Splits text into words, hashtags and emoji, in their own case. Drops links, mentions and 's."""
    found = []
    for token in _TOKEN.findall(_NOT_WORDS.sub(" ", unicodedata.normalize("NFKC", text))):
        if "'" in token or "’" in token:
            token = _ELISION.sub("", _CONTRACTION.sub("", token))
        if not token.isascii() and token[0] != "#" and is_unspaced(token):
            found += split_compound(token)
        elif token:
            found.append(token)
    return found


def is_unspaced(text: str) -> bool:
    """Whether it has a script that puts no spaces between words."""
    return bool(_UNSPACED.search(text))


def split_compound(joined: str) -> list[str]:
    """The words of `ActOnClimate`, of `open_data`, or of a run of Chinese, Japanese or Thai."""
    if is_unspaced(joined):
        return [word for word in WordBreaker(joined, "und") if word[0].isalnum()]
    return _CAMEL_CASE_WORD.findall(joined)
