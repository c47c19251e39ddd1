"""What a result needs to be repeated: every option, the release, and a hash of the data."""

import json
from dataclasses import fields, replace
from datetime import datetime
from numbers import Integral, Real

from graphrec.evaluation.options import PROTOCOLS, EvaluationOptions
from graphrec.evaluation.results import NO_RULES_CELL, ResultRow
from graphrec.index.snapshot import Snapshot
from graphrec.options import Options
from graphrec.rules import Rules
from graphrec.rules_file import as_stored
from graphrec.version import version


def option_columns(options: Options | EvaluationOptions) -> ResultRow:
    """A cell for each field, so that a new option cannot be forgotten."""
    return {field.name: _cell(getattr(options, field.name), field.default) for field in fields(options)}


def run_columns(setup: EvaluationOptions, users: int) -> ResultRow:
    return option_columns(setup) | {"measures": PROTOCOLS[setup.protocol], "users": users}


def origin_columns(snapshot: Snapshot) -> ResultRow:
    # `shown` is derived from the impressions and the time of day, and so changes while the data does not.
    ties = {name: matrix for name, matrix in snapshot.ties.items() if name != "shown"}
    return {"version": version(), "data_hash": replace(snapshot, ties=ties).digest()[:16]}


def _cell(value: object, default: object) -> object:
    """A value that CSV can hold too, of one type however it was given. Lists and rules become JSON."""
    if isinstance(value, Rules):
        return as_stored(value) or NO_RULES_CELL
    if isinstance(value, tuple):
        is_conditions = bool(value) and isinstance(value[0], tuple)
        return json.dumps(dict(value) if is_conditions else value, ensure_ascii=False) if value else None
    if isinstance(value, datetime):
        return f"{value.isoformat()}Z"
    if isinstance(default, bool):
        return bool(value)
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) and isinstance(default, int) else float(value)
    return value
