"""Looks at a graph, and proposes what its names stand for."""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from graphrec.errors import StoreError
from graphrec.store.attached.flags import FlagCandidates
from graphrec.store.attached.hints import HINTS, matching, matching_loosely
from graphrec.store.attached.schema import Schema, is_time, plain_type
from graphrec.store.attached.site import ENDS, PROPERTIES, SKIPS, escaped, is_usable
from graphrec.tables import COUNT, NUMBER, TEXT, TIME

SAMPLE = 10_000
_ENDS = {"start": TEXT, "end": TEXT, "total": COUNT}
_PROPERTIES = {"name": TEXT, "kind": TEXT, "total": COUNT, "least": TEXT, "most": TEXT}
_NUMBERS = ("INTEGER", "FLOAT")


class Edge(NamedTuple):
    type: str
    start: str
    end: str
    total: int


@dataclass
class Proposal:
    names: dict[str, Any] = field(default_factory=dict)
    interactions: dict[str, dict[str, str]] = field(default_factory=dict)
    mutual: list[str] = field(default_factory=list)
    reversed: list[str] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    """What may yet be a block or a privacy flag: types between users, and users' flags and labels."""


def propose(schema: Schema) -> Proposal:
    return _Proposer(schema).proposal()


class _Proposer:
    def __init__(self, schema: Schema) -> None:
        self._schema, self._made = schema, Proposal()
        self._names = self._made.names
        self._edges = [
            Edge(name, **row)
            for name in filter(is_usable, schema.names["type"])
            for row in schema.ask("ends", _ENDS, {"type": escaped(name)})
        ]
        self._properties = cache(self._read_properties)
        self._user = self._user_label()

    def proposal(self) -> Proposal:
        self._names["User"] = self._user
        self._names["User.id"] = self._user_id()
        self._map_properties("User", f"(x:{escaped(self._user)})")
        self._map_flags()
        self._map_ties()
        self._map_things()
        self._map_skips()
        self._map_interactions()
        between_users = {edge.type for edge in self._between(self._user, self._user)}
        self._made.unused += (f"[:{name}]" for name in sorted(between_users - self._used()))
        labels = (f":{name}" for name in self._schema.names["label"])
        properties = (row["name"] for row in self._properties(f"(x:{escaped(self._user)})"))
        lookalikes = matching(HINTS["others"]["blocks"], [*labels, *properties])
        said = [*self._made.unused, *self._names.get("User.suspended", ())]
        self._made.unused += (name for name in lookalikes if name not in said and is_usable(name))
        return self._made

    def _between(self, start: str, end: str) -> list[Edge]:
        return [edge for edge in self._edges if (edge.start, edge.end) == (start, end)]

    def _used(self) -> set[str]:
        paths = " ".join(each["path"] for each in self._made.interactions.values())
        mapped = {each for name in ENDS for each in self._names.get(name) or ()}
        return mapped | {edge.type for edge in self._edges if f":{_named(edge.type)}]" in paths}

    def _user_label(self) -> str:
        loops = [edge for edge in self._edges if edge.start == edge.end and is_usable(edge.start)]
        hints = [*HINTS["ties"]["FOLLOWS"], *HINTS["others"]["followers"], *HINTS["others"]["friendships"]]
        social = matching_loosely(hints, (edge.type for edge in loops))
        people = matching(HINTS["labels"]["User"], (edge.start for edge in loops))
        if not loops:
            raise StoreError(
                f"No relationship in {self._schema.bolt.name} joins two nodes of one label, as a follow "
                "does. Check the address and NEO4J_DATABASE."
            )
        return max(loops, key=lambda e: (e.type in social, e.start in people, e.total)).start

    def _user_id(self) -> str:
        """A property that every user has, and no two share."""
        label, hints = escaped(self._user), HINTS["properties"]
        scalars = self._of_kind(f"(x:{label})", TEXT)
        unique = [name for name in scalars if self._schema.indexes.get((self._user, name))]
        named = matching([*hints["User.id"], *hints["User.handle"]], scalars)
        named.sort(key=lambda name: (self._user, name) not in self._schema.indexes)
        columns = dict.fromkeys(("total", "filled", "different"), COUNT)
        for name in dict.fromkeys([*named, *unique, *matching(["name"], scalars)]):
            [counts] = self._schema.ask("identifying", columns, {"label": label}, name=name)
            if counts["different"] == counts["filled"] >= 0.99 * counts["total"]:
                return name
        raise StoreError(
            f"No property tells the `{self._user}` nodes apart. Give each a unique one, or write the mapping "
            'file yourself and name it as "User.id".'
        )

    def _read_properties(self, pattern: str) -> list[Any]:
        rows = self._schema.ask("properties", _PROPERTIES, {"pattern": pattern})
        return [row | {"kind": plain_type(row["kind"])} for row in rows if is_usable(row["name"])]

    def _of_kind(self, pattern: str, wanted: object) -> list[str]:
        def fits(row: dict[str, Any]) -> bool:
            if wanted == TIME:
                return is_time(row["kind"], row["least"])
            return row["kind"] in (_NUMBERS if wanted in (COUNT, NUMBER) else ("STRING", *_NUMBERS))

        return [row["name"] for row in self._properties(pattern) if fits(row)]

    def _best(self, hint: str, pattern: str, wanted: object) -> str | None:
        return next(iter(matching(HINTS["properties"][hint], self._of_kind(pattern, wanted))), None)

    def _map_properties(self, owner: str, pattern: str) -> None:
        for name, wanted in PROPERTIES.items():
            hint = name if name in HINTS["properties"] else "date" if wanted == TIME else None
            if name.startswith(f"{owner}.") and hint and not self._names.get(name):
                if found := self._best(hint, pattern, wanted):
                    self._names[name] = found
                elif any(f"{owner}.{row['name']}" == name for row in self._properties(pattern)):
                    self._names[name] = False  # it has graphrec's name, and another meaning

    def _flags(self, pattern: str, label: str = "") -> FlagCandidates:
        also = (name for name in self._schema.names["label"] if label and name != label and is_usable(name))
        labels = [name for name in also if self._schema.first(f"(:{escaped(label)}:{escaped(name)})")]
        return FlagCandidates(self._schema, pattern, self._properties(pattern), labels)

    def _map_flags(self) -> None:
        flags = self._flags(f"(x:{escaped(self._user)})", self._user)
        found = {name: flags.take(name, hints) for name, hints in HINTS["flags"].items()}
        for name, group in (("User.private", "audience"), ("User.suspended", "standing")):
            mapped = [each for other, conditions in found.items() if other != name for each in conditions]
            found[name] = flags.take_states(group, mapped, found[name])
        self._names |= {name: conditions for name, conditions in found.items() if conditions}
        self._made.unused += flags.unused

    def _map_skips(self) -> None:
        for name in SKIPS:
            owner = name.partition(".")[0]
            if owner == "BLOCKS" or not (theirs := self._names.get(owner)):  # a block always counts
                continue
            if owner in ENDS:
                start, end = (escaped(self._names[each]) for each in ENDS[owner][0])
                pattern = f"(:{start})-[x:{'|'.join(map(escaped, theirs))}]-{'>' * (start == end)}(:{end})"
                flags = self._flags(pattern)
            else:
                flags = self._flags(f"(x:{escaped(theirs)})", theirs)
            found = flags.take(name, HINTS["skip"])
            if found := flags.take_states("standing", (), flags.take_states("audience", (), found)):
                self._names[name] = found
            self._made.unused += (f"{each} (of {owner})" for each in flags.unused)
            if owner == "FOLLOWS":
                self._map_blocking_state(flags)

    def _map_blocking_state(self, follows: FlagCandidates) -> None:
        """Some sites keep a block as a state of the friendship."""
        types = self._names["FOLLOWS"]
        total = sum(edge.total for edge in self._between(self._user, self._user) if edge.type in types)
        for name, found in follows.states.items():
            blocking = matching_loosely(HINTS["ties"]["BLOCKS"], found)
            if blocking and "BLOCKS" not in self._names and sum(found.values()) == total:
                self._names |= {"BLOCKS": types, "BLOCKS.skip": f"not {name} = {'|'.join(blocking)}"}
            elif blocking:
                self._made.unused += (f"{name} = {each} (of FOLLOWS, as a block)" for each in blocking)

    def _map_ties(self) -> None:
        edges = {edge.type: edge for edge in self._between(self._user, self._user)}
        friendships = matching_loosely(HINTS["others"]["friendships"], edges)
        found = {name: matching_loosely(hints, edges) for name, hints in HINTS["ties"].items()}
        found["FOLLOWS"] += (backward := matching_loosely(HINTS["others"]["followers"], edges)) + friendships
        if not found["FOLLOWS"]:
            others = [
                edge for edge in edges.values() if not any(edge.type in each for each in found.values())
            ]
            if not others:
                raise StoreError(
                    f"Nothing between `{self._user}` nodes looks like a follow: there is only "
                    f"{', '.join(edges)}. Attach once there is one."
                )
            found["FOLLOWS"] = [max(others, key=lambda edge: edge.total).type]
        self._made.mutual = [name for name in friendships if self._share_returned(name) <= 0.01]
        self._made.reversed += backward
        for name, types in found.items():
            self._map_link(name, types)
            self._made.reversed += matching_loosely([".*by"], types)

    def _share_returned(self, name: str) -> float:
        parts = {"label": escaped(self._user), "type": escaped(name)}
        return float(self._schema.ask("returned", {"share": NUMBER}, parts, sample=SAMPLE)[0]["share"])

    def _map_link(self, name: str, types: list[str]) -> None:
        for each in types:
            self._names[name] = list(dict.fromkeys([*self._names.get(name, ()), each]))
            self._map_properties(name, f"()-[x:{escaped(each)}]->()")

    def _map_things(self) -> None:
        """Posts, tags and lists, each only if something leads to it."""
        labels = {"User": self._user}
        for name in ("Tweet", "List", "Tag"):
            ends = [{edge.start, edge.end} for edge in self._edges]
            near = {label for pair in ends if name == "Tag" or self._user in pair for label in pair}
            others = sorted(filter(is_usable, near - {self._user}))
            labels[name] = next(iter(matching(HINTS["labels"][name], others)), "")
        if labels["Tag"] and not self._best("Tag.name", f"(x:{escaped(labels['Tag'])})", TEXT):
            labels["Tag"] = ""
        for name, hints in HINTS["links"].items():
            for start, end in ENDS[name] if name != "TAGGED" else ENDS[name][: 1 + bool(labels["List"])]:
                forward = [edge.type for edge in self._between(labels[start], labels[end])]
                backward = [edge.type for edge in self._between(labels[end], labels[start])]
                if found := matching(hints, [*forward, *backward])[:1]:
                    for each in (start, end):
                        if self._names.setdefault(each, labels[each]) != self._user:
                            self._map_properties(each, f"(x:{escaped(labels[each])})")
                    self._map_link(name, found)
                    self._made.reversed += (each for each in found if each not in forward)
                elif name in ("POSTS", "MEMBER_OF"):
                    labels[end] = ""

    def _map_interactions(self) -> None:
        user, post = self._user, self._names.get("Tweet", "")
        person, written = f"(:{_named(user)})", f":{_named(post)})"
        wrote = by = ""
        if post:
            wrote, by = (
                arrow.format(f"[:{_named(self._names['POSTS'][0])}]") for arrow in ("-{}->", "<-{}-")
            )
            wrote, by = (by, wrote) if self._names["POSTS"][0] in self._made.reversed else (wrote, by)
        own, theirs = f"{person}{wrote}(p{written}", f"({written}{by}{person}"
        shapes = [
            (user, user, person, person),
            (user, post, person, theirs),
            (post, user, own, person),
            (post, post, own, theirs),
        ]
        for start, end, before, after in shapes:
            forward = [edge.type for edge in self._between(start, end) if not matching([".*by"], [edge.type])]
            backward = matching([".*by"], (edge.type for edge in self._between(end, start)))
            for name in matching(HINTS["others"]["interactions"], [*forward, *backward]):
                if start == end == user and name in self._used():
                    continue
                step = ("-{}->" if name in forward else "<-{}-").format(f"[r:{_named(name)}]")
                made, pattern = {"path": before + step + after}, f"()-[x:{escaped(name)}]->()"
                if at := self._best("date", pattern, TIME):
                    made["at"] = f"r.{_named(at)}"
                elif start == post and (at := self._names.get("Tweet.created_at")):
                    made["at"] = f"p.{_named(at)}"
                if count := self._best("count", pattern, COUNT):
                    made["count"] = f"r.{_named(count)}"
                kinds, kind = self._made.interactions, name.lower()
                kinds[f"{kind}_{len(kinds) + 1}" if kind in kinds else kind] = made


def _named(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z_]\w*", name) else escaped(name)
