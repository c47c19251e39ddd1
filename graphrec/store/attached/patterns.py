"""A site's nodes, relationships and paths, written as Cypher patterns."""

from collections.abc import Sequence

from graphrec.store.attached import values
from graphrec.store.attached.site import ENDS, Direction, MappedType, Route, Site, escaped
from graphrec.store.attached.user_cypher import bound, types_read
from graphrec.tables import COUNT, TEXT, TIME

ABSENT = "GraphrecAbsent"
"""A label or type that matches nothing, for one that the site lacks."""
COUNTED = ("FOLLOWS", "BLOCKS", "MUTES", "UNFOLLOWED", "POSTS", "TAGS", "TAGGED", "MEMBER_OF", "OWNS")
"""What an index is built from. Neo4j keeps their counts, so they cost no scan."""


def label(site: Site, name: str) -> str:
    return escaped(site.labels.get(name, ABSENT))


def links_of(site: Site, name: str, variable: str) -> list[tuple[MappedType, list[str]]]:
    """The site's types for one of graphrec's, each with the predicates that a relationship must meet."""
    own = [MappedType(site.own[name])] if name in site.own else []
    found = [(link, values.not_skipped(site, variable, name)) for link in (*site.links.get(name, ()), *own)]
    if name == "DISMISSED":  # whoever asked to follow an account, or left it, is not offered it again
        skipped = (f"NOT ({each})" for each in values.not_skipped(site, variable, "FOLLOWS"))
        found += ((link, [each]) for each in skipped for link in site.links["FOLLOWS"])
    return found


def relationship(
    variable: str, links: Sequence[MappedType], left: str, conditions: Sequence[str] = ()
) -> str:
    """`left` is the variable of the node before it. Types that point different ways need a `variable`."""
    links = links or [MappedType(ABSENT)]
    directions = {link.direction for link in links}
    if len(directions) > 1:
        ends = {Direction.FORWARD: "startNode", Direction.BACKWARD: "endNode"}
        pointing = " OR ".join(
            f"{variable}:{escaped(link.type)}"
            + (f" AND {ends[link.direction]}({variable}) = {left}" if link.direction in ends else "")
            for link in links
        )
        conditions = [*conditions, f"({pointing})"]
    types = "|".join(dict.fromkeys(escaped(link.type) for link in links))
    return (directions.pop() if len(directions) == 1 else Direction.BOTH).value.format(
        f"[{variable}:{types}{where(conditions)}]"
    )


def where(conditions: Sequence[str]) -> str:
    return f" WHERE {' AND '.join(conditions)}" if conditions else ""


def places(site: Site, name: str) -> list[str]:
    """Patterns that find, as `this`, the site's nodes or relationships for one of graphrec's names."""
    if name not in ENDS:
        return [f"(this:{label(site, name)})"]
    steps = (relationship("this", [link], "") for link in site.links.get(name, ()))
    return [f"(:{label(site, a)}){step}(:{label(site, b)})" for step in steps for a, b in ENDS[name]]


def conditions(site: Site, route: Route, obeys_skips: bool) -> list[str]:
    ours = {theirs: name for name, theirs in site.labels.items() if obeys_skips}
    skips = (values.not_skipped(site, node, ours.get(label, "")) for node, label in route.labels.items())
    return [f"({route.where})"] * bool(route.where) + [each for listed in skips for each in listed]


def as_interaction(route: Route, variable: str) -> str:
    """Follows a match of the path, and makes `variable` what graphrec's own relationship would be."""
    kind, at, count = (
        values.cast(f"({route.properties[name]})", of) if name in route.properties else "null"
        for name, of in (("kind", TEXT), ("at", TIME), ("count", COUNT))
    )
    nodes = ", ".join(route.labels)
    return (
        f"\nWITH {nodes}, {kind} AS _kind, {at} AS _at, max(coalesce({count}, 1)) AS _count\n"
        "WITH this, that, _kind, _at, sum(_count) AS _count\n"
        f"WITH this, that, {{kind: _kind, at: _at, count: _count}} AS {variable}"
    )


def tag_list(site: Site, variable: str, name: str) -> str:
    """The names of a node's tags that are no plain relationships: from lists, and at the end of paths."""
    lists = [f"coalesce({each}, [])" for each in site.tag_lists.get(f"{name}.tags", ())]
    for route in site.routes.get("TAGS" if name == "Tweet" else "TAGGED", ()):
        if route.labels["this"] == site.labels.get(name):
            met = where(conditions(site, route, obeys_skips=True))
            lists.append(
                f"COLLECT {{ MATCH {route.pattern}{met} RETURN {values.stored(site, 'that', 'Tag.name')} }}"
            )
    return bound(f"toStringList({' + '.join(['[]', *lists])})", {"this": variable})


def marker(site: Site, variable: str) -> str:
    """Replaces graphrec's marker node: `counts`, a `revision` that changes with them, and no `changes`."""
    types = types_read(site.named_routes) | {each for name in COUNTED for each in site.theirs(name)}
    found = [f"(:{label(site, 'User')})", *(f"()-[:{escaped(name)}]->()" for name in sorted(types))]
    calls = "".join(f"CALL {{ MATCH {each} RETURN count(*) AS _{at} }}\n" for at, each in enumerate(found))
    counts = "[" + ", ".join(f"_{at}" for at in range(len(found))) + "]"
    revision = f"reduce(_all = '', _each IN {counts} | _all + ' ' + toString(_each))"
    return f"{calls}WITH {{counts: {counts}, revision: {revision}, changes: null, rules: null}} AS {variable}"
