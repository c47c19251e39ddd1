"""Formats whose values have types of their own: Parquet, JSON and data frames."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, islice
from typing import Any

import pyarrow as pa

from graphrec.errors import InputError, OptionError
from graphrec.reading import Job, ReadOptions, Source, check_expansion
from graphrec.tables import TABLES

from ...decoding import show
from ...json_records import first_keys, json_records
from ..mapping.layouts import layout_by_header
from ..mapping.names import hinted_tables, known_names, name_key, named_table
from ..raw_table import CHUNK_ROWS, Chunk, Chunks, OnBadRow, RawTable, ignore_bad_row, record_chunks

# Mastodon's objects would pass for users, but their ids mean something on one server only.
_API_RESPONSES = [
    {"acct", "avatar_static"},
    {"name", "url", "statuses_count", "last_status_at"},
    {"cid", "uri"},
    {"did", "handle", "labels"},
]
_FLATTENED_KEYS = {
    *("id", "user", "author", "owner", "account", "follower", "followee", "following", "source", "target"),
    *("entities", "publicmetrics", "createdat", "inreplytouser", "retweetedtweet", "quotedtweet"),
}
"""Keys whose objects become columns such as `user.id`. Other objects could have any number of keys."""
_WRAPPERS = ("data", "results", "items", "records", "rows")


def raw_table_of(
    name: str, chunks: Chunks, options: ReadOptions, header: Sequence[str] = (), **about: Any
) -> RawTable:
    """Takes the header from the first chunk. The given `header` is used only if there are no rows."""
    named = (*options.columns.values(), *options.attributes)
    objects = _FLATTENED_KEYS | {name_key(key) for name in named for key in name.split(".")[:-1]}

    def flat(bad: OnBadRow) -> Iterator[Chunk]:
        return (_flattened(_flattened(chunk, objects), objects) for chunk in chunks(bad))

    def refuse(place: str, cause: str, row: object) -> None:
        raise InputError(f"{place}: {cause}.")

    if first := next(flat(ignore_bad_row), None):
        return RawTable(name, first.header, flat, sample=first.sample(), **about)
    if not (list(flat(refuse)) or header):
        raise InputError(f"{name} holds no records. Export it again, or leave it out.")
    return RawTable(name, header, flat, **about)


def _flattened(chunk: Chunk, objects: set[str]) -> Chunk:
    named = []
    for name, cells in zip(chunk.header, chunk.columns, strict=True):
        if name_key(name.rpartition(".")[2]) in objects:
            if not isinstance(cells, list) and pa.types.is_struct(cells.type):
                cells = cells.to_pylist()
            if isinstance(cells, list) and set(map(type, cells)) - {type(None)} == {dict}:
                for inner in record_chunks(name, enumerate(cell or {} for cell in cells), len(cells)):
                    named += [
                        (f"{name}.{key}", c) for key, c in zip(inner.header, inner.columns, strict=True)
                    ]
                continue
        named.append((name, cells))
    return Chunk([name for name, _ in named], [cells for _, cells in named], chunk.numbers)


def read_parquet(source: Source, titles: Sequence[str], job: Job) -> RawTable:
    import pyarrow.parquet  # slow to import

    def chunks(bad: OnBadRow) -> Iterator[Chunk]:
        try:
            with pyarrow.parquet.ParquetFile(path) as file:
                about, header[:] = file.metadata, file.schema_arrow.names
                declared = sum(
                    about.row_group(group).total_byte_size for group in range(about.num_row_groups)
                )
                check_expansion(source.name, path.stat().st_size, max(declared, about.num_rows))
                yield from batch_chunks(file.iter_batches(CHUNK_ROWS))
        except (pa.ArrowException, OSError, UnicodeError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(
                f"{source.name} is not a whole Parquet file ({cause}). Export it again."
            ) from None
        source.report_position(source.size or 0)

    path, header = source.as_file(unpacked=True), list[str]()
    return raw_table_of(source.name, chunks, job.options, header, path=str(source.path), titles=titles)


def batch_chunks(batches: Iterable[pa.RecordBatch]) -> Iterator[Chunk]:
    first = 1
    for batch in batches:
        batch.validate(full=True)
        yield Chunk(batch.schema.names, batch.columns, range(first, first + len(batch)))
        first += len(batch)


def read_json(source: Source, titles: Sequence[str], job: Job) -> Iterator[RawTable]:
    def values(bad: OnBadRow) -> Iterator[tuple[int, Any]]:
        def unreadable(number: int, line: str) -> None:
            bad(f"{source.name}, line {number}", f"{show(line)} is not valid JSON", line)

        return json_records(source, job.options, unreadable)

    def raw_table(
        name: str, titles: Sequence[str], unit: str, rows: Callable[[OnBadRow], Iterable[Any]]
    ) -> RawTable:
        def objects(bad: OnBadRow) -> Iterator[tuple[int, dict[str, Any]]]:
            for number, value in islice(rows(bad), bool(keys), None):
                if isinstance(first, list) and isinstance(value, list):
                    value = dict(zip(keys or map(str, count(1)), value, strict=False))
                if isinstance(value, dict):
                    yield number, value
                else:
                    bad(f"{name}, {unit} {number}", f"{show(value)} is not a JSON object", value)

        first = next((value for _, value in rows(ignore_bad_row)), None)
        keys = list(map(str, first)) if isinstance(first, list) and _are_columns(first) else []
        named = TABLES.get(job.options.table or "") or named_table(titles)
        header = [job.options.columns.get(column, column) for column in named.columns] if named else []
        about = {"unit": unit, "path": str(source.path), "titles": titles, "undirected": undirected}
        about["has_header"] = bool(keys) or not isinstance(first, list)
        return raw_table_of(name, lambda bad: record_chunks(name, objects(bad)), job.options, header, **about)

    def numbered(items: list[Any]) -> Callable[[OnBadRow], Iterable[Any]]:
        return lambda bad: enumerate(items, 1)

    if any(keys_of_response <= first_keys(source, job.options) for keys_of_response in _API_RESPONSES):
        raise InputError(
            f"{source.name} is a response from the API of Mastodon or Bluesky, not a table. "
            "Read those with `graphrec crawl`."
        )
    start = [value for _, value in islice(values(ignore_bad_row), 2)]
    only = start[0] if len(start) == 1 and isinstance(start[0], dict) else {}
    undirected = only.get("directed") is False
    lists = {key: items for key, items in only.items() if isinstance(items, list)}
    tables = [
        key
        for key, items in lists.items()
        if all(isinstance(item, dict | list) for item in items)
        and (named_table([key]) or (items and (key in _WRAPPERS or hinted_tables([key]))))
    ]
    is_keyed = not (_are_columns(only) or layout_by_header(list(only), ()))
    if rows := _pandas_rows(only):
        yield raw_table(source.name, titles, "row", numbered(rows))
    elif any(lists[key] for key in tables) and not {"id", "username", "handle"} & set(map(name_key, only)):
        for key in tables:
            own = titles if key in _WRAPPERS else [key]
            yield raw_table(f"{source.name}, {key}", own, "record", numbered(lists[key]))
        if unread := lists.keys() - tables:
            job.notice(f"{source.name}: not read: {show(', '.join(sorted(unread)))}.")
    elif lists and len(lists) == len(only):
        side = "followers" if "followers" in " ".join(titles).lower() else "following"
        if not (job.options.table or TABLES["follows"] in hinted_tables(titles)):
            raise InputError(
                f"{source.name} has a list for each key, such as {show(next(iter(lists)))}. "
                "If those are accounts and whom they follow, pass --table follows."
            )
        rows = [{"user": user, side.rstrip("s"): items} for user, items in lists.items()]
        yield replace(raw_table(source.name, titles, "key", numbered(rows)), titles=["follows"])
    elif only and all(isinstance(row, dict) for row in only.values()) and is_keyed:
        yield raw_table(
            source.name, titles, "key", numbered([{"id": key} | row for key, row in only.items()])
        )
    else:
        yield raw_table(source.name, titles, "line", values)


def _are_columns(names: Iterable[Any]) -> bool:
    return len({name_key(str(name)) for name in names} & known_names()) > 1


def _pandas_rows(document: dict[str, Any]) -> list[Any]:
    """A header and rows, from a table that was saved split or by columns."""
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [document["columns"], *document["data"]]
    columns = [list(c.values()) if isinstance(c, dict) and "0" in c else c for c in document.values()]
    if _are_columns(document) and all(isinstance(c, list) and len(c) == len(columns[0]) for c in columns):
        rows = [list(row) for row in zip(*columns, strict=True)]
        return [list(document), *rows] if rows and not isinstance(rows[0][0], dict | list) else []
    return []


def read_frame(table: str | None, frame: Any, options: ReadOptions) -> RawTable:
    name, known = f"the {table} frame" if table else "the frame", TABLES.get(table or "")
    if hasattr(frame, "iloc"):
        # Column by column, so that one of mixed types gets a row's message and not Arrow's.
        named = [level for level in frame.index.names if level is not None and level not in frame.columns]
        frame = frame.reset_index(named) if named else frame
        header = [str(column) for column in frame.columns]

        def chunks(bad: OnBadRow) -> Iterator[Chunk]:
            for start in range(0, len(frame), CHUNK_ROWS):
                part = frame.iloc[start : start + CHUNK_ROWS]
                columns = [_series_cells(part.iloc[:, at]) for at in range(len(header))]
                yield Chunk(header, columns, range(start + 1, start + 1 + len(part)))

        return raw_table_of(name, chunks, options, header, table=known)
    try:
        data = pa.table(frame)
    except (TypeError, ValueError, pa.ArrowException):
        raise OptionError(f"Give a DataFrame or an Arrow table, not this {type(frame).__name__}.") from None
    return raw_table_of(
        name, lambda bad: batch_chunks(data.to_batches(CHUNK_ROWS)), options, data.column_names, table=known
    )


def _series_cells(series: Any) -> Any:
    if series.dtype == object:
        values = series.where(series.notna(), None)
        return [value.tolist() if hasattr(value, "tolist") else value for value in values]
    cells = pa.array(series, from_pandas=True)
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
