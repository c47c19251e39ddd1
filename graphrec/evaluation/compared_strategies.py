"""The strategies that an evaluation compares: those asked for, the default ones, and the thesis's grids."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from graphrec.evaluation import ablation
from graphrec.index import Index
from graphrec.options import FACETS, PROFILES, REGIONS, SOURCES, STRATEGIES, Options
from graphrec.rules import Rules

StrategyChoice = str | Callable[..., Any]

_ON_FOLLOWS = ("auto", "blend", "fof", "adamic-adar", "pagerank", "salsa", "popular", "random", "ensemble")
_ON_DATES = ("trending", "recent-peers")
_ON_TERMS = ("facet", "profile")
_VARIED_BY_GRID = {"facets": ("facet", "region"), "profiles": ("profile",)}
_SETTINGS = ("source", "facet", "region", "profile", "query", "ids")


@dataclass(frozen=True)
class ComparedStrategy:
    """A strategy with its settings: one row of a leaderboard."""

    options: Options
    grid: str | None = None
    """The grid that it is a cell of, if any."""
    without: str | None = None
    """In an ablation, the kind of data that is left out."""
    under_new_rules: bool = False

    @property
    def strategy(self) -> str:
        chosen = self.options.strategy
        return chosen if isinstance(chosen, str) else getattr(chosen, "__name__", type(chosen).__name__)

    @property
    def documents_key(self) -> tuple[str | None, ...]:
        """Equal for the cells of a grid that are scored against the same TF-IDF documents."""
        return (self.grid, self.options.source, self.options.region, self.options.profile)

    @property
    def settings(self) -> dict[str, str | None]:
        """The options that tell variants apart. None for each that this strategy does not read."""
        own = STRATEGIES.get(self.options.strategy, ()) if isinstance(self.options.strategy, str) else ()
        read = {"source", *own} if self.options.strategy in _ON_TERMS else set(own)
        return {name: getattr(self.options, name) if name in read else None for name in _SETTINGS}

    @property
    def unused(self) -> set[str]:
        """Options that were changed but belong to another strategy, and those that its grid overrules."""
        return {*self.options.unused, *_VARIED_BY_GRID.get(self.grid or "", ())}

    @property
    def name(self) -> str:
        words = {**self.settings, "query": "(as query too)" if self.settings["query"] == "profile" else None}
        variant = (self.without and f"without {self.without}", "(new rules)" * self.under_new_rules)
        return " ".join(filter(None, (self.strategy, *words.values(), *variant)))

    def as_run(self, horizon: str) -> "ComparedStrategy":
        """Without other strategies' options, so that its row does not claim them."""
        defaults: dict[str, Any] = {name: getattr(Options, name) for name in self.options.unused}
        options = replace(self.options, **defaults)
        return replace(self, options=replace(options, horizon=options.horizon or horizon))

    def under(self, new_rules: Rules) -> "ComparedStrategy":
        return replace(self, options=replace(self.options, rules=new_rules), under_new_rules=True)


def from_names(
    strategies: Sequence[StrategyChoice], base: Options, sources: Sequence[str]
) -> list[ComparedStrategy]:
    chosen = (replace(base, strategy=each.lower() if isinstance(each, str) else each) for each in strategies)
    source = base.source or next(iter(sources), None)
    return [
        ComparedStrategy(replace(one, source=source) if one.strategy in _ON_TERMS else one) for one in chosen
    ]


def default_strategies(base: Options, index: Index) -> list[ComparedStrategy]:
    """`auto`, the baselines, and the main methods of the thesis that this data allows."""
    sources, by_date = index.sources, _ON_DATES if ablation.dates_vary(index.snapshot.since) else ()
    sides = ("friends", "followers")
    by_ids = [ComparedStrategy(replace(base, strategy="collaborative", ids=side)) for side in sides]
    return from_names(_ON_FOLLOWS + by_date + (_ON_TERMS if sources else ()), base, sources) + by_ids


def grid_cells(name: str, base: Options) -> list[ComparedStrategy]:
    """The 84 `facets` or the 21 `profiles`, or only those of `base.source` if that is set."""
    sources = [base.source] if base.source else SOURCES
    if name == "facets":
        cells = [
            replace(base, strategy="facet", source=source, region=region, facet=facet)
            for source in sources
            for region in REGIONS
            for facet in FACETS
        ]
    else:
        cells = [
            replace(base, strategy="profile", source=source, profile=profile)
            for source in sources
            for profile in PROFILES
        ]
    return [ComparedStrategy(cell, name) for cell in cells]
