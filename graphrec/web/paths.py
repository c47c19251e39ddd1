"""The two-step paths between a user and a suggestion, under the same privacy rules as reasons."""

from dataclasses import dataclass
from itertools import compress

from graphrec.profiles import audience
from graphrec.results import Suggestion
from graphrec.store import Store
from graphrec.tables import TEXT
from graphrec.web.finder import AccountSummary, read_accounts, summaries, unnamed

MAX_SHOWN = 5


@dataclass(frozen=True)
class PathGroup:
    """The accounts in the middle of one kind of path."""

    total: int
    people: list[AccountSummary]
    """The first few: those that the reason names, those with a name or a handle, then the others."""


@dataclass(frozen=True)
class Paths:
    friends: PathGroup
    """The user follows them, and they follow the suggestion."""
    followers: PathGroup
    """The suggestion follows them, and they follow the user."""
    both_follow: PathGroup
    follow_both: PathGroup
    shared: list[str]
    """The terms that the reason names, if the user has them too."""
    follows_you: bool


def paths(store: Store, user: str, other: Suggestion) -> Paths:
    linked: dict[str, set[str]] = {}
    for row in store.read("web/paths", {"kind": TEXT, "id": TEXT}, id=user, other=other.id).to_pylist():
        linked.setdefault(row["kind"], set()).add(row["id"])
    followed, blocked = linked.pop("followed", set()), linked.pop("blocked", set())
    accounts = read_accounts(store, {user, other.id}.union(*linked.values()))
    row_of = {name: at for at, name in enumerate(accounts.ids.all)}
    own = accounts.attributes(row_of[user]) if user in row_of else {}
    blocked.update(compress(row_of, audience.barred([own], accounts, store.rules())[0]))
    # Someone who opted out is named only to those who follow them.
    nameable = {
        name
        for name, at in row_of.items()
        if name not in blocked and not (accounts.closed if name in followed else accounts.unavailable)[at]
    }
    follows_visible = {name for name in nameable if not accounts.hides_follows[row_of[name]]}
    is_unnamed, named = unnamed(accounts), {row_of.get(friend) for friend in other.via}

    def group(kind: str, among: set[str], followed_by_other: bool = False) -> PathGroup:
        is_hidden = followed_by_other and other.id not in follows_visible
        names = [] if is_hidden else sorted(linked.get(kind, set()) & among)
        rows = sorted((row_of[name] for name in names), key=lambda at: (at not in named, is_unnamed[at]))
        return PathGroup(len(names), summaries(accounts, rows[:MAX_SHOWN]))

    return Paths(
        friends=group("friends", follows_visible),
        followers=group("followers", follows_visible, followed_by_other=True),
        both_follow=group("both_follow", nameable, followed_by_other=True),
        follow_both=group("follow_both", follows_visible),
        shared=other.shared if any(each["code"].startswith("shared_") for each in other.evidence) else [],
        follows_you=other.follows_you,
    )
