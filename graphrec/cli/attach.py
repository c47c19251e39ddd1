"""The `attach` command."""

import shlex
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graphrec.cli.options import flag, option
from graphrec.cli.rules import show_report
from graphrec.cli.shared import show_counts
from graphrec.cli.terminal import TerminalProgress, say, show_table
from graphrec.errors import OptionError

if TYPE_CHECKING:
    from graphrec.attaching.mapping_file import MappingFile


def attach(
    graph: Annotated[str, typer.Argument(help="A bolt:// or neo4j:// address, or a mapping file to check.")],
    out: Annotated[Path, option("FILE", "The mapping file to write.")] = Path("site.toml"),
    told: Annotated[
        list[str] | None, option("NAME=YOURS", "What a name stands for, such as User.id=email.", "--map")
    ] = None,
    ignore_rest: Annotated[
        bool, flag("--ignore-rest", "Declare that nothing undecided is a block or keeps anything private.")
    ] = False,
    queries: Annotated[
        bool, flag("--queries", "Print the saved queries for Neo4j Browser, with your graph's names.")
    ] = False,
) -> None:
    """Use a Neo4j graph that you already have, in place. Nothing in it is changed."""
    from graphrec.attaching.mapping_file import MappingFile, proposed
    from graphrec.cli.attach_questions import ask
    from graphrec.store.attached.mapping import read_document

    is_new = "://" in graph
    file = out if is_new else Path(graph)
    names = [
        (name.strip(), theirs.strip()) for name, _, theirs in (each.partition("=") for each in told or ())
    ]
    if file.suffix.lower() != ".toml":
        raise OptionError(
            "End the name of --out in .toml, which is how --db knows it."
            if is_new
            else f"`{graph}` is neither an address such as bolt://HOST:7687 nor a .toml file."
        )
    if queries:
        if is_new or names or ignore_rest:
            raise OptionError("--queries needs the mapping file alone: graphrec attach site.toml --queries")
        _show_queries(file)
        return
    with MappingFile(file, proposed(graph, file, dict(names)) if is_new else read_document(file)) as mapping:
        for name, theirs in names:
            mapping.map(name, theirs)
        if is_new:
            _show_names(mapping)
        if ignore_rest and (rest := mapping.inventory.undecided):
            mapping.ignore(rest)
            say(f"Ignored from now on: {', '.join(map(str, rest))}")
        mapping.save()
        if _is_at_a_terminal():
            ask(mapping)
        _show_report(mapping)
        _show_next_step(mapping, is_new)
        if mapping.inventory.undecided and not is_new:
            raise typer.Exit(1)


def _is_at_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _show_queries(file: Path) -> None:
    from graphrec.attaching.saved_queries import saved_queries
    from graphrec.store.attached.mapping import read_site
    from graphrec.store.attached.store import AttachedStore

    with closing(AttachedStore.of(read_site(file))) as store:
        print("\n".join(f"{text.rstrip()};\n" for text in saved_queries(store)))


def _show_names(mapping: "MappingFile") -> None:
    settings = mapping.document.unwrap()
    rows = [(k, v if isinstance(v, str) else ", ".join(v)) for k, v in settings["names"].items() if v]
    rows += ((kind, each["path"]) for kind, each in settings.get("interactions", {}).items())
    show_table(("graphrec", "your graph"), rows)
    say("")
    for meaning, key in (("both ways", "mutual"), ("against its arrow", "reversed")):
        if key in settings:
            say(f"Read {meaning}: {', '.join(settings[key])}")


def _show_report(mapping: "MappingFile") -> None:
    from graphrec.cli.attach_questions import effect
    from graphrec.store.attached.checking import missing_indexes

    show_counts({kind: total for kind, total in mapping.store.totals().items() if total})
    say("")
    say(f"One follow, as graphrec reads it: {mapping.example()}")
    hidden = mapping.hidden()
    for name, counts in hidden.items():
        say(effect(name, *counts))
    if not any(name.startswith("User.") for name in hidden):
        say("No flag hides any account.")
    if rules := mapping.store.site.rules:
        from graphrec.client.rules_report import checked_report

        show_report(checked_report(mapping.store, rules, TerminalProgress()))
    for label, (count, total) in mapping.unread().items():
        say(f"{count:,} of {total:,} {label} nodes are on none of your paths, and so exclude nobody.")
    missing = missing_indexes(mapping.store.site, mapping.store.schema)
    for statement, purpose in missing.items():
        say(f"An index is missing for {purpose}. graphrec creates none, so run: {statement}")
    if not missing:
        say("The live reads have the indexes that they need.")


def _show_next_step(mapping: "MappingFile", is_new: bool) -> None:
    inventory, file = mapping.inventory, shlex.quote(str(mapping.file))
    wrote = f"Wrote {mapping.file}. " * is_new
    say("")
    if not inventory.undecided:
        say(f"{wrote}Nothing is undecided. Next: graphrec recommend USER --db {file}")
        return
    rows = ((item, f"{inventory.totals[item]:,}") for item in inventory.undecided)
    show_table(("undecided", "count"), rows, right=("count",))
    say("")
    say(f"{wrote}Any of these could be a block or a privacy flag, so there are no suggestions yet.")
    say(f"To be asked about each, run this at a terminal: graphrec attach {file}")
    say(f"Or map those that matter under [names], and then run: graphrec attach {file} --ignore-rest")
