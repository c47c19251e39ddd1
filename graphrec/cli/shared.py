"""What several commands do: open the store, and print the library's results."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from graphrec.cli.terminal import TerminalProgress, say, show_json, show_table
from graphrec.progress import SILENT
from graphrec.results import Suggestions, web_link

if TYPE_CHECKING:
    from graphrec.client import Graph
    from graphrec.loading.summary import Summary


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
            "link": [web_link(each.url) or "" for each in suggestions],
        }
        filled = {header: cells for header, cells in columns.items() if any(cells)}
        show_table(list(filled), zip(*filled.values(), strict=True), right=("#", "score"))


def show_counts(counts: Mapping[str, int]) -> None:
    show_table(("kind", "count"), ((kind, f"{count:,}") for kind, count in counts.items()), right=("count",))


def show_summary(summary: "Summary") -> None:
    headers = ("added", "changed", "unchanged", "removed")
    rows = ([name, *(f"{getattr(change, h):,}" for h in headers)] for name, change in summary.tables.items())
    show_table(("table", *headers), rows, right=headers)
    for name, each in summary.attributes.items():
        counts = f"{each.users:,} with a value, {each.changed:,} changed, {each.cleared:,} cleared"
        say(f"Attribute `{name}` of users: {counts}.")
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
