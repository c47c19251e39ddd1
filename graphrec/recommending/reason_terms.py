"""The terms that a reason names: those that were typed, those of a facet, or those that two people share."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby

import numpy as np

from graphrec.index import Index
from graphrec.matrices import sparse
from graphrec.matrices.products import trace
from graphrec.matrices.sparse import Array, Matrix
from graphrec.options import FACETS, Options
from graphrec.profiles.documents import term_documents
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.recommending.deleted_text import have_lost, have_now, still_hold, still_written, typed_in
from graphrec.search import query
from graphrec.search.passages import PassageKind, passages
from graphrec.search.traits import DECLARED, Traits, traits
from graphrec.strategies.ranking import Match, Ranking
from graphrec.text import LIST_PREFIX, fold

NAMED_TERMS = 3
CANDIDATES = 8
REPEAT_COST = 2
"""Each time a term is named, it falls this many places behind the other terms of the accounts below."""
_CHOSEN_SOURCE = 1e4

Named = dict[int, tuple[str, list[str]]]
"""By place in the flattened ranking: a phrase, and the terms in it."""
_Term = tuple[int, str, str]  # its kind, as it is shown, and folded

_KINDS = {"tags": PassageKind.TAG, "lists": PassageKind.LIST, "tweets": PassageKind.POST}
_DECLARED_SOURCES = ("tags", "lists")  # in the order of the traits' columns
# `store/stale_reasons.py` finds the terms in stored reasons by these wordings.
_THEIRS = {
    PassageKind.TAG: "tagged {}",
    PassageKind.BIO: "bio mentions {}",
    PassageKind.LIST: "listed under {}",
    PassageKind.POST: "posts about {}",
}
_SHARED = {
    PassageKind.TAG: "shares {}",
    PassageKind.BIO: "bio mentions {}, like you",
    PassageKind.LIST: "listed under {}, like you",
    PassageKind.POST: "also posts about {}",
}
_OTHERS = {"F4": "your friends and followers", "F5": "your followers", "F7": "people you follow"}
_CIRCLES = dict.fromkeys(PassageKind, "their circle and yours share {}")


def named_terms(people: Neighbourhoods, ranking: Ranking, options: Options, may_name_circle: Array) -> Named:
    """The first kind of evidence that each suggestion has."""
    named: Named = {}
    accounts = ranking.accounts.copy()
    accounts[accounts >= 0] = np.where(
        people.accounts_now(accounts[accounts >= 0]).closed, -1, accounts[accounts >= 0]
    )

    def keep(found: Named) -> None:
        named.update(found)
        accounts.flat[list(found)] = -1

    if typed := typed_in(options):
        keep(_typed(people, accounts, typed, options.source))
    if options.strategy == "facet" and ranking.match:
        keep(_of_facet(people, accounts, ranking.match, options.facet))
    else:
        keep(_shared(people, accounts, options.source))
    if match := ranking.match:
        strongest = trace(match.query, match.postings, np.where(may_name_circle, accounts, -1), CANDIDATES)[1]
        found = strongest >= 0
        owners, terms = np.broadcast_to(accounts[..., None], found.shape)[found], strongest[found]
        strongest[found] = np.where(have_lost(people, match.source, owners, terms), -1, terms)
        keep(
            _of_source(people.index, match.source, strongest, _CIRCLES, "their circle and yours share lists")
        )
    return named


def _typed(people: Neighbourhoods, accounts: Array, typed: str, source: str | None) -> Named:
    """For each typed word, the way that the account most often writes it."""
    index, finalists = people.index, np.unique(accounts[accounts >= 0])
    text, interests = passages(index), query.find(index, typed, source, people.withdrawn).interests
    words: dict[int, list[tuple[_Term, bool]]] = defaultdict(list)
    for interest in interests:
        typed_at = {word.at for word in interest}
        for word, before, after in query.neighbours(interest):
            hits = word.hits.only(np.isin(text.owners[word.hits.places], finalists))
            # Whoever wrote the phrase is shown the words as they stand in it.
            joined, whose = np.isin(hits.places, np.append(before, after)), text.owners[hits.places]
            hits = hits.only(joined if word.minor else joined | ~np.isin(whose, whose[joined]))
            owners, kinds, terms = (values[hits.places] for values in (text.owners, text.kinds, text.terms))
            ways = np.stack([owners, kinds, np.where(terms >= 0, terms, hits.forms)], axis=1)
            weights = text.worth[hits.places] * hits.strengths**2
            in_phrase = set(text.owners[before].tolist() if word.at - 1 in typed_at else ())
            for owner, kind, label in _heaviest(ways, weights):
                words[owner].append((_term(index, kind, label), owner in in_phrase))
    phrases = {owner: _typed_phrase(found) for owner, found in words.items()}
    places = enumerate(accounts.ravel().tolist())
    return {at: phrases[account] for at, account in places if account in phrases}


def _heaviest(ways: Array, weights: Array) -> Iterator[tuple[int, ...]]:
    """Of the rows with each first value, the one whose copies weigh most."""
    totals: dict[tuple[int, ...], float] = defaultdict(float)
    for way, weight in zip(map(tuple, ways.tolist()), weights.tolist(), strict=True):
        totals[way] += weight
    return (max(own, key=totals.__getitem__) for _, own in groupby(totals, key=lambda way: way[0]))


def _term(index: Index, kind: int, label: int) -> _Term:
    if kind in (PassageKind.TAG, PassageKind.LIST):
        term = index.vocabulary["tags" if kind == PassageKind.TAG else "lists"].all[label]
        return kind, "#" * (kind == PassageKind.TAG) + term, term
    form = passages(index).forms["form"][label].as_py()
    return kind, form, fold(form).removeprefix("#")


def _typed_phrase(words: list[tuple[_Term, bool]]) -> tuple[str, list[str]]:
    """Words that were both typed and written side by side stay a phrase."""
    terms: list[_Term] = []
    for (kind, shown, term), is_joined in words:
        if any(term == known for _, _, known in terms):
            continue
        if is_joined and terms and terms[-1][0] == kind and "#" not in shown + terms[-1][1]:
            terms[-1] = kind, f"{terms[-1][1]} {shown}", f"{terms[-1][2]} {term}"
        else:
            terms.append((kind, shown, term))
    terms = sorted(terms[:NAMED_TERMS], key=lambda term: term[0])
    by_kind = groupby(terms, key=lambda term: term[0])
    phrases = (_THEIRS[PassageKind(kind)].format(", ".join(term[1] for term in own)) for kind, own in by_kind)
    return "; ".join(phrases), [term for _, _, term in terms]


def _of_facet(people: Neighbourhoods, accounts: Array, match: Match, facet: str) -> Named:
    """The facet's terms that the account has itself."""
    holders = term_documents(people.index, match.source, "user").postings
    strongest = trace(match.query, holders, accounts, CANDIDATES)[1]
    found = strongest >= 0
    owners = np.broadcast_to(accounts[..., None], found.shape)[found]
    strongest[found] = np.where(
        have_now(people, match.source, owners, strongest[found]), strongest[found], -1
    )
    if FACETS[facet][0]:
        return _of_source(people.index, match.source, strongest, _SHARED, "on a list with you")
    wordings = {kind: f"{wording}, like {_OTHERS[facet]}" for kind, wording in _THEIRS.items()}
    return _of_source(people.index, match.source, strongest, wordings, f"on a list with {_OTHERS[facet]}")


def _of_source(
    index: Index, source: str, strongest: Array, wordings: dict[PassageKind, str], nameless: str
) -> Named:
    names, kind, mark = index.vocabulary[source], _KINDS[source], "#" * (source == "tags")
    found = strongest >= 0
    if source == "tweets":  # mere words speak only where there is no subject
        subjects = traits(index).subjects["shown"]
        is_subject = found.copy()
        is_subject[found] = np.asarray(subjects.take(strongest[found]).is_valid())
        found &= is_subject | ~is_subject.any(axis=2, keepdims=True)
    used, which = np.unique(strongest[found], return_inverse=True)
    written = subjects.take(used).to_pylist() if source == "tweets" else [None] * len(used)
    terms = [(kind, shown or mark + term, term) for shown, term in zip(written, names.at(used), strict=True)]
    return _varied(found, [*terms], which, wordings, nameless)


def _shared(people: Neighbourhoods, accounts: Array, source: str | None) -> Named:
    known = traits(people.index)
    if not known.holders.nnz or not (accounts >= 0).any():
        return {}
    columns = trace(_own_traits(people, known, source), known.holders, accounts, CANDIDATES)[1]
    found = columns >= 0
    if source:  # other sources speak only where the chosen one has nothing
        chosen = known.are_of(source, columns)
        found &= chosen | ~chosen[..., :1]
    owners, columns = np.broadcast_to(accounts[..., None], found.shape)[found], columns[found]
    entries = known.locate(owners, columns)
    kinds = known.kinds[entries]
    own_terms = columns - (kinds == PassageKind.LIST) * known.offsets[1]
    holds = still_hold(people, owners, kinds, own_terms, _words_of(known, entries))
    found[found] = holds
    used, which = np.unique(
        known.labels[entries[holds]] * np.int64(len(PassageKind)) + kinds[holds], return_inverse=True
    )
    names = known.names.take(used // len(PassageKind)).to_pydict()
    terms = list(zip((used % len(PassageKind)).tolist(), names["shown"], names["term"], strict=True))
    return _varied(found, terms, which, _SHARED, "on a list with you")


def _words_of(known: Traits, entries: Array) -> Callable[[int], str]:
    return lambda at: str(known.names["term"][known.labels[entries[at]]])


def _own_traits(people: Neighbourhoods, known: Traits, source: str | None) -> Matrix:
    """The users' tags and lists as of now, and those of their words in the index that are still theirs."""
    width = int(known.offsets[-1])
    firsts = people.users.astype(np.int64) * width
    starts, ends = (np.searchsorted(known.entries, firsts + known.offsets[at]) for at in (2, 3))
    rows, entries = sparse.spans(starts, ends - starts)
    written = still_written(people, people.users[rows], known.kinds[entries], _words_of(known, entries))
    rows, entries = rows[written], entries[written]
    parts = [(rows, known.entries[entries] % width, known.strengths[entries])]
    for start, name in zip(known.offsets, _DECLARED_SOURCES, strict=False):
        if name in people.index.sources:
            own = people.own_terms(name)
            rows, columns = sparse.entry_rows(own), own.indices + start
            entries = known.locate(people.users[rows], columns)
            strengths = np.where(entries >= 0, known.strengths[entries], DECLARED)
            parts.append((rows, columns, strengths))
            if name == "tags":  # someone who declares #jazz has it in common with those who write "jazz"
                parts.append((rows, known.tag_stems[own.indices], strengths / 4))
    rows, columns, strengths = map(np.concatenate, zip(*parts, strict=True))
    weights = strengths * known.rarity[columns]
    if source:
        weights[known.are_of(source, columns)] *= _CHOSEN_SOURCE
    return sparse.from_pairs(rows, columns, (len(people), width), weights)


def _varied(
    found: Array, terms: list[_Term], which: Array, wordings: dict[PassageKind, str], nameless: str
) -> Named:
    """Picks each suggestion's terms from its candidates, best first, passing over those named above it.

    `found` flags the candidates of each user and place, and `which` says which of `terms` they are.
    """
    named: Named = {}
    places, sizes = found.shape[1], found.sum(axis=2).ravel()
    ends, candidates = np.cumsum(sizes), [terms[at] for at in which.tolist()]
    user, said = -1, Counter[str]()
    for at, end, size in zip(
        *(a.tolist() for a in (np.flatnonzero(sizes), ends[sizes > 0], sizes[sizes > 0])), strict=True
    ):
        if at // places != user:
            user, said = at // places, Counter()
        own = [each for each in candidates[end - size : end] if not each[1].startswith(LIST_PREFIX)]
        if not own:  # a list without a name has nothing to show but itself
            named[at] = nameless, []
            continue
        costs = sorted([(rank + REPEAT_COST * said.get(each[2], 0), rank) for rank, each in enumerate(own)])
        kind, most = own[costs[0][1]][0], costs[0][0] + REPEAT_COST
        picked = {own[rank][2]: own[rank][1] for cost, rank in costs if cost <= most and own[rank][0] == kind}
        shown = list(picked)[:NAMED_TERMS]
        for term in shown:
            said[term] = said.get(term, 0) + 1
        named[at] = wordings[kind].format(", ".join([picked[term] for term in shown])), shown
    return named
