"""What an evaluation returns, and its figures as text."""

from collections.abc import Iterable
from typing import Any

from graphrec.evaluation.options import PROTOCOLS, EvaluationOptions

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
    "reach": "reach",
}
ACCURACY = ("ndcg", "precision", "recall", "f_measure", "map", "coverage")
BEYOND_ACCURACY = ("position", "novelty", "tus", "irs", "reach")
OF_PAIRS = ("f_measure", "precision", "recall", "coverage")
NEAR_BEST = "cannot be told from the best with this many users"


class Evaluation(list[ResultRow]):
    """A row for each strategy, best first, with the keys of `--json`."""

    def __init__(self, rows: Iterable[ResultRow], setup: EvaluationOptions) -> None:
        super().__init__(rows)
        self.setup = setup
        self.notes: list[str] = []
        """What was left out or changed to suit the data."""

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
            conditions.append(f"k = {first['k']}")
        listed = ", ".join([*conditions, f"seed {setup.seed}"])
        name = "next-follow" if setup.protocol == "next" else setup.protocol
        return f"The {name} protocol measures {PROTOCOLS[setup.protocol]} ({listed})."

    @property
    def parts(self) -> list[list[str]]:
        """The ablation table as text: each kind of data, what it adds, and the interval. Largest first."""
        return [
            [row["without"], f"{row['adds']:+.3f}", f"{row['adds_low']:+.3f} to {row['adds_high']:+.3f}"]
            for row in reversed(self)
            if row.get("without")
        ]


def common_columns(setup: EvaluationOptions, users: int) -> ResultRow:
    return {
        "protocol": setup.protocol,
        "measures": PROTOCOLS[setup.protocol],
        "seed": setup.seed,
        "users": users,
    }


def figure(row: ResultRow, metric: str, end: str = "") -> str:
    """A metric as text. `end` is `_low` or `_high` for an end of its interval."""
    value = row[metric + end]
    return "-" if value is None else f"{value:.{1 if metric in ('position', 'novelty') else 3}f}"


def interval(row: ResultRow, metric: str) -> str:
    return "" if row[metric] is None else f"{figure(row, metric, '_low')}–{figure(row, metric, '_high')}"
