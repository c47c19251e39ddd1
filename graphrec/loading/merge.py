"""Compares staged rows with stored ones.

For each table T in the load this leaves, in staging: `T_old`, the stored rows concerned, and
`T_added`, `T_changed` and `T_removed`.
"""

import pyarrow as pa

from graphrec.loading.staging import Staging, quoted
from graphrec.loading.suggestions import drop_outdated, withdraw
from graphrec.loading.summary import Summary, TableChange
from graphrec.store import Store
from graphrec.tables import TABLES, Removal, Table, as_arrow, utc_now

# A sync comes from the site's own database, which does not know what was decided here.
NEVER_SYNCED = ("dismissals", "forgotten")


class Merge:
    def __init__(self, staging: Staging, store: Store | None, sync: bool, rechecks_suggestions: bool) -> None:
        """`store` is None while it is empty."""
        self.staging, self.store, self.rechecks_suggestions = staging, store, rechecks_suggestions
        self.forgets = False
        """Whether someone who is stored is to be forgotten."""
        self.synced = set(staging.supplied) - set(NEVER_SYNCED) if sync else set()
        self.changes: dict[str, TableChange] = {}

    def run(self) -> Summary:
        forgotten = self._drop_forgotten()
        self_links = self._drop_self_links()
        self._drop_rows_removed_later()
        if self.store and self.rechecks_suggestions and "suggested" in self.staging.supplied:
            drop_outdated(self.staging, self.store)
        self._compare(TABLES["follows"])
        self._record_unfollows()
        for name in ("tweets", "user_tags", "list_members", "blocks", "mutes", "dismissals", "unfollows"):
            self._compare(TABLES[name])
        self._create_referred("lists", [("list_members", "list")])
        self._compare(TABLES["lists"])
        others = [table for table in TABLES.values() if table.name != "users"]
        self._create_referred("users", [(table.name, column) for table in others for column in table.people])
        self._compare(TABLES["users"])
        if self.store and "users" in self.staging.present:
            withdraw(self.staging, self.store)
        self._compare(TABLES["suggested"])
        self._compare(TABLES["forgotten"])
        in_order = {name: self.changes[name] for name in TABLES if name in self.changes}
        shown = {
            n: c for n, c in in_order.items() if c != TableChange(0, 0, 0, 0) or n in self.staging.supplied
        }
        return Summary(shown, self_links, forgotten)

    def _stored(self, table: Table, ids: pa.Array | None) -> pa.Table:
        return self.store.rows(table.name, ids) if self.store else table.schema.empty_table()

    def _drop_forgotten(self) -> int:
        s = self.staging
        s.keep("hashes", self._stored(TABLES["forgotten"], None))
        if "forgotten" in s.present and s.count("forgotten_in"):
            s.run("INSERT INTO hashes SELECT hash FROM forgotten_in")
            if self.store:
                s.keep("everyone", pa.table({"id": self.store.ids("users")}))
                people = s.table("FROM everyone WHERE sha256(id) IN (FROM hashes)")
                s.add(Removal("users", people))
                self.forgets = len(people) > 0
        if not s.count("hashes"):
            return 0
        dropped = 0
        if "lists" in s.present:
            # Their lists are remembered too, or a members table alone would bring those back.
            s.run(
                """INSERT INTO hashes SELECT sha256('list ' || id)
                FROM lists_in WHERE sha256(owner) IN (FROM hashes)"""
            )
        for name in s.present:
            tests = [f'sha256("{column}") IN (FROM hashes)' for column in TABLES[name].people]
            if name in ("lists", "list_members"):
                tests.append(f"sha256('list ' || \"{TABLES[name].key[0]}\") IN (FROM hashes)")
            if name == "suggested":
                tests.append(
                    "list_has_any(list_transform(via, lambda v: sha256(v)), (SELECT list(hash) FROM hashes))"
                )
            if tests:
                dropped += s.delete(f"{name}_in WHERE {' OR '.join(tests)}")
        return dropped

    def _drop_self_links(self) -> int:
        dropped = 0
        for table in (TABLES[name] for name in self.staging.present if len(TABLES[name].people) == 2):
            rows = '{}_in WHERE "{}" = "{}"'.format(table.name, *table.people)
            dropped += self.staging.count(f"(SELECT DISTINCT {quoted(table.key)} FROM {rows})")
            self.staging.delete(rows)
        return dropped

    def _drop_rows_removed_later(self) -> None:
        s = self.staging
        for name, removals in s.removals.items():
            for columns, removal in removals.items():
                same = " AND ".join(f'r."{column}" = i."{column}"' for column in columns)
                s.delete(f"{name}_in i USING {removal} r WHERE {same} AND r.seq > i.seq")
        for removal in s.removals.get("users", {}).values():
            self._drop_members_of(f"SELECT l.id, r.seq FROM lists_in l JOIN {removal} r ON r.id = l.owner")
            for name in s.present:
                for column in TABLES[name].people:
                    s.delete(f'{name}_in i USING {removal} r WHERE r.id = i."{column}" AND r.seq > i.seq')
        for removal in s.removals.get("lists", {}).values():
            self._drop_members_of(f"FROM {removal}")

    def _drop_members_of(self, removed_lists: str) -> None:
        if {"list_members", "lists"} <= self.staging.present:
            self.staging.delete(
                f"list_members_in i USING ({removed_lists}) r WHERE r.id = i.list AND r.seq > i.seq"
            )

    def _record_unfollows(self) -> None:
        s = self.staging
        if "follows" in s.removals and "follows" not in self.synced and s.count("follows_removed"):
            s.declare("unfollows")
            s.supplied.setdefault("unfollows", set()).add("at")
            s.run(
                'INSERT INTO unfollows_in SELECT follower, followee, now."at", -1 FROM follows_removed, now',
                now=as_arrow("unfollows", at=[utc_now()]),
            )

    def _create_referred(self, nodes: str, references: list[tuple[str, str]]) -> None:
        s = self.staging
        selects = [
            f'SELECT "{column}" AS id FROM {name}_in' for name, column in references if name in s.present
        ]
        if selects:
            s.declare(nodes)
            s.run(
                f"""INSERT INTO {nodes}_in BY NAME SELECT DISTINCT id, -1 AS seq
                FROM ({" UNION ALL ".join(selects)}) ANTI JOIN {nodes}_in USING (id) WHERE id IS NOT NULL"""
            )

    def _compare(self, table: Table) -> None:
        s, name, key = self.staging, table.name, quoted(table.key)
        if name not in s.present:
            return
        removals = s.removals.get(name, {})
        sources = " UNION ALL ".join(
            f'SELECT "{table.key[0]}" FROM {t}' for t in (f"{name}_in", *removals.values())
        )
        everything = name in self.synced or self.store is None
        stored = self._stored(table, None if everything else s.column(f"SELECT DISTINCT * FROM ({sources})"))
        s.keep(f"{name}_old", stored)

        supplied = [column for column in table.values if column in s.supplied.get(name, ())]
        # Of rows with the same key, the last value that is not empty wins.
        newest = "".join(f', arg_max("{column}", seq) AS "{column}"' for column in supplied)
        merged = [f'i."{column}"' for column in table.key]
        for column in table.values:
            if column not in supplied:
                merged.append(f'o."{column}"')
            elif name in self.synced:
                # A row that is only referred to says nothing of its values, an opt-out least of all.
                merged.append(f'CASE WHEN i.seq < 0 THEN o."{column}" ELSE i."{column}" END AS "{column}"')
            else:
                merged.append(f'coalesce(i."{column}", o."{column}") AS "{column}"')
        s.run(
            f"""CREATE TABLE {name}_new AS SELECT {", ".join(merged)}, o."{table.key[0]}" IS NULL AS is_new
            FROM (SELECT {key}, max(seq) AS seq {newest} FROM {name}_in GROUP BY {key}) i
            LEFT JOIN {name}_old o USING ({key})"""
        )
        s.run(f"CREATE VIEW {name}_added AS SELECT * EXCLUDE is_new FROM {name}_new WHERE is_new")
        s.run(
            f"""CREATE TABLE {name}_changed AS
            SELECT * EXCLUDE is_new FROM {name}_new WHERE NOT is_new EXCEPT FROM {name}_old"""
        )
        matches = [
            f"SELECT o.* FROM {name}_old o SEMI JOIN {t} USING ({quoted(c)})" for c, t in removals.items()
        ]
        doomed = (
            f"FROM {name}_old"
            if name in self.synced
            else " UNION ".join(matches) or f"FROM {name}_old LIMIT 0"
        )
        s.run(f"CREATE TABLE {name}_removed AS FROM ({doomed}) ANTI JOIN {name}_new USING ({key})")

        added, changed, removed, kept = (
            s.count(f"{name}_{p}") for p in ("added", "changed", "removed", "new")
        )
        self.changes[name] = TableChange(added, changed, kept - added - changed, removed)
