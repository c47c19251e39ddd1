"""Turns sheets into typed rows, and hands each bad row to the job."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial, reduce

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.errors import InputError
from graphrec.reading import Job
from graphrec.tables import BOOKKEEPING, MAX_WEIGHT, TABLES, Batch, Removal, Rows
from graphrec.text.ids import PADDING

from .mapping import FOLLOWS, USERS, Reading, reading_of
from .mapping.asking import origins
from .mapping.names import id_columns, listed, plain
from .marks import BOTH_WAYS, LEFT_OUT, Marks, Masks, as_marked
from .parts import Part, exploded, parts_of
from .sense import Sense, refuse_size_line
from .sheet import Chunk, Sheet
from .values import to_arrow
from .values.column import Column, as_text, matches


def checked_sheets(sheets: Iterable[Sheet], job: Job) -> Iterator[Batch]:
    """Users come first, and posts next, so that the others can name accounts by handle."""
    readings = [reading_of(sheet, job.options) for sheet in sheets]
    readings.sort(
        key=lambda reading: ({"users": 0, "tweets": 1}.get(reading.table.name, 2), reading.by_handle)
    )
    sense, has_users = Sense(job), any(reading.table is USERS for reading in readings)
    for reading in readings:
        yield from _Checker(reading, job, sense, has_users).batches()
    yield from sense.finish()


class _Checker:
    def __init__(self, reading: Reading, job: Job, sense: Sense, has_users: bool) -> None:
        self.reading, self.sheet, self.table = reading, reading.sheet, reading.table
        self.job, self.sense = job, sense
        self.parts, self.anywhere, self._has_users = cache(self._parts), cache(self._anywhere), has_users
        says_so = any(plain(name).startswith("follow") for name in self.sheet.header)
        self.marks = Marks(self.table.name, reading.is_named or (says_so and self.table is FOLLOWS))
        self.ignored: dict[str, None] = {}
        self.read_after_all: set[str] = set()
        self.counts = dict.fromkeys(
            ("kept", "bad", "to oneself", LEFT_OUT, BOTH_WAYS, "suspended", "requests"), 0
        )
        self.ended: list[pa.Table] = []

    def batches(self) -> Iterator[Batch]:
        """At least one `Rows`, so that a table without rows still counts as supplied."""
        own, marked = self.parts(tuple(self.sheet.header))
        joined, name = self.sense.joined, self.sheet.name
        rows: Iterable[Rows] = (
            rows for chunk in self.sheet.chunks(self._reject) for rows in self._check(chunk)
        )
        if marked and len(self.table.identity) == 2:
            rows = list(rows)  # a tie that ended and was made again stands, whichever row comes first
            yield from (Removal(self.table.name, data) for data in self.ended)
        if self.marks.tell_of_requests(self.sheet.header):
            pair = list(TABLES["requests"].key)
            yield from (Removal("requests", data.rename_columns(pair)) for data in self.ended)
            yield Rows("requests", TABLES["requests"].schema.empty_table().select(pair))
        yield from rows
        if "id" in self.table.key:
            self.sense.removals += (Removal(self.table.name, data) for data in self.ended)
        if not self.counts["kept"]:
            if self.counts["bad"] and not self.counts[LEFT_OUT]:
                raise InputError(
                    f"{name}: every row is bad as {self.table.name}. Check --table and --column."
                )
            yield Rows(self.table.name, self.table.schema.empty_table().select(list(own[0].columns)))
        elif self.counts["to oneself"] == self.counts["kept"] > 1 and self.table.name not in BOOKKEEPING:
            raise InputError(f"{name}: every row has one account on both sides. Point to two with --column.")
        if self.table is FOLLOWS and not self.job.options.no_header:
            refuse_size_line(self.sheet, self.counts["kept"])
        for count, text in [
            (self.counts[LEFT_OUT], "left out, as not public, deleted or not in force"),
            (self.counts[BOTH_WAYS], "undirected, so read as a follow each way"),
            (self.counts["requests"], "pending, so stored as requests"),
            (self.counts["suspended"], "deleted or shut, so stored as suspended"),
        ]:
            if count:
                self.job.notice(f"{name}: {text}: {count:,}.")
        if self.sense.joined > joined:
            self.job.notice(f"{name}: accounts named by handle were matched to their ids.")
        if ignored := [column for column in self.ignored if column not in self.read_after_all]:
            self.job.notice(
                f"{name}: columns that {self.table.name} does not have were not read: "
                f"{listed(ignored)}. --column can point to one."
            )

    def _parts(self, header: tuple[str, ...]) -> tuple[list[Part], list[int]]:
        """Under --sync, the authors of some posts would pass for all users."""
        parts = parts_of(self.reading, header, not self.job.syncs, not self._has_users)
        own = parts[0].columns
        for column, position in own.items():
            if plain(self.job.unused_columns.get(column, "")) == plain(header[position]):
                del self.job.unused_columns[column]
        taken = {position for column, position in own.items() if column != "kind"}
        marked = [] if self.reading.is_export else self.marks.columns(header, taken)
        used = {*marked, *(position for part in parts for position in part.columns.values())}
        used -= {at for at in marked if plain(header[at]) in ("weight", "rating", "label", "status", "state")}
        self.ignored |= dict.fromkeys(name for at, name in enumerate(header) if name and at not in used)
        return parts, marked

    def _reject(self, place: str, cause: str, row: object) -> None:
        self.counts["bad"] += 1
        self.job.reject(place, cause, row)

    def _check(self, chunk: Chunk) -> Iterator[Rows]:
        (own, *others), marked = self.parts(tuple(chunk.header))
        chunk = self.reading.layout.tidied(self._without_repeated_headers(chunk, own))
        chunk, data, bad = self._typed(own, chunk)
        masks: Masks = {}
        for at in marked:
            for result, mask in self.marks.rows(
                chunk, at, self._column(chunk.header[at], chunk, at, bad)
            ).items():
                self.read_after_all.add(chunk.header[at])
                masks[result] = pc.or_(masks.get(result, False), mask)
        if self.sheet.typed_by_hand and (row := _total_row(data[self.table.key[0]], chunk)) is not None:
            bad[row] = "this looks like a spreadsheet's row of totals"
        closed = masks.pop(LEFT_OUT, None)
        if closed is not None:
            self.counts[LEFT_OUT] += pc.sum(closed).as_py()
            self.ended.append(data.filter(closed).select(self.table.key).drop_null())
        good = self._good_rows(chunk, bad, closed)
        if good is not None:
            data, masks = data.filter(good), {result: mask.filter(good) for result, mask in masks.items()}
        if "requests" in masks:  # a follow that is pending again has ended
            self.ended.append(data.filter(masks["requests"]).select(self.table.key))
        self.counts["kept"] += len(data)
        if len(data):
            self.sense.check(self.reading, data)
            if len(self.table.people) == 2 and self.counts["to oneself"] == self.counts["kept"] - len(data):
                self.counts["to oneself"] += pc.sum(pc.equal(*data.select(self.table.people).columns)).as_py()
            if self.table is FOLLOWS and self.sheet.undirected:
                masks[BOTH_WAYS] = pa.repeat(True, len(data))
            for result in masks.keys() & self.counts.keys():
                self.counts[result] += pc.sum(masks[result]).as_py()
            for rows in as_marked(self.table, data, masks):
                origin = origins(list(chunk.header), own.columns, not self.sheet.has_header)
                self.job.describe(self.sheet.name, rows, origin)
                yield rows
        for part in others:  # a protected author is stored as such, though their posts are not
            kept = self._good_rows(chunk, dict.fromkeys(bad, ""), None if part.table is USERS else closed)
            yield from self._other(
                part, own, chunk if kept is None else chunk.take(pc.indices_nonzero(kept).to_pylist())
            )

    def _good_rows(self, chunk: Chunk, bad: dict[int, str], closed: pa.Array | None) -> pa.Array | None:
        """A mask, unless all are good. Rejects those with a cause, but no private row: rejects are saved."""
        if not bad:
            return None if closed is None else pc.invert(closed)
        shut = [False] * len(chunk.numbers) if closed is None else closed.to_pylist()
        for row in sorted(bad):
            if bad[row] and not shut[row] and not (self.sheet.typed_by_hand and chunk.is_blank(row)):
                self._reject(self._place(chunk, row), bad[row], chunk.row(row))
        return pa.array([not is_shut and row not in bad for row, is_shut in enumerate(shut)])

    def _other(self, part: Part, own: Part, chunk: Chunk) -> Iterator[Rows]:
        if part.table is FOLLOWS:  # a user may have no list
            lists = (as_text(chunk.columns[at]) for at in part.columns.values())
            chunk = chunk.take(
                pc.indices_nonzero(reduce(pc.and_, (matches(c, r"\S") for c in lists))).to_pylist()
            )
        chunk, data, bad = self._typed(part, chunk)
        if part.is_extra:
            good = reduce(
                pc.and_,
                (pc.is_valid(data[name]) for name in (*part.table.required, *{"count"} & {*part.columns})),
            )
        else:
            good = self._good_rows(chunk, bad, None)
        data = data if good is None else data.filter(good)
        if "private" in data.column_names:  # an old post does not show that its author is public now
            closed = pc.if_else(data["private"], True, pa.scalar(None, pa.bool_()))
            data = data.drop_columns("private").append_column("private", closed)
        if part.kind and len(data):
            posts = as_text(chunk.columns[own.columns["id"]]).filter(good.combine_chunks())
            self.sense.keep_replies(data.append_column("kind", pa.repeat(part.kind, len(data))), posts)
        elif len(data):
            yield Rows(part.table.name, data)

    def _typed(self, part: Part, chunk: Chunk) -> tuple[Chunk, pa.Table, dict[int, str]]:
        table, exact, typed = part.table, self.reading.is_export, {}
        bad: dict[int, str] = {}
        for name in table.required if len(table.required) == 2 and not part.is_extra else ():
            if set(table.required) <= set(part.columns) and not exact:
                (other,) = set(table.required) - {name}
                chunk = exploded(chunk, part.columns[name], part.columns[other])
        for name in (name for name in table.columns if name in part.columns or name in table.required):
            at = part.columns.get(name)
            column = self._column(name, chunk, at, bad, part.is_extra)
            cells = pa.nulls(len(chunk.numbers)) if at is None else chunk.columns[at]
            typed[name] = to_arrow(cells, column, table.columns[name], name in id_columns(table))
            is_own_id = part.table is self.table is USERS and not self.reading.by_handle
            if name in table.people and at is not None and not (exact or is_own_id):
                typed[name] = self.sense.as_ids(typed[name], table.name, chunk.header[at], column)
            if name == "weight":
                outside = pc.or_(pc.less(typed[name], 0), pc.greater(typed[name], MAX_WEIGHT))
                column.refuse(outside, typed[name], f"is not from 0 to {MAX_WEIGHT:g}")
        if len(table.people) == 2 and not exact:
            typed |= self.sense.without_at({side: typed[side] for side in table.people if side in typed})
        for name in (name for name in table.required if name != "text" and typed[name].null_count):
            for row in pc.indices_nonzero(pc.is_null(typed[name])).to_pylist():
                bad.setdefault(row, f"{name} is empty")
        return chunk, pa.table(typed), bad

    def _place(self, chunk: Chunk, row: int) -> str:
        return f"{self.sheet.name}, {self.sheet.unit} {chunk.numbers[row]}"

    def _column(
        self, name: str, chunk: Chunk, at: int | None, bad: dict[int, str], lenient: bool = False
    ) -> Column:
        def anywhere(pattern: str) -> bool:
            return at is not None and self.anywhere(chunk.header[at], pattern)

        options = replace(self.job.options, skip_bad=True) if lenient else self.job.options
        place = partial(self._place, chunk)
        return Column(name, options, self.sheet.typed_by_hand, place, anywhere, bad, self.reading.is_export)

    def _anywhere(self, name: str, pattern: str) -> bool:
        chunks = map(self.reading.layout.tidied, self.sheet.chunks(lambda place, cause, row: None))
        columns = (chunk.columns[chunk.header.index(name)] for chunk in chunks if name in chunk.header)
        return any(
            pc.any(matches(pc.utf8_trim_whitespace(as_text(cells)), pattern)).as_py() for cells in columns
        )

    def _without_repeated_headers(self, chunk: Chunk, own: Part) -> Chunk:
        """Files joined with `cat` have their header again."""
        if not (self.sheet.typed_by_hand and self.sheet.has_header):
            return chunk
        same = []
        for at in own.columns.values():
            cells = pc.utf8_trim(as_text(chunk.columns[at]), PADDING + '"')
            same.append(pc.fill_null(pc.equal(cells, chunk.header[at]), False))
            if not pc.any(same[-1]).as_py():
                return chunk
        return chunk.take(pc.indices_nonzero(pc.invert(reduce(pc.and_, same))).to_pylist())


def _total_row(ids: pa.Array, chunk: Chunk) -> int | None:
    """The last row, if its id is a word for a sum that no other row has."""
    known = ids.drop_null()
    last = known[-1] if len(known) and len(chunk.header) > 1 else None
    if last is None or last.as_py().rstrip(":").lower() not in ("total", "totals", "grand total", "sum"):
        return None
    rows = pc.indices_nonzero(pc.equal(ids, last)).to_pylist()
    return int(rows[0]) if len(rows) == 1 and not last.as_py().islower() else None
