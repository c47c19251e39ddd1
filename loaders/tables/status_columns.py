"""Status columns say that a row is private, deleted, pending, undirected, or another kind of tie."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.attributes import NO, YES
from graphrec.store.consent import OPT_OUTS
from graphrec.tables import FLAG, TABLES, Rows
from graphrec.text.ids import PADDING

from .mapping import TableMapping
from .mapping.names import conditions_in, name_key
from .raw_table import ColumnCells
from .values import NO_VALUE, to_arrow
from .values.column import ColumnContext, as_text

LEFT_OUT, BOTH_WAYS = "left out", "both ways"

Masks = dict[str, pa.Array]
"""For each status, the rows that have it."""
StatusRule = Callable[[str], str | None]
"""From a cell in lower case to its row's status, if any. Raises ValueError with the cause if unclear.

A status is `LEFT_OUT`, `BOTH_WAYS`, a flag of users, another table, or a kind of interaction.
"""

_DELETED = "deleted del removed discarded"
_NOT_PUBLIC = ("unlisted", "private", "followers", "direct", "limited")
_PRIVATE = f"{' '.join(_NOT_PUBLIC)} protected friends me hidden secret draft deleted removed trash"
_PRIVATE_AUTHOR = "userprotected authorprotected userprivate authorprivate"
_OTHER_TIES = {"pending": "requests", "requested": "requests", "blocked": "blocks"}
_NOT_IN_FORCE = "pending requested invited rejected declined denied cancelled canceled blocked unfollowed"
_APPROVAL_COLUMNS = ("pending", "requested", "accepted", "approved", "confirmed", "status", "state")
_SUSPENDED = "deleted removed suspended banned deactivated disabled"
_NOT_USERS = ("hashtag", "tag", "tweet", "post", "url", "link", "media")
_NOT_TIES = ("posts", "posted", "created", "wrote", "authored", "tags", "tagged", "contains")
_NOUNS = {
    "users": "user|account|profile",
    "tweets": "post|tweet",
    "lists": "list",
    "follows": "request|edge|follow(?=stat|type)",
}
_TIES = {
    "follows": "follow follows followed following friend friends knows subscribe directed directed_edge edge",
    BOTH_WAYS: "undirected mutual both friendship friends_with",
    "blocks": "block blocks blocked blocking",
    "mutes": "mute mutes muted muting",
    "mention": "mention mentions mentioned mt",
    "reply": "reply replies replied replied_to replies_to comment re",
    "repost": "repost reposted retweet retweets retweeted boost reblog rt",
    "quote": "quote quotes quoted",
    "like": "like likes liked favorite favourite",
}
_TIE_OF = {word: tie for tie, words in _TIES.items() for word in words.split()}
_EMPTY = [word.lower() for word in NO_VALUE]


def _word(cell: str) -> str:
    word = unicodedata.normalize("NFKC", cell).lower().rstrip(".")
    return re.sub("^only[ _-]?|[ _-]?only$", "", word)


def _if_true(status: str) -> StatusRule:
    def rule(cell: str) -> str | None:
        if cell in NO or cell.startswith(("1970-01-01", "0001-01-01")):
            return None
        if cell in YES or any(map(str.isdigit, cell)):  # a date, as in `deleted_at`, means true
            return status
        raise ValueError("is neither true nor false")

    return rule


def _if_among(words: Sequence[str] | str, status: str) -> StatusRule:
    known = words.split() if isinstance(words, str) else words
    return lambda cell: status if cell in known else None


def _visibility(cell: str) -> str | None:
    """A number is refused: sites differ on whether 0 or 1 is public."""
    if cell not in ("public", *_NOT_PUBLIC):
        raise ValueError(f"is none of public, {', '.join(_NOT_PUBLIC)}")
    return None if cell == "public" else LEFT_OUT


def _privacy(cell: str) -> str | None:
    if cell in _PRIVATE.split():
        return LEFT_OUT
    return None if cell in ("everyone", "all") else _visibility(cell)


def _tie_status(cell: str) -> str | None:
    if cell.isdigit() and cell != "1":
        raise ValueError("is a code that may mean pending or ended; write accepted or pending in its place")
    return LEFT_OUT if cell in (*f"{_NOT_IN_FORCE} {_DELETED} inactive".split(), *NO) else None


def _user_type(cell: str) -> str | None:
    if cell in _NOT_USERS:
        raise ValueError("is no kind of user; keep only the users and the ties between them")
    return {"bot": "bot", "private": "private", "protected": "private"}.get(cell)


def _tie(strict: bool, is_sure: bool = True) -> StatusRule:
    def rule(cell: str) -> str | None:
        word = cell.replace(" ", "_").removeprefix(":")
        if word.startswith(("unfollow", "unblock", "unmute")):
            raise ValueError("is an event, whose order matters; give such rows to `graphrec record`")
        if word in ("in", "incoming", "inbound", "follower", "followers", "followed_by"):
            raise ValueError("may turn this row round; write every row with the follower in one column")
        if not is_sure and (word in _NOT_TIES or (strict and word not in _TIE_OF)):
            raise ValueError("is no known kind of tie; pass --table follows if all such rows are follows")
        return _TIE_OF.get(word)

    return rule


def _if_no_user(cell: str) -> str | None:
    """A site may let people follow tags and pages too."""
    return None if re.search("user|person|account|profile|member", cell) else LEFT_OUT


def _user_label(cell: str) -> None:
    if _if_no_user(cell):
        raise ValueError("is no label of users; keep only the users, or pass --table users")


def _rules_by_names(table: str, is_sure: bool) -> dict[str, StatusRule]:
    """Each key lists the names that share a rule, spelt as `StatusColumns._stem` leaves them."""
    deleted = {_DELETED: _if_true(LEFT_OUT)}
    if table in ("tweets", "lists"):
        return deleted | {
            f"private protected hidden draft {_PRIVATE_AUTHOR}": _if_true(LEFT_OUT),
            "public published active visible": _if_among(NO, LEFT_OUT),
            "visibility": _visibility,
            "recipient recipientid receiver receiverid": lambda cell: LEFT_OUT,  # a direct message
            "privacy": _privacy,
            "mode status state access audience": _if_among(_PRIVATE, LEFT_OUT),
        }
    if table == "users":
        return {
            f"{_DELETED} {_SUSPENDED}": _if_true("suspended"),
            "active enabled": _if_among(NO, "suspended"),
            "status state": _if_among(f"{_SUSPENDED} closed", "suspended"),
            "public": _if_among(NO, "private"),
            "private protected": _if_among(YES, "private"),
            "type kind nodetype": _user_type,
            "visibility privacy mode": _if_among(_PRIVATE, "private"),
        } | ({} if is_sure else {"labels": _user_label})
    ended = deleted | {
        "active accepted approved confirmed": _if_among(NO, LEFT_OUT),
        "status state": _tie_status,
    }
    if table == "follows":
        return ended | {
            "private hidden unfollowed ended": _if_true(LEFT_OUT),
            "blocked": _if_true("blocks"),
            "pending": _if_true("requests"),
            "requested": _if_among(YES, "requests"),
            "accepted approved confirmed": _if_among(NO, "requests"),
            "status state": lambda cell: _OTHER_TIES.get(cell) or _tie_status(cell),
            "visibility privacy": _if_among(_PRIVATE, LEFT_OUT),
            "weight sign rating": lambda cell: LEFT_OUT if cell.startswith(("-", "−")) else None,
            "undirected mutual reciprocal bidirectional symmetric": _if_among(YES, BOTH_WAYS),
            "following follow": _if_among(NO, LEFT_OUT),
            "followeetype followedtype followabletype targettype": _if_no_user,
            "directed": _if_among(NO, BOTH_WAYS),
            "direction label": _tie(False, is_sure),
            "type kind relationship relation relationshiptype interaction action": _tie(True, is_sure),
        }
    if table == "interactions":
        return (
            deleted
            | {"private": _if_true(LEFT_OUT), "targettype": _if_no_user}
            | ({} if is_sure else {"kind": _other_table})
        )
    return ended if table in ("list_members", "user_tags") else deleted


def _other_table(cell: str) -> str | None:
    return tie if (tie := _tie(strict=False)(cell)) in ("follows", "blocks", "mutes") else None


class StatusColumns:
    def __init__(self, mapping: TableMapping) -> None:
        self.table, header = mapping.table.name, mapping.raw.header
        # Where the table is sure, an unknown kind of tie is no bad row.
        says_follows = self.table == "follows" and any(name_key(name).startswith("follow") for name in header)
        grouped = {} if mapping.is_export else _rules_by_names(self.table, mapping.is_named or says_follows)
        self.rules = {name: rule for names, rule in grouped.items() for name in names.split()}
        self._mapping = mapping
        self.conditions: dict[str, list[tuple[str, str]]] = {}
        """For a column's name key, the flags of users that it was named for, each with its test."""
        for flag, text in mapping.chosen.items() if self.table == "users" else ():
            for test, key in conditions_in(flag, text, header):
                self.conditions.setdefault(key, []).append((flag, test))

    def _stem(self, name: str) -> str:
        """`is_deleted`, `post_deleted`, `deleted_flag` and `deleted_at` all say `deleted`."""
        noun = _NOUNS.get(self.table, "")
        return re.sub(f"^(is)?({noun})?|({noun})?(flag|(?<=ed)(at|on|date|time))?$", "", name_key(name))

    def shows_pending(self, header: Sequence[str]) -> bool:
        """Whether the file has a column for pending follows, and so also supplies `requests`."""
        return self.table == "follows" and any(self._stem(name) in _APPROVAL_COLUMNS for name in header)

    def positions(self, header: Sequence[str], taken: set[int]) -> list[int]:
        return [
            at
            for at, name in enumerate(header)
            if name_key(name) in self.conditions or (self._stem(name) in self.rules and at not in taken)
        ]

    def masks(self, name: str, given: ColumnCells, column: ColumnContext) -> Iterator[tuple[str, pa.Array]]:
        """Each status that a column gives, with its rows. For a flag: the rows that it hides, or null."""
        cells = pc.utf8_trim(as_text(given), PADDING)
        is_empty = pc.is_in(pc.utf8_lower(pc.fill_null(cells, "")), pa.array(_EMPTY))
        for flag, test in self.conditions.get(name_key(name), ()):
            value = is_empty if test in ("empty", "filled") else to_arrow(cells, column, FLAG, is_id=False)
            yield flag, pc.equal(value, OPT_OUTS[flag] != (test in ("not", "filled")))
            column = replace(
                column, bad={}
            )  # its cells have a meaning now, even if its name's rule knows none
        if self._stem(name) not in self.rules:
            return
        rule = self.rules[self._stem(name)]
        if self._mapping.attribute_positions([name]):  # it can still hide an account, but may hold any value
            column = replace(column, bad={})
        statuses = column.each_distinct(
            pc.if_else(is_empty, None, cells), lambda c: rule(_word(c)), pa.string()
        )
        if name_key(name) in ("acceptedat", "approvedat") and self.table == "follows":
            statuses = pc.if_else(is_empty, "requests", statuses)
        for status in pc.unique(statuses).drop_null().to_pylist():
            yield status, pc.equal(statuses, status).fill_null(False)

    def apply(self, data: pa.Table, masks: Masks) -> Iterator[Rows]:
        """Sets the flags of users, or moves each tie to the table that its status names."""
        if self.table == "users":
            columns = dict(zip(data.column_names, data.columns, strict=True))
            stated = {flag for conditions in self.conditions.values() for flag, _ in conditions}
            for flag, mask in masks.items():
                hiding = OPT_OUTS[flag]
                own = columns.get(flag, pa.scalar(not hiding if flag in stated else None, FLAG))
                columns[flag] = pc.equal(pc.or_kleene(mask, pc.equal(own, hiding)), hiding)
            yield Rows("users", pa.table(columns))
            return
        elsewhere = {tie: mask for tie, mask in masks.items() if tie not in (BOTH_WAYS, self.table)}
        own = pc.invert(reduce(pc.or_, elsewhere.values(), pa.repeat(False, len(data))))
        yield Rows(self.table, data.filter(own) if elsewhere else data)
        if BOTH_WAYS in masks:
            back = data.filter(pc.and_(own, masks[BOTH_WAYS]))
            yield Rows("follows", back.rename_columns({"follower": "followee", "followee": "follower"}))
        when = [name for name in ("since", "at") if name in data.column_names]
        for tie, mask in elsewhere.items():
            other = TABLES.get(tie, TABLES["interactions"])
            names = [*other.required, *["since" if tie == "follows" else "at"] * len(when)]
            moved = data.filter(mask).select([*TABLES[self.table].required, *when]).rename_columns(names)
            moved = moved if tie in TABLES else moved.append_column("kind", pa.repeat(tie, len(moved)))
            yield Rows(other.name, moved)
