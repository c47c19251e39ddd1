"""graphrec's statements in a site's own names.

Where a site's graph needs a statement of another shape, the statement has a slot, or a version in
`cypher/attached/`. All else is a matter of names: each label, relationship type and property is replaced
where it stands. The names are not slots themselves, because Neo4j Browser runs some statements as written.
"""

from collections.abc import Iterator
from functools import partial
from itertools import count, groupby
from typing import NamedTuple

import regex

from graphrec.store.attached import patterns, values
from graphrec.store.attached.site import (
    ENDS,
    PROPERTIES,
    WRITABLE,
    Direction,
    MappedType,
    Route,
    Site,
    escaped,
)
from graphrec.store.attached.user_cypher import bound
from graphrec.store.statements import render, unwind

FOLDERS = ("attached", "neo4j")
OWN_MARK = "graphrec"
"""The property that is true on every relationship that graphrec wrote. No other is changed."""
_TOKEN = regex.compile(
    r"""(?P<verbatim> //.* | '[^']*' )
    | (?P<union> UNION\s+ALL )
    | EXISTS \s* (?P<subquery> \{ (?: [^{}] | (?&subquery) )* \} )
    | MATCH \s* \( (?P<marker>\w+) :Graphrec \)
    | (?P<node> (?<!\w) \( (?P<name>\w*) (?: :(?P<label>\w+) )? \s* (?: \{\w+: \s* (?P<key>[^{}]+) \} )? \) )
    | (?P<link> \s* (?P<back><?) -\[ (?P<of>\w*) :(?P<types>[\w|]+) \s* (?: \{(?P<fields>[^{}]*)\} )?
        \]- (?P<forth>>?) \s* )
    | (?<![\w$.]) (?P<variable>\w+) \. (?P<property>\w+) (?P<test> \s+=\s+true | \s+IS\s+NULL )?
    | .  | \n""",
    regex.VERBOSE,
)
Token = regex.Match[str]


class _Reading(NamedTuple):
    """A route in the place of one relationship of a statement."""

    link: Token
    route: Route
    is_backward: bool


def read_statement(name: str, site: Site) -> str:
    has_tag_lists = bool(site.tag_lists or site.routes.keys() & {"TAGS", "TAGGED"})
    slots = {"unwind": partial(_unwind, site), "step": _distinct_step, "has_tag_lists": has_tag_lists}
    return translated(render(name, FOLDERS, **slots, has_handles="User.handle" in site.properties), site)


def write_statement(name: str, site: Site) -> str:
    """It can reach no relationship but graphrec's own."""
    return _Translator(site, writes=True).translate(list(_TOKEN.finditer(render(name, FOLDERS))))


def translated(text: str, site: Site) -> str:
    branches = (each for tokens in _branches(text) for each in _Translator(site).alternatives(tokens))
    return "\nUNION ALL\n".join(branch.rstrip().lstrip("\n") for branch in branches)


def _unwind(site: Site, ids: str, each: str, node: str) -> str:
    """Without an index, one scan for all the ids, and not one for each."""
    variable, label = node.split(":")
    if label == "User" and site.has_id_index:
        return unwind(ids, each, node)
    return f"MATCH ({node}) WHERE {variable}.id IN {ids} WITH {variable}, {variable}.id AS {each}"


def _distinct_step(start: str, type: str, end: str) -> str:
    """Parallel relationships count once."""
    return f"\nCALL {{ WITH {start} MATCH ({start})-[:{type}]->({end}) RETURN DISTINCT {end.split(':')[0]} }}"


def _branches(text: str) -> Iterator[list[Token]]:
    tokens: list[Token] = []
    for token in _TOKEN.finditer(text):
        if token["union"]:
            yield tokens
            tokens = []
        else:
            tokens.append(token)
    yield tokens


class _Translator:
    """Goes from left to right, so a statement must label a node where it first names it."""

    def __init__(self, site: Site, writes: bool = False) -> None:
        self._site, self._writes = site, writes
        self._kinds: dict[str, list[str]] = {}
        """The label or types of each variable so far."""
        self._numbers = count()

    def alternatives(self, tokens: list[Token]) -> list[str]:
        """A branch or a subquery, once as it stands and once for each route that it reads."""
        readings = [
            _Reading(link, route, is_backward)
            for link in tokens
            for name in (link["types"] or "").split("|")
            if ENDS.get(name) == ENDS["FOLLOWS"]
            for route in self._site.routes.get(name, ())
            for is_backward in sorted({bool(link["back"]), not link["forth"]})
        ]
        types = readings[0].link["types"].split("|") if readings else []
        has_types = any(patterns.links_of(self._site, name, "r") for name in types if name != "INTERACTED")
        return [self.translate(tokens, each) for each in [None] * (has_types or not readings) + [*readings]]

    def translate(self, tokens: list[Token], reading: _Reading | None = None) -> str:
        runs = groupby(tokens, lambda token: bool(token["node"] or token["link"]))
        return "".join(
            self._pattern(list(run), reading) if is_pattern else "".join(map(self._other, run))
            for is_pattern, run in runs
        )

    def _other(self, token: Token) -> str:
        if token["subquery"]:
            found = self.alternatives(list(_TOKEN.finditer(token["subquery"])))
            return ("({})" if len(found) > 1 else "{}").format(" OR ".join(f"EXISTS {e}" for e in found))
        if token["marker"]:
            return patterns.marker(self._site, token["marker"])
        if token["variable"] in self._kinds:
            test = "".join(f" {word}" for word in (token["test"] or "").split())
            return self._property(token["variable"], token["property"], test)
        return token[0]

    def _pattern(self, tokens: list[Token], reading: _Reading | None) -> str:
        nodes, links = tokens[::2], tokens[1::2]
        names = [node["name"] or (f"_n{next(self._numbers)}" if node["label"] else "") for node in nodes]
        written = [
            self._node(name, *node.group("label", "key")) for name, node in zip(names, nodes, strict=True)
        ]
        parts, after = written[:1], ""
        for at, link in enumerate(links):
            if reading and link is reading.link:
                route, after = self._route(reading, names[at], names[at + 1])
                parts += [*route, written[at + 1]]
            else:
                parts[-1] += self._link(link, names[at], names[at + 1]) + written[at + 1]
        needed = [part for part in parts if part[1:-1] not in names]  # a bare variable says nothing
        return ", ".join(needed or parts) + after

    def _route(self, reading: _Reading, left: str, right: str) -> tuple[list[str], str]:
        """The patterns that stand between the two nodes, and what comes after. No skip flag lifts a block."""
        link, route, after = reading.link, reading.route, ""
        conditions = patterns.conditions(self._site, route, obeys_skips=link["types"] == "INTERACTED")
        if link["types"] == "INTERACTED":
            conditions.append("this <> that")
            after = patterns.as_interaction(route, link["of"] or "_r")
        else:
            self._kinds[link["of"]] = [patterns.ABSENT]
        ends = {"this": right, "that": left} if reading.is_backward else {"this": left, "that": right}
        parts = [*route.parts, f"(that{patterns.where(conditions)})"]
        return [bound(part, ends) for part in parts], bound(after, ends)

    def _node(self, variable: str, label: str | None, key: str | None) -> str:
        if not label:
            return f"({variable})"
        self._kinds[variable] = [label]
        conditions = values.not_skipped(self._site, variable, label)
        if key and label == "User":
            conditions.append(values.has_id(self._site, variable, key))
        elif key:
            conditions.append(f"{values.value(self._site, variable, f'{label}.id')} = {key}")
        return f"({variable}:{patterns.label(self._site, label)}{patterns.where(conditions)})"

    def _link(self, token: Token, left: str, right: str) -> str:
        back, variable, types, fields, forth = token.group("back", "of", "types", "fields", "forth")
        site, names, direction = self._site, types.split("|"), Direction(f"{back}-{{}}-{forth}")
        if self._writes:
            marked = ", ".join(filter(None, (fields, f"{OWN_MARK}: true")))
            return direction.value.format(f"[{variable}:{escaped(site.own[types])} {{{marked}}}]")
        named = variable or f"_r{next(self._numbers)}"
        cases = [case for name in names for case in patterns.links_of(site, name, named)]
        links = [
            MappedType(
                link.type,
                {Direction.FORWARD: link.direction, Direction.BACKWARD: link.direction.opposite}.get(
                    direction, direction
                ),
            )
            for link, _ in cases
        ]
        conditions = []
        if any(tests for _, tests in cases):
            either = (" AND ".join([f"{named}:{escaped(link.type)}", *tests]) for link, tests in cases)
            conditions.append(f"({' OR '.join(either)})")
        if conditions or len({link.direction for link in links}) > 1:
            variable = named
        self._kinds[variable] = names
        if self._kinds.get(left) == self._kinds.get(right) == ["User"]:
            conditions.append(f"{left} <> {right}")
        if types == "POSTS" and "User.indexable" in site.flags:
            conditions.append(
                f"coalesce({values.flag(site, right if back else left, 'User.indexable')}, true)"
            )
        return patterns.relationship(variable, links, left, conditions)

    def _property(self, variable: str, name: str, test: str) -> str:
        site, kinds = self._site, self._kinds[variable]
        known = next((f"{kind}.{name}" for kind in kinds if f"{kind}.{name}" in PROPERTIES), "")
        if name == "tags":
            return patterns.tag_list(site, variable, kinds[0])
        if kinds == ["User"]:
            special = {
                "departed IS NULL": f"{values.stored(site, variable, 'User.id')} IS NOT NULL",
                "departed = true": "false",
                "featured = true": values.value(site, variable, "User.featured")
                if "User.featured" in site.flags
                else "false",
                "attributes": values.attributes(site, variable),
                "stored_handle": values.stored(site, variable, "User.handle"),
            }
            if name + test in special:
                return special[name + test]
        theirs, ours = values.value(site, variable, known), f"{variable}.{name}"
        if kinds[0] in WRITABLE and kinds[0] in site.own:
            return (
                f"CASE WHEN {variable}.{OWN_MARK} THEN {ours} ELSE {theirs} END" if known else ours
            ) + test
        return theirs + test
