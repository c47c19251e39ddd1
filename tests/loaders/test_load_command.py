"""Files through the command line into a real store."""

import io
import json
from pathlib import Path

import pytest

import graphrec

from .loaded import save

STORE = "graphrec.db"


def stored(table):
    with graphrec.connect(STORE) as graph:
        return sorted((tuple(row.values()) for row in graph.store.rows(table).to_pylist()), key=str)


def follows():
    return [row[:2] for row in stored("follows")]


def test_the_options_for_tables(cli):
    path = save("export.csv", "wer;wem;seit\nZoë;bo;01/02/2024\n", "cp1252")
    columns = ["--column", "follower=wer", "--column", "followee=wem", "--column", "since=seit"]
    cli("load", path, *columns, "--table", "follows", "--encoding", "cp1252", "--date-order", "dmy")
    path = save("user_tags.csv", "ana;jazz;1,234\n")
    positions = ["--column", "user=1", "--column", "tag=2", "--column", "weight=3"]
    cli("load", path, *positions, "--no-header", "--decimal", "comma")
    assert [(a, b, since.month) for a, b, since, _ in stored("follows")] == [("Zoë", "bo", 2)]
    assert stored("user_tags") == [("ana", "jazz", 1.234)]


def test_the_options_for_services(cli):
    page = save("page.json", [{"ids": [2], "next_cursor": 0}])
    cli("load", page, "--owner", "1", "--relation", "followers")
    cli("load", page, "--list", "7", "--format", "twitter")
    cli("load", save("following_accounts.csv", "bo@b.example\n"), "--owner", "me@a.example")
    assert follows() == [("2", "1"), ("me@a.example", "bo@b.example")]
    assert stored("list_members") == [("7", "2")]


def test_a_bad_row_in_the_last_file_stores_nothing(cli):
    cli("load", save("follows.csv", "follower,followee\na,b\n"))
    files = [save("follows.csv", "follower,followee\nc,d\n"), save("users.csv", "id\ne\n9.06E+17\n")]
    assert "users.csv, line 3" in cli("load", *files, status=1).err
    assert "--sync would delete" in cli("load", *files, "--skip-bad", "--sync", "--yes", status=1).err
    assert follows() == [("a", "b")]

    assert "bad.jsonl" in cli("load", *files, "--skip-bad", "--rejects", "bad.jsonl").err
    assert follows() == [("a", "b"), ("c", "d")]
    assert json.loads(Path("bad.jsonl").read_text())["row"] == {"id": "9.06E+17"}


def test_a_later_stream_ends_a_stored_follow(cli, monkeypatch):
    def pipe(**commit):
        commit |= {"collection": "app.bsky.graph.follow", "rkey": "k"}
        event = json.dumps({"did": "did:plc:a", "time_us": 1, "kind": "commit", "commit": commit})
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(event.encode())))
        cli("load", "-")

    pipe(operation="create", record={"subject": "did:plc:b"})
    assert follows() == [("did:plc:a", "did:plc:b")]
    pipe(operation="delete")
    assert follows() == []
    assert [row[:2] for row in stored("unfollows")] == [("did:plc:a", "did:plc:b")]


@pytest.mark.parametrize("given", [["follower"], ["follower=a", "follower=b"]])
def test_a_malformed_column_option(cli, given):
    words = [word for pair in given for word in ("--column", pair)]
    assert "--column follower=src" in cli("load", save("f.csv", "a,b\n"), *words, status=1).err
