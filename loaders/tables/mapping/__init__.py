"""Decides which of graphrec's tables a raw table holds, and in which columns. If in doubt, it refuses."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from graphrec.errors import InputError
from graphrec.reading import ReadOptions
from graphrec.tables import BOOKKEEPING, TABLES, Table

from ...decoding import show
from ..raw_table import RawTable
from .layouts import Layout, layout_of
from .names import (
    GENERIC_ACCOUNT_NAME,
    hinted_tables,
    match_columns,
    name_key,
    named_table,
    names_of,
    positions_of,
    show_names,
)
from .proposals import ambiguity_error

FOLLOWS, USERS, TWEETS = (TABLES[name] for name in ("follows", "users", "tweets"))
INPUT_TABLES = [table for name, table in TABLES.items() if name not in BOOKKEEPING]
"""The tables that a file of any name can hold."""
_POST_COLUMNS = {
    *("text", "tweet", "fulltext", "rawcontent", "content", "tweettext", "conversationid"),
    *("author", "authorid", "retweetcount", "retweetscount", "replycount", "isretweet"),
}
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|no|nr|number|pk|key|uuid|guid))$|[a-z]I[dD]$")
_NUMBER = re.compile(r"[\d.,' ]*")
_TIME = re.compile(r"\d[-\d/:. TZ+]{7,}")
ACCOUNT_LIST_NAMES = ("following", "follows", "friends", "followees", "followings", "followers")
SEPARATED_LIST = re.compile(r"(?!\d{1,3}(,\d{3})+$|\d,\d+E\+)[\w@#.:-]++([,;|] ?[\w@#.:-]++)++")

ColumnPositions = Mapping[str, int]
_Objection = tuple[str, Table, ColumnPositions]
"""The cause of a refusal, and the table and columns to propose."""


@dataclass(frozen=True)
class TableMapping:
    raw: RawTable
    table: Table
    layout: Layout
    chosen: Mapping[str, str]
    """graphrec's column name to the file's, where `--column` or the layout says so."""
    is_named: bool
    """Whether the user or the file's name says which table it is."""

    @property
    def by_handle(self) -> bool:
        found = match_columns(self.table, self.raw.header, self.chosen)
        return self.table is USERS and found["id"] == found.get("handle")

    @cached_property
    def is_export(self) -> bool:
        """Whether `graphrec export` wrote the file. Its values are then kept exactly."""
        path, header = Path(self.raw.path or "-"), list(self.raw.header)
        is_own = header == list(self.table.columns)[: len(header)] and not self.raw.hand_editable
        return is_own and (path.parent / f"forgotten{''.join(path.suffixes)}").is_file()


def mapping_of(raw: RawTable, options: ReadOptions) -> TableMapping:
    """Unless exactly one mapping fits, raises an error that proposes the likeliest."""
    layout, header = layout_of(raw), raw.header
    given = raw.table or TABLES.get(options.table or "")
    named = given or named_table(raw.titles)
    from_options = {
        ours: name for ours, name in options.columns.items() if name_key(name) in positions_of(header)
    }
    if layout.refusal and not (given or from_options):
        raise InputError(
            f"{raw.name} {layout.refusal}. Or say what to take from it with --table and --column."
        )
    chosen = layout.chosen | from_options
    if not raw.has_header and not from_options:
        return _by_position(raw, options, layout, named)
    if not raw.has_header:
        named = named or _table_without_header(raw, options, chosen)
    table = named or TABLES.get(layout.table or "") or _table_by_header(raw, options, chosen)
    found = match_columns(table, header, chosen)
    if missing := [column for column in table.required if column not in found]:
        cause = f"{table.name} needs {' and '.join(missing)}, but the columns are {show_names(header)}"
        raise ambiguity_error(raw, options, cause, table, found)
    _refuse_duplicate_names(raw, found, chosen)
    if raw.sample and (objection := _objection(raw, table, found, chosen, bool(given))):
        raise ambiguity_error(raw, options, *objection)
    return TableMapping(raw, table, layout, chosen, bool(named))


def _table_without_header(raw: RawTable, options: ReadOptions, chosen: Mapping[str, str]) -> Table:
    """The table that has the chosen columns and that the file's name hints at; by default follows."""
    able = [table for table in INPUT_TABLES if set(chosen) <= set(table.columns)]
    hinted = [table for table in hinted_tables(raw.titles) if table in able]
    hinted = [table for table in hinted if len(table.required) == 2] or hinted * (FOLLOWS not in able)
    likely = hinted or [FOLLOWS] * (FOLLOWS in able) or able
    if len(likely) != 1 or len(raw.header) == 1:
        raise InputError(
            f"{raw.name}: there is no header, and the file's name does not say what it holds. "
            "Name the table with --table, or for a list of Twitter ids give --owner and --relation."
        )
    return likely[0]


def _by_position(raw: RawTable, options: ReadOptions, layout: Layout, named: Table | None) -> TableMapping:
    """Without a header, the columns are the table's required ones, in order."""
    table = named or _table_without_header(raw, options, {})
    if (width := len(raw.header)) != len(table.required):
        cause = f"there is no header, and {width} columns where {table.name} needs {len(table.required)}"
        raise ambiguity_error(raw, options, cause, table, {})
    if table is TWEETS and any(_TIME.fullmatch(row[1]) and not row[0].isdigit() for row in raw.sample):
        cause = "there is no header, and the first two columns could be id and author, or author and time"
        raise ambiguity_error(raw, options, cause, table, {"author": 0, "id": 1, "text": 2})
    if len(table.people) == 2 and any(re.match(r"\d{4}-\d\d-\d\d( |T|$)", row[1]) for row in raw.sample):
        raise InputError(f"{raw.name}: there is no header, and column 2 holds dates, not accounts. Add one.")
    return TableMapping(raw, table, layout, dict(zip(table.required, raw.header, strict=True)), bool(named))


def account_lists(raw: RawTable) -> list[str]:
    """Columns such as `following` that hold a list of accounts in each cell."""
    return [
        name
        for at, name in enumerate(raw.header)
        if re.sub("(ids|list)$", "", name_key(name)) in ACCOUNT_LIST_NAMES
        and any(
            c.startswith("[") or (SEPARATED_LIST.fullmatch(c) and not _NUMBER.fullmatch(c))
            for c in raw.cells(at)
        )
    ]


def _table_by_header(raw: RawTable, options: ReadOptions, chosen: Mapping[str, str]) -> Table:
    """The table whose columns cover those of every other that fits. The file's name breaks a tie."""
    hinted, header = hinted_tables(raw.titles), raw.header
    matches = {
        t.name: match_columns(t, header, chosen, t in hinted and t.name != "lists") for t in INPUT_TABLES
    }
    fits = {
        name: set(found.values())
        for name, found in matches.items()
        if set(TABLES[name].required) <= set(found)
        and (len(set(found.values())) > 1 or TABLES[name] in hinted)
    }
    if "follows" in fits and not _could_be_follows(raw, matches["follows"], FOLLOWS in hinted):
        del fits["follows"]
    if {"users", "follows"} <= fits.keys() and (account_lists(raw) or not _are_counts(raw, matches["users"])):
        del fits["users" if fits["users"] <= fits["follows"] else "follows"]
    if "users" in fits and "handle" in matches["users"] and TABLES["lists"] not in hinted:
        fits.pop("lists", None)
    has_posts = bool(_POST_COLUMNS & set(map(name_key, header)))
    if "tweets" in fits:  # most exports of posts hold the author's profile too, and much else
        fits = {
            name: used for name, used in fits.items() if name == "tweets" or _is_pair(TABLES[name], hinted)
        }
    elif has_posts:
        fits = {name: used for name, used in fits.items() if TABLES[name] in hinted or name == "interactions"}
    best = [TABLES[name] for name, used in fits.items() if not any(used < other for other in fits.values())]
    best = [table for table in hinted if table in best] or best
    if not best:
        likely = TWEETS if has_posts else _pair_first(hinted) if hinted else FOLLOWS
        raise ambiguity_error(
            raw, options, f"the columns {show_names(header)} fit no table", likely, matches[likely.name]
        )
    if len(best) == 1 and hinted and not _agrees_with_name(raw, best[0], matches[best[0].name], hinted):
        best = [_pair_first([table for table in hinted if table is not best[0]]), *best]
    if len(best) > 1:
        cause = f"the columns {show_names(header)} could be {' or '.join(table.name for table in best)}"
        likely = _pair_first(best)
        raise ambiguity_error(raw, options, cause, likely, match_columns(likely, header, chosen))
    return best[0]


def _is_pair(table: Table, hinted: list[Table]) -> bool:
    return table in hinted and len(table.people) == 2


def _could_be_follows(raw: RawTable, found: ColumnPositions, is_hinted: bool) -> bool:
    """A profile may have `following` as a flag, and `source` for where it came from."""
    follower, followee = (name_key(raw.header[found[side]]) for side in FOLLOWS.required)
    cells = {cell.lower() for side in FOLLOWS.required for cell in raw.cells(found[side])}
    return not cells & {"true", "false"} and (
        is_hinted or follower != "source" or not GENERIC_ACCOUNT_NAME.fullmatch(followee)
    )


def _pair_first(tables: list[Table]) -> Table:
    return min(tables, key=lambda table: len(table.required) != 2)


def _agrees_with_name(raw: RawTable, table: Table, found: ColumnPositions, hinted: list[Table]) -> bool:
    """Taking a block for a follow, or either for a plain user, would lose its meaning."""
    pairs = [other for other in hinted if _is_pair(other, hinted)]
    if table is USERS and pairs == [FOLLOWS]:  # the profiles of somebody's followers
        unread = {name_key(name) for at, name in enumerate(raw.header) if at not in found.values()}
        unread -= {"friends", "following", "followedby"}  # a profile's counts and flags
        sides = {*names_of("follows", "follower"), *names_of("follows", "followee")}
        names_another = any(not GENERIC_ACCOUNT_NAME.fullmatch(name) for name in unread & sides)
        has_profile = {"handle", "name", "bio"} & set(found) and not names_another
        return bool(has_profile or account_lists(raw))
    if table.name in ("users", "lists"):
        return table in hinted and not pairs
    return table in pairs or not pairs or table.name not in ("follows", "interactions", "impressions")


def _are_counts(raw: RawTable, users: ColumnPositions) -> bool:
    counts = (users[name] for name in ("followers", "following") if name in users)
    return all(
        not any(raw.cells(at)) or any(map(_NUMBER.fullmatch, filter(None, raw.cells(at)))) for at in counts
    )


def _refuse_duplicate_names(raw: RawTable, found: ColumnPositions, chosen: Mapping[str, str]) -> None:
    """Names such as `author_id` and `author.id` may stand together if their cells agree."""
    for column, at in found.items():
        for other, name in enumerate(raw.header):
            if other != at and name_key(name) == name_key(raw.header[at]):
                differ = any(row[other] not in ("", row[at]) for row in raw.sample)
                if name == raw.header[at] or (differ and chosen.get(column) != raw.header[at]):
                    raise InputError(f"{raw.name}: two columns are called {show(name)}. Rename one.")


def _objection(
    raw: RawTable, table: Table, found: ColumnPositions, chosen: Mapping[str, str], given: bool
) -> _Objection | None:
    """Finds a reason to refuse a mapping even though it has all the required columns."""
    header = raw.header
    for at in (
        found[side] for side in table.required if table is FOLLOWS and not given and side not in chosen
    ):
        if name_key(header[at]) in ("followers", "friends") and all(map(_NUMBER.fullmatch, raw.cells(at))):
            return f"{show(header[at])} could hold ids or counts", table, found
    if table.name not in ("users", "lists") or "id" in chosen or ":ID" in header[found["id"]]:
        return None
    if table is USERS and not given and (other := _other_than_users(raw, found)):
        cause = f"the columns {show_names(header)} could be users or {other.name}"
        return cause, other, match_columns(other, header, chosen)
    if (other_id := _other_id_column(raw, table, found)) is not None:
        cause = f"the id could be {show(header[other_id])} or {show(header[found['id']])}"
        return cause, table, {"id": other_id}
    return None


def _other_than_users(raw: RawTable, found: ColumnPositions) -> Table | None:
    """Any file with an id column fits users, so this looks for signs of posts or follows."""
    is_named, keys = named_table(raw.titles), set(map(name_key, raw.header))
    if _POST_COLUMNS & keys and (not is_named or name_key(raw.header[found["id"]]) in ("id", "idstr")):
        return TWEETS
    has_one_count = set(found) in ({"id", "followers"}, {"id", "following"})
    return FOLLOWS if has_one_count and not is_named and not account_lists(raw) else None


def _other_id_column(raw: RawTable, table: Table, found: ColumnPositions) -> int | None:
    """The position of another column that other files may be using as these rows' id."""
    own, handles = raw.cells(found["id"]), set(raw.cells(found.get("handle", found["id"])))
    if "" not in handles and len(handles) < 0.75 * len(set(own)) and not named_table(raw.titles):
        return found["handle"]  # handles repeat, so the ids number rows and not accounts
    for at, name in enumerate(raw.header):
        cells = raw.cells(at)
        if found["id"] == found.get("handle"):
            could_be = _ID_NAME.search(name) and len(set(cells)) == len(cells)
        else:
            could_be = name_key(raw.header[found["id"]]) == "id" and name_key(name) == table.name[:-1] + "id"
        if could_be and at not in found.values() and any(cells) and cells != own:
            return at
    return None
