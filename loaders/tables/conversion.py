"""Converts raw tables into typed rows, and hands each bad row to the job."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial, reduce

import pyarrow as pa
import pyarrow.compute as pc

from graphrec.attributes import NO, YES
from graphrec.errors import InputError
from graphrec.reading import Job
from graphrec.tables import BOOKKEEPING, MAX_WEIGHT, TABLES, TEXT, TEXTS, TIME, Batch, Removal, Rows
from graphrec.text.ids import PADDING, canonical, digest

from ..decoding import show
from .attribute_columns import AttributeColumns
from .cross_file_checks import CrossFileChecks, refuse_size_line
from .mapping import FOLLOWS, TWEETS, USERS, TableMapping, mapping_of
from .mapping.names import conditions_in, hinted_tables, id_columns, name_key, named_table, positions_named
from .projections import Projection, explode_lists, projections_of
from .raw_table import Chunk, ColumnCells, RawTable, ignore_bad_row
from .status_columns import BOTH_WAYS, LEFT_OUT, Masks, StatusColumns
from .values import NO_VALUE, to_arrow
from .values.column import ColumnContext, as_text, matches

_NOT_ALWAYS_STATUS = ("weight", "rating", "label", "status", "state", "mode")
"""Such a column is reported as unread, unless it gives some row a status."""
_NOTICES = {
    LEFT_OUT: "left out, as not public, deleted or not in force",
    BOTH_WAYS: "undirected, so read as a follow each way",
    "requests": "pending, so stored as requests",
    "suspended": "deleted or shut, so stored as suspended",
    "discoverable": "hidden, so stored as not discoverable",
}


def convert_tables(raw_tables: Iterable[RawTable], job: Job) -> Iterator[Batch]:
    """Users come first, and posts next, so that the others can name accounts by handle."""
    raws, told = list(raw_tables), TABLES.get(job.options.table or "")
    for raw in raws if len(raws) > 1 else ():
        hinted = hinted_tables(raw.titles)
        if told and hinted and told not in hinted and (told is FOLLOWS or named_table(raw.titles)):
            raise InputError(f"{raw.name} is not named like {told.name}. Load the --table file alone.")
    mappings = [mapping_of(raw, job.options) for raw in raws]
    mappings.sort(
        key=lambda mapping: ({"users": 0, "tweets": 1}.get(mapping.table.name, 2), mapping.by_handle)
    )
    checks, attributes = CrossFileChecks(job), AttributeColumns(mappings, job)
    for mapping in mappings:
        yield from _Converter(mapping, job, checks, attributes).batches()
    yield from checks.finish()


class _Converter:
    def __init__(
        self, mapping: TableMapping, job: Job, checks: CrossFileChecks, attributes: AttributeColumns
    ) -> None:
        self.mapping, self.raw, self.table = mapping, mapping.raw, mapping.table
        self.job, self.checks, self.attributes = job, checks, attributes
        self.attributes_at = cache(partial(attributes.positions, self.raw))
        self.projections, self.any_cell_matches = cache(self._projections), cache(self._any_cell_matches)
        self.statuses = StatusColumns(mapping)
        self.targets = {} if job.is_sync or self.table is not TWEETS else mapping.layout.interactions
        self.is_read: dict[str, bool] = {}
        self.counts: Counter[str] = Counter()
        """How many rows were `kept`, `bad` or `self-ties`, and how many had each status."""
        self.first_undated = ""
        self.ended_keys: list[pa.Table] = []
        """The keys of rows that are left out or pending, to remove if they are stored."""

    def batches(self) -> Iterator[Batch]:
        """Yields at least one `Rows`, so that a table without rows still counts as supplied."""
        own, status_at = self.projections(tuple(self.raw.header))
        self.checks.matched_handles, name = False, self.raw.name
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
        if self.counts["bad"] and not (self.counts["kept"] or self.counts[LEFT_OUT]):
            raise InputError(f"{name}: every row is bad as {self.table.name}. Check --table and --column.")
        if not self.counts["kept"]:
            supplied = dict.fromkeys([*self.table.required, *own[0].columns])
            supplied |= {"attributes": None} if self.mapping.has_all_attributes else {}
            yield Rows(self.table.name, self.table.schema.empty_table().select(list(supplied)))
        elif self.counts["self-ties"] == self.counts["kept"] > 1 and self.table.name not in BOOKKEEPING:
            raise InputError(f"{name}: every row has one account on both sides. Point to two with --column.")
        if self.table is FOLLOWS and not self.job.options.no_header:
            refuse_size_line(self.raw, self.counts["kept"])
        self._report()

    def _report(self) -> None:
        name = self.raw.name
        for status, text in _NOTICES.items():
            if self.counts[status]:
                self.job.notice(f"{name}: {text}: {self.counts[status]:,}.")
        if undated := self.counts["undated"]:
            self.job.notice(f"{self.first_undated}. Such dates are left empty: {undated:,}.")
        if self.checks.matched_handles:
            self.job.notice(f"{name}: accounts named by handle were matched to their ids.")
        unread = [column for column, is_read in self.is_read.items() if column and not is_read]
        flags = [column for column in unread if self.table is USERS and _is_yes_or_no(self.raw, column)]
        if others := [show(column) for column in unread if column not in flags]:
            hint = (
                ", also to hide accounts, as in discoverable=empty:NAME. --attribute keeps one for rules"
                * (self.table is USERS)
            )
            self.job.notice(
                f"{name}: columns not read: {', '.join(others)}. --column can point to one{hint}."
            )
        if flags:
            self.job.notice(
                f"{name}: these yes-or-no columns hide nobody until named: {', '.join(map(show, flags))}. "
                "Give --column discoverable=NAME if no should hide, or discoverable=not:NAME if yes should. "
                "--attribute NAME keeps one for rules."
            )

    def _projections(self, header: tuple[str, ...]) -> tuple[list[Projection], list[int]]:
        """The projections for a header, and the positions of its status columns."""
        # Under --sync, the authors of some posts would be taken for the whole table of users.
        projections = projections_of(self.mapping, header, not self.job.is_sync, not self.checks.first_users)
        own, keys = projections[0].columns, [name_key(name) for name in header]
        status_at = self.statuses.positions(header, {at for column, at in own.items() if column != "kind"})
        for column in self.job.unused_columns.keys() & self.mapping.chosen.keys() & self.table.columns.keys():
            if {key for _, key in conditions_in(column, self.job.unused_columns[column], header)} <= {*keys}:
                del self.job.unused_columns[column]
        vague = _NOT_ALWAYS_STATUS + ("privacy", "visibility") * (self.table is USERS)
        used = {at for projection in projections for at in projection.columns.values()}
        used |= {at for at in status_at if keys[at] not in vague}
        if self.table is USERS:
            used |= {*self.attributes_at(header).values()}
            used |= {*positions_named("attributes", header)} if self.mapping.has_all_attributes else set()
        for at, name in enumerate(header):
            self.is_read.setdefault(name, at in used or name in self.targets.values())
        return projections, status_at

    def _reject(self, place: str, cause: str, row: object) -> None:
        self.counts["bad"] += 1
        self.job.reject(place, cause, row)

    def _convert(self, chunk: Chunk) -> Iterator[Rows]:
        (own, *others), status_at = self.projections(tuple(chunk.header))
        chunk = self.mapping.layout.apply(self._without_repeated_headers(chunk, own))
        chunk, data, bad = self._typed(own, chunk)
        data = self._with_attributes(data, chunk, bad) if self.table is USERS else data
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
            if len(self.table.people) == 2:
                self.counts["self-ties"] += pc.sum(pc.equal(*data.select(self.table.people).columns)).as_py()
            if self.table is FOLLOWS and self.raw.undirected:
                masks[BOTH_WAYS] = pa.repeat(True, len(data))
            self.counts.update({status: mask.true_count for status, mask in masks.items()})
            for rows in self.statuses.apply(data, masks):
                self._describe(rows, chunk, own, one_way=BOTH_WAYS not in masks)
                yield replace(rows, has_all_attributes=self.mapping.has_all_attributes)
            if {*self.targets.values()} & {*chunk.header}:
                self._note_interactions(data, chunk if good is None else chunk.filter(good))
        for projection in others:  # a protected author is stored as such, though their posts are not
            is_whole = good is None or projection.table is USERS
            yield from self._further_rows(projection, chunk if is_whole else chunk.filter(good))

    def _with_attributes(self, users: pa.Table, chunk: Chunk, bad: dict[int, str]) -> pa.Table:
        positions = self.attributes_at(tuple(chunk.header))
        cells = self.attributes.cells(
            self.mapping, chunk, positions, lambda name, at: self._column(name, chunk, at, bad)
        )
        return users if cells is None else users.append_column("attributes", cells)

    def _describe(self, rows: Rows, chunk: Chunk, own: Projection, one_way: bool) -> None:
        names = [show(name) if self.raw.has_header else f"column {name}" for name in chunk.header]
        origins = [f"{ours} from {names[at]}" for ours, at in own.columns.items()]
        kept = self.attributes_at(tuple(chunk.header)) if self.table is USERS else {}
        origins += [f"the attribute {ours} from {names[at]}" for ours, at in kept.items()]
        origins += ["ids made from the rows"] * (self.table is TWEETS and "id" not in own.columns)
        self.job.describe(self.raw.name, rows, ", ".join(origins), one_way)

    def _note_interactions(self, posts: pa.Table, chunk: Chunk) -> None:
        targets = {}
        for kind, name in self.targets.items():
            if name in chunk.header:
                at, is_id = chunk.header.index(name), kind != "mention"
                column = self._column(name, chunk, at, {})  # a bad cell costs no post
                targets[kind] = to_arrow(chunk.columns[at], column, TEXT if is_id else TEXTS, is_id)
        posts = posts.drop_columns("text")
        for post, row in zip(posts.to_pylist(), pa.table(targets).to_pylist(), strict=True):
            if given := {kind: target for kind, target in row.items() if target}:
                self.checks.addressed[post["id"]] = post, given

    def _status_masks(self, chunk: Chunk, positions: list[int], bad: dict[int, str]) -> Masks:
        masks: Masks = {}
        for at in positions:
            column = self._column(chunk.header[at], chunk, at, bad)
            for status, mask in self.statuses.masks(chunk.header[at], chunk.columns[at], column):
                self.is_read[chunk.header[at]] = True
                masks[status] = pc.or_kleene(masks.get(status, False), mask)
        return masks

    def _good_rows(self, chunk: Chunk, bad: dict[int, str], left_out: pa.Array | None) -> pa.Array | None:
        """A mask of the rows to keep, or None for all. Rejects the bad rows.

        A row that is left out is never rejected: it may be private, and rejects are saved to a file.
        """
        if not bad:
            return None if left_out is None else pc.invert(left_out)
        is_left_out = [False] * len(chunk.numbers) if left_out is None else left_out.to_pylist()
        for row in sorted(bad):
            if not is_left_out[row] and not (self.raw.hand_editable and chunk.is_blank(row)):
                self._reject(self._place(chunk, row), bad[row], chunk.row(row))
        return pa.array([not skipped and row not in bad for row, skipped in enumerate(is_left_out)])

    def _further_rows(self, projection: Projection, chunk: Chunk) -> Iterator[Rows]:
        """The rows of a projection other than the table's own."""
        if projection.table is FOLLOWS:  # a user may have no list
            lists = (as_text(chunk.columns[at]) for at in projection.columns.values())
            chunk = chunk.filter(reduce(pc.and_, (matches(cells, r"\S") for cells in lists)))
        chunk, data, bad = self._typed(projection, chunk)
        if projection.is_optional:
            needed = {*projection.table.required, "count"} & {*data.column_names}
            good = reduce(pc.and_, (pc.is_valid(data[name]) for name in needed))
        else:
            good = self._good_rows(chunk, bad, None)
        data = data if good is None else data.filter(good)
        if "private" in data.column_names:  # an old post does not show that its author is public now
            private = pc.if_else(data["private"], True, None)
            data = data.drop_columns("private").append_column("private", private)
        if len(data):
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
            column = self._column(name, chunk, at, bad)
            cells = pa.nulls(len(chunk.numbers)) if at is None else chunk.columns[at]
            if table is USERS and name == "created_at" and not (exact or self.mapping.is_joined_chosen):
                typed[name] = self._dates_or_empty(cells, column)
                continue
            typed[name] = to_arrow(cells, column, table.columns[name], name in id_columns(table))
            is_own_id = table is self.table is USERS and not self.mapping.by_handle
            if name in table.people and at is not None and not (exact or is_own_id):
                typed[name] = self.checks.resolve_handles(typed[name], table.name, chunk.header[at], column)
            if name == "weight":
                outside = pc.or_(pc.less(typed[name], 0), pc.greater(typed[name], MAX_WEIGHT))
                column.refuse(outside, typed[name], f"is not from 0 to {MAX_WEIGHT:g}")
        if len(table.people) == 2 and not exact:
            typed |= self.checks.strip_at_signs({side: typed[side] for side in table.people})
        if table is TWEETS and "id" not in projection.columns:
            typed["id"] = _content_ids(typed)
        for name in (name for name in table.required if name != "text" and typed[name].null_count):
            for row in pc.indices_nonzero(pc.is_null(typed[name])).to_pylist():
                bad.setdefault(row, f"{name} is empty")
        return chunk, pa.table(typed), bad

    def _dates_or_empty(self, cells: ColumnCells, column: ColumnContext) -> pa.Array:
        """Nobody asked for this column, so a `joined` that says `March 2019` or `yes` costs no user."""
        column = replace(column, bad={})
        try:
            dates = to_arrow(cells, column, TIME, is_id=False)
        except InputError as error:  # the order of day and month is in doubt
            self.counts["undated"] += len(cells)
            self.first_undated = self.first_undated or str(error).removesuffix(".")
            return pa.nulls(len(cells), TIME)
        if not column.bad:
            return dates
        self.counts["undated"] += len(column.bad)
        first = min(column.bad)
        self.first_undated = self.first_undated or f"{column.place(first)}: {column.bad[first]}"
        return pc.if_else(pa.array(row in column.bad for row in range(len(dates))), None, dates)

    def _place(self, chunk: Chunk, row: int) -> str:
        return f"{self.raw.name}, {self.raw.unit} {chunk.numbers[row]}"

    def _column(self, name: str, chunk: Chunk, at: int | None, bad: dict[int, str]) -> ColumnContext:
        def any_cell_matches(pattern: str) -> bool:
            return at is not None and self.any_cell_matches(chunk.header[at], pattern)

        options, place = self.job.options, partial(self._place, chunk)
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
        named = ((as_text(chunk.columns[at]), chunk.header[at]) for at in own.columns.values())
        same = reduce(pc.and_, (pc.equal(pc.utf8_trim(cells, PADDING + '"'), name) for cells, name in named))
        return chunk.filter(pc.invert(same.fill_null(False))) if pc.any(same).as_py() else chunk


def _is_yes_or_no(raw: RawTable, name: str) -> bool:
    cells = set(raw.cells(raw.header.index(name))) - {*NO_VALUE} if name in raw.header else set()
    return bool(cells) and {cell.lower() for cell in cells} <= {*YES, *NO}


def _content_ids(posts: dict[str, pa.Array]) -> pa.Array:
    """Made from nothing that a status changes, so that a post that turns private is found and removed."""
    parts = (posts[name].to_pylist() for name in ("author", "text", "created_at") if name in posts)
    rows = ("\0".join(canonical(str(part)) for part in row if part) for row in zip(*parts, strict=True))
    return pa.array((digest(row)[:32] for row in rows), TEXT)


def _total_row(ids: pa.Array, chunk: Chunk) -> int | None:
    """The position of a closing row of totals: its id is a word such as `Total`, which no other row has."""
    known = ids.drop_null()
    last = known[-1] if len(known) and len(chunk.header) > 1 else None
    if last is None or last.as_py().rstrip(":").lower() not in ("total", "totals", "grand total", "sum"):
        return None
    rows = pc.indices_nonzero(pc.equal(ids, last)).to_pylist()
    return int(rows[0]) if len(rows) == 1 and not last.as_py().islower() else None
