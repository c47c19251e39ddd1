"""Options and output that several commands share."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphrec import options
from graphrec.cli.terminal import TerminalProgress, say, show_json, show_table
from graphrec.progress import SILENT
from graphrec.results import Suggestions

if TYPE_CHECKING:
    from graphrec.client import Graph
    from graphrec.loading.summary import Summary

Db = Annotated[
    str | None,
    typer.Option(
        envvar="GRAPHREC_DB",
        help="A folder, a bolt:// or neo4j:// address, or the .toml file of an attached graph.",
        show_default="graphrec.db",
    ),
]
IndexDir = Annotated[Path | None, typer.Option(help="Keep the index here, one folder for each store.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
User = Annotated[str, typer.Argument(help="An id or a handle.")]
Command = Callable[..., None]


def _option(name: str, kind: Any, panel: str, text: str, *flags: str) -> inspect.Parameter:
    default = getattr(options.Options, name)
    shown = ",".join(default) if isinstance(default, tuple) else str(default or "")
    option = typer.Option(*flags, help=text, rich_help_panel=panel, show_default=shown or False)
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, option]
    )


def _any_of(choices: Iterable[str]) -> str:
    return ", ".join(choices)


_WHO, _HOW, _FILTER = "Whom to suggest", "Strategy", "Feature-weight filter"
_SCORING = (
    _option("k", int, _WHO, "How many.", "-k", "--k"),
    _option("offset", int, _WHO, "Skip this many, for a later page."),
    _option("exclude", list[str], _WHO, "An account to leave out. Can be repeated."),
    _option("strangers", bool, _WHO, "Leave out the user's followers.", "--strangers"),
    _option("bots", bool, _WHO, "Let bots in.", "--bots"),
    _option("dormant", bool, _WHO, "Let in accounts that have been silent for six months.", "--dormant"),
    _option("niche", bool, _WHO, "Favour small accounts over celebrities.", "--niche"),
    _option("interests", str, _WHO, "Words to go on, for a user with little history."),
    _option("like", list[str], _WHO, "An account to find more of. Can be repeated."),
    _option("diversity", float, _WHO, "From 0 (by score alone) to 1 (as unlike each other as can be)."),
    _option("strategy", str, _HOW, f"{_any_of(options.STRATEGIES)}."),
    _option(
        "source", str, _HOW, f"Interests from the first that the data has of {_any_of(options.SOURCES)}."
    ),
    _option("facet", str, _HOW, "For facet: the query, F1 to F7."),
    _option("region", str, _HOW, f"For facet: the documents. {_any_of(options.REGIONS)}."),
    _option(
        "profile", str, _HOW, "For profile: the documents. user, friends, followers, or several joined by +."
    ),
    _option("query", str, _HOW, "For profile: the user's `own` top terms, or those of the same `profile`."),
    _option("ids", str, _HOW, "For collaborative: friends or followers."),
    _option("text", str, _HOW, "For search: the words."),
    _option("filter", str, _FILTER, "`weights` turns it on."),
    _option("features", str, _FILTER, f"Any of {_any_of(options.FEATURES)}."),
    _option("alpha", float, _FILTER, "Popular from this many followers for each account followed."),
    _option("beta1", float, _FILTER, "Active from this many posts."),
    _option("beta2", float, _FILTER, "Active up to this many posts."),
    _option("delta", float, _FILTER, "A feature is relevant from this share of friends."),
    _option("gamma", float, _FILTER, "The share of the relevant weight that an account must pass."),
)


def with_options(*only: str, but: Iterable[str] = ()) -> Callable[[Command], Command]:
    """Gives a command the fields of `Options` as flags. They arrive in its `**options`, None if not given."""

    def decorate(command: Command) -> Command:
        own = [p for p in inspect.signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
        added = [p for p in _SCORING if (p.name in only or not only) and p.name not in but]
        command.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        command.__annotations__ = {p.name: p.annotation for p in (*own, *added)}
        return command

    return decorate


@contextmanager
def opened(db: str | None, index_dir: Path | None = None, quiet: bool = False) -> Iterator["Graph"]:
    from graphrec.client import connect

    with connect(db, index_dir=index_dir, progress=SILENT if quiet else TerminalProgress()) as graph:
        yield graph


def show_suggestions(suggestions: Suggestions, as_json: bool) -> None:
    if as_json:
        show_json(suggestions)
    elif suggestions:
        columns: dict[str, list[object]] = {
            "#": [each.rank for each in suggestions],
            "account": [each.handle or each.id for each in suggestions],
            "name": [each.name or "" for each in suggestions],
            "score": [
                f"{each.score:.4g}" if each.score < 1000 else f"{each.score:.0f}" for each in suggestions
            ],
            "reason": [each.reason for each in suggestions],
            "link": [each.url or "" for each in suggestions],
        }
        filled = {header: cells for header, cells in columns.items() if any(cells)}
        show_table(list(filled), zip(*filled.values(), strict=True), right=("#", "score"))


def show_summary(summary: "Summary") -> None:
    headers = ("added", "changed", "unchanged", "removed")
    rows = ([name, *(f"{getattr(change, h):,}" for h in headers)] for name, change in summary.tables.items())
    show_table(("table", *headers), rows, right=headers)
    for flag, lifted in summary.loosened.items():
        say(f"Accounts that lose their `{flag}` setting: {lifted.accounts:,} ({lifted.blank:,} blank).")
    if summary.kept:
        say(f"Rows kept as they are, because an event is newer than the data: {summary.kept:,}. See --as-of.")
    if summary.excluded:
        say(
            f"Follows and requests dropped, because a block or a follow rules them out: {summary.excluded:,}."
        )
    if summary.self_links:
        say(f"Self-follows and other links to oneself dropped: {summary.self_links:,}.")
    if summary.forgotten:
        say(f"Rows dropped because they name someone forgotten: {summary.forgotten:,}.")
