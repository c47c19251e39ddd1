"""Evidence for typed interests: each typed word that an account has, in the account's own spelling."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from graphrec.index import Index
from graphrec.matrices.sparse import Array
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.results import Clause
from graphrec.search import query
from graphrec.search.passages import PassageKind, passages
from graphrec.text import as_word

CODES: dict[int, str] = {
    PassageKind.TAG: "tags",
    PassageKind.BIO: "bio",
    PassageKind.LIST: "lists",
    PassageKind.POST: "posts",
}
NAMED_WORDS = 3


class _Term(NamedTuple):
    kind: int  # a PassageKind
    written: str


def typed_clauses(
    people: Neighbourhoods, accounts: Array, typed: str, source: str | None
) -> dict[int, list[Clause]]:
    """By position in the flattened `accounts`, a clause for each kind of passage that has a typed word."""
    index, finalists = people.index, np.unique(accounts[accounts >= 0])
    text, interests = passages(index), query.find(index, typed, source, people.deleted_passages).interests
    words: dict[int, list[tuple[_Term, bool]]] = defaultdict(list)
    for interest in interests:
        typed_at = {word.at for word in interest}
        for word, before, after in query.neighbours(interest):
            hits = word.hits.of_accounts(text, finalists)
            # If an account has the typed words side by side, only those passages give the spelling.
            joined, owners = np.isin(hits.passages, np.append(before, after)), text.owners[hits.passages]
            hits = hits.only(joined | ~np.isin(owners, owners[joined]))
            if word.is_stop_word:  # it is named only within all of its phrase
                for beside, is_end in ((before, word is interest[0]), (after, word is interest[-1])):
                    hits = hits.only(is_end | np.isin(hits.passages, beside))
            owners, kinds, terms = (each[hits.passages] for each in (text.owners, text.kinds, text.terms))
            spellings = np.stack([owners, kinds, np.where(terms >= 0, terms, hits.forms)], axis=1)
            weights = text.weights[hits.passages] * hits.strengths**2
            in_phrase = set(text.owners[before].tolist() if word.at - 1 in typed_at else ())
            for owner, kind, label in _heaviest_by_owner(spellings, weights):
                words[owner].append((_term(index, kind, label), owner in in_phrase))
    clauses = {owner: _clauses(found) for owner, found in words.items()}
    places = enumerate(accounts.ravel().tolist())
    return {at: clauses[account] for at, account in places if account in clauses}


def _heaviest_by_owner(rows: Array, weights: Array) -> Iterator[tuple[int, ...]]:
    """Sums the weights of equal rows, and gives the heaviest for each owner, which is the first column."""
    totals: dict[tuple[int, ...], float] = defaultdict(float)
    for row, weight in zip(map(tuple, rows.tolist()), weights.tolist(), strict=True):
        totals[row] += weight
    return (max(own, key=totals.__getitem__) for _, own in groupby(totals, key=lambda row: row[0]))


def _term(index: Index, kind: int, label: int) -> _Term:
    """`label` is a position among the tags, the list terms or the written forms, as `kind` says."""
    if kind in (PassageKind.TAG, PassageKind.LIST):
        return _Term(kind, index.vocabulary["tags" if kind == PassageKind.TAG else "lists"].all[label])
    return _Term(kind, passages(index).forms["form"][label].as_py())


def _clauses(words: list[tuple[_Term, bool]]) -> list[Clause]:
    """A word whose flag is set was both typed and written right after the last, and joins it in a phrase."""
    terms: list[_Term] = []
    for word, continues_phrase in words:
        if any(as_word(word.written) == as_word(term.written) for term in terms):
            continue
        last = terms[-1] if terms and continues_phrase else None
        if last and last.kind == word.kind != PassageKind.TAG and "#" not in last.written + word.written:
            terms[-1] = _Term(word.kind, f"{last.written} {word.written}")
        else:
            terms.append(word)
    by_kind = groupby(sorted(terms[:NAMED_WORDS], key=lambda term: term.kind), key=lambda term: term.kind)
    return [{"code": CODES[kind], "terms": [term.written for term in own]} for kind, own in by_kind]
