"""Separators, headers and quoting as people save them."""

import csv
import gzip
import io
import random

import pytest

from .loaded import load, refusal, save

FOLLOWS = {("007", "12"), ("12", "34"), ("34", "007")}
ROWS = "007,12\n12,34\n34,007\n"
CLEAN = "follower,followee\n" + ROWS

RESPELLINGS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "byte-order mark": "\ufeff" + CLEAN,
    "utf-16": CLEAN.encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "quoted": '"follower","followee"\n"007","12"\n"12","34"\n"34","007"\n',
    "quoted and padded": '"follower" , "followee"\n"007" , "12"\n"12", "34"\n"34" ,"007"\n',
    "excel hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "excel guards": 'follower,followee\n="007",12\n12,34\n34,\'007\n',
    "title rows": "Who follows whom\nExported,March\n\n" + CLEAN,
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,\n  \n"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "header case": " Follower ID ,FOLLOWEE_ID\n" + ROWS,
    "gephi": "Source,Target\n" + ROWS,
    "user and followed": "user_id,following_id\n" + ROWS,
    "user and follower": "user,follower\n12,007\n34,12\n007,34\n",
    "names beside ids": "follower,follower_id,followee_id\na,007,12\nb,12,34\nc,34,007\n",
    "pandas index": ",follower,followee\n0,007,12\n1,12,34\n2,34,007\n",
    "joined with cat": "follower,followee\n007,12\n\ufefffollower,followee\n12,34\n34,007\n",
    "comments": "# made by hand\nfollower,followee\n007,12\n# new, in May\n12,34\n34,007\n",
    "headerless": ROWS,
    "edge list": "# Links from one user to another\n# Nodes: 3, edges: 3\n" + ROWS.replace(",", " "),
    "snap edge list": "# Directed graph\n# FromNodeId\tToNodeId\n" + ROWS.replace(",", "\t"),
    "commented header with spaces": "# source target\n" + ROWS.replace(",", "\t"),
    "konect": "% asym unweighted\n% 3 3 3\n" + ROWS.replace(",", " ").replace("\n", " \n"),
}


@pytest.mark.parametrize("name", ["follows.csv", "data.txt"])
@pytest.mark.parametrize("respelling", RESPELLINGS)
def test_a_respelling_gives_the_same_follows(name, respelling):
    loaded = load(save(name, RESPELLINGS[respelling]))
    assert list(loaded.rows) == ["follows"]
    assert set(loaded["follows"]) == FOLLOWS


@pytest.mark.parametrize(
    ("name", "text", "table"),
    [
        ("users.csv", "id\nana\n", "users"),
        ("Users.CSV", "User ID\nana\n", "users"),
        ("export.csv", "id,screen_name\n1,ana\n", "users"),
        ("export.csv", "id,user_id,text,lang\n1,ana,hi,en\n", "tweets"),
        ("export.csv", "user,tag\nana,jazz\n", "user_tags"),
        ("export.csv", "list_id,user_id\n1,ana\n", "list_members"),
        ("export.csv", "blocker,blocked\nana,bo\n", "blocks"),
        ("export.csv", "id,follower_id,followee_id\n1,ana,bo\n", "follows"),
        ("blocked_users (2).csv", "source,target\nana,bo\n", "blocks"),
        ("mutes-2024.txt", "1 2\n", "mutes"),
        ("follows.csv", "account_id,target_account_id\n1,2\n", "follows"),
        ("unfollows.csv", "user,target\nana,bo\n", "unfollows"),
        ("my lists.csv", "id,name\n1,Jazz\n", "lists"),
    ],
)
def test_the_table_comes_from_the_name_or_else_the_header(name, text, table):
    loaded = load(save(name, text))
    assert list(loaded.rows) == [table]
    assert len(loaded[table]) == 1


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("export.csv", "user,target\nana,bo\n", "could be follows or blocks"),
        ("blocked.csv", "follower,followee\nana,bo\n", "could be blocks or follows"),
        ("follow_requests.csv", "follower,followee\nana,bo\n", "could be requests or follows"),
        ("blocks_and_mutes.csv", "1,2\n", "--table"),
        ("export.csv", "id,name\n1,Jazz\n", "could be users or lists"),
        ("follows.csv", "wer,wem\nana,bo\n", "'wer' ('ana'); 'wem' ('bo')"),
        ("export.csv", "wer,wem\nana,bo\n", "fit no table"),
        ("edges.txt", "1 2 1700000000\n", "'3' ('1700000000')"),
        ("follows.csv", "follower,followee,follower\na,b,c\n", "two columns are called 'follower'"),
        ("follows.csv", "1,2\nfollower,followee\n3,4\n", "line 1: data above the header"),
        ("follows.csv", "follower,followee\na,b\n\nc\n", "line 4: 1 cell where 2 are expected"),
        ("follows.csv", "follower,followee\na,b\nc,\n", "line 3: followee is empty"),
        ("users.csv", "id,bio\na,tea, jazz\n", "line 2: 3 cells where 2 are expected; text that holds ','"),
        ("users.csv", 'id,bio\na,"tea\nb,jazz\nc,maps\n', "line 2: a quote opens here"),
        ("users.csv", 'id,bio\na,"tea\nb,"jazz"\nc,maps\n', "line 2: a quote opens here"),
        ("users.csv", 'id,bio\na,"one\ntwo"\n,three\n', "line 4: id is empty"),
        (
            "users.csv",
            "id,posts\na,1\nb,2\nTotal,3\n",
            "line 4: this looks like a spreadsheet's row of totals",
        ),
        ("users.csv", "id,posts\nid,posts\na,many\n", "line 3: posts 'many' is not a number"),
        ("users.csv", "", "no header and no rows"),
    ],
)
def test_what_is_unclear_is_refused_with_the_cause(name, text, words):
    message = refusal(save(name, text))
    assert message.startswith(name)
    assert words in message


def test_options_settle_what_a_file_does_not_say():
    path = save("export.csv", "wem,wer\nbo,ana\n")
    assert set(load(path, columns={"follower": "wer", "followee": "wem"})["follows"]) == {("ana", "bo")}
    assert set(load(save("e.csv", "user,target\nana,bo\n"), table="mutes")["mutes"]) == {("ana", "bo")}
    assert set(load(save("e.csv", "ana,bo\n"), no_header=True)["follows"]) == {("ana", "bo")}
    by_position = load(save("e.txt", "1 2 0.5\n"), columns={"follower": "2", "followee": "1"})
    assert set(by_position["follows"]) == {("2", "1")}


def test_a_column_option_that_matches_nothing_is_refused():
    path = save("users.csv", "id,opt_in\na,false\n")
    assert "--column discoverable=optin2" in refusal(path, columns={"discoverable": "optin2"})


def test_a_column_that_is_not_read_is_named():
    assert "'discoverible'" in load(save("users.csv", "id,discoverible\na,false\n")).notices[0]


def test_only_supplied_columns_are_yielded_even_without_rows():
    loaded = load(save("users.csv", "id,bio\n"))
    assert (loaded.rows, loaded.columns) == ({"users": []}, {"users": {"id", "bio"}})


def test_a_tag_may_start_a_row_with_a_hash():
    assert set(load(save("user_tags.csv", "tag,user\n#jazz,ana\n"))["user_tags"]) == {("ana", "#jazz")}


def test_windows_text_needs_its_encoding_named():
    path = save("users.csv", "id,name\na,Ann\nb,Zoë\n", "cp1252")
    assert "users.csv, line 3" in refusal(path)
    assert "--encoding cp1252" in refusal(path)
    assert load(path, encoding="cp1252")["users"]["b"]["name"] == "Zoë"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_script_survives(encoding):
    tags = ["café", "الموسيقى", "हिन्दी", "東京", "한국어"]
    path = save("user_tags.csv", "user,tag\n" + "".join(f"a,{tag}\n" for tag in tags), encoding)
    assert load(path).column("user_tags", "tag") == tags


@pytest.mark.parametrize("seed", range(12))
def test_whatever_the_csv_module_writes_is_read_back(seed, monkeypatch):
    """Small blocks, so that rows straddle them and both parsers get their turn."""
    rng = random.Random(seed)
    monkeypatch.setattr("graphrec_loaders.decoding.BLOCK_SIZE", rng.choice([30, 200]))
    pieces = ["x", "é", " ", ",", ";", "\t", '"', "\n", "#", "'", "\\"][: rng.randint(3, 11)]
    bios = ["a" + "".join(rng.choices(pieces, k=rng.randint(0, 6))) + "z" for _ in range(60)]
    out = io.StringIO()
    writer = csv.writer(out, delimiter=rng.choice(",;\t|"), quoting=rng.choice([0, csv.QUOTE_ALL]))
    writer.writerows([("id", "bio"), *((f"u{n}", bio) for n, bio in enumerate(bios))])
    assert load(save("users.csv", out.getvalue())).column("users", "bio") == bios

    line = out.getvalue().count("\n") + 1
    writer.writerow(("", "no id"))
    assert f"line {line}: id is empty" in refusal(save("users.csv", out.getvalue()))
