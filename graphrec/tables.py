"""The plain tables: what every loader yields and `export` writes."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

import pyarrow as pa

TEXT = pa.string()
COUNT = pa.int64()
NUMBER = pa.float64()
FLAG = pa.bool_()
TIME = pa.timestamp("us")  # UTC
TEXTS = pa.list_(TEXT)

MAX_ID_LENGTH = 512
PRIVATE_LIST = "private:"  # starts the id of a list whose words are for its owner's eyes only
MAX_WEIGHT = 1e12


@dataclass(frozen=True)
class Table:
    name: str
    key: tuple[str, ...]
    columns: dict[str, pa.DataType]
    people: tuple[str, ...] = ()
    """Columns that hold a user's id."""
    also_required: tuple[str, ...] = ()

    @property
    def required(self) -> tuple[str, ...]:
        return self.key + self.also_required

    @property
    def values(self) -> tuple[str, ...]:
        return tuple(column for column in self.columns if column not in self.key)

    @property
    def schema(self) -> pa.Schema:
        return pa.schema(self.columns)


def _between_users(name: str) -> Table:
    return Table(name, ("user", "target"), {"user": TEXT, "target": TEXT, "at": TIME}, ("user", "target"))


_ALL = (
    Table(
        "users",
        ("id",),
        dict.fromkeys(("id", "handle", "name", "bio", "location", "language"), TEXT)
        | dict.fromkeys(("followers", "following", "posts"), COUNT)
        | {"last_active": TIME, "url": TEXT}
        | dict.fromkeys(
            ("bot", "discoverable", "suspended", "private", "hides_follows", "follows_complete"), FLAG
        ),
        people=("id",),
    ),
    Table(
        "follows",
        ("follower", "followee"),
        {"follower": TEXT, "followee": TEXT, "since": TIME, "key": TEXT},
        people=("follower", "followee"),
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
    *map(_between_users, ("blocks", "mutes", "dismissals", "unfollows")),
    Table(
        "suggested",
        ("user", "suggestion"),
        {"user": TEXT, "suggestion": TEXT, "rank": COUNT, "score": NUMBER, "reason": TEXT, "via": TEXTS},
        people=("user", "suggestion"),
    ),
    Table("forgotten", ("hash",), {"hash": TEXT}),
)
TABLES = {table.name: table for table in _ALL}


@dataclass(frozen=True)
class Rows:
    """Rows to merge into a table: its required columns and any others, typed as in `TABLES`.

    A null is "not known". The store normalises tags, drops self-follows and merges duplicates.
    """

    table: str
    data: pa.Table = field(repr=False)


@dataclass(frozen=True)
class Removal:
    """Deletes the rows, stored or yielded earlier, that match `data` in all of its columns.

    Rows yielded later stay, so a removal by `follower` and then that user's follows replaces
    their list. `data` needs the table's first key column; for a follow, `follower` and `key` will do.
    A stored follow that ends this way is kept as an unfollow. A user goes with all they own.
    """

    table: str
    data: pa.Table = field(repr=False)


Batch = Rows | Removal


def as_arrow(table: str, **columns: list[object]) -> pa.Table:
    """Python values as typed columns of a table."""
    types = TABLES[table].columns
    return pa.table({name: pa.array(values, types[name]) for name, values in columns.items()})


def utc_now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
