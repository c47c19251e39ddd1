"""Who and what the page offers to choose from. An account that is never suggested is never listed."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from graphrec.index import Index
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.results import web_link
from graphrec.text import LIST_PREFIX

COMMON_INTERESTS = 12
_LEAST_HOLDERS = 2


@dataclass(frozen=True)
class Person:
    id: str
    handle: str | None
    name: str | None
    bio: str | None
    url: str | None


def people_at(asker: Neighbourhoods, accounts: Array) -> list[Person]:
    rows = asker.accounts_now(accounts).table.select(["handle", "name", "bio", "url"]).to_pylist()
    ids = asker.index.accounts.ids.at(accounts)
    return [Person(name, **row | {"url": web_link(row["url"])}) for name, row in zip(ids, rows, strict=True)]


def find_people(visitor: Neighbourhoods, typed: str, count: int) -> list[Person]:
    """Whole matches of the handle or name first, then beginnings, then parts; each by followers."""
    # Not `str.lower`, which differs from Arrow's on letters such as the Turkish dotted I.
    index, typed = visitor.index, pc.utf8_lower(typed.strip().removeprefix("@")).as_py()
    fit = np.zeros(index.size, np.int8)
    for texts in (index.accounts.table[column] for column in ("handle", "name", "id")):
        lower = pc.utf8_ltrim(pc.utf8_lower(texts), "@")
        for level, test in enumerate((pc.match_substring, pc.starts_with, pc.equal), start=1):
            fit = np.maximum(fit, level * np.asarray(test(lower, typed).fill_null(False)))
    found = np.flatnonzero((fit > 0) & ~index.accounts.unavailable)
    # Twice as many, since some may have withdrawn since the index was made.
    best = found[np.lexsort((found, -index.follower_counts[found], -fit[found]))][: 2 * count]
    return people_at(visitor, best[~visitor.accounts_now(best).unavailable][:count])


def common_interests(index: Index) -> list[str]:
    """The terms that most listed accounts have, for a newcomer to start from."""
    if not index.sources:
        return []
    source = index.sources[0]
    holders = sparse.column_sizes(sparse.keep_rows(index.snapshot.terms[source], ~index.accounts.unavailable))
    top = np.argsort(-holders, kind="stable")[:COMMON_INTERESTS]
    terms = index.vocabulary[source].at(top[holders[top] >= _LEAST_HOLDERS])
    return [term for term in terms if not term.startswith(LIST_PREFIX)]
