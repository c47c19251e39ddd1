"""Folders, pipes, rejects and limits: what all loaders share."""

import gzip
import io
import json
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from graphrec.cli.terminal import TerminalProgress
from graphrec.reading import ReadOptions, read

from .loaded import Loaded, load, refusal, save

FOLLOWS = "follower,followee\na,b\n"


def test_a_folder_passes_over_what_is_no_data_and_says_so():
    for name in ("follows.csv", "README.txt", "plot.png", ".hidden.csv", "_SUCCESS"):
        save(f"site/{name}", FOLLOWS)
    save("site/part-2.jsonl", "")
    loaded = load("site")
    assert loaded.rows == {"follows": [{"follower": "a", "followee": "b"}]}
    assert loaded.notices == ["site: not read: README.txt, part-2.jsonl, plot.png."]


def test_subfolders_are_entered_once_and_a_store_is_not():
    save("site/2024/may/follows.csv", FOLLOWS)
    save("site/my.db/graph.lbug", "")
    save("site/my.db/index/notes.json", "{}")
    Path("site/2024/loop").symlink_to("..")
    assert load("site").rows == {"follows": [{"follower": "a", "followee": "b"}]}


def test_an_empty_file_among_others_is_a_notice():
    save("posts/1.json", json.dumps([{"id": 7, "author": "a", "text": "hi"}]))
    empty = save("posts/2.json", "[]\n")
    loaded = load("posts")
    assert (list(loaded["tweets"]), loaded.notices) == (["7"], [f"Files that hold nothing: 1 ({empty})."])
    assert "holds no records" in refusal(empty)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_names_the_encoding_and_nothing_else_does(encoding):
    assert len(load(save("follows.csv", "\ufeff" + FOLLOWS, encoding))["follows"]) == 1
    assert "line 1: not text" in refusal(path := save("follows.csv", FOLLOWS, encoding))
    assert len(load(path, encoding=encoding)["follows"]) == 1


def test_a_long_step_logs_counts_without_a_terminal(capsys, monkeypatch):
    with TerminalProgress().step("Writing", 4000) as advance:
        advance(500)
        monkeypatch.setattr("graphrec.cli.terminal.LOG_SECONDS", 0)
        advance(500)
    assert capsys.readouterr().err == "Writing...\nWriting: 1,000 of 4,000 (25%)\n"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_standard_input_can_be_read_twice_for_its_dates(pack, monkeypatch):
    text = "id,last_active\n" + "a,1/2/2024\n" * 8000 + "b,25/3/2024\n"
    monkeypatch.setattr("graphrec_loaders.decoding.BLOCK_SIZE", 50_000)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(pack(text.encode()))))
    assert [row["last_active"].month for row in load("-")["users"].values()] == [2, 3]


def test_progress_ends_at_its_total():
    class Counting(Loaded):
        @contextmanager
        def step(self, label, total=None):
            done = []
            yield done.append
            self.counted = sum(done), total

    paths = [save("follows.csv.gz", gzip.compress(FOLLOWS.encode())), save("users.jsonl", [{"id": "a"}])]
    progress = Counting()
    progress.take(read(paths, ReadOptions(), progress))
    assert progress.counted == (sum(path.stat().st_size for path in paths),) * 2


def test_skip_bad_goes_on_and_saves_every_reject():
    path = save("users.csv", "id,posts,last_active\na,1,\n1E+18,2,\nb,x,\nc\nd,y,\ne,3,no\nf,4,nor\ng,5,\n")
    loaded = load(path, skip_bad=True)
    assert list(loaded["users"]) == ["a", "g"]
    assert loaded.notices == ["Bad rows left out: 6. They are saved in graphrec-rejects-1.jsonl."]
    saved = {
        r["place"]: r for r in map(json.loads, Path("graphrec-rejects-1.jsonl").read_text().splitlines())
    }
    assert sorted(saved) == [f"users.csv, line {line}" for line in range(3, 9)]
    assert saved["users.csv, line 4"]["row"] == {"id": "b", "posts": "x", "last_active": ""}
    assert saved["users.csv, line 4"]["cause"] == "posts 'x' is not a number"
    assert "graphrec-rejects-2.jsonl" in load(".", skip_bad=True).notices[-1]


def test_rejects_are_written_only_when_there_are_some_and_never_over_the_input():
    path = save("follows.csv", FOLLOWS)
    load(path, skip_bad=True, rejects="bad.jsonl")
    assert not Path("bad.jsonl").exists()
    assert "would overwrite" in refusal(path, skip_bad=True, rejects=path)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"format": "csv2"}, "--format must be one of"),
        ({"table": "friends"}, "--table must be one of"),
        ({"encoding": "base64"}, "--encoding 'base64' is unknown"),
        ({"columns": {"src": "follower"}}, "before = in --column"),
        ({"rejects": "bad.jsonl"}, "--skip-bad"),
    ],
)
def test_wrong_options(options, words):
    assert words in refusal(save("follows.csv", FOLLOWS), **options)


def test_files_that_cannot_be_read():
    assert "Cannot read nothing.csv: No such file" in refusal("nothing.csv")
    assert "Cannot read" in refusal("x" * 5000)
    Path("empty").mkdir()
    assert "holds no file to load" in refusal("empty")
    assert "cut short" in refusal(save("follows.csv.gz", gzip.compress(FOLLOWS.encode() * 99)[:-12]))
    assert "Save it as xlsx" in refusal(save("users.xls", b"\xd0\xcf\x11\xe0" + bytes(99)))
    assert "--encoding" in refusal(save("photo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))))
    with zipfile.ZipFile("site.zip", "w") as archive:
        archive.writestr("follows.csv", FOLLOWS)
    assert "Unpack it" in refusal("site.zip")


def test_limits_on_ids_and_text():
    assert len(load(save("users.csv", f"id,bio\n{'é' * 512},{'é' * 1_000_000}\n"))["users"]) == 1
    assert "limit of 512 characters" in refusal(save("users.csv", f"id\n{'7' * 513}\n"))
    assert "limit of 512 characters" in refusal(save("user_tags.csv", f"user,tag\na,{'x' * 513}\n"))
    assert "limit of 1,000,000 characters" in refusal(save("users.csv", f"id,bio\na,{'x' * 1_000_001}\n"))


@pytest.mark.parametrize("start", ["id,bio\na,", '{"id": "a"}\n{"id": "', '[{"id": "a"},\n{"id": "'])
def test_limit_on_a_line(start):
    message = refusal(save("users.txt", start + "x" * 33_000_000))
    assert "line 2" in message
    assert "limit of 32,000,000" in message


@pytest.mark.parametrize("wrap", ["{}", "[{}]"])
def test_limit_on_nesting(wrap):
    def nested(depth):
        return save("users.json", wrap.format('{"id": "[[", "x": ' + "[" * depth + "]" * depth + "}"))

    assert len(load(nested(199))["users"]) == 1
    assert "nested over 200 deep" in refusal(nested(200))
    assert "nested over 200 deep" in refusal(nested(100_000))


def test_limit_on_expansion(monkeypatch):
    monkeypatch.setattr("graphrec.reading.sources.FREE_EXPANSION", 1000)
    repeated = FOLLOWS.encode() + b"a,b\n" * 2_000_000
    assert "over 200 times its size" in refusal(save("follows.csv.gz", gzip.compress(repeated)))
    with zipfile.ZipFile("follows.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", repeated)
    assert "over 200 times its size" in refusal("follows.xlsx")
