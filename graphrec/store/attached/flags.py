"""Proposes which properties, values and labels keep an account, a follow or a post out."""

from collections.abc import Sequence
from typing import Any

from graphrec.store.attached.hints import HINTS, matching_loosely
from graphrec.store.attached.schema import Schema, is_time
from graphrec.store.attached.site import is_usable
from graphrec.store.attached.values import NO, YES, is_permission
from graphrec.tables import COUNT, TEXT

MOST_STATES = 20  # with more values it is free text
_WORDS = HINTS["states"]


class FlagCandidates:
    """What the `x` of a pattern has that may be a flag."""

    def __init__(self, schema: Schema, pattern: str, properties: list[Any], labels: Sequence[str]) -> None:
        either = [r for r in properties if {str(r["least"]).lower(), str(r["most"]).lower()} <= {*YES, *NO}]
        self._yes_or_no = [row["name"] for row in either]
        self._dates = [r["name"] for r in properties if r not in either and is_time(r["kind"], r["least"])]
        self._labels = [f":{name}" for name in labels]
        self.states: dict[str, dict[str, int]] = {}
        """How many have each value, for the properties that may say by it that something is closed."""
        scalars = (row["name"] for row in properties if row["kind"] in ("STRING", "INTEGER"))
        for name in matching_loosely([*_WORDS["audience"], *_WORDS["standing"], *_WORDS["kind"]], scalars):
            columns, parts = {"value": TEXT, "total": COUNT}, {"pattern": pattern}
            rows = schema.ask("values", columns, parts, name=name, limit=MOST_STATES)
            self.states[name] = {row["value"]: row["total"] for row in rows if is_usable(row["value"])}
        self.unused = [*self._yes_or_no, *self._labels]
        self.unused += (f"{name} = {value}" for name, found in self.states.items() for value in found)

    def take(self, flag: str, hints: dict[str, list[str]]) -> list[str]:
        """The conditions whose names say so. A date, a label or a value can close, and never open."""
        closing, opening = (hints["not"], hints["is"]) if is_permission(flag) else (hints["is"], hints["not"])
        closes = matching_loosely(closing, [*self._yes_or_no, *self._dates, *self._labels])
        closes += (
            f"{name} = {each}"
            for name, found in self.states.items()
            for each in matching_loosely(closing, found)
        )
        opens = matching_loosely(opening, self._yes_or_no)
        self.unused = [each for each in self.unused if each not in (*closes, *opens)]
        same, opposite = (opens, closes) if is_permission(flag) else (closes, opens)
        return [*same, *(f"not {each}" for each in opposite)]

    def take_states(self, group: str, mapped: Sequence[str], conditions: list[str]) -> list[str]:
        """Names a state by its open values if it can, so that a value which comes later closes too.

        `mapped` are conditions of other flags, and `conditions` those of this one so far.
        """
        for name in matching_loosely(_WORDS[group], self.states):
            found = self.states[name]
            if len(found) < MOST_STATES and (open_values := matching_loosely(_WORDS["open"], found)):
                open_values += (
                    each for each in found if {f"{name} = {each}", f"not {name} = {each}"} & {*mapped}
                )
                conditions = [each for each in conditions if not each.startswith(f"{name} = ")]
                conditions.append(f"not {name} = {'|'.join(sorted(open_values))}")
                self.unused = [each for each in self.unused if not each.startswith(f"{name} = ")]
        return conditions
