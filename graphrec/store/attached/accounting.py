"""Accounts for all that touches what a mapping reads: each item is mapped, ignored or undecided."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from graphrec.errors import InputError
from graphrec.store.attached import patterns, values
from graphrec.store.attached.schema import Schema, Shape
from graphrec.store.attached.site import (
    ATTRIBUTES,
    ENDS,
    EXCLUSIONS,
    LABELS,
    Condition,
    Item,
    Route,
    Site,
    escaped,
    is_usable,
    literal,
)
from graphrec.store.attached.user_cypher import bound, items_read
from graphrec.tables import NUMBER, TEXT

MOST_NAMED = 12
COMMON_SHARE = 1 / 3


class Inventory:
    def __init__(self, site: Site, shapes: list[Shape]) -> None:
        self.site, self.shapes = site, shapes
        self.totals, self._lists = Counter[Item](), set[Item]()
        self._unusual = cache(self._unusual_of)
        self._read = set(_read(site))
        self._labels = [
            *site.labels.values(),
            *sorted({e for i in self._read for e in (i.start, i.end) if e}),
        ]
        for shape in shapes:
            for item in self._items(shape):
                self.totals[item] += shape.total
                self._lists |= {item} if shape.kind.startswith("LIST") else set()
        self.states = {item: self._state(item) for item in sorted(self.totals, key=str)}
        self.undecided = [item for item, state in self.states.items() if state == "undecided"]

    def refusal(self) -> InputError:
        more = f" and {len(self.undecided) - MOST_NAMED} more" if len(self.undecided) > MOST_NAMED else ""
        return InputError(
            f"{self.site.file}: undecided, and so possibly a block or a privacy flag: "
            f"{', '.join(map(str, self.undecided[:MOST_NAMED]))}{more}. Decide with `graphrec attach "
            f"{self.site.file}`, or map what matters under [names] and add --ignore-rest."
        )

    def place(self, item: Item) -> tuple[str, str]:
        """A pattern that finds what can have the item as `this`, and the item's value there."""
        owner, key = escaped(item.owner), escaped(item.key[1:])
        pattern = f"(this:{owner})" if item.owner in self._labels else f"()-[this:{owner}]->()"
        return pattern, f"this.{key}" if item.key[0] == "." else f"CASE WHEN this:{key} THEN true END"

    def holding_back(self, site: Site, schema: Schema) -> Site | None:
        """The site with the undecided items read cautiously. None if one of them could hide anyone."""
        user, flags, blocks = site.labels["User"], dict(site.flags), [*site.routes.get("BLOCKS", ())]
        for item in self.undecided:
            owner, ends = escaped(item.owner), {item.owner} if item.key else {item.start, item.end}
            ours = {name for name in (*LABELS, *ENDS) if ends & {*site.theirs(name)}}
            is_tie = not item.key and ends == {user}
            may_name_anyone = (item in self._lists or not item.key) and (user in ends or not ours)
            if (may_name_anyone and not is_tie) or not is_usable(str(item)):
                return None
            if not (
                test := self._unusual(item, schema) if item.key else f"EXISTS {{ (this)-[:{owner}]-() }}"
            ):
                continue
            inner = "" if is_tie else bound(test, {"this": "new_"})
            if is_tie or "FOLLOWS" in ours:
                blocks.append(Route((f"(this)-[new_:{owner}]->(that)",), inner, {}, {}))
                continue
            if not ours:  # it is on a path, as a user's settings are
                step = f"-[]-(new_:{owner})" if item.owner in self._labels else f"-[new_:{owner}]-()"
                ours, test = {"User"}, f"EXISTS {{ MATCH (this){step} WHERE {inner} }}"
            for name in ours - {*EXCLUSIONS}:
                flag = "User.private" if name == "User" else f"{name}.skip"
                flags[flag] = (*flags.get(flag, ()), Condition(cypher=test))
        return replace(site, flags=flags, routes=site.routes | {"BLOCKS": tuple(blocks)})

    def _unusual_of(self, item: Item, schema: Schema) -> str | None:
        """Finds those that lack the commonest value, if it is common. Having none counts as a value."""
        pattern, value = self.place(item)
        text = f"CASE WHEN {value} IS NULL THEN '' ELSE '=' + coalesce(toStringOrNull({value}), '') END"
        [found] = schema.ask("commonest", {"text": TEXT, "share": NUMBER}, pattern=pattern, value=text)
        is_usual = found["share"] > COMMON_SHARE and is_usable(f"'{found['text']}'")
        return f"{text} <> {literal(found['text'])}" if is_usual else None

    def _items(self, shape: Shape) -> Iterator[Item]:
        """A node goes by the first of its labels that the mapping reads, or else by each."""
        starts, ends = ([e for e in self._labels if e in side][:1] for side in (shape.start, shape.end))
        if not shape.type:
            keys = [f".{shape.key}"] if shape.key else [f":{e}" for e in shape.start if e not in starts]
            yield from (Item(start, key) for start in starts for key in keys)
        elif (starts or ends) and shape.type not in self.site.own.values():
            pairs = ((a, b) for a in starts or shape.start or [""] for b in ends or shape.end or [""])
            for item in (Item(shape.type, "", *pair) for pair in pairs):
                if not shape.key:
                    yield item
                elif self._state(item) == "mapped":
                    yield Item(shape.type, f".{shape.key}")

    def _state(self, item: Item) -> str:
        if item in self._read:
            return "mapped"
        return "ignored" if str(item) in self.site.ignored else "undecided"


def _read(site: Site) -> Iterator[Item]:
    for name in ENDS:
        yield from (item for each in patterns.places(site, name) for item in items_read(each, {}))
        for route in site.routes.get(name, ()):
            yield from items_read(" ".join([route.text, *route.properties.values()]), route.labels)
    expressions = {name: [values.stored(site, "this", name)] for name in site.properties}
    expressions |= {name: [values.flag(site, "this", name)] for name in site.flags}
    expressions[ATTRIBUTES] = list(site.attributes.values())
    for name, texts in (*expressions.items(), *site.tag_lists.items()):
        for owner in site.theirs(name.partition(".")[0]):
            yield from (item for text in texts for item in items_read(text, {"this": owner}))
