"""The generated accounts, with the traits that decide whom they follow and what they post."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum
from itertools import product
from random import Random

from graphrec.demo.vocabulary import ADJECTIVES, ANIMALS, CITIES, LANGUAGE_SHARES, TOPICS, Topic

DEMO_USER = "amber_heron"
START = datetime(2022, 1, 1)
END = datetime(2025, 1, 1)
_DEMO_INTERESTS = ("jazz", "photography", "coffee")


class AccountType(Enum):
    """Each value is the type's share of the accounts."""

    ORDINARY = 0.925
    DORMANT = 0.025
    PRIVATE = 0.02
    OPTED_OUT = 0.015
    BOT = 0.01
    SUSPENDED = 0.005


@dataclass(frozen=True, eq=False)
class DemoAccount:
    id: str
    handle: str
    kind: AccountType
    language: str
    city: str
    interests: dict[Topic, float]
    """Shares of the account's attention, the largest first."""
    popularity: float
    """How readily others follow them: a Pareto variate, at least 1."""
    activity: float
    """How much they follow and post, around 1."""
    last_active: datetime

    @property
    def main_topic(self) -> Topic:
        return next(iter(self.interests))

    def random_topic(self, random: Random) -> Topic:
        return random.choices(list(self.interests), list(self.interests.values()))[0]

    def random_time(self, random: Random) -> datetime:
        return _between(START, self.last_active, random)


def generate_accounts(count: int, random: Random) -> list[DemoAccount]:
    """The first is `DEMO_USER`."""
    topics = {topic.name: topic for topic in TOPICS}
    interests = _shares([topics[name] for name in _DEMO_INTERESTS])
    first = DemoAccount("demo-1", DEMO_USER, AccountType.ORDINARY, "en", "Dublin", interests, 6.0, 2.5, END)
    handles = _handles(count - 1, random)
    return [first, *(_account(f"demo-{n}", handle, random) for n, handle in enumerate(handles, 2))]


def _handles(count: int, random: Random) -> list[str]:
    plain = [handle for handle in map("_".join, product(ADJECTIVES, ANIMALS)) if handle != DEMO_USER]
    random.shuffle(plain)
    rounds = (divmod(n, len(plain)) for n in range(count))
    return [f"{plain[place]}_{repeat + 1}" if repeat else plain[place] for repeat, place in rounds]


def _account(id: str, handle: str, random: Random) -> DemoAccount:
    [kind] = random.choices(list(AccountType), [kind.value for kind in AccountType])
    [language] = random.choices(list(LANGUAGE_SHARES), list(LANGUAGE_SHARES.values()))
    days_quiet = (450, 900) if kind is AccountType.DORMANT else (0, 30)
    return DemoAccount(
        id=id,
        handle=handle,
        kind=kind,
        language=language,
        city=random.choice(CITIES[language]),
        interests=_interests(random),
        popularity=1.0 if kind is AccountType.BOT else random.paretovariate(1.3),
        activity=3.0 if kind is AccountType.BOT else random.lognormvariate(-0.25, 0.7),
        last_active=_between(END - timedelta(days_quiet[1]), END - timedelta(days_quiet[0]), random),
    )


def _interests(random: Random) -> dict[Topic, float]:
    first = random.randrange(len(TOPICS))
    related = first + random.choice((-2, -1, 1, 2))
    others = random.sample(range(len(TOPICS)), random.randint(0, 2))
    return _shares([TOPICS[place % len(TOPICS)] for place in (first, related, *others)])


def _shares(topics: list[Topic]) -> dict[Topic, float]:
    """Each topic gets half the attention of the one before."""
    weights = {topic: 0.5**place for place, topic in enumerate(dict.fromkeys(topics))}
    total = sum(weights.values())
    return {topic: weight / total for topic, weight in weights.items()}


def _between(first: datetime, last: datetime, random: Random) -> datetime:
    return first + timedelta(seconds=int((last - first).total_seconds() * random.random()))
