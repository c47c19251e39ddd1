"""Text that the index has and the store no longer does. It finds nobody, and no reason names it."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from graphrec.matrices.sparse import Array
from graphrec.options import Options
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.search import query
from graphrec.search.passages import PassageKind, passages
from graphrec.search.usage import entry_keys, entry_positions
from graphrec.text import as_word


def typed_in(options: Options) -> str:
    return options.text if options.strategy == "search" else options.interests


def matched_in_vain(people: Neighbourhoods, accounts: Array, options: Options) -> frozenset[int]:
    """The passages of these accounts that match what was typed, and are gone."""
    if not (typed := typed_in(options)):
        return frozenset()
    text, gone = passages(people.index), set[int]()
    for interest in query.find(people.index, typed, options.source, people.withdrawn).interests:
        for word in interest:
            hits = word.hits.only(np.isin(text.owners[word.hits.places], accounts))
            owners, kinds, terms = (values[hits.places] for values in (text.owners, text.kinds, text.terms))
            words = list(map(as_word, text.forms["form"].take(hits.forms).to_pylist()))
            gone.update(hits.places[~still_hold(people, owners, kinds, terms, words.__getitem__)].tolist())
    return frozenset(gone)


def still_hold(
    people: Neighbourhoods, owners: Array, kinds: Array, terms: Array, word_at: Callable[[int], str]
) -> Array:
    """Whether the accounts still have these tags and list terms, and these words in their bios and posts."""
    holds = still_written(people, owners, kinds, word_at)
    for source, kind in (("tags", PassageKind.TAG), ("lists", PassageKind.LIST)):
        if (chosen := (kinds == kind) & (terms >= 0)).any():
            holds[chosen] = have_now(people, source, owners[chosen], terms[chosen])
    return holds


def still_written(
    people: Neighbourhoods, owners: Array, kinds: Array, word_at: Callable[[int], str]
) -> Array:
    """A word that comes several times holds for as many posts as still have it."""
    holds = np.ones(len(owners), bool)
    for kind, present in ((PassageKind.POST, people.post_words), (PassageKind.BIO, people.bio_words)):
        met = Counter[tuple[int, str]]()
        for at in (
            np.flatnonzero((kinds == kind) & np.isin(owners, list(present))).tolist() if present else ()
        ):
            owner, word = int(owners[at]), word_at(at)
            met[owner, word] += 1
            holds[at] = met[owner, word] <= present[owner][word]
    return holds


def have_now(people: Neighbourhoods, source: str, owners: Array, terms: Array) -> Array:
    accounts, which = np.unique(owners, return_inverse=True)
    now = people.terms_now(source, accounts)
    return entry_positions(entry_keys(now), which * np.int64(now.shape[1]) + terms) >= 0


def have_lost(people: Neighbourhoods, source: str, owners: Array, terms: Array) -> Array:
    """Whether the index gives the accounts these terms, and the store does not."""
    had = people.index.snapshot.terms[source][owners, terms] > 0 if len(owners) else np.zeros(0, bool)
    return np.asarray(had & ~have_now(people, source, owners, terms))
