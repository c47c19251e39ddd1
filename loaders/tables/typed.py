"""Sheets whose values have types of their own: Parquet, JSON and data frames."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from graphrec.errors import InputError, OptionError
from graphrec.reading import Job, Source, check_expansion
from graphrec.tables import Table

from ..json_records import first_keys, records
from ..lines import show
from .audience import audience_columns
from .headers import choose_table, match, named_table
from .sheet import CHUNK_ROWS, BadRow, Chunk, Sheet, record_chunks

# Mastodon's objects would pass for users, but their ids mean something on one server only.
_API_RESPONSES = [
    {"acct", "avatar_static"},
    {"name", "url", "statuses_count", "last_status_at"},
    {"cid", "uri"},
    {"did", "handle", "labels"},
]


def read_parquet(source: Source, job: Job) -> Sheet:
    import pyarrow.parquet  # slow to import

    def damaged(error: Exception) -> InputError:
        cause = str(error).partition("\n")[0]
        return InputError(f"{source.name} is not a whole Parquet file ({cause}). Export it again.")

    path = source.keep(unpacked=True)
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            header, about = file.schema_arrow.names, file.metadata
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise damaged(error) from None
    declared = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
    check_expansion(source.name, path.stat().st_size, max(declared, about.num_rows))
    table = choose_table(source.name, header, [source.path.name], job.options)
    read = [*match(table, header, job.options.columns).values(), *audience_columns(table, header)]
    wanted = [header[position] for position in dict.fromkeys(read)]

    def chunks(bad: BadRow) -> Iterator[Chunk]:
        try:
            with pyarrow.parquet.ParquetFile(path) as file:
                yield from _batch_chunks(file.iter_batches(CHUNK_ROWS, columns=wanted))
        except (pa.ArrowException, OSError) as error:
            raise damaged(error) from None
        source.reached(source.size or 0)

    return Sheet(source.name, table, header, chunks)


def _batch_chunks(batches: Iterable[pa.RecordBatch]) -> Iterator[Chunk]:
    first = 1
    for batch in batches:
        batch.validate(full=True)
        yield Chunk(batch.schema.names, batch.columns, range(first, first + len(batch)))
        first += len(batch)


def read_json(source: Source, job: Job) -> Sheet:
    def objects(bad: BadRow) -> Iterator[tuple[int, dict[str, Any]]]:
        def unreadable(number: int, line: str) -> None:
            bad(f"{source.name}, line {number}", f"{show(line)} is not valid JSON", line)

        for number, value in records(source, job.options, unreadable):
            if isinstance(value, dict):
                yield number, value
            else:
                bad(f"{source.name}, line {number}", f"{show(value)} is not a JSON object", value)

    def chunks(bad: BadRow) -> Iterator[Chunk]:
        return record_chunks(source.name, objects(bad))

    if any(signs <= first_keys(source, job.options) for signs in _API_RESPONSES):
        raise InputError(
            f"{source.name} is a response from the API of Mastodon or Bluesky, not a table. "
            "Read those with `graphrec crawl`."
        )
    titles = [source.path.name]
    first = next(chunks((lambda place, cause, row: None) if job.options.skip_bad else job.reject), None)
    if first:
        header, table = first.header, choose_table(source.name, first.header, titles, job.options)
    elif named := named_table(titles, job.options):
        header, table = list(named.columns), named
        job.unused_columns = {ours: name for ours, name in job.unused_columns.items() if ours not in header}
    else:
        raise InputError(f"{source.name} holds no records. Export it again, or leave it out.")
    return Sheet(source.name, table, header, chunks, "line")


def frame_sheet(table: Table, frame: Any) -> Sheet:
    name = f"the {table.name} frame"
    if hasattr(frame, "iloc"):
        # Column by column, so that one of mixed types gets a row's message and not Arrow's.
        named = [level for level in frame.index.names if level is not None and level not in frame.columns]
        frame = frame.reset_index(named) if named else frame
        header = [str(column) for column in frame.columns]

        def chunks(bad: BadRow) -> Iterator[Chunk]:
            for start in range(0, len(frame), CHUNK_ROWS):
                part = frame.iloc[start : start + CHUNK_ROWS]
                columns = [_series_cells(part.iloc[:, at]) for at in range(len(header))]
                yield Chunk(header, columns, range(start + 1, start + 1 + len(part)))

        return Sheet(name, table, header, chunks)
    try:
        data = pa.table(frame)
    except (TypeError, ValueError, pa.ArrowException):
        raise OptionError(f"Give a DataFrame or an Arrow table, not this {type(frame).__name__}.") from None
    return Sheet(name, table, data.column_names, lambda bad: _batch_chunks(data.to_batches(CHUNK_ROWS)))


def _series_cells(series: Any) -> Any:
    if series.dtype == object:
        values = series.where(series.notna(), None)
        return [value.tolist() if hasattr(value, "tolist") else value for value in values]
    cells = pa.array(series, from_pandas=True)
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
