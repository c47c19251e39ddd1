"""The plain tables: what every loader yields and `export` writes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa

TEXT = pa.string()
COUNT = pa.int64()
NUMBER = pa.float64()
FLAG = pa.bool_()
TIME = pa.timestamp("us")  # UTC
TEXTS = pa.list_(TEXT)

Row = dict[str, Any]

UNIX_EPOCH = datetime(1970, 1, 1)
MAX_ID_LENGTH = 512
PRIVATE_LIST = "private:"  # starts the id of a list whose words are for its owner's eyes only
MAX_WEIGHT = 1e12
MAX_COUNT = 2**53  # interactions add up to this at most
AS_OF_FILE = "_as_of"  # the file of an export that says when it was made
RULES_FILE = "_rules.toml"  # that with the site's rules, if it has any
UNCONFIRMED = "unconfirmed"  # the `key` of a follow that was made on the page, and that no load has brought
PRIVACY_FLAGS = {"discoverable": False, "private": True, "suspended": True, "hides_follows": True}
"""The flags that keep an account out of suggestions or their reasons, each with the value that does."""


@dataclass(frozen=True)
class Table:
    name: str
    key: tuple[str, ...]
    columns: dict[str, pa.DataType]
    people: tuple[str, ...] = ()
    """Columns that hold a user's id."""
    also_required: tuple[str, ...] = ()
    told_apart_by: tuple[str, ...] = ()
    """Where a key has many rows, the columns in which they differ. These may be empty."""
    type: str = ""
    """The relationship type, if each row is a relationship between the two users of its key."""
    event: str = ""
    """The event that adds a row, if the table is one of `TIES`. With `un` in front, it ends the row."""
    outlives_account: bool = False
    """Whether its rows stay when a sync removes one of their accounts."""

    @property
    def identity(self) -> tuple[str, ...]:
        return self.key + self.told_apart_by

    @property
    def required(self) -> tuple[str, ...]:
        return self.key + self.also_required

    @property
    def values(self) -> tuple[str, ...]:
        return tuple(column for column in self.columns if column not in self.identity)

    @property
    def properties(self) -> tuple[str, ...]:
        return tuple(column for column in self.columns if column not in self.key)

    @property
    def schema(self) -> pa.Schema:
        return pa.schema(self.columns)


def _between_users(name: str, type: str, properties: dict[str, pa.DataType], **more: Any) -> Table:
    pair = ("user", "target")
    return Table(name, pair, dict.fromkeys(pair, TEXT) | properties, pair, type=type, **more)


def _exclusion(name: str, type: str, event: str) -> Table:
    """A user's decision that an account is not to be suggested to them."""
    return _between_users(name, type, {"at": TIME}, event=event, outlives_account=True)


_ALL = (
    Table(
        "users",
        ("id",),
        dict.fromkeys(("id", "handle", "name", "bio", "location", "language"), TEXT)
        | dict.fromkeys(("followers", "following", "posts"), COUNT)
        | {"last_active": TIME, "url": TEXT}
        | dict.fromkeys(("bot", "discoverable", "suspended", "private", "hides_follows"), FLAG)
        | dict.fromkeys(("follows_complete", "featured", "indexable"), FLAG)
        | {"created_at": TIME, "attributes": TEXT},  # see `attributes.py`
        people=("id",),
    ),
    Table(
        "follows",
        ("follower", "followee"),
        {"follower": TEXT, "followee": TEXT, "since": TIME, "key": TEXT},
        people=("follower", "followee"),
        type="FOLLOWS",
        event="follow",
    ),
    Table(
        "tweets",
        ("id",),
        {"id": TEXT, "author": TEXT, "text": TEXT, "created_at": TIME, "language": TEXT, "tags": TEXTS},
        people=("author",),
        also_required=("author", "text"),
    ),
    Table("user_tags", ("user", "tag"), {"user": TEXT, "tag": TEXT, "weight": NUMBER}, people=("user",)),
    Table(
        "lists",
        ("id",),
        {"id": TEXT, "name": TEXT, "description": TEXT, "owner": TEXT, "tags": TEXTS},
        people=("owner",),
    ),
    Table("list_members", ("list", "user"), {"list": TEXT, "user": TEXT}, people=("user",)),
    _exclusion("blocks", "BLOCKS", event="block"),
    _exclusion("mutes", "MUTES", event="mute"),
    _exclusion("dismissals", "DISMISSED", event="dismiss"),
    _between_users("unfollows", "UNFOLLOWED", {"at": TIME}),
    _between_users("requests", "REQUESTED", {"at": TIME}, event="request"),
    _between_users(
        "interactions",
        "INTERACTED",
        {"kind": TEXT, "at": TIME, "count": COUNT, "key": TEXT},
        told_apart_by=("kind", "at"),
    ),
    _between_users(
        "impressions",
        "SHOWN",
        {"at": TIME, "position": COUNT, "label": TEXT, "clicked": FLAG},
        told_apart_by=("at", "position", "label"),
    ),
    Table(
        "suggested",
        ("user", "suggestion"),
        {"user": TEXT, "suggestion": TEXT, "rank": COUNT, "score": NUMBER, "reason": TEXT}
        | {"via": TEXTS, "evidence": TEXT},
        people=("user", "suggestion"),
        type="SUGGESTED",
    ),
    Table("forgotten", ("hash",), {"hash": TEXT}),
    # Accounts that a sync removed. Their blocks, mutes, dismissals and opt-outs wait for their return.
    Table("departed", ("id",), {"id": TEXT}, people=("id",)),
    # A service's own records, so that a later event can undo one by its key.
    _between_users(
        "records",
        "RECORDED",
        {"key": TEXT, "kind": TEXT, "subject": TEXT, "at": TIME},
        told_apart_by=("key",),
    ),
    # Digests of the ids of recent events, which make a retry harmless.
    Table("event_ids", ("event",), {"event": TEXT, "at": TIME}),
    # What events said and when, so that nothing older overrules them. See `store/history.py`.
    _between_users(
        "history",
        "HISTORY",
        {
            "kind": TEXT,
            "at": TIME,
            "holds": FLAG,
            "loaded": FLAG,
            "key": TEXT,
            "since": TIME,
            "number": COUNT,
        },
        told_apart_by=("kind", "at", "holds", "loaded", "key"),
    ),
)
TABLES = {table.name: table for table in _ALL}
RELATIONSHIPS = {table.name: table for table in _ALL if table.type}
BOOKKEEPING = ("departed", "records", "event_ids", "history")
"""Tables that graphrec fills for itself. Only an export has a file of one."""
LASTING = tuple(table.name for table in _ALL if table.outlives_account)
"""Tables whose rows outlive an account that a sync removes."""
TIES = (*LASTING, "follows", "requests", "unfollows")
"""Tables with at most one row from a user to another. A tie comes before those that it can end."""
TIE_EVENTS = {table.event: table.name for table in _ALL if table.event}
"""The table of each event that begins a tie."""
CASCADING = tuple(name for name in RELATIONSHIPS if name not in (*LASTING, "history"))
"""The relationships that go with a removed account."""
RECORDABLE = (*TIES, "interactions", "impressions", "suggested")
"""The rows between users that a direct write can change."""


@dataclass(frozen=True)
class Rows:
    """Rows to merge into a table: its required columns and any others, typed as in `TABLES`.

    A null is "not known". The store normalises ids and tags, drops self-follows and merges duplicates.
    """

    table: str
    data: pa.Table = field(repr=False)
    presumed: bool = False
    """Such rows only fill what is still unknown of those that the load names otherwise."""
    has_all_attributes: bool = False
    """Whether a sync of these users also clears the attributes that no cell names. True of an export."""


@dataclass(frozen=True)
class Removal:
    """Deletes the rows, stored or yielded earlier, that match `data` in all of its columns.

    Rows yielded later stay, so a removal by `follower` and then that user's follows replaces
    their list. `data` needs the table's first key column; for a follow, `follower` and `key` will do,
    and for tweets `author`. A user goes with all they own.
    """

    table: str
    data: pa.Table = field(repr=False)
    unfollows: bool = True
    """Whether a stored follow that ends is kept as an unfollow. A column `when` in `data` dates that."""


Batch = Rows | Removal


def as_arrow(table: str, **columns: Sequence[object]) -> pa.Table:
    """Python values as typed columns of a table."""
    types = TABLES[table].columns | {"when": TIME}
    return pa.table({name: pa.array(values, types[name]) for name, values in columns.items()})


def utc_now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def naive_utc(when: datetime) -> datetime:
    """As the tables hold times. One without a zone is taken to be in UTC already."""
    return when.astimezone(UTC).replace(tzinfo=None) if when.tzinfo else when
