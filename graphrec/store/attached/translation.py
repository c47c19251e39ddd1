"""graphrec's statements in a site's own names.

Where a site's graph needs a statement of another shape, the statement has a slot, or a version in
`cypher/attached/`. All else is a matter of names: each label, relationship type and property is replaced
where it stands. The names are not slots themselves, because Neo4j Browser runs some statements as written.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import count, groupby

from graphrec.store.attached import patterns, values
from graphrec.store.attached.site import (
    PROPERTIES,
    WRITABLE,
    Direction,
    InteractionPath,
    MappedType,
    Site,
    escaped,
)
from graphrec.store.statements import render, unwind

FOLDERS = ("attached", "neo4j")
OWN_MARK = "graphrec"
"""The property that is true on every relationship that graphrec wrote. No other is changed."""
_TOKEN = re.compile(
    r"""(?P<verbatim> //.* | '[^']*' )
    | (?P<union> UNION\s+ALL )
    | MATCH \s* \( (?P<marker>\w+) :Graphrec \)
    | (?P<node> (?<!\w) \( (?P<name>\w*) (?: :(?P<label>\w+) )? \s* (?: \{\w+: \s* (?P<key>[^{}]+) \} )? \) )
    | (?P<link> \s* (?P<back><?) -\[ (?P<of>\w*) :(?P<types>[\w|]+) \s* (?: \{(?P<fields>[^{}]*)\} )?
        \]- (?P<forth>>?) \s* )
    | (?<![\w$.]) (?P<variable>\w+) \. (?P<property>\w+) (?P<test> \s+=\s+true | \s+IS\s+NULL )?
    | .  | \n""",
    re.VERBOSE,
)
Token = re.Match[str]


def read_statement(name: str, site: Site) -> str:
    slots = {"unwind": partial(_unwind, site), "step": _distinct_step}
    return translated(render(name, FOLDERS, **slots, has_handles="User.handle" in site.properties), site)


def write_statement(name: str, site: Site) -> str:
    """It can reach no relationship but graphrec's own."""
    return _Translator(site, writes=True).translate(list(_TOKEN.finditer(render(name, FOLDERS))))


def translated(text: str, site: Site) -> str:
    """A branch of a union that reads interactions is repeated for each path that stands for one."""
    branches: list[str] = []
    for tokens in _branches(text):
        routes = site.routes if any(token["types"] == "INTERACTED" for token in tokens) else ()
        branches += (_Translator(site, route).translate(tokens) for route in routes or [None])
    return "\nUNION ALL\n".join(branch.strip("\n") for branch in branches)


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

    def __init__(self, site: Site, route: InteractionPath | None = None, writes: bool = False) -> None:
        self._site, self._route, self._writes = site, route, writes
        self._kinds: dict[str, list[str]] = {}
        """The label or types of each variable so far."""
        self._numbers = count()

    def translate(self, tokens: list[Token]) -> str:
        runs = groupby(tokens, lambda token: bool(token["node"] or token["link"]))
        return "".join(
            self._pattern(list(run)) if is_pattern else "".join(map(self._other, run))
            for is_pattern, run in runs
        )

    def _other(self, token: Token) -> str:
        if token["marker"]:
            return patterns.marker(self._site, token["marker"])
        if token["variable"] in self._kinds:
            test = "".join(f" {word}" for word in (token["test"] or "").split())
            return self._property(token["variable"], token["property"], test)
        return token[0]

    def _pattern(self, tokens: list[Token]) -> str:
        nodes, links = tokens[::2], tokens[1::2]
        names = [node["name"] or (f"_n{next(self._numbers)}" if node["label"] else "") for node in nodes]
        written = [
            self._node(name, *node.group("label", "key")) for name, node in zip(names, nodes, strict=True)
        ]
        if self._route and links and links[0]["types"] == "INTERACTED":
            user, other = (1, 0) if links[0]["back"] else (0, 1)
            summed = patterns.as_interaction(self._route, names[user], names[other], links[0]["of"] or "_r")
            return written[user] + patterns.path(self._site, self._route) + written[other] + summed
        steps = (self._link(link, names[at], names[at + 1]) for at, link in enumerate(links))
        return "".join(step + node for step, node in zip(["", *steps], written, strict=True))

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
        if kinds == ["User"]:
            special = {
                "departed IS NULL": f"{values.stored(site, variable, 'User.id')} IS NOT NULL",
                "departed = true": "false",
                "featured = true": values.is_set(site, variable, "User.featured"),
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
