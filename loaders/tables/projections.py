"""The tables that one raw table fills: a file of posts can also give their authors."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.tables import TABLES, Table

from .mapping import ACCOUNT_LIST_NAMES, FOLLOWS, TWEETS, USERS, TableMapping, account_lists
from .mapping.names import match_columns, name_key, names_of, positions_of
from .raw_table import WEIGHT_AS_COUNT, Chunk
from .values import NO_VALUE
from .values.column import as_text, matches, replace
from .values.tags import LIST_START, SEPARATED_LIST, parse_list

_AUTHOR_COLUMNS = ("handle", "name", "bio", "location", "followers", "following", "posts", "private")
_SHOWN = ("name", "bio", "location", "url")
_PLURALS = (*ACCOUNT_LIST_NAMES, "members", "tags", "hashtags", "interests")
_SURELY_A_LIST = re.compile(r"""\[((?=.*[,'"])[^{]*|[\d\s]*)(?<!\.\.\.)\]|\w+\(.*\)""", re.DOTALL)
"""Not an id in brackets, nor a list that pandas cut short."""
_SPACED = r"^[a-z\d_@]+( [a-z\d_@]+)+$"


@dataclass(frozen=True)
class Projection:
    """The columns of a raw table that give rows of `table`, by position."""

    table: Table
    columns: Mapping[str, int]
    is_optional: bool = False
    """If so, an unreadable cell is left empty and does not make its row bad."""


def projections_of(
    mapping: TableMapping, header: Sequence[str], with_optional: bool, with_authors: bool
) -> list[Projection]:
    """The first projection is onto the mapped table itself."""
    lists = [name for name in account_lists(mapping.raw) if name in header and mapping.table is USERS]
    own = match_columns(mapping.table, ["" if name in lists else name for name in header], mapping.chosen)
    if mapping.table is USERS:
        private = mapping.attribute_positions(header)  # so that no page shows one, unless --column says so
        own = {c: at for c, at in own.items() if c not in _SHOWN or at not in private or c in mapping.chosen}
        own |= {} if (at := mapping.joined_position(header)) is None else {"created_at": at}
    projections = [Projection(mapping.table, own)]
    for name in lists if "id" in own else ():
        sides = ("followee", "follower") if name_key(name).startswith("followers") else FOLLOWS.required
        projections.append(
            Projection(FOLLOWS, dict(zip(sides, (own["id"], header.index(name)), strict=True)))
        )
    if WEIGHT_AS_COUNT in header and mapping.table.name in ("follows", "interactions"):
        count, (a, b) = header.index(WEIGHT_AS_COUNT), (own[side] for side in mapping.table.required)
        if mapping.table is not FOLLOWS:
            own["count"] = count
        elif with_optional:
            for user, target in [(a, b), (b, a)][: 1 + mapping.raw.undirected]:
                columns = {"user": user, "target": target, "count": count}
                projections.append(Projection(TABLES["interactions"], columns, is_optional=True))
    has_authors = mapping.table is TWEETS and with_optional and with_authors and "author" in own
    if has_authors and (profile := _author_columns(mapping, header)):
        projections.append(Projection(USERS, {"id": own["author"]} | profile, is_optional=True))
    return projections


def _author_columns(mapping: TableMapping, header: Sequence[str]) -> dict[str, int]:
    free, found = positions_of(header), {}
    for column in _AUTHOR_COLUMNS:
        prefixes = ("user", "author", "account", *[""] * (column == "handle"))
        names = [
            name_key(mapping.layout.author.get(column, "none")),
            *(s + n for s in prefixes for n in names_of("users", column)),
        ]
        if best := next((name for name in names if name in free), None):
            found[column] = free.pop(best)
    return found


def explode_lists(chunk: Chunk, at: int, other: int) -> Chunk:
    """Where the cells of column `at` hold lists, gives each item its own row. `other` is the other side."""
    cells, is_plural = chunk.columns[at], name_key(chunk.header[at]) in _PLURALS
    if name_key(chunk.header[at]) in ACCOUNT_LIST_NAMES and getattr(cells, "type", None) == pa.string():
        spaced = matches(cells, _SPACED)  # several accounts, unless the other side's ids have spaces too
        if pc.any(spaced).as_py() and not pc.any(matches(as_text(chunk.columns[other]), r"\S \S")).as_py():
            cells = pc.if_else(spaced, replace(cells, " ", ";"), cells)
    are_numbers = pc.all(pc.ascii_is_decimal(texts := as_text(cells))).as_py()  # quicker than the pattern
    if are_numbers or not pc.any(matches(texts, LIST_START + "|[,;|]" * is_plural)).as_py():
        return chunk
    values = cells if isinstance(cells, list) else cells.to_pylist()
    pairs = [(row, item) for row, cell in enumerate(values) for item in _items(cell, is_plural)]
    longer = chunk.take([row for row, _ in pairs])
    columns = list(longer.columns)
    columns[at] = [item for _, item in pairs]
    return Chunk(chunk.header, columns, longer.numbers)


def _items(cell: object, is_plural: bool) -> Sequence[object]:
    """A cell that is not a complete list stays one item, which the check of ids then accepts or refuses."""
    if isinstance(cell, str):
        text = cell.strip()
        if _SURELY_A_LIST.fullmatch(text):
            with suppress(ValueError):
                return [cell] if (items := parse_list(text)) is None else items
        if is_plural and re.fullmatch(r"\d+:\d+", text):  # R prints consecutive numbers as a range
            return [[cell]]
        if is_plural and text in NO_VALUE:
            return []
        if is_plural and SEPARATED_LIST.fullmatch(text):
            return re.split("[,;|] ?", text)
    if not isinstance(cell, list):
        return [cell]
    return [item.get("id", item.get("$oid", item)) if isinstance(item, dict) else item for item in cell]
