"""The rules that come with a load's data. A store without rules takes them on, and no other."""

import pyarrow as pa

from graphrec.progress import Progress
from graphrec.rules import Rules
from graphrec.rules_file import as_stored, from_stored
from graphrec.store.base import Write
from graphrec.store.marker import Marker
from graphrec.tables import RULES_FILE


def adoption(marker: Marker, brought: Rules, progress: Progress) -> list[Write]:
    """To be written before any row."""
    if not brought or brought == from_stored(marker.rules):
        return []
    if marker.rules:
        progress.notice(
            "The data comes with other rules than the store's, and the store keeps its own. "
            f"To replace them, pass the export's {RULES_FILE} to `graphrec rules`."
        )
        return []
    progress.notice("The data comes with rules, and the store takes them on. `graphrec rules` shows them.")
    return [Write(("marker/adopt_rules",), pa.table({"rules": [as_stored(brought)]}))]
