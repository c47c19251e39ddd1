"""A load's ties, put through the same rules as events.

Most rows meet no other tie and no history, and are written in bulk. The `contested` pairs are replayed.
Call `settle` when the tables of ties and `history` are compared.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.loading.staging import Staging, quoted
from graphrec.store import history, links
from graphrec.store.base import Reader, Write
from graphrec.store.history import AsOf, Entry
from graphrec.store.ties import EXCLUDES, Group, Link, Tie, Ties, group_of, link_of
from graphrec.tables import TABLES, TEXT, TIES, UNCONFIRMED, as_arrow, utc_now

_PAIR = 'least("user", target) AS a, greatest("user", target) AS b'
_PAIRS = {"user": TEXT, "target": TEXT}


def settle(
    s: Staging, store: Reader | None, as_of: AsOf, synced: set[str], compare: Callable[[str], None]
) -> tuple[int, int]:
    """Returns how many of the load's changes gave way to a newer event, and how many to another tie.

    `compare` adds a table to the load. This leaves `claims`, what the load says, as rows of `history`.
    """
    is_firm = as_of.is_given and not synced
    _stage_claims(s, as_of, leaves_unfollows="unfollows" not in synced)
    _find_contested(s, store, is_firm)
    if not s.count("contested"):
        return 0, 0
    for name in {*TIES, "history"} - s.present:
        compare(name)
    people = s.column("SELECT a FROM contested UNION SELECT b FROM contested")

    def rows(name: str) -> pa.Table:
        if store is None or name in synced:
            return s.table(f"FROM {name}_old WHERE {_is_contested(name)}")
        s.keep("held", store.rows(name, people))
        return s.table(f"FROM held WHERE {_is_contested(name)}")

    ties = _ties(rows)
    stored = dict(ties.rows)
    claims = history.entries(s.table(f"SELECT * EXCLUDE differs FROM claims WHERE {_is_contested()}"))
    learnt = history.entries(s.table(f"FROM history_added WHERE kind IN {TIES} AND {_is_contested()}"))
    groups = {group: list[Entry]() for group in _by_group(learnt)} | _by_group(claims)
    for group in groups:
        ties.explained(group)
    ties.learn(learnt)
    newer = set()
    for group, said in groups.items():
        ties.load(group, said, is_firm)
        if not is_firm and not learnt:
            ties.drop_history(group)
        if ties.has_event_since(group, as_of.at):
            newer.add(group)
    _restage(s, ties, {*map(link_of, claims)})
    lost = [
        group_of(link) in newer
        for claim in claims
        if (link := link_of(claim)) and stored.get(link) != _tie(claim) != ties.rows.get(link)
    ]
    return sum(lost), len(lost) - sum(lost)


def after_events(
    claims: pa.Table, known: set[Entry], as_of: datetime, reader: Reader, _: object
) -> list[Write]:
    """The last write of a load: it settles anew the pairs that events have reached since it compared."""
    fresh = [each for each in history.events_since(reader, as_of) if each.kind in TIES and each not in known]
    groups = {group_of(link_of(each)) for each in fresh}
    people = pa.array({person for each in fresh for person in (each.user, each.target)}, TEXT)
    near = claims.filter(pc.and_(pc.is_in(claims["user"], people), pc.is_in(claims["target"], people)))
    said = {group: own for group, own in _by_group(history.entries(near)).items() if group in groups}
    people = pa.array({person for group in said for person in group[0][1:]}, TEXT)
    ties = _ties(lambda name: reader.rows(name, people))
    for group, own in said.items():
        ties.load(group, own)
    return [write for write in _writes(ties) if len(write)]


def _stage_claims(s: Staging, as_of: AsOf, leaves_unfollows: bool) -> None:
    """A follow that goes only with one of its accounts is no unfollow, nor is one that was never real."""
    moments = pa.table({"as_of": [as_of.at], "noticed": [as_of.at if as_of.is_exact else utc_now()]})
    s.keep("moments", moments)
    s.keep("claims", TABLES["history"].schema.append(pa.field("differs", pa.bool_())).empty_table())
    for name in s.present.intersection(TIES):
        user, target, date = list(TABLES[name].columns)[:3]
        link = (
            f""""{user}" AS "user", "{target}" AS target, '{name}' AS kind, as_of AS "at", true AS loaded"""
        )
        keys = quoted(TABLES[name].key)
        s.run(
            f"""INSERT INTO claims BY NAME
            SELECT {link}, true AS holds, "{date}" AS since, {"key" if name == "follows" else "NULL"} AS key,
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
            left = f'CASE WHEN {is_real} THEN coalesce("when", CASE WHEN unfollows THEN noticed END) END'
        s.run(
            f"""INSERT INTO claims BY NAME
            SELECT {link}, false AS holds, {left} AS since, true AS differs FROM ended, moments"""
        )


def _date_unfollows(s: Staging) -> None:
    for columns, removal in s.removals.get("follows", {}).items():
        same = " AND ".join(f'r."{column}" = e."{column}"' for column in columns)
        s.run(f'UPDATE ended e SET "when" = r."when" FROM {removal} r WHERE {same} AND r."when" NOTNULL')
        s.run(f"UPDATE ended e SET unfollows = false FROM {removal} r WHERE {same} AND NOT r.unfollows")


def _find_contested(s: Staging, store: Reader | None, is_firm: bool) -> None:
    pairs = ["FROM claims WHERE kind = 'follows' AND NOT holds"]
    if is_firm:  # each row has a date then; follows are too many, and have their `since`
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
        s.keep("eventful", store.read_by_id("tables/eventful", _PAIRS, s.column(people.format("differs"))))
        barring = "differs AND holds AND kind IN ('blocks', 'requests')"
        follows = store.rows("follows", s.column(people.format(barring)))
        s.keep("followed", follows.select([0, 1]).rename_columns(list(_PAIRS)))
        ends = '(least("user", target), greatest("user", target))'
        pairs.append(f"FROM claims WHERE differs AND {ends} IN (SELECT {ends} FROM eventful)")
        pairs.append(f"FROM claims WHERE {barring} AND {ends} IN (SELECT {ends} FROM followed)")
        if "history" in s.present:
            pairs.append(f"FROM history_added WHERE kind IN {TIES}")
    found = " UNION ".join(f"SELECT DISTINCT {_PAIR} {each}" for each in pairs)
    s.run(
        f"""CREATE TABLE contested AS FROM ({found})
        WHERE a NOT IN (SELECT id FROM leaving) AND b NOT IN (SELECT id FROM leaving)"""
    )


def _is_contested(table: str = "history") -> str:
    ends = quoted(TABLES[table].key)
    return f"(least({ends}), greatest({ends})) IN (SELECT (a, b) FROM contested)"


def _ties(rows: Callable[[str], pa.Table]) -> Ties:
    held = {
        (name, user, target): Tie(*values)
        for name in TIES
        for user, target, *values in zip(*rows(name).to_pydict().values(), strict=True)
    }
    return Ties(held, history.entries(rows("history")))


def _by_group(claims: Iterable[Entry]) -> dict[Group, list[Entry]]:
    groups = defaultdict(list)
    for claim in claims:
        groups[group_of(link_of(claim))].append(claim)
    return groups


def _tie(claim: Entry) -> Tie | None:
    return Tie(claim.since, claim.key) if claim.holds else None


def _as_table(name: str, rows: Iterable[tuple[Link, Tie | None]]) -> pa.Table:
    cells = [(*link[1:], *tie) for link, tie in rows if link[0] == name and tie]
    return as_arrow(name, **{c: [row[at] for row in cells] for at, c in enumerate(TABLES[name].columns)})


def _restage(s: Staging, ties: Ties, claimed: set[Link]) -> None:
    """Puts what the rules made of the contested pairs in place of what the comparison found."""
    changes = list(ties.changed_rows())
    same = [(link, ties.rows.get(link)) for link in claimed - {link for link, _, _ in changes}]
    added = [(link, new) for link, old, new in changes if not old]
    changed = [(link, new) for link, old, new in changes if old]
    removed = [(link, old) for link, old, new in changes if not new]
    for name in TIES:
        for part in ("new", "changed", "removed"):
            s.delete(f"{name}_{part} WHERE {_is_contested(name)}")
        s.run(f"INSERT INTO {name}_new SELECT *, true FROM found", found=_as_table(name, added))
        s.run(f"INSERT INTO {name}_new SELECT *, false FROM found", found=_as_table(name, changed + same))
        s.run(f"INSERT INTO {name}_changed FROM found", found=_as_table(name, changed))
        s.run(f"INSERT INTO {name}_removed FROM found", found=_as_table(name, removed))
    s.delete(f"history_new WHERE is_new AND kind IN {TIES} AND {_is_contested()}")
    stage_history(s, *ties.changed_history())


def stage_history(s: Staging, gone: set[Entry], new: set[Entry]) -> None:
    replaced = {each.identity for each in gone} & {each.identity for each in new}
    parts = {
        "removed": [each for each in gone if each.identity not in replaced],
        "changed": [each for each in new if each.identity in replaced],
    }
    for part, entries in parts.items():
        s.run(f"INSERT INTO history_{part} FROM found", found=history.as_rows(entries))
    for is_new, entries in ((False, parts["changed"]), (True, list(new - {*parts["changed"]}))):
        s.run(f"INSERT INTO history_new SELECT *, {is_new} FROM found", found=history.as_rows(entries))


def _writes(ties: Ties) -> Iterator[Write]:
    changes = list(ties.changed_rows())
    for name in TIES:
        yield Write((f"{name}/delete",), _as_table(name, ((link, old) for link, old, _ in changes)))
        yield links.adding(name, _as_table(name, ((link, new) for link, _, new in changes)))
    gone, new = ties.changed_history()
    yield Write(("history/delete",), history.as_rows(gone))
    yield links.adding("history", history.as_rows(new))
