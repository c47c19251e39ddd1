"""The `rules` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graphrec.cli.options import DbOption, IndexDirOption, JsonFlag, flag
from graphrec.cli.shared import opened
from graphrec.cli.terminal import say, show_json
from graphrec.errors import OptionError
from graphrec.rules_file import as_toml

if TYPE_CHECKING:
    from graphrec.client.rules_report import RulesReport


def rules(
    file: Annotated[Path | None, typer.Argument(help="A TOML file, whose rules replace the store's.")] = None,
    clear: Annotated[bool, flag("--clear", "Remove all the rules.")] = False,
    as_json: JsonFlag = False,
    db: DbOption = None,
    index_dir: IndexDirOption = None,
) -> None:
    """Print or set your site's rules: who may see whom, and who gets a chance."""
    if file and clear:
        raise OptionError("Give a file or --clear, not both. A file replaces all the rules.")
    with opened(db, index_dir) as graph:
        if file or clear:
            report = graph.set_rules(file)
            if as_json:
                show_json(report)
            else:
                say("The rules are set." if file else "The store has no rules now.")
                show_report(report)
        elif as_json:
            show_json(graph.rules())
        else:
            print(as_toml(graph.rules()) or "# No rules are set.\n", end="")


def show_report(report: "RulesReport") -> None:
    of_all = f"of {report.accounts:,} accounts"
    if report.groups is not None:
        say(
            f"same: {report.groups:,} group{'s' * (report.groups != 1)}. {report.without_group:,} {of_all} "
            "lack a value, and so see nobody and are seen by nobody."
        )
    for number, counts in enumerate(report.never, start=1):
        unknown = f" An unknown value counts as a match for {counts.unknown:,}." if counts.unknown else ""
        say(f"never {number}: hides {counts.accounts:,} {of_all} from {counts.users:,}.{unknown}")
    for number, count in enumerate(report.boosted, start=1):
        say(f"boost {number}: applies to {count:,} {of_all}.")
    if report.max_share:
        say(f"max_share: the cap is {100 * report.max_share:g}% of users for each account.")
    if report.withdrawn:
        say(f"Stored suggestions withdrawn: {report.withdrawn:,}. `graphrec batch --write` fills the gaps.")
