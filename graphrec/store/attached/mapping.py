"""Reads a site's mapping file."""

import difflib
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from graphrec.errors import InputError, OptionError
from graphrec.rules_file import SETTINGS, rules_in_mapping
from graphrec.store.attached import user_cypher
from graphrec.store.attached.site import (
    ATTRIBUTES,
    ENDS,
    EXCLUSIONS,
    FLAGS,
    LABELS,
    NAMES,
    PROPERTIES,
    SKIPS,
    TAG_LISTS,
    WRITABLE,
    Condition,
    Direction,
    MappedType,
    Route,
    Site,
    escaped,
    is_usable,
    literal,
)

MAX_BYTES = 500_000
_TEXTS = ("uri", "username", "database", "checked")
_LISTS = ("mutual", "reversed", "may_be_empty")
_SECTIONS = ("names", "interactions", "write", "schema", "rules")
_CONDITION = re.compile(r"^\s*(not )?\s*(:?)(.*?)(?:(==?|!=|<>)(.*))?$", re.IGNORECASE)


class _MistakeError(Exception):
    """The message lacks only the file's name."""


def read_site(file: Path) -> Site:
    return site_of(read_document(file).unwrap(), file)


def read_document(file: Path) -> tomlkit.TOMLDocument:
    return document_of(read_content(file), file)


def read_content(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. `graphrec attach` writes one.") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{file} is over the limit of {MAX_BYTES:,} bytes for a mapping file.")
    return content


def document_of(content: bytes, file: Path) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(content.decode("utf-8-sig"))
    except (ValueError, RecursionError, TOMLKitError) as error:
        raise InputError(
            f'{file} is not valid TOML: {error}. A name with a dot needs quotes: "User.id" = "uid".'
        ) from None


def site_of(settings: dict[str, Any], file: Path) -> Site:
    try:
        return _site(settings, file)
    except (_MistakeError, OptionError) as mistake:
        raise InputError(f"{file}: {mistake}") from None


def _site(settings: dict[str, Any], file: Path) -> Site:
    _check_settings(settings)
    given = flattened(settings.get("names", {}))
    attributes = _attributes(given)
    given = {name: theirs for name, theirs in given.items() if not f"{name}.".startswith(f"{ATTRIBUTES}.")}
    for name in given:
        _check_known(name, NAMES, "under [names] is not one of graphrec's names")
    wanted = {name: name.rpartition(".")[2] for name in (*LABELS, *ENDS, *PROPERTIES)} | given
    names = {name: theirs for name, theirs in wanted.items() if theirs is not False}
    for needed in {"User", "User.id", "FOLLOWS"} - names.keys():
        raise _MistakeError(f"`{needed}` cannot be false. graphrec needs it.")
    labels = {name: _one(name, names[name]) for name in LABELS if name in names}
    properties = {name: _one(name, names[name]) for name in PROPERTIES if name in names and name not in FLAGS}
    listed = {name: _several(name, names[name]) for name in names if name not in (*labels, *properties)}
    links = _links(settings, {name: listed[name] for name in ENDS if name in listed})
    routes = _routes(listed, labels)
    routes["INTERACTED"] = tuple(_interactions(settings.get("interactions", {}), links, properties, labels))
    flags = {n: tuple(_condition(n, each) for each in listed[n]) for n in (*FLAGS, *SKIPS) if n in listed}
    for route in routes.get("BLOCKS", ()):  # a follow that stands for a block is no follow
        if route.is_one_step and user_cypher.types_read([route]) & {e.type for e in links["FOLLOWS"]}:
            skip = Condition(cypher=user_cypher.about_its_relationship(route))
            flags["FOLLOWS.skip"] = (*flags.get("FOLLOWS.skip", ()), skip)
    tag_lists = {n: tuple(map(_tag_list, listed[n])) for n in TAG_LISTS if n in listed}
    stated = {*given.keys() & names.keys(), *(f"interactions.{k}" for k in settings.get("interactions", {}))}
    stated |= {ATTRIBUTES} if attributes else set()
    for name in (optional := _strings(settings, "may_be_empty")):
        _check_known(name, stated, "in `may_be_empty` is not mapped in this file")
    for item, state in (states := flattened(settings.get("schema", {}))).items():
        _check_known(str(state), ("mapped", "ignored", "undecided"), f"is no state for `{item}` in [schema]")
    ignored = frozenset(item for item, state in states.items() if state == "ignored")
    own = _own(settings.get("write", {}), links, routes)
    texts = {name: settings[name] for name in _TEXTS if name in settings}
    rules = rules_in_mapping(settings)
    for name in (name for name in rules.attribute_names if name not in attributes):
        raise _MistakeError(
            f'a rule names `{name}`, which is no attribute. Correct it, or list it in "{ATTRIBUTES}" '
            "under [names]."
        )
    meaning = labels, links, properties, flags, routes, tag_lists, attributes, own
    return Site(*meaning, frozenset(stated), frozenset(optional), ignored, file, rules, **texts)


def _check_settings(settings: dict[str, Any]) -> None:
    for key, value in settings.items():
        if key == "password":
            raise _MistakeError("keep the password out of the file. Set it in the environment.")
        if key in ("tables", "mapping"):
            raise _MistakeError(
                f"`{key}` is for copying a graph by queries, with `graphrec load`, and does not go with "
                "[names] or --db. `graphrec attach` writes a file for reading it in place."
            )
        _check_known(key, (*_TEXTS, *_LISTS, *SETTINGS, *_SECTIONS), "is not a setting")
        if key in _TEXTS and not isinstance(value, str):
            raise _MistakeError(f"`{key}` needs a value in quotes.")
        if key in _SECTIONS and not isinstance(value, dict):
            raise _MistakeError(f"`{key}` must be a section, written [{key}].")
        if key in _SECTIONS and key != "rules":
            _refuse_rules_in(value, key)


def _refuse_rules_in(section: dict[str, Any], place: str) -> None:
    """A line that is added at the end of the file lands in its last section."""
    for key, value in section.items():
        if key in ("same", "max_share"):
            raise _MistakeError(
                f"`{key}` stands under [{place}]. Move it above the first [section], or under [rules]."
            )
        if isinstance(value, dict):
            _refuse_rules_in(value, f"{place}.{key}")


def _check_known(name: str, known: Iterable[str], complaint: str) -> None:
    spellings = {each.lower(): each for each in known}
    if name in spellings.values():
        return
    if name in (*_TEXTS, *_LISTS):
        raise _MistakeError(f"`{name}` {complaint}. Move it above the first [section].")
    near = difflib.get_close_matches(name.lower(), spellings, 1)
    advice = (
        f"Did you mean `{spellings[near[0]]}`?" if near else f"Choose from: {', '.join(spellings.values())}."
    )
    raise _MistakeError(f"`{name}` {complaint}. {advice}")


def flattened(section: dict[str, Any]) -> dict[str, Any]:
    """TOML nests a dotted name that has no quotes."""
    names: dict[str, Any] = {}
    for key, value in section.items():
        more = {f"{key}.{k}": v for k, v in value.items()} if isinstance(value, dict) else {key: value}
        for name in more.keys() & names.keys():
            raise _MistakeError(f'`{name}` is given twice. Write it once, in quotes: "{name}".')
        names |= more
    return names


def _one(name: str, value: Any) -> str:
    if not (isinstance(value, str) and is_usable(text := re.sub(r"\s*\n\s*", " ", value))):
        raise _MistakeError(f"`{name}` needs a name in quotes, with no backslash or control character.")
    return text


def _several(name: str, value: Any) -> list[str]:
    return list(
        dict.fromkeys(_one(name, each) for each in (value if isinstance(value, list) and value else [value]))
    )


def _strings(settings: dict[str, Any], key: str) -> list[str]:
    return [] if settings.get(key, []) == [] else _several(key, settings[key])


def _is_path(text: str) -> bool:
    return text.lstrip().startswith("(")


def _links(settings: dict[str, Any], listed: dict[str, list[str]]) -> dict[str, tuple[MappedType, ...]]:
    types = {name: [each for each in given if not _is_path(each)] for name, given in listed.items()}
    known, directions = sorted({each for given in types.values() for each in given}), {}
    for key, direction in (("reversed", Direction.BACKWARD), ("mutual", Direction.BOTH)):
        for name in _strings(settings, key):
            _check_known(name, known, f"in `{key}` is no relationship type that [names] maps to")
            directions[name] = direction
    return {n: tuple(MappedType(t, directions.get(t, Direction.FORWARD)) for t in types[n]) for n in types}


def _routes(listed: dict[str, list[str]], labels: dict[str, str]) -> dict[str, tuple[Route, ...]]:
    paths = {name: list(filter(_is_path, listed.get(name, ()))) for name in ENDS}
    for name in ENDS.keys() - {*EXCLUSIONS, "TAGS", "TAGGED"}:
        if paths[name]:
            raise _MistakeError(
                f"`{name}` must be a relationship type. Copy a graph of another shape by queries."
            )
    return {n: tuple(_route(n, each, ENDS[n], labels) for each in paths[n]) for n in ENDS if paths[n]}


def _interactions(
    section: dict[str, Any],
    links: dict[str, tuple[MappedType, ...]],
    properties: dict[str, str],
    labels: dict[str, str],
) -> Iterator[Route]:
    for kind, given in section.items():
        name = f"interactions.{_one('[interactions]', kind)}"
        fields = given if isinstance(given, dict) else {"path": given}
        for key in fields:
            _check_known(key, ("path", "at", "count"), f"in `{name}` is not a setting")
        more = {key: _one(f"{name}.{key}", fields[key]) for key in ("at", "count") if key in fields}
        yield _route(
            name, _one(name, fields.get("path")), ENDS["INTERACTED"], labels, kind=literal(kind), **more
        )
    for link in links.get("INTERACTED", ()):
        found = ((key, properties.get(f"INTERACTED.{key}")) for key in ("kind", "at", "count"))
        path = f"(){link.direction.value.format(f'[r:{escaped(link.type)}]')}()"
        yield _route(
            "INTERACTED", path, ENDS["INTERACTED"], labels, **{k: f"r.{escaped(v)}" for k, v in found if v}
        )


def _route(
    name: str, text: str, ends: Iterable[tuple[str, str]], labels: dict[str, str], **more: str
) -> Route:
    pairs = [(labels.get(start, start), labels.get(end, end)) for start, end in ends]
    if route := user_cypher.route(text, more):
        for key in {"at", "count"} & more.keys():
            if route.properties[key] == more[key] and not more[key].startswith(("this.", "that.")):
                raise _MistakeError(f'`{key}` in `{name}` needs a variable of its path, such as "r.created".')
        for start, end in pairs:
            if route.labels["this"] in (start, "") and route.labels.get("that") in (end, ""):
                return replace(route, labels=route.labels | {"this": start, "that": end}, name=name)
    start, end = pairs[0]
    other = "another" if start == end else f"a `{end}`"
    raise _MistakeError(
        f"`{name}` must be a path from one `{start}` to {other}, such as "
        f'"(:{start})-[:MADE]->(x:Thing)-[:ABOUT]->(:{end}) WHERE x.kind = 1".'
    )


def _condition(flag: str, text: str) -> Condition:
    [(negation, colon, name, sign, wanted)] = _CONDITION.findall(text)
    rest = text.strip()[len(negation) :]
    if negation and user_cypher.route(rest):  # Cypher's own NOT takes no path with new variables
        return replace(_condition(flag, rest), is_negated=True)
    if cypher := user_cypher.expression(text):
        return Condition(cypher=cypher)
    name = _one(flag, user_cypher.unescaped(name.strip()))
    if colon and not sign:
        return Condition(cypher=f"this:{escaped(name)}", is_negated=bool(negation))
    values = tuple(each.strip().strip("'\"") for each in wanted.split("|")) if sign else ()
    return Condition(name, values, is_negated=bool(negation) != (sign in ("!=", "<>")))


def _attributes(names: dict[str, Any]) -> dict[str, str]:
    """From a list of properties, or from a table that says how each attribute is stored."""
    given = names.get(ATTRIBUTES, False)
    if not isinstance(given, dict):
        listed = [] if given in (False, []) else _several(ATTRIBUTES, given)
        for name in (name for name in listed if _attribute(name) != _property(name)):
            raise _MistakeError(f'`{name}` needs a name. Write "{ATTRIBUTES}" = {{ NAME = "{name}" }}.')
        given = {user_cypher.unescaped(name): name for name in listed}
    prefix = f"{ATTRIBUTES}."
    given = given | {name.removeprefix(prefix): names[name] for name in names if name.startswith(prefix)}
    return {_one(ATTRIBUTES, name): _attribute(_one(prefix + name, given[name])) for name in sorted(given)}


def _attribute(text: str) -> str:
    if text.startswith(":"):
        return f"this:{escaped(user_cypher.unescaped(text[1:]))}"
    return user_cypher.returned(text) or user_cypher.expression(text) or _property(text)


def _property(name: str) -> str:
    return f"this.{escaped(user_cypher.unescaped(name))}"


def _tag_list(text: str) -> str:
    return user_cypher.expression(text) or _property(text)


def _own(
    section: dict[str, Any], links: dict[str, tuple[MappedType, ...]], routes: dict[str, tuple[Route, ...]]
) -> dict[str, str]:
    own: dict[str, str] = {}
    for name, value in section.items():
        _check_known(name, WRITABLE, "under [write] is nothing that graphrec writes")
        taken = {link.type for of, listed in links.items() if of != name for link in listed}
        if _one(name, value) in {*own.values(), *taken, *user_cypher.types_read(chain(*routes.values()))}:
            raise _MistakeError(f"`{value}` under [write] is taken. Choose a type for this purpose alone.")
        own[name] = value
    return own
