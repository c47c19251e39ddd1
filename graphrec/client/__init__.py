"""The Python API: `connect`, and a `Graph` with a method for each command of the CLI."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from graphrec.client.recording import Recording
from graphrec.client.rules import SiteRules
from graphrec.errors import StoreError
from graphrec.files import PathLike
from graphrec.progress import SILENT, Progress
from graphrec.store import open_store

if TYPE_CHECKING:
    from graphrec.index import Index


class Graph(SiteRules, Recording):
    """A stored network. `user` and `other` are ids or handles; `options` are those of `Options`."""

    def index(self, **options: Any) -> "Index":
        """Brings the index up to date, with the parts that these options need. Old impressions expire."""
        with suppress(StoreError):  # a store that is busy or read-only can still be indexed
            self.expire()
        return super().index(**options)


def connect(
    db: Any = None,
    *,
    auth: tuple[str, str] | None = None,
    database: str | None = None,
    index_dir: PathLike | None = None,
    progress: Progress = SILENT,
) -> Graph:
    """`db` is a folder, a Neo4j address, a `neo4j.Driver` (which is left open) or a `py2neo.Graph`.

    A `.toml` file that `graphrec attach` wrote opens a site's own graph.
    By default it is GRAPHREC_DB, or else ./graphrec.db.
    """
    return Graph(open_store(db, auth, database), index_dir, progress)
