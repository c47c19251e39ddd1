"""Finds the header among the first rows of a text file or worksheet, or finds that there is none."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from graphrec.errors import InputError
from graphrec.reading import Job, ReadOptions

from ..mapping.layouts import layout_by_header
from ..mapping.names import known_names, name_key
from ..raw_table import Chunks, RawTable

COMMENTS = ("#", "%")

NumberedRow = tuple[int, list[str]]
"""A line or row number, and its cells."""

_SURELY_AN_ID = re.compile(r"[\d.,E+-]+|did:.+|.+@.+")


@dataclass(frozen=True)
class TableStart:
    """A table's header, and where its data starts."""

    header: Sequence[str]
    skip: int
    """How many lines or rows come before the data. 0 if there is no header."""
    sample: list[list[str]]

    def raw_table(self, name: str, chunks: Chunks, **about: Any) -> RawTable:
        about["has_header"] = bool(self.skip) or self.header[0] != "1"
        return RawTable(name, self.header, chunks, hand_editable=True, sample=self.sample, **about)


def trim_row(cells: Sequence[str]) -> list[str]:
    """The cells up to the last one that holds anything."""
    stripped = [cell.strip() for cell in cells]
    while stripped and not stripped[-1]:
        stripped.pop()
    return stripped


def data_rows(rows: Sequence[NumberedRow]) -> list[NumberedRow]:
    return [(number, cells) for number, cells in rows if cells and not cells[0].startswith(COMMENTS)]


def known_header(rows: Sequence[NumberedRow], options: ReadOptions) -> tuple[int, NumberedRow] | None:
    """The number of known column names in the row that has most, and that row. Never a row of data."""
    if options.no_header or _by_position(options):
        return None
    names, best = known_names() | set(map(name_key, (*options.columns.values(), *options.attributes))), None
    rows = [row for row in rows if row[1]]
    for at, (number, cells) in enumerate(rows):
        known = len(set(map(name_key, cells)) & names)
        if not known or _is_ids(cells):
            continue
        above, below = data_rows(rows[:at]), data_rows(rows[at + 1 :])
        is_comment = cells[0].startswith(COMMENTS) and known < 2
        is_sentence = (
            cells[0].startswith(COMMENTS) and below and len(cells) > max(len(row[1]) for row in below)
        )
        recurs = any(
            cell and name_key(cell) not in names and cell in row[:2]
            for _, row in below
            if row != cells
            for cell in cells[:2]
        )
        if (is_comment and cells[0] != "#") or is_sentence or (recurs and known == 1):
            continue
        if (not above or _could_be_titles(above, number, cells, known)) and (not best or known > best[0]):
            best = known, (number, cells)
    return best


def _could_be_titles(above: Sequence[NumberedRow], number: int, header: Sequence[str], known: int) -> bool:
    """Whether the rows above a supposed header look like titles rather than data."""
    widths = [sum(map(bool, cells)) for _, cells in above]
    set_apart = above[-1][0] < number - 1
    if known == 1:
        return max(widths) == 1 and (set_apart or len(header) > 1)
    is_data = any(len(cells) == len(header) and _is_ids(cells) for _, cells in above)
    return not is_data and (set_apart or widths[0] != len(header) or above[0][1][0].endswith(":"))


def _is_ids(cells: Sequence[str]) -> bool:
    return all(map(_SURELY_AN_ID.fullmatch, cells[:2]))


def _by_position(options: ReadOptions) -> bool:
    names = options.columns.values()
    return any(map(str.isdecimal, names)) and "0" not in names  # pandas calls its columns 0, 1 and so on


def find_table_start(name: str, unit: str, rows: Sequence[NumberedRow], job: Job) -> TableStart:
    options, data = job.options, data_rows(rows)
    layout_headers = (row for row in data[:3] if not options.no_header and layout_by_header(row[1], ()))
    known = known_header(rows, options)
    if found := next(layout_headers, None) or (known and known[1]):
        if data and data[0][0] < found[0]:
            job.notice(f"{name}: the header is on {unit} {found[0]}; what is above it was not read.")
        return _start(found[1], found[0], data)
    if not data:
        raise InputError(f"{name} has no header and no rows. Export it again, or leave it out.")
    width = Counter(len(cells) for _, cells in data).most_common(1)[0][0]
    number, first = next(row for row in data if len(row[1]) >= width)
    others = [row for row in data if row[0] > number]
    for line, cells in () if options.no_header else others:
        if len(cells) > 1 and set(map(name_key, cells)) <= known_names():
            raise InputError(
                f"{name}, {unit} {number}: data above the header, which is on {unit} {line}. "
                "Move the header to the top, or add --no-header if there is none."
            )
    if options.no_header or _is_data(first, [cells for _, cells in others]):
        return _start([str(at + 1) for at in range(max(width, len(first)))], 0, data)
    if _by_position(options):
        raise InputError(
            f"{name}, {unit} {number} may be a header. Give --column its names, or add --no-header."
        )
    return _start(first, number, data)


def _is_data(first: Sequence[str], others: Sequence[Sequence[str]]) -> bool:
    """A column's name is not shaped like an id, and does not recur as a value."""
    if list(first[:3]) == ["", "0", "1"] or (list(first) == ["0", "1"] and others and not _is_ids(others[0])):
        return False  # as pandas writes them
    later = {cell for cells in others if cells != first for cell in cells[:2]}
    return any(cell in later or _SURELY_AN_ID.fullmatch(cell) for cell in first[:2] if cell)


def _start(header: Sequence[str], skip: int, data: Sequence[NumberedRow]) -> TableStart:
    width = len(header)
    sample = [(cells + [""] * width)[:width] for number, cells in data if number > skip]
    return TableStart(header, skip, sample)
