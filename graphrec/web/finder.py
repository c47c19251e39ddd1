"""Finds accounts by name for the page. An account that cannot be suggested is never listed."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphrec.index import Index
from graphrec.index.accounts import AccountTable
from graphrec.index.updated import UpdatedAccounts
from graphrec.matrices.sparse import Array
from graphrec.profiles import audience
from graphrec.profiles.reads import LiveUser
from graphrec.results import web_link
from graphrec.rules import Rules
from graphrec.search.keywords import commonest_topics
from graphrec.store import Store
from graphrec.tables import TEXT, utc_now
from graphrec.text import fold, plain
from graphrec.text.markup import shown_bio

COMMON_INTERESTS = 12
_MIN_HOLDERS = 2
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "æ": "ae", "ø": "oe", "å": "aa"})


@dataclass(frozen=True)
class AccountSummary:
    id: str
    handle: str | None
    name: str | None
    bio: str | None
    url: str | None


def read_accounts(store: Store, ids: Iterable[str]) -> AccountTable:
    """Reads the store, not the index. Deleted accounts are missing, and the order is arbitrary."""
    return AccountTable(store.rows("users", pa.array(list(ids), TEXT)), utc_now())


def summaries(accounts: AccountTable, places: list[int]) -> list[AccountSummary]:
    rows = accounts.table.select(["id", "handle", "name", "bio", "url"]).take(np.array(places, int))
    return [
        AccountSummary(**row | {"bio": shown_bio(row["bio"]), "url": web_link(row["url"])})
        for row in rows.to_pylist()
    ]


def unnamed(accounts: AccountTable) -> Array:
    return np.asarray(pc.is_null(pc.coalesce(accounts.table["handle"], accounts.table["name"])))


class AccountFinder:
    def __init__(self, store: Store, index: Index) -> None:
        self._store, self._indexed_texts = store, _search_texts(index.accounts.table)
        self._listing = _Listing(index, self._indexed_texts)
        self.interests = lru_cache(maxsize=1)(partial(_common_interests, index))

    def find(
        self, index: Index, user: LiveUser, typed: str, count: int, offset: int = 0
    ) -> tuple[list[AccountSummary], int]:
        """A page of the accounts that match every typed word, and the total number of matches.

        `index` is the finder's own, or an update of it.
        """
        if (listing := self._listing).accounts is not index.accounts:
            listing = self._listing = _Listing(index, self._indexed_texts)
        found = listing.matches(typed) if typed.strip() else listing.listed
        found = found[~audience.barred([user.attributes], index.accounts, user.rules)[0, found]]
        # Twice as many, since some may have left or opted out since the index was built.
        best = index.accounts.ids.at(found[offset : offset + 2 * count])
        current = read_accounts(self._store, best)
        hidden = current.unavailable | audience.barred([user.attributes], current, user.rules)[0]
        places = [at for at in current.ids.find(best).tolist() if at >= 0 and not hidden[at]]
        return summaries(current, places[:count]), len(found) - (len(best) - len(places))


class _Listing:
    """The accounts that may be listed, with the most followed first, and their names."""

    def __init__(self, index: Index, indexed_texts: pa.Array) -> None:
        self.accounts = accounts = index.accounts
        rows, texts, is_unnamed = np.arange(index.size), indexed_texts, unnamed(accounts)
        if isinstance(accounts, UpdatedAccounts):
            rows[accounts.changed_numbers] = len(texts) + np.arange(len(accounts.changed))
            texts = pa.concat_arrays([texts, _search_texts(accounts.changed.table)])
            is_unnamed[accounts.changed_numbers] = unnamed(accounts.changed)
        listed = np.flatnonzero(~accounts.unavailable)
        # Listed last: an account with no name and no follows has nothing to show on its page.
        is_stub = is_unnamed & (index.friend_counts == 0)
        self.listed = listed[np.lexsort((-index.follower_counts[listed], is_stub[listed]))]
        self._texts = texts.take(rows[self.listed])

    def matches(self, typed: str) -> Array:
        """Whole handles or names first, then their prefixes, then prefixes of words. Ties go by followers."""
        phrase = _normalised([typed])[0].as_py()
        words = set(phrase.split())
        texts, found = self._texts, self.listed
        for word in words:
            has = pc.match_substring(texts, word)
            texts, found = texts.filter(has), found[np.asarray(has)]

        def lack(*parts: str) -> Array:
            return np.asarray(~np.all([np.asarray(pc.match_substring(texts, p)) for p in parts], axis=0))

        if not words or not len(found):
            return found[:0]
        sort_keys = lack(*(f" {word}" for word in words)), lack(f"\n {phrase}"), lack(f"\n {phrase} \n")
        return np.asarray(found[np.lexsort(sort_keys)])


def _search_texts(users: pa.Table) -> pa.Array:
    handles, names, ids = (users[column].to_pylist() for column in ("handle", "name", "id"))
    fields = map(_normalised, (handles, names, map(_spelled_out, names), ids))
    # "\n handle \n name \n ... \n", so that a substring search can match the start of a word or a field.
    return pc.utf8_trim(pc.binary_join_element_wise("", *fields, "", " \n "), " ")


def _spelled_out(name: str | None) -> str | None:
    """`Müller` as `mueller`. None for a name without such letters."""
    folded = fold(name or "")
    return spelled if (spelled := folded.translate(_SPELLED_OUT)) != folded else None


def _normalised(texts: Iterable[str | None]) -> pa.Array:
    """Removes capitals, accents, apostrophes, dots and hyphens, which people leave out when they search."""
    bare = pc.replace_substring_regex(
        pa.array((plain(text or "") for text in texts), TEXT), r"[\p{Cf}'`.]", ""
    )
    return pc.utf8_trim(pc.replace_substring_regex(bare, r"[\s\p{Z}\p{Pd},_@]+", " "), " ")


def _common_interests(index: Index, rules: Rules) -> list[str]:
    """The commonest topics among the accounts that a visitor may see, for a newcomer to start from."""
    hidden = index.accounts.unavailable | audience.barred([{}], index.accounts, rules)[0]
    return commonest_topics(index, ~hidden, _MIN_HOLDERS)[:COMMON_INTERESTS]
