"""Copies tables out of a Neo4j or PostgreSQL database that a TOML file names."""

import re
from collections.abc import Iterator, Sequence

from graphrec.reading import Job, ReadOptions, Source
from graphrec.store.history import AsOf
from graphrec.tables import Batch, utc_now

from ..decoding import head_text
from . import neo4j_graph, postgresql, source_file


def recognises(source: Source, options: ReadOptions) -> bool:
    # Only a file that was named may open a connection.
    if source.in_folder:
        return False
    first_setting = r'(\s*#.*\n)*+\s*(\[(tables|names)\]|(uri|username|database|mapping) *= *["\'])'
    return source.filename.endswith(".toml") or bool(re.match(first_setting, head_text(source, options)))


def read(sources: Sequence[Source], job: Job) -> Iterator[Batch]:
    for source in sources:
        given = source_file.parse(source, job.options)
        if source_file.kind_of(given) is source_file.POSTGRESQL:
            settings, queries = source_file.settings_and_queries(source.name, given)
            yield from postgresql.read(source, settings["uri"], queries, job)
            continue
        job.date(source, AsOf(utc_now(), is_exact=True))
        if "names" in given or "mutual" in given or "interactions" in given:
            yield from neo4j_graph.read_by_names(source.name, given)
        else:
            yield from neo4j_graph.read(
                source.name, *source_file.settings_and_queries(source.name, given), job
            )
