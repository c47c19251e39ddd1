"""The `load` command."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from graphrec.cli.options import DbOption, JsonFlag, flag, option, passed_flag, passed_option, with_options
from graphrec.cli.shared import opened, show_summary
from graphrec.cli.terminal import say, show_json
from graphrec.errors import OptionError

_CHANGES, _TABLES, _SERVICES, _BAD = "What changes", "Tables", "Twitter and Mastodon files", "Bad rows"


@with_options(
    passed_option(_TABLES, "table", str, "NAME", "Which table the files hold, such as follows."),
    passed_option(
        _TABLES,
        "column",
        list[str],
        "ROLE=NAME",
        "The file's name or position for a column, as in follower=src. Can be repeated. "
        "A flag of users also takes not:NAME, empty:NAME and filled:NAME, joined by commas.",
    ),
    passed_option(
        _TABLES, "attribute", list[str], "NAME", "A column of users to keep, for rules. Can be repeated."
    ),
    passed_flag(_TABLES, "mutual", "The follows are friendships: each counts both ways."),
    passed_flag(_TABLES, "no_header", "The first row is data."),
    passed_option(_TABLES, "encoding", str, "NAME", "The encoding, such as cp1252, if it is not UTF-8."),
    passed_option(_TABLES, "date_order", str, "dmy|mdy", "How to read a date such as 01/02/2024."),
    passed_option(_TABLES, "decimal", str, "point|comma", "The decimal mark, for a number such as 1,234."),
    passed_option(_SERVICES, "owner", str, "ACCOUNT", "Whose files these are: user@domain, or a Twitter id."),
    passed_option(_SERVICES, "relation", str, "NAME", "Whom the Twitter pages list: following or followers."),
    passed_option(_SERVICES, "list_id", str, "ID", "The Twitter list whose members these are.", "--list"),
    passed_flag(_BAD, "skip_bad", "Leave out bad rows, and save them to a file."),
    passed_option(_BAD, "rejects", Path, "FILE", "Where to save them. By default graphrec-rejects-N.jsonl."),
)
def load(
    paths: Annotated[list[str], typer.Argument(help="Files, folders, or - for standard input.")],
    format: Annotated[
        str | None,
        option(
            "NAME", "tables, snap, twitter, jetstream, mastodon, neo4j or postgresql. Detected by default."
        ),
    ] = None,
    sync: Annotated[
        bool, flag("--sync", "Also delete the stored rows that a supplied table lacks.", _CHANGES)
    ] = False,
    as_of: Annotated[
        str | None,
        option("TIME", "When the data was exported, or `now`. Newer events are kept.", panel=_CHANGES),
    ] = None,
    dry_run: Annotated[bool, flag("--dry-run", "Only say what would change.", _CHANGES)] = False,
    yes: Annotated[
        bool, flag("--yes", "Go on without asking: for a large sync, or over an unfinished load.", _CHANGES)
    ] = False,
    as_json: JsonFlag = False,
    db: DbOption = None,
    **options: Any,
) -> None:
    """Check files, then merge them into the store."""
    reading = {name: value for name, value in options.items() if value is not None}
    reading["columns"] = _column_mapping(reading.pop("column", []))
    reading["attributes"] = reading.pop("attribute", [])
    with opened(db) as graph:
        summary = graph.load(
            *paths, format=format, sync=sync, as_of=as_of, dry_run=dry_run, yes=yes or _confirm, **reading
        )
    show_json(summary) if as_json else show_summary(summary)
    if dry_run:
        say("This was a dry run: nothing was changed.", stderr=True)


def _column_mapping(given: list[str]) -> dict[str, str]:
    pairs = {ours.strip(): theirs.strip() for ours, _, theirs in (pair.partition("=") for pair in given)}
    if len(pairs) < len(given) or not all(pairs.values()):
        raise OptionError("Give --column once for each of graphrec's columns, as in --column follower=src.")
    return pairs


def _confirm(question: str) -> bool:
    return sys.stdin.isatty() and typer.confirm(f"{question}. Go on?", err=True)
