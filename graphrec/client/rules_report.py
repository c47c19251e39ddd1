"""Checks rules against the accounts, and counts whom each concerns, so that a mistake shows."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from graphrec.attributes import Attributes, parsed
from graphrec.index.accounts import AccountTable
from graphrec.progress import Progress
from graphrec.recommending import boosting
from graphrec.rules import Conditions, Rules, meets
from graphrec.rules_file import JOINED
from graphrec.store import Store
from graphrec.store.rule_values import check_rules, values_in
from graphrec.tables import utc_now


@dataclass(frozen=True)
class NeverCounts:
    """How many accounts meet each side of a `never` rule."""

    users: int
    accounts: int
    unknown: int
    """Those that meet a side only because a value is missing, or is no yes or no."""


@dataclass(frozen=True)
class RulesReport:
    accounts: int = 0
    """All of them. None are counted if there are no rules."""
    groups: int | None = None
    """How many groups `same` makes."""
    without_group: int = 0
    """Accounts that lack an attribute under `same`, and so see nobody and are seen by nobody."""
    never: list[NeverCounts] = field(default_factory=list)
    boosted: list[int] = field(default_factory=list)
    """How many accounts each boost applies to."""
    max_share: float | None = None
    withdrawn: int = 0
    """Stored suggestions that the rules bar, and that were deleted."""


def checked_report(store: Store, rules: Rules, progress: Progress) -> RulesReport:
    """Raises an `OptionError` for an attribute that no account has, and for a value that must be a slip."""
    if not rules:
        return RulesReport()
    accounts = AccountTable(store.rows("users"), utc_now())
    held = [(parsed(cell), n) for cell, n in Counter(accounts.table["attributes"].to_pylist()).items()]
    for notice in check_rules(rules, values_in(each for each, _ in held)):
        progress.notice(notice)
    is_undated = accounts.table["created_at"].null_count == len(accounts)
    if is_undated and any(boost.joined_within_days for boost in rules.boosts):
        progress.notice(f"No account has a `created_at`, so `{JOINED}` applies to nobody.")

    def count(test: Callable[[Attributes], bool]) -> int:
        return sum(n for each, n in held if test(each))

    def counts(user: Conditions, account: Conditions) -> NeverCounts:
        return NeverCounts(
            count(lambda each: meets(each, user, if_unknown=True)),
            count(lambda each: meets(each, account, if_unknown=True)),
            count(lambda each: any(meets(each, side, True) != meets(each, side) for side in (user, account))),
        )

    groups = {rules.user_key(each).group for each, _ in held if not rules.lacked_by(each)}
    return RulesReport(
        accounts=len(accounts),
        groups=len(groups) if rules.same else None,
        without_group=count(lambda each: bool(rules.lacked_by(each))),
        never=[counts(rule.user, rule.account) for rule in rules.never],
        boosted=[int(boosting.meeting(boost, accounts).sum()) for boost in rules.boosts],
        max_share=rules.max_share,
    )
