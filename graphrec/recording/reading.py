"""Reads, in one statement, the stored rows that some events concern."""

from typing import Any

import pyarrow as pa

from graphrec.options import IMPRESSION_DAYS
from graphrec.recording.events import WATCHING, Event
from graphrec.recording.expiry import midnight
from graphrec.recording.impressions import SAME_VISIT, Place
from graphrec.recording.outcomes import CREDIT
from graphrec.recording.unit_of_work import Interaction, StoredRows, UnitOfWork
from graphrec.store.accounts import AccountChanges
from graphrec.store.base import Transaction
from graphrec.store.history import HistoryEntry
from graphrec.store.ties import Tie
from graphrec.tables import MAX_COUNT, TEXT
from graphrec.text.ids import digests

_TABLES = {
    "FOLLOWS": "follows",
    "REQUESTED": "requests",
    "UNFOLLOWED": "unfollows",
    "BLOCKS": "blocks",
    "MUTES": "mutes",
    "DISMISSED": "dismissals",
}


def ledger_for(transaction: Transaction, events: list[Event]) -> UnitOfWork:
    people = {person for event in events for person in (event.user, event.other)}
    hashes = {digest: person for person in people for digest in digests(person)}
    stored = StoredRows()
    for kind, a, b, at, text, number, flag, detail, since, loaded in _concerned(transaction, events, hashes):
        match kind:
            case "absent":
                stored.absent.add(a)
            case "forgotten":
                stored.forgotten.add(hashes[a])
            case "event":
                stored.event_ids.add(a)
            case "HISTORY":
                stored.history.add(HistoryEntry(a, b, detail, at, flag, loaded, text, since, number))
            case "SHOWN":
                stored.impressions.setdefault((a, b), {})[Place(at, number, text)] = flag
            case "INTERACTED":  # format 2 kept a row for each call
                count, key = stored.interactions.get(which := Interaction(a, b, detail, at), (0, None))
                stored.interactions[which] = min(count + (number or 1), MAX_COUNT), text or key
            case "SUGGESTED":
                stored.suggested.append({"user": a, "suggestion": text, "via": [b] * (b != text)})
            case _:
                stored.ties[_TABLES[kind], a, b] = Tie(at, text)

    def fetch(table: str, ids: list[str]) -> list[dict[str, Any]]:
        return list(transaction.rows(table, pa.array(dict.fromkeys(ids).keys(), TEXT)).to_pylist())

    edited = {event.user for event in events if event.type == "user"}
    return UnitOfWork(
        stored, AccountChanges(transaction, stored.absent | edited), transaction.marker.syncs, fetch
    )


def _concerned(transaction: Transaction, events: list[Event], hashes: dict[str, str]) -> list[Any]:
    oldest = midnight(IMPRESSION_DAYS)
    tied = {(event.user, event.other) for event in events if event.type not in (*WATCHING, "user")}
    tied |= {(event.other, event.user) for event in events if event.type == "block"}
    # What has no date yet can be no repeat, and nothing can have overtaken it.
    watched = [e for e in events if e.at >= oldest and (e.type == "click" or (e.type == "shown" and e.dated))]
    seen = {(event.user, event.other) for event in watched}
    talked = {(e.user, e.other, e.at) for e in events if e.type == "interaction" and e.dated}
    since = min(event.at for event in watched) - CREDIT - SAME_VISIT if watched else oldest
    lists: dict[str, list[Any]] = {
        "people": list(set(hashes.values())),
        "hashes": list(hashes),
        "ids": [event.id for event in events if event.id],
        "seen_users": [user for user, _ in seen],
        "seen_others": [other for _, other in seen],
    }
    if transaction.engine == "neo4j":
        lists["tied_users"], lists["tied_others"] = [user for user, _ in tied], [other for _, other in tied]
        lists["interactions"] = [[user, other, f"{at.isoformat()}Z"] for user, other, at in talked]
        return transaction.query("neo4j/events/concerned", lists=lists, since=since)
    lists["tied"] = list({person for pair in (*tied, *talked) for person in pair[:2]})
    padded = {name: names or [""] for name, names in lists.items()}  # it takes no empty list; no id is empty
    times = list({at for _, _, at in talked}) or [since]
    return transaction.query("embedded/events/concerned", **padded, times=times, since=since)
