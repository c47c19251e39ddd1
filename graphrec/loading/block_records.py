"""The blocks that a service's records stand for: of one account, of a list's members, or of a domain."""

import pyarrow as pa

from graphrec.loading.staging import Staging, quoted
from graphrec.store import Store
from graphrec.store.records import RecordKind
from graphrec.tables import TABLES, TEXT, Removal

_SAME = 'USING ("user", target, key)'
_PAIR = 'USING ("user", target)'


def derive_blocks(s: Staging, store: Store | None, sync: bool) -> None:
    """Stages the blocks that begin and end with this load. Call it when `users` is compared."""
    if not s.present & {"users", "records"}:
        return
    s.keep("records_before", store.rows("records") if store else TABLES["records"].schema.empty_table())
    if "records" not in s.present and not s.count("records_before"):
        return
    resent = sync and "blocks" in s.supplied
    _settle_records(s, sync)
    _gather_accounts(s, store, everyone=resent)
    s.run(f"CREATE TABLE implied_before AS {_implied('SELECT *, false AS sent FROM records_before')}")
    s.run(f"CREATE TABLE implied AS {_implied('FROM records_after')}")
    # What this load sends is written again even if it is not new, which completes an interrupted load.
    s.run(f"CREATE TABLE begun AS FROM implied WHERE sent OR {resent}")
    _record_own_blocks(s, store, resent)
    ended = s.table(f'SELECT "user", target FROM implied_before ANTI JOIN implied {_PAIR}')
    if len(ended):
        s.add(Removal("blocks", ended))
    if s.count("begun"):
        s.declare("blocks")
        s.supplied.setdefault("blocks", set()).add("at")
        s.run('INSERT INTO blocks_in BY NAME SELECT "user", target, "at", -1 AS seq FROM begun WHERE NOT own')


def _settle_records(s: Staging, sync: bool) -> None:
    s.declare("records")
    if sync:  # an account's blocked domains come as a whole list
        lists = s.table(
            f"""SELECT DISTINCT "user", kind FROM records_in WHERE kind = '{RecordKind.DOMAIN_BLOCK}'"""
        )
        s.add(Removal("records", lists))
    kept = "".join(
        f" ANTI JOIN {removal} USING ({quoted(columns)})"
        for columns, removal in s.removals.get("records", {}).items()
    )
    s.run(
        f"""CREATE TABLE records_after AS SELECT * EXCLUDE seq, true AS sent FROM records_in
        UNION ALL BY NAME SELECT *, false AS sent FROM records_before {kept} ANTI JOIN records_in {_SAME}"""
    )


def _gather_accounts(s: Staging, store: Store | None, everyone: bool) -> None:
    """Stages as `addresses` the accounts that a domain block may begin or cease to cover."""
    is_domain = f"kind = '{RecordKind.DOMAIN_BLOCK}'"
    needed = everyone or s.count(f"records_in WHERE {is_domain}")
    s.keep("all_ids", pa.table({"id": store.ids("users") if store and needed else pa.array([], TEXT)}))
    sent = "SELECT id FROM users_new" if "users" in s.present else "FROM all_ids LIMIT 0"
    s.run(
        f"""CREATE TABLE addresses AS SELECT id, split_part(lower(id), '@', -1) AS domain,
            id IN ({sent}) AS sent
        FROM (FROM all_ids UNION ({sent})) WHERE contains(id, '@')"""
    )


def _implied(records: str) -> str:
    """Each blocked pair: whether this load `sent` part of its cause, and whether a list or domain is one."""
    return f"""WITH r AS ({records})
        SELECT "user", target, min("at") AS "at", bool_or(sent) AS sent, bool_or(shared) AS shared,
            bool_and(own) AS own
        FROM (
            SELECT "user", target, "at", sent, false AS shared, kind = '{RecordKind.OWN_BLOCK}' AS own
            FROM r WHERE kind IN ('{RecordKind.BLOCK}', '{RecordKind.OWN_BLOCK}')
            UNION ALL SELECT b."user", m.target, b."at", b.sent OR m.sent, true, false
            FROM r b JOIN r m USING (subject)
            WHERE b.kind = '{RecordKind.LIST_BLOCK}' AND m.kind = '{RecordKind.MEMBER}'
            UNION ALL SELECT b."user", a.id, b."at", b.sent OR a.sent, true, false
            FROM r b JOIN addresses a ON a.domain = b.subject WHERE b.kind = '{RecordKind.DOMAIN_BLOCK}'
        )
        WHERE "user" <> target AND "user" NOT IN (SELECT id FROM leaving)
            AND target NOT IN (SELECT id FROM leaving)
        GROUP BY ALL"""


def _record_own_blocks(s: Staging, store: Store | None, resent: bool) -> None:
    """Records which blocks that a list or domain implies are also the user's own, stored or loaded."""
    s.run(f"CREATE TABLE newly_shared AS FROM implied ANTI JOIN implied_before {_PAIR} WHERE shared")
    blockers = s.column('SELECT DISTINCT "user" FROM newly_shared')
    s.keep(
        "held",
        store.rows("blocks", blockers) if store and not resent else TABLES["blocks"].schema.empty_table(),
    )
    own = f'SELECT "user", target FROM newly_shared SEMI JOIN held {_PAIR}'
    if "blocks" in s.supplied and "departed" not in s.present:  # an export has these records already
        own += f' UNION SELECT "user", target FROM implied SEMI JOIN blocks_in {_PAIR} WHERE shared'
    s.run(f"CREATE TABLE own_blocks AS SELECT *, '{RecordKind.OWN_BLOCK}' AS key, key AS kind FROM ({own})")
    if s.count("own_blocks"):
        s.supplied.setdefault("records", set()).add("kind")
        s.run("INSERT INTO records_in BY NAME SELECT *, -1 AS seq FROM own_blocks")
