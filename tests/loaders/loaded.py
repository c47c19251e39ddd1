"""Reads input as a load would, and keeps the outcome in plain Python."""

import json
import os
from pathlib import Path

import pytest

from graphrec.errors import GraphrecError
from graphrec.progress import Progress
from graphrec.reading import ReadOptions, read
from graphrec.tables import TABLES, TIME, Removal


class Loaded(Progress):
    """Applies batches by the rules in `graphrec.tables`, with lists and loops."""

    def __init__(self):
        self.rows, self.columns, self.removed, self.notices = {}, {}, {}, []
        self.previews, self.presumed = [], []

    def notice(self, text):
        (self.previews if ': read as "' in text else self.notices).append(text)

    def take(self, batches):
        for batch in batches:
            table, rows = TABLES[batch.table], batch.data.to_pylist()
            rows = [{name: value for name, value in row.items() if name != "when"} for row in rows]
            assert all(field.type == table.columns.get(field.name, TIME) for field in batch.data.schema)
            if isinstance(batch, Removal):
                self.removed.setdefault(table.name, []).extend(rows)
                if table.name in self.rows:
                    kept = self.rows[table.name]
                    kept[:] = [row for row in kept if not any(row | gone == row for gone in rows)]
                continue
            if batch.presumed:
                self.presumed += rows
                continue
            self.columns.setdefault(table.name, set()).update(batch.data.column_names)
            known = ({name: value for name, value in row.items() if value is not None} for row in rows)
            self.rows.setdefault(table.name, []).extend(known)
        return self

    def __getitem__(self, table):
        """The table's rows by key, merged."""
        merged = {}
        for row in self.rows.get(table, ()):
            key = tuple(row.get(name) for name in TABLES[table].identity)
            merged.setdefault(key if key[1:] else key[0], {}).update(row)
        return merged

    def column(self, table, name):
        return [row.get(name) for row in self.rows[table]]


def load(*paths, **options):
    loaded = Loaded()
    return loaded.take(read(paths, ReadOptions(**options), loaded))


def refusal(*paths, **options):
    with pytest.raises(GraphrecError) as caught:
        load(*paths, **options)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def save(name, content, encoding="utf-8"):
    """Writes text, bytes, or a list as JSON Lines, in the test's own folder."""
    if isinstance(content, list):
        content = "".join(json.dumps(record) + "\n" for record in content)
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return path


DATA = Path(os.environ.get("GRAPHREC_DATA", "")).resolve()
SAMPLES = DATA.parent / "samples"
needs_data = pytest.mark.skipif(not os.environ.get("GRAPHREC_DATA"), reason="GRAPHREC_DATA is not set")
