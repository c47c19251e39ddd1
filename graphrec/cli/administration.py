"""The commands that look after the store."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from graphrec.cli.options import DbOption, IndexDirOption, JsonFlag, UserArgument, flag, option, with_options
from graphrec.cli.scoring_options import scoring_options
from graphrec.cli.shared import opened, show_counts
from graphrec.cli.terminal import printable, say, show_json
from graphrec.errors import OutputError


def stats(as_json: JsonFlag = False, db: DbOption = None) -> None:
    """Count what is stored."""
    with opened(db) as graph:
        totals = graph.stats()
    show_json(totals) if as_json else show_counts(totals)


@with_options(
    *scoring_options(
        "strategy", "strangers", "niche", "source", "facet", "region", "profiles_first", "profile", "ids"
    )
)
def index(db: DbOption = None, index_dir: IndexDirOption = None, **options: Any) -> None:
    """Bring the index up to date now, so that the next answer does not wait for it."""
    with opened(db, index_dir) as graph:
        built = graph.index(**options)
        if built.cache and built.cache.failure:
            raise OutputError("The index was not saved. Free some room, or pass --index-dir.")
        folder = graph.index_directory.folder
        say(f"The index in {folder} has {built.size:,} users and {built.follows.nnz:,} follows.")


def export(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder, or an earlier export.")],
    format: Annotated[str, option("NAME", "parquet or jsonl.")] = "parquet",
    db: DbOption = None,
) -> None:
    """Save every table to a folder that `load` can read."""
    with opened(db) as graph:
        show_counts(graph.export(folder, format.lower()))


def forget(
    user: UserArgument,
    undo: Annotated[bool, flag("--undo", "Let loads add this id again. No data is restored.")] = False,
    db: DbOption = None,
    index_dir: IndexDirOption = None,
) -> None:
    """Erase a person from the store and the index. Later loads leave them out."""
    with opened(db, index_dir, quiet=True) as graph:
        if undo:
            say(
                f"Loads may bring `{user}` again."
                if graph.unforget(user)
                else f"`{user}` is no forgotten id."
            )
        elif graph.forget(user, yes=_confirm):
            say("Forgotten. Only a hash of the id remains.")
        else:
            say(
                f"`{user}` matched nobody who is stored now, so it was taken as the id of someone removed "
                "earlier, and later loads leave it out. If it is a handle or a slip, run this again with "
                "--undo, and then with the right id, or with @ before the handle."
            )


def _confirm(question: str) -> bool:
    """Asks only at a terminal. A script's request to erase is carried out even if the account is gone."""
    return not sys.stdin.isatty() or typer.confirm(f"{printable(question)}. Go on?", err=True)
