"""A site's nodes, relationships and paths, written as Cypher patterns."""

from collections.abc import Sequence

from graphrec.store.attached import values
from graphrec.store.attached.site import (
    Direction,
    InteractionPath,
    MappedType,
    PathProperty,
    Site,
    escaped,
    literal,
)
from graphrec.tables import COUNT, TEXT, TIME

ABSENT = "GraphrecAbsent"
"""A label or type that matches nothing, for one that the site lacks."""
COUNTED = ("FOLLOWS", "BLOCKS", "MUTES", "UNFOLLOWED", "POSTS", "TAGS", "TAGGED", "MEMBER_OF", "OWNS")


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


def path(site: Site, route: InteractionPath) -> str:
    """The pattern between the path's two users. Its variables are `_1`, `_2` and so on."""
    steps = [relationship(f"_{2 * at + 1}", [link], "") for at, link in enumerate(route.links)]
    ours = {theirs: name for name, theirs in site.labels.items()}
    parts = ((f"_{2 * at + 2}", name) for at, name in enumerate(route.between))
    nodes = [
        f"({x}:{escaped(name)}{where(values.not_skipped(site, x, ours.get(name, '')))})" for x, name in parts
    ]
    return "".join(step + node for step, node in zip(steps, [*nodes, ""], strict=True))


def on_path(route: InteractionPath, place: PathProperty, user: str, other: str) -> str:
    part, name = place
    variable = {0: user, 2 * len(route.links): other}.get(part, f"_{part}")
    return f"{variable}.{escaped(name)}"


def as_interaction(route: InteractionPath, user: str, other: str, variable: str) -> str:
    """Follows a match of the path, and makes `variable` what graphrec's own relationship would be."""
    kind, at, count = (
        literal(place)
        if isinstance(place, str)
        else values.cast(on_path(route, place, user, other), of)
        if place
        else "null"
        for place, of in ((route.kind, TEXT), (route.at, TIME), (route.count, COUNT))
    )
    between = "".join(f", _{2 * at + 2}" for at in range(len(route.between)))
    return (
        f" WHERE {user} <> {other}\n"
        f"WITH {user}, {other}{between}, {kind} AS _kind, {at} AS _at, max(coalesce({count}, 1)) AS _count\n"
        f"WITH {user}, {other}, _kind, _at, sum(_count) AS _count\n"
        f"WITH {user}, {other}, {{kind: _kind, at: _at, count: _count}} AS {variable}"
    )


def counted(site: Site) -> list[str]:
    """Patterns for what an index is built from. Neo4j keeps their counts, so they cost no scan."""
    links = [link for name in COUNTED for link in site.links.get(name, ())]
    links += (link for route in site.routes for link in route.links)
    types = sorted({link.type for link in links})
    return [f"(:{label(site, 'User')})", *(f"()-[:{escaped(name)}]->()" for name in types)]


def marker(site: Site, variable: str) -> str:
    """Replaces graphrec's marker node: `counts`, a `revision` that changes with them, and no `changes`."""
    found = counted(site)
    calls = "".join(f"CALL {{ MATCH {each} RETURN count(*) AS _{at} }}\n" for at, each in enumerate(found))
    counts = "[" + ", ".join(f"_{at}" for at in range(len(found))) + "]"
    revision = f"reduce(_all = '', _each IN {counts} | _all + ' ' + toString(_each))"
    return f"{calls}WITH {{counts: {counts}, revision: {revision}, changes: null}} AS {variable}"
