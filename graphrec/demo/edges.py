"""Who follows, blocks and mutes whom."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import accumulate
from operator import itemgetter
from random import Random

from graphrec.demo.accounts import AccountType, DemoAccount
from graphrec.demo.vocabulary import Topic

DatedEdges = dict[tuple[DemoAccount, DemoAccount], datetime]

_MEAN_FOLLOWS = 17
# How a user finds an account to follow. The rest is by shared topic.
_FRIEND_OF_FRIEND = 0.45
_SAME_CITY = 0.04
_ANYONE = 0.04

_FOLLOW_BACK = 0.55
_TRIES = 8
_BLOCKING_SHARE = 0.03


class WeightedSampler:
    """Draws accounts in proportion to their weights."""

    def __init__(self, weighted: Iterable[tuple[DemoAccount, float]]) -> None:
        weights = dict(weighted)
        self._accounts = list(weights)
        self._totals = list(accumulate(weights.values()))

    def draw(self, random: Random, count: int = 1) -> list[DemoAccount]:
        return random.choices(self._accounts, cum_weights=self._totals, k=count)


def _by_popularity(accounts: Iterable[DemoAccount]) -> WeightedSampler:
    return WeightedSampler((account, account.popularity) for account in accounts)


def topic_samplers(accounts: list[DemoAccount]) -> dict[Topic, WeightedSampler]:
    members: dict[Topic, list[tuple[DemoAccount, float]]] = defaultdict(list)
    for account in accounts:
        for topic, share in account.interests.items():
            members[topic].append((account, account.popularity * share**2))
    return {topic: WeightedSampler(weighted) for topic, weighted in members.items()}


class _FollowGraph:
    """The follow graph, grown in order of time so that triangles close over follows already made."""

    def __init__(self, accounts: list[DemoAccount], random: Random) -> None:
        self.follows: DatedEdges = {}
        self._random = random
        self._accounts = accounts
        self._friends: dict[DemoAccount, list[DemoAccount]] = {account: [] for account in accounts}
        self._everyone = _by_popularity(accounts)
        self._by_topic = topic_samplers(accounts)
        self._by_city = {
            city: _by_popularity(account for account in accounts if account.city == city)
            for city in {account.city for account in accounts}
        }

    def follow_someone(self, account: DemoAccount, at: datetime) -> None:
        for _ in range(_TRIES):
            other = self._pick_candidate(account)
            if other and other is not account and (account, other) not in self.follows:
                self._add(account, other, at)
                self._perhaps_follow_back(other, account, at)
                return

    def _pick_candidate(self, account: DemoAccount) -> DemoAccount | None:
        random = self._random
        if account.kind is AccountType.BOT:
            return random.choice(self._accounts)
        draw = random.random()
        if draw < _ANYONE:
            return self._everyone.draw(random)[0]
        if draw < _ANYONE + _SAME_CITY:
            return self._by_city[account.city].draw(random)[0]
        if draw < _ANYONE + _SAME_CITY + _FRIEND_OF_FRIEND:
            return self._friend_of_friend(account)
        return self._by_topic[account.random_topic(random)].draw(random)[0]

    def _friend_of_friend(self, account: DemoAccount) -> DemoAccount | None:
        for _ in range(2):
            if not self._friends[account]:
                return None
            account = self._random.choice(self._friends[account])
        return account

    def _perhaps_follow_back(self, account: DemoAccount, follower: DemoAccount, followed: datetime) -> None:
        # The more popular, the less likely to return a follow.
        chance = 0 if follower.kind is AccountType.BOT else _FOLLOW_BACK / account.popularity
        if self._random.random() < chance and (account, follower) not in self.follows:
            at = followed + timedelta(minutes=self._random.randint(1, 3000))
            if at <= account.last_active:
                self._add(account, follower, at)

    def _add(self, account: DemoAccount, other: DemoAccount, at: datetime) -> None:
        self.follows[account, other] = at
        self._friends[account].append(other)


def generate_follows(accounts: list[DemoAccount], random: Random) -> DatedEdges:
    attempts = [
        (account, account.random_time(random))
        for account in accounts
        for _ in range(round(_MEAN_FOLLOWS * account.activity))
    ]
    graph = _FollowGraph(accounts, random)
    for account, at in sorted(attempts, key=itemgetter(1)):
        graph.follow_someone(account, at)
    return graph.follows


def generate_blocks(accounts: list[DemoAccount], follows: DatedEdges, random: Random) -> DatedEdges:
    """Blocks or mutes: of prominent accounts in one's own community, with no follow either way."""
    samplers = topic_samplers(accounts)
    blocks: DatedEdges = {}
    for account in random.sample(accounts, round(_BLOCKING_SHARE * len(accounts))):
        [other] = samplers[account.main_topic].draw(random)
        if other is not account and (account, other) not in follows and (other, account) not in follows:
            blocks[account, other] = account.random_time(random)
    return blocks
