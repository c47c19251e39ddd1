"""Restrictions: the opt-outs and moderation decisions that keep an account from being suggested.

Each is stored as a record of its own, so that lifting one leaves the others in force.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime

import pyarrow.compute as pc

from graphrec.store.records import RecordKind
from graphrec.tables import Batch, Row, utc_now

from .batching import RowLookup, id_array, removal, rows

LOGGED_IN_ONLY = "!no-unauthenticated"
DECLARATION = "hideFromAlgorithmicRecommendations"
DECLARATION_UNREAD = "declaration not yet read"
SPAM_LABEL = "spam or impersonation"
_FORBID_INDEXING = {LOGGED_IN_ONLY, DECLARATION}
_UNEXPLAINED = "opted out by other means"


class Restrictions:
    def __init__(self, users: list[str], stored: RowLookup) -> None:
        self.stored_users: dict[str, Row] = {
            row["id"]: row for row in stored("users", id_array(users)).to_pylist()
        }
        self._stored: dict[str, dict[str, datetime]] = defaultdict(dict)
        records = stored("records", id_array(users)).filter(pc.field("kind") == RecordKind.RESTRICTION)
        for record in records.to_pylist():
            self._stored[record["user"]][record["key"]] = record["at"] or utc_now()
        self.in_force = defaultdict(dict, {user: dict(causes) for user, causes in self._stored.items()})
        """For each account, the cause of each restriction and when it was last seen."""

    def update(self, user: str, cause: str, holds: bool, at: datetime | None = None) -> None:
        """Imposes or lifts a restriction as of `at`, by default now. An event cannot lift a later one."""
        causes = self.in_force[user]
        if holds:
            causes[cause] = max(filter(None, (at, causes.get(cause))), default=utc_now())
        elif cause in causes and (at is None or at > causes[cause]):
            del causes[cause]

    def batches(self) -> Iterator[Batch]:
        lifted = [
            (user, cause)
            for user, causes in self._stored.items()
            for cause in causes.keys() - self.in_force[user]
        ]
        yield from removal("records", ("user", "key"), lifted)
        records = (
            {"user": user, "target": user, "key": cause, "kind": RecordKind.RESTRICTION, "at": at}
            for user, causes in self.in_force.items()
            for cause, at in causes.items()
        )
        yield from rows("records", records)


class BlueskyRestrictions(Restrictions):
    """On Bluesky an account may be suggested unless it has a restriction."""

    def __init__(self, users: list[str], stored: RowLookup) -> None:
        super().__init__(users, stored)
        for user, row in self.stored_users.items():
            # A flag that no record explains is taken to have every cause that it could have.
            if not self.in_force[user] and (row["private"] or row["discoverable"] is False):
                causes = (LOGGED_IN_ONLY, DECLARATION) if row["private"] else (_UNEXPLAINED,)
                self.in_force[user] = dict.fromkeys(causes, utc_now())
        self._initial = {user: set(causes) for user, causes in self.in_force.items()}

    def flags(self, user: str) -> Row:
        """The flags of `users` that the account's restrictions decide, whether in force or just lifted."""
        now = self.in_force[user].keys()
        ever = now | self._initial.get(user, set())
        flags = {"discoverable": not now} if ever else {}
        if LOGGED_IN_ONLY in ever:
            flags["private"] = LOGGED_IN_ONLY in now
        if ever & _FORBID_INDEXING:
            flags["indexable"] = not now & _FORBID_INDEXING
        return flags


def lost_handles(owners: Mapping[str, str], stored: RowLookup) -> Iterator[Batch]:
    """Clears these handles from their former owners: a Bluesky handle names one account at a time."""
    if owners:
        users = stored("users", None).select(["id", "handle"])
        holders = users.filter(pc.is_in(users["handle"], id_array(owners))).to_pylist()
        losers = (row["id"] for row in holders if row["id"] != owners[row["handle"]])
        yield from rows("users", ({"id": user, "handle": ""} for user in losers if user.startswith("did:")))
