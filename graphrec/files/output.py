"""Writes result files and exports atomically."""

import csv
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.errors import OptionError, OutputError
from graphrec.evidence import EVIDENCE, with_evidence_as_json, without_nulls
from graphrec.files.scratch import publish, scratch
from graphrec.options import check_choice
from graphrec.results import Suggestions
from graphrec.tables import AS_OF_FILE, COUNT, NUMBER, RULES_FILE, TABLES, TEXT, utc_now

_BATCH = {"user": TEXT, "rank": COUNT, "suggestion": TEXT, "score": NUMBER, "reason": TEXT}
_ADDABLE = {"evidence": EVIDENCE, "handle": TEXT, "name": TEXT, "url": TEXT}
_SUGGESTION = {
    "rank": COUNT,
    "id": TEXT,
    "handle": TEXT,
    "name": TEXT,
    "score": NUMBER,
    "reason": TEXT,
    "url": TEXT,
}
FORMATS = ("csv", "parquet", "jsonl")
EXPORT_FORMATS = ("parquet", "jsonl")  # CSV cannot tell an empty text from none, nor hold a list of tags
_UNFINISHED = b"This export was interrupted. Run it again.\n"
# Text that a spreadsheet would run as a formula. `@ana` and `-5` are ids, and harmless.
_FORMULA = r"(?s)^\s*(=|[-+@].*[(!|=+*/^&])|^\t"
# Control codes that a terminal would act on.
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x{9f}]"


def format_of(path: Path, format: str | None = None) -> str:
    chosen = format or {"ndjson": "jsonl", "pq": "parquet"}.get(suffix := path.suffix[1:].lower(), suffix)
    if chosen not in FORMATS:
        raise OptionError(f"Cannot tell the format of {path}. End its name in .csv, .parquet or .jsonl.")
    return chosen


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yields a draft to write, which replaces `path` if the block ends without an error."""
    with _as_output_error(path):
        if path.exists() and not path.is_file():  # a pipe or device must not be replaced; a folder fails
            yield path
            return
        path = path.resolve()
        with scratch(path.parent) as drafts:
            yield drafts / path.name
            publish(drafts / path.name, path)


@contextmanager
def _as_output_error(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(
            f"Cannot write {path}: {os.strerror(error.errno) if error.errno else error}. "
            "Check the folder and its free room."
        ) from None


def write_tables(path: Path, schema: pa.Schema, tables: Iterable[pa.Table], format: str | None = None) -> int:
    """Returns the number of rows."""
    chosen = format_of(path, format)
    with atomic_write(path) as draft:
        return _write(draft, schema, tables, chosen)


def write_export(
    folder: Path, tables: Iterable[tuple[str, pa.Table]], format: str, rules: Callable[[], str]
) -> dict[str, int]:
    """`rules` gives the text of a rules file. It is asked after the tables, so it is no older than they."""
    if format not in EXPORT_FORMATS:
        raise OptionError(f"`{format}` is no choice for --format. Choose from: {', '.join(EXPORT_FORMATS)}.")
    files = {name: f"{name}.{format}" for name in (*TABLES, AS_OF_FILE)}
    began = pa.table({"at": [utc_now()]})
    with _as_output_error(folder):
        users = folder / files["users"]
        present = {entry.name for entry in folder.glob("[!.]*")}
        was_interrupted = (
            users.is_file() and users.stat().st_size == len(_UNFINISHED) and users.read_bytes() == _UNFINISHED
        )
        if folder.is_file() or not (was_interrupted or not present or _is_export(present, format)):
            raise OutputError(f"{folder} is neither empty nor an earlier export. Name a new folder.")
        with scratch(folder if folder.exists() else folder.resolve().parent) as drafts:
            counts = {
                name: _write(drafts / files[name], rows.schema, [rows], format) for name, rows in tables
            }
            _write(drafts / files[AS_OF_FILE], began.schema, [began], format)
            if rules_text := rules():
                files[RULES_FILE] = RULES_FILE
                (drafts / RULES_FILE).write_text(rules_text, "utf-8")
            folder.mkdir(mode=0o700, exist_ok=True)
            # `users` is invalid until it is replaced last, so a mix of old and new files cannot be loaded.
            (drafts / "unfinished").write_bytes(_UNFINISHED)
            publish(drafts / "unfinished", users)
            if not rules_text:
                (folder / RULES_FILE).unlink(missing_ok=True)
            for file in sorted(files.values(), key=lambda file: file == users.name):
                publish(drafts / file, folder / file)
    return counts


def _is_export(names: set[str], format: str) -> bool:
    """Exports of earlier versions lack some tables. These four tell any export from a user's own files."""
    stems = {name.removesuffix(f".{format}") for name in names}
    return {"users", "dismissals", "suggested", "forgotten"} <= stems <= {*TABLES, AS_OF_FILE, RULES_FILE}


def added_columns(add: str | Iterable[str]) -> list[str]:
    """From a list, or from names with commas between them."""
    names = ",".join([add] if isinstance(add, str) else add).lower().replace(",", " ").split()
    for name in names:
        check_choice("add", name, _ADDABLE)
    return list(dict.fromkeys(names))


def batch_schema(added: Iterable[str], format: str | None = None) -> pa.Schema:
    return pa.schema(_BATCH | _evidence_in(format) | {name: _ADDABLE[name] for name in added})


def _evidence_in(format: str | None) -> dict[str, pa.DataType]:
    """A CSV file has the evidence only on request: databases read its columns by position."""
    return {} if format == "csv" else {"evidence": EVIDENCE}


def write_batch(path: Path, blocks: Iterable[pa.Table], added: Iterable[str] = ()) -> int:
    schema = batch_schema(added, format_of(path))
    return write_tables(path, schema, (block.select(schema.names) for block in blocks))


def write_suggestions(path: Path, suggestions: Suggestions, format: str | None) -> None:
    if format == "mastodon":
        _write_mastodon_follows(path, suggestions)
    else:
        schema = pa.schema(_SUGGESTION | _evidence_in(format_of(path, format)))
        write_tables(
            path, schema, [pa.Table.from_pylist([asdict(each) for each in suggestions], schema)], format
        )


def _write_mastodon_follows(path: Path, suggestions: Suggestions) -> None:
    """The CSV that Mastodon imports as a following list."""
    addresses = [(each.handle or each.id).removeprefix("@") for each in suggestions]
    addresses = [each for each in addresses if not each.endswith("@handle.invalid")]  # Mastodon's placeholder
    if invalid := [address for address in addresses if "@" not in address]:
        raise OptionError(f"Mastodon needs addresses such as user@domain, and `{invalid[0]}` is none.")
    with atomic_write(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file, lineterminator="\n")
        rows.writerow(["Account address", "Show boosts", "Notify on new posts", "Languages"])
        rows.writerows(
            [address, "true", "false", ""] for address in _safe_for_csv(pa.array(addresses, TEXT)).to_pylist()
        )


def _write(path: Path, schema: pa.Schema, tables: Iterable[pa.Table], format: str) -> int:
    import pyarrow.csv
    import pyarrow.parquet

    rows = 0
    with path.open("wb") as file:
        if format == "jsonl":
            for batch in (batch for table in tables for batch in table.to_batches(10_000)):
                lines = (json.dumps(row, ensure_ascii=False, default=_iso) for row in _json_rows(batch))
                file.write(_escape_control_codes("".join(f"{line}\n" for line in lines)).encode())
                rows += len(batch)
            return rows
        if format == "csv":
            schema, tables = (
                with_evidence_as_json(schema.empty_table()).schema,
                map(with_evidence_as_json, tables),
            )
            file.write(f"{','.join(schema.names)}\n".encode())
            writer = pyarrow.csv.CSVWriter(
                file, schema, write_options=pyarrow.csv.WriteOptions(include_header=False)
            )
            tables = (pa.table(list(map(_safe_for_csv, table.columns)), schema=schema) for table in tables)
        else:
            writer = pyarrow.parquet.ParquetWriter(file, schema)
        with writer:
            for table in tables:
                writer.write_table(table)
                rows += len(table)
    return rows


def _json_rows(batch: pa.RecordBatch) -> Iterator[dict[str, object]]:
    has_evidence = EVIDENCE in batch.schema.types
    return (
        row | {"evidence": without_nulls(row["evidence"])} if has_evidence else row
        for row in batch.to_pylist()
    )


def _safe_for_csv(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Replaces control codes, and puts an apostrophe before what a spreadsheet would run."""
    if column.type != TEXT:
        return column
    column = pc.replace_substring_regex(column, _CONTROL, "\ufffd")
    return pc.if_else(
        pc.match_substring_regex(column, _FORMULA), pc.binary_join_element_wise("'", column, ""), column
    )


def _escape_control_codes(lines: str) -> str:
    """`json` escapes the control codes below 32, but not DEL and the C1 codes."""
    return re.sub("[\x7f-\x9f]", lambda found: f"\\u{ord(found[0]):04x}", lines)


def _iso(time: datetime) -> str:
    return f"{time.isoformat()}Z"
