import tarfile
from pathlib import Path

import pytest

from .loaded import load, refusal, save

EGO = {
    "9.edges": "1 2\n2 1\n",
    "9.feat": "1 1 1 0 0 0\n2 0 0 1 1 0\n3 0 0 0 0 0\n",
    "9.egofeat": "0 0 0 0 1\n",
    "9.featnames": "0 #Android?\n1 #,\n2 @nrc:\n3 #हिन्दी!\n4 #a_1#b\n",
    "9.circles": "0\t1\t3\n1\n",
}


def folder(files=EGO):
    for name, text in files.items():
        save(f"egos/{name}", text)
    return "egos"


def archive(files=EGO):
    with tarfile.open("egos.tar.gz", "w:gz") as tar:
        tar.add(folder(files))
    return "egos.tar.gz"


@pytest.mark.parametrize("pack", [folder, archive])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_ego_network(pack, newline):
    loaded = load(pack({name: text.replace("\n", newline) for name, text in EGO.items()}))
    assert set(loaded["follows"]) == {("1", "2"), ("2", "1"), ("9", "1"), ("9", "2"), ("9", "3")}
    assert set(loaded["user_tags"]) == {("1", "Android"), ("2", "हिन्दी"), ("9", "a_1")}
    assert loaded.rows["lists"] == [{"id": "9/0", "owner": "9"}, {"id": "9/1", "owner": "9"}]
    assert set(loaded["list_members"]) == {("9/0", "1"), ("9/0", "3")}


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("9.edges", "1 2\n\n3\n", "line 3: '3' is not two ids"),
        ("9.feat", "1 1 0\n", "line 1: 2 features where featnames has 5"),
        ("9.feat", "1 1 0 2 0 0\n", "line 1: a feature is neither 0 nor 1"),
        ("9.featnames", "0 #a\n2 #b\n", "line 2: '2 #b' should start with 1"),
    ],
)
def test_a_bad_line(name, text, words):
    message = refusal(archive(EGO | {name: text}))
    assert name in message
    assert words in message


def test_the_case_of_a_suffix_does_not_matter():
    assert list(load(save("9.CIRCLES", "0\t1\n"))["list_members"]) == [("9/0", "1")]


def test_missing_parts():
    assert "Load 9.featnames with them" in refusal(save("9.feat", EGO["9.feat"]))
    assert "holds no SNAP ego network" in refusal(archive({"follows.csv": "a,b"}))
    assert "cut short" in refusal(save("cut.tar.gz", Path(archive()).read_bytes()[:-6]))


def test_a_lone_edges_file_is_a_plain_edge_list():
    assert load(save("soc.edges", "% comment\n1,2\n")).rows == {
        "follows": [{"follower": "1", "followee": "2"}]
    }
