"""Rules from and to the settings of a TOML file. A store keeps the same settings as JSON."""

import difflib
import json
import os
import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from graphrec import attributes
from graphrec.errors import InputError, OptionError
from graphrec.rules import NO_RULES, Boost, Conditions, Never, Rules
from graphrec.toml_file import read_toml

SETTINGS = ("same", "max_share", "never", "boost")
JOINED = "joined_within_days"
MAX_RULES = 60  # of each kind: a `never` rule is one bit of a number
MAX_FACTOR = 1_000
MAX_DAYS = 36_500

RulesSource = str | os.PathLike[str] | Mapping[str, Any]
"""A rules file, or its settings."""


def read_rules(source: RulesSource) -> Rules:
    """A file must hold a rule, since an empty one is more likely a failed copy than a wish for none."""
    if isinstance(source, Mapping):
        return rules_of(source)
    if not isinstance(source, str | os.PathLike):
        raise OptionError(f"Give the rules as a file's name or a dict, not as this {type(source).__name__}.")
    file = Path(source)
    try:
        rules = rules_of(read_toml(file))
    except OptionError as error:
        raise InputError(f"{file}: {error}") from None
    if not rules:
        raise InputError(f"{file} holds no rule. To remove a store's rules, run `graphrec rules --clear`.")
    return rules


def rules_of(settings: Mapping[str, Any]) -> Rules:
    """Raises an `OptionError` that names the rule and the cause. The caller adds the file."""
    _check_keys(settings, SETTINGS, "the rules")
    same = settings.get("same", [])
    same = [same] if isinstance(same, str) else same
    if not isinstance(same, list | tuple) or not all(isinstance(name, str) and name for name in same):
        raise OptionError('`same` needs names of attributes, such as same = ["workspace"].')
    share = settings.get("max_share")
    return Rules(
        tuple(dict.fromkeys(same)),
        tuple(_never(rule, place) for place, rule in _sections(settings, "never")),
        tuple(_boost(rule, place) for place, rule in _sections(settings, "boost")),
        None if share is None else _number(share, "`max_share`", 1),
    )


def rules_in_mapping(settings: Mapping[str, Any]) -> Rules:
    """From the file of an attached graph, where each setting can stand at the top or under `[rules]`."""
    section = settings.get("rules", {})
    if not isinstance(section, Mapping):
        raise OptionError("`rules` must be a section, written [rules].")
    top = {name: settings[name] for name in SETTINGS if name in settings}
    for name in top.keys() & section.keys():
        raise OptionError(f"`{name}` stands both at the top and under [rules]. Keep it in one place.")
    return rules_of(top | dict(section))


def settings_of(rules: Rules) -> dict[str, Any]:
    def table(conditions: Conditions) -> dict[str, Any]:
        return {name: values[0] if len(values) == 1 else list(values) for name, values in conditions}

    def boosted(boost: Boost) -> dict[str, Any]:
        days = boost.joined_within_days
        return table(boost.account) | ({JOINED: days} if days else {})

    settings = {
        "same": list(rules.same),
        "max_share": rules.max_share,
        "never": [{"user": table(rule.user), "account": table(rule.account)} for rule in rules.never],
        "boost": [{"account": boosted(boost), "factor": boost.factor} for boost in rules.boosts],
    }
    return {name: value for name, value in settings.items() if value}


def as_toml(settings: Mapping[str, Any]) -> str:
    """The text of a rules file, from `settings_of`."""
    parts = [_lines({name: settings[name] for name in ("same", "max_share") if name in settings})]
    parts += (f"[[{kind}]]\n{_lines(rule)}" for kind in ("never", "boost") for rule in settings.get(kind, ()))
    return "\n".join(filter(None, parts))


def as_stored(rules: Rules) -> str | None:
    return json.dumps(settings_of(rules), ensure_ascii=False) if rules else None


@lru_cache(maxsize=8)
def from_stored(text: str | None) -> Rules:
    return rules_of(json.loads(text)) if text else NO_RULES


def conditions_of(given: object, place: str) -> Conditions:
    """From a table of attributes, each with one value or a list of them."""
    if not isinstance(given, Mapping):
        raise OptionError(f'{place} needs attributes with their values, such as {{ minor = "true" }}.')
    conditions = []
    for name, wanted in given.items():
        listed = list(wanted) if isinstance(wanted, list | tuple | set) else [wanted]
        values = [attributes.value_of(each) for each in listed if not isinstance(each, Mapping | list)]
        if not listed or len(list(filter(None, values))) < len(listed):
            raise OptionError(f"`{name}` in {place} needs a value, or a list of values.")
        conditions.append((str(name), tuple(sorted(set(filter(None, values))))))
    return tuple(conditions)


def check_attributes(named: Iterable[str], known: Collection[str]) -> None:
    """Raises an `OptionError` if no account has one of these attributes."""
    for name in named:
        if name not in known:
            advice = _advice(name, known) if known else "Load it with --attribute."
            raise OptionError(f"No account has the attribute `{name}`. {advice}")


def _lines(section: Mapping[str, Any]) -> str:
    return "".join(f"{name} = {_written(value)}\n" for name, value in section.items() if value)


def _written(value: object) -> str:
    if isinstance(value, Mapping):
        keys = (key if re.fullmatch(r"[\w-]+", key, re.ASCII) else _written(key) for key in value)
        pairs = (f"{key} = {_written(each)}" for key, each in zip(keys, value.values(), strict=True))
        return f"{{ {', '.join(pairs)} }}"
    # JSON's texts, numbers and lists are TOML too, but it leaves some control codes as they are.
    text = json.dumps(value, ensure_ascii=False)
    return "".join(each if each.isprintable() else f"\\U{ord(each):08x}" for each in text)


def _never(rule: Mapping[str, Any], place: str) -> Never:
    _check_keys(rule, ("user", "account"), place)
    never = Never(
        *(conditions_of(rule.get(side, {}), f"`{side}` of {place}") for side in ("user", "account"))
    )
    if not never.user and not never.account:
        raise OptionError(f"{place} would hide everyone. Give it conditions under `user` or `account`.")
    if JOINED in dict(never.user + never.account):
        raise OptionError(f"`{JOINED}` in {place} is only for [[boost]].")
    return never


def _boost(rule: Mapping[str, Any], place: str) -> Boost:
    _check_keys(rule, ("account", "factor"), place)
    conditions = dict(conditions_of(rule.get("account", {}), f"`account` of {place}"))
    if not conditions:
        raise OptionError(f"{place} needs conditions, such as account = {{ {JOINED} = 30 }}.")
    days = conditions.pop(JOINED, None) and _number(
        rule["account"][JOINED], f"`{JOINED}` of {place}", MAX_DAYS
    )
    factor = _number(rule.get("factor"), f"`factor` of {place}", MAX_FACTOR)
    return Boost(factor, tuple(conditions.items()), days or None)


def _sections(settings: Mapping[str, Any], kind: str) -> list[tuple[str, Mapping[str, Any]]]:
    given = settings.get(kind, [])
    listed = [given] if isinstance(given, Mapping) else given
    if not isinstance(listed, list | tuple) or not all(isinstance(rule, Mapping) for rule in listed):
        raise OptionError(f"Each `{kind}` rule must be a section, written [[{kind}]].")
    if len(listed) > MAX_RULES:
        raise OptionError(f"There can be at most {MAX_RULES} [[{kind}]] rules. One can list many values.")
    return [(f"[[{kind}]] number {number}", rule) for number, rule in enumerate(listed, start=1)]


def _number(value: object, what: str, most: float) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= most:
        given = "" if value is None else f", not {value!r}"
        raise OptionError(f"{what} must be a number above 0 and at most {most:,}{given}.")
    return value


def _check_keys(section: Mapping[str, Any], known: Collection[str], place: str) -> None:
    for key in section:
        if key not in known:
            advice = "Move it above the first [[section]]." if key in SETTINGS else _advice(key, known)
            raise OptionError(f"`{key}` is no setting of {place}. {advice}")


def _advice(name: str, known: Collection[str]) -> str:
    near = difflib.get_close_matches(str(name).lower(), known, 1)
    return f"Did you mean `{near[0]}`?" if near else f"Choose from: {', '.join(sorted(known))}."
