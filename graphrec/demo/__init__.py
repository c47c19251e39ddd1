"""A synthetic social network, generated from a seed. It holds no real people."""

from collections import Counter
from collections.abc import Iterable, Iterator
from random import Random

import pyarrow as pa

from graphrec.attributes import as_cell
from graphrec.demo.accounts import DEMO_USER, AccountType, DemoAccount, generate_accounts
from graphrec.demo.content import DemoRow, generate_lists, generate_tweets, generate_user_tags
from graphrec.demo.edges import DatedEdges, generate_blocks, generate_follows
from graphrec.errors import OptionError
from graphrec.tables import TABLES, Batch, Rows

__all__ = ["DEMO_USER", "MAX_USERS", "generate"]

MAX_USERS = 100_000
MINORS_APART = 12  # every twelfth account is one, so that there is something to try rules on


def generate(users: int = 3000, seed: int = 0) -> list[Batch]:
    """The same tables for the same arguments, with about 20 follows and 10 tweets a user."""
    if not 1 <= users <= MAX_USERS:
        raise OptionError(f"The demo network cannot have {users:,} users: ask for 1 to {MAX_USERS:,}.")
    random = Random(str(seed))  # as a number, -1 would be the same seed as 1
    accounts = generate_accounts(users, random)
    follows = generate_follows(accounts, random)
    tweets = list(generate_tweets(accounts, random))
    lists, members = generate_lists(accounts, random)
    tables: dict[str, Iterable[DemoRow]] = {
        "users": _profiles(accounts, follows, tweets),
        "follows": _edge_rows(follows, "follower", "followee", "since"),
        "tweets": tweets,
        "user_tags": list(generate_user_tags(accounts, random)),
        "lists": lists,
        "list_members": members,
        "blocks": _edge_rows(generate_blocks(accounts, follows, random), "user", "target", "at"),
        "mutes": _edge_rows(generate_blocks(accounts, follows, random), "user", "target", "at"),
    }
    return [
        Rows(name, pa.Table.from_pylist(list(rows), TABLES[name].schema)) for name, rows in tables.items()
    ]


def _edge_rows(edges: DatedEdges, source: str, target: str, time: str) -> Iterator[DemoRow]:
    return ({source: account.id, target: other.id, time: at} for (account, other), at in edges.items())


def _profiles(accounts: list[DemoAccount], follows: DatedEdges, tweets: list[DemoRow]) -> Iterator[DemoRow]:
    following = Counter(follower for follower, _ in follows)
    followers = Counter(followee for _, followee in follows)
    posts = Counter(tweet["author"] for tweet in tweets)
    for number, account in enumerate(accounts, start=1):
        *first, last = (topic.name for topic in account.interests)
        yield {
            "id": account.id,
            "handle": account.handle,
            "name": account.handle.replace("_", " ").title(),
            "bio": f"Generated account. Into {', '.join(first)} and {last}.",
            "location": account.city,
            "language": account.language,
            "followers": followers[account],
            "following": following[account],
            "posts": posts[account.id],
            "last_active": account.last_active,
            "bot": account.kind is AccountType.BOT,
            "discoverable": account.kind is not AccountType.OPTED_OUT,
            "suspended": account.kind is AccountType.SUSPENDED,
            "private": account.kind is AccountType.PRIVATE,
            "hides_follows": False,
            "follows_complete": True,
            "attributes": as_cell(
                {"city": account.city, "minor": "false" if number % MINORS_APART else "true"}
            ),
        }
