"""The one rule by which a stored suggestion goes stale: the gate would now bar it, or its reason."""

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

NAMING = {"user": TEXT, "suggestion": TEXT, "via": TEXTS}
"""The columns that decide."""
_NONE = pa.array([], TEXT)


@dataclass(frozen=True)
class NewExclusions:
    """What a write brings about, or all that the store holds. Pairs are a table's first two columns."""

    unavailable: pa.Array = field(default_factory=lambda: _NONE)
    unnamed: pa.Array = field(default_factory=lambda: _NONE)
    """Accounts that no reason may name."""
    ties: Mapping[str, pa.Table] = field(default_factory=dict)
    no_friends: pa.Table | None = None
    """Pairs with no follow."""


def is_stale(suggested: pa.Table, bars: NewExclusions) -> pa.Array:
    places, friends = _named_friends(suggested)
    pairs, friendships = _keys(suggested), _keys(friends)
    stale = pc.is_in(suggested["suggestion"], bars.unavailable)
    unfit = pc.is_in(friends["friend"], bars.unnamed)
    for table, rows in bars.ties.items():
        barred = _keys(rows)
        if table == "blocks":
            barred = pa.concat_arrays([barred, _keys(rows.select([1, 0]))])
            unfit = pc.or_(unfit, pc.is_in(friendships, barred))
        stale = pc.or_(stale, pc.is_in(pairs, barred))
    if bars.no_friends is not None:
        unfit = pc.or_(unfit, pc.is_in(friendships, _keys(bars.no_friends)))
    return pc.or_(stale, pc.is_in(pairs, pairs.take(places.filter(unfit))))


def bars_after(ties: Ties) -> NewExclusions:
    """What a change to these ties brings about."""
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
        ties={table: pairs(links) for table, links in begun.items()}, no_friends=pairs(ended)
    )


def bars_now(reader: Reader, suggested: pa.Table) -> NewExclusions:
    """All that bears on these suggestions."""
    friends = _named_friends(suggested)[1]
    users = pc.unique(suggested["user"])
    named = pc.unique(pa.chunked_array([users, *suggested["suggestion"].chunks, *friends["friend"].chunks]))
    accounts = reader.rows("users", named)

    def barred(flags: tuple[str, ...]) -> pa.Array:
        fit = accounts.filter(pc.invert(consent.has_any(accounts, flags)))
        return named.filter(pc.invert(pc.is_in(named, fit["id"].combine_chunks())))

    ties = {table: reader.rows(table, named if table == "blocks" else users) for table in TIES}
    is_recent = pc.greater_equal(ties["unfollows"]["at"], utc_now() - RECENT).fill_null(True)
    return NewExclusions(
        unavailable=barred(consent.UNAVAILABLE),
        unnamed=barred(consent.HIDES_FOLLOWS),
        ties=ties | {"unfollows": ties["unfollows"].filter(is_recent)},
        no_friends=friends.filter(pc.invert(pc.is_in(_keys(friends), _keys(ties["follows"])))),
    )


def allowed(reader: Reader, suggested: pa.Table) -> pa.Table:
    """Those that may be stored now, whenever they were worked out."""
    users = reader.rows("users", pc.unique(suggested["user"]))["id"].combine_chunks()
    suggested = suggested.filter(pc.is_in(suggested["user"], users))
    return suggested.filter(pc.invert(is_stale(suggested, bars_now(reader, suggested))))


def naming(reader: Reader, accounts: Iterable[str]) -> pa.Table:
    """The stored suggestions that an account's removal or opt-out makes stale."""
    ids = pa.array(accounts, TEXT)
    found = reader.read_by_id("tables/suggested_naming", NAMING, ids)
    return found.filter(is_stale(found, NewExclusions(unavailable=ids, unnamed=ids))) if len(found) else found


def deletion(suggested: pa.Table) -> Write:
    keys = TABLES["suggested"].key
    return Write(("suggested/delete",), suggested.group_by(keys, use_threads=False).aggregate([]))


def sweep(store: Store) -> None:
    """Deletes the stale ones where another client makes the changes, so that no write of ours sees them."""
    if len(suggested := store.rows("suggested")):
        barred = suggested.filter(is_stale(suggested, bars_now(store, suggested)))
        writes = [deletion(barred), deletion(stale_reasons.misquoting(store, suggested, going={}, coming={}))]
        store.apply(Change(writes, store.stored(), store.stored()), lambda rows: None)


def _named_friends(suggested: pa.Table) -> tuple[pa.Array, pa.Table]:
    """Each user with each friend that a reason names, and the place of that suggestion."""
    via = suggested["via"].combine_chunks()
    places = pc.list_parent_indices(via)
    return places, pa.table({"user": suggested["user"].take(places), "friend": pc.list_flatten(via)})


def _keys(pairs: pa.Table) -> pa.Array:
    return pc.binary_join_element_wise(pairs[0].combine_chunks(), pairs[1].combine_chunks(), "\0")
