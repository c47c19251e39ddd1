"""The options of `evaluate`. This module must import quickly: the CLI's help is built from it."""

from dataclasses import dataclass, fields
from datetime import UTC, date, datetime
from typing import Any

from graphrec.errors import OptionError
from graphrec.options import check_choice
from graphrec.rules import Rules
from graphrec.rules_file import read_rules

# Each protocol, with what its figures measure.
PROTOCOLS = {
    "holdout": "recovery of hidden follows",
    "next": "whether each follow was in the box just before it was made",
    "thesis": "recovery of known follows, not the quality of new suggestions",
    "fof": "overlap with friends of friends, not the quality of new suggestions",
    "pairs": "how well the filter tells hidden follows from random pairs",
}
SPLITS = ("random", "date")
GRIDS = ("facets", "profiles")


@dataclass(frozen=True)
class EvaluationOptions:
    protocol: str = "holdout"
    split: str | None = None
    """By default `date`, where that leaves enough users to test."""
    after: datetime | None = None
    """By default the date after which the newest fifth of the dated follows were made."""
    newcomers: bool = False
    sample: int = 1000
    """How many users to test; 0 for everyone."""
    seed: int = 0
    grid: tuple[str, ...] = ()
    ablation: bool = False
    by: str | None = None
    """The attribute whose values are the groups to report on."""
    new_rules: Rules | None = None
    """Given as `rules`. They are compared with the store's, which are in `Options`."""

    @classmethod
    def of(cls, asked: dict[str, Any]) -> tuple["EvaluationOptions", dict[str, Any]]:
        """From options as typed, with None for "not given". Also returns the rest, for the strategies."""
        rest = {name: value for name, value in asked.items() if value is not None}
        typed = {field.name for field in fields(cls)} - {"new_rules"}
        given = {name: rest.pop(name) for name in typed & rest.keys()}
        if "rules" in rest:
            given["new_rules"] = read_rules(rest.pop("rules"))
        for name in given.keys() & {"protocol", "split"}:
            given[name] = str(given[name]).lower()
        grids = given.get("grid", ())
        given["grid"] = tuple(dict.fromkeys(map(str.lower, [grids] if isinstance(grids, str) else grids)))
        if "after" in given:
            given["after"] = _parse_date(given["after"])
            given.setdefault("split", "date")
        return cls(**given), rest

    def __post_init__(self) -> None:
        check_choice("protocol", self.protocol, PROTOCOLS)
        check_choice("split", self.split or SPLITS[0], SPLITS)
        for grid in self.grid:
            check_choice("grid", grid, GRIDS)
        for name in ("sample", "seed"):
            if not isinstance(value := getattr(self, name), int) or value < 0:
                raise OptionError(f"--{name} must be a whole number, at least 0, not {value}.")
        if self.after and self.split != "date":
            raise OptionError("--after is the date of --split date. Leave out --after or --split random.")
        if not self.hides_follows and (self.split or self.newcomers):
            raise OptionError(
                f"--split, --after and --newcomers need --protocol holdout or next, not {self.protocol}."
            )
        if self.protocol != "holdout" and self.ablation:
            raise OptionError(f"--ablation needs --protocol holdout, not {self.protocol}.")
        if self.ablation and self.new_rules is not None:
            raise OptionError("--ablation and --rules each change one thing. Run them one after the other.")
        if self.by is not None and not (isinstance(self.by, str) and self.by):
            raise OptionError(f"--by takes the name of one attribute, such as country, not {self.by!r}.")
        if self.protocol == "next" and self.split == "random":
            raise OptionError("--protocol next goes by date. Leave out --split random.")

    @property
    def hides_follows(self) -> bool:
        """Whether the follows to find are hidden from the strategies."""
        return self.protocol in ("holdout", "next")

    @property
    def k(self) -> int:
        """The default cut-off. The thesis measured at 20."""
        return 10 if self.hides_follows else 20

    @property
    def horizon(self) -> str:
        """The default: that of a live answer in a replay, and otherwise that of `batch`."""
        return "next" if self.protocol == "next" else "long"

    @property
    def headline(self) -> str:
        """The metric that strategies are ranked by."""
        return {"holdout": "ndcg", "next": "ndcg", "pairs": "f_measure"}.get(self.protocol, "precision")


def _parse_date(typed: str | date) -> datetime:
    try:
        parsed = datetime.fromisoformat(str(typed).strip())
        return parsed.astimezone(UTC).replace(tzinfo=None) if parsed.tzinfo else parsed
    except (ValueError, OverflowError):
        raise OptionError(
            f"--after `{typed}` is not a date. Write it like 2024-03-31 or 2024-03-31T18:00:00Z."
        ) from None
