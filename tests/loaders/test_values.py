"""Ids, dates, numbers, flags and tags in their usual spellings."""

import csv
import io
from datetime import datetime

import pytest

from .loaded import load, refusal, save

NOON = datetime(2024, 3, 25, 12, 0)
DAY = datetime(2024, 3, 25)


def column_file(name, cells):
    fixed = {"weight": ("user_tags", "user", "tag"), "tags": ("lists", "id")}
    table, *others = fixed.get(name, ("users",) if name == "id" else ("users", "id"))
    out = io.StringIO()
    csv.writer(out).writerows(
        [[*others, name], *([*(f"k{n}" for _ in others), c] for n, c in enumerate(cells))]
    )
    return table, save(f"{table}.csv", out.getvalue())


def values(name, *cells, **options):
    table, path = column_file(name, cells)
    return load(path, **options).column(table, name)


def cause(name, *cells):
    return refusal(column_file(name, cells)[1])


def test_ids_stay_as_written():
    ids = ["007", "906123456789012345", "12e45678", "did:plc:x", "ana.b", "null", "1.5", "1_000", "-3"]
    assert values("id", *ids) == ids


@pytest.mark.parametrize("damaged", ["9.06E+17", "9,06E+17", "1.2e17", "1E+18", "123.0", "1,234,567"])
def test_an_id_saved_as_a_number_is_refused(damaged):
    assert f"line 3: id '{damaged}' was saved as a number" in cause("id", "1", damaged)


def test_long_ids_cut_to_fifteen_digits_are_refused():
    rounded = ["906123456789012000", "872836479608733000", "1394735776701810000"]
    assert "ends in zeros" in cause("id", "12", *rounded)
    assert len(values("id", *rounded, "1394735776701816833")) == 4


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2024-03-25", DAY),
        ("2024/3/25", DAY),
        ("20240325", DAY),
        ("2024", DAY.replace(month=1, day=1)),
        ("25 March 2024", DAY),
        ("Mar 25, 2024", DAY),
        ("25-Mar-24", DAY),
        ("2024年3月25日", DAY),
        ("25.3.2024", DAY),
        ("3/25/24", DAY),
        ("2024-03-25T12:00:00Z", NOON),
        ("2024-03-25 14:00:00+02", NOON),
        ("2024-03-25 12:00:00 UTC", NOON),
        ("2024-03-25 08:00 EDT", NOON),
        ("2024-03-25T12:00:00.1234567Z", NOON.replace(microsecond=123456)),
        ("Mon Mar 25 12:00:00 +0000 2024", NOON),
        ("Mon, 25 Mar 2024 13:00:00 +0100", NOON),
        ("Mon Mar 25 2024 14:00:00 GMT+0200 (Eastern European Standard Time)", NOON),
        ("3/25/2024 12:00 PM", NOON),
        ("3/25/2024, 1:00:00 PM", NOON.replace(hour=13)),
        ("25/03/2024 9:05", NOON.replace(hour=9, minute=5)),
        ("1711368000", NOON),
        ("1711368000.0", NOON),
        ("1711368000000", NOON),
        ("1711368000000000", NOON),
        ("\\N", None),
    ],
)
def test_dates(written, meant):
    assert values("last_active", written, "2020-01-01") == [meant, datetime(2020, 1, 1)]


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("01/02/2024", "could be day first or month first. Give --date-order"),
        ("24-01-15", "which part is the year"),
        ("45376", "spreadsheet's day number"),
        ("2024-03-25 12:00 CST", "zone CST"),
        *(
            (text, "is not a date")
            for text in ["2024-02-30", "2024-13-01", "2024/13/01", "31/02/2024", "3024"]
        ),
        *(
            (text, "is not a date")
            for text in ["March 2024", "25 March", "12:00", "soon", "Thu 01/02/2024", "0"]
        ),
    ],
)
def test_unclear_dates(written, words):
    message = cause("last_active", "2020-01-01", written)
    assert f"line 3: last_active '{written}'" in message
    assert words in message


def test_one_date_anywhere_in_the_column_settles_the_order(monkeypatch):
    monkeypatch.setattr("graphrec_loaders.decoding.BLOCK_SIZE", 100)
    unclear = ["01/02/2024"] * 30
    assert set(values("last_active", *unclear, "25/03/2024")) == {datetime(2024, 2, 1), DAY}
    assert set(values("last_active", *unclear, "03/25/2024")) == {datetime(2024, 1, 2), DAY}
    assert "both orders" in cause("last_active", "25/03/2024", *unclear, "03/25/2024")
    assert values("last_active", "01/02/2024", date_order="mdy") == [datetime(2024, 1, 2)]


def test_flags():
    assert values("bot", "t", "f", "TRUE", "No", "1", "0", "") == [True, False] * 3 + [None]
    assert "'maybe' is neither true nor false" in cause("bot", "maybe")


def test_counts():
    assert (
        values("posts", "1234", "1,234", "1.234", "1 234", "1'234", "1234.0", "1.234E+3", "１２３４")
        == [1234] * 8
    )
    assert values("posts", "5.000", "12") == [5000, 12]
    assert values("posts", "5.000", decimal="point") == [5]
    assert "reads two ways" in cause("posts", "5.000", "12.000")
    for wrong in ("1.5", "-1", "1e30"):
        assert "is not a count" in cause("posts", wrong)
    assert "'1.2K' is not a number" in cause("posts", "1.2K")


def test_weights():
    assert values("weight", "1.234", "0.5", "1,234.5", "1,234") == [1.234, 0.5, 1234.5, 1234]
    assert values("weight", "1,234", "0,5", "1.234,5", "1.234") == [1.234, 0.5, 1234.5, 1234]
    assert "reads two ways; give --decimal" in cause("weight", "1,234", "2")
    assert values("weight", "1,234", decimal="comma") == [1.234]
    assert "is not from 0 to" in cause("weight", "-1")
    assert "not a finite number" in cause("weight", "1e999")


@pytest.mark.parametrize(
    "written", ["a b", "a,b", "a; b", "a|b", '["a", "b"]', "['a', 'b']", "['a' 'b']", "[a, b]", '{a,"b"}']
)
def test_tags_in_one_cell(written):
    assert values("tags", written) == [["a", "b"]]


def test_spaces_part_tags_only_where_nothing_else_does():
    assert values("tags", "deep sea", "a, b", "#c #d") == [["deep sea"], ["a", "b"], ["#c", "#d"]]
