import pyarrow as pa
import pyarrow.parquet
import pytest

from .loaded import load, refusal, save

POSTS = {
    "id": ["1", "2", "3", "4"],
    "author": ["ana"] * 4,
    "text": ["open", "secret", "quiet", "unmarked"],
    "Visibility": ["Public", "direct", "unlisted", None],
}


@pytest.mark.parametrize("name", ["tweets.csv", "tweets.jsonl", "tweets.parquet"])
def test_posts_that_are_not_public_are_left_out(name):
    rows = pa.table(POSTS).to_pylist()
    if name.endswith("csv"):
        save(name, "".join(",".join(c or "" for c in row) + "\n" for row in [POSTS, *map(dict.values, rows)]))
    elif name.endswith("jsonl"):
        save(name, rows)
    else:
        pyarrow.parquet.write_table(pa.table(POSTS), name)
    loaded = load(name)
    assert loaded.column("tweets", "text") == ["open", "unmarked"]
    assert loaded.notices == [f"{name}: left out, as not public, deleted or not in force: 2."]


def test_a_numbered_visibility_is_refused():
    path = save("tweets.csv", "id,author,text,visibility\n1,ana,hi,0\n")
    assert "line 2: visibility '0' is none of public" in refusal(path)


def test_a_private_list_takes_its_members_along(embedded):
    lists = save("lists.csv", "id,name,private\n1,Jazz,f\n2,Exes,t\n")
    members = save("list_members.csv", "list,user\n1,ana\n2,bo\n")
    embedded.load(lists, members)
    assert embedded.store.rows("lists")["name"].to_pylist() == ["Jazz"]
    assert embedded.store.rows("list_members")["user"].to_pylist() == ["ana"]
