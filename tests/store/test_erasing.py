"""`forget`, and files that hold people's data."""

import csv
import json
import os

import pyarrow as pa
import pytest
from networks import batches, follows, store, stored, ties

import graphrec
from graphrec.crawling import journals
from graphrec.errors import StoreError, UnknownUserError
from graphrec.files import output


def traces(folder, *words):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path for path in files if any(word in path.read_bytes() for word in words)]


@pytest.mark.parametrize("blocks", [[], ties("a>zebedee zebedee>b")], ids=["bare", "with blocks"])
def test_someone_whom_a_sync_removed_can_be_forgotten(graph, db, tmp_path, tmp_path_factory, blocks):
    person = {"id": "zebedee", "handle": "quokka", "name": "Quokka Z", "bio": "#quokkas"}
    tweet = {"id": "1", "author": "zebedee", "text": "quokkas"}
    talk = ties("a>zebedee zebedee>b")
    store(graph, users=[person], tweets=[tweet], follows=follows("a>b b>zebedee"), blocks=blocks)
    store(graph, interactions=talk, impressions=talk)
    graph.export(old := tmp_path_factory.mktemp("export"))
    graph.write(batches({"users": [{"id": "a"}, {"id": "b"}]}), sync=True, yes=True)
    assert graph.forget("zebedee")
    assert not traces(tmp_path, b"zebedee", b"uokka")
    graph.load(old)
    assert "zebedee" not in repr(stored(graph))
    assert graph.store.ids("blocks").sort().to_pylist() == ["a", "b"]


def test_forget_leaves_no_node_of_the_person_in_neo4j(neo4j_db, neo4j_server, cli):
    with graphrec.connect(neo4j_db) as graph:
        talk = ties("a>zebedee zebedee>a")
        store(
            graph,
            users=[{"id": "zebedee", "handle": "Quokka"}],
            interactions=talk,
            impressions=talk,
            mutes=talk,
        )
    assert "Forgotten" in cli("forget", "quokka", "--db", neo4j_db).out
    assert "uokka" not in (left := repr(neo4j_server.query("MATCH (n) RETURN n")))
    assert "zebedee" not in left


def test_no_event_keeps_someone_from_being_forgotten(graph):
    graph.record(
        [{"type": kind, "user": "zebedee", "other": "a"} for kind in ("follow", "interaction", "click")]
    )
    graph.record(
        [
            {"type": "user", "user": "zebedee", "bio": "new"},
            {"type": "unmute", "user": "a", "other": "zebedee"},
        ]
    )
    assert graph.forget("zebedee")
    assert "zebedee" not in repr(stored(graph)) + repr(graph.store.ids("blocks"))


def test_forget_erases_attributes_and_tags_however_they_came(graph, tmp_path):
    people = pa.table({"id": ["zebedee", "a"], "workspace": ["quokka1", "w"]})
    graph.load(users=people, attributes=["workspace"], as_of="now")
    store(graph, follows=follows("a>b b>zebedee"))
    graph.index(strategy="fof")
    graph.record(
        [{"type": "user", "user": "zebedee", "attributes": {"band": "quokka2"}, "tags": ["quokka3"]}]
    )
    graph.index(strategy="fof")
    index = graph.store.index_home
    assert traces(index, b"quokka2")
    assert graph.forget("zebedee")
    assert not traces(tmp_path, b"quokka") + traces(index, b"quokka")
    assert "quokka" not in repr(stored(graph))
    assert graph.stats()["tags"] == 0
    assert stored(graph, "users")["users"][0]["attributes"] == '{"workspace":"w"}'


def test_forget_says_when_nobody_matched_and_never_guesses(embedded, embedded_db, cli, tmp_path):
    store(embedded, users=[{"id": "1", "handle": "Ana"}, {"id": "2", "handle": "ANA"}])
    assert "matched nobody" in cli("forget", "3", "--db", embedded_db).out
    with pytest.raises(UnknownUserError, match="2 accounts"):
        embedded.forget("ana")
    assert embedded.stats()["users"] == 2
    assert "Nothing is stored" in cli("forget", "1", "--db", tmp_path / "typo", status=1).err
    assert not (tmp_path / "typo").exists()


def test_a_slip_in_forget_can_be_declined_or_undone(graph, db, cli):
    store(graph, follows=follows("1>2"))
    with pytest.raises(UnknownUserError, match="nothing was changed"):
        graph.forget("3", yes=lambda question: False)
    assert graph.stats()["forgotten"] == 0
    assert graph.forget("2", yes=False)
    assert "--undo" in cli("forget", "@c", "--db", db).out
    assert store(graph, follows=follows("1>2,c,@c")).forgotten == 3
    assert "may bring" in cli("forget", "@c", "--undo", "--db", db).out
    assert not graph.unforget("c")
    assert store(graph, follows=follows("1>2,c,@c")).forgotten == 1


def test_a_replaced_file_keeps_its_owner_and_group(tmp_path):
    is_root = os.geteuid() == 0
    owner, group = (1, 2) if is_root else (os.geteuid(), max([os.getegid(), *os.getgroups()]))
    (file := tmp_path / "out.csv").touch()
    os.chown(file, owner, group)
    file.chmod(0o640)
    output.write_tables(file, pa.schema({"a": pa.string()}), [])
    assert (file.stat().st_uid, file.stat().st_gid, file.stat().st_mode & 0o777) == (owner, group, 0o640)


def test_forget_reaches_the_journal_of_a_crawl_that_stored_nothing(embedded, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    with journals.open_private(journal := journals.folder() / "crawl.jsonl", "w") as file:
        file.write(b'{"id": "did:plc:gone"}\n{"id": "did:plc:stays"}')
    assert embedded.forget("did:plc:gone")
    assert journal.read_bytes() == b'{"id": "did:plc:stays"}'
    assert store(embedded, follows=follows("a>did:plc:gone")).forgotten == 1


def test_exports_and_results_are_their_owners(embedded, embedded_db, tmp_path, cli):
    store(embedded, follows=follows("a>b b>c"))
    (results := tmp_path / "results").mkdir()
    for name, mode in (("open.csv", 0o644), ("group.csv", 0o640)):
        (results / name).touch()
        (results / name).chmod(mode)
    umask = os.umask(0o022)
    try:
        embedded.export(results / "export")
        for name in ("new.parquet", "open.csv", "group.csv"):
            cli("batch", "--strategy", "fof", "--out", results / name, "--db", embedded_db)
    finally:
        os.umask(umask)
    shared = {path.name: path.stat().st_mode & 0o077 for path in results.rglob("*")}
    assert {name: mode for name, mode in shared.items() if mode} == {"group.csv": 0o040}


def test_result_files_hold_nothing_that_a_terminal_obeys(tmp_path):
    rows = pa.table({"name": ["a\x1b[2J\x9b\x07\r\x7f é\tz\n"]})
    for name in ("out.csv", "out.jsonl"):
        output.write_tables(tmp_path / name, rows.schema, [rows])
        assert not set((tmp_path / name).read_bytes().decode()) & set("\x1b\x9b\x07\r\x7f")
    assert json.loads((tmp_path / "out.jsonl").read_text()) == rows.to_pylist()[0]
    with (tmp_path / "out.csv").open(newline="") as file:
        assert list(csv.reader(file))[1] == ["a\ufffd[2J" + "\ufffd" * 4 + " é\tz\n"]


def test_a_damaged_page_stops_exports_indexes_and_writes(embedded, tmp_path):
    store(embedded, follows=follows("a>b b>c"))
    file = embedded.store.folder / "graph.lbug"
    whole = file.read_bytes()
    used = [at for at in range(0, len(whole) - 4096, 4096) if any(whole[at : at + 4096])]
    verbs = (
        lambda: embedded.export(tmp_path / "export"),
        lambda: embedded.index(strategy="fof"),
        lambda: store(embedded, follows=follows("a>c")),
        lambda: embedded.dismiss("a", "c"),
        lambda: embedded.forget("a"),
    )
    embedded.stats()  # the engine has its pages in hand, and would notice nothing
    for damaged in (whole[: used[9]] + bytes(4096) + whole[used[9] + 4096 :], whole[:-4]):
        with file.open("rb+") as opened:
            opened.write(damaged)
            opened.truncate()
        for verb in verbs:
            with pytest.raises(StoreError, match="checksum"):
                verb()
        assert file.read_bytes() == damaged
    file.write_bytes(whole)  # a copy of the file alone is a backup
    assert embedded.export(tmp_path / "export")["follows"] == 2
