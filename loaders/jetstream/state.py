"""What can be settled only at the end of a stream, whose events come out of order and repeat."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from graphrec.tables import Batch, Removal, as_arrow

from ..collecting import Collector
from .events import Row

_CURATED = ("app.bsky.graph.defs#curatelist", "app.bsky.graph.defs#referencelist")


class Latest:
    """The newest version of each record. A deleted one is None."""

    def __init__(self) -> None:
        self._versions: dict[str, tuple[Any, Row | None]] = {}
        self._ever: dict[str, Row] = {}

    def put(self, key: str, version: Any, row: Row | None) -> None:
        if key not in self._versions or version >= self._versions[key][0]:
            self._versions[key] = version, row
        if row:
            self._ever[key] = row

    def alive(self) -> dict[str, Row]:
        return {key: row for key, (_, row) in self._versions.items() if row}

    def deleted(self) -> dict[str, Row | None]:
        """Each with what it said, if the stream showed that."""
        return {key: self._ever.get(key) for key, (_, row) in self._versions.items() if not row}


class State:
    def __init__(self) -> None:
        self.handles, self.statuses, self.profiles, self.opt_outs = Latest(), Latest(), Latest(), Latest()
        self.blocks, self.list_blocks = Latest(), Latest()
        self.lists, self.items, self.packs = Latest(), Latest(), Latest()
        self.deleted_posts: set[str] = set()
        self.deleted_follows: set[tuple[str, str]] = set()
        self.left_out: Counter[str] = Counter()

    def hidden(self) -> set[str]:
        """Accounts that asked not to be shown to logged-out viewers."""
        return {user for user, row in self.profiles.alive().items() if row.get("private")}

    def batches(self) -> Iterator[Batch]:
        """Removals that later rows may undo come first; those that nothing undoes come last."""
        yield from self._ended("blocks", self.blocks, ("user", "target"))
        yield from self._ended("list_members", self.items, ("list", "user"))
        out, hidden = Collector(), self.hidden()
        for table, row in (*self._users(hidden), *self._blocks(), *self._lists(hidden)):
            out.add(table, **row)
            yield from out.drain_if_full()
        yield from out.drain()
        moderating = [uri for uri, row in self.lists.alive().items() if row["purpose"] not in _CURATED]
        closed = [user for user, row in self.statuses.alive().items() if row["deleted"]]
        yield from _removal("follows", ("follower", "key"), sorted(self.deleted_follows))
        yield from _removal("tweets", ("id",), [(uri,) for uri in sorted(self.deleted_posts)])
        yield from _removal("lists", ("id",), [(uri,) for uri in (*self.lists.deleted(), *moderating)])
        yield from _removal("users", ("id",), [(user,) for user in closed])

    def _ended(self, table: str, records: Latest, columns: tuple[str, ...]) -> Iterator[Removal]:
        deleted = records.deleted().values()
        if unknown := sum(row is None for row in deleted):
            self.left_out[f"deletes of {table.replace('_', ' ')} made before these events"] += unknown
        yield from _removal(table, columns, [tuple(row[c] for c in columns) for row in deleted if row])

    def _users(self, hidden: set[str]) -> Iterator[tuple[str, Row]]:
        for user, row in self.handles.alive().items():
            if user not in hidden:
                yield "users", row
        for user, row in self.statuses.alive().items():
            yield "users", {"id": user, "suspended": row["suspended"]}
        for row in (*self.profiles.alive().values(), *self.opt_outs.alive().values()):
            yield "users", row

    def _blocks(self) -> Iterator[tuple[str, Row]]:
        members, gone = defaultdict(list), self.lists.deleted()
        for item in self.items.alive().values():
            members[item["list"]].append(item["user"])
        for block in self.list_blocks.alive().values():
            if block["list"] not in members:
                self.left_out["blocks of lists whose members are not in these events"] += 1
            for member in members.get(block["list"], ()) if block["list"] not in gone else ():
                yield "blocks", {"user": block["user"], "target": member, "at": block["at"]}
        yield from (("blocks", row) for row in self.blocks.alive().values())

    def _lists(self, hidden: set[str]) -> Iterator[tuple[str, Row]]:
        """A list of unknown purpose may be one of people to avoid, so it is left out too."""
        known = self.lists.alive()
        curated = {uri: row for uri, row in known.items() if row["purpose"] in _CURATED}
        for pack in self.packs.alive().values():
            if pack["id"] in curated or pack["id"] not in known:
                curated[pack["id"]] = pack
        for row in curated.values():
            if row["owner"] not in hidden:
                yield "lists", {name: value for name, value in row.items() if name != "purpose"}
        for item in self.items.alive().values():
            if item["list"] not in curated:
                self.left_out["members of moderation lists, or of lists of unknown purpose"] += 1
            elif not {item["user"], curated[item["list"]]["owner"]} & hidden:
                yield "list_members", item


def _removal(table: str, columns: tuple[str, ...], rows: list[tuple[Any, ...]]) -> Iterator[Removal]:
    if rows:
        yield Removal(
            table, as_arrow(table, **{name: [row[at] for row in rows] for at, name in enumerate(columns)})
        )
