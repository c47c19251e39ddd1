"""The `attach` command."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graphrec.cli.options import flag, option
from graphrec.cli.shared import show_counts
from graphrec.cli.terminal import say, show_table
from graphrec.errors import OptionError

if TYPE_CHECKING:
    from graphrec.store.attached.attaching import Report


def attach(
    graph: Annotated[str, typer.Argument(help="A bolt:// or neo4j:// address, or a mapping file to check.")],
    out: Annotated[Path, option("FILE", "The mapping file to write.")] = Path("site.toml"),
    queries: Annotated[
        bool, flag("--queries", "Print the saved queries for Neo4j Browser, with your graph's names.")
    ] = False,
) -> None:
    """Use a Neo4j graph that you already have, in place. Nothing in it is changed."""
    from graphrec.store.attached import attaching

    if "://" not in graph:
        if not graph.lower().endswith(".toml"):
            raise OptionError(f"`{graph}` is neither an address such as bolt://HOST:7687 nor a .toml file.")
        if queries:
            print("\n".join(f"{text.rstrip()};\n" for text in attaching.saved_queries(Path(graph))))
        else:
            _show_report(attaching.check(Path(graph)))
        return
    if queries:
        raise OptionError("--queries needs the mapping file: graphrec attach site.toml --queries")
    if out.suffix.lower() != ".toml":
        raise OptionError("End the name of --out in .toml, which is how --db knows it.")
    proposal, report = attaching.attach(graph, out)
    rows = [(name, _listed(theirs)) for name, theirs in proposal.names.items() if theirs]
    rows += ((kind, each["path"]) for kind, each in proposal.interactions.items())
    show_table(("graphrec", "your graph"), rows)
    say("")
    for meaning, types in (("both ways", proposal.mutual), ("against its arrow", proposal.reversed)):
        if types:
            say(f"Read {meaning}: {', '.join(dict.fromkeys(types))}")
    _show_report(report)
    if proposal.unused:
        say(f"Not used: {', '.join(proposal.unused)}. Map any that is a block or keeps something private.")
    say("")
    say(f"Wrote {out}. Correct it if need be, then: graphrec recommend USER --db {shlex.quote(str(out))}")


def _listed(names: str | list[str]) -> str:
    return names if isinstance(names, str) else ", ".join(names)


def _show_report(report: "Report") -> None:
    show_counts({kind: total for kind, total in report.totals.items() if total})
    say("")
    say(f"One follow, as graphrec reads it: {report.example}")
    if report.unmapped:
        say(f"The mapping names no {', '.join(report.unmapped)}. If your site has them, add them.")
    if not report.missing_indexes:
        say("The live reads have the indexes that they need.")
    for statement, purpose in report.missing_indexes.items():
        say(f"An index is missing for {purpose}. graphrec creates none, so run: {statement}")
