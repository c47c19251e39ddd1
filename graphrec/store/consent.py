"""What an account's flags withhold. Each function takes rows of `users`, or only their flags."""

from collections.abc import Mapping
from typing import Any

from graphrec.tables import BARRING

OPT_OUTS = BARRING | {"indexable": False, "bot": True}
"""The flags that keep an account or its posts back, each with the value that does."""


def opt_outs(row: Mapping[str, Any]) -> dict[str, bool]:
    return {flag: value for flag, value in OPT_OUTS.items() if row.get(flag) is value}


def closes(before: Mapping[str, Any], after: Mapping[str, Any]) -> bool:
    """Whether this change takes an account out of suggestions or their reasons."""
    return any(after[flag] is barring and before[flag] is not barring for flag, barring in BARRING.items())


def loses_posts(before: Mapping[str, Any], after: Mapping[str, Any]) -> bool:
    """Whether this change withdraws the consent under which an account's posts were stored."""

    def refusals(row: Mapping[str, Any]) -> tuple[bool, ...]:
        indexable = row.get("discoverable") if row.get("indexable") is None else row["indexable"]
        return row.get("private") is True, indexable is False, row.get("indexable") is False

    return any(now and not then for then, now in zip(refusals(before), refusals(after), strict=True))
