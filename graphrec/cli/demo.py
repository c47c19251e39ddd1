"""The `demo` command."""

import shlex
from typing import Annotated

import typer

from graphrec.cli.shared import Json, opened, show_suggestions
from graphrec.cli.terminal import say
from graphrec.errors import StoreError


def demo(
    users: Annotated[int, typer.Option(min=50, max=100_000, help="The size of the network.")] = 3000,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same network.")] = 0,
    as_json: Json = False,
    # Not from GRAPHREC_DB: that names the store with real people in it.
    db: Annotated[str, typer.Option(help="An empty folder or Neo4j database.")] = "graphrec-demo.db",
) -> None:
    """Generate a network, in a store of its own, and show suggestions."""
    from graphrec.demo import DEMO_USER, generate

    network = generate(users, seed)
    with opened(db) as graph:
        if graph.store.marker() is None:
            graph.write(network)
        elif (known := graph.write(network, dry_run=True).tables["users"]).added or known.changed:
            raise StoreError(f"{db} holds another network, and the demo keeps out of it. Pass an empty --db.")
        totals, suggestions = graph.stats(), graph.recommend(DEMO_USER)
    sizes = ", ".join(f"{totals[kind]:,} {kind}" for kind in ("users", "follows", "tweets", "lists"))
    say(f"A network generated from seed {seed}, with no real people: {sizes}.", aside=as_json)
    say(f"Who {DEMO_USER} could follow:", aside=as_json)
    show_suggestions(suggestions, as_json)
    say(f"Next, try: graphrec profile {DEMO_USER} --db {shlex.quote(db)}", aside=True)
