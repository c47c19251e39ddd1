"""The queries for Neo4j Browser, in a site's names and fit to be read."""

from dataclasses import replace

import regex

from graphrec.store.attached.store import AttachedStore
from graphrec.store.attached.translation import read_statement
from graphrec.store.attached.user_cypher import STRING
from graphrec.store.statements import templates
from graphrec.tables import FLAG, TEXT, TIME

WIDTH = 110
_TYPES = {FLAG: "BOOLEAN", TEXT: "STRING", TIME: "ZONED DATETIME"}
_TOKEN = regex.compile(
    STRING + r"|`[^`]*`|//.*|(?P<open>[({[])|(?P<close>[]})])"
    r"|(?P<gap> (?=(?:AND|OR|WHEN|THEN|WHERE|ELSE) )|(?<=,) (?=\()|(?<=\))(?=<?-\[))"
)
_UNUSED_VARIABLE = regex.compile(r"(?<=\()node\d+_+(?=[:)])")


def saved_queries(store: AttachedStore) -> list[str]:
    """A property that has the right type throughout the graph is not cast. Nor is a date that only sorts."""
    store.check_schema()
    site, shapes = store.site, store.inventory().shapes
    keys = {*site.properties.values(), *(each.property for listed in site.flags.values() for each in listed)}
    uncast = {
        (key, of)
        for key in keys
        for of in _TYPES
        if all(s.kind == _TYPES[of] for s in shapes if s.key == key)
    }
    site = replace(site, uncast=frozenset({*uncast, (site.properties.get("FOLLOWS.since", ""), TIME)}))
    texts = (read_statement(name, site) for name in sorted(templates()) if name.startswith("browser/"))
    return ["\n".join(map(_wrapped, _UNUSED_VARIABLE.sub("", text).splitlines())) for text in texts]


def _wrapped(line: str) -> str:
    """Each break is at the place in the fewest brackets that leaves a line of fair length."""
    indent, depth, gaps = len(line) - len(line.lstrip()) + 4, 0, {}
    for token in _TOKEN.finditer(line):
        depth += bool(token["open"]) - bool(token["close"])
        if token["gap"] is not None:
            gaps[token.start()] = depth
    lines, start, margin = [], 0, 0
    while margin + len(line) - start > WIDTH and (later := [at for at in gaps if at > start]):
        fitting = [at for at in later if 2 * indent < margin + at - start <= WIDTH] or later[:1]
        end = min(reversed(fitting), key=gaps.__getitem__)
        lines.append(" " * margin + line[start:end].lstrip(" " * bool(start)))
        start, margin = end, indent + 2 * gaps[end]
    return "\n".join([*lines, " " * margin + line[start:].lstrip(" " * bool(start))])
