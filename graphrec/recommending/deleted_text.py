"""Detects text that was deleted after the index was built, so that it finds nobody and is in no reason."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from graphrec.matrices.sparse import Array
from graphrec.options import Options
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.search import query
from graphrec.search.passages import KIND_OF_SOURCE, PassageKind, passages
from graphrec.text import as_word


def typed_query(options: Options) -> str:
    return options.text if options.strategy == "search" else options.interests


def deleted_matches(people: Neighbourhoods, accounts: Array, options: Options) -> frozenset[int]:
    """The passages of these accounts that match what was typed, but have been deleted."""
    if not (typed := typed_query(options)):
        return frozenset()
    text, deleted = passages(people.index), set[int]()
    for interest in query.find(people.index, typed, options.source, people.deleted_passages).interests:
        for word in interest:
            hits = word.hits.of_accounts(text, accounts)
            owners, kinds, terms = (each[hits.passages] for each in (text.owners, text.kinds, text.terms))
            words = list(map(as_word, text.forms["form"].take(hits.forms).to_pylist()))
            present = still_present(people, owners, kinds, terms, words.__getitem__)
            deleted.update(hits.passages[~present].tolist())
    return frozenset(deleted)


def still_present(
    people: Neighbourhoods, owners: Array, kinds: Array, terms: Array, word_at: Callable[[int], str]
) -> Array:
    """Whether each owner still has its entry: a tag or list term in `terms`, or the word `word_at(i)`."""
    kept = has_words(people, owners, kinds, word_at)
    for source in ("tags", "lists"):
        if (chosen := (kinds == KIND_OF_SOURCE[source]) & (terms >= 0)).any():
            kept[chosen] = has_terms(people, source, owners[chosen], terms[chosen])
    return kept


def has_words(people: Neighbourhoods, owners: Array, kinds: Array, word_at: Callable[[int], str]) -> Array:
    """For entries of posts and bios. If n posts still have a word, its first n entries count as present."""
    kept = np.ones(len(owners), bool)
    for kind, words_now in ((PassageKind.POST, people.post_words), (PassageKind.BIO, people.bio_words)):
        if not words_now:
            continue
        seen = Counter[tuple[int, str]]()
        for at in np.flatnonzero((kinds == kind) & np.isin(owners, list(words_now))).tolist():
            owner, word = int(owners[at]), word_at(at)
            seen[owner, word] += 1
            kept[at] = seen[owner, word] <= words_now[owner][word]
    return kept


def has_terms(people: Neighbourhoods, source: str, owners: Array, terms: Array) -> Array:
    """False where an owner has its term in the index, but no longer in the store."""
    kept = np.ones(len(owners), bool)
    for account, lost in people.lost_terms(source).items():
        kept &= (owners != account) | ~np.isin(terms, list(lost))
    return kept
