"""Every table of a Neo4j store as of one moment, though Neo4j has no snapshots."""

from datetime import datetime, timedelta

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.errors import StoreError
from graphrec.progress import Advance
from graphrec.store.base import Reader, Store
from graphrec.store.consent import has_any
from graphrec.store.derived_links import TWEET_TEXTS
from graphrec.tables import PRIVACY_FLAGS, RECORDABLE, TABLES, TEXT, utc_now

_CLOCK_SKEW = timedelta(minutes=10)


def read_consistently(store: Store, advance: Advance) -> dict[str, pa.Table]:
    """Direct writes go on meanwhile. They wait only while the rows that they touched are read again."""
    before, began = store.stored(), utc_now() - _CLOCK_SKEW
    known = store.ids("users")  # a new account is not found by `recorded_since`
    tables = {}
    for name in TABLES:
        tables[name] = store.rows(name)
        advance(1)
    after = store.stored()
    if after.recorded != before.recorded:
        tables, after = store.record(
            lambda held: (tables | _read_again(held, tables, known, before.recorded, began), held.marker)
        )
    if before.unfinished or after.unfinished or after.revision != before.revision:
        raise StoreError(f"A load into {store.name} is running. Export when it ends.")
    return tables


def _read_again(
    store: Reader, tables: dict[str, pa.Table], known: pa.Array, recorded: int, began: datetime
) -> dict[str, pa.Table]:
    numbered = store.read("marker/recorded_since", {"id": TEXT}, recorded=recorded)["id"]
    new = _without(store.ids("users"), known)
    touched = pc.unique(pa.chunked_array([*numbered.chunks, new], TEXT))
    again = {"departed": store.rows("departed")}
    events = store.read("event_ids/since", TABLES["event_ids"].columns, since=began)
    unread = events.filter(
        pc.invert(pc.is_in(events["event"], tables["event_ids"]["event"].combine_chunks()))
    )
    again["event_ids"] = pa.concat_tables([tables["event_ids"], unread])
    for name in ("users", "history", *RECORDABLE):
        same = pc.invert(pc.is_in(tables[name][TABLES[name].key[0]], touched))
        again[name] = pa.concat_tables([tables[name].filter(same), store.rows(name, touched)])
    if any(len(_without(_barred(again["users"], f), _barred(tables["users"], f))) for f in PRIVACY_FLAGS):
        again["suggested"] = store.rows("suggested")  # an opt-out reaches into other users' rows
    posted = store.read_by_id("tables/tweets_of", TWEET_TEXTS, touched)  # it can also delete all their posts
    silenced = _without(touched, pc.unique(posted["author"]))
    again["tweets"] = tables["tweets"].filter(~pc.field("author").isin(silenced))
    return again


def _barred(users: pa.Table, flag: str) -> pa.Array:
    return users["id"].filter(has_any(users, [flag])).combine_chunks()


def _without(ids: pa.Array, others: pa.Array) -> pa.Array:
    return ids.filter(pc.invert(pc.is_in(ids, others)))
