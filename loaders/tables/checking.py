"""Turns a sheet into typed rows, and hands each bad row to the job."""

from collections.abc import Iterator
from functools import cache, partial, reduce

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.errors import InputError
from graphrec.reading import Job
from graphrec.tables import MAX_WEIGHT, TEXT, Batch, Removal, Rows, as_arrow

from ..lines import show
from .audience import audience_columns, not_public
from .column import Column, matches, python_text
from .headers import id_columns, listed, match, missing_columns, plain
from .sheet import Cells, Chunk, Sheet
from .values import to_arrow


def checked_rows(sheet: Sheet, job: Job) -> Iterator[Batch]:
    """At least one `Rows`, so that a table without rows still counts as supplied."""
    checker = _Checker(sheet, job)
    supplied = checker.positions(tuple(sheet.header))
    if not set(sheet.table.required) <= set(supplied):
        raise missing_columns(sheet.name, sheet.table, sheet.header, job.options)
    empty = True
    for chunk in sheet.chunks(job.reject):
        chunk = checker.without_repeated_headers(chunk) if sheet.typed_by_hand else chunk
        if chunk.numbers:
            empty = False
            yield Rows(sheet.table.name, checker.check(chunk))
    if empty:
        yield Rows(sheet.table.name, sheet.table.schema.empty_table().select(list(supplied)))
    if checker.not_public:
        yield Removal(sheet.table.name, as_arrow(sheet.table.name, id=[*sorted(checker.not_public)]))
        job.notice(f"{sheet.name}: left out, as not public: {len(checker.not_public):,}.")
    if checker.ignored:
        job.notice(
            f"{sheet.name}: columns that {sheet.table.name} does not have were not read: "
            f"{listed(list(checker.ignored))}. --column can point to one."
        )


class _Checker:
    def __init__(self, sheet: Sheet, job: Job) -> None:
        self.sheet, self.job = sheet, job
        self.ignored: dict[str, None] = {}
        self.not_public: set[str] = set()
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
        used = {*found.values(), *audience_columns(self.sheet.table, header)}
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
                outside = pc.or_(pc.less(values, 0), pc.greater(values, MAX_WEIGHT))
                column.refuse(outside, values, f"is not from 0 to {MAX_WEIGHT:g}")
        for name in (name for name in table.required if name != "text" and typed[name].null_count):
            for row in pc.indices_nonzero(pc.is_null(typed[name])).to_pylist():
                bad.setdefault(row, f"{name} is empty")
        if sheet.typed_by_hand and (row := _total_row(typed[table.key[0]], chunk)) is not None:
            bad[row] = "this looks like a spreadsheet's row of totals"
        closed = set()
        for at in audience_columns(table, chunk.header):
            column = Column(chunk.header[at], self.job.options, sheet.typed_by_hand, place, bool, bad)
            closed.update(not_public(chunk.columns[at], column))
        self.not_public.update(filter(None, (typed["id"][row].as_py() for row in closed)))
        for row in sorted(bad.keys() - closed):  # a private row must not reach the rejects either
            if not (sheet.typed_by_hand and chunk.is_blank(row)):
                self.job.reject(place(row), bad[row], chunk.row(row))
        data, dropped = pa.table(typed), closed.union(bad)
        return data.filter(pa.array([row not in dropped for row in range(len(data))])) if dropped else data

    def without_repeated_headers(self, chunk: Chunk) -> Chunk:
        """Files joined with `cat` have their header again."""
        same = []
        for position in self.positions(tuple(chunk.header)).values():
            cells = pc.utf8_trim(_text(chunk.columns[position]), '\ufeff "')
            same.append(pc.fill_null(pc.equal(cells, chunk.header[position]), False))
            if chunk.header[position].isdigit() or not pc.any(same[-1]).as_py():
                return chunk
        return chunk.take(pc.indices_nonzero(pc.invert(reduce(pc.and_, same))).to_pylist())

    def _anywhere(self, name: str, at_hand: Cells, pattern: str) -> bool:
        if (name, pattern) not in self._found:
            self._found[name, pattern] = _any_match(at_hand, pattern) or any(
                _any_match(chunk.columns[position], pattern)
                for chunk in self.sheet.chunks(lambda place, cause, row: None)
                if (position := self.positions(tuple(chunk.header)).get(name)) is not None
            )
        return self._found[name, pattern]


def _total_row(ids: pa.Array, chunk: Chunk) -> int | None:
    """The last row, if its id is a word for a sum that no other row has."""
    known = ids.drop_null()
    last = known[-1] if len(known) and len(chunk.header) > 1 else None
    if last is None or last.as_py().rstrip(":").lower() not in ("total", "totals", "grand total", "sum"):
        return None
    rows = pc.indices_nonzero(pc.equal(ids, last)).to_pylist()
    return int(rows[0]) if len(rows) == 1 and not last.as_py().islower() else None


def _text(cells: Cells) -> pa.Array:
    return pa.array(map(python_text, cells), TEXT) if isinstance(cells, list) else cells.cast(TEXT)


def _any_match(cells: Cells, pattern: str) -> bool:
    return bool(pc.any(matches(pc.utf8_trim_whitespace(_text(cells)), pattern)).as_py())
