"""What recent writes changed, so that a process can catch up without reading the whole store.

An entry is numbered by the marker's `changes` after its write. A write that leaves that count alone has no
entry, and nor has a bulk load. A new epoch empties the log. An attached graph has none.
"""

import json
from dataclasses import dataclass, field
from datetime import datetime

import pyarrow as pa

from graphrec.store.base import Change, Reader, Transaction
from graphrec.tables import COUNT, TEXTS, utc_now

KEPT_DAYS = 7

Pair = tuple[str, str]


@dataclass(frozen=True)
class Changes:
    until: int
    """The marker's `changes` after the last entry read, or the count that was asked for if there is none."""
    accounts: set[str] = field(default_factory=set)
    """Those whose `users` row was created or changed."""
    acts: dict[str, datetime] = field(default_factory=dict)
    """The time of each user's latest event among `history.ACTS`."""
    follows: dict[Pair, datetime | None] = field(default_factory=dict)
    """Those that were added or re-dated and still stand, with their `since`."""
    ended: set[Pair] = field(default_factory=set)
    """Follows that were removed and not added again."""
    interactions: set[tuple[str, str, datetime]] = field(default_factory=set)
    """The user, target and time of the dated ones that were added."""


def since(reader: Reader, changes: int) -> Changes:
    """What has changed since the marker's count was `changes`, in one read."""
    [log] = reader.read(
        "change_log/since", {"numbers": pa.list_(COUNT), "texts": TEXTS}, changes=changes
    ).to_pylist()
    entries = sorted(zip(log["numbers"] or (), log["texts"] or (), strict=True))
    found, time = Changes(entries[-1][0] if entries else changes), datetime.fromisoformat
    for _, text in entries:
        accounts, acts, follows, ended, interactions = json.loads(text)
        found.accounts.update(accounts)
        for user, at in acts.items():
            found.acts[user] = max(time(at), found.acts.get(user, datetime.min))
        for a, b, at in follows:
            found.follows[a, b] = time(at) if at else None
            found.ended.discard((a, b))
        for a, b in ended:
            found.follows.pop((a, b), None)
            found.ended.add((a, b))
        for a, b, at in interactions:
            found.interactions.add((a, b, time(at)))
    return found


def entry(changes: Changes) -> str | None:
    """The text for one write's changes, or None if it has none.

    A time in the future becomes now, or its event would stay the newest until then.
    """
    now = utc_now()
    follows = [(*pair, at) for pair, at in changes.follows.items()]
    parts = [*changes.accounts], changes.acts, follows, [*changes.ended], [*changes.interactions]
    if not any(parts):
        return None
    return json.dumps(
        parts, default=lambda at: min(at, now).isoformat(), ensure_ascii=False, separators=(",", ":")
    )


def after_load(transaction: Transaction, change: Change) -> None:
    """Call it in the transaction that writes the load's last marker."""
    if change.renews:
        transaction.run("change_log/clear")
    elif change.entry:
        transaction.log(change.entry(transaction))
