"""A store's metadata: its format, and what tells an index or a load that the store has changed."""

import json
import uuid
from dataclasses import dataclass, field, replace
from datetime import datetime

from graphrec.tables import COUNT, FLAG, TEXT

FORMAT_VERSION = 3
MARKER = {
    "format": COUNT,
    "revision": TEXT,
    "epoch": TEXT,
    "demo": FLAG,
    "changes": COUNT,
    "recorded": COUNT,
    "synced": TEXT,
    "rules": TEXT,
}


def token() -> str:
    return uuid.uuid4().hex


@dataclass(frozen=True)
class Marker:
    """Kept in one `Graphrec` node."""

    format: int = FORMAT_VERSION
    revision: str = field(default_factory=token)
    """Random, and new with each load that changes something, and again when a load in steps ends."""
    epoch: str = field(default_factory=token)
    """Random, and new when someone is removed or their posts are withdrawn: no earlier index may be used."""
    demo: bool = False
    """Whether the store holds the generated network of `graphrec demo`."""
    changes: int = 0
    """How many rows that an index is built from were added, changed or removed in all."""
    recorded: int = 0
    """How many direct writes there were."""
    synced: str | None = None
    """JSON, for `syncs`."""
    rules: str | None = None
    """The site's rules, for `rules_file.from_stored`."""
    unfinished: tuple[str, ...] = ()
    """Input that is only partly written: each a table's name, a colon and a digest of the rows."""

    @property
    def syncs(self) -> dict[str, datetime]:
        """For a table, or a field of `users`, the stated moment at which a sync gave all of it."""
        return {name: datetime.fromisoformat(at) for name, at in json.loads(self.synced or "{}").items()}

    def with_syncs(self, syncs: dict[str, datetime]) -> "Marker":
        synced = json.dumps(syncs, default=datetime.isoformat, sort_keys=True)
        return replace(self, synced=synced if syncs else None)

    @property
    def unfinished_tables(self) -> list[str]:
        return sorted({entry.partition(":")[0] for entry in self.unfinished})

    @property
    def loading(self) -> bool:
        """No answer depends on stored suggestions, so those may be unfinished."""
        return any(table != "suggested" for table in self.unfinished_tables)
