"""Graph files. NetworkX or SciPy parses them, and their nodes and edges become raw tables."""

import io
import json
import re
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import pyarrow as pa

from graphrec.errors import InputError
from graphrec.extras import require
from graphrec.reading import Job, ReadOptions, Source
from graphrec.reading.edge_weights import as_counts
from graphrec.tables import TABLES

from ...decoding import decoded, head_text, show
from ...json_records import check_nesting
from ..raw_table import CHUNK_ROWS, PARSER_ERRORS, WEIGHT_AS_COUNT, Chunks, RawTable, record_chunks
from .delimited import says_undirected
from .typed import batch_chunks, raw_table_of

MAX_GRAPH_SIZE = 256 << 20

_SIGNATURES = {
    "GraphML": r"\s*<(?s:.*?)\bgraphml\b",
    "GEXF": r"\s*<(?s:.*?)\bgexf\b",
    "GML": r"(?:\s*+(?:#|Creator|Version).*+)*+\s*+graph\s*\[",
    "Pajek": r"(?i)(?:\s*+(?:%|\*network).*+)*+\s*+\*vertices",
    "Matrix Market": r"(?i)%%?MatrixMarket",
    "node-link JSON": r'(?s)\s*\{\s*(?="(directed|multigraph|graph|nodes|links|edges)")'
    r'(?=.*"nodes"\s*:\s*\[|.*"(links|edges)"\s*:\s*\[\s*\{[^}]{0,999}"source")',
    "a NetworkX edge list": r"(?:\s*+#.*+)*+\s*+(?:[^\s{]{1,512}[ \t,;]){2}\{(?:'.*)?\} *(?:\n|$)",
}


def graph_kind(source: Source, head: str) -> str | None:
    if source.filename.endswith(".adjlist"):
        return "an adjacency list"
    return next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, head)), None)


def read_graph(source: Source, kind: str, titles: Sequence[str], job: Job) -> Iterator[RawTable]:
    nx = require("networkx")
    with source.open() as stream:
        data = stream.read(MAX_GRAPH_SIZE + 1)
    if len(data) > MAX_GRAPH_SIZE:
        raise InputError(
            f"{source.name} is over the limit of {MAX_GRAPH_SIZE >> 20} MB for {kind}. Save it as CSV."
        )
    by_position = {"1", "2"} & set(job.options.columns.values())
    ends = ("1", "2") if by_position else ("source", "target")
    edge_table = partial(raw_table_of, options=job.options, header=ends, unit="edge", titles=titles)
    try:
        with warnings.catch_warnings(action="ignore"):
            if kind == "Matrix Market":
                batches = _matrix_edges(data, ends).to_batches(CHUNK_ROWS)
                yield edge_table(source.name, lambda bad: batch_chunks(batches))
                return
            graph = _parsed(nx, kind, data, source, job.options)
    except (nx.NetworkXException, StopIteration, *PARSER_ERRORS) as error:
        raise InputError(f"{source.name} is not valid as {kind}: {show(error)}. Export it again.") from None
    nodes = [{":ID": node} | _attributes(attributes, node) for node, attributes in graph.nodes(data=True)]
    if not kind.endswith("list") and nodes:
        chunks = _chunks_of(source, nodes)
        yield raw_table_of(f"{source.name}, nodes", chunks, job.options, table=TABLES["users"], unit="node")
    edges = [{ends[0]: a, ends[1]: b} | _attributes(given) for a, b, given in graph.edges(data=True)]
    weights = [edge.get("weight", edge.get("value")) for edge in edges]  # GML and D3 call it value
    for edge, count in zip(edges, as_counts(weights), strict=True):
        edge |= {WEIGHT_AS_COUNT: count} if count else {}
    undirected = not graph.is_directed() or (
        kind.endswith("list") and says_undirected(head_text(source, job.options), titles)
    )
    yield edge_table(f"{source.name}, edges", _chunks_of(source, edges), undirected=undirected)


def _parsed(nx: Any, kind: str, data: bytes, source: Source, options: ReadOptions) -> Any:
    if kind in ("GraphML", "GEXF"):  # XML names its own encoding
        if "<!ENTITY" in head_text(source, options):
            raise ValueError("it defines XML entities")
        graph = (nx.read_graphml if kind == "GraphML" else nx.read_gexf)(io.BytesIO(data))
        is_numbered = all(node == f"n{number}" for number, node in enumerate(graph))  # as igraph writes
        return _relabelled(nx, graph, "name") if is_numbered else graph
    text = "".join(decoded(source.name, io.BytesIO(data), options))
    if kind == "GML":
        text = text if "multigraph" in text else re.sub(r"graph\s*\[", "graph [ multigraph 1 ", text, count=1)
        return _relabelled(nx, nx.parse_gml(text, label="id"), "label", "name")
    if kind == "Pajek":  # NetworkX reads all ties as the first heading says, even an empty one
        text = re.sub(r"(?im)^\*(arcs|edges)\s*+(?=\*|\Z)", "", text)
        if len(set(re.findall(r"(?m)^\*(arcs|edges)", text.lower()))) > 1:
            raise InputError(f"{source.name} has both *Arcs and *Edges. Save each edge as two arcs.")
        return nx.parse_pajek(text)
    if kind == "an adjacency list":
        return nx.parse_adjlist(filter(str.strip, text.split("\n")), create_using=nx.DiGraph)
    if kind == "node-link JSON":
        check_nesting(text, source.name, 1)
        return _from_json(nx, {"nodes": []} | json.loads(text))
    first = next(line for line in text.split("\n") if "{" in line and not line.startswith("#"))
    lines = [
        line
        for line in text.split("\n")
        if line.strip() and not (line[0] == "#" and not line.rstrip().endswith("}"))
    ]
    graph = nx.parse_edgelist(lines, None, first[first.index("{") - 1].strip() or None, nx.MultiDiGraph)
    if len(graph.edges) < len(lines):
        raise ValueError("a line has only one account")
    return graph


def _from_json(nx: Any, document: dict[str, Any]) -> Any:
    if "adjacency" in document:
        return nx.adjacency_graph(document, directed=True, multigraph=False)
    nodes, edges = document["nodes"], "links" if "links" in document else "edges"
    is_visjs = document[edges] and "from" in document[edges][0]
    ends = {"source": "from", "target": "to"} if is_visjs else {}
    graph = nx.node_link_graph(document | {"multigraph": True}, directed=True, edges=edges, **ends)
    if nodes and len(graph) > len(nodes):
        raise ValueError(f"an edge has {list(graph)[len(nodes)]!r}, which is no node's id")
    return graph if any("id" in node for node in nodes) else _relabelled(nx, graph, "name")


def _relabelled(nx: Any, graph: Any, *attributes: str) -> Any:
    """Where a format only numbers the nodes, their own ids are an attribute that tells them apart."""
    for names in (dict(graph.nodes(data=attribute)) for attribute in attributes):
        if len(set(names.values()) - {None}) == len(names):
            return nx.relabel_nodes(graph, names)
    return graph


def _matrix_edges(data: bytes, ends: Sequence[str]) -> pa.Table:
    import scipy.io
    import scipy.sparse

    data = data if data.endswith(b"\n") else data + b"\n"
    height, width, entries, *_ = scipy.io.mminfo(io.BytesIO(data))
    if height != width or entries > len(data):
        raise ValueError(f"it is {height} by {width}, with {entries} entries")
    matrix = scipy.sparse.coo_array(scipy.io.mmread(io.BytesIO(data)))  # with both halves, if symmetric
    matrix.eliminate_zeros()
    ties = pa.table(dict(zip(ends, (matrix.row + 1, matrix.col + 1), strict=True)))
    if matrix.nnz and not matrix.data.min() == matrix.data.max() > 0:
        counts = pa.array(as_counts(matrix.data.tolist()), pa.int64())
        ties = ties.append_column("sign", pa.array(matrix.data)).append_column(WEIGHT_AS_COUNT, counts)
    return ties


def _attributes(attributes: dict[Any, Any], node: Any = None) -> dict[str, Any]:
    """A node's or edge's attributes, without the ids, labels and spans of time that the formats make up."""
    made_up = ("id", "key", "source", "target", "start", "end")
    return {
        str(name): value
        for name, value in attributes.items()
        if name not in made_up and not (name == "label" and str(value) == str(node))
    }


def _chunks_of(source: Source, rows: list[dict[str, Any]]) -> Chunks:
    return lambda bad: record_chunks(source.name, enumerate(rows, 1))
