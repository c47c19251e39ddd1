"""`graphrec record`."""

import io
import json
import os
import sys

import pytest

from graphrec.errors import InputError
from graphrec.recording import jsonl

from .happenings import event, pairs

GOOD = json.dumps(event("a follow é"), ensure_ascii=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_editors_save_it(encoding, tmp_path):
    (tmp_path / "events").write_bytes(f"{GOOD}\r\n\r\n{GOOD}".encode(encoding))
    assert list(jsonl.from_file(tmp_path / "events")) == [[event("a follow é")] * 2]


@pytest.mark.parametrize("cut", [0, 1])
@pytest.mark.parametrize("mark", [b"", b"\xff\xfe"])
def test_utf16_that_is_cut_or_has_no_mark_is_refused_with_its_cause(mark, cut):
    data = mark + (json.dumps(event("a follow b")) + "\n").encode("utf-16-le") * 2
    calls = jsonl.from_stream(io.BytesIO(data[: len(data) - cut]), "input")
    if mark and not cut:
        assert sum(map(len, calls)) == 2
    else:
        with pytest.raises(InputError, match=r"input.*UTF-8"):
            list(calls) if mark else next(calls)


def test_a_long_file_is_stored_and_can_be_sent_again(cli, embedded, embedded_db, tmp_path):
    file = tmp_path / "events.jsonl"
    file.write_text("".join(json.dumps(event(f"u{n % 9} shown x", id=n)) + "\n" for n in range(2100)))
    assert "stored: 2,100" in cli("record", file, "--db", embedded_db).out
    again = json.loads(cli("record", file, "--db", embedded_db, "--json").out)
    assert again == {"stored": 0, "repeated": 2100, "ignored": 0}
    assert len(embedded.store.rows("impressions")) == 2100


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"type": "follow", "user": "a"}', "needs `other`"),
        (b'{"type": "foll', "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b"[{}]", "holds a list"),
        (b'{"type": "user", "user": "\xe9"}', "not UTF-8"),
        (b"1" * (jsonl.MAX_LINE + 5), "longer than"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_line_anywhere_in_a_file_stores_nothing(cli, embedded, embedded_db, tmp_path, line, cause):
    (tmp_path / "events.jsonl").write_bytes(f"{GOOD}\n".encode() * 1500 + b"\n" + line)
    said = cli("record", tmp_path / "events.jsonl", "--db", embedded_db, status=1).err
    assert "events.jsonl, line 1502: " in said and cause in said
    assert embedded.store.marker() is None


def test_a_missing_file_or_a_folder_is_named(cli, embedded_db, tmp_path):
    for path in (tmp_path / "none", tmp_path):
        assert f"Cannot read {path}" in cli("record", path, "--db", embedded_db, status=1).err


def test_standard_input_stops_at_a_bad_line_and_says_what_is_stored(cli, embedded, embedded_db, monkeypatch):
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BytesIO(f"{GOOD}\n{GOOD}\nnull\n{GOOD}\n".encode()))
    )
    said = cli("record", "-", "--db", embedded_db, status=1).err
    assert "first 2 events are recorded" in said and "standard input, line 3" in said
    assert pairs(embedded, "follows") == "a>é"


def test_a_stream_is_stored_without_waiting_for_its_end():
    out, into = os.pipe()
    with open(out, "rb") as stream, open(into, "wb", buffering=0) as feed:  # noqa: PTH123
        calls = jsonl.from_stream(stream, "pipe")
        feed.write(f"{GOOD}\n".encode())
        assert next(calls) == [event("a follow é")]
        feed.close()
        assert list(calls) == []
