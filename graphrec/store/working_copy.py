"""A copy of the embedded store's file, while it is being changed."""

import shutil
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, cast

import ladybug
import pyarrow as pa

from graphrec.store import checksum
from graphrec.store.base import Cells, Columns, EventKeys, Transaction
from graphrec.store.limits import memory_share
from graphrec.store.marker import Marker
from graphrec.store.statements import script

MAX_STORE_BYTES = 2**38  # the engine reserves this much address space

Execute = Callable[[str, dict[str, Any], Callable[[ladybug.QueryResult], Any]], Any]


def open_database(file: Path, read_only: bool = False) -> ladybug.Database:
    share = memory_share()
    return ladybug.Database(
        file,
        read_only=read_only,
        max_db_size=min(share or MAX_STORE_BYTES, MAX_STORE_BYTES),
        buffer_pool_size=share or 0,
    )


def as_table(result: ladybug.QueryResult, columns: Columns) -> pa.Table:
    schema = pa.schema(columns)
    return result.get_as_arrow(100_000).cast(schema) if result.has_next() else schema.empty_table()


class WorkingCopy(Transaction):
    """The file is copied at the first write. Until then `on_original` answers."""

    folders = ("embedded",)

    def __init__(self, file: Path, marker: Marker, on_original: Execute, copy: Callable[[], bool]) -> None:
        """`copy` copies the store's file to `file`, or returns False if the store is new."""
        self.file, self.marker = file, marker
        self._on_original, self._copy = on_original, copy
        self._opened = ExitStack()
        self._connection: ladybug.Connection | None = None

    @property
    def is_changed(self) -> bool:
        return self._connection is not None

    def read_text(self, text: str, columns: Columns, /, **parameters: object) -> pa.Table:
        return self._execute(text, parameters, lambda result: as_table(result, columns))

    def query(self, name: str, /, **parameters: object) -> list[Cells]:
        return [tuple(row) for row in self._execute(self.statement(name), parameters, lambda r: r.get_all())]

    def run(self, name: str, /, **parameters: object) -> None:
        self._opened_copy().execute(self.statement(name), parameters)

    def concerned(self, keys: EventKeys) -> list[Cells]:
        lists = {
            "people": keys.accounts,
            "hashes": keys.hashes,
            "ids": keys.event_ids,
            "tied": list({account for pair in (*keys.tied, *keys.interactions) for account in pair[:2]}),
            "seen_users": [user for user, _ in keys.seen],
            "seen_others": [other for _, other in keys.seen],
        }
        # The engine takes no empty list, and no id is empty.
        padded = {name: ids or [""] for name, ids in lists.items()}
        times = list({at for _, _, at in keys.interactions}) or [keys.since]
        return self.query("events/concerned", **padded, times=times, since=keys.since)

    def run_script(self, name: str) -> None:
        for text in script(f"embedded/{name}"):
            self._opened_copy().execute(text)

    def write_marker(self, marker: Marker, changes: int = 0, renews: bool = False) -> None:
        kept = {name: getattr(marker, name) for name in ("format", "revision", "epoch", "demo", "synced")}
        self.run("marker/write", **kept, changes=changes, renews=renews)

    def finish(self) -> None:
        self._opened_copy().execute("COMMIT")
        self._opened_copy().execute("CHECKPOINT")  # everything into the one file
        self._opened.close()
        checksum.append(self.file)

    def close(self) -> None:
        self._opened.close()
        shutil.rmtree(self.file.parent, ignore_errors=True)

    def _execute(self, text: str, parameters: dict[str, Any], take: Callable[..., Any]) -> Any:
        if self._connection is None:
            return self._on_original(text, parameters, take)
        with cast(ladybug.QueryResult, self._connection.execute(text, parameters)) as result:
            return take(result)

    def _opened_copy(self) -> ladybug.Connection:
        if self._connection is None:
            self.file.parent.mkdir(mode=0o700)
            is_new = not self._copy()
            database = self._opened.enter_context(open_database(self.file))
            self._connection = self._opened.enter_context(ladybug.Connection(database))
            self._connection.execute("BEGIN TRANSACTION")
            if is_new:
                self.run_script("schema")
        return self._connection
