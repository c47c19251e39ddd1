"""What the loaders of recorded API output share: torn lines are counted, odd records are bad rows."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from graphrec.errors import GraphrecError, InputError
from graphrec.reading import Job, Source

from .json_records import records


def feed(
    sources: Sequence[Source], job: Job, kind: str, take: Callable[[Any, Source], None]
) -> Iterator[None]:
    """Gives each record to `take` and pauses. `take` raises ValueError with the cause for a bad one."""
    for source in sources:
        torn, whole = _Torn(), 0
        for number, record in records(source, job.options, torn.note):
            whole += 1
            try:
                take(record, source)
            except GraphrecError:
                raise
            except ValueError as error:
                job.reject(f"{source.name}, line {number}", str(error), record)
            except (AttributeError, LookupError, TypeError) as error:
                lack = f" (it lacks {error})" if isinstance(error, KeyError) else ""
                job.reject(f"{source.name}, line {number}", f"not shaped like {kind}{lack}", record)
            yield
        if torn.count > whole:
            raise InputError(f"{source.name}, line {torn.first}: not JSON, like most lines. Is it {kind}?")
        if torn.count:
            job.notice(f"{source.name}: torn lines skipped: {torn.count:,}, the first on line {torn.first}.")


class _Torn:
    count = first = 0

    def note(self, number: int, line: str) -> None:
        self.count, self.first = self.count + 1, self.first or number


def language(tag: Any) -> str | None:
    """`pt-BR` is `pt`. Codes such as `und` and Twitter's `qme` name no language."""
    code = (tag or "").split("-")[0].lower()
    return None if code in ("", "und", "zxx", "art") or (len(code) == 3 and code[0] == "q") else code
