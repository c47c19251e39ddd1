"""Loads graphrec's tables from CSV and its relatives, Parquet, JSON, xlsx, graph files and data frames.

`parsing` turns a file into raw tables. `mapping` decides which table and columns each holds. `conversion`
types the cells with `values`, applies `status_columns` and `attribute_columns`, and runs `cross_file_checks`.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack

from graphrec.errors import InputError
from graphrec.reading import Frame, Job, ReadOptions, Source
from graphrec.tables import Batch

from ..decoding import head_text
from ..json_records import looks_like_json
from .conversion import convert_tables
from .mapping.names import named_table
from .parsing.delimited import read_delimited
from .parsing.graphs import graph_kind, read_graph
from .parsing.typed import read_frame, read_json, read_parquet
from .parsing.workbook import read_workbook
from .raw_table import RawTable

_JSON = (".json", ".jsonl", ".ndjson")
_TEXT = (".csv", ".tsv", ".tab", ".psv", ".txt", ".edges", ".edgelist")
_SUFFIXES = (*_TEXT, *_JSON, ".parquet", ".xlsx", ".graphml", ".gexf", ".gml", ".net", ".mtx", ".adjlist")
_PARTITION = re.compile(r"(part|data|chunk)?[-_]?\d+\b.*")
_UNSUPPORTED = {
    rb"\xd0\xcf\x11\xe0": "an xls or password-protected workbook. Save it as xlsx or CSV",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|\x1f\x8b": "compressed, and not just by gzip. Unpack it",
    rb"SQLite format": "a SQLite database. Export its tables as CSV",
    rb"\s*(-- (MySQL|MariaDB|phpMyAdmin)|--\s+-- PostgreSQL)|PGDMP": "a SQL dump. Export it as CSV",
    rb"\x80[\x02-\x05]": "a Python pickle, which could run code. Save the table as Parquet or CSV",
    rb"ARROW1": "an Arrow or Feather file. Save it as Parquet",
    rb"(?s).{1,2}\xa2eroots": "a Bluesky repository (CAR). Read the account with `graphrec crawl`",
    rb"%PDF-": "a PDF. Export the table as CSV",
    rb"\s*(strict\s+)?(di)?graph\b[^\n,;]*\{": "a Graphviz graph. Export it as GraphML or an edge list",
    rb"(\d+:[ \t][\d, ]*\r?\n){2}": "an adjacency list with colons. Save it as .adjlist, with spaces alone",
    rb"(?i)nodedef>": "a GDF graph. Export it as GraphML",
    rb"(?i)dl\s+n ?=": "a UCINET DL graph. Export it as GraphML",
    rb"(\d+ [^\d\n].*\n)+#\r?\n\d+ \d": "a TGF graph. Export it as GraphML",
    rb"(?i)\s*<(\?xml|!doctype|html)": "XML or a web page. Export the table as CSV",
}


def recognises(source: Source, options: ReadOptions) -> bool:
    """This loader is asked last. It goes by the file's name, so that notes can lie beside the tables."""
    if re.match(r"(readme|licen[cs]e|notes?|changelog|requirements)\b", source.filename):
        return False
    has_data = source.filename.endswith(_SUFFIXES) or source.filename.startswith("out.")  # KONECT's
    return (has_data and source.size != 0) or bool(named_table([source.filename]))


def read(sources: Sequence[Source], job: Job) -> Iterator[Batch]:
    with ExitStack() as cleanup:
        yield from convert_tables(
            (raw for source in sources for raw in _raw_tables(source, job, cleanup)), job
        )


def read_frames(frames: Sequence[Frame], job: Job) -> Iterator[Batch]:
    return convert_tables((read_frame(table, frame, job.options) for table, frame in frames), job)


def _raw_tables(source: Source, job: Job, cleanup: ExitStack) -> Iterator[RawTable]:
    source.as_file()  # a column may have to be read twice
    head, text = source.head, head_text(source, job.options)
    # Spark and DuckDB name a folder after the table, and number its files.
    is_partition = _PARTITION.fullmatch(source.filename) and source.in_folder
    titles = [source.path.parent.name if is_partition else source.path.name]
    if kind := graph_kind(source, text):
        yield from read_graph(source, kind, titles, job)
    elif kind := next((kind for pattern, kind in _UNSUPPORTED.items() if re.match(pattern, head)), None):
        raise InputError(f"{source.name} is {kind}.")
    elif head.startswith(b"PAR1"):
        yield read_parquet(source, titles, job)
    elif head.startswith(b"PK\x03\x04"):
        yield from read_workbook(source, job, cleanup)
    elif looks_like_json(text) or source.filename.endswith(_JSON):
        yield from read_json(source, titles, job)
    else:
        yield read_delimited(source, titles, job)
