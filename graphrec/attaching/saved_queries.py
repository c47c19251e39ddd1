"""The queries for Neo4j Browser, in a site's names and fit to be read."""

from dataclasses import replace

import regex

from graphrec.store.attached.store import AttachedStore
from graphrec.store.attached.translation import read_statement
from graphrec.store.statements import templates
from graphrec.tables import FLAG, TEXT, TIME

WIDTH = 110
_TYPES = {FLAG: "BOOLEAN", TEXT: "STRING", TIME: "ZONED DATETIME"}
_PIECE = regex.compile(
    r"""(?:'(?:[^'\\]|\\.)*'|"[^"]*"|`[^`]*`|//.*|.)+?(?= (?:AND|OR|WHEN|WHERE|ORDER|ELSE) |(?<=,) \(|$)"""
)


def saved_queries(store: AttachedStore) -> list[str]:
    """A property that has the right type throughout the graph is not cast. Nor is a date that only sorts."""
    store.ready()
    site, shapes = store.site, store.survey.shapes(store.survey.lifetime)
    keys = {*site.properties.values(), *(each.property for listed in site.flags.values() for each in listed)}
    uncast = {
        (key, of)
        for key in keys
        for of in _TYPES
        if all(s.kind == _TYPES[of] for s in shapes if s.key == key)
    }
    site = replace(site, uncast=frozenset({*uncast, (site.properties.get("FOLLOWS.since", ""), TIME)}))
    texts = (read_statement(name, site) for name in sorted(templates()) if name.startswith("browser/"))
    return ["\n".join(map(_wrapped, text.splitlines())) for text in texts]


def _wrapped(line: str) -> str:
    indent, lines = " " * (len(line) - len(line.lstrip()) + 4), [""]
    for piece in _PIECE.findall(line):
        if lines[-1].strip() and len(lines[-1] + piece) > WIDTH:
            lines.append(indent + piece.lstrip())
        else:
            lines[-1] += piece
    return "\n".join(lines)
