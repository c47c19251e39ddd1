"""The `attach` command's work: writes a proposed mapping file, and reports what a file maps."""

import json
import os
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graphrec.errors import OutputError
from graphrec.files.output import atomic_write
from graphrec.store.attached.checking import missing_indexes
from graphrec.store.attached.mapping import read_site, site_of
from graphrec.store.attached.proposal import Proposal, propose
from graphrec.store.attached.schema import Schema
from graphrec.store.attached.site import WRITABLE, Direction
from graphrec.store.attached.store import AttachedStore
from graphrec.store.bolt import Bolt, driver_for
from graphrec.store.statements import templates
from graphrec.tables import TEXT, TIME

_PRIVACY = ("BLOCKS", "User.private", "User.discoverable", "User.suspended")


@dataclass(frozen=True)
class Report:
    totals: dict[str, int]
    example: str
    missing_indexes: dict[str, str]
    unmapped: list[str]
    """The blocks and privacy flags that the file does not name."""


def attach(address: str, file: Path) -> tuple[Proposal, Report]:
    """Writes the file once the mapping has been tried."""
    with driver_for(address, None) as driver:
        if file.exists():
            raise OutputError(
                f"{file} exists. Check it with `graphrec attach {file}`, or pass another --out."
            )
        bolt = Bolt(driver, address, os.environ.get("NEO4J_DATABASE"))
        proposal = propose(Schema(bolt))
        server = {"uri": address, "username": os.environ.get("NEO4J_USERNAME"), "database": bolt.database}
        text = as_toml(proposal, server)
        found = _report(AttachedStore(site_of(tomllib.loads(text), file), bolt))
    with atomic_write(file) as draft:
        draft.write_text(text, "utf-8")
    return proposal, found


def check(file: Path) -> Report:
    store = AttachedStore.of(read_site(file))
    try:
        return _report(store)
    finally:
        store.close()


def saved_queries(file: Path) -> list[str]:
    """The queries for Neo4j Browser, in the site's names."""
    store = AttachedStore.of(read_site(file))
    try:
        return [store.statement(name) for name in sorted(templates()) if name.startswith("browser/")]
    finally:
        store.close()


def as_toml(proposal: Proposal, server: dict[str, str | None]) -> str:
    lists = {"mutual": proposal.mutual, "reversed": list(dict.fromkeys(proposal.reversed))}
    names = {
        name: value[0] if isinstance(value, list) and len(value) == 1 else value
        for name, value in proposal.names.items()
    }
    lines = ["# For `--db`. The password comes from NEO4J_PASSWORD.", *_lines(server), *_lines(lists)]
    lines += ["", "# graphrec's name = the site's", "[names]", *_lines(names)]
    if proposal.unused:
        lines.append(f"# Not used: {', '.join(proposal.unused)}")
    if proposal.interactions:
        lines += ["", "[interactions]", *_lines(proposal.interactions)]
    lines += ["", "# graphrec changes nothing unless it is given relationship types of its own.", "[write]"]
    return "\n".join([*lines, *(f'# {name} = "GRAPHREC_{name}"' for name in WRITABLE), ""])


def _lines(values: dict[str, Any]) -> list[str]:
    def written(value: Any) -> str:
        if isinstance(value, dict):
            return f"{{ {', '.join(_lines(value))} }}"
        return json.dumps(value, ensure_ascii=False)

    return [
        f"{key if re.fullmatch('[A-Za-z0-9_]+', key) else written(key)} = {written(value)}"
        for key, value in values.items()
        if value or value is False
    ]


def _report(store: AttachedStore) -> Report:
    site = store.site
    store.ids("users")  # refuses an id that two share
    example = "Nobody follows anyone else yet."
    columns = {"follower": TEXT, "followee": TEXT, "since": TIME}
    for row in store.read("inspection/example", columns).to_pylist():
        is_mutual = all(link.direction == Direction.BOTH for link in site.links["FOLLOWS"])
        words = (
            "{follower} and {followee} follow each other" if is_mutual else "{follower} follows {followee}"
        )
        example = words.format(**row) + (f", since {row['since']:%Y-%m-%d}." if row["since"] else ".")
    unmapped = [name for name in _PRIVACY if name not in site.stated]
    return Report(store.totals(), example, missing_indexes(site, store.schema), unmapped)
