"""The commands that look after the store, and record what users decide."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from graphrec.cli.shared import Db, IndexDir, Json, User, opened, with_options
from graphrec.cli.terminal import plain, say, show_json, show_table
from graphrec.errors import OutputError


def stats(as_json: Json = False, db: Db = None) -> None:
    """Count what is stored."""
    with opened(db) as graph:
        totals = graph.stats()
    show_json(totals) if as_json else _show_counts(totals)


@with_options("strategy", "source", "facet", "region", "profile", "ids")
def index(db: Db = None, index_dir: IndexDir = None, **options: Any) -> None:
    """Bring the index up to date now, so that the next answer does not wait for it."""
    with opened(db, index_dir) as graph:
        built = graph.index(**options)
        if built.cache and built.cache.failure:
            raise OutputError("The index was not saved. Free some room, or pass --index-dir.")
        folder = graph.index_directory.folder
        say(f"The index in {folder} has {built.size:,} users and {built.follows.nnz:,} follows.")


def export(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder, or an earlier export.")],
    format: Annotated[str, typer.Option(help="parquet or jsonl.")] = "parquet",
    db: Db = None,
) -> None:
    """Write every table, for `load` to read into either store."""
    with opened(db) as graph:
        _show_counts(graph.export(folder, format.lower()))


def follow(user: User, other: User, db: Db = None) -> None:
    """Record a follow in the store. No live service is told."""
    with opened(db, quiet=True) as graph:
        say(f"{user} {'now' if graph.follow(user, other) else 'already'} follows {other}.")


def unfollow(user: User, other: User, db: Db = None) -> None:
    """Record an unfollow in the store. The account is not suggested for six months."""
    with opened(db, quiet=True) as graph:
        say(f"{user} {'no longer follows' if graph.unfollow(user, other) else 'did not follow'} {other}.")


def dismiss(
    user: User,
    other: User,
    undo: Annotated[bool, typer.Option("--undo", help="Let the account be suggested again.")] = False,
    db: Db = None,
) -> None:
    """Never suggest this account to this user again."""
    with opened(db, quiet=True) as graph:
        changed = graph.dismiss(user, other, undo)
    undone = "is no longer" if changed else "was not"
    say(f"{other} {undone if undo else 'is'} dismissed for {user}.")


def forget(
    user: User,
    undo: Annotated[
        bool, typer.Option("--undo", help="Let loads bring this id again. Nothing is restored.")
    ] = False,
    db: Db = None,
    index_dir: IndexDir = None,
) -> None:
    """Erase a person from the store and the index, for good: later loads leave them out."""
    with opened(db, index_dir, quiet=True) as graph:
        if undo:
            say(
                f"Loads may bring `{user}` again."
                if graph.unforget(user)
                else f"`{user}` is no forgotten id."
            )
        elif graph.forget(user, yes=_ask_at_a_terminal):
            say("Forgotten. Only a hash of the id remains.")
        else:
            say(
                f"`{user}` matched nobody who is stored now, so it was taken as the id of someone removed "
                "earlier, and later loads leave it out. If it is a handle or a slip, run this again with "
                "--undo, and then with the right id, or with @ before the handle."
            )


def _ask_at_a_terminal(question: str) -> bool:
    """A script's request to erase is carried out, whether or not the account is still there."""
    return not sys.stdin.isatty() or typer.confirm(f"{plain(question)}. Go on?", err=True)


def _show_counts(totals: dict[str, int]) -> None:
    show_table(("kind", "count"), ((kind, f"{total:,}") for kind, total in totals.items()), right=("count",))
