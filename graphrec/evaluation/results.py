"""What an evaluation returns, and its figures as text."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from graphrec.evaluation.options import PROTOCOLS, EvaluationOptions

if TYPE_CHECKING:
    import pyarrow as pa

ResultRow = dict[str, Any]

LABELS = {
    "precision": "precision",
    "recall": "recall",
    "f_measure": "F",
    "map": "MAP",
    "ndcg": "nDCG",
    "coverage": "coverage",
    "position": "position",
    "novelty": "novelty",
    "tus": "TUS",
    "irs": "IRS",
    "gini": "Gini",
    "reach": "reach",
    "small_share": "small",
    "top_share": "top",
    "within_share": "within",
}
ACCURACY = ("ndcg", "precision", "recall", "f_measure", "map", "coverage")
BEYOND_ACCURACY = ("position", "novelty", "tus", "irs")
EXPOSURE = ("gini", "reach", "small_share", "top_share", "within_share")
OF_PAIRS = ("f_measure", "precision", "recall", "coverage")
NO_RULES_CELL = "{}"
EXISTING = "existing follows"
NEAR_BEST = "cannot be told from the best with this many users"


class Evaluation(list[ResultRow]):
    """A row for each strategy, best first, with the keys of `--json`."""

    def __init__(self, rows: Iterable[ResultRow], setup: EvaluationOptions) -> None:
        super().__init__(rows)
        self.setup = setup
        self.notes: list[str] = []
        """What was left out or changed to suit the data."""
        self.per_user: pa.Table | None = None
        """Each strategy's scores for each tested user. None with `pairs`, which ranks nothing."""
        self.per_group: pa.Table | None = None
        """With `by`, each strategy's figures for each group. The largest is first, missing values last."""
        self.rule_pairs: list[tuple[ResultRow, ResultRow]] = []
        """With `rules`, each strategy's row under the rules in force, and its row under the new ones."""

    def groups_of(self, place: int, most: int | None = None) -> list[ResultRow]:
        """The rows of `per_group` for the strategy at this place: all, or the `most` largest groups and
        the accounts without a value."""
        if self.per_group is None:
            return []
        rows = self.per_group.slice(place * self.group_count, self.group_count)
        rest = rows.slice(most or len(rows))
        return [*rows.slice(0, most).to_pylist(), *rest.filter(rest["group"].is_null()).to_pylist()]

    @property
    def group_count(self) -> int:
        return 0 if self.per_group is None else len(self.per_group) // len(self)

    @property
    def caption(self) -> str:
        first, setup = self[0], self.setup
        tested = "newcomers" if setup.newcomers else "users"
        conditions = [f"{first['users']:,} {tested}"]
        if setup.protocol == "next":
            conditions = [f"{first['users']:,} follows by {tested} after {setup.after}"]
        if setup.protocol == "holdout":
            conditions.append(f"hidden after {setup.after}" if setup.after else "hidden at random")
        if setup.protocol != "pairs":
            conditions += ["strangers only"] * first["strangers"] + ["filtered"] * bool(first["filter"])
            conditions += [f"diversity {first['diversity']:g}"] * bool(first["diversity"])
            conditions += [f"with --{name}" for name in ("where", "only") if first[name]]
            if any(row["rules"] != NO_RULES_CELL for row in self if not row["under_new_rules"]):
                conditions.append("under the store's rules")
            conditions.append(f"k = {first['k']}")
        listed = ", ".join([*conditions, f"seed {setup.seed}"])
        name = "next-follow" if setup.protocol == "next" else setup.protocol
        return f"The {name} protocol measures {PROTOCOLS[setup.protocol]} ({listed})."

    @property
    def parts(self) -> list[list[str]]:
        """The ablation table as text: each kind of data, what it adds, and the interval. Largest first."""
        return [[row["without"], *change(row, "adds")] for row in reversed(self) if row.get("without")]


def figure(row: ResultRow, metric: str, end: str = "") -> str:
    """A metric as text. `end` is `_low` or `_high` for an end of its interval."""
    value = row[metric + end]
    return "-" if value is None else f"{value:.{1 if metric in ('position', 'novelty') else 3}f}"


def interval(row: ResultRow, metric: str) -> str:
    is_known = row[f"{metric}_low"] is not None
    return f"{figure(row, metric, '_low')}–{figure(row, metric, '_high')}" if is_known else ""


def change(row: ResultRow, key: str) -> list[str]:
    """A difference and its interval, with their signs."""
    if row[key] is None:
        return ["-", ""]
    return [f"{row[key]:+z.3f}", f"{row[f'{key}_low']:+z.3f} to {row[f'{key}_high']:+z.3f}"]
