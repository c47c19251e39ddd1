"""Which table a file holds, and which of its columns is which."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from graphrec.errors import InputError
from graphrec.reading import ReadOptions
from graphrec.tables import TABLES, Table

from ..lines import show

_EXCLUSIONS = ("blocks", "mutes", "dismissals", "unfollows")
_USER = "user account"
_WHEN = "createdat created timestamp date time"

# Other names for a column, best first. A column of ids may end in "id" or "id_str", which wins.
_ALIASES = {
    "follows": {
        "follower": f"source src from fromuser fromnode sourceuser start {_USER}",
        "followee": "followed following follows friend target targetaccount targetuser dst dest "
        f"destination to touser tonode end {_USER}",
        "since": f"followedat {_WHEN}",
    },
    "users": {
        "id": f"{_USER} did",
        "handle": "screenname username acct",
        "name": "displayname fullname",
        "bio": "description",
        "language": "lang",
        "followers": "followerscount followercount",
        "following": "followingcount friendscount followscount",
        "posts": "postscount statusescount tweetcount",
        "last_active": "lastactiveat laststatusat lastseen",
        "bot": "isbot",
        "private": "protected locked isprivate",
        "discoverable": "isdiscoverable",
        "suspended": "issuspended",
    },
    "tweets": {
        "id": "tweetid postid statusid",
        "author": _USER,
        "text": "fulltext content body",
        "created_at": _WHEN,
        "language": "lang",
        "tags": "hashtags",
    },
    "user_tags": {"user": "account", "tag": "hashtag interest", "weight": "count"},
    "lists": {"id": "list", "name": "title"},
    "list_members": {"user": "member account"},
    **{
        table: {"user": f"{actor} account", "target": f"{acted_on} targetaccount", "at": _WHEN}
        for table, actor, acted_on in zip(
            _EXCLUSIONS,
            ("blocker", "muter", "dismisser", "unfollower"),
            ("blocked", "muted", "dismissed", "unfollowed"),
            strict=True,
        )
    },
}
# These would fit other tables too, so they count only once the table is known.
_WEAK_ALIASES = {
    "lists": {"owner": _USER},
    **{table: {"user": "source src from", "target": "dst to"} for table in _EXCLUSIONS},
}

_IN_FILE_NAMES = {
    "blocks": r"block(s|ed|ing|list)?",
    "mutes": r"mute[sd]?",
    "dismissals": r"dismiss(als?|ed)",
    "unfollows": r"unfollow(s|ed)?",
    "follows": r"follow(s|ing|ers)?|edges",
    "users": r"users|accounts|profiles|nodes",
    "tweets": r"tweets|posts",
    "lists": r"lists",
}


def plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def id_columns(table: Table) -> set[str]:
    return {*table.key, *table.people, "key"} - {"tag"}


@lru_cache
def _names(table: str, column: str, table_is_known: bool) -> list[str]:
    names = [plain(column), *_ALIASES.get(table, {}).get(column, "").split()]
    if table_is_known:
        names += _WEAK_ALIASES.get(table, {}).get(column, "").split()
    if column not in id_columns(TABLES[table]):
        return names
    return [name + ending for name in names for ending in ("idstr", "id", "str", "")]


def match(
    table: Table, header: Sequence[str], chosen: Mapping[str, str], table_is_known: bool = True
) -> dict[str, int]:
    """The position in `header` of each of the table's columns that it has."""
    free = {plain(name): position for position, name in reversed(list(enumerate(header)))}
    found = {}
    for column, name in chosen.items():
        if column in table.columns and plain(name) in free:
            found[column] = header.index(name) if name in header else free[plain(name)]
            del free[plain(name)]
    for column in table.columns:
        names = (name for name in _names(table.name, column, table_is_known) if name in free)
        if column not in found and (best := next(names, None)):
            found[column] = free.pop(best)
    return {column: found[column] for column in table.columns if column in found}


def named_table(titles: Sequence[str], options: ReadOptions) -> Table | None:
    """The table that `--table` names, or else a sheet's or file's whole name."""
    by_name = {plain(name): table for name, table in TABLES.items()}
    names = (plain(title.split(".")[0]) for title in [options.table or "", *titles])
    return next((by_name[name] for name in names if name in by_name), None)


def hinted_tables(titles: Sequence[str]) -> list[Table]:
    """The tables that words in a name point to, as in `blocked_users (2).csv`."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", " ".join(titles)).lower())
    hinted = [name for name, hint in _IN_FILE_NAMES.items() if any(re.fullmatch(hint, w) for w in words)]
    return [TABLES[name] for name in hinted]


def fitting_tables(header: Sequence[str], titles: Sequence[str], options: ReadOptions) -> dict[str, int]:
    """The tables that this could be the header of, each with the number of columns that it knows."""

    def fits(tables: Sequence[Table], known: bool) -> dict[str, int]:
        matches = ((table, match(table, header, options.columns, known)) for table in tables)
        return {table.name: len(found) for table, found in matches if set(table.required) <= set(found)}

    if named := named_table(titles, options):
        return fits([named], known=True)
    hinted = hinted_tables(titles)
    if exclusions := [table for table in hinted if table.name in _EXCLUSIONS]:
        # Taking a block for a follow, or for a plain user, would turn its meaning round.
        follows = [TABLES["follows"]]
        return fits(exclusions + (follows if follows[0] in hinted else []), True) or fits(follows, True)
    fitting = fits(list(TABLES.values()), known=False)
    best = {name: known for name, known in fitting.items() if known == max(fitting.values())}
    named_too = {table.name: best[table.name] for table in hinted if table.name in best}
    return named_too or {name: known for name, known in best.items() if known > 1}


def choose_table(place: str, header: Sequence[str], titles: Sequence[str], options: ReadOptions) -> Table:
    fitting = list(fitting_tables(header, titles, options))
    hinted = [table.name for table in hinted_tables(titles)]
    if not named_table(titles, options) and fitting == ["follows"]:
        fitting += [name for name in hinted if name in _EXCLUSIONS]
    if len(fitting) == 1:
        return TABLES[fitting[0]]
    if fitting:
        raise InputError(
            f"{place}: the columns {listed(header)} could be {' or '.join(fitting)}. Say which with --table."
        )
    if named := named_table(titles, options):
        raise missing_columns(place, named, header, options)
    raise InputError(
        f"{place}: the columns {listed(header)} fit no table. Name the table with --table and its "
        "columns with --column, as in --column follower=NAME, or add --no-header if this is a row."
    )


def missing_columns(place: str, table: Table, header: Sequence[str], options: ReadOptions) -> InputError:
    found = match(table, header, options.columns)
    missing = [column for column in table.required if column not in found]
    return InputError(
        f"{place}: {table.name} needs {' and '.join(missing)}, but the columns are {listed(header)}. "
        f"Point to it with --column {missing[0]}=NAME, or add --no-header if this is a row."
    )


def listed(names: Sequence[str]) -> str:
    return ", ".join(map(show, names[:8])) + (", ..." if names[8:] else "")
