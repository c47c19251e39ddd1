"""Converts raw tables into typed rows, and hands each bad row to the job."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial, reduce

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.errors import InputError
from graphrec.reading import Job
from graphrec.tables import BOOKKEEPING, MAX_WEIGHT, TABLES, Batch, Removal, Rows
from graphrec.text.ids import PADDING

from .cross_file_checks import CrossFileChecks, refuse_size_line
from .mapping import FOLLOWS, USERS, TableMapping, mapping_of
from .mapping.names import id_columns, name_key, show_names
from .mapping.proposals import describe_columns
from .projections import Projection, explode_lists, projections_of
from .raw_table import Chunk, RawTable, ignore_bad_row
from .status_columns import BOTH_WAYS, LEFT_OUT, Masks, StatusColumns, apply_statuses
from .values import to_arrow
from .values.column import ColumnContext, as_text, matches

_NOT_ALWAYS_STATUS = ("weight", "rating", "label", "status", "state")
"""Such a column is reported as unread, unless it gives some row a status."""


def convert_tables(raw_tables: Iterable[RawTable], job: Job) -> Iterator[Batch]:
    """Users come first, and posts next, so that the others can name accounts by handle."""
    mappings = [mapping_of(raw, job.options) for raw in raw_tables]
    mappings.sort(
        key=lambda mapping: ({"users": 0, "tweets": 1}.get(mapping.table.name, 2), mapping.by_handle)
    )
    checks, has_users = CrossFileChecks(job), any(mapping.table is USERS for mapping in mappings)
    for mapping in mappings:
        yield from _Converter(mapping, job, checks, has_users).batches()
    yield from checks.finish()


class _Converter:
    def __init__(self, mapping: TableMapping, job: Job, checks: CrossFileChecks, has_users: bool) -> None:
        self.mapping, self.raw, self.table = mapping, mapping.raw, mapping.table
        self.job, self.checks, self._has_users = job, checks, has_users
        self.projections, self.any_cell_matches = cache(self._projections), cache(self._any_cell_matches)
        has_follow_column = any(name_key(name).startswith("follow") for name in self.raw.header)
        is_sure = mapping.is_named or (has_follow_column and self.table is FOLLOWS)
        self.statuses = StatusColumns(self.table.name, is_sure)
        self.ignored: dict[str, None] = {}
        self.used_as_status: set[str] = set()
        self.counts: Counter[str] = Counter()
        """How many rows were `kept`, `bad` or `self-ties`, and how many had each status."""
        self.ended_keys: list[pa.Table] = []
        """The keys of rows that are left out or pending, to remove if they are stored."""

    def batches(self) -> Iterator[Batch]:
        """Yields at least one `Rows`, so that a table without rows still counts as supplied."""
        own, status_at = self.projections(tuple(self.raw.header))
        resolved_handles, name = self.checks.resolved_handles, self.raw.name
        rows: Iterable[Rows] = (
            rows for chunk in self.raw.chunks(self._reject) for rows in self._convert(chunk)
        )
        if status_at and len(self.table.identity) == 2:
            rows = list(rows)  # removals go first, so a tie that ended and was made again survives
            yield from (Removal(self.table.name, data) for data in self.ended_keys)
        if self.statuses.shows_pending(self.raw.header):
            pair = list(TABLES["requests"].key)
            yield from (Removal("requests", data.rename_columns(pair)) for data in self.ended_keys)
            yield Rows("requests", TABLES["requests"].schema.empty_table().select(pair))
        yield from rows
        if "id" in self.table.key:
            self.checks.removals += (Removal(self.table.name, data) for data in self.ended_keys)
        if not self.counts["kept"]:
            if self.counts["bad"] and not self.counts[LEFT_OUT]:
                raise InputError(
                    f"{name}: every row is bad as {self.table.name}. Check --table and --column."
                )
            yield Rows(self.table.name, self.table.schema.empty_table().select(list(own[0].columns)))
        elif self.counts["self-ties"] == self.counts["kept"] > 1 and self.table.name not in BOOKKEEPING:
            raise InputError(f"{name}: every row has one account on both sides. Point to two with --column.")
        if self.table is FOLLOWS and not self.job.options.no_header:
            refuse_size_line(self.raw, self.counts["kept"])
        self._report(self.checks.resolved_handles > resolved_handles)

    def _report(self, has_resolved_handles: bool) -> None:
        name = self.raw.name
        for count, text in [
            (self.counts[LEFT_OUT], "left out, as not public, deleted or not in force"),
            (self.counts[BOTH_WAYS], "undirected, so read as a follow each way"),
            (self.counts["requests"], "pending, so stored as requests"),
            (self.counts["suspended"], "deleted or shut, so stored as suspended"),
        ]:
            if count:
                self.job.notice(f"{name}: {text}: {count:,}.")
        if has_resolved_handles:
            self.job.notice(f"{name}: accounts named by handle were matched to their ids.")
        if ignored := [column for column in self.ignored if column not in self.used_as_status]:
            self.job.notice(
                f"{name}: columns that {self.table.name} does not have were not read: "
                f"{show_names(ignored)}. --column can point to one."
            )

    def _projections(self, header: tuple[str, ...]) -> tuple[list[Projection], list[int]]:
        """The projections for a header, and the positions of its status columns."""
        # Under --sync, the authors of some posts would be taken for the whole table of users.
        projections = projections_of(
            self.mapping, header, with_optional=not self.job.is_sync, with_authors=not self._has_users
        )
        own = projections[0].columns
        for column, position in own.items():
            if name_key(self.job.unused_columns.get(column, "")) == name_key(header[position]):
                del self.job.unused_columns[column]
        taken = {position for column, position in own.items() if column != "kind"}
        status_at = [] if self.mapping.is_export else self.statuses.positions(header, taken)
        used = {at for projection in projections for at in projection.columns.values()} | set(status_at)
        used -= {at for at in status_at if name_key(header[at]) in _NOT_ALWAYS_STATUS}
        self.ignored |= dict.fromkeys(name for at, name in enumerate(header) if name and at not in used)
        return projections, status_at

    def _reject(self, place: str, cause: str, row: object) -> None:
        self.counts["bad"] += 1
        self.job.reject(place, cause, row)

    def _convert(self, chunk: Chunk) -> Iterator[Rows]:
        (own, *others), status_at = self.projections(tuple(chunk.header))
        chunk = self.mapping.layout.apply(self._without_repeated_headers(chunk, own))
        chunk, data, bad = self._typed(own, chunk)
        masks = self._status_masks(chunk, status_at, bad)
        if self.raw.hand_editable and (row := _total_row(data[self.table.key[0]], chunk)) is not None:
            bad[row] = "this looks like a spreadsheet's row of totals"
        left_out = masks.pop(LEFT_OUT, None)
        if left_out is not None:
            self.counts[LEFT_OUT] += pc.sum(left_out).as_py()
            self.ended_keys.append(data.filter(left_out).select(self.table.key).drop_null())
        good = self._good_rows(chunk, bad, left_out)
        if good is not None:
            data, masks = data.filter(good), {status: mask.filter(good) for status, mask in masks.items()}
        if "requests" in masks:  # a follow that is pending again has ended
            self.ended_keys.append(data.filter(masks["requests"]).select(self.table.key))
        self.counts["kept"] += len(data)
        if len(data):
            self.checks.check(self.mapping, data)
            if len(self.table.people) == 2 and self.counts["self-ties"] == self.counts["kept"] - len(data):
                self.counts["self-ties"] += pc.sum(pc.equal(*data.select(self.table.people).columns)).as_py()
            if self.table is FOLLOWS and self.raw.undirected:
                masks[BOTH_WAYS] = pa.repeat(True, len(data))
            self.counts.update({status: pc.sum(mask).as_py() for status, mask in masks.items()})
            for rows in apply_statuses(self.table, data, masks):
                origin = describe_columns(list(chunk.header), own.columns, not self.raw.has_header)
                self.job.describe(self.raw.name, rows, origin)
                yield rows
        for projection in others:  # a protected author is stored as such, though their posts are not
            dropped = None if projection.table is USERS else left_out
            kept = self._good_rows(chunk, dict.fromkeys(bad, ""), dropped)  # already rejected, so no causes
            yield from self._further_rows(projection, own, chunk if kept is None else chunk.filter(kept))

    def _status_masks(self, chunk: Chunk, positions: list[int], bad: dict[int, str]) -> Masks:
        masks: Masks = {}
        for at in positions:
            column = self._column(chunk.header[at], chunk, at, bad)
            for status, mask in self.statuses.masks(chunk, at, column).items():
                self.used_as_status.add(chunk.header[at])
                masks[status] = pc.or_(masks.get(status, False), mask)
        return masks

    def _good_rows(self, chunk: Chunk, bad: dict[int, str], left_out: pa.Array | None) -> pa.Array | None:
        """A mask of the rows to keep, or None for all. Rejects each bad row that has a cause.

        A row that is left out is never rejected: it may be private, and rejects are saved to a file.
        """
        if not bad:
            return None if left_out is None else pc.invert(left_out)
        is_left_out = [False] * len(chunk.numbers) if left_out is None else left_out.to_pylist()
        for row in sorted(bad):
            if bad[row] and not is_left_out[row] and not (self.raw.hand_editable and chunk.is_blank(row)):
                self._reject(self._place(chunk, row), bad[row], chunk.row(row))
        return pa.array([not skipped and row not in bad for row, skipped in enumerate(is_left_out)])

    def _further_rows(self, projection: Projection, own: Projection, chunk: Chunk) -> Iterator[Rows]:
        """The rows of a projection other than the table's `own`."""
        if projection.table is FOLLOWS:  # a user may have no list
            lists = (as_text(chunk.columns[at]) for at in projection.columns.values())
            chunk = chunk.filter(reduce(pc.and_, (matches(cells, r"\S") for cells in lists)))
        chunk, data, bad = self._typed(projection, chunk)
        if projection.is_optional:
            needed = {*projection.table.required} | (projection.columns.keys() & {"count"})
            good = reduce(pc.and_, (pc.is_valid(data[name]) for name in needed))
        else:
            good = self._good_rows(chunk, bad, None)
        data = data if good is None else data.filter(good)
        if "private" in data.column_names:  # an old post does not show that its author is public now
            private = pc.if_else(data["private"], True, pa.scalar(None, pa.bool_()))
            data = data.drop_columns("private").append_column("private", private)
        if projection.kind and len(data):
            posts = as_text(chunk.columns[own.columns["id"]]).filter(good.combine_chunks())
            self.checks.add_interactions(
                data.append_column("kind", pa.repeat(projection.kind, len(data))), posts
            )
        elif len(data):
            yield Rows(projection.table.name, data)

    def _typed(self, projection: Projection, chunk: Chunk) -> tuple[Chunk, pa.Table, dict[int, str]]:
        """The chunk with its lists exploded, its typed columns, and the cause for each bad row."""
        table, exact, typed = projection.table, self.mapping.is_export, {}
        bad: dict[int, str] = {}
        sides = [projection.columns[name] for name in table.required if name in projection.columns]
        if len(sides) == len(table.required) == 2 and not (projection.is_optional or exact):
            chunk = explode_lists(chunk, sides[0], sides[1])
            chunk = explode_lists(chunk, sides[1], sides[0])
        for name in (name for name in table.columns if name in projection.columns or name in table.required):
            at = projection.columns.get(name)
            column = self._column(name, chunk, at, bad, projection.is_optional)
            cells = pa.nulls(len(chunk.numbers)) if at is None else chunk.columns[at]
            typed[name] = to_arrow(cells, column, table.columns[name], name in id_columns(table))
            is_own_id = projection.table is self.table is USERS and not self.mapping.by_handle
            if name in table.people and at is not None and not (exact or is_own_id):
                typed[name] = self.checks.resolve_handles(typed[name], table.name, chunk.header[at], column)
            if name == "weight":
                outside = pc.or_(pc.less(typed[name], 0), pc.greater(typed[name], MAX_WEIGHT))
                column.refuse(outside, typed[name], f"is not from 0 to {MAX_WEIGHT:g}")
        if len(table.people) == 2 and not exact:
            typed |= self.checks.strip_at_signs({side: typed[side] for side in table.people if side in typed})
        for name in (name for name in table.required if name != "text" and typed[name].null_count):
            for row in pc.indices_nonzero(pc.is_null(typed[name])).to_pylist():
                bad.setdefault(row, f"{name} is empty")
        return chunk, pa.table(typed), bad

    def _place(self, chunk: Chunk, row: int) -> str:
        return f"{self.raw.name}, {self.raw.unit} {chunk.numbers[row]}"

    def _column(
        self, name: str, chunk: Chunk, at: int | None, bad: dict[int, str], lenient: bool = False
    ) -> ColumnContext:
        def any_cell_matches(pattern: str) -> bool:
            return at is not None and self.any_cell_matches(chunk.header[at], pattern)

        options = replace(self.job.options, skip_bad=True) if lenient else self.job.options
        place = partial(self._place, chunk)
        return ColumnContext(
            name, options, self.raw.hand_editable, place, any_cell_matches, bad, self.mapping.is_export
        )

    def _any_cell_matches(self, name: str, pattern: str) -> bool:
        chunks = map(self.mapping.layout.apply, self.raw.chunks(ignore_bad_row))
        columns = (chunk.columns[chunk.header.index(name)] for chunk in chunks if name in chunk.header)
        return any(
            pc.any(matches(pc.utf8_trim_whitespace(as_text(cells)), pattern)).as_py() for cells in columns
        )

    def _without_repeated_headers(self, chunk: Chunk, own: Projection) -> Chunk:
        """Files joined with `cat` have their header again."""
        if not (self.raw.hand_editable and self.raw.has_header):
            return chunk
        same = []
        for at in own.columns.values():
            cells = pc.utf8_trim(as_text(chunk.columns[at]), PADDING + '"')
            same.append(pc.fill_null(pc.equal(cells, chunk.header[at]), False))
            if not pc.any(same[-1]).as_py():
                return chunk
        return chunk.filter(pc.invert(reduce(pc.and_, same)))


def _total_row(ids: pa.Array, chunk: Chunk) -> int | None:
    """The position of a closing row of totals: its id is a word such as `Total`, which no other row has."""
    known = ids.drop_null()
    last = known[-1] if len(known) and len(chunk.header) > 1 else None
    if last is None or last.as_py().rstrip(":").lower() not in ("total", "totals", "grand total", "sum"):
        return None
    rows = pc.indices_nonzero(pc.equal(ids, last)).to_pylist()
    return int(rows[0]) if len(rows) == 1 and not last.as_py().islower() else None
