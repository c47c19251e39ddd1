"""Normalises a site's rows as a load would: one row for each key, and tags in their folded spelling."""

from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphrec.attributes import as_cell, parsed
from graphrec.store import derived_links
from graphrec.tables import TEXT, TEXTS, Table
from graphrec.text import normalise_tag

_KEPT = {
    "since": ("ascending", datetime.min),
    "at": ("descending", datetime.max),
    "weight": ("descending", -1.0),
    "author": ("ascending", ""),
    "owner": ("ascending", ""),
}
"""Of rows with one key, the first in this order stays. An empty cell ranks as the value beside it."""


def normalised(table: Table, rows: pa.Table) -> pa.Table:
    cleaned = {}
    if "tag" in rows.column_names:
        cleaned["tag"] = derived_links.map_distinct(rows["tag"], lambda tag: normalise_tag(tag) or None, TEXT)
    if "tags" in rows.column_names:
        tags = (sorted({*map(normalise_tag, cell or ())} - {""}) or None for cell in rows["tags"].to_pylist())
        cleaned["tags"] = pa.array(tags, TEXTS)
    if "attributes" in rows.column_names and rows["attributes"].null_count < len(rows):
        cleaned["attributes"] = derived_links.map_distinct(
            rows["attributes"], lambda cell: as_cell(parsed(cell)), TEXT
        )
    if "text" in rows.column_names:
        cleaned["text"] = rows["text"].fill_null("")
    rows = pa.table({name: cleaned.get(name, rows[name]) for name in rows.column_names})
    for column in table.required:
        rows = rows.filter(rows[column].is_valid())
    if table.told_apart_by or len(rows) < 2:
        return rows
    ranks = {name: rows[name].fill_null(_KEPT[name][1]) for name in rows.column_names if name in _KEPT}
    order = [*((column, "ascending") for column in table.key), *((name, _KEPT[name][0]) for name in ranks)]
    rows = rows.take(pc.sort_indices(pa.table({c: rows[c] for c in table.key} | ranks), order))
    differs = [np.asarray(pc.not_equal(rows[column][1:], rows[column][:-1])) for column in table.key]
    return rows.filter(np.append(True, np.any(differs, axis=0)))
