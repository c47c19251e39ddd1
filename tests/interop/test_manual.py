"""The examples in docs/analytics.md, in order."""

import re
from pathlib import Path

from networks import follows, store

import graphrec

PAGE = Path(__file__).resolve().parents[2] / "docs" / "analytics.md"


def test_the_examples_run_with_neo4j(neo4j_db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GRAPHREC_DB", neo4j_db)
    with graphrec.connect() as graph:
        store(graph, follows=follows("ann>bo"))
    session = {}
    for example in re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL):
        exec(example, session)
    session["club"].close()
    assert session["one"]["id"].tolist() == ["cy", "dee"]
    assert set(session["figures"]["name"]) == {"small_circles", "fof", "auto"}
    assert len(session["subgraph"].nodes) == 2
