"""Ranks accounts for typed interests by BM25, with the accounts that have every interest first.

Commas separate interests. Without commas, how the words occur together in posts decides how many there are.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np
import regex

from graphrec.index import Index
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array
from graphrec.search.passages import KIND_OF_SOURCE, PassageKind, Passages, passages
from graphrec.search.stem_keys import keys_of
from graphrec.text import languages, spelling

SATURATION = 3.0  # BM25's k1
PHRASE_SHARE = 0.1
"""Two words are a phrase if this share of the rarer one's passages has them side by side."""
RELATED_LIFT = 2
"""Words are of one topic if they meet in posts this many times as often as by chance."""
_MAIN_LANGUAGE = 0.1  # stop words in a query are those of the languages with this share of the passages
_FILLER = regex.compile(r"\w{2,3}|[ai]")  # stop words that are left out, unlike the `c` of `c programming`
_BETWEEN_INTERESTS = regex.compile(r"[,;\n、，،]")


@dataclass(frozen=True)
class Hits:
    """The passages that have a word, in order, each with the form that matched, how strongly, and where."""

    passages: Array
    forms: Array
    strengths: Array
    positions: Array

    def only(self, chosen: Array) -> "Hits":
        return Hits(self.passages[chosen], self.forms[chosen], self.strengths[chosen], self.positions[chosen])

    def of_accounts(self, text: Passages, accounts: Array) -> "Hits":
        return self.only(np.isin(text.owners[self.passages], accounts))


@dataclass(frozen=True)
class QueryWord:
    hits: Hits
    is_stop_word: bool
    """Like `small` in `small business`, it counts only beside its neighbour."""
    at: int
    """Its position in the typed phrase."""


@dataclass(frozen=True)
class _AccountScores:
    """The accounts that match a word or an interest, in order, and their scores."""

    accounts: Array
    scores: Array
    holders: Array
    """Those who mention it often enough to have it as an interest: see `Passages.evidence`."""


@dataclass(frozen=True)
class SearchResult:
    interests: list[list[QueryWord]]
    whole: _AccountScores
    """For the whole query. Its holders have every interest."""
    parts: list[_AccountScores]
    """For each interest. They take turns in the ranking."""

    def ranked(self, hidden: Array) -> tuple[Array, Array]:
        """The accounts that match and are not hidden, and their scores."""
        shown = ~hidden[self.whole.accounts]
        accounts, scores = self.whole.accounts[shown], self.whole.scores[shown]
        has_all = np.isin(accounts, self.whole.holders)
        scores = scores + scores.max(initial=0) * has_all
        if len(self.parts) < 2:
            return accounts, scores
        # After the accounts with all n interests, each interest gets at least one place in every n.
        order = np.argsort(-scores, kind="stable")
        accounts, due = accounts[order], np.arange(len(order), dtype=np.float64)
        for part in self.parts:
            holders = np.flatnonzero(np.isin(accounts, part.holders) & ~has_all[order])
            turns = has_all.sum() + len(self.parts) * np.arange(1, len(holders) + 1) - 1.5
            due[holders] = np.minimum(due[holders], turns)
        return accounts[np.argsort(due, kind="stable")], 1 / np.arange(1, len(order) + 1)


_latest: WeakKeyDictionary[Index, tuple[object, SearchResult]] = WeakKeyDictionary()


def find(index: Index, typed: str, source: str | None, deleted: frozenset[int] = frozenset()) -> SearchResult:
    """`deleted` passages match nothing. The last result is cached: reasons and each batch block ask again."""
    latest, asked = _latest.get(index), (typed, source, deleted)
    if latest is None or latest[0] != asked:
        latest = _latest[index] = asked, _find(passages(index).without(deleted), typed, source)
    return latest[1]


def _find(text: Passages, typed: str, source: str | None) -> SearchResult:
    phrases = dict.fromkeys(tuple(_tokenise(part)) for part in _BETWEEN_INTERESTS.split(typed))
    interests = [words for phrase in phrases if (words := _look_up(text, phrase, source))]
    if not interests:
        return SearchResult([], _AccountScores(np.zeros(0, int), np.zeros(0), np.zeros(0, int)), [])
    matches = [_score_interest(text, words) for words in interests]
    whole, words = _combined(matches, matches), [word for word in interests[0] if not word.is_stop_word]
    if len(interests) > 1 or all(_phrase_strength(*pair) == 1 for pair in pairwise(words)):
        return SearchResult(interests, whole, matches)
    parts = [_score(text, word.hits, 1) for word in words]
    if not _are_related(text, words):  # as in `jazz cycling`
        return SearchResult(interests, whole, parts)
    # As in `farmers crops agriculture`: one interest, which any of its words shows.
    whole = replace(whole, holders=np.unique(np.concatenate([part.holders for part in parts])))
    return SearchResult(interests, whole, [whole])


def neighbours(words: list[QueryWord]) -> Iterator[tuple[QueryWord, Array, Array]]:
    """Each word, with the passages that have it beside the word before, and those beside the word after."""
    none = np.zeros(0, np.int32)
    pairs = [_side_by_side(*pair) for pair in pairwise(words)]
    whole = [none, *(pair.passages[pair.strengths == 1] for pair in pairs), none]
    return ((word, whole[at], whole[at + 1]) for at, word in enumerate(words))


def _tokenise(phrase: str) -> list[str]:
    """A typed #GlobalWarming is split into its words, which find the hashtag too."""
    words: list[str] = []
    for form in spelling.tokenise(phrase):
        pieces = (
            spelling.split_compound(form)
            if form[0] == "#" and form[1:].isalpha()
            else [form.removeprefix("#")]
        )
        words += map(spelling.fold, pieces)
    return words


def _look_up(text: Passages, phrase: tuple[str, ...], source: str | None) -> list[QueryWord]:
    """The phrase's words that have hits. A word also hits where it is joined to its neighbours, as a tag."""
    shares = text.languages.to_pydict()
    main = [code for code, share in zip(*shares.values(), strict=True) if share >= _MAIN_LANGUAGE]
    stops = [languages.is_stop_word(word, main) for word in phrase]
    runs = {
        (at, at + size) for size in (1, 2, 3, len(phrase)) for at in range(len(phrase) - size + 1) if size
    }
    joined = ["".join(phrase[start:end]) for start, end in runs]
    keys = np.concatenate(
        [np.zeros((len(runs), 0), int), *(keys_of(joined, c) for c in shares["code"])], axis=1
    )
    keys_by_word: list[list[Array]] = [[] for _ in phrase]
    for (start, end), its_keys in zip(runs, keys, strict=True):
        for at in range(start, end):
            keys_by_word[at].append(its_keys)
    kept: dict[str, QueryWord] = {}
    fillers = [is_stop and bool(_FILLER.fullmatch(word)) for word, is_stop in zip(phrase, stops, strict=True)]
    for at, (word, own) in enumerate(zip(phrase, keys_by_word, strict=True)):
        if word not in kept and (all(fillers) or not fillers[at]):
            hits = _hits(text, np.unique(own), source)
            if len(hits.passages):
                kept[word] = QueryWord(hits, stops[at] and not all(stops), at)
    return list(kept.values()) if any(not word.is_stop_word for word in kept.values()) else []


def _hits(text: Passages, keys: Array, source: str | None) -> Hits:
    low, high = (np.searchsorted(text.keys, keys, side) for side in ("left", "right"))
    rows = sparse.spans(low, high - low)[1]
    rows = rows[np.argsort(-text.key_strengths[rows], kind="stable")]
    rows = rows[np.sort(np.unique(text.key_forms[rows], return_index=True)[1])]
    forms = text.key_forms[rows]
    which, entries = sparse.spans(text.starts[forms], text.starts[forms + 1] - text.starts[forms])
    strengths = text.key_strengths[rows]
    hits = Hits(text.postings[entries], forms[which], strengths[which], text.positions[entries])
    allowed = text.weights[hits.passages] > 0
    if source:
        is_tag = text.is_hashtag[hits.forms] & (source == "tags")
        allowed &= (text.kinds[hits.passages] == KIND_OF_SOURCE[source]) | is_tag
    hits = hits.only(allowed)
    return hits.only(np.unique(hits.passages, return_index=True)[1])  # the first is the strongest


def _side_by_side(first: QueryWord, second: QueryWord) -> Hits:
    """The hits of `first` that have `second` no further away than it was typed."""
    left, right = first.hits, second.hits
    at = np.minimum(np.searchsorted(right.passages, left.passages), len(right.passages) - 1)
    near = np.abs(right.positions[at].astype(int) - left.positions) <= second.at - first.at
    both = replace(left, strengths=np.minimum(left.strengths, right.strengths[at]))
    return both.only((right.passages[at] == left.passages) & near)


def _phrase_strength(first: QueryWord, second: QueryWord) -> float:
    """From 0 for words that are never side by side, to 1 for a phrase."""
    rarer = min(len(first.hits.passages), len(second.hits.passages))
    return min(len(_side_by_side(first, second).passages) / (PHRASE_SHARE * rarer), 1)


def _are_related(text: Passages, words: list[QueryWord]) -> bool:
    """Whether several people use each word in a post with another of them, more often than by chance."""
    posts = [word.hits.passages[text.kinds[word.hits.passages] == PassageKind.POST] for word in words]
    any_word, counts = np.unique(np.concatenate(posts), return_counts=True)
    total = int(np.count_nonzero(text.kinds == PassageKind.POST)) or 1
    for own in posts:
        together = own[counts[np.searchsorted(any_word, own)] > 1]
        by_chance = len(own) * (len(any_word) - len(own) + len(together)) / total
        if len(together) <= 1 + RELATED_LIFT * by_chance or len(np.unique(text.owners[together])) < 2:
            return False
    return True


def _score_interest(text: Passages, words: list[QueryWord]) -> _AccountScores:
    """Each pair of neighbouring words scores as one more word, weighted by how much of a phrase it is."""
    singles = [_score(text, word.hits, _idf(text, word.hits)) for word in words if not word.is_stop_word]
    pairs = [
        (_side_by_side(*pair), _phrase_strength(*pair))
        for pair in pairwise(words)
        if not all(w.is_stop_word for w in pair)
    ]
    phrases = [_score(text, hits, strength * _idf(text, hits)) for hits, strength in pairs]
    return _combined(singles + phrases, singles)


def _idf(text: Passages, hits: Hits) -> float:
    users = np.count_nonzero(np.diff(text.owners[hits.passages])) + 1
    return float(np.log(1 + (text.account_count[0] - users + 0.5) / (users + 0.5)))


def _score(text: Passages, hits: Hits, weight: float) -> _AccountScores:
    accounts, rows = np.unique(text.owners[hits.passages], return_inverse=True)
    frequency, evidence = (
        np.bincount(rows, per[hits.passages] * hits.strengths) for per in (text.weights, text.evidence)
    )
    return _AccountScores(accounts, weight * frequency / (frequency + SATURATION), accounts[evidence > 0.999])


def _combined(scored: list[_AccountScores], required: list[_AccountScores]) -> _AccountScores:
    """Sums the scores. The `holders` are the accounts that hold each of the `required` words."""
    if len(scored) == 1:
        return scored[0]
    accounts, rows = np.unique(np.concatenate([match.accounts for match in scored]), return_inverse=True)
    holders, held = np.unique(np.concatenate([match.holders for match in required]), return_counts=True)
    scores = np.bincount(rows, np.concatenate([match.scores for match in scored]))
    return _AccountScores(accounts, scores, holders[held == len(required)])
