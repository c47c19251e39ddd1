"""Reading attributes and join dates from tables of users."""

import json
from datetime import datetime

import pandas as pd
import pytest

from graphrec.progress import SILENT
from graphrec.reading import ReadOptions, from_frame

from .loaded import Loaded, load, refusal, save


def cells(loaded):
    return [json.loads(cell) for cell in loaded.column("users", "attributes")]


def values(*column):
    text = "id,x\n" + "".join(f"u{n},{cell}\n" for n, cell in enumerate(column))
    return [cell["x"] for cell in cells(load(save("users.csv", text), attributes=["x"]))]


def test_only_named_columns_are_kept_under_the_name_given():
    path = save("users.csv", 'id,Work Space,plan,attributes\n1,w1,pro,"{""a"":""b""}"\n')
    assert load(path).columns["users"] == {"id"}
    loaded = load(path, attributes="work_space")
    assert cells(loaded) == [{"work_space": "w1"}]
    assert "the attribute work_space from 'Work Space'" in loaded.previews[0]
    assert "not read: 'plan', 'attributes'" in loaded.notices[0]
    assert "must be one of" in refusal(path, columns={"attributes": "plan"})


@pytest.mark.parametrize(
    ("column", "kept"),
    [
        (["NO", "DE", "NA", " 007 ", "w\u00a01"], ["NO", "DE", "NA", "007", "w 1"]),
        (["1", "2", "0"], ["1", "2", "0"]),
        (["F", "M", "N"], ["F", "M", "N"]),
        (["N", "N"], ["N", "N"]),
        (["Yes", "False", "maybe"], ["true", "false", "maybe"]),
        (["Y", "N", "", "NULL", "NaN"], ["true", "false", None, None, None]),
        (["t", "f"], ["true", "false"]),
        (["1.0", "0.0"], ["true", "false"]),
        (["YES", "NO"], ["true", "false"]),
    ],
)
def test_codes_stay_and_a_column_of_yes_and_no_is_true_and_false(column, kept):
    assert values(*column) == kept


def test_yes_and_no_are_decided_over_all_rows_of_all_files():
    first = save("a/users.csv", "id,x,y\n1,Y,1\nid,x,y\n2,Y,0\n")
    second = save("b/users.csv", "id,x,y\n3,N,2\n")
    assert cells(load(first, second, attributes=["x", "y"])) == [
        {"x": "true", "y": "1"},
        {"x": "true", "y": "0"},
        {"x": "false", "y": "2"},
    ]


def test_a_frames_numbers_flags_and_categories():
    frame = pd.DataFrame(
        {"id": [1, 2], "a": [3.0, float("nan")], "b": [True, None], "c": pd.Categorical(["x", 'é"'])}
    )
    loaded = Loaded().take(from_frame("users", frame, ReadOptions(attributes=["a", "b", "c"]), SILENT))
    assert cells(loaded) == [{"a": "3", "b": "true", "c": "x"}, {"a": None, "b": None, "c": 'é"'}]


def test_names_that_mean_something_else_too():
    header = ["group", "status", "language", "is_minor", "type", "author", "account_id", "label", "location"]
    rows = "1,F,banned,de,yes,media,no,7,left,Oslo\n2,M,new,en,no,person,yes,8,right,Rome\n"
    loaded = load(save("users.csv", f"id,{','.join(header)}\n{rows}"), attributes=header)
    first = loaded["users"]["1"]
    kept = ["F", "banned", "de", "true", "media", "false", "7", "left", "Oslo"]
    assert json.loads(first.pop("attributes")) == dict(zip(header, kept, strict=True))
    assert first == {"id": "1", "language": "de", "suspended": True}
    assert loaded.notices == ["users.csv: deleted or shut, so stored as suspended: 1."]
    public = load("users.csv", attributes=header, columns={"location": "location"})
    assert public["users"]["1"]["location"] == "Oslo"


@pytest.mark.parametrize(
    ("name", "content", "attributes", "words"),
    [
        ("users.csv", "id,team\n1,a\n", ["tema"], "has this column. users.csv has 'id', 'team'."),
        ("follows.csv", "follower,followee,team\n1,2,a\n", ["team"], "Give a file, frame or query of users"),
        ("users.csv", "id,Team,TEAM\n1,a,b\n", ["team"], "could be 'Team' or 'TEAM'"),
        ("users.csv", f"id,team\n1,{'a' * 513}\n", ["team"], "is not text of up to 512 characters"),
        ("users.csv", "id,team\n1,9.06E+17\n", ["team"], "line 2: team '9.06E+17' was saved as a number"),
        ("users.jsonl", [{"id": 1, "team": ["a"]}], ["team"], "is not a single value"),
        ("users.jsonl", [{"id": 1, "team": 9.06e17}], ["team"], "was saved as a number"),
        ("users.csv", "id\n1\n", ["team=a"], "without `=`"),
        ("users.csv", "id\n1\n", [f"a{n}" for n in range(51)], "up to 50 columns"),
    ],
)
def test_refusals(name, content, attributes, words):
    assert words in refusal(save(name, content), attributes=attributes)


def test_a_key_inside_an_object():
    path = save("users.jsonl", [{"id": 1, "org": {"id": 5}}, {"id": 2}])
    assert cells(load(path, attributes=["org.id"])) == [{"org.id": "5"}, {"org.id": None}]


@pytest.mark.parametrize("name", ["created_at", "Joined", "date_joined", "Signup Date", "user.created_at"])
def test_when_an_account_was_made(name):
    users = load(save("members.csv", f"id,handle,{name}\n1,ana,2024-03-01\n"))["users"]
    assert users["1"]["created_at"] == datetime(2024, 3, 1)


def test_the_date_of_a_post_or_a_follow_is_not_the_accounts():
    posts = save("posts.csv", "id,user_id,username,text,created_at\n9,1,ana,hi,2024-03-01\n")
    assert "created_at" not in load(posts)["users"]["1"]
    assert "created_at" not in load(posts, table="users", columns={"id": "user_id"})["users"]["1"]
    followers = save("followers.csv", "id,username,created_at\n1,ana,2024-03-01\n")
    assert "created_at" not in load(followers)["users"]["1"]
    assert "fit no table" in refusal(save("data.csv", "user_id,created_at\n1,2024-03-01\n"))


def test_a_join_date_that_is_none_costs_no_user_unless_its_column_was_named():
    path = save("users.csv", "id,joined\n1,yes\n2,2024-03-01\n")
    loaded = load(path)
    assert loaded.column("users", "created_at") == [None, datetime(2024, 3, 1)]
    [notice] = loaded.notices
    assert notice.startswith("users.csv, line 2: created_at 'yes' is not a date")
    assert notice.endswith("Such dates are left empty: 1.")
    assert "line 2: created_at 'yes' is not a date" in refusal(path, columns={"created_at": "joined"})


def test_join_dates_in_an_unknown_order_are_left_empty_until_it_is_given():
    loaded = load(path := save("users.csv", "id,joined\n1,01/02/2024\n"))
    assert "created_at" not in loaded["users"]["1"] and "Give --date-order" in loaded.notices[0]
    assert load(path, date_order="dmy").column("users", "created_at") == [datetime(2024, 2, 1)]


def test_twitters_join_dates():
    ana = {"id_str": "1", "screen_name": "ana", "created_at": "Wed Oct 10 20:19:24 +0000 2018"}
    path = save("page.json", [{"users": [ana, {"id_str": "2", "screen_name": "bo", "created_at": 5}]}])
    loaded = load(path, format="twitter", owner="9", relation="following")["users"]
    assert [loaded[id].get("created_at") for id in "12"] == [datetime(2018, 10, 10, 20, 19, 24), None]
