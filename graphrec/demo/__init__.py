"""An invented social network, grown from a seed. No account in it is a real person's."""

from collections import Counter
from collections.abc import Iterable, Iterator
from random import Random

import pyarrow as pa

from graphrec.demo.accounts import DEMO_USER, AccountType, DemoAccount, invent_people
from graphrec.demo.content import Row, invent_lists, invent_tweets, invent_user_tags
from graphrec.demo.ties import Ties, invent_follows, invent_shunning
from graphrec.errors import OptionError
from graphrec.tables import TABLES, Batch, Rows

__all__ = ["DEMO_USER", "MAX_USERS", "generate"]

MAX_USERS = 100_000


def generate(users: int = 3000, seed: int = 0) -> list[Batch]:
    """The same tables for the same arguments, with about 20 follows and 10 tweets a user."""
    if not 1 <= users <= MAX_USERS:
        raise OptionError(f"The demo network cannot have {users:,} users: ask for 1 to {MAX_USERS:,}.")
    random = Random(str(seed))  # as a number, -1 would be the same seed as 1
    people = invent_people(users, random)
    follows = invent_follows(people, random)
    tweets = list(invent_tweets(people, random))
    lists, members = invent_lists(people, random)
    tables: dict[str, Iterable[Row]] = {
        "users": _profiles(people, follows, tweets),
        "follows": _tie_rows(follows, "follower", "followee", "since"),
        "tweets": tweets,
        "user_tags": list(invent_user_tags(people, random)),
        "lists": lists,
        "list_members": members,
        "blocks": _tie_rows(invent_shunning(people, follows, random), "user", "target", "at"),
        "mutes": _tie_rows(invent_shunning(people, follows, random), "user", "target", "at"),
    }
    return [
        Rows(name, pa.Table.from_pylist(list(rows), TABLES[name].schema)) for name, rows in tables.items()
    ]


def _tie_rows(ties: Ties, source: str, target: str, time: str) -> Iterator[Row]:
    return ({source: person.id, target: other.id, time: moment} for (person, other), moment in ties.items())


def _profiles(people: list[DemoAccount], follows: Ties, tweets: list[Row]) -> Iterator[Row]:
    following = Counter(follower for follower, _ in follows)
    followers = Counter(followee for _, followee in follows)
    posts = Counter(tweet["author"] for tweet in tweets)
    for person in people:
        *first, last = (topic.name for topic in person.interests)
        yield {
            "id": person.id,
            "handle": person.handle,
            "name": person.handle.replace("_", " ").title(),
            "bio": f"Generated account. Into {', '.join(first)} and {last}.",
            "location": person.city,
            "language": person.language,
            "followers": followers[person],
            "following": following[person],
            "posts": posts[person.id],
            "last_active": person.last_active,
            "bot": person.kind is AccountType.BOT,
            "discoverable": person.kind is not AccountType.OPTED_OUT,
            "suspended": person.kind is AccountType.SUSPENDED,
            "private": person.kind is AccountType.PRIVATE,
            "hides_follows": False,
            "follows_complete": True,
        }
