"""What the reader of an evaluation must know about the rules that it ran under."""

from collections.abc import Iterator

from graphrec.evaluation.results import Evaluation, ResultRow
from graphrec.evaluation.splits import Split
from graphrec.matrices.blocks import in_blocks
from graphrec.matrices.sparse import Array
from graphrec.recommending import boosting
from graphrec.rules import Rules

_NAMED = 4  # strategies in one notice


def notices(split: Split, result: Evaluation) -> Iterator[str]:
    new_rules = split.setup.new_rules
    for is_new, rules in ((False, split.options.rules), (True, new_rules)):
        if rules:
            whose = "the new rules" if is_new else "the rules in force"
            yield from _unmet_cap(rules, whose, [row for row in result if row["under_new_rules"] == is_new])
            yield from _boosts_by_age(split, rules, whose)
    if new_rules is None:
        return
    if new_rules == split.options.rules:
        yield "The new rules are those in force, so nothing changes."
    for rules, whose in ((new_rules, "The new rules"), (split.options.rules, "The rules in force")):
        if rules.limit_audience and (share := _barred_share(split, rules)):
            yield f"{whose} bar {share:.1%} of the follows to find, which count as missed under them."


def _unmet_cap(rules: Rules, whose: str, rows: list[ResultRow]) -> Iterator[str]:
    if unmet := [row["name"] for row in rows if row["cap_met"] is False]:
        names = ", ".join(unmet[:_NAMED]) + (f" and {len(unmet) - _NAMED} more" * (len(unmet) > _NAMED))
        yield (
            f"max_share = {rules.max_share:g} of {whose} cannot be met by {names}: "
            "they find too few accounts."
        )


def _boosts_by_age(split: Split, rules: Rules, whose: str) -> Iterator[str]:
    for boost in rules.boosts:
        if boost.joined_within_days:
            lifted = boosting.meeting(boost, split.index.accounts).sum()
            yield (
                f"joined_within_days = {boost.joined_within_days:g} of {whose} counts back from today, "
                f"{boosting.today()}, not from the date of the follows. Accounts that it lifts: {lifted:,}."
            )


def _barred_share(split: Split, rules: Rules) -> float:
    def counts(users: Array) -> tuple[int, int]:
        targets = split.targets(users)
        return targets.nnz, split.people(users).visible(targets, rules).nnz

    wanted, allowed = map(sum, zip(*(pair for _, pair in in_blocks(counts, split.users)), strict=True))
    return float(1 - allowed / wanted)
