"""The files under a path, each with the loader that recognises it."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from graphrec.errors import InputError, OptionError
from graphrec.reading.sources import Source
from graphrec.tables import TABLES

if TYPE_CHECKING:
    from graphrec.reading import Job, Loader

REJECTS = "graphrec-rejects"
MAX_DEPTH = 32

SourcesWithLoaders = list[tuple["Loader", Source]]


def find_sources(
    given: str | os.PathLike[str], loaders: Sequence["Loader"], job: "Job", cleanup: ExitStack
) -> SourcesWithLoaders:
    def loader_for(source: Source) -> "Loader | None":
        return next((loader for loader in loaders if loader.recognises(source, job.options)), None)

    def walk(folder: Path, depth: int) -> Iterator[tuple["Loader | None", Source | Path]]:
        entered.add(folder.resolve())
        for loader in loaders:
            if hasattr(loader, "owns_folder") and loader.owns_folder(folder):
                yield loader, Source(folder, cleanup)
                return
        for entry in sorted(
            entry for entry in folder.iterdir() if not entry.name.startswith((".", "_", "~$"))
        ):
            if entry.is_file() and not entry.name.startswith(REJECTS):
                source = Source(entry, cleanup, in_folder=True)
                yield (reader, source) if (reader := loader_for(source)) else (None, entry)
            elif depth < MAX_DEPTH and _may_hold_data(entry) and entry.resolve() not in entered:
                yield from walk(entry, depth + 1)
            else:
                yield None, entry

    path, entered = Path(given), set[Path]()
    if not os.fspath(given):
        raise OptionError("A path to load is empty. Name a file or folder.")
    if str(path) == "-" or not os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises on long names)
        source = Source(path, cleanup)
        return [(loader_for(source) or loaders[-1], source)]
    try:
        entries = list(walk(path, 0))
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or path}: {error.strerror}. Check the path.") from None
    found = [(loader, entry) for loader, entry in entries if loader and isinstance(entry, Source)]
    skipped = _first_few([str(entry.relative_to(path)) for _, entry in entries if isinstance(entry, Path)])
    if not found:
        raise InputError(
            f"{path} holds no file to load ({skipped or 'it is empty'}). Name the files or their folder."
        )
    if skipped:
        job.notice(f"{path}: not read: {skipped}.")
    return found


def _may_hold_data(entry: Path) -> bool:
    """False for a graphrec store, a Python environment or node_modules."""
    others = (entry / "graph.lbug", entry / "pyvenv.cfg")
    return entry.is_dir() and entry.name != "node_modules" and not any(map(Path.exists, others))


def without_empty(found: SourcesWithLoaders, fallback: "Loader", job: "Job") -> SourcesWithLoaders:
    """Drops files that hold only `[]` or the like, such as the timeline of an account without posts.

    A file that is named after a table stays, since it says that the table is empty.
    """

    def is_empty(loader: "Loader", source: Source) -> bool:
        unclaimed = loader is fallback and source.filename.partition(".")[0] not in TABLES
        return (
            unclaimed
            and bool(re.fullmatch(rb"\s*(\[\s*\]|\{\s*\}|null)?\s*", source.head[:100]))
            and (not source.head[100:])
        )

    empty = {source: source.name for loader, source in found if is_empty(loader, source)}
    if not 0 < len(empty) < len(found):
        return found
    job.notice(f"Files that hold nothing: {len(empty):,} ({_first_few(list(empty.values()))}).")
    return [(loader, source) for loader, source in found if source not in empty]


def _first_few(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (", ..." if names[5:] else "")
