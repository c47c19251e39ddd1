"""What a load changes in the history of accounts, tags and interactions. Call it when all is compared."""

from datetime import datetime

import pyarrow as pa

from graphrec.loading.staging import Staging
from graphrec.store import accounts, declared_tags, history
from graphrec.store.base import Reader
from graphrec.store.consent import OPT_OUTS
from graphrec.store.history import AsOf, HistoryEntry
from graphrec.tables import LASTING


def changes(
    s: Staging, store: Reader | None, as_of: AsOf, sync: bool
) -> tuple[set[HistoryEntry], set[HistoryEntry]]:
    """The entries to delete, and those to add."""
    departing = s.table("FROM users_removed SEMI JOIN (FROM leaving WHERE NOT erased) USING (id)")
    new = {accounts.departure(row, as_of.at) for row in departing.to_pylist()}
    if as_of.is_given and not sync:
        given = s.table("SELECT * EXCLUDE seq FROM users_in WHERE seq >= 0").to_pylist()
        new |= {entry for row in given if (entry := accounts.load_entry(row, as_of.at)).key}
    tagged = _of_tags(s, as_of.at) if as_of.is_given and not sync and "user_tags" in s.present else set()
    if store is None:
        return set(), new | tagged
    ids = departing["id"].combine_chunks()
    held = history.entries(pa.concat_tables([store.rows("history", ids), history.incoming(store, ids)]))
    gone = {each for each in held if each.kind not in (*LASTING, *OPT_OUTS)}
    gone |= _of_earlier_loads(s, store, new, as_of.at) | _of_earlier_tags(store, tagged)
    return gone | _of_removed_interactions(s, store), new | tagged


def _of_tags(s: Staging, as_of: datetime) -> set[HistoryEntry]:
    given = s.table(
        """SELECT "user", list(tag) AS tags FROM user_tags_in SEMI JOIN user_tags_new USING ("user", tag)
        GROUP BY ALL"""
    )
    return {declared_tags.load_entry(row["user"], row["tags"], as_of) for row in given.to_pylist()}


def _of_earlier_tags(store: Reader, new: set[HistoryEntry]) -> set[HistoryEntry]:
    """Those whose tags this load gives again."""
    given = {each.user: declared_tags.loaded_in(each) for each in new}
    earlier = filter(declared_tags.loaded_in, history.own(store, sorted(given)))
    return {each for each in earlier if declared_tags.loaded_in(each) <= given[each.user]}


def _of_earlier_loads(
    s: Staging, store: Reader, new: set[HistoryEntry], as_of: datetime
) -> set[HistoryEntry]:
    """Between two loads, the one that runs later wins."""
    changed = {*s.column("SELECT id FROM users_changed").to_pylist(), *(each.user for each in new)}
    again = {each._replace(at=None) for each in new}
    loadings = filter(accounts.is_load_entry, history.own(store, sorted(changed)))
    return {each for each in loadings if each.time > as_of or each._replace(at=None) in again}


def _of_removed_interactions(s: Staging, store: Reader) -> set[HistoryEntry]:
    if "interactions" not in s.present:
        return set()
    s.keep("held", store.rows("history", s.column('SELECT DISTINCT "user" FROM interactions_removed')))
    ended = s.table(
        """FROM held h SEMI JOIN interactions_removed r
        ON (h."user", h.target, h."at") = (r."user", r.target, r."at") AND h.key IS NOT DISTINCT FROM r.kind
        WHERE h.kind = 'interactions'"""
    )
    return set(history.entries(ended))


def stage_history(s: Staging, gone: set[HistoryEntry], new: set[HistoryEntry]) -> None:
    replaced = {each.identity for each in gone} & {each.identity for each in new}
    parts = {
        "removed": [each for each in gone if each.identity not in replaced],
        "changed": [each for each in new if each.identity in replaced],
    }
    for part, entries in parts.items():
        s.run(f"INSERT INTO history_{part} FROM found", found=history.as_rows(entries))
    for is_new, entries in ((False, parts["changed"]), (True, list(new - {*parts["changed"]}))):
        s.run(f"INSERT INTO history_new SELECT *, {is_new} FROM found", found=history.as_rows(entries))
