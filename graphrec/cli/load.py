"""The `load` command."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from graphrec.cli.shared import Db, Json, opened, show_summary
from graphrec.cli.terminal import say, show_json
from graphrec.errors import OptionError, UnclearError

_STORE, _TABLES, _SERVICES, _BAD = "Changes", "Tables", "Twitter and Mastodon files", "Bad rows"


def _option(flag: str, panel: str, text: str, metavar: str | None = None) -> Any:
    return typer.Option(flag, help=text, rich_help_panel=panel, metavar=metavar)


def load(
    paths: Annotated[list[str], typer.Argument(help="Files, folders, or - for standard input.")],
    format: Annotated[
        str | None,
        typer.Option(
            help="tables, snap, twitter, jetstream, mastodon or neo4j. By default the content tells."
        ),
    ] = None,
    sync: Annotated[bool, _option("--sync", _STORE, "Make each supplied table the whole truth.")] = False,
    as_of: Annotated[
        str | None,
        _option("--as-of", _STORE, "When the data was true, or `now`. Newer events are kept.", "TIME"),
    ] = None,
    dry_run: Annotated[bool, _option("--dry-run", _STORE, "Only say what would change.")] = False,
    yes: Annotated[bool, _option("--yes", _STORE, "Allow a large sync, or an unfinished load.")] = False,
    table: Annotated[str | None, _option("--table", _TABLES, "The table that the files hold.")] = None,
    column: Annotated[
        list[str] | None,
        _option(
            "--column",
            _TABLES,
            "A column's name or position, as in follower=src. Can be repeated.",
            "OURS=THEIRS",
        ),
    ] = None,
    no_header: Annotated[bool, _option("--no-header", _TABLES, "The first row is data.")] = False,
    encoding: Annotated[str | None, _option("--encoding", _TABLES, "Such as cp1252, if not UTF-8.")] = None,
    date_order: Annotated[str | None, _option("--date-order", _TABLES, "For 01/02/2024.", "dmy|mdy")] = None,
    decimal: Annotated[str | None, _option("--decimal", _TABLES, "For 1,234.", "point|comma")] = None,
    owner: Annotated[
        str | None, _option("--owner", _SERVICES, "Whose files these are: user@domain, or a Twitter id.")
    ] = None,
    relation: Annotated[
        str | None, _option("--relation", _SERVICES, "What Twitter pages list.", "following|followers")
    ] = None,
    list_id: Annotated[
        str | None, _option("--list", _SERVICES, "The Twitter list whose members the pages hold.", "ID")
    ] = None,
    skip_bad: Annotated[bool, _option("--skip-bad", _BAD, "Leave them out and save them to a file.")] = False,
    rejects: Annotated[
        Path | None, _option("--rejects", _BAD, "That file. By default graphrec-rejects-N.jsonl.")
    ] = None,
    as_json: Json = False,
    db: Db = None,
) -> None:
    """Check files whole, then merge them into the store."""
    same_store = [*(["--db", db] if db else []), *["--sync"] * sync, *["--dry-run"] * dry_run]
    same_store += ["--as-of", as_of] if as_of else []
    with opened(db) as graph, _confirming_with(same_store):
        summary = graph.load(
            *paths,
            sync=sync,
            as_of=as_of,
            dry_run=dry_run,
            yes=yes or _ask,
            format=format,
            table=table,
            columns=_pairs(column or []),
            no_header=no_header,
            encoding=encoding,
            date_order=date_order,
            decimal=decimal,
            owner=owner,
            relation=relation,
            list_id=list_id,
            skip_bad=skip_bad,
            rejects=rejects,
        )
    show_json(summary) if as_json else show_summary(summary)
    if dry_run:
        say("This was a dry run: nothing was changed.", aside=True)


@contextmanager
def _confirming_with(flags: list[str]) -> Iterator[None]:
    """The command that confirms a reading must go to the same store, in the same way."""
    try:
        yield
    except UnclearError as error:
        raise UnclearError(f"{error} {shlex.join(flags)}".rstrip()) from None


def _pairs(given: list[str]) -> dict[str, str]:
    pairs = {ours.strip(): theirs.strip() for ours, _, theirs in (pair.partition("=") for pair in given)}
    if len(pairs) < len(given) or not all(pairs.values()):
        raise OptionError("Give --column once for each of graphrec's columns, as in --column follower=src.")
    return pairs


def _ask(question: str) -> bool:
    return sys.stdin.isatty() and typer.confirm(f"{question}. Go on?", err=True)
