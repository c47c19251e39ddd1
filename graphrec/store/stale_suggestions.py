"""When a stored suggestion is stale: its account, or a friend in its reason, may no longer be shown."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.options import RECENT
from graphrec.store import consent, stale_reasons
from graphrec.store.base import Change, Reader, Store, Write
from graphrec.store.ties import Link, Ties
from graphrec.tables import TABLES, TEXT, TEXTS, TIES, as_arrow, utc_now

COLUMNS = {"user": TEXT, "suggestion": TEXT, "via": TEXTS}
"""The columns of `suggested` that `is_stale` needs."""
_NONE = pa.array([], TEXT)


@dataclass(frozen=True)
class NewExclusions:
    """What can make a suggestion stale. In each table, the first two columns are the pair of accounts."""

    unavailable: pa.Array = field(default_factory=lambda: _NONE)
    not_nameable: pa.Array = field(default_factory=lambda: _NONE)
    """Accounts that no reason may name."""
    ties: Mapping[str, pa.Table] = field(default_factory=dict)
    not_followed: pa.Table | None = None
    """Pairs whose first account does not follow the second, which its reasons may therefore not name."""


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
    named = pc.unique(pa.chunked_array([users, *suggested["suggestion"].chunks, *friends["friend"].chunks]))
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


def _named_friends(suggested: pa.Table) -> tuple[pa.Array, pa.Table]:
    """Each user with each friend that a reason names, and the row number of that suggestion."""
    via = suggested["via"].combine_chunks()
    places = pc.list_parent_indices(via)
    return places, pa.table({"user": suggested["user"].take(places), "friend": pc.list_flatten(via)})


def _keys(pairs: pa.Table) -> pa.Array:
    return pc.binary_join_element_wise(pairs[0].combine_chunks(), pairs[1].combine_chunks(), "\0")
