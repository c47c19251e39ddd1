"""Which column is which, by the names in names.toml."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files

from graphrec.store.consent import OPT_OUTS
from graphrec.tables import BOOKKEEPING, TABLES, Table

_NAMES = tomllib.loads((files(__package__) / "names.toml").read_text("utf-8"))
INPUT_TABLES = [table for name, table in TABLES.items() if name not in BOOKKEEPING]
"""The tables that a file of any name can hold."""
JOINED_NAMES = {kind: names.split() for kind, names in _NAMES["joined"].items()}
_ID_ENDINGS = ("idstr", "id", "str", "", "oid", "userid", "accountid", "user", "did")
HANDLE_ENDINGS = ("screenname", "username", "handle", "login")
GENERIC_ACCOUNT_NAME = re.compile("(user|account|)(idstr|id|str|screenname|username|name|handle|login|)")
_NEO4J_ROLE = re.compile(r".*:(id|start_id|end_id|type|label)(\(.*\))?(\{.*\})?")
_NEO4J_TYPE = re.compile(r":(string|int|long|float|double|boolean|(local)?(date|time)+)(\[\])?(\{.*\})?$")
_CYPHER_VARIABLE = re.compile(r"^[a-z]\d?\.(?=\w+$)")


@lru_cache(4096)
def name_key(name: str) -> str:
    """A column's name as it is compared: without case, punctuation, or what Neo4j's tools add."""
    name = name.strip().casefold()[:200]
    if role := _NEO4J_ROLE.fullmatch(name):
        name = "labels" if role[1] == "label" else role[1]
    name = _CYPHER_VARIABLE.sub("", _NEO4J_TYPE.sub("", name))
    return re.sub(r"[\W_]+", "", name.replace("user.name", "user.displayname"))


def needed_columns(table: Table) -> tuple[str, ...]:
    """A post's id can be made from its row."""
    return table.also_required if table.name == "tweets" else table.required


def named_columns(table: Table) -> list[str]:
    """Those that names alone can fill. Any table has a date, and no attribute is kept unasked."""
    return [c for c in table.columns if table.name != "users" or c not in ("created_at", "attributes")]


def id_columns(table: Table) -> set[str]:
    return {*table.required, *table.people, "key"} - {"tag", "text"}


@cache
def names_of(table: str, column: str, weak: bool = True) -> list[str]:
    """The name keys that can mean this column, best first. `weak` adds those that fit other tables too."""
    lists = (_NAMES[part].get(table, {}).get(column, "") for part in ("columns", "weak")[: 1 + weak])
    names = [name_key(column), *" ".join(lists).format_map(_NAMES["shared"]).split()]
    if table == "users" and column in ("followers", "following", "posts"):
        return [*names[1:], names[0]]  # beside friends_count, `following` is a flag
    if column not in id_columns(TABLES[table]):
        return names
    by_id = [name + ending for name in names for ending in _ID_ENDINGS]
    if column == "id" or column not in TABLES[table].people:
        return by_id
    by_handle = [name + ending for name in names for ending in (*HANDLE_ENDINGS, "name")]
    return by_id + by_handle + [*HANDLE_ENDINGS] * ("user" in names)


@cache
def known_names() -> set[str]:
    columns = ((table.name, column) for table in INPUT_TABLES for column in named_columns(table))
    return {name for table, column in columns for name in names_of(table, column)}


def positions_of(header: Sequence[str]) -> dict[str, int]:
    return {name_key(name): position for position, name in reversed(list(enumerate(header)))}


def positions_named(name: str, header: Sequence[str]) -> list[int]:
    """The columns with exactly this name, or else with its name key."""
    exact = [at for at, each in enumerate(header) if each == name]
    return exact or [at for at, each in enumerate(header) if name_key(each) == name_key(name) != ""]


def match_columns(
    table: Table, header: Sequence[str], chosen: Mapping[str, str], weak: bool = True
) -> dict[str, int]:
    """The position in `header` of each of the table's columns that it has."""
    free, found, columns = positions_of(header), {}, named_columns(table)
    for column, name in chosen.items():
        if name and column in {*columns} - {*OPT_OUTS} and (name in header or name_key(name) in free):
            found[column] = header.index(name) if name in header else free[name_key(name)]
    free = {name: at for name, at in free.items() if at not in found.values()}
    for column in columns:
        names = (name for name in names_of(table.name, column, weak) if name in free)
        if column not in found and chosen.get(column) != "" and (best := next(names, None)):
            found[column] = free.pop(best)
    if table.name == "users" and "handle" in found:
        found.setdefault("id", found["handle"])
    sides = [found[side] for side in ("follower", "followee") if side in found and side not in chosen]
    if len(sides) == 2 and all(GENERIC_ACCOUNT_NAME.fullmatch(name_key(header[side])) for side in sides):
        del found["followee"]  # `user` can be either side, but two of them have no direction
    return {column: found[column] for column in table.columns if column in found}


def conditions_in(flag: str, text: str, header: Sequence[str]) -> list[tuple[str, str]]:
    """The tests and name keys in `--column discoverable=not:shy,empty:moved_to`. They can only hide more."""
    if flag not in OPT_OUTS or name_key(text) in positions_of(header):
        return [("", name_key(text))] * (flag in OPT_OUTS)
    return [(test, name_key(name)) for test, name in re.findall(r" *(?:(not|filled|empty):)?([^,]+)", text)]


def named_table(titles: Sequence[str]) -> Table | None:
    """The table whose name is the whole name of the worksheet or file."""
    by_name = {name_key(name): table for name, table in TABLES.items()}
    return next(filter(None, (by_name.get(name_key(title.split(".")[0])) for title in titles)), None)


def hinted_tables(titles: Sequence[str]) -> list[Table]:
    """The tables that words in a name point to, as in `blocked_users (2).csv`."""
    stems = " ".join(re.sub(r"\.edges$", "", title) for title in titles)
    words = set(re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", stems).lower()))
    return [TABLES[name] for name, hints in _NAMES["files"].items() if words & set(hints.split())]
