"""Expressions that read a site's properties as the types that graphrec's statements expect."""

import pyarrow as pa

from graphrec.store.attached.site import PROPERTIES, Condition, Site, escaped, literal
from graphrec.tables import COUNT, NUMBER, PRIVACY_FLAGS, TEXT, TIME

YES = ("true", "1", "1.0", "yes", "y", "t")
NO = ("false", "0", "0.0", "no", "n", "f", "")
_CASTS = {TEXT: "toStringOrNull", COUNT: "toIntegerOrNull", NUMBER: "toFloatOrNull"}
_PERMISSIONS = {
    *(flag for flag, hiding in PRIVACY_FLAGS.items() if not hiding),
    "indexable",
    "follows_complete",
}
ISO_DAY = "[12][0-9]{3}-(0[1-9]|1[0-2])-[0-3][0-9]"
# An epoch's unit shows in its size: 1e11 is the year 5138 in seconds, and 1973 in milliseconds.
_TIME = (
    "CASE WHEN {x} IS NULL OR {x} IS :: ZONED DATETIME THEN {x}"
    " WHEN {x} IS :: DATE THEN datetime({{date: {x}, timezone: 'Z'}})"
    " WHEN {x} IS :: LOCAL DATETIME THEN datetime({{datetime: {x}, timezone: 'Z'}})"
    " WHEN {x} IS :: STRING AND {x} =~ '{day}.*' THEN datetime(replace({x}, ' ', 'T'))"
    " WHEN 1000 <= {n} < 10000 THEN datetime({{year: toInteger({n}), timezone: 'Z'}})"
    " WHEN {n} <> 0 THEN datetime({{epochMillis: toInteger(round({n} * CASE"
    " WHEN abs({n}) < 1e11 THEN 1e3 WHEN abs({n}) < 1e14 THEN 1.0 WHEN abs({n}) < 1e17 THEN 1e-3"
    " ELSE 1e-6 END))}}) END"
)


def cast(stored: str, kind: pa.DataType) -> str:
    if kind == TIME:
        return _TIME.format(x=stored, n=cast(stored, NUMBER), day=ISO_DAY)
    return f"{_CASTS[kind]}({stored})"


def stored(site: Site, variable: str, name: str) -> str:
    return f"{variable}.{escaped(site.properties[name])}" if name in site.properties else "null"


def value(site: Site, variable: str, name: str) -> str:
    """`name` is graphrec's, such as `User.id`. What the site lacks is null."""
    if name in site.flags:
        return flag(site, variable, name)
    as_stored = stored(site, variable, name)
    if name in ("Tweet.id", "List.id"):
        return f"coalesce(toStringOrNull({as_stored}), elementId({variable}))"
    if name not in site.properties:
        return "null"
    return cast(
        cast(as_stored, COUNT) if name == "User.id" and site.has_float_ids else as_stored, PROPERTIES[name]
    )


def has_id(site: Site, variable: str, wanted: str) -> str:
    """For a user, whose id may be stored as text or as a number, in a form that the site's index answers."""
    number = f"CASE WHEN toString(toIntegerOrNull({wanted})) = {wanted} THEN toIntegerOrNull({wanted}) END"
    return f"{stored(site, variable, 'User.id')} IN [{wanted}, {number}]"


def flag(site: Site, variable: str, name: str) -> str:
    """Whatever is neither yes nor no, such as the date of a ban, counts against showing the account."""
    permits = is_permission(name)

    def met(condition: Condition) -> str:
        if condition.is_label or condition.values:
            test = holds(condition, variable)
        else:
            text = f"toLower(toStringOrNull({variable}.{escaped(condition.name)}))"
            test = (
                f"{text} IN {list(YES)}" if permits != condition.is_negated else f"NOT {text} IN {list(NO)}"
            )
        return f"NOT ({test})" if condition.is_negated else test

    return "(" + (" AND " if permits else " OR ").join(map(met, site.flags[name])) + ")"


def holds(condition: Condition, variable: str) -> str:
    """The condition as a predicate, without its negation."""
    if condition.is_label:
        return f"{variable}:{escaped(condition.name)}"
    of = f"{variable}.{escaped(condition.name)}"
    if not condition.values:
        return f"{of} IN [true, 1]"
    return f"toLower(toStringOrNull({of})) IN [{', '.join(literal(v.lower()) for v in condition.values)}]"


def is_permission(flag: str) -> bool:
    return flag.removeprefix("User.") in _PERMISSIONS


def not_skipped(site: Site, variable: str, name: str) -> list[str]:
    """The predicate, if any, that leaves out the nodes or relationships with a `skip` flag."""
    skip = f"{name}.skip"
    return [f"NOT coalesce({flag(site, variable, skip)}, false)"] if skip in site.flags else []


def is_set(site: Site, variable: str, name: str) -> str:
    """A flag as a search for the accounts that have it, which an index can answer."""
    conditions = site.flags.get(name, ())
    if any(condition.is_negated for condition in conditions):
        return flag(site, variable, name)
    return "(" + (" OR ".join(holds(condition, variable) for condition in conditions) or "false") + ")"
