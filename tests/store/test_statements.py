"""Every statement in cypher/ reaches its engine."""

from datetime import datetime
from importlib.resources import files
from pathlib import Path

import ladybug
import neo4j
import pytest
from networks import batches, random_network, store
from processes import Midway

from graphrec.errors import UnknownUserError
from graphrec.options import SOURCES
from graphrec.store.statements import named_parts

TESTED_ELSEWHERE = {"attached", "browser", "web", "sources", "upgrade", "find_handles", "domain_blocks"}
TIES = ("blocks", "mutes", "dismissals", "unfollows", "requests")


def use_every_verb(graph, folder):
    network = random_network(6, size=40)
    for row in network["users"]:
        row |= {"suspended": False, "private": False, "discoverable": True}
    (user, handle), (other, _), (third, _) = ((row["id"], row["handle"]) for row in network["users"][:3])
    day, pair = datetime(2019, 12, 1), {"user": user, "target": other}
    network |= {
        "interactions": [pair | {"kind": "reply"}],
        "impressions": [pair | {"at": day}],
        "requests": [{"user": user, "target": "asked"}],
        "history": [pair | {"kind": "click", "at": day, "holds": True, "loaded": False}],
        "records": [pair | {"key": "k"}],
        "event_ids": [{"event": "old", "at": day}],
        "departed": [{"id": "gone"}],
        "mutes": [*network["mutes"], {"user": user, "target": "gone"}],
    }
    store(graph, **network)

    for source in SOURCES:
        graph.profile(user, source)
    graph.why(handle, graph.recommend(user, strategy="fof")[0].id, strategy="fof")
    graph.search("bax")
    graph.similar(user)
    graph.to_networkx(user)
    with pytest.raises(UnknownUserError):
        graph.find("nobody")
    graph.stats()
    for strategy in ("fof", "popular"):
        graph.batch(write=True, strategy=strategy)

    changes = {"users": {"bio": "#new"}, "follows": {"since": day}, "tweets": {"text": "new"}}
    changes |= {"user_tags": {"weight": 7.0}, "lists": {"name": "new"}} | dict.fromkeys(TIES, {"at": day})  # noqa: RUF024
    changes |= {"interactions": {"count": 2}, "impressions": {"clicked": True}, "records": {"at": day}}
    changes |= {"event_ids": {"at": datetime(2019, 1, 1)}}
    store(graph, **{table: [network[table][0] | change] for table, change in changes.items()})

    def record():
        events = [
            {"type": kind, "user": user, "other": third, "id": kind} for kind in ("shown", "click", "follow")
        ]
        graph.record([*events, {"type": "user", "user": network["tweets"][0]["author"], "private": True}])

    graph.progress = Midway(record, "Exporting")
    graph.export(folder)
    graph.outcomes()
    graph.index(strategy="fof")
    graph.record([{"type": "user", "user": network["tweets"][0]["author"], "private": False}])
    graph.recommend(user, strategy="fof")
    graph.record([{"type": "unrequest", "user": user, "other": "asked"}])
    graph.record([{"type": "user", "user": "new@a.example"}])

    graph.expire()
    graph.dismiss(network["dismissals"][0]["user"], network["dismissals"][0]["target"], undo=True)
    graph.forget(handle)
    graph.forget("nobody")
    graph.unforget("nobody")
    graph.write(batches({table: rows[:1] for table, rows in network.items()}), sync=True, yes=True)


@pytest.mark.slow
def test_every_statement_is_executed(graph, db, tmp_path, monkeypatch):
    executed = set()

    def record(kind, method):
        real = getattr(kind, method)

        def recording(self, query, *arguments, **keywords):
            result = real(self, query, *arguments, **keywords)
            executed.add(getattr(query, "text", query).replace("$given.", "$"))
            return result

        monkeypatch.setattr(kind, method, recording)

    record(ladybug.Connection, "execute")
    for kind in (neo4j.Session, neo4j.Transaction, neo4j.ManagedTransaction):
        record(kind, "run")
    use_every_verb(graph, tmp_path / "export")
    graph.store.is_being_written()

    root = Path(str(files("graphrec.cypher")))
    skipped = TESTED_ELSEWHERE | {"embedded" if "://" in db else "neo4j"}
    statements = {}
    for path in root.rglob("*.cypher"):
        name, text = path.relative_to(root).with_suffix(""), path.read_text("utf-8")
        if skipped.isdisjoint(name.parts):
            parts = (
                dict(enumerate(text.split(";"))) if name.name == "schema" else named_parts(text) or {"": text}
            )
            statements |= {f"{name}/{part}": text for part, text in parts.items() if text.strip()}
    unused = sorted(name for name, text in statements.items() if text not in executed)
    assert len(statements) > len(unused)
    assert not unused, f"Never executed, so delete them or extend use_every_verb: {', '.join(unused)}"
