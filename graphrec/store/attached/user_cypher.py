"""The Cypher that a mapping file holds. In it, `this` is a path's first node and `that` its last."""

from collections.abc import Iterable, Iterator, Mapping

import regex

from graphrec.store.attached.site import Item, Route

STRING = r"'(?:[^'\\]|\\.)*'|\"[^\"]*\""
_NAME = r"(?:\w+|(?:`[^`]*`)+)"
# Balanced brackets, and no comment, parameter or semicolon, so that it stays within its place in a statement.
_INSIDE = rf"(?P<in>(?:{STRING}|`[^`]*`|/(?![/*])|[^][(){{}}'\"`/$;]|\((?&in)\)|\[(?&in)\]|\{{(?&in)\}})*+)"
_NODE, _STEP = r"\s*\((?P<node>(?&in))\)\s*", r"(?P<step>,|<?-(?:\[(?&in)\])?->?)"
_PATH = regex.compile(rf"(?i)(?(DEFINE){_INSIDE}){_NODE}(?:{_STEP}{_NODE})+(?:WHERE\b(?P<where>(?&in)))?")
_HEAD = rf"\s*(?P<variable>(?!(?i:WHERE)\b)\w*)\s*(?:[:|]\s*(?P<name>{_NAME})\s*)*"
_DECLARED = regex.compile(
    rf"(?i){STRING}|[(\[]\s*(?!(?:true|false|null|exists|count|collect|not|\d+)\b)(\w+)\s*(?=[:)\]{{]|WHERE\b|IN\b)"
)
# A word that is no property, label, key of a map or function.
_VARIABLE = regex.compile(
    rf"{STRING}|`[^`]*`|(?<![\w.])(\w++)(?:(?=\.)|(?<!:\s*\w+)(?!\()(?!(?<=[{{,]\s*\w+)\s*:))"
)
_ELEMENT = regex.compile(
    rf"{STRING}|(?:(?P<back><)?-\[|(?P<node>\()){_HEAD}(?=[)\]{{]|(?i:WHERE))"
    rf"(?:\{{(?:\s*(?P<key>{_NAME})\s*:(?:{STRING}|\[[^]]*\]|[^,}}])*,?)*\}})?(?:\]-(?P<forth>>)?)?"
)
_KEY = regex.compile(rf"{STRING}|(\w+)([.:])({_NAME})")


def route(text: str, properties: Mapping[str, str] = {}, is_predicate: bool = False) -> Route | None:
    """None if it is no path. `properties` are expressions over its variables.

    A predicate has no `that`, and other names for its variables, since it can come to stand inside a route.
    """
    if not (found := _PATH.fullmatch(text)):
        return None
    heads = [head for node in found.captures("node") if (head := regex.match(_HEAD, node))]
    nodes = [head["variable"] or f"node{at}" for at, head in enumerate(heads)]
    names = {name: name + ("_" if is_predicate else "__") for name in (*_declared(text), *nodes)}
    names |= {} if is_predicate else {nodes[-1]: "that"}
    names |= {"this" if "this" in names else nodes[0]: "this"}
    pattern, labels = "", dict[str, str]()
    for name, head, step in zip(nodes, heads, [*found.captures("step"), ""], strict=True):
        rest = head.string[head.end("variable") :]
        pattern += f"({name}{' ' * rest[:1].isalpha()}{rest})" + ("\n" if step == "," else step)
        labels[names[name]] = labels.get(names[name]) or unescaped(head["name"] or "")
    parts, where = tuple(bound(pattern, names).split("\n")), bound(found["where"] or "", names).strip()
    return Route(parts, where, labels, {key: bound(each, names) for key, each in properties.items()})


def expression(text: str) -> str | None:
    """None unless it is about `this`. A path asks whether there is one."""
    if path := route(text, is_predicate=True):
        return f"EXISTS {{ MATCH {path.text} }}"
    is_about_this = regex.search(r"\bthis\s*[.:\[)]|\(\s*this\b", text) and regex.fullmatch(_INSIDE, text)
    names = {name: f"{name}_" for name in _declared(text) - {"this"}}
    return f"({bound(text, names)})" if is_about_this else None


def returned(text: str) -> str | None:
    """For a path from `this` with a RETURN, its one value. Several values count as none."""
    found = regex.fullmatch(rf"(?i)(?P<path>.*\S)\s+RETURN\s+(?P<value>{_INSIDE})", text)
    if not found or not (path := route(found["path"], {"value": found["value"]}, is_predicate=True)):
        return None
    values = f"COLLECT {{ MATCH {path.text} RETURN DISTINCT {path.properties['value']} }}"
    return f"[_values IN [{values}] WHERE size(_values) = 1 | _values[0]][0]"


def about_its_relationship(route: Route) -> str:
    """A route of one step, as a predicate whose `this` is the relationship."""
    [variable] = regex.findall(r"-\[\s*(\w*)", route.pattern)[:1]
    text = route.text if variable else route.text.replace("-[", "-[step__", 1)
    return f"EXISTS {{ MATCH {bound(text, {'this': 'from_', 'that': 'to_', variable or 'step__': 'this'})} }}"


def bound(text: str, names: Mapping[str, str]) -> str:
    """With other names for these variables."""
    return _VARIABLE.sub(lambda found: names.get(found[1], found[0]), text)


def items_read(text: str, owners: Mapping[str, str]) -> Iterator[Item]:
    """`owners` has the label or type of the variables that come from outside. An unknown label is empty."""
    elements = [found for found in _ELEMENT.finditer(text) if found["variable"] is not None]
    known = {name: [owner] for name, owner in owners.items()}
    named = [[unescaped(name) for name in each.captures("name")] for each in elements]
    known = {
        each["variable"]: n for each, n in zip(elements, named, strict=True) if n and each["variable"]
    } | known
    names = [known.get(each["variable"]) or own or [""] for each, own in zip(elements, named, strict=True)]
    for at, each in enumerate(elements):
        yield from (Item(name, f".{unescaped(key)}") for name in names[at] for key in each.captures("key"))
        if not each["node"] and 0 < at < len(elements) - 1:
            ends = [(names[at - 1][0], names[at + 1][0]), (names[at + 1][0], names[at - 1][0])]
            ways = ends[bool(each["back"]) : 2 - bool(each["forth"])]
            yield from (Item(name, "", *way) for name in names[at] for way in ways)
    for variable, sign, key in _KEY.findall(text):
        yield from (Item(name, sign + unescaped(key)) for name in known.get(variable, ()))


def types_read(routes: Iterable[Route]) -> set[str]:
    items = (item for each in routes for item in items_read(each.pattern, {}))
    return {item.owner for item in items if item.owner and not item.key}


def unescaped(name: str) -> str:
    return name[1:-1].replace("``", "`") if name.startswith("`") else name


def _declared(text: str) -> set[str]:
    """Its variables. They get a suffix of underscores, which none of a statement's variables has."""
    return set(_DECLARED.findall(text)) - {""}
