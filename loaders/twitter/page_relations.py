"""Whose follows, or which list's members, a page holds. The page itself does not say."""

import re
from typing import NamedTuple

from graphrec.errors import InputError, OptionError
from graphrec.reading import ReadOptions
from graphrec.tables import Row

from ..decoding import show
from ..json_records import JsonObject

_PATH = re.compile(r"/2/(users|lists)/(\d+)/(\w+)")
# For each request: the table, the column for the id in its path, and the column for each result.
_RELATIONS = {
    ("users", "following"): ("follows", "follower", "followee"),
    ("users", "followers"): ("follows", "followee", "follower"),
    ("users", "blocking"): ("blocks", "user", "target"),
    ("users", "muting"): ("mutes", "user", "target"),
    ("users", "list_memberships"): ("list_members", "user", "list"),
    ("users", "owned_lists"): ("lists", "owner", "id"),
    ("lists", "members"): ("list_members", "list", "user"),
}


class PageRelation(NamedTuple):
    """How a page's results relate to the account or list that was asked about, its `subject`."""

    subject: str
    table: str
    subject_column: str
    result_column: str

    def row_for(self, result: str) -> tuple[str, Row]:
        return self.table, {self.subject_column: self.subject, self.result_column: result}


def user_relation(user: str, endpoint: str) -> PageRelation:
    return PageRelation(user, *_RELATIONS["users", endpoint])


def recorded_relation(record: JsonObject) -> PageRelation | None:
    """From the request URL that twarc2 saves. None for lookups, likers and list subscribers."""
    path = _PATH.search((record["__twarc"].get("url") or "").partition("?")[0])
    if path and (columns := _RELATIONS.get((path[1], path[3]))):
        return PageRelation(path[2], *columns)
    return None


def given_relation(options: ReadOptions) -> PageRelation | None:
    if options.list_id and options.relation:
        raise OptionError("A page holds follows or list members: give --relation or --list, not both.")
    if options.list_id:
        return PageRelation(numeric_id("--list", options.list_id), *_RELATIONS["lists", "members"])
    if options.relation:
        return user_relation(numeric_id("--owner", options.owner or ""), options.relation)
    return None


def numeric_id(option: str, value: str) -> str:
    if not re.fullmatch(r"[0-9]{1,20}", value):
        raise OptionError(f"{option} needs Twitter's numeric id, such as 783214, not {show(value)}.")
    return value


def unknown_relation(name: str) -> InputError:
    return InputError(
        f"{name} does not say whose accounts it lists. Give --owner ID with --relation following or "
        "followers, or --list ID for a list's members, or --table users for the profiles alone."
    )
