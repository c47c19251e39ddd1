"""What the methods of `Graph` return."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from html import escape
from typing import Any, Required

from typing_extensions import TypedDict  # before Python 3.12, Pydantic accepts only this one


class Clause(TypedDict, total=False):
    """One clause of a reason, as data. It has only the keys that its `code` needs."""

    code: Required[str]
    accounts: list[str]
    """Ids."""
    names: list[str]
    """How the reason names the `accounts`. Left out if they are known only by a number."""
    count: int
    terms: list[str]
    """As they are written."""
    like: str
    """Who else has the terms: the user's `friends`, `followers` or whole `circle`."""
    text: str
    """A scoring function's own reason."""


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
    """Plain text, even if the store has HTML."""
    friends_following: int
    via: list[str]
    """The ids of the friends that the reason names."""
    follows_you: bool
    shared: list[str]
    """The terms that the reason names, in lower case and without `#`."""
    evidence: list[Clause]
    """The clauses of the reason, in order."""


class Suggestions(list[Suggestion]):
    """Best first."""

    def __init__(self, suggestions: Iterable[Suggestion] = ()) -> None:
        super().__init__(suggestions)
        self.unmatched: list[str] = []
        """The typed words, in lower case, that match no account that could be suggested."""

    def to_pandas(self) -> Any:
        """A DataFrame with one row for each suggestion."""
        from graphrec.extras import require

        columns = [each.name for each in fields(Suggestion)]
        return require("pandas").DataFrame([vars(each) for each in self], columns=columns)

    def _repr_html_(self) -> str:
        if not self:
            return "<p>No suggestions.</p>"
        head = _row("th", ("#", "account", "name", "score", "reason"))
        rows = "".join(_row("td", _cells(each)) for each in self)
        # The classes keep Jupyter from reading $...$ in a name as mathematics.
        return (
            f'<table class="tex2jax_ignore mathjax_ignore"><thead>{head}</thead><tbody>{rows}</tbody></table>'
        )


def _cells(each: Suggestion) -> list[str]:
    account = escape(each.handle or str(each.id))
    if link := web_link(each.url):
        account = f'<a href="{escape(link)}" target="_blank" rel="noopener noreferrer">{account}</a>'
    return [str(each.rank), account, escape(each.name or ""), f"{each.score:.4g}", escape(each.reason)]


def _row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f'<{tag} style="text-align: left">{cell}</{tag}>' for cell in cells) + "</tr>"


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
    topics: dict[str, list[str]]
    """Of each facet's terms, those that are fit to be shown as interests."""
    weights: dict[str, FeatureWeight]


@dataclass(frozen=True)
class Explanation:
    id: str
    eligible: bool
    rank: int | None
    """None if the account is not eligible, or ranks too low to be listed."""
    reason: str
    """What speaks for the account, or why it is not suggested."""
    evidence: list[Clause] = field(default_factory=list, hash=False)
    """As a suggestion's. Empty if the account is not eligible."""


@dataclass(frozen=True)
class Recorded:
    """How many of a call's events were stored, and how many were not."""

    stored: int
    repeated: int
    """Seen before, by their `id`."""
    ignored: int
    """Events about a removed account or oneself, follows across a block, and expired impressions."""


@dataclass(frozen=True)
class Feedback:
    changed: bool
    undo: str | None
    """For `Graph.undo`. None if nothing changed."""


@dataclass(frozen=True)
class Rate:
    """A share of impressions, with its 95% interval. None without impressions."""

    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class OutcomeCounts:
    """The outcomes of one group of impressions."""

    key: str | int | None
    """The day, position or label. None for the total, and for impressions that have none."""
    users: int
    impressions: int
    clicks: int
    follows: int
    click_rate: Rate
    follow_rate: Rate


@dataclass(frozen=True)
class LabelSeries:
    label: str | None
    days: list[OutcomeCounts]


@dataclass(frozen=True)
class Comparison:
    """The rates of `label` minus those of `against`."""

    label: str
    against: str
    click_rate: Rate
    follow_rate: Rate


@dataclass(frozen=True)
class Outcomes:
    since: str
    until: str
    """The first and last day, in UTC."""
    total: OutcomeCounts
    by_day: list[OutcomeCounts]
    """Every day from the first impression on."""
    by_position: list[OutcomeCounts]
    by_label: list[OutcomeCounts]
    """The most shown first."""
    by_label_and_day: list[LabelSeries]
    """For the six most shown labels."""
    comparisons: list[Comparison]
