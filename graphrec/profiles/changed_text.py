"""The present text of the few accounts whose text has changed since the index was made."""

from collections import Counter
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import pyarrow as pa

from graphrec.index import Index
from graphrec.index.corpus import read_fingerprints, read_posts
from graphrec.store import Store
from graphrec.tables import TEXT
from graphrec.text import document_frequencies


@dataclass(frozen=True)
class CurrentText:
    fingerprint: int
    words: Counter[str]
    """How many of the account's posts have each word."""
    terms: dict[str, dict[str, float]]
    """By source. Empty where the graph has term links, which the finalists' read follows."""


_known: WeakKeyDictionary[Index, dict[str, CurrentText]] = WeakKeyDictionary()


def changed(store: Store, index: Index, ids: list[str]) -> dict[str, CurrentText]:
    """Takes one read, and more only for an account whose text has changed since the last call."""
    places, known = index.accounts.ids.find(ids), _known.setdefault(index, {})
    now = read_fingerprints(store, pa.array(ids, TEXT)).tolist()
    differing = {
        id: fingerprint
        for id, at, fingerprint in zip(ids, places.tolist(), now, strict=True)
        if at >= 0 and fingerprint != index.snapshot.fingerprints[at]
    }
    found = {id: met for id, new in differing.items() if (met := known.get(id)) and met.fingerprint == new}
    found |= _read(store, index, {id: new for id, new in differing.items() if id not in found})
    known |= found
    return found


def _read(store: Store, index: Index, fingerprints: dict[str, int]) -> dict[str, CurrentText]:
    if not fingerprints:
        return {}
    ids = pa.array(fingerprints.keys(), TEXT)
    terms = store.unlinked_terms(index.sources, ids)
    posts: list[list[str]] = [[] for _ in fingerprints]
    for author, post in zip(
        *read_posts(store, ids, ids).select(["account", "text"]).to_pydict().values(), strict=True
    ):
        posts[author].append(post)
    return {
        id: CurrentText(
            fingerprint,
            document_frequencies(own),
            {source: dict(held.get(id, {})) for source, held in terms.items()},
        )
        for (id, fingerprint), own in zip(fingerprints.items(), posts, strict=True)
    }
