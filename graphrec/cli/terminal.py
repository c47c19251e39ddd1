"""Printing: results to standard output, progress and notices to standard error."""

import json
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict

import rich.progress
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from graphrec.progress import Advance, Progress

LOG_SECONDS = 15
_PIPED_WIDTH = 10_000  # a pipe gets each row on one line
# Control codes, line separators and bidirectional overrides.
_UNSAFE = dict.fromkeys([*range(32), *range(127, 160), *range(0x2028, 0x202F), *range(0x2066, 0x206A)], " ")


def printable(value: object) -> Text:
    """Names and bios come from users, so neither the terminal nor Rich may take them as commands."""
    return Text(str(value).translate(_UNSAFE))


def say(text: object, *, stderr: bool = False) -> None:
    Console(stderr=stderr).print(printable(text), soft_wrap=True)


def show_json(value: object) -> None:
    print(json.dumps(value, indent=2, default=asdict))


def show_table(headers: Sequence[str], rows: Iterable[Sequence[object]], right: Iterable[str] = ()) -> None:
    """`right` names the columns of numbers."""
    numbers = set(right)
    columns = [
        Column(
            printable(header),
            justify="right" if header in numbers else "left",
            no_wrap=header in numbers,
            overflow="fold",
        )
        for header in headers
    ]
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*map(printable, row))
    Console(width=None if sys.stdout.isatty() else _PIPED_WIDTH).print(table)


class TerminalProgress(Progress):
    """Draws bars on a terminal. In a log, prints a line for each step, and a count every `LOG_SECONDS`."""

    def __init__(self) -> None:
        self._console = Console(stderr=True)
        self._bars = rich.progress.Progress(
            rich.progress.TextColumn("{task.description}", markup=False),
            rich.progress.BarColumn(),
            rich.progress.TaskProgressColumn(),
            rich.progress.TimeElapsedColumn(),
            console=self._console,
            transient=True,
            redirect_stdout=False,
        )

    @contextmanager
    def step(self, label: str, total: int | None = None) -> Iterator[Advance]:
        if not self._console.is_terminal:
            self.notice(f"{label}...")
            yield self._log_counter(label, total)
            return
        task = self._bars.add_task(printable(label).plain, total=total)
        self._bars.start()
        try:
            yield lambda units: self._bars.advance(task, units)
        finally:
            self._bars.remove_task(task)
            if not self._bars.tasks:
                self._bars.stop()

    def _log_counter(self, label: str, total: int | None) -> Advance:
        done, last = 0, time.monotonic()

        def advance(units: int) -> None:
            nonlocal done, last
            done += units
            if time.monotonic() - last >= LOG_SECONDS:
                last = time.monotonic()
                self.notice(f"{label}: {done:,}" + (f" of {total:,} ({done / total:.0%})" if total else ""))

        return advance

    def notice(self, text: str) -> None:
        self._console.print(printable(text), soft_wrap=True)
