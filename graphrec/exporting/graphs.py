"""The stored graph as a NetworkX or py2neo object."""

from typing import Any

from graphrec.exporting.subgraph import read_subgraph
from graphrec.extras import require
from graphrec.store import Store


def to_networkx(store: Store, user: str | None) -> Any:
    made = require("networkx").DiGraph()
    stored = read_subgraph(store, user)
    made.add_nodes_from((row.pop("id"), row) for row in stored.users)
    made.add_edges_from((row.pop("follower"), row.pop("followee"), row) for row in stored.follows)
    for row in stored.user_tags:
        made.nodes[row["user"]].setdefault("tags", {})[row["tag"]] = row.get("weight", 1.0)
    return made


def to_py2neo(store: Store, user: str) -> Any:
    py2neo = require("py2neo")
    stored = read_subgraph(store, user, require("pytz", "py2neo").utc)  # py2neo cannot send Python's own UTC

    def node(label: str, key: str, properties: dict[str, Any]) -> Any:
        made = py2neo.Node(label)
        made.update(properties)
        made.__primarylabel__, made.__primarykey__ = label, key  # what `Graph.merge` matches on
        return made

    users = {row["id"]: node("User", "id", row) for row in stored.users}
    tags = {row["tag"]: node("Tag", "name", {"name": row["tag"]}) for row in stored.user_tags}
    follows = [
        py2neo.Relationship(users[row.pop("follower")], "FOLLOWS", users[row.pop("followee")], **row)
        for row in stored.follows
    ]
    tagged = [
        py2neo.Relationship(users[row.pop("user")], "TAGGED", tags[row.pop("tag")], **row)
        for row in stored.user_tags
    ]
    return py2neo.Subgraph([*users.values(), *tags.values()], follows + tagged)
