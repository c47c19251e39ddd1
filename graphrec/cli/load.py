"""The `load` command."""

import sys
from typing import Annotated

import typer

from graphrec.cli.shared import Db, Json, opened, show_summary
from graphrec.cli.terminal import say, show_json


def load(
    paths: Annotated[list[str], typer.Argument(help="Files or folders.")],
    format: Annotated[
        str | None, typer.Option(help="The loader to use. By default the content tells.")
    ] = None,
    sync: Annotated[bool, typer.Option("--sync", help="Make each supplied table the whole truth.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would change.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Let --sync delete much without asking.")] = False,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Check files whole, then merge them into the store."""
    with opened(db) as graph:
        summary = graph.load(*paths, format=format, sync=sync, dry_run=dry_run, yes=yes or _ask)
    show_json(summary) if as_json else show_summary(summary)
    if dry_run:
        say("This was a dry run: nothing was changed.", aside=True)


def _ask(question: str) -> bool:
    return sys.stdin.isatty() and typer.confirm(f"{question}. Go on?", err=True)
