"""What the accounts write: tweets, declared tags and lists."""

from collections.abc import Iterator
from random import Random

from graphrec.demo.accounts import AccountType, DemoAccount
from graphrec.demo.edges import topic_samplers
from graphrec.demo.vocabulary import LIST_NAMES, SENTENCES

DemoRow = dict[str, object]

_MEAN_TWEETS = 10
_DECLARE_TAGS = 0.7
_ACCOUNTS_PER_LIST = 12
_TAGGED_LISTS = 0.6


def _sample(terms: tuple[str, ...], count: int, random: Random) -> list[str]:
    """Distinct terms, with the earlier ones more likely."""
    left = list(terms)
    return [left.pop(int(len(left) * random.random() ** 2)) for _ in range(count)]


def generate_tweets(accounts: list[DemoAccount], random: Random) -> Iterator[DemoRow]:
    for account in accounts:
        for number in range(round(_MEAN_TWEETS * account.activity)):
            topic = account.random_topic(random)
            sentence = random.choice(SENTENCES[account.language]).format(*_sample(topic.words, 3, random))
            tags = _sample(topic.tags, random.choice((0, 1, 1, 2)), random)
            yield {
                "id": f"{account.id}-tweet-{number + 1}",
                "author": account.id,
                "text": " #".join([sentence, *tags]),
                "created_at": account.random_time(random) if number else account.last_active,
                "language": account.language,
                "tags": tags,
            }


def generate_user_tags(accounts: list[DemoAccount], random: Random) -> Iterator[DemoRow]:
    for account in accounts:
        if account is accounts[0] or random.random() < _DECLARE_TAGS:
            tags = [
                tag
                for topic, share in account.interests.items()
                for tag in _sample(topic.tags, round(4 * share), random)
            ]
            yield from ({"user": account.id, "tag": tag, "weight": 1.0} for tag in dict.fromkeys(tags))


def generate_lists(accounts: list[DemoAccount], random: Random) -> tuple[list[DemoRow], list[DemoRow]]:
    """The lists, and their members."""
    samplers = topic_samplers(accounts)
    curators = [account for account in accounts if account.kind is AccountType.ORDINARY]
    lists: list[DemoRow] = []
    members: list[DemoRow] = []
    for number in range(1, 2 + len(accounts) // _ACCOUNTS_PER_LIST):
        id, owner = f"demo-list-{number}", random.choice(curators)
        topic = owner.random_topic(random)
        lists.append(
            {
                "id": id,
                "name": random.choice(LIST_NAMES).format(topic.name).capitalize(),
                # No description: the words of one that said "generated" would tie all lists together.
                "owner": owner.id,
                "tags": _sample(topic.tags, 3, random) if random.random() < _TAGGED_LISTS else None,
            }
        )
        listed = dict.fromkeys(samplers[topic].draw(random, random.randint(10, 45)))
        members += ({"list": id, "user": account.id} for account in listed)
    return lists, members
