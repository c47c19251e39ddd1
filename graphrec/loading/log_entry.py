"""A load's entry in the change log. Call it when all tables are compared."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from graphrec.loading.staging import Staging
from graphrec.store import change_log
from graphrec.store.base import Reader
from graphrec.store.change_log import Changes, Pair
from graphrec.tables import TEXT, TIME, as_arrow

MAX_ROWS = 50_000
"""A load that changes more has no entry."""


def prepare(s: Staging, began: int) -> Callable[[Reader], str | None]:
    """`began` is the marker's `changes` before the load."""

    def rows(table: str, sql: str) -> list[Any]:
        return s.db.execute(sql).fetchall() if table in s.present else []

    accounts = rows("users", "SELECT id FROM users_added UNION SELECT id FROM users_changed")
    follows = rows(
        "follows",
        """SELECT follower, followee, since FROM follows_added UNION ALL
        (SELECT follower, followee, since FROM follows_changed
        EXCEPT SELECT follower, followee, since FROM follows_old)""",
    )
    dated = 'SELECT "user", target, "at" FROM interactions_added WHERE "at" IS NOT NULL'
    planned = Changes(
        until=0,
        accounts={id for (id,) in accounts},
        follows={(a, b): at for a, b, at in follows},
        ended=set(rows("follows", "SELECT follower, followee FROM follows_removed")),
        interactions=set(rows("interactions", dated)),
    )
    blocks = rows(
        "blocks",
        'SELECT "user", target FROM (FROM blocks_added UNION FROM blocks_changed UNION FROM blocks_removed)',
    )
    return lambda reader: change_log.entry(_after_events(reader, began, planned, blocks))


def _after_events(reader: Reader, began: int, planned: Changes, blocks: list[Pair]) -> Changes:
    """An event that came while the load ran may have overruled a follow, or met one of its `blocks`."""
    meanwhile = change_log.since(reader, began)
    active = meanwhile.accounts | meanwhile.acts.keys()
    touched = (*planned.follows, *planned.ended, *blocks, *((b, a) for a, b in blocks))
    if not (unsure := {pair for pair in touched if not active.isdisjoint(pair)}):
        return planned
    wanted = as_arrow("follows", follower=[a for a, _ in unsure], followee=[b for _, b in unsure])
    found = reader.read(
        "change_log/follows", {"follower": TEXT, "followee": TEXT, "since": TIME}, rows=wanted
    )
    follows = {pair: at for pair, at in planned.follows.items() if pair not in unsure}
    follows |= {(a, b): at for a, b, at in zip(*found.to_pydict().values(), strict=True)}
    return replace(planned, follows=follows, ended=(planned.ended | unsure) - follows.keys())
