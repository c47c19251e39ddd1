"""Ranks accounts for typed interests: by how many of them they match, and then by BM25.

Commas separate interests. Without commas, each word is one.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, chain, pairwise
from weakref import WeakKeyDictionary

import numpy as np
import regex

from graphrec.index import Index
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array
from graphrec.search.passages import KIND_OF_SOURCE, Passages, passages
from graphrec.search.stem_keys import keys_of
from graphrec.text import languages, particles, spelling

SATURATION = 3.0  # BM25's k1
PHRASE_SHARE = 0.1
"""Two words are a phrase if this share of the rarer one's passages has them side by side."""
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
    typed: str
    hits: Hits
    is_stop_word: bool
    """Like `small` in `small business`, it counts only beside its neighbour."""
    at: int
    """Its position among the typed words."""


@dataclass(frozen=True)
class SearchResult:
    interests: list[list[QueryWord]]
    """The words between commas, also those without hits."""
    accounts: Array
    """Those that match any word, in order."""
    scores: Array
    matched: Array
    """How many of the interests each account matches. One word of a two-word interest is a half."""
    holders: list[Array]
    """For each interest, the accounts that mention it more than in passing: see `Passages.evidence`."""

    @property
    def scores_by_place(self) -> bool:
        return len(self.holders) != 1

    def ranked(self, hidden: Array) -> tuple[Array, Array]:
        """The accounts that match and are not hidden, and their scores."""
        shown = ~hidden[self.accounts]
        accounts, scores, matched = self.accounts[shown], self.scores[shown], self.matched[shown]
        if not self.scores_by_place:
            return accounts, scores + scores.max(initial=0) * np.isin(accounts, self.holders[0])
        order = np.lexsort((-scores, -matched))
        accounts, due = accounts[order], np.arange(len(order), dtype=np.float64)
        # In a tier of accounts that match equally many, each of n interests gets one place in every n.
        tier_starts = np.searchsorted(-matched[order], -matched[order])
        for holders in self.holders:
            places = np.flatnonzero(np.isin(accounts, holders))
            starts = tier_starts[places]
            turns = np.arange(1, len(places) + 1) - np.searchsorted(places, starts)
            due[places] = np.minimum(due[places], starts + len(self.holders) * turns - 1.5)
        return accounts[np.argsort(due, kind="stable")], 1 / np.arange(1, len(order) + 1)


_latest: WeakKeyDictionary[Index, tuple[object, SearchResult]] = WeakKeyDictionary()


def find(index: Index, typed: str, source: str | None, deleted: frozenset[int] = frozenset()) -> SearchResult:
    """`deleted` passages match nothing. The last result is cached: reasons and each batch block ask again."""
    latest, asked = _latest.get(index), (typed, source, deleted)
    if latest is None or latest[0] != asked:
        latest = _latest[index] = asked, _find(passages(index).without(deleted), typed, source)
    return latest[1]


def _find(text: Passages, typed: str, source: str | None) -> SearchResult:
    parts = dict.fromkeys(tuple(_tokenise(part)) for part in _BETWEEN_INTERESTS.split(typed))
    starts = accumulate(map(len, parts), initial=0)
    phrases = [
        _look_up(text, part, start, source) for part, start in zip(parts, starts, strict=False) if part
    ]
    counted = [[word for word in phrase if not word.is_stop_word] for phrase in phrases]
    interests = [[word] for word in counted[0]] if len(counted) == 1 else counted
    owners = (text.owners[word.hits.passages] for word in chain(*interests))
    accounts = np.unique(np.concatenate([text.owners[:0], *owners]))
    scores, matched, holders = np.zeros(len(accounts)), np.zeros(len(accounts)), []
    for interest in interests:
        evidence = np.array([_summed(text, word.hits, text.evidence, accounts) for word in interest])
        matched += (evidence > 0).mean(axis=0)
        holders.append(accounts[(evidence > 0.999).all(axis=0)])
        scores += sum(_score(text, word.hits, accounts) for word in interest)
    # Also across a comma, so that `jazz cycling` and `jazz, cycling` score the same.
    for first, second in pairwise(chain(*phrases)):
        if not (first.is_stop_word and second.is_stop_word):
            scores += _score_pair(text, first, second, accounts)
    return SearchResult(phrases, accounts, scores, matched.round(6), holders)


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


def _look_up(text: Passages, phrase: tuple[str, ...], start: int, source: str | None) -> list[QueryWord]:
    """The phrase's words, numbered from `start`. A word also hits where a tag joins it to its neighbours."""
    shares = text.languages.to_pydict()
    main = [code for code, share in zip(*shares.values(), strict=True) if share >= _MAIN_LANGUAGE]
    stops = [languages.is_stop_word(word, main) for word in phrase]
    sizes = (1, 2, 3, len(phrase))
    runs = {("".join(phrase[at : at + n]), at, at + n) for n in sizes for at in range(len(phrase) - n + 1)}
    runs |= {(particles.without_particles(word), at, at + 1) for at, word in enumerate(phrase)}
    joined = [word for word, _, _ in runs]
    keys = np.concatenate(
        [np.zeros((len(runs), 0), int), *(keys_of(joined, c) for c in shares["code"])], axis=1
    )
    keys_by_word: list[list[Array]] = [[] for _ in phrase]
    for (_, first, end), its_keys in zip(runs, keys, strict=True):
        for at in range(first, end):
            keys_by_word[at].append(its_keys)
    kept: dict[str, QueryWord] = {}
    fillers = [is_stop and bool(_FILLER.fullmatch(word)) for word, is_stop in zip(phrase, stops, strict=True)]
    for at, (word, own) in enumerate(zip(phrase, keys_by_word, strict=True)):
        if word not in kept and (all(fillers) or not fillers[at]):
            hits = _hits(text, np.unique(own), source)
            kept[word] = QueryWord(word, hits, stops[at] and not all(stops), start + at)
    return list(kept.values())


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
    _, ours, theirs = np.intersect1d(left.passages, right.passages, assume_unique=True, return_indices=True)
    left, right = left.only(ours), right.only(theirs)
    near = np.abs(right.positions.astype(int) - left.positions) <= second.at - first.at
    return replace(left, strengths=np.minimum(left.strengths, right.strengths)).only(near)


def _score_pair(text: Passages, first: QueryWord, second: QueryWord, accounts: Array) -> Array:
    """Two words side by side score as one more word, weighted by how much of a phrase they are."""
    both = _side_by_side(first, second)
    rarer = min(len(first.hits.passages), len(second.hits.passages)) or 1
    return min(len(both.passages) / (PHRASE_SHARE * rarer), 1) * _score(text, both, accounts)


def _score(text: Passages, hits: Hits, accounts: Array) -> Array:
    """BM25 for one word."""
    frequency = _summed(text, hits, text.weights, accounts)
    users = np.count_nonzero(frequency)
    idf = np.log(1 + (text.account_count[0] - users + 0.5) / (users + 0.5))
    return np.asarray(idf * frequency / (frequency + SATURATION))


def _summed(text: Passages, hits: Hits, per_passage: Array, accounts: Array) -> Array:
    """The sum over the hits of each of the `accounts`, which are in order and own all the hits."""
    rows = np.searchsorted(accounts, text.owners[hits.passages])
    return np.bincount(rows, per_passage[hits.passages] * hits.strengths, len(accounts))
