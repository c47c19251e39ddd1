"""Questions about the shape of a site's graph."""

import re
from functools import cached_property
from typing import Any

from graphrec.store.attached.values import ISO_DAY
from graphrec.store.base import Columns
from graphrec.store.bolt import Bolt
from graphrec.store.statements import render
from graphrec.tables import FLAG, TEXT


class Schema:
    def __init__(self, bolt: Bolt) -> None:
        self.bolt = bolt

    def ask(self, name: str, columns: Columns, parts: dict[str, str], /, **parameters: object) -> list[Any]:
        """`parts` fill the slots of a statement of `inspection.cypher`. Their names must be escaped."""
        text = render(f"attached/inspection/{name}", **parts)
        return list(self.bolt.read(text, columns, parameters).to_pylist())

    def first(self, pattern: str, value: str = "true") -> tuple[str, str | None] | None:
        """The type and text of a value that is not null, if there is one."""
        rows = self.ask("first", {"kind": TEXT, "text": TEXT}, {"pattern": pattern, "value": value})
        return (plain_type(rows[0]["kind"]), rows[0]["text"]) if rows else None

    @cached_property
    def names(self) -> dict[str, list[str]]:
        """Each `label`, `type` and `property`."""
        rows = self.ask("names", {"kind": TEXT, "name": TEXT}, {})
        return {k: sorted(r["name"] for r in rows if r["kind"] == k) for k in ("label", "type", "property")}

    @cached_property
    def indexes(self) -> dict[tuple[str, str], bool]:
        """For each label and property that has an index, whether it is unique."""
        rows = self.ask("indexes", {"label": TEXT, "property": TEXT, "is_unique": FLAG}, {})
        return {(row["label"], row["property"]): row["is_unique"] for row in rows}


def plain_type(kind: str) -> str:
    return kind.replace(" NOT NULL", "")


def is_time(kind: str, text: str | None) -> bool:
    if kind == "STRING":
        return bool(re.fullmatch(rf"{ISO_DAY}([T ]\d[\d:.]*(Z|[+-][\d:]+)?)?|\d*", text or ""))
    return kind in ("INTEGER", "FLOAT", "DATE", "LOCAL DATETIME", "ZONED DATETIME")
