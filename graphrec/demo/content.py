"""What the accounts write: tweets, declared tags and lists."""

from collections.abc import Iterator
from random import Random

from graphrec.demo.accounts import AccountType, DemoAccount
from graphrec.demo.ties import communities
from graphrec.demo.vocabulary import LIST_NAMES, SENTENCES

Row = dict[str, object]

_MEAN_TWEETS = 10
_DECLARE_TAGS = 0.7
_PEOPLE_PER_LIST = 12
_TAGGED_LISTS = 0.6


def _some(terms: tuple[str, ...], count: int, random: Random) -> list[str]:
    """Different terms, the earlier ones more often."""
    left = list(terms)
    return [left.pop(int(len(left) * random.random() ** 2)) for _ in range(count)]


def invent_tweets(people: list[DemoAccount], random: Random) -> Iterator[Row]:
    for person in people:
        for number in range(round(_MEAN_TWEETS * person.energy)):
            topic = person.some_topic(random)
            sentence = random.choice(SENTENCES[person.language]).format(*_some(topic.words, 3, random))
            tags = _some(topic.tags, random.choice((0, 1, 1, 2)), random)
            yield {
                "id": f"{person.id}-tweet-{number + 1}",
                "author": person.id,
                "text": " #".join([sentence, *tags]),
                "created_at": person.some_moment(random) if number else person.last_active,
                "language": person.language,
                "tags": tags,
            }


def invent_user_tags(people: list[DemoAccount], random: Random) -> Iterator[Row]:
    for person in people:
        if person is people[0] or random.random() < _DECLARE_TAGS:
            tags = [
                tag
                for topic, share in person.interests.items()
                for tag in _some(topic.tags, round(4 * share), random)
            ]
            yield from ({"user": person.id, "tag": tag, "weight": 1.0} for tag in dict.fromkeys(tags))


def invent_lists(people: list[DemoAccount], random: Random) -> tuple[list[Row], list[Row]]:
    """The lists, and their members."""
    crowds = communities(people)
    curators = [person for person in people if person.kind is AccountType.ORDINARY]
    lists: list[Row] = []
    members: list[Row] = []
    for number in range(1, 2 + len(people) // _PEOPLE_PER_LIST):
        id, owner = f"demo-list-{number}", random.choice(curators)
        topic = owner.some_topic(random)
        lists.append(
            {
                "id": id,
                "name": random.choice(LIST_NAMES).format(topic.name).capitalize(),
                # No description: the words of one that said "generated" would tie all lists together.
                "owner": owner.id,
                "tags": _some(topic.tags, 3, random) if random.random() < _TAGGED_LISTS else None,
            }
        )
        listed = dict.fromkeys(crowds[topic].draw(random, random.randint(10, 45)))
        members += ({"list": id, "user": person.id} for person in listed)
    return lists, members
