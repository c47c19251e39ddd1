"""Compares the values that rules name with those that accounts have. A mistyped one would hide nobody."""

import difflib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from graphrec.attributes import Attributes, matches, parsed
from graphrec.errors import OptionError
from graphrec.rules import Rules
from graphrec.rules_file import check_attributes
from graphrec.store.base import Reader
from graphrec.tables import TEXT


def values_in(accounts: Iterable[Attributes]) -> dict[str, set[str]]:
    values = defaultdict(set)
    for name, value in (pair for held in accounts for pair in held.items()):
        values[name].add(value)
    return dict(values)


def stored_values(reader: Reader) -> dict[str, set[str]]:
    """It scans every user."""
    return values_in(map(parsed, reader.read("tables/attributes", {"cell": TEXT})["cell"].to_pylist()))


def check_rules(rules: Rules, values: Mapping[str, set[str]]) -> list[str]:
    """As `check_values`, and an attribute that no account has is an error too."""
    check_attributes(rules.attribute_names, values)
    return check_values(rules, values)


def may_be_mistyped(rules: Rules) -> bool:
    """Whether `check_values` could refuse them."""
    return any(wanted not in ("true", "false") for _, _, wanted in _named(rules))


def check_values(rules: Rules, values: Mapping[str, set[str]]) -> list[str]:
    """A rule may wait for a value's first account, so only a plain slip is an error. Others get a notice."""
    notices = []
    for place, name, wanted in _named(rules):
        held = values.get(name, set())
        if any(matches(value, wanted) for value in held):
            continue
        cause = f"No account has `{name}` = `{wanted}`, which {place} names."
        if held and held <= {"true", "false"} and matches(wanted, "true") is None:
            raise OptionError(f"{cause} Write true or false.")
        for value in sorted(value for value in held if value.casefold() == wanted.casefold()):
            raise OptionError(f"{cause} Write it as the accounts have it: `{value}`.")
        near = difflib.get_close_matches(wanted, held, 1)
        notices.append(f"{cause} Did you mean `{near[0]}`?" if near else cause)
    return notices


def _named(rules: Rules) -> Iterator[tuple[str, str, str]]:
    """Each value, after its place and its attribute."""
    for kind, listed in (
        ("never", [rule.user + rule.account for rule in rules.never]),
        ("boost", [boost.account for boost in rules.boosts]),
    ):
        for number, conditions in enumerate(listed, start=1):
            place = f"[[{kind}]] number {number}"
            yield from ((place, name, value) for name, wanted in conditions for value in wanted)
