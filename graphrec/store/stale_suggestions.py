"""When a stored suggestion is stale: its account, or a friend in its reason, may no longer be shown."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphrec.attributes import Attributes, parsed
from graphrec.options import RECENT
from graphrec.rules import NO_RULES, AudienceKey, Rules, are_apart
from graphrec.store import consent, stale_reasons
from graphrec.store.base import Change, Reader, Store, Transaction, Write
from graphrec.store.ties import Link, Ties
from graphrec.tables import TABLES, TEXT, TEXTS, TIES, as_arrow, utc_now

COLUMNS = {"user": TEXT, "suggestion": TEXT, "via": TEXTS}
"""The columns of `suggested` that `is_stale` needs."""
ROWS_PER_DELETION = 10_000
_NONE = pa.array([], TEXT)
_ATTRIBUTES = ["id", "attributes"]


@dataclass(frozen=True)
class NewExclusions:
    """What can make a suggestion stale. In each table, the first two columns are the pair of accounts."""

    unavailable: pa.Array = field(default_factory=lambda: _NONE)
    not_nameable: pa.Array = field(default_factory=lambda: _NONE)
    """Accounts that no reason may name."""
    ties: Mapping[str, pa.Table] = field(default_factory=dict)
    not_followed: pa.Table | None = None
    """Pairs whose first account does not follow the second, which its reasons may therefore not name."""
    rules: Rules = NO_RULES
    accounts: pa.Table | None = None
    """For the `rules`, the `id` and `attributes` of everyone in the suggestions. An id's first row counts."""


def is_stale(suggested: pa.Table, exclusions: NewExclusions) -> pa.Array:
    places, friends = _named_friends(suggested)
    pairs, friendships = _keys(suggested), _keys(friends)
    stale = pc.is_in(suggested["suggestion"], exclusions.unavailable)
    unfit = pc.is_in(friends["friend"], exclusions.not_nameable)
    for table, rows in exclusions.ties.items():
        excluded = _keys(rows)
        if table == "blocks":
            excluded = pa.concat_arrays([excluded, _keys(rows.select([1, 0]))])
            unfit = pc.or_(unfit, pc.is_in(friendships, excluded))
        stale = pc.or_(stale, pc.is_in(pairs, excluded))
    if exclusions.not_followed is not None:
        unfit = pc.or_(unfit, pc.is_in(friendships, _keys(exclusions.not_followed)))
    if exclusions.rules.limit_audience:
        stale = pc.or_(stale, _are_barred(suggested["user"], suggested["suggestion"], exclusions))
        unfit = pc.or_(unfit, _are_barred(friends["user"], friends["friend"], exclusions))
    return pc.or_(stale, pc.is_in(pairs, pairs.take(places.filter(unfit))))


def exclusions_after(ties: Ties) -> NewExclusions:
    """Those that the changes to these ties bring."""
    begun: dict[str, list[Link]] = defaultdict(list)
    ended = []
    for link, old, new in ties.changed_rows():
        if not old:
            begun[link[0]].append(link)
        elif not new and link[0] == "follows":
            ended.append(link)

    def pairs(links: list[Link]) -> pa.Table:
        return as_arrow("blocks", user=[a for _, a, _ in links], target=[b for _, _, b in links])

    return NewExclusions(
        ties={table: pairs(links) for table, links in begun.items()}, not_followed=pairs(ended)
    )


def exclusions_now(reader: Reader, suggested: pa.Table) -> NewExclusions:
    """All those in the store that concern these suggestions."""
    friends = _named_friends(suggested)[1]
    users = pc.unique(suggested["user"])
    named = _everyone_in(suggested)
    accounts = reader.rows("users", named)

    def excluded(flags: tuple[str, ...]) -> pa.Array:
        fit = accounts.filter(pc.invert(consent.has_any(accounts, flags)))
        return named.filter(pc.invert(pc.is_in(named, fit["id"].combine_chunks())))

    ties = {table: reader.rows(table, named if table == "blocks" else users) for table in TIES}
    is_recent = pc.greater_equal(ties["unfollows"]["at"], utc_now() - RECENT).fill_null(True)
    return NewExclusions(
        unavailable=excluded(consent.UNAVAILABLE),
        not_nameable=excluded(consent.HIDES_FOLLOWS),
        ties=ties | {"unfollows": ties["unfollows"].filter(is_recent)},
        not_followed=friends.filter(pc.invert(pc.is_in(_keys(friends), _keys(ties["follows"])))),
        rules=reader.rules(),
        accounts=accounts,
    )


def allowed(reader: Reader, suggested: pa.Table) -> pa.Table:
    """The suggestions that may still be stored. The store may have changed since they were computed."""
    users = reader.rows("users", pc.unique(suggested["user"]))["id"].combine_chunks()
    suggested = suggested.filter(pc.is_in(suggested["user"], users))
    return suggested.filter(pc.invert(is_stale(suggested, exclusions_now(reader, suggested))))


def mentioning(reader: Reader, accounts: Iterable[str]) -> pa.Table:
    """The stored suggestions that an account's removal or opt-out makes stale."""
    ids = pa.array(accounts, TEXT)
    found = reader.read_by_id("tables/suggested_naming", COLUMNS, ids)
    return (
        found.filter(is_stale(found, NewExclusions(unavailable=ids, not_nameable=ids)))
        if len(found)
        else found
    )


def after_attributes(reader: Reader, changes: Iterable[tuple[str, str | None, str | None]]) -> pa.Table:
    """The stored suggestions that the rules bar once these accounts' attributes have changed.

    Each change is an id, with its cell before and after. It need not have been written yet.
    """
    rules = reader.rules()

    def keys(cell: str | None) -> tuple[AudienceKey, AudienceKey]:
        return rules.user_key(held := parsed(cell)), rules.account_key(held)

    moved = {
        user: new for user, old, new in (changes if rules.limit_audience else ()) if keys(old) != keys(new)
    }
    ids, cells = pa.array(moved.keys(), TEXT), pa.array(moved.values(), TEXT)
    own = reader.rows("suggested", ids).select(COLUMNS)
    found = pa.concat_tables([own, reader.read_by_id("tables/suggested_naming", COLUMNS, ids)])
    return _barred(reader, found, rules, pa.table([ids, cells], _ATTRIBUTES))


def delete_barred(store: Store) -> int:
    """Deletes the stored suggestions that the rules bar, and counts them. It need not wait for a load."""
    if not (rules := store.rules()).limit_audience:
        return 0
    barred = _barred(store, store.rows("suggested"), rules)

    def delete(rows: pa.Table, transaction: Transaction) -> None:
        transaction.write(deletion(rows))

    step = len(barred) + 1 if store.is_atomic else ROWS_PER_DELETION
    for rows in (barred.slice(start, step) for start in range(0, len(barred), step)):
        store.record(partial(delete, rows), users=rows["user"].to_pylist())
    return len(barred)


def deletion(suggested: pa.Table) -> Write:
    keys = TABLES["suggested"].key
    return Write(("suggested/delete",), suggested.group_by(keys, use_threads=False).aggregate([]))


def delete_stale(store: Store) -> None:
    """Checks every stored suggestion. For an attached graph, whose changes do not pass through graphrec."""
    if len(suggested := store.rows("suggested")):
        excluded = suggested.filter(is_stale(suggested, exclusions_now(store, suggested)))
        writes = [
            deletion(excluded),
            deletion(stale_reasons.quoting_deleted_text(store, suggested, removed={}, added={})),
        ]
        store.apply(Change(writes, store.stored(), store.stored()), lambda rows: None)


def _barred(reader: Reader, suggested: pa.Table, rules: Rules, *unwritten: pa.Table) -> pa.Table:
    """`unwritten` attributes count in place of the stored ones."""
    if not len(suggested):
        return suggested
    stored = reader.rows("users", _everyone_in(suggested)).select(_ATTRIBUTES)
    accounts = pa.concat_tables([*unwritten, stored])
    return suggested.filter(is_stale(suggested, NewExclusions(rules=rules, accounts=accounts)))


def _are_barred(users: pa.ChunkedArray, others: pa.ChunkedArray, exclusions: NewExclusions) -> pa.Array:
    rules, accounts = exclusions.rules, exclusions.accounts
    assert accounts is not None

    def keys(ids: pa.ChunkedArray, key_of: Callable[[Attributes], AudienceKey]) -> AudienceKey:
        cells = accounts["attributes"].take(pc.index_in(ids, accounts["id"].combine_chunks()))
        coded = cells.fill_null("").combine_chunks().dictionary_encode()
        distinct = np.array([key_of(parsed(cell)) for cell in coded.dictionary.to_pylist()], np.int64)
        return AudienceKey(*distinct.reshape(-1, 2)[np.asarray(coded.indices)].T)

    return pa.array(are_apart(keys(users, rules.user_key), keys(others, rules.account_key)))


def _everyone_in(suggested: pa.Table) -> pa.Array:
    columns = suggested["user"], suggested["suggestion"], pc.list_flatten(suggested["via"])
    return pc.unique(pa.chunked_array([chunk for column in columns for chunk in column.chunks], TEXT))


def _named_friends(suggested: pa.Table) -> tuple[pa.Array, pa.Table]:
    """Each user with each friend that a reason names, and the row number of that suggestion."""
    via = suggested["via"].combine_chunks()
    places = pc.list_parent_indices(via)
    return places, pa.table({"user": suggested["user"].take(places), "friend": pc.list_flatten(via)})


def _keys(pairs: pa.Table) -> pa.Array:
    return pc.binary_join_element_wise(pairs[0].combine_chunks(), pairs[1].combine_chunks(), "\0")
