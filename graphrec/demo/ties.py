"""Who follows, blocks and mutes whom."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import accumulate
from operator import itemgetter
from random import Random

from graphrec.demo.accounts import AccountType, DemoAccount
from graphrec.demo.vocabulary import Topic

Ties = dict[tuple[DemoAccount, DemoAccount], datetime]

_MEAN_CHOICES = 17
_FRIEND_OF_FRIEND = 0.45
_NEIGHBOUR = 0.04
_ANYONE = 0.04
_FOLLOW_BACK = 0.55
_TRIES = 8
_SHUNNING_SHARE = 0.03


class Crowd:
    """People to draw from, each as often as their weight."""

    def __init__(self, weighted: Iterable[tuple[DemoAccount, float]]) -> None:
        weights = dict(weighted)
        self._people = list(weights)
        self._totals = list(accumulate(weights.values()))

    def draw(self, random: Random, count: int = 1) -> list[DemoAccount]:
        return random.choices(self._people, cum_weights=self._totals, k=count)


def communities(people: list[DemoAccount]) -> dict[Topic, Crowd]:
    members: dict[Topic, list[tuple[DemoAccount, float]]] = defaultdict(list)
    for person in people:
        for topic, share in person.interests.items():
            members[topic].append((person, person.appeal * share**2))
    return {topic: Crowd(weighted) for topic, weighted in members.items()}


class _Growth:
    """The follow graph, grown in order of time so that triangles close over follows already made."""

    def __init__(self, people: list[DemoAccount], random: Random) -> None:
        self.follows: Ties = {}
        self._random = random
        self._people = people
        self._friends: dict[DemoAccount, list[DemoAccount]] = {person: [] for person in people}
        self._everyone = Crowd((person, person.appeal) for person in people)
        self._communities = communities(people)
        self._cities = {
            city: Crowd((person, person.appeal) for person in people if person.city == city)
            for city in {person.city for person in people}
        }

    def follow_someone(self, person: DemoAccount, moment: datetime) -> None:
        for _ in range(_TRIES):
            other = self._come_across(person)
            if other and other is not person and (person, other) not in self.follows:
                self._add(person, other, moment)
                self._perhaps_follow_back(other, person, moment)
                return

    def _come_across(self, person: DemoAccount) -> DemoAccount | None:
        random = self._random
        if person.kind is AccountType.BOT:
            return random.choice(self._people)
        way = random.random()
        if way < _ANYONE:
            return self._everyone.draw(random)[0]
        if way < _ANYONE + _NEIGHBOUR:
            return self._cities[person.city].draw(random)[0]
        if way < _ANYONE + _NEIGHBOUR + _FRIEND_OF_FRIEND:
            return self._friend_of_friend(person)
        return self._communities[person.some_topic(random)].draw(random)[0]

    def _friend_of_friend(self, person: DemoAccount) -> DemoAccount | None:
        for _ in range(2):
            if not self._friends[person]:
                return None
            person = self._random.choice(self._friends[person])
        return person

    def _perhaps_follow_back(self, person: DemoAccount, follower: DemoAccount, followed: datetime) -> None:
        # The more sought after, the less likely to return a follow.
        chance = 0 if follower.kind is AccountType.BOT else _FOLLOW_BACK / person.appeal
        if self._random.random() < chance and (person, follower) not in self.follows:
            moment = followed + timedelta(minutes=self._random.randint(1, 3000))
            if moment <= person.last_active:
                self._add(person, follower, moment)

    def _add(self, person: DemoAccount, other: DemoAccount, moment: datetime) -> None:
        self.follows[person, other] = moment
        self._friends[person].append(other)


def invent_follows(people: list[DemoAccount], random: Random) -> Ties:
    turns = [
        (person, person.some_moment(random))
        for person in people
        for _ in range(round(_MEAN_CHOICES * person.energy))
    ]
    growth = _Growth(people, random)
    for person, moment in sorted(turns, key=itemgetter(1)):
        growth.follow_someone(person, moment)
    return growth.follows


def invent_shunning(people: list[DemoAccount], follows: Ties, random: Random) -> Ties:
    """Blocks or mutes: of prominent accounts in one's own community, with no follow either way."""
    crowds = communities(people)
    shunned: Ties = {}
    for person in random.sample(people, round(_SHUNNING_SHARE * len(people))):
        [other] = crowds[person.main_topic].draw(random)
        if other is not person and (person, other) not in follows and (other, person) not in follows:
            shunned[person, other] = person.some_moment(random)
    return shunned
