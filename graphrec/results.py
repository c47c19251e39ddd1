"""What the library's verbs return."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Suggestion:
    rank: int
    id: str
    handle: str | None
    name: str | None
    score: float
    """Comparable only within one answer."""
    reason: str
    url: str | None
    bio: str | None
    friends_following: int
    via: list[str]
    """The ids of the friends that the reason names."""
    follows_you: bool
    shared: list[str]
    """The terms that the reason names."""


class Suggestions(list[Suggestion]):
    """Best first."""


@dataclass(frozen=True)
class FeatureWeight:
    weight: float | None
    """The share of friends that pass the general threshold, of those whose value is known."""
    relevant: bool
    low: float
    """The personal threshold: the median of the friends that passed."""
    high: float | None = None


@dataclass(frozen=True)
class Profile:
    id: str
    handle: str | None
    name: str | None
    source: str
    friends: int
    followers: int
    facets: dict[str, list[str]]
    """F1 to F7, each with its most frequent term first."""
    weights: dict[str, FeatureWeight]


@dataclass(frozen=True)
class Explanation:
    id: str
    eligible: bool
    rank: int | None
    """None if the account is barred, or far down."""
    reason: str
    """The evidence for the account, or why it is not suggested."""
