"""From paths and frames to checked tables: finds each file's loader and gives it the bytes."""

import io
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from importlib.metadata import entry_points
from itertools import count, groupby
from pathlib import Path
from typing import IO, Any, Protocol

from graphrec.attributes import MAX_NAMES, checked_name
from graphrec.errors import InputError, OptionError
from graphrec.files import PathLike
from graphrec.progress import SILENT, Progress
from graphrec.reading import as_of, rules
from graphrec.reading.accounts import AccountResolver
from graphrec.reading.folders import REJECTS, find_sources, without_empty
from graphrec.reading.row_preview import in_words
from graphrec.reading.sources import Source, check_expansion
from graphrec.rules import NO_RULES
from graphrec.store import Store
from graphrec.store.history import AsOf
from graphrec.tables import AS_OF_FILE, RULES_FILE, TABLES, Batch, Rows

__all__ = [
    "Frame",
    "Job",
    "Loader",
    "ReadOptions",
    "Source",
    "check_expansion",
    "from_frame",
    "read",
    "read_any",
]

FALLBACK = "tables"
_WRITE_OPTIONS = ("sync", "as_of", "dry_run", "yes")
_OPTION_OF_FLAG = {"column": "columns", "list": "list_id", "attribute": "attributes"}
_OTHER_SIDE = {"follower": "followee", "followee": "follower"}

Frame = tuple[str | None, Any]
"""A DataFrame or an Arrow table, after its table's name if that is known."""


@dataclass(frozen=True)
class ReadOptions:
    """Options for what a file does not say about itself. docs/loading.md describes each."""

    format: str | None = None
    table: str | None = None
    encoding: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """graphrec's column name to the file's, or to its position from 1 if there is no header."""
    attributes: Sequence[str] = ()
    """The columns of users to keep as attributes."""
    no_header: bool = False
    mutual: bool = False
    """Each follow counts both ways."""
    date_order: str | None = None
    decimal: str | None = None
    owner: str | None = None
    relation: str | None = None
    list_id: str | None = None
    skip_bad: bool = False
    rejects: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        _one_of("--table", self.table, list(TABLES))
        _one_of("--date-order", self.date_order, ["dmy", "mdy"])
        _one_of("--decimal", self.decimal, ["point", "comma"])
        _one_of("--relation", self.relation, ["following", "followers"])
        known = sorted({column for table in TABLES.values() for column in table.columns} - {"attributes"})
        for column in self.columns:
            _one_of("The name before = in --column", column, known)
        object.__setattr__(self, "attributes", _attribute_names(self.attributes))
        if self.rejects and not self.skip_bad:
            raise OptionError("--rejects names the file that --skip-bad writes; give both.")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except LookupError:
            raise OptionError(f"--encoding {self.encoding!r} is unknown; try cp1252 or utf-16.") from None


def _attribute_names(given: Any) -> tuple[str, ...]:
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for name in () if given is None else names:
        try:
            checked_name(name)
        except ValueError as error:
            raise OptionError(f"--attribute must be {error}, not {str(name)[:80]!r}.") from None
    if len(names) > MAX_NAMES:
        raise OptionError(f"--attribute can name up to {MAX_NAMES} columns, not {len(names):,}.")
    return tuple(dict.fromkeys(filter(None, names)))


def _one_of(option: str, value: str | None, choices: Sequence[str]) -> None:
    if value is not None and value not in choices:
        raise OptionError(f"{option} must be one of {', '.join(choices)}, not {value!r}.")


class Job:
    """What the loaders of one load share: its options, known accounts, notices and rejected rows."""

    def __init__(
        self, options: ReadOptions, progress: Progress, store: Store | None = None, is_sync: bool = False
    ) -> None:
        self.options, self.notice = options, progress.notice
        self.accounts, self.is_sync = AccountResolver(store), is_sync
        self.stored = self.accounts.stored
        self.previewed: set[tuple[str, str]] = set()
        self.unused_columns = dict(options.columns)
        self._unused_attributes = list(options.attributes)
        self._user_headers: dict[str, Sequence[str]] = {}
        self.rules = NO_RULES
        """Those that come with the data."""
        self._dates: dict[Source | None, AsOf] = {}
        self._rejects: IO[str] | None = None
        self._rejected = 0

    def date(self, source: Source | None, as_of: AsOf) -> None:
        """Records when a source's data was true. The source None stands for all data frames."""
        self._dates[source] = as_of

    def as_of(self) -> AsOf:
        """The earliest date of any source that has been read."""
        return as_of.earliest(list(self._dates.values()))

    def reject(self, place: str, cause: str, row: object) -> None:
        """Stops the load at a bad row, or with `skip_bad` saves the row and returns."""
        if not self.options.skip_bad:
            raise InputError(f"{place}: {cause}. Fix it, or leave such rows out with --skip-bad.")
        try:
            if not self._rejects:
                (path := self._rejects_path()).touch(0o600)  # the rows are people's data
                self._rejects = path.open("w", encoding="utf-8")
            print(json.dumps({"place": place, "cause": cause, "row": row}, default=str), file=self._rejects)
        except OSError as error:
            raise InputError(f"Cannot save the bad rows: {error}. Name a file with --rejects.") from None
        self._rejected += 1

    def describe(self, place: str, rows: Rows, origin: str = "", one_way: bool = False) -> None:
        """Shows the first row in plain words, once for each table and `origin`, which names its columns."""
        if len(rows.data) and (rows.table, origin) not in self.previewed:
            self.previewed.add((rows.table, origin))
            words = in_words(rows.table, rows.data.slice(0, 1).to_pylist()[0])
            line = f'{place}: read as "{words}"' + (f", with {origin}." if origin else ".")
            if rows.table == "follows" and self.options.mutual:
                line += " Each row counts both ways."
            elif rows.table == "follows" and one_way:
                line += " Each row counts one way; for friendships, add --mutual."
            self.notice(line)

    def note_attributes(self, found: Iterable[str], place: str, header: Sequence[str]) -> None:
        """Records which of the named attributes a table of users has."""
        self._unused_attributes = [name for name in self._unused_attributes if name not in found]
        self._user_headers[place] = header

    def check_columns_were_found(self) -> None:
        for name in self._unused_attributes:
            tables = [
                f"{place} has {', '.join(repr(column[:40]) for column in header[:100])}"
                for place, header in list(self._user_headers.items())[:3]
            ]
            there = "; ".join(tables) or "Give a file, frame or query of users, if need be with --table users"
            raise InputError(f"--attribute {name}: no table of users has this column. {there}.")
        for ours, theirs in self.unused_columns.items():
            raise InputError(f"--column {ours}={theirs}: no table with a column {ours} has {theirs!r}.")

    def close(self) -> None:
        if self._rejects:
            self._rejects.close()
            self.notice(f"Bad rows left out: {self._rejected:,}. They are saved in {self._rejects.name}.")

    def _rejects_path(self) -> Path:
        if self.options.rejects:
            return Path(self.options.rejects)
        numbered = (Path(f"{REJECTS}-{number}.jsonl") for number in count(1))
        return next(path for path in numbered if not path.exists())


class Loader(Protocol):
    """What a module in the entry-point group `graphrec.loaders` defines.

    It may also define `owns_folder(path)`, to be given such a folder as one source.
    """

    def recognises(self, source: Source, options: ReadOptions) -> bool: ...

    def read(self, sources: Sequence[Source], job: Job) -> Iterator[Batch]: ...


def read(sources: Sequence[PathLike], options: ReadOptions, progress: Progress = SILENT) -> Iterator[Batch]:
    """The tables in files and folders. Store nothing until the iterator has ended."""
    return _read(sources, [], Job(options, progress), progress)


def from_frame(table: str, frame: Any, options: ReadOptions, progress: Progress = SILENT) -> Iterator[Batch]:
    """A pandas DataFrame or an Arrow table as `table`, checked like a file."""
    _one_of("The table", table, list(TABLES))
    return _read([], [(table, frame)], Job(options, progress), progress)


def read_any(
    sources: Sequence[Any], named: Mapping[str, Any], progress: Progress, store: Store, sync: bool
) -> tuple[Iterator[Batch], Job]:
    """`sources` are paths or frames. `named` has frames by their table's name, and `ReadOptions`."""
    known = [*(option.name for option in fields(ReadOptions)), *_WRITE_OPTIONS]
    for name in (name for name in named if name not in known and name not in TABLES):
        close = get_close_matches(_OPTION_OF_FLAG.get(name, name).lower(), [*known, *TABLES], 1)
        advice = (
            f"Did you mean `{close[0]}`?" if close else f"It takes {', '.join(known)}, and tables' names."
        )
        raise OptionError(f"`{name}` is not an option of load. {advice}")
    options = ReadOptions(**{name: value for name, value in named.items() if name not in TABLES})
    paths = [source for source in sources if isinstance(source, str | os.PathLike)]
    frames = [(options.table, source) for source in sources if not isinstance(source, str | os.PathLike)]
    frames += [(name, frame) for name, frame in named.items() if name in TABLES]
    job = Job(options, progress, store, sync)
    return _read(paths, frames, job, progress), job


def _read(
    paths: Sequence[PathLike], frames: Sequence[Frame], job: Job, progress: Progress
) -> Iterator[Batch]:
    if not paths and not frames:
        raise OptionError("Name at least one file or folder to load.")
    # Users come first, so that the other tables can name them by handle.
    users = [frame for frame in frames if frame[0] == "users"]
    with closing(job):
        yield from _read_frames(users, job)
        yield from _read_paths(paths, job, progress) if paths else ()
        yield from _read_frames([frame for frame in frames if frame[0] != "users"], job)
        job.check_columns_were_found()


def _read_frames(frames: Sequence[Frame], job: Job) -> Iterator[Batch]:
    if frames:
        job.date(None, AsOf.assumed())
        tables: Any = _loaders(FALLBACK)[0]
        yield from _observed(tables.read_frames(frames, job), "The frame", job)


def _read_paths(paths: Sequence[PathLike], job: Job, progress: Progress) -> Iterator[Batch]:
    loaders, rejects = _loaders(job.options.format), job.options.rejects
    with ExitStack() as cleanup:
        found = [pair for path in paths for pair in find_sources(path, loaders, job, cleanup)]
        for _, source in found:
            if rejects and Path(rejects).resolve() == source.path.resolve():
                raise OptionError(f"--rejects would overwrite {source.name}, which is being loaded; move it.")
        # A shell's `export/*` also names the files with the export's date and rules, which are no tables.
        found = [p for p in found if p[1].path.stem != AS_OF_FILE and p[1].path.name != RULES_FILE] or found
        job.rules = rules.of_sources(source for _, source in found)
        found = without_empty(found, loaders[-1], job)
        sizes = [source.size for _, source in found]
        with progress.step("Reading", None if None in sizes else sum(filter(None, sizes))) as advance:
            for _, source in found:
                source.advance = advance
                job.date(source, as_of.of_file(source))
            for loader, run in groupby(found, key=lambda pair: pair[0]):
                sources = [source for _, source in run]
                place = sources[0].name + (f" and {len(sources) - 1:,} more" if sources[1:] else "")
                yield from _observed(loader.read(sources, job), place, job)


def _observed(batches: Iterable[Batch], place: str, job: Job) -> Iterator[Batch]:
    """Passes a loader's batches on, notes their users, and previews a row unless the loader did."""
    previews_before, examples = len(job.previewed), dict[str, Rows]()
    for batch in batches:
        yield batch  # before looking at it, so that the store is the one to refuse a malformed batch
        if job.options.mutual and batch.table == "follows":
            names = [_OTHER_SIDE.get(name, name) for name in batch.data.column_names]
            yield replace(batch, data=batch.data.rename_columns(names))
        if isinstance(batch, Rows) and len(batch.data):
            examples.setdefault(batch.table, Rows(batch.table, batch.data.take([0])))
            if batch.table == "users":
                job.accounts.add_users(batch.data)
    if examples and len(job.previewed) == previews_before:
        preferred = (name for name in ("follows", "list_members", "tweets", *examples) if name in examples)
        job.describe(place, examples[next(preferred)])


def _loaders(format: str | None) -> list[Loader]:
    """The loaders to ask, with the one that takes anything last."""
    points = {point.name: point for point in entry_points(group="graphrec.loaders")}
    _one_of("--format", format, sorted(points))
    names = [format] if format else sorted(points, key=lambda name: (name == FALLBACK, name))
    return [points[name].load() for name in names]
