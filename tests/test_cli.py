"""The commands as a user types them."""

import csv
import json
import subprocess
import sys

import pyarrow.parquet
import pytest
from networks import follows, store, tagged

from graphrec.evidence import without_nulls


@pytest.fixture
def run(cli, embedded):
    users = [
        {"id": "1", "handle": "Ana", "name": "Ana"},
        {"id": "2", "handle": "[bold]bo"},
        {"id": "=cmd()", "handle": "cy", "name": "\x1b[2J[red]C\ny"},
    ]
    store(
        embedded,
        users=users,
        follows=follows("1>2 2>=cmd(),007"),
        user_tags=tagged(**{"1": "jazz", "007": "jazz"}),
    )
    return lambda *words, status=0: cli(*words, "--db", embedded.store.name, status=status)


def test_json_has_the_documented_keys(run):
    first = json.loads(run("recommend", "@ana", "--strategy", "FOF", "--json").out)[0]
    assert list(first)[:6] == ["rank", "id", "handle", "name", "score", "reason"]
    assert (first["id"], first["score"], first["reason"]) == (
        "007",
        1,
        "followed by [bold]bo; you both have the tag jazz",
    )
    assert json.loads(run("profile", "1", "--json").out)["facets"]["F6"] == ["jazz"]
    assert list(json.loads(run("stats", "--json").out).items())[:5] == [
        ("users", 4),
        ("follows", 3),
        ("tweets", 0),
        ("tags", 1),
        ("lists", 0),
    ]
    assert [each["id"] for each in json.loads(run("search", "#Jazz", "--user", "ana", "--json").out)] == [
        "007"
    ]


def test_users_text_stays_text_in_the_terminal(run):
    printed = run("recommend", "ana").out
    assert "followed by [bold]bo" in printed
    assert "[2J[red]C y" in printed
    assert "\x1b" not in printed


def test_batch_writes_three_formats_and_no_formula(run, tmp_path):
    (tmp_path / "users.txt").write_bytes(b'\xef\xbb\xbfUser\r\nANA \r\n\r\n"1",\r\n')
    for suffix in ("csv", "jsonl", "parquet"):
        run(
            "batch",
            "--users",
            tmp_path / "users.txt",
            "--strategy",
            "fof",
            "--out",
            tmp_path / f"out.{suffix}",
        )
    rows = pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist()
    assert [(row["user"], row["rank"], row["suggestion"]) for row in rows] == [
        ("1", 1, "007"),
        ("1", 2, "=cmd()"),
    ]
    lines = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert [row | {"evidence": without_nulls(row["evidence"])} for row in rows] == list(lines)
    header, *lines = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert header == ["user", "rank", "suggestion", "score", "reason"]
    assert [line[2] for line in lines] == ["007", "'=cmd()"]


def test_an_unknown_user_in_a_file_is_named_with_the_line_and_the_old_output_stays(run, tmp_path):
    (tmp_path / "users.txt").write_text("ana\n\nnobody\n")
    (tmp_path / "out.csv").write_text("earlier")
    error = run("batch", "--users", tmp_path / "users.txt", "--out", tmp_path / "out.csv", status=1).err
    assert "users.txt, line 3" in error
    assert (tmp_path / "out.csv").read_text() == "earlier"


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("recommend anna", "Did you mean Ana?"),
        ("recommend ana --facet F1", "Try --facet F6, or --strategy auto"),
        ("recommend ana --facet F8", "Choose from: F1, F2"),
        ("recommend ana --facet F1 --source tweets", "use --source tags"),
        ("recommend ana -k 0", "from 1 to 10,000"),
        ("recommend ana --gamma 2", "from 0 to 1"),
        ("recommend", "Name a user"),
        ("batch", "--out"),
        ("batch --out x.xlsx", ".csv, .parquet or .jsonl"),
        ("follow ana 1", "the same account"),
        ("demo", "holds another network"),
    ],
)
def test_a_mistake_gets_one_line_with_the_next_step(run, words, advice):
    printed = run(*words.split(), status=1)
    errors = [line for line in printed.err.splitlines() if not line.endswith("...")]
    assert (printed.out, len(errors)) == ("", 1)
    assert advice in errors[0]


def test_reading_a_missing_store_does_not_create_it(cli, tmp_path):
    assert "graphrec load" in cli("recommend", "ana", "--db", tmp_path / "typo", status=1).err
    assert not (tmp_path / "typo").exists()


@pytest.mark.parametrize("command", ["recommend", "batch", "why", "evaluate", "index"])
def test_help_sets_the_papers_options_apart_after_the_everyday_ones(cli, command):
    everyday, _, papers = cli(command, "--help").out.partition("From the papers")
    assert "--db" in everyday and "--strategy" in everyday
    for name in ("--facet", "--region", "--profile", "--ids", "--source"):
        assert name in papers and name not in everyday
    assert not any(name in everyday for name in ("--filter", "--gamma", "--grid", "<bool>"))


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "graphrec", "--help"]
    imported = {
        line.split("|")[-1].strip()
        for line in subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    }
    assert "typer" in imported
    assert not imported & {"numpy", "pyarrow", "duckdb", "numba", "neo4j", "ladybug", "scipy", "matplotlib"}
