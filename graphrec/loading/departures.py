"""Which accounts a load makes, brings back and removes, and what goes with those that it removes.

An account that a sync removes has departed: its bare node stays, with its blocks, mutes, dismissals and
opt-outs.

This leaves, in staging: `was_departed`; `departed_added`; `leaving`, the accounts to remove, each marked
if it is `erased` with those ties too; and `away`, all whose ties a sync leaves alone.
"""

import pyarrow as pa

from graphrec.loading.staging import Staging, quoted
from graphrec.loading.summary import TableChange
from graphrec.store import Store, accounts, history
from graphrec.store.consent import OPT_OUTS
from graphrec.store.derived_links import TWEET_TEXTS
from graphrec.store.history import HistoryEntry
from graphrec.tables import LASTING, RECORDABLE, TABLES, TEXT, Table

_NOBODY = "SELECT NULL::TEXT AS id WHERE false"


def create_referred(s: Staging, store: Store | None) -> None:
    """Stages the lists and accounts that rows refer to. An exclusion brings no departed one back."""
    if "list_members" in s.present:
        _create(s, "lists", "SELECT list AS id FROM list_members_in")
    none = pa.array([], TEXT)
    s.keep("was_departed", pa.table({"id": store.ids("departed") if store else none}))
    listed = s.column("SELECT DISTINCT id FROM departed_in") if "departed" in s.present else none
    here = store.rows("users", listed)["id"] if store else none
    s.run(
        f"""CREATE TABLE stay_departed AS
        FROM (FROM was_departed UNION (FROM listed EXCEPT FROM here))
        EXCEPT FROM ({_named(s, s.present - {*LASTING, "unfollows", "history", "departed"})})""",
        listed=pa.table({"id": listed}),
        here=pa.table({"id": here}),
    )
    s.run("CREATE TABLE departed_added AS FROM stay_departed EXCEPT FROM was_departed")
    if any(TABLES[name].people for name in s.present):
        _create(s, "users", f"FROM ({_named(s, s.present - {'users'})}) ANTI JOIN stay_departed USING (id)")


def settle(s: Staging) -> None:
    """Stages `leaving` and `away`. Call it when `users` is compared."""
    removed = "SELECT id FROM users_removed" if "users" in s.present else _NOBODY
    named = " UNION ".join([_NOBODY, *(f"SELECT id FROM {t}" for t in s.removals.get("users", {}).values())])
    s.run(
        f"""CREATE TABLE leaving AS SELECT id, id IN ({named}) AS erased
        FROM ({removed} UNION FROM stay_departed WHERE id IN ({named}))"""
    )
    s.run("CREATE TABLE away AS FROM stay_departed UNION SELECT id FROM leaving WHERE NOT erased")


def restore_opt_outs(s: Staging, store: Store) -> set[HistoryEntry]:
    """Gives returning accounts the opt-outs that the load leaves empty. Returns their departure entries."""
    returning = s.column("SELECT id FROM users_added SEMI JOIN was_departed USING (id)").to_pylist()
    departures = set(filter(accounts.is_departure, history.own(store, returning)))
    if departures:
        rows = [{"id": each.user} | accounts.opt_outs_at(each) for each in departures]
        filled = ", ".join(f"{flag} = coalesce(n.{flag}, o.{flag})" for flag in OPT_OUTS)
        s.run(
            f"UPDATE users_new n SET {filled} FROM opted_out o WHERE o.id = n.id",
            opted_out=pa.Table.from_pylist(rows, TABLES["users"].schema),
        )
    return departures


def with_cascades(s: Staging, store: Store, changes: dict[str, TableChange]) -> dict[str, TableChange]:
    """The changes of those tables that lose rows because an account or a list goes."""
    ids = s.column("SELECT id FROM leaving")
    if not len(ids) and not ("lists" in changes and changes["lists"].removed):
        return {}
    s.keep("incoming", store.read_by_id("tables/incoming", dict.fromkeys(("kind", "a", "b"), TEXT), ids))
    lost = {name: store.rows(name, ids) for name in (*RECORDABLE, "records", "user_tags")}
    lost["tweets"] = store.read_by_id("tables/tweets_of", TWEET_TEXTS, ids)
    lost["lists"] = store.read_by_id("tables/lists_of", {"id": TEXT, "owner": TEXT}, ids)
    for name in {"tweets", "lists"} & s.present:  # one that the load gives to someone else stays
        s.keep("owned", lost[name])
        moved = (
            f"SELECT id FROM {name}_changed WHERE {TABLES[name].people[0]} NOT IN (SELECT id FROM leaving)"
        )
        lost[name] = s.table(f"FROM owned ANTI JOIN ({moved}) USING (id)")
    s.keep("lists_lost", lost["lists"].select(["id"]))
    also = " UNION SELECT id FROM lists_removed" if "lists" in s.present else ""
    lost["list_members"] = store.rows("list_members", s.column(f"FROM lists_lost{also}"))
    counts = {name: _count(s, TABLES[name], rows) for name, rows in lost.items()}
    totals, found = store.totals(), {}
    for name in filter(counts.get, counts):
        own = changes.get(name, TableChange(0, 0, 0, 0))
        removed = own.removed + counts[name]
        found[name] = TableChange(
            own.added, own.changed, max(0, totals[name] - own.changed - removed), removed
        )
    return found


def _count(s: Staging, table: Table, own: pa.Table) -> int:
    """How many rows from or to the removed accounts are not yet counted as removed."""
    s.keep("lost", own.select(table.key))
    if len(table.key) == 2:
        s.run(
            f"""INSERT INTO lost SELECT a, b FROM incoming
            WHERE kind = '{table.name}' AND a NOT IN (SELECT DISTINCT "{table.key[0]}" FROM lost)"""
        )
    if table.name in LASTING:
        erased = "(SELECT id FROM leaving WHERE erased)"
        s.delete(f'lost WHERE "user" NOT IN {erased} AND target NOT IN {erased}')
    if table.name not in s.present:
        return s.count("lost")
    return s.count(f"lost ANTI JOIN {table.name}_removed USING ({quoted(table.key)})")


def _named(s: Staging, tables: set[str]) -> str:
    columns = (f'SELECT "{column}" FROM {name}_in' for name in tables for column in TABLES[name].people)
    return " UNION ALL ".join([_NOBODY, *columns])


def _create(s: Staging, nodes: str, ids: str) -> None:
    s.declare(nodes)
    s.run(
        f"""INSERT INTO {nodes}_in BY NAME SELECT DISTINCT id, -1 AS seq
        FROM ({ids}) ANTI JOIN {nodes}_in USING (id) WHERE id IS NOT NULL"""
    )
