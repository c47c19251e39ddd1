"""Feeds saved API records to a parser. A torn line is skipped, and a malformed record is a bad row."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from graphrec.errors import GraphrecError, InputError
from graphrec.reading import Job, Source

from .json_records import JsonValue, json_records


def feed(
    name: str,
    records: Iterable[tuple[int, JsonValue]],
    job: Job,
    kind: str,
    parse: Callable[[JsonValue], None],
) -> Iterator[None]:
    """Yields after each record, so that the caller can pass full batches on.

    `parse` raises ValueError with the cause for a bad record. `kind` says in messages what was expected.
    """
    for number, record in records:
        try:
            parse(record)
        except GraphrecError:
            raise
        except ValueError as error:
            job.reject(f"{name}, line {number}", str(error), record)
        except (AttributeError, LookupError, TypeError) as error:
            lack = f" (it lacks {error})" if isinstance(error, KeyError) else ""
            job.reject(f"{name}, line {number}", f"not shaped like {kind}{lack}", record)
        yield


def feed_files(
    sources: Sequence[Source], job: Job, kind: str, parse: Callable[[Source, JsonValue], None]
) -> Iterator[None]:
    """`feed` for JSON files. A recorder that was stopped or restarted leaves torn lines in them."""
    for source in sources:
        torn, whole = _TornLines(), 0
        records = json_records(source, job.options, torn.note)
        for _ in feed(source.name, records, job, kind, partial(parse, source)):
            whole += 1
            yield
        if torn.count > whole:
            raise InputError(f"{source.name}, line {torn.first}: not JSON, like most lines. Is it {kind}?")
        if torn.count:
            job.notice(f"{source.name}: torn lines skipped: {torn.count:,}, the first on line {torn.first}.")


class _TornLines:
    count = first = 0

    def note(self, number: int, line: str) -> None:
        self.count, self.first = self.count + 1, self.first or number
