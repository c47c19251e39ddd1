"""Why an account may not be suggested. Each bar is a record, so that lifting one leaves the others."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

import pyarrow.compute as pc

from graphrec.store.records import RecordKind
from graphrec.tables import Batch, utc_now

from .collecting import Lookup, ids, removal, rows

LOGGED_IN_ONLY = "!no-unauthenticated"
DECLARATION = "hideFromAlgorithmicRecommendations"
UNREAD = "declaration not yet read"
LABELLED = "spam or impersonation"
_KEEP_POSTS_OUT = {LOGGED_IN_ONLY, DECLARATION}
_UNEXPLAINED = "opted out by other means"

Row = dict[str, Any]


class Bars:
    def __init__(self, users: list[str], stored: Lookup) -> None:
        self.before: dict[str, Row] = {row["id"]: row for row in stored("users", ids(users)).to_pylist()}
        self._stored: dict[str, dict[str, datetime]] = defaultdict(dict)
        for record in stored("records", ids(users)).filter(pc.field("kind") == RecordKind.BAR).to_pylist():
            self._stored[record["user"]][record["key"]] = record["at"] or utc_now()
        self.of = defaultdict(dict, {user: dict(bars) for user, bars in self._stored.items()})
        """Each account's bars, with when each was last seen."""

    def judge(self, user: str, bar: str, holds: bool, at: datetime | None = None) -> None:
        """`at` dates an event, which cannot lift a bar that came later. Without it, the word is fresh."""
        bars = self.of[user]
        if holds:
            bars[bar] = max(filter(None, (at, bars.get(bar))), default=utc_now())
        elif bar in bars and (at is None or at > bars[bar]):
            del bars[bar]

    def batches(self) -> Iterator[Batch]:
        lifted = [(user, bar) for user, bars in self._stored.items() for bar in bars.keys() - self.of[user]]
        yield from removal("records", ("user", "key"), lifted)
        held = ((user, bar, at) for user, bars in self.of.items() for bar, at in bars.items())
        yield from rows(
            "records",
            ({"user": u, "target": u, "key": bar, "kind": RecordKind.BAR, "at": at} for u, bar, at in held),
        )


class BlueskyBars(Bars):
    """On Bluesky an account may be suggested unless something bars it."""

    def __init__(self, users: list[str], stored: Lookup) -> None:
        super().__init__(users, stored)
        for user, row in self.before.items():
            # A flag that no record explains is taken to have every cause that it could have.
            if not self.of[user] and (row["private"] or row["discoverable"] is False):
                causes = (LOGGED_IN_ONLY, DECLARATION) if row["private"] else (_UNEXPLAINED,)
                self.of[user] = dict.fromkeys(causes, utc_now())
        self._earlier = {user: set(bars) for user, bars in self.of.items()}

    def flags(self, user: str) -> Row:
        """The columns of `users` that its bars, held or just lifted, decide."""
        now = self.of[user].keys()
        ever = now | self._earlier.get(user, set())
        return {
            "discoverable": not now if ever else None,
            "private": LOGGED_IN_ONLY in now if LOGGED_IN_ONLY in ever else None,
            "indexable": not now & _KEEP_POSTS_OUT if ever & _KEEP_POSTS_OUT else None,
        }


def lost_handles(owners: Mapping[str, str], stored: Lookup) -> Iterator[Batch]:
    """A Bluesky handle names one account, so whoever had one of these before has it no longer."""
    if owners:
        users = stored("users", None).select(["id", "handle"])
        holders = users.filter(pc.is_in(users["handle"], ids(owners))).to_pylist()
        losers = (row["id"] for row in holders if row["id"] != owners[row["handle"]])
        yield from rows("users", ({"id": user, "handle": ""} for user in losers if user.startswith("did:")))
