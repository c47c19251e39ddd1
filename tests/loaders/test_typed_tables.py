"""Parquet, JSON, workbooks and data frames."""

import gzip
import json
import random
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from graphrec.errors import InputError, OptionError
from graphrec.reading import ReadOptions, from_frame
from graphrec.tables import COUNT, FLAG, NUMBER, TABLES, TEXT, TEXTS, TIME

from .loaded import Loaded, load, refusal, save

AWKWARD = [
    "007",
    " padded ",
    "NULL",
    "NA",
    "a\r\nb",
    "#x",
    "2024-01-01",
    '="1"',
    "\u2028",
    '{"id_str":1}',
    "東京",
    "[1,2]",
    "zoe\u0301",
]


def random_rows(table, rng):
    makers = {
        TEXT: lambda: rng.choice(AWKWARD),
        COUNT: lambda: rng.choice([0, 7, 2**53 + 1]),
        NUMBER: lambda: rng.choice([1.234, 1e-9, 5.0, rng.random()]),
        FLAG: lambda: rng.random() < 0.5,
        TIME: lambda: datetime(1969, 1, 1) + timedelta(microseconds=rng.randrange(10**15)),
        TEXTS: lambda: rng.sample(AWKWARD, rng.randint(0, 3)),
    }

    def cell(name, kind):
        if name in ("text", "bio") and rng.random() < 0.3:
            return ""
        if name == "attributes":
            return rng.choice([None, '{"a":"NULL","b c":"007"}', '{"東京":"[1,2]"}'])
        return makers[kind]() if name in table.required or rng.random() < 0.7 else None

    return [
        {name: cell(name, kind) for name, kind in table.columns.items()}
        for _ in range(rng.choice([0, 1, 20]))
    ]


@pytest.mark.parametrize("suffix", ["parquet", "jsonl"])
@pytest.mark.parametrize("seed", range(4))
def test_a_folder_in_the_exact_schema_comes_back_unchanged(seed, suffix):
    rng = random.Random(seed)
    tables = {name: random_rows(table, rng) for name, table in TABLES.items()}
    tables["tweets"] = list({row["id"]: row for row in tables["tweets"]}.values())  # one author for each
    for name, rows in tables.items():
        lines = (json.dumps(row, default=datetime.isoformat, ensure_ascii=seed % 2) + "\n" for row in rows)
        path = save(f"out/{name}.{suffix}", "".join(lines))
        if suffix == "parquet":
            pq.write_table(pa.Table.from_pylist(rows, TABLES[name].schema), path)
    loaded = load("out")
    known = {
        name: [{k: v for k, v in r.items() if v is not None} for r in rows] for name, rows in tables.items()
    }
    assert loaded.rows == known
    assert loaded.columns == {name: set(table.columns) for name, table in TABLES.items()}
    assert loaded.notices == []


def parquet(name, **columns):
    pq.write_table(pa.table(columns), name)
    return Path(name)


def test_parquet_of_other_types():
    path = parquet(
        "dump",
        id=pa.array([2**63 + 1], pa.uint64()),
        handle=pa.array(["ana"]).dictionary_encode(),
        followers=[12.0],
        posts=[Decimal("5.000")],
        last_active=pa.array([datetime(2024, 1, 1, 12, tzinfo=UTC)], pa.timestamp("ns", "Asia/Tokyo")),
        bot=[1],
    )
    row = {"id": str(2**63 + 1), "handle": "ana", "followers": 12, "posts": 5, "bot": True}
    assert load(path).rows == {"users": [row | {"last_active": datetime(2024, 1, 1, 12)}]}
    assert load(save("dump.gz", gzip.compress(path.read_bytes()))).rows == load(path).rows


def test_damaged_parquet():
    assert "row 1: id '12.0' was saved as a number" in refusal(parquet("users.parquet", id=[12.0]))
    assert "'1.234' is not a count" in refusal(parquet("users.parquet", id=["a"], posts=[1.234]))
    assert "not single values" in refusal(parquet("users.parquet", id=[["a"]]))
    cut = parquet("users.parquet", id=["a"]).read_bytes()[:-9]
    assert "not a whole Parquet file" in refusal(save("users.parquet", cut))


RECORDS = [{"id": 2**70, "bio": "tea"}, {"id": "007", "followers": 3}]


@pytest.mark.parametrize(
    "text",
    [
        RECORDS,
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        json.dumps(RECORDS[:1]) + "\n" + json.dumps(RECORDS[1:]),
        "".join(json.dumps(record, indent=1) for record in RECORDS),
    ],
)
def test_json_in_any_layout(text, monkeypatch):
    monkeypatch.setattr("graphrec_loaders.decoding.BLOCK_SIZE", 7)
    expected = [{"id": str(2**70), "bio": "tea"}, {"id": "007", "followers": 3}]
    assert load(save("users.json", text)).rows == {"users": expected}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"id": 1}\n\n{"id": 1.2e17}\n', "line 3: id '1.2e+17' was saved as a number"),
        ('{"id": true}\n', "line 1: id 'True' is not an id"),
        ('{"id": "a", "bio": {"en": "x"}}\n', "is not a single value"),
        ('{"id": "a"}\n{"bio": "x"}\n', "line 2: id is empty"),
        ('{"id": "a"}\n{}\n', "line 2: id is empty"),
        ('{"id": "a"}\n{"id": "b\n', 'line 2: \'{"id": "b\' is not valid JSON'),
        ('[\n{"id": "a"},\n{"id": ""}\n]', "line 3: id is empty"),
        ('[\n{"id": "a"},\n', "line 3: not valid JSON (the file is cut short)"),
        ('{"id": "1", "acct": "a", "avatar_static": ""}', "graphrec crawl"),
    ],
)
def test_bad_json(text, words):
    assert words in refusal(save("users.jsonl", text))


def test_half_an_emoji_becomes_the_replacement_character():
    assert load(save("users.jsonl", '{"id": "a", "bio": "hi \\ud83d"}'))["users"]["a"]["bio"] == "hi \ufffd"


def workbook(name, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(name)
    return name


def test_a_workbook_has_a_table_on_each_sheet():
    loaded = load(
        workbook(
            "site.xlsx",
            About=[["Made up for a test"]],
            Users=[["Our members"], [], ["ID", "Bot", "Last active"], [12, True, date(2024, 2, 1)], ["007"]],
            Sheet3=[["Source", "Target"], [12, "007"], [], [" 007 ", 12.0]],
        )
    )
    assert loaded.rows["users"] == [
        {"id": "12", "bot": True, "last_active": datetime(2024, 2, 1)},
        {"id": "007"},
    ]
    assert set(loaded["follows"]) == {("12", "007"), ("007", "12")}
    assert any("sheet About: not read" in notice for notice in loaded.notices)


def test_damaged_workbooks():
    path = workbook("users.xlsx", Members=[["id"], [1], [906123456789012000]])
    assert "sheet Members, row 3: id '9.06123456789012e+17' was saved as a number" in refusal(path)
    assert "is not an id" in refusal(workbook("users.xlsx", Members=[["id"], [date(2024, 3, 1)]]))
    assert "not a whole xlsx workbook" in refusal(save(path, Path(path).read_bytes()[:900]))


def framed(table, frame, **options):
    return Loaded().take(from_frame(table, frame, ReadOptions(**options)))


def test_a_pandas_frame():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(
        {
            "id": [1, "007"],
            "by": pd.Categorical(["ana", "bo"]),
            "text": ["hi ", None],
            "created_at": pd.to_datetime(["2024-01-01T01:00+01:00", None]),
            "tags": [["a"], float("nan")],
        }
    ).set_index("id")
    first = {"id": "1", "author": "ana", "text": "hi ", "created_at": datetime(2024, 1, 1), "tags": ["a"]}
    assert framed("tweets", frame, columns={"author": "by"}).rows["tweets"] == [
        first,
        {"id": "007", "author": "bo"},
    ]
    with pytest.raises(InputError, match=r"row 1: id '1\.0' was saved as a number"):
        framed("users", pd.DataFrame({"id": [1, None]}))


def test_frames_are_checked():
    with pytest.raises(InputError, match="follows needs followee"):
        framed("follows", pa.table({"follower": ["a"]}))
    with pytest.raises(OptionError, match="must be one of"):
        framed("friends", pa.table({"follower": ["a"]}))
    with pytest.raises(OptionError, match="not this str"):
        framed("follows", "follows.csv")


def test_an_arrow_table_needs_no_pandas():
    script = """
import sys
class NoPandas:
    def find_spec(self, name, *rest):
        if name == "pandas":
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, NoPandas())
import pyarrow as pa
from graphrec.reading import ReadOptions, from_frame
print(next(from_frame("users", pa.table({"id": [7]}), ReadOptions())).data.to_pylist())
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[{'id': '7'}]"
