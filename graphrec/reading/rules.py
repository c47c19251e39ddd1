"""The rules that come with data: beside an export's users, or in the mapping file of a graph to copy."""

import tomllib
from collections.abc import Iterable

from graphrec.errors import InputError, OptionError
from graphrec.reading.sources import Source
from graphrec.rules import NO_RULES, Rules
from graphrec.rules_file import read_rules, rules_in_mapping
from graphrec.tables import RULES_FILE


def of_sources(sources: Iterable[Source]) -> Rules:
    found = {rules: source.name for source in sources if (rules := _of_source(source))}
    if len(found) > 1:
        raise InputError(f"{' and '.join(found.values())} come with different rules. Load one at a time.")
    return next(iter(found), NO_RULES)


def _of_source(source: Source) -> Rules:
    if source.filename.partition(".")[0] == "users":
        beside = source.path.with_name(RULES_FILE)
        return read_rules(beside) if beside.exists() else NO_RULES
    if source.in_folder or not (source.filename.endswith(".toml") or source.size is None):
        return NO_RULES
    try:
        return rules_in_mapping(tomllib.loads(source.head.decode("utf-8-sig", "replace")))
    except OptionError as error:
        raise InputError(f"{source.name}: {error}") from None
    except (ValueError, RecursionError):  # no mapping file, or one that its loader refuses
        return NO_RULES
