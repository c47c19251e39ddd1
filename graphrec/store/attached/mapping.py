"""Reads a site's mapping file."""

import difflib
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from graphrec.errors import InputError
from graphrec.store.attached.site import (
    ENDS,
    FLAGS,
    LABELS,
    PROPERTIES,
    SKIPS,
    WRITABLE,
    Condition,
    Direction,
    InteractionPath,
    MappedType,
    PathProperty,
    Site,
    is_usable,
)

MAX_BYTES = 60_000
_SERVER = ("uri", "username", "database")
_LISTS = ("mutual", "reversed", "may_be_empty")
_SECTIONS = ("names", "interactions", "write")
_NAMES = (*LABELS, *ENDS, *PROPERTIES)
_INSIDE = r"\s*(\w*)\s*(?::\s*(\w+|`(?:[^`]|``)+`))?\s*"
_NODE = re.compile(rf"\s*\({_INSIDE}\)\s*")
_RELATIONSHIP = re.compile(rf"(<?)-\[{_INSIDE}\]-(>?)")
_CONDITION = re.compile(r"^\s*(not )?\s*(:?)(.*?)(?:(==?|!=|<>)(.*))?$", re.IGNORECASE)
_EXAMPLE = '"(:Person)-[:LIKED]->(:Post)<-[:WROTE]-(:Person)"'


class _MistakeError(Exception):
    """The message lacks only the file's name."""


def read_site(file: Path) -> Site:
    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"{file} is over the limit of {MAX_BYTES:,} bytes for a mapping file.")
        settings = tomllib.loads(content.decode("utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. `graphrec attach` writes one.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f'{file} is not valid TOML: {error}. A name with a dot needs quotes: "User.id" = "uid".'
        ) from None
    return site_of(settings, file)


def site_of(settings: dict[str, Any], file: Path) -> Site:
    try:
        return _site(settings, file)
    except _MistakeError as mistake:
        raise InputError(f"{file}: {mistake}") from None


def _site(settings: dict[str, Any], file: Path) -> Site:
    _check_settings(settings)
    given = _names(settings.get("names", {}))
    names: dict[str, Any] = {name: name.rpartition(".")[2] for name in _NAMES} | given
    names = {name: theirs for name, theirs in names.items() if theirs is not False}
    for needed in ("User", "User.id", "FOLLOWS"):
        if needed not in names:
            raise _MistakeError(f"`{needed}` cannot be false. graphrec needs it.")
    types = {name: _several(name, names[name]) for name in ENDS if name in names}
    directions = _directions(settings, {each for listed in types.values() for each in listed})
    links = {
        name: tuple(MappedType(t, directions.get(t, Direction.FORWARD)) for t in listed)
        for name, listed in types.items()
    }
    labels = {name: _one(name, names[name]) for name in LABELS if name in names}
    properties = {name: _one(name, names[name]) for name in PROPERTIES if name in names and name not in FLAGS}
    flags = {
        name: tuple(_condition(name, each) for each in _several(name, names[name]))
        for name in (*FLAGS, *SKIPS)
        if name in names
    }
    paths = settings.get("interactions", {})
    routes = [_route(kind, path, labels["User"]) for kind, path in paths.items()]
    for link in links.get("INTERACTED", ()):
        found = (properties.get(f"INTERACTED.{name}") for name in ("kind", "at", "count"))
        routes.append(InteractionPath((link,), (), *((1, name) if name else None for name in found)))
    stated = {*given.keys() & names.keys(), *(f"interactions.{kind}" for kind in paths)}
    optional = _strings(settings, "may_be_empty")
    for name in optional:
        _check_known(name, stated, "in `may_be_empty` is not mapped in this file")
    own = _own(settings.get("write", {}), links, routes)
    server = {name: settings[name] for name in _SERVER if name in settings}
    return Site(
        labels, links, properties, flags, tuple(routes), own, frozenset(stated - {*optional}), file, **server
    )


def _check_settings(settings: dict[str, Any]) -> None:
    for key, value in settings.items():
        if key == "password":
            raise _MistakeError("keep the password out of the file. Set it in the environment.")
        if key in ("tables", "mapping"):
            raise _MistakeError(
                f"`{key}` is for copying a graph by queries, with `graphrec load`, and does not go with "
                "[names] or --db. `graphrec attach` writes a file for reading it in place."
            )
        _check_known(key, (*_SERVER, *_LISTS, *_SECTIONS), "is not a setting")
        if key in _SERVER and not isinstance(value, str):
            raise _MistakeError(f"`{key}` needs a value in quotes.")
        if key in _SECTIONS and not isinstance(value, dict):
            raise _MistakeError(f"`{key}` must be a section, written [{key}].")


def _check_known(name: str, known: Iterable[str], complaint: str) -> None:
    spellings = {each.lower(): each for each in known}
    if name in spellings.values():
        return
    if name in (*_SERVER, *_LISTS):
        raise _MistakeError(f"`{name}` {complaint}. Move it above the first [section].")
    near = difflib.get_close_matches(name.lower(), spellings, 1)
    advice = (
        f"Did you mean `{spellings[near[0]]}`?" if near else f"Choose from: {', '.join(spellings.values())}."
    )
    raise _MistakeError(f"`{name}` {complaint}. {advice}")


def _names(section: dict[str, Any]) -> dict[str, Any]:
    names: dict[str, Any] = {}
    for key, value in section.items():  # TOML nests a dotted name that has no quotes
        names |= {f"{key}.{k}": v for k, v in value.items()} if isinstance(value, dict) else {key: value}
    for name in names:
        _check_known(name, (*_NAMES, *SKIPS), "under [names] is not one of graphrec's names")
    return names


def _one(name: str, value: Any) -> str:
    if not is_usable(value):
        raise _MistakeError(f"`{name}` needs a name in quotes, with no backslash or control character.")
    return str(value)


def _several(name: str, value: Any) -> list[str]:
    return list(
        dict.fromkeys(_one(name, each) for each in (value if isinstance(value, list) and value else [value]))
    )


def _strings(settings: dict[str, Any], key: str) -> list[str]:
    return [] if settings.get(key, []) == [] else _several(key, settings[key])


def _directions(settings: dict[str, Any], types: set[str]) -> dict[str, Direction]:
    directions = {}
    for key, direction in (("reversed", Direction.BACKWARD), ("mutual", Direction.BOTH)):
        for name in _strings(settings, key):
            _check_known(name, sorted(types), f"in `{key}` is no relationship type that [names] maps to")
            directions[name] = direction
    return directions


def _condition(flag: str, text: str) -> Condition:
    [(negation, colon, name, sign, wanted)] = _CONDITION.findall(text)
    values = tuple(each.strip().strip("'\"") for each in wanted.split("|")) if sign else ()
    is_negated = bool(negation) != (sign in ("!=", "<>"))
    return Condition(_one(flag, _unescaped(name.strip())), values, bool(colon) and not sign, is_negated)


def _route(kind: str, given: Any, user: str) -> InteractionPath:
    name = f"interactions.{_one('[interactions]', kind)}"
    fields = given if isinstance(given, dict) else {"path": given}
    for key in fields:
        _check_known(key, ("path", "at", "count"), f"in `{name}` is not a setting")
    text = _one(name, fields.get("path"))
    unclear = _MistakeError(f"`{name}` must be a path from one `{user}` to another, such as {_EXAMPLE}.")
    variables, labels, links, at = [], [], [], 0
    while True:
        if not (node := _NODE.match(text, at)):
            raise unclear
        variables.append(node[1])
        labels.append(_unescaped(node[2] or ""))
        if node.end() == len(text):
            break
        if not (step := _RELATIONSHIP.match(text, node.end())) or not step[3] or (step[1] and step[4]):
            raise unclear
        variables.append(step[2])
        links.append(MappedType(_unescaped(step[3]), Direction(f"{step[1]}-{{}}-{step[4]}")))
        at = step.end()
    if not links or {labels[0], labels[-1]} - {user, ""} or not all(labels[1:-1]):
        raise unclear

    def place(key: str) -> PathProperty | None:
        if key not in fields:
            return None
        variable, _, of = _one(f"{name}.{key}", fields[key]).partition(".")
        if not variable or not of or variable not in variables:
            raise _MistakeError(f'`{key}` in `{name}` needs a variable of its path, such as "r.created".')
        return variables.index(variable), _unescaped(of)

    return InteractionPath(tuple(links), tuple(labels[1:-1]), kind, place("at"), place("count"))


def _unescaped(name: str) -> str:
    return name[1:-1].replace("``", "`") if name.startswith("`") else name


def _own(
    section: dict[str, Any], links: dict[str, tuple[MappedType, ...]], routes: list[InteractionPath]
) -> dict[str, str]:
    own: dict[str, str] = {}
    for name, value in section.items():
        _check_known(name, WRITABLE, "under [write] is nothing that graphrec writes")
        taken = [*(listed for of, listed in links.items() if of != name), *(route.links for route in routes)]
        if _one(name, value) in {*own.values(), *(link.type for listed in taken for link in listed)}:
            raise _MistakeError(f"`{value}` under [write] is taken. Choose a type for this purpose alone.")
        own[name] = value
    return own
