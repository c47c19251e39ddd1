"""Excel workbooks: one table a worksheet."""

import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import islice
from typing import Any

from graphrec.errors import InputError
from graphrec.reading import Job, Source, check_expansion
from graphrec.tables import TABLES

from ..mapping.layouts import layout_by_header
from ..mapping.names import match_columns, named_table, needed_columns
from ..raw_table import CHUNK_ROWS, PARSER_ERRORS, SAMPLE_ROWS, Chunk, OnBadRow, RawTable, python_text
from .header import NumberedRow, TableStart, find_table_start, known_header, trim_row

_OTHER_ZIPS = {
    "outbox.json": "a Mastodon archive, which holds no follows and is not read. Load Mastodon's CSV exports",
    "followers_1.json": "an Instagram download, which is not read. Save the names as a table",
    "content.xml": "an OpenDocument file. Save it as xlsx or CSV",
}
EXACT_DIGITS = 15


def read_workbook(source: Source, job: Job, cleanup: ExitStack) -> Iterator[RawTable]:
    import openpyxl  # slow to import

    path = source.as_file(unpacked=True)
    file = cleanup.enter_context(path.open("rb"))
    with _as_input_errors(source.name):
        members = zipfile.ZipFile(file).infolist()
        if not any(member.filename.startswith("xl/") for member in members):
            kinds = (_OTHER_ZIPS.get(member.filename.rpartition("/")[2]) for member in members)
            kind = next(filter(None, kinds), "a zip archive but not an xlsx workbook. Unpack it")
            raise InputError(f"{source.name} is {kind}.")
        check_expansion(source.name, path.stat().st_size, sum(member.file_size for member in members))
        book = cleanup.enter_context(closing(openpyxl.load_workbook(file, read_only=True, data_only=True)))
    starts = []
    for worksheet in book.worksheets:
        worksheet.reset_dimensions()  # some programs write wrong ones
        rows = islice(_rows(source.name, worksheet), SAMPLE_ROWS)
        if first := [(number, trim_row([python_text(cell) or "" for cell in row])) for number, row in rows]:
            starts.append((worksheet, first))
    tables = [pair for pair in starts if len(starts) == 1 or _is_table(pair[0].title, pair[1], source, job)]
    if not tables:
        raise InputError(f"{source.name}: no sheet has a table's header. Name each sheet after its table.")
    for worksheet, first in starts:
        name, titles = f"{source.name}, sheet {worksheet.title}", [worksheet.title, source.path.name]
        if (worksheet, first) not in tables:
            job.notice(f"{name}: not read, as it has no table's header.")
            continue
        start = find_table_start(name, "row", first, job)
        yield start.raw_table(name, partial(_chunks, name, worksheet, start), titles=titles)
    source.report_position(source.size or 0)


def _is_table(title: str, first: Sequence[NumberedRow], source: Source, job: Job) -> bool:
    """Whether a worksheet holds a table rather than notes. Asked only if there are several."""
    if (named_table([title]) and not job.options.table) or any(
        layout_by_header(row, ()) for _, row in first[:3]
    ):
        return True
    if not (known := known_header(first, job.options)):
        return False
    header, named = known[1][1], TABLES.get(job.options.table or "") or named_table([source.path.name])
    found = [
        (table, match_columns(table, header, job.options.columns, bool(named)))
        for table in ([named] if named else TABLES.values())
    ]
    return any(
        {*needed_columns(table)} <= {*columns} and (named or len(columns) > 1) for table, columns in found
    )


def _chunks(name: str, worksheet: Any, start: TableStart, bad: OnBadRow) -> Iterator[Chunk]:
    rows = (row for row in _rows(name, worksheet) if row[0] > start.skip)
    while some := list(islice(rows, CHUNK_ROWS)):
        columns = [[row[at] if at < len(row) else None for _, row in some] for at in range(len(start.header))]
        yield Chunk(start.header, columns, [number for number, _ in some])


def _rows(name: str, worksheet: Any) -> Iterator[tuple[int, list[Any]]]:
    rows = enumerate(worksheet.iter_rows(), 1)
    while True:
        with _as_input_errors(name):
            some = [(number, [_value(cell) for cell in row]) for number, row in islice(rows, SAMPLE_ROWS)]
        if not some:
            return
        yield from (row for row in some if any(cell is not None for cell in row[1]))


def _value(cell: Any) -> Any:
    """A number with more digits than Excel keeps stays a float, so that it is refused as an id."""
    value = cell.value
    if type(value) not in (int, float):
        return value
    if abs(value) >= 10**EXACT_DIGITS or value != int(value):
        return float(value)
    if len(cell.number_format) > 1 and not cell.number_format.strip("0"):
        return str(int(value)).zfill(len(cell.number_format))  # 7 shown as 007
    return int(value)


@contextmanager
def _as_input_errors(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            yield
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, *PARSER_ERRORS):
        raise InputError(f"{name} is not a whole xlsx workbook. Save it again.") from None
