"""The results of X's batch compliance jobs, which name the tweets or accounts that are no longer public."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from graphrec.errors import InputError, OptionError
from graphrec.reading import Job, ReadOptions, Source
from graphrec.tables import Batch

from ..batching import id_array, removal, removal_by, rows
from ..decoding import head_text, show
from ..json_records import JsonObject, first_keys, json_records, looks_like_json
from ..saved_api_output import feed
from .objects import id_of
from .withdrawals import posts_of, stored_retweets_of

_FIELDS = {"id", "action", "reason"}
_FLAG_OF_REASON = {"protected": "private", "suspended": "suspended", "deactivated": "suspended"}
_REASONS = ("deleted", *_FLAG_OF_REASON)
_VALUES = [re.compile(r'"action":\s*"delete"'), re.compile(rf'"reason":\s*"(?:{"|".join(_REASONS)})"')]
_NO_LOCATION = "scrub_geo"  # asks to drop a tweet's location, which is not stored
_ACCOUNT_EVENTS = [f"user_{un}{verb}/" for un in ("", "un") for verb in ("delete", "protect", "suspend")]
_OTHER_EVENTS = ["tweet/", "scrub_geo/", "user_withheld/", "user_profile_modification/"]
_STREAMS_AND_JOBS = [
    *({key, "timestamp_ms"} for key in _ACCOUNT_EVENTS),
    *({"data/", key, "event_at"} for key in _ACCOUNT_EVENTS + _OTHER_EVENTS),
    {"upload_expires_at", "download_expires_at"},
]
"""The keys of the other compliance files. They are recognised only so that they never load as a table."""


def recognises(source: Source, options: ReadOptions) -> bool:
    head = head_text(source, options)
    if not looks_like_json(head):
        return any(_are_fields(re.findall(r"\w+", line.lower())) for line in head.splitlines()[:10])
    first_record = re.findall(r'"(\w+)"\s*:', head.partition("}")[0])
    has_values = all(value.search(head) for value in _VALUES)
    return _are_fields(first_record) or has_values or _is_stream_or_job(source, options)


def read(sources: Sequence[Source], job: Job) -> Iterator[Batch]:
    for source in sources:
        _check(source, job)
    ids_by_reason: dict[str, set[str]] = defaultdict(set)

    def add(result: JsonObject) -> None:
        action, reason = result["action"], result["reason"]
        if reason == _NO_LOCATION:
            return
        if action != "delete":
            raise ValueError(f"the action {show(action)} is not 'delete'")
        if job.options.table == "users" and reason not in _REASONS:
            raise ValueError(f"the reason {show(reason)} is not one that X gives for an account")
        ids_by_reason[reason].add(id_of(result))

    for source in sources:
        for _ in feed(source.name, _results(source, job), job, "a compliance result", add):
            pass
    named = set[str]().union(*ids_by_reason.values())
    if job.options.table == "tweets":
        stored = job.stored("tweets", id_array(named)).to_pylist()
        yield from removal_by("tweets", "id", sorted(named))
        yield from removal("interactions", ["user", "key"], ((row["author"], row["id"]) for row in stored))
    else:
        for reason, flag in _FLAG_OF_REASON.items():
            yield from rows("users", ({"id": user, flag: True} for user in sorted(ids_by_reason[reason])))
        yield from stored_retweets_of(named, job)
        yield from posts_of(named)
        yield from removal_by("users", "id", sorted(ids_by_reason["deleted"]))
    job.notice(
        f"Read as compliance results. The {job.options.table} that are no longer public: {len(named):,}."
    )


def _are_fields(names: list[str]) -> bool:
    return set(names) - {"created_at"} == _FIELDS or set(names) >= {*_FIELDS, "redacted_at"}


def _results(source: Source, job: Job) -> Iterator[tuple[int, JsonObject]]:
    """Unlike a recording's, a torn line is a bad row: it would leave something stored that must go."""
    return json_records(
        source,
        job.options,
        lambda number, line: job.reject(f"{source.name}, line {number}", "not JSON", line),
    )


def _is_stream_or_job(source: Source, options: ReadOptions) -> bool:
    keys = first_keys(source, options)
    return any(signature <= keys for signature in _STREAMS_AND_JOBS)


def _check(source: Source, job: Job) -> None:
    if not recognises(source, job.options):
        raise OptionError(
            f"{source.name} is given with compliance results, which apply to what is already stored. "
            "Load the other files first, and then the results alone."
        )
    if _is_stream_or_job(source, job.options):
        raise InputError(
            f"{source.name} holds events of X's compliance stream, or describes a compliance job. graphrec "
            "reads only the results of a batch compliance job, from `twarc2 compliance-job download`."
        )
    if not looks_like_json(head_text(source, job.options)):  # a spreadsheet may have rounded the ids
        raise InputError(f"{source.name} is a table of X's compliance results. Load the JSON that X gave.")
    if job.options.table not in ("users", "tweets"):
        raise OptionError(
            f"{source.name} holds X's compliance results, which do not say whether their ids are accounts or "
            "tweets. Give --table users or --table tweets."
        )
    if job.is_sync:
        raise OptionError(
            f"{source.name} names only what must go, not all that stays. Load it without --sync."
        )
