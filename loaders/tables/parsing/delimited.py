"""CSV and its relatives. Arrow parses regular blocks; the slower csv module, which names lines, the rest."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from graphrec.errors import InputError
from graphrec.reading import Job, ReadOptions, Source
from graphrec.reading.sources import HEAD_SIZE
from graphrec.text.ids import PADDING

from ...decoding import MAX_LINE_LENGTH, blocks, head_text, show
from ..mapping.names import name_key
from ..raw_table import SAMPLE_ROWS, Chunk, OnBadRow, RawTable
from .header import COMMENTS, NumberedRow, TableStart, data_rows, find_table_start, known_header, trim_row

SEPARATORS = ",\t;| "

Blocks = Iterator[tuple[int, str]]

_MAY_START_WITH_HASH = ("tag", "tags", "hashtag", "text", "bio", "name", "description", "listname")
_EXCEL_HINT = re.compile(r'"?sep=."?')
_UNDIRECTED = re.compile(
    r"(?i)(?<![a-z])(?<!not )(undirected|ungraph|symmetric|directed\W+(false|no))(?![a-z])|^% ?sym\b"
)
_KONECT = re.compile(r"% ?(sym|asym|bip)\b")
_KONECT_COLUMNS = ("source", "target", "weight", "timestamp")


def read_delimited(source: Source, titles: Sequence[str], job: Job) -> RawTable:
    next(blocks(source, job.options), None)  # so that a binary file fails as such, not for its columns
    text = head_text(source, job.options)
    separator, rows = _first_rows(text, job.options)
    may_be_cut = len(source.head) > HEAD_SIZE * 0.9 and len(rows) > 2
    start = find_table_start(source.name, "line", rows[:-1] if may_be_cut else rows, job)
    if (konect := _KONECT.match(text)) and not job.options.columns:
        if konect[1] == "bip":
            raise InputError(
                f"{source.name} is a bipartite KONECT graph, so its two columns are not both users."
            )
        if len(start.header) <= len(_KONECT_COLUMNS):
            start = TableStart(_KONECT_COLUMNS[: len(start.header)], start.skip, start.sample)
    chunks = partial(_chunks, source, job.options, separator, start)
    both = says_undirected(text, titles, start.skip)
    return start.raw_table(source.name, chunks, unit="line", titles=titles, undirected=both)


def says_undirected(text: str, titles: Sequence[str], header_line: int = 0) -> bool:
    """Whether the file's name, its title rows or its opening comments call the graph undirected."""
    above = re.match(rf"(?:.*\n){{{max(header_line - 1, 0)}}}(?:\s*[#%].*)*", text)
    return any(map(_UNDIRECTED.search, [above[0] if above else "", *titles]))


def _first_rows(text: str, options: ReadOptions) -> tuple[str, list[NumberedRow]]:
    """The separator that gives the best header, or else splits the most lines; and its rows."""

    def score(split: tuple[str, list[NumberedRow]]) -> tuple[int, int]:
        separator, rows = split
        widths = [len(cells) for _, cells in data_rows(rows)]
        known, (_, header) = known_header(rows, options) or (0, (0, ()))
        if separator == " ":  # titles and names have spaces too
            known *= not widths or widths[-1] == len(header)
            return (
                (known, -1) if known == len(header) > 1 else (0, 2 * sum(1 < width < 5 for width in widths))
            )
        multi_cell = 0 if len(header) == 1 else sum(width > 1 for width in widths)
        # The comma loses a tie: in 1;2;0,5 it is a decimal mark.
        return known, 2 * multi_cell + (multi_cell > 0 and separator != ",")

    return max(((mark, list(islice(_split(text, mark), SAMPLE_ROWS))) for mark in SEPARATORS), key=score)


def _split(text: str, separator: str) -> Iterator[NumberedRow]:
    if separator == " ":
        text = re.sub(r"(?m)^ *([#%]) +", r"\1", text.replace("\t", " "))
    lines = io.StringIO(text).readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for cells in map(trim_row, reader):
        if cells and not _EXCEL_HINT.fullmatch(lines[reader.line_num - 1].strip()):
            yield reader.line_num, cells


def _chunks(
    source: Source, options: ReadOptions, separator: str, start: TableStart, bad: OnBadRow
) -> Iterator[Chunk]:
    text = blocks(source, options)
    if separator == " ":
        text = ((first, block.replace("\t", " ")) for first, block in text)
    for first, block in text:
        if (above := start.skip + 1 - first) > 0:
            first, block = first + above, "".join(block.split("\n", above)[above:])
        if block.strip(PADDING):
            rows = _rows(source.name, block, first, separator, text)
            yield _parse_with_arrow(block.encode(), first, separator, start.header) or _parse_row_by_row(
                source.name, rows, separator, start, bad
            )


def _parse_with_arrow(data: bytes, first: int, separator: str, header: Sequence[str]) -> Chunk | None:
    """None unless every line is one full row, with nothing that two parsers could read differently."""
    if any(data.startswith(mark) or b"\n" + mark in data for mark in (b"#", b"%") if mark in data):
        return None
    if separator == " " and (b" \n" in data or b"\n " in data or data.startswith(b" ")):
        return None
    if b'"' in data:
        mark = re.escape(separator)
        cell = rf'(?:"(?:[^"\n]|"")*"|[^"\n{mark}]*)'
        if not pc.match_substring_regex(pa.scalar(data), rf"\A{cell}(?:[\n{mark}]{cell})*\z").as_py():
            return None
    names = [str(position) for position in range(len(header))]
    with suppress(pa.ArrowInvalid):
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, block_size=len(data) + 1, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
        return Chunk(
            header, [column.combine_chunks() for column in table.columns], range(first, first + len(table))
        )
    return None


def _parse_row_by_row(
    name: str, numbered: Iterator[NumberedRow], separator: str, start: TableStart, bad: OnBadRow
) -> Chunk:
    width, rows, numbers = len(start.header), [], []
    for number, cells in numbered:
        if len(cells) != width or cells[0].startswith(COMMENTS):
            if not "".join(cells).strip(PADDING) or _is_comment(cells, start):
                continue
            if len(cells) < width or trim_row(cells[width:]):
                cause = f"{len(cells)} cell{'s' * (len(cells) > 1)} where {width} are expected"
                hint = f"; text that holds {separator!r} needs quotes" if len(cells) > width else ""
                bad(f"{name}, line {number}", cause + hint, cells)
                continue
            if cells[0].startswith(COMMENTS) and not start.skip:
                cause = (
                    f"{show(cells[0])} could start a row or a comment; add a header, or a space after the #"
                )
                bad(f"{name}, line {number}", cause, cells)
                continue
        rows.append(cells)
        numbers.append(number)
    return Chunk(
        start.header, [pa.array([cells[at] for cells in rows], pa.string()) for at in range(width)], numbers
    )


def _is_comment(cells: Sequence[str], start: TableStart) -> bool:
    """A full row that starts with # and a word is no comment: a tag, a post or a name may."""
    if not cells[0].startswith(COMMENTS) or (
        start.skip and name_key(start.header[0]) in _MAY_START_WITH_HASH
    ):
        return False
    if cells[0][1:2] in ("", " ", "#") or len(cells) == 1:
        return True
    is_edge_list = not start.skip or start.header[0].startswith(COMMENTS)
    return is_edge_list and (cells[0][0] == "%" or len(trim_row(cells)) != len(start.header))


def _rows(name: str, block: str, first: int, separator: str, following: Blocks) -> Iterator[NumberedRow]:
    def lines_and_more() -> Iterator[str]:
        yield from lines
        for _, more in following:  # only for a row that runs on past its block
            lines.extend(added := io.StringIO(more).readlines())
            yield from added

    lines = io.StringIO(block).readlines()
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    reader = csv.reader(lines_and_more(), delimiter=separator, skipinitialspace=True, strict=True)
    while (at := reader.line_num) < len(lines):
        try:
            yield first + at, next(reader)
        except csv.Error:
            cells = [cell.strip() for cell in lines[at].split(separator)]
            if reader.line_num > at + 1 or any(cell.count('"') % 2 for cell in cells):
                # No row after it can be trusted, so --skip-bad cannot go on either.
                raise InputError(
                    f"{name}, line {first + at}: a quote opens here and is not closed where a cell "
                    'ends. Close it, and write a quote inside quotes as "".'
                ) from None
            # Not CSV, but its quotes hide no separator: `"Hi" she said`, or `"a" , "b"`.
            yield first + at, [cell[1:-1] if cell[:1] == cell[-1:] == '"' else cell for cell in cells]
