"""The short paths between a user and a suggestion. They show no follow that a reason could not name."""

from dataclasses import dataclass

from graphrec.results import Suggestion
from graphrec.store import Store
from graphrec.tables import TEXT
from graphrec.web.directory import DirectoryEntry, accounts_now, people_of, unnamed

SHOWN = 5


@dataclass(frozen=True)
class Between:
    total: int
    people: list[DirectoryEntry]
    """The first few: those with a name or a handle, then the others."""


@dataclass(frozen=True)
class Paths:
    friends: Between
    """The user follows them, and they follow the suggestion."""
    followers: Between
    """The suggestion follows them, and they follow the user."""
    both_follow: Between
    follow_both: Between
    shared: list[str]
    follows_you: bool


def paths(store: Store, user: str, other: Suggestion) -> Paths:
    linked: dict[str, set[str]] = {}
    for row in store.read("web/paths", {"kind": TEXT, "id": TEXT}, id=user, other=other.id).to_pylist():
        linked.setdefault(row["kind"], set()).add(row["id"])
    followed, blocked = linked.pop("followed", set()), linked.pop("blocked", set())
    now = accounts_now(store, {other.id}.union(*linked.values()))
    place = {name: at for at, name in enumerate(now.ids.all)}
    # Someone who opted out is named only to those who follow them.
    known = {
        name
        for name, at in place.items()
        if name not in blocked and not (now.closed if name in followed else now.unavailable)[at]
    }
    open_to_view = {name for name in known if not now.hides_follows[place[name]]}
    is_bare = unnamed(now)

    def between(kind: str, among: set[str], followed_by_other: bool = False) -> Between:
        is_hidden = followed_by_other and other.id not in open_to_view
        names = [] if is_hidden else sorted(linked.get(kind, set()) & among)
        places = sorted((place[name] for name in names), key=is_bare.__getitem__)
        return Between(len(names), people_of(now, places[:SHOWN]))

    return Paths(
        friends=between("friends", open_to_view),
        followers=between("followers", open_to_view, followed_by_other=True),
        both_follow=between("both_follow", known, followed_by_other=True),
        follow_both=between("follow_both", open_to_view),
        shared=other.shared,
        follows_you=other.follows_you,
    )
