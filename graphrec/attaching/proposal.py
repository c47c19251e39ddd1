"""Proposes what a graph's names stand for, by the names alone. What they do not tell stays undecided."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

from graphrec.errors import StoreError
from graphrec.store.attached.schema import Schema, Shape
from graphrec.store.attached.site import ENDS, PROPERTIES, Direction, escaped, is_usable
from graphrec.store.attached.values import NO, is_permission
from graphrec.tables import COUNT, NUMBER, TEXT, TIME

HINTS = tomllib.loads(files(__package__).joinpath("hints.toml").read_text("utf-8"))
_WHOSE = "user|account|profile|person|member"


def matching(hints: Iterable[str], names: Iterable[str]) -> list[str]:
    """The names that fit, in the order of the hints."""
    plain = {name: re.sub(r"[\W_]", "", name.lower()) for name in names}
    fitting = (n for hint in hints for n in plain if re.fullmatch(f"(?:is|has)?(?:{hint})", plain[n]))
    return list(dict.fromkeys(fitting))


def matching_loosely(hints: Iterable[str], names: Iterable[str]) -> list[str]:
    """Also with a word for whom it is about, as in `BLOCKS_USER` or `profile_is_private`."""
    return matching((f"(?:{_WHOSE})?(?:is|has|was)?(?:{hint})(?:(?:{_WHOSE})s?)?" for hint in hints), names)


class Proposal:
    """`told` are the names that the user has given. It builds on `User`, `User.id` and `FOLLOWS`."""

    def __init__(self, schema: Schema, shapes: list[Shape], told: dict[str, str]) -> None:
        self._schema, self._told = schema, told
        self._types: dict[tuple[str, str], dict[str, int]] = defaultdict(lambda: defaultdict(int))
        self._keys: dict[str, dict[str, str]] = defaultdict(dict)
        """For each label and type, its properties with their kinds, and its other `:Label`s."""
        for shape in shapes:
            starts, ends = ([*filter(is_usable, side)] for side in (shape.start, shape.end))
            for owner in [shape.type] if shape.type else starts:
                others = [] if shape.type else [f":{label}" for label in starts if label != owner]
                self._keys[owner] |= dict.fromkeys(filter(is_usable, [shape.key]), shape.kind)
                self._keys[owner] |= dict.fromkeys(others, "LABEL")
            for pair in ((a, b) for a in starts for b in ends if is_usable(shape.type) and not shape.key):
                self._types[pair][shape.type] += shape.total
        self.mutual, self.reversed = list[str](), list[str]()
        self.interactions: dict[str, dict[str, str]] = {}
        self._user = told.get("User") or self._user_label()
        self.names: dict[str, Any] = {"User": self._user, "User.id": told.get("User.id") or self._user_id()}
        self._map_properties("User", self._user)
        self._map_ties()
        self._map_things()
        self._map_interactions()
        for name, hints in HINTS["flags"].items():
            self._map_flag(name, hints)
        for owner in ("FOLLOWS", "MEMBER_OF", "Tweet", "List"):
            self._map_flag(f"{owner}.skip", HINTS["skip"])

    def _user_label(self) -> str:
        loops = {start: types for (start, end), types in self._types.items() if start == end}
        if not loops:
            raise StoreError(
                f"No relationship in {self._schema.bolt.name} joins two nodes of one label, as a follow "
                "does. Check the address and NEO4J_DATABASE."
            )
        people = matching(HINTS["labels"]["User"], loops)
        return max(loops, key=lambda e: (bool(self._follows(loops[e])), e in people, sum(loops[e].values())))

    def _user_id(self) -> str:
        """A property that every user has and no two share. Only its name tells that it may be shown."""
        label, hints, indexes = escaped(self._user), HINTS["properties"], self._schema.indexes
        scalars = [key for key in self._keys[self._user] if self._fits(self._user, key, TEXT)]
        named = matching([*hints["User.id"], *hints["User.handle"], "name"], scalars)
        named.sort(key=lambda name: (self._user, name) not in indexes)
        unique = []
        for name in dict.fromkeys([*named, *scalars]):
            columns = dict.fromkeys(("total", "filled", "different"), COUNT)
            [counts] = self._schema.ask("identifying", columns, label=label, key=escaped(name))
            if counts["different"] == counts["filled"] >= 0.99 * counts["total"]:
                if name in named:
                    return name
                unique.append(name)
        if not unique:
            raise StoreError(f"No property tells the `{self._user}` nodes apart. Give each a unique one.")
        raise StoreError(
            f"Only `{'`, `'.join(unique)}` can tell the `{self._user}` nodes apart. Suggestions show the id "
            f"to other users. If that is safe, choose it: --map User.id={unique[0]}"
        )

    def _place(self, owner: str) -> list[str]:
        is_type = any(owner in types for types in self._types.values())
        return [f"()-[this:{escaped(owner)}]->()" if is_type else f"(this:{escaped(owner)})"]

    def _first(self, owner: str, key: str) -> Any:
        return self._schema.first(self._place(owner), f"this.{escaped(key)}")

    def _fits(self, owner: str, key: str, wanted: object) -> bool:
        kinds = ("INTEGER", "FLOAT") if wanted in (COUNT, NUMBER) else ("INTEGER", "FLOAT", "STRING")
        return (
            key[0] != ":" and self._first(owner, key).is_time
            if wanted == TIME
            else self._keys[owner][key] in kinds
        )

    def _best(self, hint: str, owner: str, wanted: object) -> str | None:
        named = matching(HINTS["properties"][hint], self._keys[owner])
        return next((key for key in named if self._fits(owner, key, wanted)), None)

    def _map_properties(self, ours: str, owner: str) -> None:
        for name, wanted in PROPERTIES.items():
            hint = name if name in HINTS["properties"] else "date" if wanted == TIME else None
            if name.startswith(f"{ours}.") and hint and not self.names.get(name):
                if found := self._best(hint, owner, wanted):
                    self.names[name] = found
                elif name.partition(".")[2] in self._keys[owner]:
                    self.names[name] = False  # it has graphrec's name, and another meaning

    def _map_flag(self, name: str, hints: dict[str, list[str]]) -> None:
        """A date or a label can close an account, and never open it."""
        theirs, found = self.names.get(name.partition(".")[0]) or [], []
        for owner in [theirs] if isinstance(theirs, str) else theirs:
            for side, prefix in (("is", ""), ("not", "not ")):
                closes = is_permission(name) == (side == "not")
                for key in matching_loosely(hints[side], self._keys[owner]):
                    value = None if key[0] == ":" else self._first(owner, key)
                    if value and not closes and self._is_only_ever_true(owner, key):
                        self.names[name] = False  # its absence may mean no, or nothing
                    elif (value and value.is_yes_or_no) or (closes and (not value or value.is_time)):
                        found.append(prefix + key)
        self.names |= {name: list(dict.fromkeys(found))} if found else {}

    def _is_only_ever_true(self, owner: str, key: str) -> bool:
        place, of = self._place(owner), f"this.{escaped(key)}"
        is_no = f"toLower(toStringOrNull({of})) IN {list(NO)}"
        return bool(self._schema.count(place, f"{of} IS NULL")) and not self._schema.count(place, is_no)

    @staticmethod
    def _follows(types: Iterable[str]) -> list[str]:
        hints = [*HINTS["ties"]["FOLLOWS"], *HINTS["others"]["followers"], *HINTS["others"]["friendships"]]
        return matching_loosely(hints, types)

    def _map_ties(self) -> None:
        types, told = self._types[self._user, self._user], self._told.get("FOLLOWS")
        found = {name: matching_loosely(hints, types) for name, hints in HINTS["ties"].items()}
        others = [each for each in types if not any(each in listed for listed in found.values())]
        found["FOLLOWS"] = [told] if told else self._follows(types) or others * (len(others) == 1)
        if not found["FOLLOWS"]:
            raise StoreError(
                f"Nothing between `{self._user}` nodes looks like a follow: there is only "
                f"{', '.join(types)}. If one is, choose it: --map FOLLOWS=TYPE"
            )
        for name in matching_loosely(HINTS["others"]["friendships"], found["FOLLOWS"]):
            [row] = self._schema.ask(
                "returned", {"share": NUMBER}, label=escaped(self._user), type=escaped(name)
            )
            self.mutual += [name] * (row["share"] <= 0.01)
        for name, listed in found.items():
            self._map_link(name, listed, matching_loosely([".*by", *HINTS["others"]["followers"]], listed))

    def _map_link(self, name: str, types: list[str], backward: Iterable[str]) -> None:
        self.reversed += (each for each in backward if each not in self.reversed)
        for each in types:
            self.names[name] = list(dict.fromkeys([*self.names.get(name, ()), each]))
            self._map_properties(name, each)

    def _map_things(self) -> None:
        """Posts, tags and lists, each only if something leads to it."""
        labels, pairs = {"User": self._user}, [pair for pair, types in self._types.items() if types]
        for name in ("Tweet", "List", "Tag"):
            near = {label for pair in pairs if name == "Tag" or self._user in pair for label in pair}
            labels[name] = next(iter(matching(HINTS["labels"][name], sorted(near - {self._user}))), "")
        if not self._best("Tag.name", labels["Tag"], TEXT):
            labels["Tag"] = ""
        for name, hints in HINTS["links"].items():
            for start, end in ENDS[name]:
                forward, backward = (
                    self._types[labels[a], labels[b]] for a, b in ((start, end), (end, start))
                )
                if found := matching(hints, [*forward, *backward])[:1]:
                    for each in (start, end):
                        if self.names.setdefault(each, labels[each]) != self._user:
                            self._map_properties(each, labels[each])
                    self._map_link(name, found, (each for each in found if each not in forward))
                elif name in ("POSTS", "MEMBER_OF"):
                    labels[end] = ""

    def _map_interactions(self) -> None:
        user, post = self._user, self.names.get("Tweet", "")
        before, after = {user: f"(:{escaped(user)})"}, {user: f"(:{escaped(user)})"}
        for wrote in self.names.get("POSTS", ()):
            way = Direction.BACKWARD if wrote in self.reversed else Direction.FORWARD
            there, back = (each.value.format(f"[:{escaped(wrote)}]") for each in (way, way.opposite))
            before[post] = f"{before[user]}{there}(p:{escaped(post)})"
            after[post] = f"(:{escaped(post)}){back}{after[user]}"
        for start, end in ((start, end) for start in before for end in after):
            forward = [name for name in self._types[start, end] if not matching([".*by"], [name])]
            backward = matching([".*by"], self._types[end, start])
            for name in matching(HINTS["others"]["interactions"], [*forward, *backward]):
                if start == end == user and name in (*self.names["FOLLOWS"], "INTERACTED"):
                    continue
                way = Direction.FORWARD if name in forward else Direction.BACKWARD
                step = way.value.format(f"[r:{escaped(name)}]")
                made, kind = {"path": before[start] + step + after[end]}, name.lower()
                if at := self._best("date", name, TIME):
                    made["at"] = f"r.{escaped(at)}"
                elif start == post and (at := self.names.get("Tweet.created_at")):
                    made["at"] = f"p.{escaped(at)}"
                if count := self._best("count", name, COUNT):
                    made["count"] = f"r.{escaped(count)}"
                self.interactions[
                    f"{kind}_{len(self.interactions) + 1}" if kind in self.interactions else kind
                ] = made
