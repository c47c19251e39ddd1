"""Finds the header among the first rows of a text file or worksheet, or finds that there is none."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from graphrec.errors import InputError
from graphrec.reading import Job, ReadOptions
from graphrec.tables import TABLES, Table

from .headers import choose_table, fitting_tables, hinted_tables, named_table

ROWS_SEARCHED = 100
COMMENTS = ("#", "%")

Row = tuple[int, list[str]]
"""A line or row number, and its cells."""

_SURELY_AN_ID = re.compile(r"[\d.,E+-]+|did:.+|.+@.+")


@dataclass(frozen=True)
class Layout:
    table: Table
    header: Sequence[str]
    skip: int
    """How many lines or rows come before the data."""
    has_header: bool = True


def filled(cells: Sequence[str]) -> list[str]:
    """The cells up to the last one that holds anything."""
    stripped = [cell.strip() for cell in cells]
    while stripped and not stripped[-1]:
        stripped.pop()
    return stripped


def header_row(rows: Sequence[Row], titles: Sequence[str], options: ReadOptions) -> tuple[int, Row] | None:
    """The first row with the most known column names, after their number."""
    if options.no_header or _by_position(options):
        return None
    scored = [(max(fitting_tables(row[1], titles, options).values(), default=0), row) for row in rows]
    best = max(scored, key=lambda pair: pair[0], default=None)
    return best if best and best[0] else None


def _by_position(options: ReadOptions) -> bool:
    return any(position.isdecimal() for position in options.columns.values())


def data_rows(rows: Sequence[Row]) -> list[Row]:
    return [(number, cells) for number, cells in rows if cells and not cells[0].startswith(COMMENTS)]


def find_layout(name: str, unit: str, rows: Sequence[Row], titles: Sequence[str], job: Job) -> Layout:
    options = job.options
    if found := header_row(rows, titles, options):
        number, header = found[1]
        above = [row for row in data_rows(rows) if row[0] < number]
        for line, cells in above:
            if len(cells) == len(header) and all(map(_SURELY_AN_ID.fullmatch, cells[:2])):
                raise InputError(
                    f"{name}, {unit} {line}: data above the header, which is on {unit} {number}. "
                    "Move the header to the top."
                )
        if above:
            job.notice(f"{name}: the header is on {unit} {number}; what is above it was not read.")
        return Layout(choose_table(f"{name}, {unit} {number}", header, titles, options), header, number)
    if not (rows := data_rows(rows)):
        raise InputError(f"{name} has no header and no rows. Export it again, or leave it out.")
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    number, first = next(row for row in rows if len(row[1]) >= width)
    place = f"{name}, {unit} {number}"
    others = [cells for line, cells in rows if line > number]
    if not (options.no_header or _is_data(first, others)):
        if _by_position(options):
            raise InputError(f"{place} may be a header. Give --column its names, or add --no-header.")
        choose_table(place, first, titles, options)  # says what the header lacks
    return _without_header(place, max(width, len(first)), titles, job)


def _is_data(first: Sequence[str], others: Sequence[Sequence[str]]) -> bool:
    """A column's name is not shaped like an id, and does not turn up again as a value."""
    later = {cell for cells in others if cells != first for cell in cells[:2]}
    return all(map(_SURELY_AN_ID.fullmatch, first[:2])) or any(cell in later for cell in first[:2] if cell)


def _without_header(place: str, width: int, titles: Sequence[str], job: Job) -> Layout:
    options = job.options
    named = named_table(titles, options)
    hinted = [table for table in hinted_tables(titles) if len(table.key) == 2]
    if not named and (len(hinted) > 1 or width == 1):
        raise InputError(
            f"{place}: there is no header, and the file's name does not say what it holds. "
            "Name the table with --table, or for a list of Twitter ids give --owner and --relation."
        )
    table = named or (hinted[0] if hinted else TABLES["follows"])
    if _by_position(options):
        return Layout(table, [str(position + 1) for position in range(width)], 0, has_header=False)
    if width != len(table.required):
        example = " ".join(f"--column {name}={at}" for at, name in enumerate(table.required, 1))
        raise InputError(
            f"{place}: there is no header, and {width} columns where {table.name} needs "
            f"{len(table.required)}. Add a header, or give their positions, as in {example}."
        )
    job.notice(f"{place}: no header, so read as {table.name}: {', '.join(table.required)}.")
    return Layout(table, table.required, 0, has_header=False)
