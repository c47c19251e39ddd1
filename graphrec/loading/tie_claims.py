"""What a load says of ties, and which pairs of accounts must be replayed.

This leaves, in staging: `claims`, rows of `history` each marked if it `differs` from the store; and
`contested`, the pairs `a` and `b` that have history or ties that bear on each other.
"""

import pyarrow as pa

from graphrec.loading.staging import Staging, quoted
from graphrec.store.base import Reader
from graphrec.store.history import AsOf
from graphrec.store.ties import EXCLUDES
from graphrec.tables import TABLES, TEXT, TIES, UNCONFIRMED, utc_now

_PAIR = 'least("user", target) AS a, greatest("user", target) AS b'
_PAIRS = {"user": TEXT, "target": TEXT}


def stage_claims(s: Staging, as_of: AsOf, leaves_unfollows: bool) -> None:
    """Each claim is dated `as_of`. If that is not exact, a row with a later date of its own keeps it.

    A follow leaves no unfollow if it goes with a removed account, or if it was never confirmed.
    """
    moments = pa.table({"as_of": [as_of.at], "latest": [as_of.at if as_of.is_exact else utc_now()]})
    s.keep("moments", moments)
    s.keep("claims", TABLES["history"].schema.append(pa.field("differs", pa.bool_())).empty_table())
    for name in s.present.intersection(TIES):
        user, target, date = list(TABLES[name].columns)[:3]
        link = f""""{user}" AS "user", "{target}" AS target, '{name}' AS kind, true AS loaded"""
        keys = quoted(TABLES[name].key)
        s.run(
            f"""INSERT INTO claims BY NAME
            SELECT {link}, true AS holds, "{date}" AS since, {"key" if name == "follows" else "NULL"} AS key,
                CASE WHEN "{date}" BETWEEN as_of AND latest THEN "{date}" ELSE as_of END AS "at",
                is_new OR ({keys}) IN (SELECT ({keys}) FROM {name}_changed) AS differs
            FROM {name}_new, moments"""
        )
        s.run(
            f"""CREATE OR REPLACE TABLE ended AS SELECT *, NULL::TIMESTAMP AS "when", true AS unfollows
            FROM {name}_removed
            WHERE "{user}" NOT IN (SELECT id FROM leaving) AND "{target}" NOT IN (SELECT id FROM leaving)"""
        )
        left = "NULL"
        if name == "follows" and leaves_unfollows:
            _date_unfollows(s)
            is_real = f"key IS DISTINCT FROM '{UNCONFIRMED}'"
            left = f'CASE WHEN {is_real} THEN coalesce("when", CASE WHEN unfollows THEN latest END) END'
        s.run(
            f"""INSERT INTO claims BY NAME
            SELECT {link}, false AS holds, {left} AS since, as_of AS "at", true AS differs
            FROM ended, moments"""
        )


def _date_unfollows(s: Staging) -> None:
    for columns, removal in s.removals.get("follows", {}).items():
        same = " AND ".join(f'r."{column}" = e."{column}"' for column in columns)
        s.run(f'UPDATE ended e SET "when" = r."when" FROM {removal} r WHERE {same} AND r."when" NOTNULL')
        s.run(f"UPDATE ended e SET unfollows = false FROM {removal} r WHERE {same} AND NOT r.unfollows")


def find_contested(s: Staging, store: Reader | None, keeps_claims: bool, overtaken: pa.Table) -> None:
    """`overtaken` are events newer than a sync. With `keeps_claims`, even unchanged rows get history."""
    s.keep("overtaken", overtaken)
    pairs = ["FROM overtaken", "FROM claims WHERE kind = 'follows' AND NOT holds"]
    if keeps_claims:  # these get history; follows are too many for that, and have their `since`
        pairs.append("FROM claims WHERE kind <> 'follows'")
    if store or "forgotten" not in s.supplied:  # a backup is restored as it is
        for first, second, back in EXCLUDES:
            ends = '(target, "user")' if back else '("user", target)'
            pairs.append(
                f"""FROM claims WHERE holds AND kind = '{second}'
                AND {ends} IN (SELECT ("user", target) FROM claims WHERE holds AND kind = '{first}')"""
            )
    if store:
        people = 'SELECT "user" FROM claims WHERE {0} UNION SELECT target FROM claims WHERE {0}'
        s.keep(
            "with_history",
            store.read_by_id("tables/with_history", _PAIRS, s.column(people.format("differs"))),
        )
        ends_follows = "differs AND holds AND kind IN ('blocks', 'requests')"
        follows = store.rows("follows", s.column(people.format(ends_follows)))
        s.keep("followed", follows.select([0, 1]).rename_columns(list(_PAIRS)))
        ends = '(least("user", target), greatest("user", target))'
        pairs.append(f"FROM claims WHERE differs AND {ends} IN (SELECT {ends} FROM with_history)")
        pairs.append(f"FROM claims WHERE {ends_follows} AND {ends} IN (SELECT {ends} FROM followed)")
        if "history" in s.present:
            pairs.append(f"FROM history_added WHERE kind IN {TIES}")
    found = " UNION ".join(f"SELECT DISTINCT {_PAIR} {each}" for each in pairs)
    s.run(
        f"""CREATE TABLE contested AS FROM ({found})
        WHERE a NOT IN (SELECT id FROM leaving) AND b NOT IN (SELECT id FROM leaving)"""
    )


def is_contested(table: str = "history") -> str:
    ends = quoted(TABLES[table].key)
    return f"(least({ends}), greatest({ends})) IN (SELECT (a, b) FROM contested)"
