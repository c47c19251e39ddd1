"""Which table a sheet holds. The answer is certain, or the user is asked."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from graphrec.errors import InputError
from graphrec.reading import ReadOptions
from graphrec.tables import BOOKKEEPING, TABLES, Table

from ...lines import show
from ..sheet import Sheet
from .asking import unclear
from .layouts import Layout, layout_of
from .names import ANYONE, hinted_tables, listed, match, named_table, names_of, plain, positions_of

FOLLOWS, USERS, TWEETS = (TABLES[name] for name in ("follows", "users", "tweets"))
OF_USERS = [table for name, table in TABLES.items() if name not in BOOKKEEPING]
"""The tables that a file of any name can hold."""
_ONLY_POSTS_HAVE = {
    *("text", "tweet", "fulltext", "rawcontent", "content", "tweettext", "conversationid"),
    *("author", "authorid", "retweetcount", "retweetscount", "replycount", "isretweet"),
}
_NAME_OF_AN_ID = re.compile(r"(?i:(^|[\W_])(id|no|nr|number|pk|key|uuid|guid))$|[a-z]I[dD]$")
_NUMBER = re.compile(r"[\d.,' ]*")
_A_TIME = re.compile(r"\d[-\d/:. TZ+]{7,}")
LISTS_OF_ACCOUNTS = ("following", "follows", "friends", "followees", "followings", "followers")
SEPARATED = re.compile(r"(?!\d{1,3}(,\d{3})+$|\d,\d+E\+)[\w@#.:-]++([,;|] ?[\w@#.:-]++)++")

Found = Mapping[str, int]
Doubt = tuple[str, Table, Found]
"""The cause, and the likeliest reading."""


@dataclass(frozen=True)
class Reading:
    sheet: Sheet
    table: Table
    layout: Layout
    chosen: Mapping[str, str]
    """Columns that the user or the layout has settled."""
    is_named: bool
    """Whether the user or the file's name says which table it is."""

    @property
    def by_handle(self) -> bool:
        found = match(self.table, self.sheet.header, self.chosen)
        return self.table is USERS and found["id"] == found.get("handle")

    @cached_property
    def is_export(self) -> bool:
        """A file that `graphrec export` wrote, whose values are kept exactly."""
        path, header = Path(self.sheet.path or "-"), list(self.sheet.header)
        is_own = header == list(self.table.columns)[: len(header)] and not self.sheet.typed_by_hand
        return is_own and (path.parent / f"forgotten{''.join(path.suffixes)}").is_file()


def reading_of(sheet: Sheet, options: ReadOptions) -> Reading:
    """Raises an error that shows the likeliest reading, unless there is only one."""
    layout, header = layout_of(sheet), sheet.header
    given = sheet.table or TABLES.get(options.table or "")
    named = given or named_table(sheet.titles)
    pointed = {ours: name for ours, name in options.columns.items() if plain(name) in positions_of(header)}
    if layout.ask and not (given or pointed):
        raise InputError(f"{sheet.name} {layout.ask}. Or say what to take from it with --table and --column.")
    chosen = layout.chosen | pointed
    if not sheet.has_header and not pointed:
        return _by_position(sheet, options, layout, named)
    if not sheet.has_header:
        named = named or _table_without_header(sheet, options, chosen)
    table = named or TABLES.get(layout.table or "") or _only_fit(sheet, options, chosen)
    found = match(table, header, chosen)
    if missing := [column for column in table.required if column not in found]:
        cause = f"{table.name} needs {' and '.join(missing)}, but the columns are {listed(header)}"
        raise unclear(sheet, options, cause, table, found)
    _refuse_twins(sheet, found, chosen)
    if sheet.sample and (doubt := _doubt(sheet, table, found, chosen, bool(given))):
        raise unclear(sheet, options, *doubt)
    return Reading(sheet, table, layout, chosen, bool(named))


def _table_without_header(sheet: Sheet, options: ReadOptions, chosen: Mapping[str, str]) -> Table:
    """The one that has the chosen columns and that the file's name points to; by default follows."""
    able = [table for table in OF_USERS if set(chosen) <= set(table.columns)]
    hinted = [table for table in hinted_tables(sheet.titles) if table in able]
    hinted = [table for table in hinted if len(table.required) == 2] or hinted * (FOLLOWS not in able)
    likely = hinted or [FOLLOWS] * (FOLLOWS in able) or able
    if len(likely) != 1 or len(sheet.header) == 1:
        raise InputError(
            f"{sheet.name}: there is no header, and the file's name does not say what it holds. "
            "Name the table with --table, or for a list of Twitter ids give --owner and --relation."
        )
    return likely[0]


def _by_position(sheet: Sheet, options: ReadOptions, layout: Layout, named: Table | None) -> Reading:
    """Without a header, the columns are the table's required ones, in order."""
    table = named or _table_without_header(sheet, options, {})
    if (width := len(sheet.header)) != len(table.required):
        cause = f"there is no header, and {width} columns where {table.name} needs {len(table.required)}"
        raise unclear(sheet, options, cause, table, {})
    if table is TWEETS and any(_A_TIME.fullmatch(row[1]) and not row[0].isdigit() for row in sheet.sample):
        cause = "there is no header, and the first two columns could be id and author, or author and time"
        raise unclear(sheet, options, cause, table, {"author": 0, "id": 1, "text": 2})
    if len(table.people) == 2 and any(re.match(r"\d{4}-\d\d-\d\d( |T|$)", row[1]) for row in sheet.sample):
        raise InputError(
            f"{sheet.name}: there is no header, and column 2 holds dates, not accounts. Add one."
        )
    return Reading(sheet, table, layout, dict(zip(table.required, sheet.header, strict=True)), bool(named))


def account_lists(sheet: Sheet) -> list[str]:
    """Columns such as `following` that hold a list of accounts in each cell."""
    return [
        name
        for at, name in enumerate(sheet.header)
        if re.sub("(ids|list)$", "", plain(name)) in LISTS_OF_ACCOUNTS
        and any(
            c.startswith("[") or (SEPARATED.fullmatch(c) and not _NUMBER.fullmatch(c))
            for c in sheet.cells(at)
        )
    ]


def _only_fit(sheet: Sheet, options: ReadOptions, chosen: Mapping[str, str]) -> Table:
    """The table that explains every column that another does, or among equals the one in the file's name."""
    hinted, header = hinted_tables(sheet.titles), sheet.header
    matches = {t.name: match(t, header, chosen, t in hinted and t.name != "lists") for t in OF_USERS}
    fits = {
        name: set(found.values())
        for name, found in matches.items()
        if set(TABLES[name].required) <= set(found)
        and (len(set(found.values())) > 1 or TABLES[name] in hinted)
    }
    if "follows" in fits and not _could_be_follows(sheet, matches["follows"], FOLLOWS in hinted):
        del fits["follows"]
    if {"users", "follows"} <= fits.keys() and (
        account_lists(sheet) or not _are_counts(sheet, matches["users"])
    ):
        del fits["users" if fits["users"] <= fits["follows"] else "follows"]
    if "users" in fits and "handle" in matches["users"] and TABLES["lists"] not in hinted:
        fits.pop("lists", None)
    has_posts = bool(_ONLY_POSTS_HAVE & set(map(plain, header)))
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
        raise unclear(
            sheet, options, f"the columns {listed(header)} fit no table", likely, matches[likely.name]
        )
    if len(best) == 1 and hinted and not _agrees_with_name(sheet, best[0], matches[best[0].name], hinted):
        best = [_pair_first([table for table in hinted if table is not best[0]]), *best]
    if len(best) > 1:
        cause = f"the columns {listed(header)} could be {' or '.join(table.name for table in best)}"
        likely = _pair_first(best)
        raise unclear(sheet, options, cause, likely, match(likely, header, chosen))
    return best[0]


def _is_pair(table: Table, hinted: list[Table]) -> bool:
    return table in hinted and len(table.people) == 2


def _could_be_follows(sheet: Sheet, found: Found, is_hinted: bool) -> bool:
    """A profile may have `following` as a flag, and `source` for where it came from."""
    follower, followee = (plain(sheet.header[found[side]]) for side in FOLLOWS.required)
    cells = {cell.lower() for side in FOLLOWS.required for cell in sheet.cells(found[side])}
    return not cells & {"true", "false"} and (
        is_hinted or follower != "source" or not ANYONE.fullmatch(followee)
    )


def _pair_first(tables: list[Table]) -> Table:
    return min(tables, key=lambda table: len(table.required) != 2)


def _agrees_with_name(sheet: Sheet, table: Table, found: Found, hinted: list[Table]) -> bool:
    """Taking a block for a follow, or either for a plain user, would lose its meaning."""
    pairs = [other for other in hinted if _is_pair(other, hinted)]
    if table is USERS and pairs == [FOLLOWS]:  # the profiles of somebody's followers
        unread = {plain(name) for at, name in enumerate(sheet.header) if at not in found.values()}
        unread -= {"friends", "following", "followedby"}  # a profile's counts and flags
        sides = {*names_of("follows", "follower"), *names_of("follows", "followee")}
        names_another = any(not ANYONE.fullmatch(name) for name in unread & sides)
        has_profile = {"handle", "name", "bio"} & set(found) and not names_another
        return bool(has_profile or account_lists(sheet))
    if table.name in ("users", "lists"):
        return table in hinted and not pairs
    return table in pairs or not pairs or table.name not in ("follows", "interactions", "impressions")


def _are_counts(sheet: Sheet, users: Found) -> bool:
    counts = (users[name] for name in ("followers", "following") if name in users)
    return all(
        not any(sheet.cells(at)) or any(map(_NUMBER.fullmatch, filter(None, sheet.cells(at))))
        for at in counts
    )


def _refuse_twins(sheet: Sheet, found: Found, chosen: Mapping[str, str]) -> None:
    """`author_id` beside `author.id` is harmless while they agree."""
    for column, at in found.items():
        for other, name in enumerate(sheet.header):
            if other != at and plain(name) == plain(sheet.header[at]):
                differ = any(row[other] not in ("", row[at]) for row in sheet.sample)
                if name == sheet.header[at] or (differ and chosen.get(column) != sheet.header[at]):
                    raise InputError(f"{sheet.name}: two columns are called {show(name)}. Rename one.")


def _doubt(sheet: Sheet, table: Table, found: Found, chosen: Mapping[str, str], given: bool) -> Doubt | None:
    """What speaks against a reading that has all the columns it needs."""
    header = sheet.header
    for at in (
        found[side] for side in table.required if table is FOLLOWS and not given and side not in chosen
    ):
        if plain(header[at]) in ("followers", "friends") and all(map(_NUMBER.fullmatch, sheet.cells(at))):
            return f"{show(header[at])} could hold ids or counts", table, found
    if table.name not in ("users", "lists") or "id" in chosen or ":ID" in header[found["id"]]:
        return None
    if table is USERS and not given and (other := _not_users(sheet, found)):
        cause = f"the columns {listed(header)} could be users or {other.name}"
        return cause, other, match(other, header, chosen)
    if (rival := _rival_id(sheet, table, found)) is not None:
        return f"the id could be {show(header[rival])} or {show(header[found['id']])}", table, {"id": rival}
    return None


def _not_users(sheet: Sheet, found: Found) -> Table | None:
    """Anything with an id would fit users."""
    is_named, keys = named_table(sheet.titles), set(map(plain, sheet.header))
    if _ONLY_POSTS_HAVE & keys and (not is_named or plain(sheet.header[found["id"]]) in ("id", "idstr")):
        return TWEETS
    has_one_count = set(found) in ({"id", "followers"}, {"id", "following"})
    return FOLLOWS if has_one_count and not is_named and not account_lists(sheet) else None


def _rival_id(sheet: Sheet, table: Table, found: Found) -> int | None:
    """Another column by which other files may know these rows."""
    own, handles = sheet.cells(found["id"]), set(sheet.cells(found.get("handle", found["id"])))
    if "" not in handles and len(handles) < 0.75 * len(set(own)) and not named_table(sheet.titles):
        return found["handle"]  # the ids are of something that each account has several of
    for at, name in enumerate(sheet.header):
        cells = sheet.cells(at)
        if found["id"] == found.get("handle"):
            could_be = _NAME_OF_AN_ID.search(name) and len(set(cells)) == len(cells)
        else:
            could_be = plain(sheet.header[found["id"]]) == "id" and plain(name) == table.name[:-1] + "id"
        if could_be and at not in found.values() and any(cells) and cells != own:
            return at
    return None
