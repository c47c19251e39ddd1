"""Excel workbooks: one table a worksheet."""

import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from typing import Any

from graphrec.errors import InputError
from graphrec.reading import Job, Source, check_expansion

from .column import python_text
from .headers import fitting_tables, named_table
from .layout import ROWS_SEARCHED, Layout, filled, find_layout
from .sheet import CHUNK_ROWS, BadRow, Chunk, Sheet

EXACT_DIGITS = 15


def read_workbook(source: Source, job: Job) -> Iterator[Sheet]:
    import openpyxl  # slow to import

    path = source.keep(unpacked=True)
    with path.open("rb") as file:
        with _explained(source.name):
            members = zipfile.ZipFile(file).infolist()
            if not any(member.filename.startswith("xl/") for member in members):
                raise InputError(
                    f"{source.name} is a zip archive but not an xlsx workbook. Unpack it, or save it as xlsx."
                )
            check_expansion(source.name, path.stat().st_size, sum(member.file_size for member in members))
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        with closing(book):
            yield from _sheets(book.worksheets, source, job)
    source.reached(source.size or 0)


def _sheets(worksheets: Sequence[Any], source: Source, job: Job) -> Iterator[Sheet]:
    starts = []
    for worksheet in worksheets:
        worksheet.reset_dimensions()  # some programs write wrong ones
        rows = islice(_rows(source.name, worksheet), ROWS_SEARCHED)
        if start := [(number, filled([python_text(cell) or "" for cell in row])) for number, row in rows]:
            starts.append((worksheet, start))
    read_any = False
    for worksheet, start in starts:
        name, titles = f"{source.name}, sheet {worksheet.title}", [worksheet.title, source.path.name]
        is_table = named_table(titles[:1], job.options) and not job.options.table
        if (
            len(starts) > 1
            and not is_table
            and not any(fitting_tables(r, titles, job.options) for _, r in start)
        ):
            job.notice(f"{name}: not read, as it has no table's header.")
            continue
        layout, read_any = find_layout(name, "row", start, titles, job), True
        yield Sheet(name, layout.table, layout.header, partial(_chunks, name, worksheet, layout), "row", True)
    if not read_any:
        raise InputError(f"{source.name}: no sheet has a table's header. Name each sheet after its table.")


def _chunks(name: str, worksheet: Any, layout: Layout, bad: BadRow) -> Iterator[Chunk]:
    rows = (row for row in _rows(name, worksheet) if row[0] > layout.skip)
    while some := list(islice(rows, CHUNK_ROWS)):
        columns = [
            [row[at] if at < len(row) else None for _, row in some] for at in range(len(layout.header))
        ]
        yield Chunk(layout.header, columns, [number for number, _ in some])


def _rows(name: str, worksheet: Any) -> Iterator[tuple[int, list[Any]]]:
    rows = enumerate(worksheet.iter_rows(), 1)
    while True:
        with _explained(name):
            some = [(number, [_value(cell) for cell in row]) for number, row in islice(rows, ROWS_SEARCHED)]
        if not some:
            return
        yield from (row for row in some if any(cell is not None for cell in row[1]))


def _value(cell: Any) -> Any:
    """A whole number stays a float, which no id may be, if Excel cannot have kept all its digits."""
    value = cell.value
    if type(value) not in (int, float):
        return value
    if abs(value) >= 10**EXACT_DIGITS or value != int(value):
        return float(value)
    if len(cell.number_format) > 1 and not cell.number_format.strip("0"):
        return str(int(value)).zfill(len(cell.number_format))  # 7 shown as 007
    return int(value)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            yield
    except (
        zipfile.BadZipFile,
        RuntimeError,
        zlib.error,
        LookupError,
        ValueError,
        TypeError,
        SyntaxError,
        OSError,
        EOFError,
    ):
        raise InputError(f"{name} is not a whole xlsx workbook. Save it again.") from None
