"""The `demo` command."""

import shlex
from typing import Annotated

import typer

from graphrec.cli.options import JsonFlag, flag, option
from graphrec.cli.shared import opened, show_suggestions
from graphrec.cli.terminal import say


def demo(
    users: Annotated[
        int, typer.Option(metavar="N", min=50, max=100_000, help="How many users to generate.")
    ] = 3000,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="The same seed gives the same network.")] = 0,
    clear: Annotated[bool, flag("--clear", "Remove the demo from the store.")] = False,
    as_json: JsonFlag = False,
    # Not from GRAPHREC_DB: that names the store with real people in it.
    db: Annotated[str, option("STORE", "An empty folder or Neo4j database.")] = "graphrec-demo.db",
) -> None:
    """Generate a network in a store of its own, and show suggestions."""
    from graphrec.demo import DEMO_USER, generate
    from graphrec.demo.loading import install, remove

    with opened(db) as graph:
        if clear:
            remove(graph.store, graph.progress)
            graph.index_directory.erase()
            say(f"The demo is gone from {db}, which now takes your own data.")
            return
        install(graph.store, generate(users, seed), graph.progress)
        totals, suggestions = graph.stats(), graph.recommend(DEMO_USER)
    sizes = ", ".join(f"{totals[kind]:,} {kind}" for kind in ("users", "follows", "tweets", "lists"))
    say(f"A network generated from seed {seed}, with no real people: {sizes}.", stderr=as_json)
    say(f"Who {DEMO_USER} could follow:", stderr=as_json)
    show_suggestions(suggestions, as_json)
    say(f"Next, try: graphrec profile {DEMO_USER} --db {shlex.quote(db)}", stderr=True)
