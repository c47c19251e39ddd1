"""A site's own rules: who may see whom, and who gets a chance. `rules_file.py` reads them from TOML."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from graphrec import attributes
from graphrec.attributes import Attributes

Conditions = tuple[tuple[str, tuple[str, ...]], ...]
"""Attributes that must all match, each with the values that do."""


def meets(held: Attributes, conditions: Conditions, if_unknown: bool = False) -> bool:
    def is_met(value: str | None, wanted: Iterable[str]) -> bool:
        found = {attributes.matches(value, each) for each in wanted}
        return True in found or (if_unknown and None in found)

    return all(is_met(held.get(name), wanted) for name, wanted in conditions)


@dataclass(frozen=True)
class Never:
    """A user who meets `user` sees no account that meets `account`."""

    user: Conditions = ()
    account: Conditions = ()


@dataclass(frozen=True)
class Boost:
    factor: float
    account: Conditions = ()
    joined_within_days: float | None = None


class AudienceKey(NamedTuple):
    """What the audience rules see of a user or an account, as two numbers that arrays can hold too."""

    group: int
    """A hash of the values under `same`."""
    never: int
    """A bit for each `never` rule whose conditions are met."""


@dataclass(frozen=True)
class Rules:
    same: tuple[str, ...] = ()
    never: tuple[Never, ...] = ()
    boosts: tuple[Boost, ...] = ()
    max_share: float | None = None

    def __bool__(self) -> bool:
        return bool(self.limit_audience or self.boosts or self.max_share)

    @property
    def limit_audience(self) -> bool:
        return bool(self.same or self.never)

    @property
    def attribute_names(self) -> Iterator[str]:
        yield from self.same
        for rule in self.never:
            yield from (name for name, _ in rule.user + rule.account)
        for boost in self.boosts:
            yield from (name for name, _ in boost.account)

    def lacked_by(self, held: Attributes) -> list[str]:
        """The attributes under `same` that are missing. Whoever lacks one sees nobody, and is not seen."""
        return [name for name in self.same if name not in held]

    def user_key(self, held: Attributes) -> AudienceKey:
        return self._key(held, [rule.user for rule in self.never], no_group=-1)

    def account_key(self, held: Attributes) -> AudienceKey:
        return self._key(held, [rule.account for rule in self.never], no_group=-2)

    def bar(self, user: Attributes, account: Attributes) -> bool:
        """Whether a user with these attributes may not see an account with those."""
        return are_apart(self.user_key(user), self.account_key(account))

    def _key(self, held: Attributes, sides: list[Conditions], no_group: int) -> AudienceKey:
        bits = sum(meets(held, conditions, if_unknown=True) << at for at, conditions in enumerate(sides))
        if self.lacked_by(held):
            return AudienceKey(no_group, bits)
        values = json.dumps([attributes.comparable(held[name]) for name in self.same])
        return AudienceKey(
            int.from_bytes(hashlib.blake2b(values.encode(), digest_size=8).digest()) >> 1, bits
        )


def are_apart(user: AudienceKey, account: AudienceKey) -> bool:
    """The audience rule. With arrays in the keys, it gives an array."""
    return (user.group != account.group) | (user.never & account.never != 0)


NO_RULES = Rules()
