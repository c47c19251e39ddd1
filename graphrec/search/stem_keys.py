"""The search keys of a written word: hashes of its stem, and of the stems of the words inside it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from itertools import chain

import numpy as np
import regex

from graphrec.index.part_cache import CachedPart
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.text import languages, spelling

GUESSED_PART = 0.5
"""The strength of a match with a guessed part of a word, as `klima` in `Klimaschutz`. Others have 1."""
_COMPOUNDING = {"af", "da", "de", "et", "fi", "hu", "is", "nl", "no", "sv"}
_SHORTEST_COMPOUND, _LONGEST_COMPOUND = 8, 40
_SHORTEST_PART = 4
_LEAST_USES = 5  # a part of only three letters must be used this often as a word of its own
_CHUNK = 20_000
_UMLAUT = regex.compile("[äöü]")
_HAN = regex.compile(r"\p{Han}{1,2}")
_HANGUL = regex.compile(r"\p{Hangul}{2,12}")


def keys_of(words: Sequence[str], language: str) -> Array:
    """A row of keys for each word. Two words match if they share one."""
    columns = _KEY_TEXTS.get(language, _stems)(words, language)
    prefix = language if languages.has_stemmer(language) else ""
    # Hashes can be searched where they lie on disk, with no dictionary to build at start-up.
    hashes = b"".join(blake2b(f"{prefix}:{key}".encode(), digest_size=8).digest() for key in chain(*columns))
    return np.frombuffer(hashes, "<i8").reshape(len(columns), len(words)).T


def _stems(words: Sequence[str], language: str) -> list[list[str]]:
    """With and without accents: the stems can differ, and people type both."""
    bare = [spelling.plain(word) for word in words]
    return [[*map(spelling.plain, languages.stems(words, language))], languages.stems(bare, language)]


def _german_stems(words: Sequence[str], language: str) -> list[list[str]]:
    """Snowball drops umlauts, so `Köhler` and `Kohle` would both be `kohl`. Such stems are kept apart.

    An umlaut is still ignored in the whole word (`Kohler`), and against the bare stem (`Häuser`, `Haus`).
    """
    rows = []
    for word, stem, bare_stem in zip(words, *_stems(words, language), strict=True):
        whole = spelling.plain(word)
        # Snowball also takes `oe` for `ö`. It changes nothing else before the ending.
        has_umlaut = bool(_UMLAUT.search(word)) or not whole.startswith(stem)
        rows.append((f"={whole}", *((f"¨{stem}", f"={stem}") if has_umlaut else (stem, bare_stem))))
    return [[row[at] for row in rows] for at in range(3)]


def _arabic_stems(words: Sequence[str], language: str) -> list[list[str]]:
    return [*_stems(words, language), languages.arabic_stems(words)]


_KEY_TEXTS = {"de": _german_stems, "ar": _arabic_stems}


def key_table(
    forms: list[str], words: list[str], is_tag: Array, uses: Matrix, codes: list[str]
) -> CachedPart:
    """Rows of a key, a form that it finds, and the strength of that match, sorted by key.

    `words` are the `forms` folded. `uses` counts each form, with a row for each of the language `codes`.
    """
    known: Counter[str] = Counter()
    for word, count in zip(words, np.bincount(uses.indices, uses.data, len(words)).tolist(), strict=True):
        known[word] += count
    tables = [(np.zeros(0, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32))]
    for language, chunk in _forms_by_language(uses, codes):
        numbers, found, strengths = [], [], []
        for form in chunk:
            for word, strength in _subwords(forms[form], words[form], is_tag[form], language, known):
                numbers.append(form)
                found.append(word)
                strengths.append(strength)
        keys = np.sort(keys_of(found, language), axis=1)
        rows, sides = np.nonzero(np.diff(keys, axis=1, prepend=keys[:, :1] - 1))  # each key once
        tables.append(
            (keys[rows, sides], np.array(numbers, np.int32)[rows], np.array(strengths, np.float32)[rows])
        )
    keys, key_forms, key_strengths = map(np.concatenate, zip(*tables, strict=True))
    order = np.argsort(keys, kind="stable")
    return {"keys": keys[order], "key_forms": key_forms[order], "key_strengths": key_strengths[order]}


def _forms_by_language(uses: Matrix, codes: list[str]) -> Iterator[tuple[str, list[int]]]:
    for at, language in enumerate(codes):
        forms = sparse.row(uses, at)
        for start in range(0, len(forms), _CHUNK):
            yield language, forms[start : start + _CHUNK].tolist()


def _subwords(
    form: str, word: str, is_tag: bool, language: str, known: Mapping[str, int]
) -> Iterator[tuple[str, float]]:
    """The word and the words inside it, each with its strength."""
    yield word, 1
    pieces = spelling.split_compound(form) if is_tag and not word.endswith(("+", "#")) else []
    if len(pieces) > 1:
        yield from ((spelling.fold(piece), 1) for piece in pieces)
    elif is_tag or language in _COMPOUNDING:
        yield from ((part, GUESSED_PART) for part in _split_compound(word, language, known))
    if not word.isascii():
        # 猫 is in 子猫, and Korean joins its particles to the word before.
        parts = {part for pair in _HAN.findall(word, overlapped=True) for part in (pair, pair[0])}
        parts |= {word[:end] for end in range(1, len(word))} if _HANGUL.fullmatch(word) else set()
        yield from ((part, GUESSED_PART) for part in sorted(parts - {word}))


def _split_compound(word: str, language: str, known: Mapping[str, int]) -> tuple[str, ...]:
    """The two known words that a compound is most likely made of, if there are any."""
    best: tuple[int, tuple[str, ...]] = (0, ())
    if _SHORTEST_COMPOUND <= len(word) <= _LONGEST_COMPOUND:
        for cut in range(3, len(word) - 2):
            if (tail := word[cut:]) in known:
                for head in {word[:cut], word[:cut].removesuffix("s")}:
                    best = max(
                        best,
                        (min(_uses_as_part(half, language, known) for half in (head, tail)), (head, tail)),
                    )
    return best[1] if best[0] else ()


def _uses_as_part(part: str, language: str, known: Mapping[str, int]) -> int:
    uses = known.get(part, 0)
    if len(part) >= _SHORTEST_PART:
        return uses
    return (
        uses if len(part) == 3 and uses >= _LEAST_USES and part not in languages.stop_words(language) else 0
    )
