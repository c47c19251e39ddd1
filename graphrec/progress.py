"""Progress reports for long tasks. The library is silent; the CLI passes a subclass that prints."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Advance = Callable[[int], None]


class Progress:
    @contextmanager
    def step(self, label: str, total: int | None = None) -> Iterator[Advance]:
        """Wraps one stage. Call what it yields with the number of units just finished."""
        yield lambda units: None

    def notice(self, text: str) -> None:
        """Reports a warning or remark, apart from the result."""


SILENT = Progress()
