"""The command line. It parses options and prints results; the work is in `graphrec.client`."""

import sys
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from graphrec.cli import (
    administration,
    attach,
    batch,
    crawl,
    demo,
    evaluate,
    feedback,
    load,
    outcomes,
    record,
    rules,
    serve,
    suggest,
)
from graphrec.cli.terminal import say
from graphrec.errors import GraphrecError
from graphrec.version import version


class _BareFlags:
    """Keeps Typer from printing `<bool>` after each flag in the help, as if it took a value."""

    def get_params(self, ctx: Any) -> Any:
        parameters = super().get_params(ctx)  # type: ignore[misc]
        for parameter in parameters:
            if getattr(parameter, "is_flag", False):
                parameter.metavar = ""
        return parameters


class _RootCommand(_BareFlags, TyperGroup): ...


class _Subcommand(_BareFlags, TyperCommand): ...


app = typer.Typer(
    cls=_RootCommand,
    help="Who to follow, with a reason for each suggestion.\n\nTo try it, run: graphrec demo",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode="rich",
    pretty_exceptions_enable=False,  # they would print local variables, a password among them
)
_PANELS: dict[str, list[Any]] = {
    "Get a network": [demo.demo, load.load, attach.attach, crawl.crawl],
    "Suggest accounts": [
        suggest.recommend,
        batch.batch,
        suggest.search,
        suggest.similar,
        suggest.why,
        evaluate.evaluate,
    ],
    "Run a site": [serve.serve, rules.rules, record.record, outcomes.outcomes],
    "Record feedback": [feedback.follow, feedback.unfollow, feedback.dismiss],
    "Look after the store": [
        administration.stats,
        administration.index,
        administration.export,
        administration.forget,
    ],
    "From the papers": [suggest.profile],
}
for panel, commands in _PANELS.items():
    for command in commands:
        app.command(cls=_Subcommand, rich_help_panel=panel)(command)


def _print_version(asked: bool) -> None:
    if asked:
        say(f"graphrec {version()}")
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[bool, typer.Option("--version", help="Print the version.", callback=_print_version)] = False,
) -> None: ...


def main() -> None:
    try:
        app()
    except GraphrecError as error:
        say(f"Error: {error}", stderr=True)
        sys.exit(1)
