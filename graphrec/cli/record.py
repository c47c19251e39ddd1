"""The `record` command."""

import sys
from collections import Counter
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated, BinaryIO, cast

import typer

from graphrec.cli.options import DbOption, JsonFlag
from graphrec.cli.shared import opened
from graphrec.cli.terminal import say, show_json
from graphrec.errors import GraphrecError


def record(
    file: Annotated[Path, typer.Argument(help="A JSON Lines file of events, or - for standard input.")],
    as_json: JsonFlag = False,
    db: DbOption = None,
) -> None:
    """Store events: sign-ups, follows, blocks, impressions, clicks and more."""
    from graphrec.recording import jsonl

    totals = Counter(stored=0, repeated=0, ignored=0)
    # Detached, or Python would abort on closing it at exit while a thread still waits for input.
    stream = cast("TextIOWrapper[BinaryIO]", sys.stdin).detach() if str(file) == "-" else None
    batches = jsonl.from_stream(stream, "standard input") if stream else jsonl.from_file(file)
    with opened(db, quiet=True) as graph:
        try:
            for batch in batches:
                totals.update(vars(graph.record(batch)))
        except GraphrecError:
            if totals.total():
                say(f"The first {totals.total():,} events are recorded, and none after them.", stderr=True)
            raise
    show_json(totals) if as_json else say(f"Events {', '.join(f'{k}: {n:,}' for k, n in totals.items())}.")
