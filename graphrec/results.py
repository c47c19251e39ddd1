"""What the library's verbs return."""

import re
from dataclasses import dataclass, fields
from typing import Any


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

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each."""
        from graphrec.extras import require

        columns = [field.name for field in fields(Suggestion)]
        return require("pandas").DataFrame([vars(each) for each in self], columns=columns)

    def _repr_html_(self) -> str:
        from graphrec.interop.notebook import html_table

        return html_table(self)


def web_link(url: str | None) -> str | None:
    """A profile's address if it is safe to click, which `javascript:` and the like are not."""
    return url if url and re.fullmatch(r"https?://[^\s/]\S*", url, re.IGNORECASE | re.ASCII) else None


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
