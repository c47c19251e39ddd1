"""X's archive, and saved output of API v1.1 and v2: pages, single objects, or twarc2's flattened ones."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from graphrec.reading import Job, ReadOptions, Source
from graphrec.tables import Batch

from ..decoding import head_text
from ..json_records import first_keys
from ..saved_api_output import feed_files
from . import archive, compliance
from .archive import owns_folder as owns_folder
from .parser import TwitterParser

_SIGNATURES = [
    {"__twarc"},
    {"public_metrics"},
    {"referenced_tweets"},
    {"referenced_posts"},
    {"edit_history_tweet_ids"},
    {"edit_history_post_ids"},
    {"next_cursor"},
    {"meta", "result_count"},
    {"author/", "username", "text"},
    *({"id_str", key} for key in ("screen_name", "user/", "entities/", "delete/")),
    *({"data/", "id", key} for key in ("username", "text", "owner_id", "includes")),
]
"""A file is Twitter's if `first_keys` finds all the keys of one of these sets."""


def recognises(source: Source, options: ReadOptions) -> bool:
    if archive.recognises(source, options) or compliance.recognises(source, options):
        return True
    is_relation_given = options.relation or options.list_id
    ids = r"\s*\[?\s*\d+\s*?[,\n\]]" if is_relation_given else r"\s*\d+\n"
    if (is_relation_given or ".json" in source.filename) and re.match(ids, head_text(source, options) + "\n"):
        return True  # bare ids, as `twarc friends` prints them
    keys = first_keys(source, options)
    return not options.columns and any(signature <= keys for signature in _SIGNATURES)


def read(sources: Sequence[Source], job: Job) -> Iterator[Batch]:
    if any(compliance.recognises(source, job.options) for source in sources):
        yield from compliance.read(sources, job)
        return
    parser = TwitterParser(job)
    archived = [source for source in sources if archive.recognises(source, job.options)]
    saved = [source for source in sources if source not in archived]
    from_api = feed_files(saved, job, "Twitter API output", parser.add)
    for _ in chain(archive.feed_archives(archived, job, parser), from_api):
        yield from parser.out.drain_if_full()
    yield from parser.finish()
