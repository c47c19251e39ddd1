"""Turns a sheet into typed rows, and hands each bad row to the job."""

from collections.abc import Iterator
from functools import cache, partial, reduce

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.errors import InputError
from graphrec.reading import Job
from graphrec.tables import TEXT, Rows

from ..lines import show
from .column import Column, matches, python_text
from .headers import id_columns, listed, match, missing_columns, plain
from .sheet import Cells, Chunk, Sheet
from .values import to_arrow


def checked_rows(sheet: Sheet, job: Job) -> Iterator[Rows]:
    """At least one `Rows`, so that a table without rows still counts as supplied."""
    checker = _Checker(sheet, job)
    supplied = checker.positions(tuple(sheet.header))
    if not set(sheet.table.required) <= set(supplied):
        raise missing_columns(sheet.name, sheet.table, sheet.header, job.options)
    empty = True
    for chunk in sheet.chunks(job.reject):
        if chunk.numbers:
            empty = False
            yield Rows(sheet.table.name, checker.check(chunk))
    if empty:
        yield Rows(sheet.table.name, sheet.table.schema.empty_table().select(list(supplied)))
    if checker.ignored:
        job.notice(
            f"{sheet.name}: columns that {sheet.table.name} does not have were not read: "
            f"{listed(list(checker.ignored))}. --column can point to one."
        )


class _Checker:
    def __init__(self, sheet: Sheet, job: Job) -> None:
        self.sheet, self.job = sheet, job
        self.ignored: dict[str, None] = {}
        self.positions = cache(self._positions)
        self._found: dict[tuple[str, str], bool] = {}

    def _positions(self, header: tuple[str, ...]) -> dict[str, int]:
        found = match(self.sheet.table, header, self.job.options.columns)
        for column, position in found.items():
            if [plain(name) for name in header].count(plain(header[position])) > 1:
                raise InputError(
                    f"{self.sheet.name}: two columns are called {show(header[position])}. Rename one."
                )
            if plain(self.job.unused_columns.get(column, "")) == plain(header[position]):
                del self.job.unused_columns[column]
        used = set(found.values())
        self.ignored |= dict.fromkeys(name for at, name in enumerate(header) if name and at not in used)
        return found

    def check(self, chunk: Chunk) -> pa.Table:
        sheet, table = self.sheet, self.sheet.table
        positions = self.positions(tuple(chunk.header))
        bad: dict[int, str] = {}
        typed = {}

        def place(row: int) -> str:
            return f"{sheet.name}, {sheet.unit} {chunk.numbers[row]}"

        for name in (name for name in table.columns if name in positions or name in table.required):
            cells = chunk.columns[positions[name]] if name in positions else pa.nulls(len(chunk.numbers))
            anywhere = partial(self._anywhere, name, cells)
            column = Column(name, self.job.options, sheet.typed_by_hand, place, anywhere, bad)
            values = typed[name] = to_arrow(cells, column, table.columns[name], name in id_columns(table))
            if name == "weight":
                column.refuse(pc.less(values, 0), values, "is negative")
        # Blank rows and repeated headers are looked for only now, among rows that have a fault.
        noise = self._repeated_headers(chunk, positions) if sheet.typed_by_hand else set()
        for name in (name for name in table.required if name != "text" and typed[name].null_count):
            for row in pc.indices_nonzero(pc.is_null(typed[name])).to_pylist():
                bad.setdefault(row, f"{name} is empty")
        for row in sorted(set(bad) - noise):
            cells = chunk.row(row)
            if any(str(cell).strip() for cell in cells.values() if cell is not None):
                self.job.reject(place(row), bad[row], cells)
        data = pa.table(typed)
        if dropped := noise | set(bad):
            data = data.filter(pa.array([row not in dropped for row in range(len(data))]))
        return data

    def _repeated_headers(self, chunk: Chunk, positions: dict[str, int]) -> set[int]:
        """Files joined with `cat` have their header again."""
        same = []
        for position in positions.values():
            cells = pc.utf8_ltrim(_text(chunk.columns[position]), "\ufeff ")
            same.append(pc.equal(cells, chunk.header[position]))
            if chunk.header[position].isdigit() or not pc.any(same[-1]).as_py():
                return set()
        return set(pc.indices_nonzero(reduce(pc.and_, same)).to_pylist())

    def _anywhere(self, name: str, at_hand: Cells, pattern: str) -> bool:
        if (name, pattern) not in self._found:
            self._found[name, pattern] = _any_match(at_hand, pattern) or any(
                _any_match(chunk.columns[position], pattern)
                for chunk in self.sheet.chunks(lambda place, cause, row: None)
                if (position := self.positions(tuple(chunk.header)).get(name)) is not None
            )
        return self._found[name, pattern]


def _text(cells: Cells) -> pa.Array:
    return pa.array(map(python_text, cells), TEXT) if isinstance(cells, list) else cells.cast(TEXT)


def _any_match(cells: Cells, pattern: str) -> bool:
    return bool(pc.any(matches(pc.utf8_trim_whitespace(_text(cells)), pattern)).as_py())
