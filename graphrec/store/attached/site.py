"""What a site calls the things that graphrec reads."""

import hashlib
import re
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from graphrec.rules import NO_RULES, Rules
from graphrec.tables import FLAG, TABLES, TEXT, TIES, TIME

_PLAIN_NAME = re.compile(r"[A-Za-z]\w*", re.ASCII)
LABELS = ("User", "Tweet", "Tag", "List")
EXCLUSIONS = tuple(TABLES[name].type for name in TIES if name != "follows")
ENDS = {
    **dict.fromkeys(("FOLLOWS", *EXCLUSIONS, "INTERACTED"), (("User", "User"),)),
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
    "User": ("users", tuple(column for column in TABLES["users"].columns if column != "attributes")),
    "Tweet": ("tweets", ("id", "text", "created_at", "language")),
    "List": ("lists", ("id", "name", "description")),
    "FOLLOWS": ("follows", ("since",)),
    "TAGGED": ("user_tags", ("weight",)),
    "INTERACTED": ("interactions", ("kind", "at", "count")),
}
PROPERTIES = {
    **{f"{of}.{c}": TABLES[table].columns[c] for of, (table, columns) in _COLUMNS.items() for c in columns},
    **{f"{of}.at": TIME for of in EXCLUSIONS},
    "Tag.name": TEXT,
}
FLAGS = tuple(name for name, kind in PROPERTIES.items() if kind == FLAG)
SKIPS = tuple(f"{of}.skip" for of in (*LABELS, *ENDS) if of not in ("User", "INTERACTED"))
"""Flags for what is stored and does not count, such as a pending follow or a private post."""
TAG_LISTS = ("User.tags", "Tweet.tags", "List.tags")
ATTRIBUTES = "User.attributes"
NAMES = (*LABELS, *ENDS, *PROPERTIES, *SKIPS, *TAG_LISTS, ATTRIBUTES)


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
    """One way in which a site sets a flag: a property that is true or has one of some values, or Cypher."""

    property: str = ""
    values: tuple[str, ...] = ()
    cypher: str = ""
    is_negated: bool = False


@dataclass(frozen=True)
class Route:
    """A path from `this` to `that`, which stands for one of graphrec's relationships."""

    parts: tuple[str, ...]
    """Its pattern, divided at the commas."""
    where: str
    labels: dict[str, str]
    """Of each node's variable, in order."""
    properties: dict[str, str]
    """Cypher for an interaction's `kind`, `at` and `count`."""
    name: str = ""
    """Its key in the file, if it comes from there."""

    @property
    def pattern(self) -> str:
        return ", ".join(self.parts)

    @property
    def is_one_step(self) -> bool:
        return len(self.labels) == 2 and len(self.parts) == 1

    @property
    def text(self) -> str:
        return f"{self.pattern} WHERE {self.where}" if self.where else self.pattern


class Item(NamedTuple):
    """Something to account for: a type between two labels, or the `.property` or `:Label` of an owner."""

    owner: str
    key: str = ""
    start: str = ""
    end: str = ""

    def __str__(self) -> str:
        return self.owner + self.key if self.key else f"(:{self.start})-[:{self.owner}]->(:{self.end})"


@dataclass(frozen=True)
class Site:
    """A mapping file, parsed. Each dictionary is keyed by graphrec's name, and omits what the site lacks."""

    labels: dict[str, str]
    links: dict[str, tuple[MappedType, ...]]
    properties: dict[str, str]
    flags: dict[str, tuple[Condition, ...]]
    routes: dict[str, tuple[Route, ...]]
    tag_lists: dict[str, tuple[str, ...]]
    attributes: dict[str, str]
    """For each of a user's attributes, Cypher about `this`."""
    own: dict[str, str]
    """The relationship types that graphrec may write."""
    stated: frozenset[str] = field(repr=False)
    may_be_empty: frozenset[str] = field(repr=False)
    ignored: frozenset[str] = field(repr=False)
    file: Path = field(repr=False)
    rules: Rules = field(default=NO_RULES, repr=False)
    """As the file had them when it was read. `Store.rules` has those in force."""
    uri: str | None = field(default=None, repr=False)
    username: str | None = field(default=None, repr=False)
    database: str | None = field(default=None, repr=False)
    checked: str | None = field(default=None, repr=False)
    """The digest that the mapping had when `attach` found all of it in the graph."""
    has_id_index: bool = field(default=True, repr=False)
    has_float_ids: bool = field(default=False, repr=False)
    """JavaScript's driver stores every number as a float."""
    uncast: frozenset[tuple[str, object]] = field(default=frozenset(), repr=False)
    """The properties that are read as they are stored, each with the type that it is read as."""

    @property
    def named_routes(self) -> list[Route]:
        return [route for listed in self.routes.values() for route in listed if route.name]

    def theirs(self, name: str) -> list[str]:
        """The label or the types for one of graphrec's."""
        return [self.labels[name]] if name in self.labels else [e.type for e in self.links.get(name, ())]

    def digest(self) -> str:
        """A hash of the fields that decide the content of an index."""
        return hashlib.sha256(repr(self).encode()).hexdigest()[:16]


def escaped(name: str) -> str:
    """Cypher reads a backslash as an escape even here, so `is_usable` refuses names with one."""
    return name if _PLAIN_NAME.fullmatch(name) else "`" + name.replace("`", "``") + "`"


def literal(text: str) -> str:
    return "'" + text.replace("'", "\\'") + "'"


def is_usable(name: object) -> bool:
    return isinstance(name, str) and name.isprintable() and bool(name.strip()) and "\\" not in name
