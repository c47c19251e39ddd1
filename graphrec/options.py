"""The options of `recommend` and `batch`. It imports nothing heavy, since `--help` is built from it."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, fields
from datetime import timedelta
from numbers import Integral, Real
from typing import Any

from graphrec.errors import OptionError
from graphrec.messages import Messages, read_messages
from graphrec.rules import NO_RULES, Conditions, Rules
from graphrec.rules_file import conditions_of

SOURCES = ("tags", "lists", "tweets")
# Whether a term is the user's own, a friend's, a follower's (thesis 5.2).
FACETS = {
    "F1": (True, True, True),
    "F2": (True, False, True),
    "F3": (True, True, False),
    "F4": (False, True, True),
    "F5": (False, False, True),
    "F6": (True, False, False),
    "F7": (False, True, False),
}
REGIONS = {
    "core": ("F1",),
    "core+secondary": ("F1", "F2", "F3", "F6"),
    "tertiary": ("F4", "F5", "F7"),
    "all": tuple(FACETS),
}
PROFILES = (
    "user",
    "friends",
    "followers",
    "user+friends",
    "user+followers",
    "friends+followers",
    "user+friends+followers",
)
MAX_EVENTS = 1_000
RECENT = timedelta(days=183)
"""An account that is silent for longer is dormant, and an older unfollow no longer excludes anyone."""
IMPRESSION_DAYS = 90  # how long impressions are kept
ATTRIBUTION_WINDOW = timedelta(days=7)
"""How long after an impression a click or a follow can come of it."""
HORIZONS = ("next", "long")
QUERIES = ("own", "profile")
IDS = ("friends", "followers")
FEATURES = ("popularity", "activity", "location", "common", "content")
# Each strategy, with the options that only it reads.
STRATEGIES: dict[str, tuple[str, ...]] = {
    "auto": ("niche", "interests", "like", "horizon"),
    "blend": (),
    "facet": ("facet", "region", "profiles_first"),
    "profile": ("profile", "query"),
    "collaborative": ("ids",),
    "ensemble": (),
    "search": ("text",),
    "fof": (),
    "popular": (),
    "trending": (),
    "recent-peers": (),
    "adamic-adar": (),
    "pagerank": (),
    "salsa": (),
    "random": (),
}
OWNERS = {name: strategy for strategy, own in STRATEGIES.items() for name in own}
FILTER_OPTIONS = ("alpha", "beta1", "beta2", "delta", "gamma", "features")
BOX = 10
"""How many suggestions a site is taken to show at once."""
MAX_K = 10_000
MAX_TEXT = 10_000
_CHOICES = {"strategy", "source", "facet", "region", "profile", "query", "ids", "filter", "horizon"}


@dataclass(frozen=True)
class Options:
    k: int = 10
    offset: int = 0
    exclude: tuple[str, ...] = ()
    strategy: str | Callable[..., Any] = "auto"
    source: str | None = None
    """By default the first of `SOURCES` that the data has."""
    facet: str = "F4"
    region: str = "all"
    profiles_first: bool = False
    profile: str = "user+friends+followers"
    query: str = "own"
    ids: str = "friends"
    text: str = ""
    interests: str = ""
    like: tuple[str, ...] = ()
    niche: bool = False
    strangers: bool = False
    bots: bool = False
    dormant: bool = False
    diversity: float = 0.0
    filter: str | None = None
    alpha: float = 1.0
    beta1: float = 200.0
    beta2: float = 29_000.0
    delta: float = 0.3
    gamma: float = 0.2
    features: tuple[str, ...] = ("popularity", "activity")
    horizon: str | None = None
    """Whether to rank for the `next` follow, the default of a live answer, or for the `long` term."""
    where: Conditions = ()
    only: tuple[str, ...] | None = None
    """The only accounts that may be suggested. An empty list allows none."""
    messages: Messages | None = None
    """The wording of reasons. English by default."""
    rules: Rules = NO_RULES
    """The store's. No request can give them."""

    @classmethod
    def of(cls, **typed: Any) -> "Options":
        """From options as typed: in any letter case, with None for "not given".

        An option that belongs to one strategy selects that strategy, and one of the filter turns it on.
        """
        given = {name: value for name, value in typed.items() if value is not None}
        if unknown := set(given) - {field.name for field in fields(cls) if field.name != "rules"}:
            raise OptionError(f"There is no option `{min(unknown)}`.")
        for name in _CHOICES & set(given):
            if isinstance(given[name], str):
                given[name] = given[name].upper() if name == "facet" else given[name].lower()
        if isinstance(features := given.get("features"), str):
            given["features"] = features.lower().replace(",", " ").split()
        for name in {"features", "like", "exclude", "only"} & set(given):
            given[name] = tuple(dict.fromkeys(_as_texts(given[name])))
        for name in {"interests", "text"} & set(given):
            given[name] = ", ".join(_as_texts(given[name]))
        if "where" in given:
            given["where"] = _conditions(given["where"])
        if "messages" in given:
            given["messages"] = read_messages(given["messages"])
        for strategy, own in STRATEGIES.items():
            if any(given.get(name) for name in own):
                given.setdefault("strategy", strategy)
        if given.keys() & set(FILTER_OPTIONS):
            given.setdefault("filter", "weights")
        return cls(**given)

    def __post_init__(self) -> None:
        if not callable(self.strategy):
            check_choice("strategy", self.strategy, STRATEGIES)
        for name, allowed in (("facet", FACETS), ("region", REGIONS), ("profile", PROFILES)):
            check_choice(name, getattr(self, name), allowed)
        check_choice("query", self.query, QUERIES)
        check_choice("horizon", self.horizon or HORIZONS[0], HORIZONS)
        check_choice("ids", self.ids, IDS)
        check_choice("source", self.source or SOURCES[0], SOURCES)
        check_choice("filter", self.filter or "weights", ("weights",))
        for feature in self.features or ("",):
            check_choice("features", feature, FEATURES)
        if not isinstance(self.k, Integral) or not 1 <= self.k <= MAX_K:
            raise OptionError(f"k must be a whole number from 1 to {MAX_K:,}, not {self.k}.")
        if not isinstance(self.offset, Integral) or not 0 <= self.offset <= MAX_K:
            raise OptionError(f"offset must be a whole number from 0 to {MAX_K:,}, not {self.offset}.")
        if max(len(self.exclude), len(self.like), len(self.only or ())) > MAX_K:
            raise OptionError(f"`exclude`, `like` and `only` can each name at most {MAX_K:,} accounts.")
        for name in ("diversity", "delta", "gamma"):
            _check_range(name, getattr(self, name), 0, 1)
        _check_range("alpha", self.alpha, 0, math.inf)
        _check_range("beta1", self.beta1, 0, math.inf)
        _check_range("beta2", self.beta2, self.beta1, math.inf)
        if max(len(self.text), len(self.interests)) > MAX_TEXT:
            raise OptionError(f"Typed interests can have at most {MAX_TEXT:,} characters.")
        if self.strategy == "search" and not self.text.strip():
            raise OptionError("Give some words to search for, such as: jazz cycling.")

    @property
    def is_narrowed(self) -> bool:
        """Whether the site's rules or the request leave only a part of the network."""
        return self.rules.limit_audience or bool(self.where) or self.only is not None

    @property
    def fills_every_box(self) -> bool:
        """Whether to go on to accounts that nothing speaks for, since too few others may be left."""
        return self.is_narrowed or self.rules.max_share is not None

    @property
    def wants_best_match(self) -> bool:
        """Whether the request says what it is looking for. No boost or cap overrules that."""
        return self.strategy == "search" or bool(self.like or self.interests)

    @property
    def changed(self) -> dict[str, str]:
        """Each option of one strategy that is not at its default, with that strategy."""
        return {name: OWNERS[name] for name in OWNERS if getattr(self, name) != getattr(Options, name)}

    @property
    def unused(self) -> list[str]:
        """Options that were changed, but belong to another strategy. A scoring function can read `auto`."""
        chosen = "auto" if callable(self.strategy) else self.strategy
        return [name for name, owner in self.changed.items() if owner != chosen]


def _as_texts(value: object) -> list[str]:
    """From one value, or from several."""
    return list(map(str, value if isinstance(value, Iterable) and not isinstance(value, str) else [value]))


def _conditions(given: object) -> Conditions:
    """From a dict, or from texts such as `country=DE`. A name that is given twice may have either value."""
    if isinstance(given, Mapping):
        return conditions_of(given, "--where")
    wanted: dict[str, list[str]] = {}
    for text in _as_texts(given):
        name, sign, value = text.partition("=")
        if not sign:
            raise OptionError(f"--where takes NAME=VALUE, such as country=DE, not `{text}`.")
        wanted.setdefault(name.strip(), []).append(value)
    return conditions_of(wanted, "--where")


def as_flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def check_choice(name: str, value: object, allowed: Collection[str]) -> None:
    """Raises `OptionError` unless the value is allowed."""
    if value not in allowed:
        raise OptionError(f"`{value}` is no choice for --{name}. Choose from: {', '.join(allowed)}.")


def _check_range(name: str, value: float, low: float, high: float) -> None:
    if not issubclass(type(value), Real):
        raise OptionError(f"--{name} must be a number, not {value!r}.")
    if not low <= value <= high:
        limits = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise OptionError(f"--{name} must be {limits}, not {value:g}.")
