"""The terms that a reason names: those that were typed, those of a facet, or keywords in common."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from graphrec.index import Index
from graphrec.matrices import sparse
from graphrec.matrices.products import trace
from graphrec.matrices.sparse import Array, Matrix
from graphrec.options import FACETS, Options
from graphrec.profiles.documents import term_documents
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.recommending import deleted_text
from graphrec.search import query
from graphrec.search.keywords import DECLARED_STRENGTH, Keywords, keywords
from graphrec.search.passages import KIND_OF_SOURCE, PassageKind, passages
from graphrec.strategies.ranking import Match, Ranking
from graphrec.text import LIST_PREFIX, as_word

NAMED_TERMS = 3
CANDIDATE_TERMS = 8
"""The terms to name are chosen among this many of a suggestion's strongest."""
REPEAT_COST = 2
"""Each time a term is named, it falls this many places among the candidates of the suggestions below."""
_CHOSEN_SOURCE_BOOST = 1e4

TermClauses = dict[int, tuple[str, list[str]]]
"""By position in the flattened ranking: a clause of the reason, and the folded terms in it."""


class _ReasonTerm(NamedTuple):
    kind: int  # a PassageKind
    shown: str
    folded: str


# `store/stale_reasons.py` finds the terms in stored reasons by these wordings.
_THEIRS: dict[int, str] = {
    PassageKind.TAG: "tagged {}",
    PassageKind.BIO: "bio mentions {}",
    PassageKind.LIST: "listed under {}",
    PassageKind.POST: "posts about {}",
}
_SHARED: dict[int, str] = {
    PassageKind.TAG: "shares {}",
    PassageKind.BIO: "bio mentions {}, like you",
    PassageKind.LIST: "listed under {}, like you",
    PassageKind.POST: "also posts about {}",
}
_OTHERS = {"F4": "your friends and followers", "F5": "your followers", "F7": "people you follow"}
_CIRCLES: dict[int, str] = dict.fromkeys(PassageKind, "their circle and yours share {}")


def term_clauses(
    people: Neighbourhoods, ranking: Ranking, options: Options, may_name_circle: Array
) -> TermClauses:
    """At most one clause for each suggestion.

    Typed words come first, then the account's own terms, then those of its friends and followers.
    """
    clauses: TermClauses = {}
    accounts = ranking.accounts.copy()  # -1 where no clause is wanted any more
    listed = accounts >= 0
    accounts[listed] = np.where(people.accounts_now(accounts[listed]).closed, -1, accounts[listed])

    def add(found: TermClauses) -> None:
        clauses.update(found)
        accounts.flat[list(found)] = -1

    if typed := deleted_text.typed_query(options):
        add(_typed_clauses(people, accounts, typed, options.source))
    if options.strategy == "facet" and ranking.match:
        add(_facet_clauses(people, accounts, ranking.match, options.facet))
    else:
        add(_keyword_clauses(people, accounts, options.source))
    if ranking.match:
        add(_circle_clauses(people, np.where(may_name_circle, accounts, -1), ranking.match))
    return clauses


def _typed_clauses(people: Neighbourhoods, accounts: Array, typed: str, source: str | None) -> TermClauses:
    """Names each typed word in the spelling that the account uses most."""
    index, finalists = people.index, np.unique(accounts[accounts >= 0])
    text, interests = passages(index), query.find(index, typed, source, people.deleted_passages).interests
    words: dict[int, list[tuple[_ReasonTerm, bool]]] = defaultdict(list)
    for interest in interests:
        typed_at = {word.at for word in interest}
        for word, before, after in query.neighbours(interest):
            hits = word.hits.of_accounts(text, finalists)
            # If an account has the typed words side by side, only those passages give the spelling.
            joined, owners = np.isin(hits.passages, np.append(before, after)), text.owners[hits.passages]
            hits = hits.only(joined if word.is_stop_word else joined | ~np.isin(owners, owners[joined]))
            owners, kinds, terms = (each[hits.passages] for each in (text.owners, text.kinds, text.terms))
            spellings = np.stack([owners, kinds, np.where(terms >= 0, terms, hits.forms)], axis=1)
            weights = text.weights[hits.passages] * hits.strengths**2
            in_phrase = set(text.owners[before].tolist() if word.at - 1 in typed_at else ())
            for owner, kind, label in _heaviest_by_owner(spellings, weights):
                words[owner].append((_typed_term(index, kind, label), owner in in_phrase))
    clauses = {owner: _typed_clause(found) for owner, found in words.items()}
    places = enumerate(accounts.ravel().tolist())
    return {at: clauses[account] for at, account in places if account in clauses}


def _heaviest_by_owner(rows: Array, weights: Array) -> Iterator[tuple[int, ...]]:
    """Sums the weights of equal rows, and gives the heaviest for each owner, which is the first column."""
    totals: dict[tuple[int, ...], float] = defaultdict(float)
    for row, weight in zip(map(tuple, rows.tolist()), weights.tolist(), strict=True):
        totals[row] += weight
    return (max(own, key=totals.__getitem__) for _, own in groupby(totals, key=lambda row: row[0]))


def _typed_term(index: Index, kind: int, label: int) -> _ReasonTerm:
    """`label` is a position among the tags, the list terms or the written forms, as `kind` says."""
    if kind in (PassageKind.TAG, PassageKind.LIST):
        term = index.vocabulary["tags" if kind == PassageKind.TAG else "lists"].all[label]
        return _ReasonTerm(kind, "#" * (kind == PassageKind.TAG) + term, term)
    form = passages(index).forms["form"][label].as_py()
    return _ReasonTerm(kind, form, as_word(form))


def _typed_clause(words: list[tuple[_ReasonTerm, bool]]) -> tuple[str, list[str]]:
    """A word whose flag is set was both typed and written right after the last, and joins it in a phrase."""
    terms: list[_ReasonTerm] = []
    for word, continues_phrase in words:
        if any(word.folded == term.folded for term in terms):
            continue
        last = terms[-1] if terms and continues_phrase else None
        if last and last.kind == word.kind and "#" not in last.shown + word.shown:
            terms[-1] = _ReasonTerm(word.kind, f"{last.shown} {word.shown}", f"{last.folded} {word.folded}")
        else:
            terms.append(word)
    terms = sorted(terms[:NAMED_TERMS], key=lambda term: term.kind)
    by_kind = groupby(terms, key=lambda term: term.kind)
    clauses = (_THEIRS[kind].format(", ".join(term.shown for term in own)) for kind, own in by_kind)
    return "; ".join(clauses), [term.folded for term in terms]


def _facet_clauses(people: Neighbourhoods, accounts: Array, match: Match, facet: str) -> TermClauses:
    """Names the terms of the user's facet that the account has itself."""
    own_terms = term_documents(people.index, match.source, "user").postings
    candidates = trace(match.query, own_terms, accounts, CANDIDATE_TERMS)[1]
    found = candidates >= 0
    found[found] = deleted_text.has_terms(people, match.source, _owners(accounts, found), candidates[found])
    if FACETS[facet][0]:  # the user has these terms too
        wordings, unnamed_list = _SHARED, "on a list with you"
    else:
        wordings = {kind: f"{wording}, like {_OTHERS[facet]}" for kind, wording in _THEIRS.items()}
        unnamed_list = f"on a list with {_OTHERS[facet]}"
    return _source_clauses(people.index, match.source, candidates, found, wordings, unnamed_list)


def _circle_clauses(people: Neighbourhoods, accounts: Array, match: Match) -> TermClauses:
    """Names the terms that added most to a TF-IDF score, which may be those of friends and followers."""
    candidates = trace(match.query, match.postings, accounts, CANDIDATE_TERMS)[1]
    found = candidates >= 0
    found[found] = ~deleted_text.lost_terms(people, match.source, _owners(accounts, found), candidates[found])
    unnamed_list = "their circle and yours share lists"
    return _source_clauses(people.index, match.source, candidates, found, _CIRCLES, unnamed_list)


def _source_clauses(
    index: Index, source: str, candidates: Array, found: Array, wordings: dict[int, str], unnamed: str
) -> TermClauses:
    """For `candidates` that are positions in the vocabulary of `source`."""
    names, kind, prefix = index.vocabulary[source], KIND_OF_SOURCE[source], "#" * (source == "tags")
    if source == "tweets":  # if some of a suggestion's words are topics, its other words are not named
        topics = keywords(index).topics["shown"]
        is_topic = found.copy()
        is_topic[found] = np.asarray(topics.take(candidates[found]).is_valid())
        found = found & (is_topic | ~is_topic.any(axis=2, keepdims=True))
    used, which = np.unique(candidates[found], return_inverse=True)
    spellings = topics.take(used).to_pylist() if source == "tweets" else [None] * len(used)
    terms = [
        _ReasonTerm(kind, shown or prefix + term, term)
        for shown, term in zip(spellings, names.at(used), strict=True)
    ]
    return _varied_clauses(found, terms, which, wordings, unnamed)


def _keyword_clauses(people: Neighbourhoods, accounts: Array, source: str | None) -> TermClauses:
    """Names the keywords that the user and the account have in common."""
    known = keywords(people.index)
    if not known.postings.nnz or not (accounts >= 0).any():
        return {}
    columns = trace(_user_keywords(people, known, source), known.postings, accounts, CANDIDATE_TERMS)[1]
    found = columns >= 0
    if source:  # keywords of other sources are named only if the chosen one gives none
        chosen = known.in_source(source, columns)
        found &= chosen | ~chosen[..., :1]
    owners, columns = _owners(accounts, found), columns[found]
    entries = known.locate(owners, columns)
    kinds = known.kinds[entries]
    in_vocabulary = columns - (kinds == PassageKind.LIST) * known.offsets[1]
    present = deleted_text.still_present(people, owners, kinds, in_vocabulary, _words_of(known, entries))
    found[found] = present
    used, which = np.unique(
        known.labels[entries[present]] * np.int64(len(PassageKind)) + kinds[present], return_inverse=True
    )
    names = known.names.take(used // len(PassageKind)).to_pydict()
    terms = list(map(_ReasonTerm, (used % len(PassageKind)).tolist(), names["shown"], names["term"]))
    return _varied_clauses(found, terms, which, _SHARED, "on a list with you")


def _owners(accounts: Array, found: Array) -> Array:
    """The suggested account of each flagged candidate term."""
    return np.asarray(np.broadcast_to(accounts[..., None], found.shape)[found])


def _words_of(known: Keywords, entries: Array) -> Callable[[int], str]:
    return lambda at: str(known.names["term"][known.labels[entries[at]]])


def _user_keywords(people: Neighbourhoods, known: Keywords, source: str | None) -> Matrix:
    """Weighted by IDF: the users' present tags and lists, and their indexed words that they still have."""
    width = int(known.offsets[-1])
    firsts = people.users.astype(np.int64) * width
    starts, ends = (np.searchsorted(known.entries, firsts + known.offsets[at]) for at in (2, 3))
    rows, entries = sparse.spans(starts, ends - starts)
    kept = deleted_text.has_words(people, people.users[rows], known.kinds[entries], _words_of(known, entries))
    rows, entries = rows[kept], entries[kept]
    parts = [(rows, known.entries[entries] % width, known.strengths[entries])]
    for start, name in zip(known.offsets, ("tags", "lists"), strict=False):
        if name in people.index.sources:
            own = people.own_terms(name)
            rows, columns = sparse.entry_rows(own), own.indices + start
            entries = known.locate(people.users[rows], columns)
            strengths = np.where(entries >= 0, known.strengths[entries], DECLARED_STRENGTH)
            parts.append((rows, columns, strengths))
            if name == "tags":  # someone who declares #jazz has it in common with those who write "jazz"
                parts.append((rows, known.tag_stems[own.indices], strengths / 4))
    rows, columns, strengths = map(np.concatenate, zip(*parts, strict=True))
    weights = strengths * known.idf[columns]
    if source:
        weights[known.in_source(source, columns)] *= _CHOSEN_SOURCE_BOOST
    return sparse.from_pairs(rows, columns, (len(people), width), weights)


def _varied_clauses(
    found: Array, terms: list[_ReasonTerm], which: Array, wordings: dict[int, str], unnamed: str
) -> TermClauses:
    """Picks each suggestion's terms from its candidates, avoiding those named higher up the same list.

    `found` flags the candidates by user, place and strength, and `which` says which of `terms` each is.
    `unnamed` is the clause for a suggestion whose only candidates are lists without a name.
    """
    clauses: TermClauses = {}
    places, sizes = found.shape[1], found.sum(axis=2).ravel()
    ends, candidates = np.cumsum(sizes), [terms[at] for at in which.tolist()]
    times_named: dict[int, Counter[str]] = defaultdict(Counter)  # by user
    for at, end, size in zip(
        *(a.tolist() for a in (np.flatnonzero(sizes), ends[sizes > 0], sizes[sizes > 0])), strict=True
    ):
        own = [term for term in candidates[end - size : end] if not term.shown.startswith(LIST_PREFIX)]
        if own:
            kind, picked = _pick(own, times_named[at // places])
            clauses[at] = wordings[kind].format(", ".join(picked.values())), list(picked)
        else:
            clauses[at] = unnamed, []
    return clauses


def _pick(candidates: list[_ReasonTerm], times_named: Counter[str]) -> tuple[int, dict[str, str]]:
    """The best term and the close runners-up of its kind, from folded to shown. Counts them as named."""
    costs = sorted(
        (rank + REPEAT_COST * times_named.get(term.folded, 0), rank, term)
        for rank, term in enumerate(candidates)
    )
    kind, most = costs[0][2].kind, costs[0][0] + REPEAT_COST
    close = {term.folded: term.shown for cost, _, term in costs if cost <= most and term.kind == kind}
    picked = dict(islice(close.items(), NAMED_TERMS))
    for folded in picked:
        times_named[folded] += 1
    return kind, picked
