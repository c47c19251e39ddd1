"""The known layouts of layouts.toml, and what they do to cells."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import product

import pyarrow.compute as pc

from ..raw_table import Chunk, RawTable
from ..values.column import as_text, replace


@dataclass(frozen=True)
class Layout:
    """One entry of layouts.toml, which describes the fields."""

    signature: Sequence[str] = ()
    file: str = ""
    table: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    author: Mapping[str, str] = field(default_factory=dict)
    interactions: Mapping[str, str] = field(default_factory=dict)
    joined: Sequence[str] = ()
    replace: Sequence[Sequence[str]] = ()
    refusal: str | None = None

    def apply(self, chunk: Chunk) -> Chunk:
        columns = list(chunk.columns)
        for (at, name), (named, old, new) in product(enumerate(chunk.header), self.replace):
            if re.fullmatch(named, name) and getattr(columns[at], "type", None) == "string":
                columns[at] = replace(columns[at], old, new)
        if self.joined and set(self.joined) <= set(chunk.header):
            places = [chunk.header.index(name) for name in self.joined]
            columns[places[0]] = pc.binary_join_element_wise(*(as_text(columns[at]) for at in places), " ")
        return Chunk(chunk.header, columns, chunk.numbers)


_ENTRIES = tomllib.loads((files(__package__) / "layouts.toml").read_text("utf-8"))
LAYOUTS = {name: Layout(**entry) for name, entry in _ENTRIES.items()}
# Neo4j Browser writes each value as Cypher would, so it is told by its cells and not by its header.
_NEO4J_BROWSER = Layout(replace=[(".*", '(?s)^(?:"(.*)"|null)$', r"\1")])
_CYPHER_NON_STRING = re.compile(r"[-\d.]*|null|true|false|\[.*\]", re.DOTALL)


def layout_by_header(header: Sequence[str], titles: Sequence[str]) -> Layout | None:
    for layout in LAYOUTS.values():
        has_signature = all(
            any(re.fullmatch(pattern, name, re.I) for name in header) for pattern in layout.signature
        )
        if has_signature and re.search(layout.file, " ".join(titles), re.I):
            return layout
    return None


def layout_of(raw: RawTable) -> Layout:
    texts = [cell for row in raw.sample for cell in row if not _CYPHER_NON_STRING.fullmatch(cell)]
    if raw.hand_editable and len(texts) > 1 and all(cell[0] == cell[-1] == '"' for cell in texts):
        return _NEO4J_BROWSER
    return layout_by_header(raw.header, raw.titles) or Layout()
