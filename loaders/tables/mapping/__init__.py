"""Decides which of graphrec's tables a raw table holds, and in which columns. If in doubt, it refuses."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from graphrec.errors import InputError
from graphrec.reading import ReadOptions
from graphrec.store.consent import OPT_OUTS
from graphrec.tables import TABLES, Table

from ...decoding import show
from ..raw_table import RawTable
from ..values.tags import LIST_START, SEPARATED_LIST
from .layouts import Layout, layout_of
from .names import (
    GENERIC_ACCOUNT_NAME,
    INPUT_TABLES,
    JOINED_NAMES,
    conditions_in,
    hinted_tables,
    match_columns,
    name_key,
    named_table,
    names_of,
    needed_columns,
    positions_named,
    positions_of,
)
from .refusal import refusal

FOLLOWS, USERS, TWEETS, LISTS = (TABLES[name] for name in ("follows", "users", "tweets", "lists"))
_POST_COLUMNS = {
    *("text", "tweet", "fulltext", "rawcontent", "content", "tweettext", "conversationid"),
    *("author", "authorid", "retweetcount", "retweetscount", "replycount", "isretweet"),
}
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|no|nr|number|pk|key|uuid|guid))$|[a-z]I[dD]$")
_NUMBER = re.compile(r"[\d.,' ]*")
_TIME = re.compile(r"\d[-\d/:. TZ+]{7,}")
_ROW_NUMBERS = {"123456789"[:n] for n in range(3, 10)}
_NO_ACCOUNT = re.compile(r"(?i)true|false|\d{4}-\d\d-\d\d([ T].*)?")
ACCOUNT_LIST_NAMES = ("following", "follows", "friends", "followees", "followings", "followers")

ColumnPositions = Mapping[str, int]


@dataclass(frozen=True)
class TableMapping:
    raw: RawTable
    table: Table
    layout: Layout
    chosen: Mapping[str, str]
    """graphrec's column name to the file's, where `--column` or the layout says so."""
    is_named: bool
    """Whether the user or the file's name says which table it is."""
    by_handle: bool
    """Whether these are users without an id."""
    attributes: Sequence[str] = ()
    """The names from `--attribute`, if these are users."""

    @property
    def has_all_attributes(self) -> bool:
        """Only in an export is a column `attributes` what graphrec means by it."""
        return self.is_export and "attributes" in self.raw.header

    def attribute_positions(self, header: Sequence[str]) -> set[int]:
        return {at for name in self.attributes for at in positions_named(name, header)}

    def joined_position(self, header: Sequence[str]) -> int | None:
        """Of the column that says when an account was made, if these are users."""
        if self.is_joined_chosen:
            return next(iter(positions_named(self.chosen["created_at"], header)), None)
        free, hinted = positions_of(header), hinted_tables(self.raw.titles)
        has_posts = any(free[key] not in self.attribute_positions(header) for key in _POST_COLUMNS & {*free})
        is_plain = not has_posts and (hinted in ([], [USERS]) or self.layout.table == "users")
        names = JOINED_NAMES["plain"] * is_plain + JOINED_NAMES["sure"]
        return next((free[name] for name in names if name in free), None)

    @property
    def is_joined_chosen(self) -> bool:
        """A layout's `created_at` is that of a post."""
        return self.chosen.get("created_at") not in (None, self.layout.columns.get("created_at"))

    @cached_property
    def is_export(self) -> bool:
        """Whether `graphrec export` wrote the file. Its values are then kept exactly."""
        path, header = Path(self.raw.path or "-"), list(self.raw.header)
        is_own = bool(self.raw.path) and header == list(self.table.columns)[: len(header)]
        return is_own and (path.parent / f"forgotten{''.join(path.suffixes)}").is_file()


def mapping_of(raw: RawTable, options: ReadOptions) -> TableMapping:
    layout, header = layout_of(raw), raw.header
    given = raw.table or TABLES.get(options.table or "")
    named = given or named_table(raw.titles)
    chosen = {
        role: text
        for role, text in options.columns.items()
        if {*map(name_key, header)} & {name_key(text), *(key for _, key in conditions_in(role, text, header))}
    }
    if layout.refusal and not (given or chosen):
        raise InputError(f"{raw.name} {layout.refusal}. Or say what to take with --table and --column.")
    has_attribute = any(positions_named(name, header) for name in options.attributes)
    by_header = (
        partial(_tables_by_header, has_attribute=has_attribute) if raw.has_header else _tables_without_header
    )
    known = named or TABLES.get(layout.table or "")
    table, *others = [known] if known else by_header(raw, {**layout.columns, **chosen})
    if others:
        raise refusal(raw, f"it could be {' or '.join(t.name for t in (table, *others))}", [table, *others])
    chosen |= {
        flag: f"{layout.columns[flag]},{chosen[flag]}"
        for flag in {*OPT_OUTS} & chosen.keys() & layout.columns.keys()
    }
    chosen = {**layout.columns, **chosen} if raw.has_header or chosen else _by_position(raw, table)
    found = match_columns(table, header, chosen)
    if missing := [role for role in needed_columns(table) if role not in found]:
        raise refusal(raw, f"{table.name} needs {' and '.join(missing)}", [table])
    by_handle = table is USERS and found["id"] == found.get("handle")
    attributes = options.attributes if table is USERS else ()
    mapping = TableMapping(raw, table, layout, chosen, bool(named), by_handle, attributes)
    kept = mapping.attribute_positions(header)
    if raw.sample and not (given or layout.table or chosen.keys() >= set(table.required)):
        _refuse_other_tables(raw, table, found, chosen, kept)
    for role, at in found.items():
        for other, name in enumerate(header):
            if other != at and name == header[at]:
                raise InputError(f"{raw.name}: two columns are called {show(name)}. Rename one.")
            is_open = role not in chosen and not layout.table and other not in {*found.values(), *kept}
            if is_open and _could_fill(raw, table, found, role, other):
                raise refusal(raw, f"{role} could be {show(header[at])} or {show(name)}", [table])
    return mapping


def _tables_without_header(raw: RawTable, chosen: Mapping[str, str]) -> list[Table]:
    """The tables that have the chosen columns and that the file's name hints at; by default follows."""
    able = [table for table in INPUT_TABLES if set(chosen) <= set(table.columns)]
    hinted = [table for table in hinted_tables(raw.titles) if table in able]
    hinted = [table for table in hinted if len(table.required) == 2] or hinted * (FOLLOWS not in able)
    if not able or len(raw.header) == 1:
        raise refusal(raw, "there is no header (for a list of Twitter ids, give --owner and --relation)", [])
    return hinted or [FOLLOWS] * (FOLLOWS in able) or able


def _by_position(raw: RawTable, table: Table) -> dict[str, str]:
    """Without a header, the columns are the table's required ones, in order."""
    if (
        len(raw.header) != len(table.required)
        or (table is TWEETS and any(_TIME.fullmatch(row[1]) and not row[0].isdigit() for row in raw.sample))
        or (len(table.people) == 2 and any(map(_NO_ACCOUNT.fullmatch, raw.cells(1))))
    ):
        raise refusal(raw, f"there is no header, and it is not just {', '.join(table.required)}", [table])
    return dict(zip(table.required, raw.header, strict=True))


def account_lists(raw: RawTable) -> list[str]:
    """Columns such as `following` that hold a list of accounts in each cell."""
    return [
        name
        for at, name in enumerate(raw.header)
        if re.sub("(ids|list)$", "", name_key(name)) in ACCOUNT_LIST_NAMES
        and any(
            re.match(LIST_START, c) or (SEPARATED_LIST.fullmatch(c) and not _NUMBER.fullmatch(c))
            for c in raw.cells(at)
        )
    ]


def _tables_by_header(raw: RawTable, chosen: Mapping[str, str], has_attribute: bool) -> list[Table]:
    """The tables whose columns no other that fits covers, and that the file's name does not rule out."""
    hinted, header = hinted_tables(raw.titles), raw.header
    pairs = [table for table in hinted if len(table.people) == 2]
    matches = {t.name: match_columns(t, header, chosen, t in hinted and t is not LISTS) for t in INPUT_TABLES}
    # Any file of notes or drafts would fit posts without an id, so it must be called just posts.
    is_plain = TWEETS in hinted and any(re.fullmatch(r"(?i)[a-z]+[^a-z]*(\.\w+)*", t) for t in raw.titles)
    fits = {
        table.name: used
        for table in INPUT_TABLES
        if {*(needed_columns(table) if is_plain or "text" in chosen else table.required)}
        <= matches[table.name].keys()
        and (
            len(used := set(matches[table.name].values())) > 1
            or table in hinted
            or (table is USERS and has_attribute)
        )
    }
    if "follows" in fits and not _could_be_follows(raw, matches["follows"], FOLLOWS in hinted):
        del fits["follows"]
    if {"users", "follows"} <= fits.keys() and (account_lists(raw) or not _are_counts(raw, matches["users"])):
        del fits["users" if fits["users"] <= fits["follows"] else "follows"]
    if "users" in fits and "handle" in matches["users"] and LISTS not in hinted:
        fits.pop("lists", None)
    if "tweets" in fits:  # most exports of posts hold the author's profile too, and much else
        fits = {name: used for name, used in fits.items() if name == "tweets" or TABLES[name] in pairs}
    elif _POST_COLUMNS & set(map(name_key, header)):
        fits = {name: used for name, used in fits.items() if TABLES[name] in hinted or name == "interactions"}
    best = [TABLES[name] for name, used in fits.items() if not any(used < other for other in fits.values())]
    best = [table for table in hinted if table in best] or best
    if not best:
        raise refusal(raw, "the columns fit no table", hinted)
    if len(best) == 1 and hinted and not _agrees_with_name(raw, best[0], matches[best[0].name], hinted):
        return [*(table for table in hinted if table not in best), *best]
    return best


def _could_be_follows(raw: RawTable, found: ColumnPositions, is_hinted: bool) -> bool:
    """A profile may have `following` as a flag, and `source` for where it came from."""
    follower, followee = (name_key(raw.header[found[side]]) for side in FOLLOWS.required)
    cells = {cell.lower() for side in FOLLOWS.required for cell in raw.cells(found[side])}
    return not cells & {"true", "false"} and (
        is_hinted or follower != "source" or not GENERIC_ACCOUNT_NAME.fullmatch(followee)
    )


def _agrees_with_name(raw: RawTable, table: Table, found: ColumnPositions, hinted: list[Table]) -> bool:
    """Taking a block for a follow, or either for a plain user, would lose its meaning."""
    pairs = [other for other in hinted if len(other.people) == 2]
    if table is USERS and pairs == [FOLLOWS]:  # the profiles of somebody's followers
        unread = {name_key(name) for at, name in enumerate(raw.header) if at not in found.values()}
        unread -= {"friends", "following", "followedby"}  # a profile's counts and flags
        sides = {*names_of("follows", "follower"), *names_of("follows", "followee")}
        names_another = any(not GENERIC_ACCOUNT_NAME.fullmatch(name) for name in unread & sides)
        return bool(({"handle", "name", "bio"} & set(found) and not names_another) or account_lists(raw))
    if table in (USERS, LISTS):
        return table in hinted and not pairs
    return table in pairs or not pairs or table.name not in ("follows", "interactions", "impressions")


def _are_counts(raw: RawTable, users: ColumnPositions) -> bool:
    counts = (
        list(filter(None, raw.cells(users[name]))) for name in users.keys() & {"followers", "following"}
    )
    return all(not cells or any(map(_NUMBER.fullmatch, cells)) for cells in counts)


def _refuse_other_tables(
    raw: RawTable, table: Table, found: ColumnPositions, chosen: Mapping[str, str], attributes: set[int]
) -> None:
    """Any file with an id column fits users, and a profile's counts fit follows."""
    is_named, keys = named_table(raw.titles), [name_key(name) for name in raw.header]
    for at in (found[side] for side in table.required if table is FOLLOWS and side not in chosen):
        if keys[at] in ("followers", "friends") and all(map(_NUMBER.fullmatch, raw.cells(at))):
            raise refusal(raw, f"{show(raw.header[at])} could hold ids or counts", [FOLLOWS, USERS])
    if table is not USERS or ":ID" in raw.header[found["id"]]:
        return
    unexplained = {key for at, key in enumerate(keys) if at not in attributes}
    if _POST_COLUMNS & unexplained and (not is_named or keys[found["id"]] in ("id", "idstr")):
        raise refusal(raw, "it could be users or tweets", [USERS, TWEETS])
    if set(found) in ({"id", "followers"}, {"id", "following"}) and not is_named and not account_lists(raw):
        raise refusal(raw, "it could be users or follows", [USERS, FOLLOWS])
    ids, handles = (set(raw.cells(found.get(role, found["id"]))) for role in ("id", "handle"))
    if "" not in handles and len(handles) < 0.75 * len(ids) and not is_named:
        raise refusal(raw, "handles repeat, so the ids may number rows and not accounts", [])


def _could_fill(raw: RawTable, table: Table, found: ColumnPositions, role: str, other: int) -> bool:
    """Whether an unread column could fill the role too, and would give other rows."""

    def holds_ids(at: int) -> bool:
        return name_key(raw.header[at]).endswith(("id", "idstr")) or all(map(str.isdecimal, raw.cells(at)))

    at, cells = found[role], raw.cells(other)
    ours, theirs = name_key(raw.header[at]), name_key(raw.header[other])
    if all(row[other] in ("", row[at]) for row in raw.sample) or ":ID" in raw.header[at]:
        return False
    if theirs == ours or role not in table.required or ours == theirs + "str":
        return theirs == ours
    if role == "id" and len(set(cells)) < len(cells):  # no key of these rows, unless it is called theirs
        return theirs == table.name[:-1] + "id"
    if role == "id" and at == found.get("handle"):
        return bool(_ID_NAME.search(raw.header[other]))
    is_id = theirs.rstrip("12").endswith(("id", "idstr")) and theirs != "id"
    if is_id and role not in ("id", ours) and "".join(raw.cells(at)[:9]) in _ROW_NUMBERS:
        return True
    if theirs not in names_of(table.name, role) or any(map(_NO_ACCOUNT.fullmatch, cells)):
        return False
    if theirs != role and (ours in (role, role + "id") or theirs in ("start", "end")):
        return is_id and len(theirs) > 3 and (role == "id" or ours != role)
    # A handle beside its id is no second account: `source_name` beside `source`.
    sides = (found[side] for side in {role, *table.people} & {*table.required})
    return holds_ids(other) or not (theirs.startswith(ours) or all(map(holds_ids, sides)))
