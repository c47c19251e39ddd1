"""py2neo: its `Graph` as a way in, and its `Subgraph` as a way out."""

from typing import Any

from graphrec.extras import require
from graphrec.interop.extract import extract
from graphrec.store import Store


def login_of(graph: Any) -> tuple[str, tuple[str, str], str | None]:
    """The address, the user and password, and the database. graphrec itself talks through Neo4j's driver."""
    profile = graph.service.profile
    return f"{profile.scheme}://{profile.address}", profile.auth, graph.name


def to_py2neo(store: Store, user: str) -> Any:
    py2neo = require("py2neo")
    found = extract(store, user, require("pytz", "py2neo").utc)  # py2neo cannot send Python's own UTC

    def node(label: str, key: str, properties: dict[str, Any]) -> Any:
        made = py2neo.Node(label)
        made.update(properties)
        made.__primarylabel__, made.__primarykey__ = label, key  # what `Graph.merge` matches on
        return made

    users = {row["id"]: node("User", "id", row) for row in found.users}
    tags = {row["tag"]: node("Tag", "name", {"name": row["tag"]}) for row in found.user_tags}
    follows = [
        py2neo.Relationship(users[row.pop("follower")], "FOLLOWS", users[row.pop("followee")], **row)
        for row in found.follows
    ]
    tagged = [
        py2neo.Relationship(users[row.pop("user")], "TAGGED", tags[row.pop("tag")], **row)
        for row in found.user_tags
    ]
    return py2neo.Subgraph([*users.values(), *tags.values()], follows + tagged)
