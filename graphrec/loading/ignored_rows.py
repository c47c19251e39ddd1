"""Rows of a load that are never stored."""

import pyarrow as pa

from graphrec.loading.staging import Staging, quoted
from graphrec.store import Store
from graphrec.tables import TABLES, Removal, as_arrow
from graphrec.text.ids import digest, digests

_OF_LISTS = {"lists", "list_members"}


def drop_forgotten(s: Staging, store: Store | None) -> int:
    """Also stages the removal of stored people whom this load forgets. Returns the rows dropped."""
    s.keep("hashes", store.rows("forgotten") if store else TABLES["forgotten"].schema.empty_table())
    if "forgotten" in s.present and s.count("forgotten_in"):
        s.run("INSERT INTO hashes SELECT hash FROM forgotten_in")
        if store:
            s.keep("everyone", pa.table({"id": store.ids("blocks")}))  # the departed too
            _add_composed(s, "SELECT id FROM everyone")
            people = s.table("FROM everyone WHERE sha256(id) IN (FROM hashes)")
            s.add(Removal("users", people))
    if not s.count("hashes"):
        return 0
    dropped = 0
    named = [f'SELECT "{column}" FROM {name}_in' for name in s.present for column in TABLES[name].people]
    named += (f"SELECT 'list ' || \"{TABLES[name].key[0]}\" FROM {name}_in" for name in s.present & _OF_LISTS)
    if named:
        _add_composed(s, " UNION ALL ".join(named))
    if "lists" in s.present:
        # Their lists are remembered too, or a members table alone would bring those back.
        s.run(
            """INSERT INTO hashes SELECT sha256('list ' || id)
            FROM lists_in WHERE sha256(owner) IN (FROM hashes)"""
        )
    for name in s.present:
        tests = [f'sha256("{column}") IN (FROM hashes)' for column in TABLES[name].people]
        if name in _OF_LISTS:
            tests.append(f"sha256('list ' || \"{TABLES[name].key[0]}\") IN (FROM hashes)")
        if name == "suggested":
            tests.append(
                "list_has_any(list_transform(via, lambda v: sha256(v)), (SELECT list(hash) FROM hashes))"
            )
        if tests:
            dropped += s.delete(f"{name}_in WHERE {' OR '.join(tests)}")
    return dropped


def _add_composed(s: Staging, ids: str) -> None:
    """Adds the hashes of ids that were forgotten under another Unicode spelling."""
    accented = s.column(f"SELECT DISTINCT id FROM ({ids}) t(id) WHERE strlen(id) <> length(id)").to_pylist()
    if accented:
        known = set(s.column("FROM hashes").to_pylist())
        found = as_arrow("forgotten", hash=[digest(id) for id in accented if digests(id) & known])
        s.run("INSERT INTO hashes FROM found", found=found)


def drop_self_links(s: Staging) -> int:
    dropped = 0
    for table in (
        TABLES[name] for name in s.present - {"records", "history"} if len(TABLES[name].people) == 2
    ):
        rows = '{}_in WHERE "{}" = "{}"'.format(table.name, *table.people)
        dropped += s.count(f"(SELECT DISTINCT {quoted(table.key)} FROM {rows})")
        s.delete(rows)
    return dropped


def drop_rows_removed_later(s: Staging) -> None:
    for name, removals in s.removals.items():
        for columns, removal in removals.items():
            same = " AND ".join(f'r."{column}" = i."{column}"' for column in columns)
            s.delete(f"{name}_in i USING {removal} r WHERE {same} AND r.seq > i.seq")
    for removal in s.removals.get("users", {}).values():
        _drop_members_of(s, f"SELECT l.id, r.seq FROM lists_in l JOIN {removal} r ON r.id = l.owner")
        for name in s.present:
            for column in TABLES[name].people:
                s.delete(f'{name}_in i USING {removal} r WHERE r.id = i."{column}" AND r.seq > i.seq')
    for removal in s.removals.get("lists", {}).values():
        _drop_members_of(s, f"FROM {removal}")


def drop_repeated_interactions(s: Staging) -> None:
    """Equal rows add up, unless their `key` shows them to be one post, seen again."""
    if "interactions" in s.present:
        each = quoted((*TABLES["interactions"].identity, "key"))
        last = f"SELECT max(seq) FROM interactions_in WHERE key NOTNULL GROUP BY {each}"
        s.delete(f"interactions_in WHERE key NOTNULL AND seq NOT IN ({last})")


def _drop_members_of(s: Staging, removed_lists: str) -> None:
    if {"list_members", "lists"} <= s.present:
        s.delete(f"list_members_in i USING ({removed_lists}) r WHERE r.id = i.list AND r.seq > i.seq")
