"""Checks a mapping against the database. A mistyped name must not read as "nobody has blocked anyone"."""

import difflib
from dataclasses import replace

from graphrec.errors import InputError
from graphrec.store.attached import patterns, values
from graphrec.store.attached.schema import Schema, is_time
from graphrec.store.attached.site import (
    ENDS,
    LABELS,
    PROPERTIES,
    SKIPS,
    Condition,
    InteractionPath,
    MappedType,
    Site,
    escaped,
)
from graphrec.tables import COUNT, NUMBER, TIME

_NEEDED = ("User", "User.id", "FOLLOWS")
_IMPLIED = {"Tweet": "POSTS", "List": "MEMBER_OF", "TAGS": "Tag.name", "TAGGED": "Tag.name"}
_SEARCHED = ("User.handle", "User.featured")


def checked(site: Site, schema: Schema) -> Site:
    """The mapping, completed with the database's indexes and type of id. Raises if a name matches nothing."""
    check = _Check(site, schema)
    names = {*_NEEDED, *site.stated, *(_IMPLIED[name] for name in site.stated if name in _IMPLIED)}
    for name in (*LABELS, *ENDS, *PROPERTIES, *SKIPS):
        if name in names:
            check.name(name)
    for route in site.routes:
        if f"interactions.{route.kind}" in site.stated:
            check.route(route)
    for name, theirs in site.own.items():
        if schema.ask("unmarked", {"total": COUNT}, {"type": escaped(theirs)})[0]["total"]:
            raise InputError(
                f"{site.file}: the site has `{theirs}` relationships of its own, which graphrec must not "
                f"change. Choose another type for {name} under [write]."
            )
    # Each answer would search all users for these, so they are left out if nobody has them.
    absent = {name for name in _SEARCHED if not check.is_in_use(name)}
    kind, _ = schema.first(check.users, values.stored(site, "x", "User.id")) or ("", None)
    return replace(
        site,
        properties={name: each for name, each in site.properties.items() if name not in absent},
        flags={name: each for name, each in site.flags.items() if name not in absent},
        has_id_index=(site.labels["User"], site.properties["User.id"]) in schema.indexes,
        has_float_ids=kind == "FLOAT",
    )


def missing_indexes(site: Site, schema: Schema) -> dict[str, str]:
    """The statement that creates each, and what it is for."""
    featured = (each.name for each in site.flags.get("User.featured", ()) if not each.is_label)
    wanted = {
        **dict.fromkeys(featured, "every answer, to find the staff picks"),
        site.properties.get("User.handle", ""): "finding a user by handle",
        site.properties["User.id"]: "every answer",
    }
    return {
        f"CREATE INDEX FOR (n:{patterns.label(site, 'User')}) ON (n.{escaped(name)})": purpose
        for name, purpose in reversed(wanted.items())
        if name and (site.labels["User"], name) not in schema.indexes
    }


class _Check:
    def __init__(self, site: Site, schema: Schema) -> None:
        self._site, self._schema = site, schema
        self.users = self._nodes("User")

    def name(self, name: str) -> None:
        site, owner = self._site, name.partition(".")[0]
        if name in LABELS:
            if not self._schema.first(self._nodes(name)):
                raise self._unmatched(
                    name, f"no node has the label `{site.labels[name]}`", site.labels[name], "label"
                )
        elif name in ENDS:
            for link in site.links.get(name, ()):
                self._link(name, link)
        elif name in site.flags:
            for condition in site.flags[name]:
                self._condition(name, condition)
        elif name in site.properties:
            stored = values.stored(site, "x", name)
            self._property(name, self._places(owner), stored, site.properties[name], PROPERTIES[name])

    def route(self, route: InteractionPath) -> None:
        name, user = f"interactions.{route.kind}", patterns.label(self._site, "User")
        unskipped = replace(self._site, flags={})  # a private post shows as well that the names are right
        path = f"(a:{user}){patterns.path(unskipped, route)}(b:{user})"
        if not self._schema.first(path):
            unknown = (link.type for link in route.links if link.type not in self._schema.names["type"])
            raise self._unmatched(name, "no such path is there", next(unknown, ""), "type")
        for place, kind in ((route.at, TIME), (route.count, COUNT)):
            if place:
                self._property(name, [path], patterns.on_path(route, place, "a", "b"), place[1], kind)

    def is_in_use(self, name: str) -> bool:
        conditions, theirs = self._site.flags.get(name, ()), name.removeprefix("User.")
        if conditions != (Condition(theirs),) and self._site.properties.get(name) != theirs:
            return True
        return theirs in self._schema.names["property"] and bool(
            self._schema.first(self.users, f"x.{theirs}")
        )

    def _nodes(self, name: str) -> str:
        return f"(x:{patterns.label(self._site, name)})"

    def _places(self, owner: str) -> list[str]:
        links = self._site.links.get(owner, ())
        return [each for link in links for each in self._between(owner, link)] or [self._nodes(owner)]

    def _first(self, places: list[str], value: str) -> tuple[str, str | None] | None:
        return next(filter(None, (self._schema.first(each, value) for each in places)), None)

    def _between(self, name: str, link: MappedType) -> list[str]:
        site, step = self._site, patterns.relationship("x", [link], "")
        return [f"(:{patterns.label(site, a)}){step}(:{patterns.label(site, b)})" for a, b in ENDS[name]]

    def _link(self, name: str, link: MappedType) -> None:
        if any(map(self._schema.first, self._between(name, link))):
            return
        cause = f"there is no {self._between(name, link)[0].replace('`', '').replace('[x:', '[:')}"
        if any(
            map(self._schema.first, self._between(name, replace(link, direction=link.direction.opposite)))
        ):
            raise InputError(
                f"{self._site.file}: `{link.type}` points the other way than {name}: {cause}. "
                "Add it to `reversed`, or take it out of there."
            )
        raise self._unmatched(name, cause, link.type, "type")

    def _condition(self, name: str, condition: Condition) -> None:
        theirs, owner = condition.name, name.partition(".")[0]
        places, among = self._places(owner), self._site.labels.get(owner, owner)
        if condition.is_label or condition.values:
            # A value that is missing from those that leave an account open hides no less.
            opens = condition.is_negated != values.is_permission(name)
            apart = [] if opens else [replace(condition, values=(each,)) for each in condition.values]
            for each in apart or [condition]:
                if self._first(places, f"CASE WHEN {values.holds(each, 'x')} THEN true END"):
                    continue
                if each.is_label:
                    raise self._unmatched(name, f"no `{among}` has the label `{theirs}`", theirs, "label")
                cause = f"no `{among}` has `{theirs}` = `{'|'.join(each.values)}`"
                raise self._unmatched(name, cause, theirs, "property")
            return
        if not (found := self._first(places, f"x.{escaped(theirs)}")):
            raise self._unmatched(name, f"no `{among}` has the property `{theirs}`", theirs, "property")
        if not is_time(*found) and (found[1] or "?").lower() not in (*values.YES, *values.NO):
            raise InputError(
                f"{self._site.file}: `{name}` needs true or false, but `{theirs}` holds "
                f'`{found[1] or found[0]}`. Name the value that sets it: "{theirs} = VALUE".'
            )

    def _property(self, name: str, places: list[str], stored: str, theirs: str, wanted: object) -> None:
        if not (found := self._first(places, stored)):
            raise self._unmatched(name, f"none of them has the property `{theirs}`", theirs, "property")
        kind, text = found
        if wanted == TIME and not is_time(kind, text):
            needs = "a date, an epoch number or ISO text"
        elif wanted in (COUNT, NUMBER) and not (text or "").replace(".", "", 1).lstrip("-")[:1].isdigit():
            needs = "a number"
        elif text is None:
            needs = "text"
        else:
            return
        raise InputError(f"{self._site.file}: `{name}` needs {needs}, but `{theirs}` holds `{text or kind}`.")

    def _unmatched(self, name: str, cause: str, theirs: str, kind: str) -> InputError:
        known = {each.lower(): each for each in self._schema.names[kind]}
        near = [known[each] for each in difflib.get_close_matches(theirs.lower(), known, 1)]
        advice = f"Did you mean `{near[0]}`?" if near and near != [theirs] else "Correct it."
        if name in self._site.stated and name not in _NEEDED:
            advice += f' If the site has none yet, add may_be_empty = ["{name}"].'
        return InputError(
            f"{self._site.file}: `{name}` matches nothing in {self._schema.bolt.name}: {cause}. {advice}"
        )
