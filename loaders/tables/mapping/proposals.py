"""The error for an ambiguous file, which proposes a mapping and the command that confirms it."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import fields

from graphrec.errors import AmbiguousColumnsError, InputError
from graphrec.reading import ReadOptions
from graphrec.reading.row_preview import in_words
from graphrec.tables import Table

from ...decoding import show
from ..raw_table import RawTable
from .names import known_names, name_key


def describe_columns(header: list[str], found: Mapping[str, int], by_position: bool = False) -> str:
    where = {ours: f"column {at + 1}" if by_position else show(header[at]) for ours, at in found.items()}
    return ", ".join(f"{ours} from {theirs}" for ours, theirs in where.items())


def ambiguity_error(
    raw: RawTable, options: ReadOptions, cause: str, table: Table, found: Mapping[str, int]
) -> InputError:
    """Proposes reading the file as `table`. Unused columns are proposed for those that `found` lacks."""
    if raw.hand_editable and raw.has_header and not known_names() & set(map(name_key, raw.header)):
        cause += " (add --no-header if they are a row)"
    header, likely = list(raw.header), {name: at for name, at in found.items() if name in table.required}
    spare = [at for at, name in enumerate(header) if name and at not in found.values()]
    spare.sort(key=lambda at: not re.search(r"\w", "".join(raw.cells(at))))  # columns of `->` go last
    for name in sorted(
        set(table.required) - set(likely), key=lambda name: (name != "text", table.required.index(name))
    ):
        if name == "text":
            fitting = sorted(spare, key=lambda at: -sum(not c.isdigit() and len(c) for c in raw.cells(at)))
        else:
            fitting = [at for at in spare if name != "id" or len(set(raw.cells(at))) == len(raw.sample)]
            if name == "id" and table.name == "tweets":
                fitting = [at for at in fitting if all(re.search(r"\d", cell) for cell in raw.cells(at))]
            fitting.sort(key=lambda at: name != "author" or not re.search("(?i)user|name", header[at]))
        if not fitting:
            return InputError(
                f"{raw.name}: {cause}. Point to it with --column {name}=NAME, or add the column."
            )
        likely[name] = fitting[0]
        spare.remove(fitting[0])
    likely = {name: likely[name] for name in table.required}
    row = {name: raw.sample[0][at] if raw.sample else name for name, at in likely.items()}
    columns = {**options.columns, **{name: header[at] for name, at in likely.items()}}
    words = ["--table", table.name, *(w for pair in columns.items() for w in ("--column", "=".join(pair)))]
    mapping = f'"{in_words(table.name, row)}", with {describe_columns(header, likely, not raw.has_header)}'
    if raw.path is None:
        confirm = f"pass {table.name}=frame, columns={columns!r}"
    else:
        words += [*_other_flags(options), *["--no-header"] * (not raw.has_header)]
        confirm = f"run: graphrec load {shlex.join([raw.path, *words])}"
    return AmbiguousColumnsError(
        f"{raw.name}: {cause}. The likeliest reading is {mapping}. If that is right, {confirm}"
    )


def _other_flags(options: ReadOptions) -> list[str]:
    words = []
    for option in fields(options):
        if option.name not in ("table", "columns", "no_header") and (value := getattr(options, option.name)):
            words += [
                "--" + option.name.removesuffix("_id").replace("_", "-"),
                *[str(value)] * (value is not True),
            ]
    return words
