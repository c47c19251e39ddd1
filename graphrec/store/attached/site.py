"""What a site calls the things that graphrec reads."""

import hashlib
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from graphrec.tables import FLAG, LASTING, TABLES, TEXT, TIME

LABELS = ("User", "Tweet", "Tag", "List")
_EXCLUSIONS = tuple(TABLES[name].type for name in (*LASTING, "unfollows"))
ENDS = {
    **dict.fromkeys(("FOLLOWS", *_EXCLUSIONS, "INTERACTED"), (("User", "User"),)),
    "POSTS": (("User", "Tweet"),),
    "TAGS": (("Tweet", "Tag"),),
    "TAGGED": (("User", "Tag"), ("List", "Tag")),
    "MEMBER_OF": (("User", "List"),),
    "OWNS": (("User", "List"),),
}
"""The relationship types that can be mapped, each with the labels that it runs between."""
WRITABLE = {"DISMISSED": "dismissals", "SHOWN": "impressions", "SUGGESTED": "suggested"}
"""The relationship types that a file can let graphrec write, with their tables."""
_COLUMNS = {
    "User": ("users", TABLES["users"].columns),
    "Tweet": ("tweets", ("id", "text", "created_at", "language")),
    "List": ("lists", ("id", "name", "description")),
    "FOLLOWS": ("follows", ("since",)),
    "TAGGED": ("user_tags", ("weight",)),
    "INTERACTED": ("interactions", ("kind", "at", "count")),
}
PROPERTIES = {
    **{f"{of}.{c}": TABLES[table].columns[c] for of, (table, columns) in _COLUMNS.items() for c in columns},
    **{f"{of}.at": TIME for of in _EXCLUSIONS},
    "Tag.name": TEXT,
}
FLAGS = tuple(name for name, kind in PROPERTIES.items() if kind == FLAG)
SKIPS = tuple(f"{of}.skip" for of in ("FOLLOWS", "BLOCKS", "MEMBER_OF", "Tweet", "List"))
"""Flags for what is stored and does not count, such as a pending follow or a private post."""


class Direction(Enum):
    FORWARD = "-{}->"
    BACKWARD = "<-{}-"
    BOTH = "-{}-"

    @property
    def opposite(self) -> "Direction":
        return {Direction.FORWARD: Direction.BACKWARD, Direction.BACKWARD: Direction.FORWARD}.get(self, self)


@dataclass(frozen=True)
class MappedType:
    type: str
    direction: Direction = Direction.FORWARD


@dataclass(frozen=True)
class Condition:
    """One way in which a site sets a flag: a property that is true or has one of some values, or a label."""

    name: str
    values: tuple[str, ...] = ()
    is_label: bool = False
    is_negated: bool = False


PathProperty = tuple[int, str]
"""A property on a route: of which part, counting nodes and relationships from 0, and its name."""


@dataclass(frozen=True)
class InteractionPath:
    """A path from one user to another that stands for an interaction."""

    links: tuple[MappedType, ...]
    between: tuple[str, ...]
    """The labels of the nodes on the way."""
    kind: str | PathProperty | None
    at: PathProperty | None = None
    count: PathProperty | None = None


@dataclass(frozen=True)
class Site:
    """A mapping file, parsed. Each dictionary is keyed by graphrec's name, and omits what the site lacks."""

    labels: dict[str, str]
    links: dict[str, tuple[MappedType, ...]]
    properties: dict[str, str]
    flags: dict[str, tuple[Condition, ...]]
    routes: tuple[InteractionPath, ...]
    own: dict[str, str]
    """The relationship types that graphrec may write."""
    stated: frozenset[str] = field(repr=False)
    """The names that the file gives, and that must therefore match something."""
    file: Path = field(repr=False)
    uri: str | None = field(default=None, repr=False)
    username: str | None = field(default=None, repr=False)
    database: str | None = field(default=None, repr=False)
    has_id_index: bool = field(default=True, repr=False)
    has_float_ids: bool = field(default=False, repr=False)
    """JavaScript's driver stores every number as a float."""

    def digest(self) -> str:
        """A hash of the fields that decide the content of an index."""
        return hashlib.sha256(repr(self).encode()).hexdigest()


def escaped(name: str) -> str:
    """Cypher reads a backslash as an escape even here, so `is_usable` refuses names with one."""
    return "`" + name.replace("`", "``") + "`"


def literal(text: str) -> str:
    return "'" + text.replace("'", "\\'") + "'"


def is_usable(name: object) -> bool:
    return isinstance(name, str) and name.isprintable() and bool(name.strip()) and "\\" not in name
