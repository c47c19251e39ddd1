"""The `batch` command."""

import gc
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

from graphrec.cli.options import DbOption, IndexDirOption, flag, option, with_options
from graphrec.cli.scoring_options import scoring_options
from graphrec.cli.shared import opened
from graphrec.cli.terminal import say
from graphrec.errors import InputError, OptionError, UnknownUserError


@with_options(*scoring_options())
def batch(
    users: Annotated[
        Path | None, option("FILE", "The users, one id or handle on each line. By default, everyone.")
    ] = None,
    out: Annotated[Path | None, option("FILE", "Save the suggestions as .csv, .parquet or .jsonl.")] = None,
    add: Annotated[
        list[str] | None,
        option("A,B", "More columns for --out: the account's handle, name and url, and in CSV the evidence."),
    ] = None,
    write: Annotated[
        bool, flag("--write", "Store them as SUGGESTED relationships, in place of the last run's.")
    ] = False,
    scheduler: Annotated[
        str | None, option("ADDRESS", "Run on this Dask cluster. Repeat a stopped job to resume it.")
    ] = None,
    db: DbOption = None,
    index_dir: IndexDirOption = None,
    **options: Any,
) -> None:
    """Suggest accounts for many users."""
    from graphrec.files import output

    if not out and not write:
        raise OptionError("Give --out FILE, --write, or both.")
    if (added := output.added_columns(add or ())) and not out:
        raise OptionError("--add gives more columns to the file of --out. Give both.")
    gc.set_threshold(100_000)  # evidence is many short-lived objects, which would set off full collections
    lines = _read_lines(users) if users else None
    names = None if lines is None else [line for line in lines if line]
    with (
        opened(db, index_dir) as graph,
        closing(graph.blocks(names, write=write, scheduler=scheduler, add=added, **options)) as blocks,
    ):
        try:
            rows = output.write_batch(out, blocks, added) if out else sum(map(len, blocks))
        except UnknownUserError as error:
            if lines and error.typed in lines:
                raise InputError(f"{users}, line {lines.index(error.typed) + 1}: {error}") from None
            raise
    places = [str(out)] * bool(out) + ["the store"] * write
    say(f"Wrote {rows:,} suggestions to {' and '.join(places)}.", stderr=True)


def _read_lines(path: Path) -> list[str]:
    try:
        return [line.strip() for line in path.read_text(encoding="utf-8-sig").split("\n")]
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 at byte {error.start}. Save it as UTF-8.") from None
