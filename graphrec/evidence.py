"""A suggestion's evidence as an Arrow column, and as the JSON text that a CSV file or the store holds."""

import json
from typing import Any

import pyarrow as pa

from graphrec.results import Clause
from graphrec.tables import COUNT, TEXT, TEXTS

_CLAUSE = {"code": TEXT, "accounts": TEXTS, "names": TEXTS, "count": COUNT}
EVIDENCE = pa.list_(pa.struct(_CLAUSE | {"terms": TEXTS, "like": TEXT, "text": TEXT}))


def without_nulls(evidence: list[Any]) -> list[Clause]:
    """Arrow gives every clause every key."""
    clauses: list[Any] = [
        {key: value for key, value in each.items() if value is not None} for each in evidence
    ]
    return clauses


def with_evidence_as_json(rows: pa.Table) -> pa.Table:
    if EVIDENCE not in rows.schema.types:
        return rows
    at, encode = rows.schema.types.index(EVIDENCE), json.JSONEncoder(ensure_ascii=False).encode
    texts = pa.array((encode(without_nulls(each)) for each in rows[at].to_pylist()), TEXT, size=len(rows))
    return rows.set_column(at, "evidence", texts)
