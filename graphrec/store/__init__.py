"""The graph itself, in Neo4j or embedded. The store knows no scoring."""

import os
from pathlib import Path

from graphrec.store.base import Store

__all__ = ["Store", "open_store"]

DEFAULT_FOLDER = "graphrec.db"


def open_store(
    db: str | os.PathLike[str] | None, auth: tuple[str, str] | None = None, database: str | None = None
) -> Store:
    """Connects lazily. Only the engine that is used gets imported."""
    place = os.fspath(db or os.environ.get("GRAPHREC_DB") or DEFAULT_FOLDER)
    if "://" in place:
        from graphrec.store.server import Neo4jStore

        return Neo4jStore.at(place, auth, database)
    from graphrec.store.embedded import EmbeddedStore

    return EmbeddedStore(Path(place).expanduser())
