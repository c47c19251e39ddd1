"""Typed interests against the full text: BM25, with the accounts that have every interest first."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np
import regex

from graphrec.index import Index
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array
from graphrec.search.keys import keys_of
from graphrec.search.passages import PassageKind, Passages, passages
from graphrec.text import languages, spelling

SATURATION = 3.0  # BM25's k1
PHRASE_SHARE = 0.1
"""Two words are a phrase if this share of the rarer one's passages has them side by side."""
RELATED_LIFT = 2
"""Words are of one topic if they meet in posts this many times as often as by chance."""
_MAIN_LANGUAGE = 0.1  # of the passages, for its stop words to be stop words in a query
_FILLER = regex.compile(r"\w{2,3}|[ai]")  # stop words that are left out, unlike the `c` of `c programming`
_BETWEEN_INTERESTS = regex.compile(r"[,;\n、，،]")


@dataclass(frozen=True)
class Hits:
    """The passages that have a word, in order, each with the form that matched, how strongly, and where."""

    places: Array
    forms: Array
    strengths: Array
    positions: Array

    def only(self, chosen: Array) -> "Hits":
        return Hits(self.places[chosen], self.forms[chosen], self.strengths[chosen], self.positions[chosen])


@dataclass(frozen=True)
class Word:
    hits: Hits
    minor: bool
    """A stop word, as in `small business`. It counts only beside its neighbour."""
    at: int
    """Which of the typed words it is."""


@dataclass(frozen=True)
class _Match:
    """How well some accounts, in order, match a word or an interest."""

    accounts: Array
    scores: Array
    holders: Array
    """Those that show it more than in passing."""


@dataclass(frozen=True)
class Found:
    interests: list[list[Word]]
    whole: _Match
    parts: list[_Match]
    """The interests that the places are shared among."""

    def ranked(self, hidden: Array) -> tuple[Array, Array]:
        """The accounts that match and are not hidden, and their scores."""
        shown = ~hidden[self.whole.accounts]
        accounts, scores = self.whole.accounts[shown], self.whole.scores[shown]
        has_all = np.isin(accounts, self.whole.holders)
        scores = scores + scores.max(initial=0) * has_all
        if len(self.parts) < 2:
            return accounts, scores
        # After those with all of n interests, each interest is due one place in every n.
        order = np.argsort(-scores, kind="stable")
        accounts, due = accounts[order], np.arange(len(order), dtype=np.float64)
        for part in self.parts:
            holders = np.flatnonzero(np.isin(accounts, part.holders) & ~has_all[order])
            turns = has_all.sum() + len(self.parts) * np.arange(1, len(holders) + 1) - 1.5
            due[holders] = np.minimum(due[holders], turns)
        return accounts[np.argsort(due, kind="stable")], 1 / np.arange(1, len(order) + 1)


_latest: WeakKeyDictionary[Index, tuple[object, Found]] = WeakKeyDictionary()


def find(index: Index, typed: str, source: str | None, withdrawn: frozenset[int] = frozenset()) -> Found:
    """The last answer is kept, as the reasons ask again, and so does each block of a batch."""
    latest, asked = _latest.get(index), (typed, source, withdrawn)
    if latest is None or latest[0] != asked:
        latest = _latest[index] = asked, _find(passages(index).without(withdrawn), typed, source)
    return latest[1]


def _find(text: Passages, typed: str, source: str | None) -> Found:
    phrases = dict.fromkeys(tuple(_words(part)) for part in _BETWEEN_INTERESTS.split(typed))
    interests = [words for phrase in phrases if (words := _looked_up(text, phrase, source))]
    if not interests:
        return Found([], _Match(np.zeros(0, int), np.zeros(0), np.zeros(0, int)), [])
    matches = [_match_all(text, words) for words in interests]
    whole, words = _combined(matches, matches), [word for word in interests[0] if not word.minor]
    if len(interests) > 1 or all(_bond(*pair) == 1 for pair in pairwise(words)):
        return Found(interests, whole, matches)
    parts = [_match(text, word.hits, 1) for word in words]
    if not _are_related(text, words):  # as in `jazz cycling`
        return Found(interests, whole, parts)
    # As in `farmers crops agriculture`: one interest, which any of its words shows.
    whole = replace(whole, holders=np.unique(np.concatenate([part.holders for part in parts])))
    return Found(interests, whole, [whole])


def neighbours(words: list[Word]) -> Iterator[tuple[Word, Array, Array]]:
    """Each word, with the passages where it runs on from the word before, and into the word after."""
    none = np.zeros(0, np.int32)
    pairs = [_side_by_side(*pair) for pair in pairwise(words)]
    whole = [none, *(pair.places[pair.strengths == 1] for pair in pairs), none]
    return ((word, whole[at], whole[at + 1]) for at, word in enumerate(words))


def _words(phrase: str) -> list[str]:
    """A typed #GlobalWarming stands for its words, which find the hashtag too."""
    words: list[str] = []
    for form in spelling.written(phrase):
        pieces = spelling.pieces(form) if form[0] == "#" and form[1:].isalpha() else [form.removeprefix("#")]
        words += map(spelling.fold, pieces)
    return words


def _looked_up(text: Passages, phrase: tuple[str, ...], source: str | None) -> list[Word]:
    """The words that somebody wrote. One that is joined to its neighbours in a hashtag counts too."""
    spoken = text.languages.to_pydict()
    main = [code for code, share in zip(*spoken.values(), strict=True) if share >= _MAIN_LANGUAGE]
    minor = [languages.is_stop_word(word, main) for word in phrase]
    runs = {
        (at, at + size) for size in (1, 2, 3, len(phrase)) for at in range(len(phrase) - size + 1) if size
    }
    joined = ["".join(phrase[start:end]) for start, end in runs]
    keys = np.concatenate(
        [np.zeros((len(runs), 0), int), *(keys_of(joined, c) for c in spoken["code"])], axis=1
    )
    keys_by_word: list[list[Array]] = [[] for _ in phrase]
    for (start, end), its_keys in zip(runs, keys, strict=True):
        for at in range(start, end):
            keys_by_word[at].append(its_keys)
    kept: dict[str, Word] = {}
    fillers = [
        is_minor and bool(_FILLER.fullmatch(word)) for word, is_minor in zip(phrase, minor, strict=True)
    ]
    for at, (word, own) in enumerate(zip(phrase, keys_by_word, strict=True)):
        if word not in kept and (all(fillers) or not fillers[at]):
            hits = _hits(text, np.unique(own), source)
            if len(hits.places):
                kept[word] = Word(hits, minor[at] and not all(minor), at)
    return list(kept.values()) if any(not word.minor for word in kept.values()) else []


def _hits(text: Passages, keys: Array, source: str | None) -> Hits:
    low, high = (np.searchsorted(text.keys, keys, side) for side in ("left", "right"))
    rows = sparse.spans(low, high - low)[1]
    rows = rows[np.argsort(-text.key_strengths[rows], kind="stable")]
    rows = rows[np.sort(np.unique(text.key_forms[rows], return_index=True)[1])]
    forms = text.key_forms[rows]
    which, entries = sparse.spans(text.starts[forms], text.starts[forms + 1] - text.starts[forms])
    hits = Hits(text.places[entries], forms[which], text.key_strengths[rows][which], text.positions[entries])
    allowed = text.worth[hits.places] > 0
    if source:
        kind = {"tags": PassageKind.TAG, "lists": PassageKind.LIST, "tweets": PassageKind.POST}[source]
        allowed &= (text.kinds[hits.places] == kind) | (text.hashtags[hits.forms] & (source == "tags"))
    hits = hits.only(allowed)
    return hits.only(np.unique(hits.places, return_index=True)[1])  # the first is the strongest


def _side_by_side(first: Word, second: Word) -> Hits:
    """Where two words stand no further apart than they were typed."""
    left, right = first.hits, second.hits
    at = np.minimum(np.searchsorted(right.places, left.places), len(right.places) - 1)
    near = np.abs(right.positions[at].astype(int) - left.positions) <= second.at - first.at
    both = replace(left, strengths=np.minimum(left.strengths, right.strengths[at]))
    return both.only((right.places[at] == left.places) & near)


def _bond(first: Word, second: Word) -> float:
    """From 0 for words that are never side by side, to 1 for a phrase."""
    rarer = min(len(first.hits.places), len(second.hits.places))
    return min(len(_side_by_side(first, second).places) / (PHRASE_SHARE * rarer), 1)


def _are_related(text: Passages, words: list[Word]) -> bool:
    """Whether several people use each word in a post with another of them, more often than by chance."""
    posts = [word.hits.places[text.kinds[word.hits.places] == PassageKind.POST] for word in words]
    places, counts = np.unique(np.concatenate(posts), return_counts=True)
    total = int(np.count_nonzero(text.kinds == PassageKind.POST)) or 1
    for own in posts:
        met = own[counts[np.searchsorted(places, own)] > 1]
        by_chance = len(own) * (len(places) - len(own) + len(met)) / total
        if len(met) <= 1 + RELATED_LIFT * by_chance or len(np.unique(text.owners[met])) < 2:
            return False
    return True


def _match_all(text: Passages, words: list[Word]) -> _Match:
    """Two neighbours side by side count as one more word, as far as they are a phrase."""
    singles = [_match(text, word.hits, _rarity(text, word.hits)) for word in words if not word.minor]
    pairs = [
        (_side_by_side(*pair), _bond(*pair)) for pair in pairwise(words) if not all(w.minor for w in pair)
    ]
    phrases = [_match(text, hits, bond * _rarity(text, hits)) for hits, bond in pairs]
    return _combined(singles + phrases, singles)


def _rarity(text: Passages, hits: Hits) -> float:
    users = np.count_nonzero(np.diff(text.owners[hits.places])) + 1
    return float(np.log(1 + (text.writers[0] - users + 0.5) / (users + 0.5)))


def _match(text: Passages, hits: Hits, weight: float) -> _Match:
    accounts, whose = np.unique(text.owners[hits.places], return_inverse=True)
    frequency, proof = (
        np.bincount(whose, per[hits.places] * hits.strengths) for per in (text.worth, text.proof)
    )
    return _Match(accounts, weight * frequency / (frequency + SATURATION), accounts[proof > 0.999])


def _combined(scored: list[_Match], required: list[_Match]) -> _Match:
    if len(scored) == 1:
        return scored[0]
    accounts, whose = np.unique(np.concatenate([match.accounts for match in scored]), return_inverse=True)
    holders, held = np.unique(np.concatenate([match.holders for match in required]), return_counts=True)
    scores = np.bincount(whose, np.concatenate([match.scores for match in scored]))
    return _Match(accounts, scores, holders[held == len(required)])
