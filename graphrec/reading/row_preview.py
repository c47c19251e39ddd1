"""A row in plain words, so that a column taken for another shows at a glance."""

from collections.abc import Mapping
from typing import Any

from graphrec.tables import TABLES

_SENTENCES = {
    "follows": "{follower} follows {followee}",
    "users": "{id} is a user",
    "tweets": "{author} wrote post {id}",
    "user_tags": "{user} is interested in {tag}",
    "lists": "{id} is a list",
    "list_members": "{user} is on list {list}",
    "blocks": "{user} blocks {target}",
    "mutes": "{user} mutes {target}",
    "dismissals": "{user} dismissed {target}",
    "unfollows": "{user} unfollowed {target}",
    "requests": "{user} asked to follow {target}",
    "interactions": "{user} interacted with {target}",
    "impressions": "{user} was shown {target}",
    "suggested": "{suggestion} is suggested to {user}",
}


def in_words(table: str, row: Mapping[str, Any]) -> str:
    short = {name: " ".join(str(row.get(name))[:60].split()) for name in TABLES[table].required}
    return _SENTENCES.get(table, f"a row of {table}").format_map(short)
