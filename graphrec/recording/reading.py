"""Reads, in one statement, the stored rows that some events concern."""

from typing import Any

import pyarrow as pa

from graphrec.options import ATTRIBUTION_WINDOW, IMPRESSION_DAYS
from graphrec.recording.events import ENGAGEMENT, Event
from graphrec.recording.expiry import midnight
from graphrec.recording.impressions import SAME_VISIT, Placement
from graphrec.recording.unit_of_work import Interaction, StoredRows, UnitOfWork
from graphrec.store.accounts import AccountChanges
from graphrec.store.base import EventKeys, Transaction
from graphrec.store.history import HistoryEntry
from graphrec.store.ties import Tie
from graphrec.tables import MAX_COUNT, TABLES, TEXT, TIES
from graphrec.text.ids import digests

_TIES = {TABLES[name].type: name for name in TIES}


def unit_of_work(transaction: Transaction, events: list[Event]) -> UnitOfWork:
    people = {person for event in events for person in (event.user, event.other)}
    hashes = {digest: person for person in people for digest in digests(person)}
    stored = StoredRows()
    for kind, a, b, at, text, number, flag, *more in transaction.concerned(_keys(events, hashes)):
        match kind:
            case "absent":
                stored.absent.add(a)
            case "forgotten":
                stored.forgotten.add(hashes[a])
            case "event":
                stored.event_ids.add(a)
            case "HISTORY":
                detail, since, loaded = more
                stored.history.add(HistoryEntry(a, b, detail, at, flag, loaded, text, since, number))
            case "SHOWN":
                stored.impressions.setdefault((a, b), {})[Placement(at, number, text)] = flag
            case "INTERACTED":  # format 2 kept a row for each call
                count, key = stored.interactions.get(which := Interaction(a, b, more[0], at), (0, None))
                stored.interactions[which] = min(count + (number or 1), MAX_COUNT), text or key
            case "SUGGESTED":
                stored.suggested.append({"user": a, "suggestion": text, "via": [b] * (b != text)})
            case _:
                stored.ties[_TIES[kind], a, b] = Tie(at, text)

    def fetch(table: str, ids: list[str]) -> list[dict[str, Any]]:
        return list(transaction.rows(table, pa.array(dict.fromkeys(ids).keys(), TEXT)).to_pylist())

    edited = {event.user for event in events if event.type == "user"}
    retagged = {event.user for event in events if event.values.get("tags") is not None}
    accounts = AccountChanges(transaction, stored.absent | edited, retagged)
    return UnitOfWork(stored, accounts, transaction.marker.syncs, fetch)


def _keys(events: list[Event], hashes: dict[str, str]) -> EventKeys:
    oldest = midnight(IMPRESSION_DAYS)
    tied = {(event.user, event.other) for event in events if event.type not in (*ENGAGEMENT, "user")}
    tied |= {(event.other, event.user) for event in events if event.type == "block"}
    # An impression or interaction without a date is no repeat, and nothing stored is newer.
    views = [e for e in events if e.at >= oldest and (e.type == "click" or (e.type == "shown" and e.dated))]
    return EventKeys(
        accounts=list(set(hashes.values())),
        hashes=list(hashes),
        event_ids=[event.id for event in events if event.id],
        tied=tied,
        seen={(event.user, event.other) for event in views},
        since=min(event.at for event in views) - ATTRIBUTION_WINDOW - SAME_VISIT if views else oldest,
        interactions={(e.user, e.other, e.at) for e in events if e.type == "interaction" and e.dated},
    )
