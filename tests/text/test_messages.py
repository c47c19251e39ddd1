"""A reason is made from its evidence alone, by a message file, and the evidence reaches every output."""

import csv
import json
import pickle

import pyarrow.parquet
import pytest
from networks import follows, store, tagged

from graphrec.errors import InputError
from graphrec.messages import SHIPPED, read_messages
from graphrec.strategies.ranking import Ground

FRIENDS = {"code": "followed_by", "accounts": ["7", "9"], "names": ["ana", "bo"]}
EVIDENCE = [
    {"code": "followed_by", "accounts": ["2"], "names": ["{bo}'s"], "count": 1},
    {"code": "shared_tags", "terms": ["jazz"]},
]


@pytest.fixture
def run(embedded, cli):
    users = [
        {"id": "2", "handle": "{bo}'s"},
        {"id": "3", "handle": "cy", "name": "=Cy()", "url": "https://example.org/cy"},
        {"id": "4", "url": "javascript:alert(1)"},
    ]
    store(embedded, users=users, follows=follows("1>2 2>3,4"), user_tags=tagged(**{"1": "jazz", "3": "jazz"}))
    return lambda *words, status=0: cli(*words, "--db", embedded.store.name, status=status)


@pytest.mark.parametrize(
    ("clause", "english", "german"),
    [
        (FRIENDS | {"count": 2}, "followed by ana and bo", "gefolgt von ana und bo"),
        (
            FRIENDS | {"count": 3},
            "followed by ana, bo and 1 more you follow",
            "gefolgt von ana, bo und einer weiteren Person, der du folgst",
        ),
        (
            FRIENDS | {"count": 1_202},
            "followed by ana, bo and 1,200 more you follow",
            "gefolgt von ana, bo und 1.200 weiteren, denen du folgst",
        ),
        ({"code": "replied", "count": 1}, "you replied to them", "du hast diesem Konto geantwortet"),
        (
            {"code": "liked", "count": 3},
            "you liked 3 of their posts",
            "dir gefallen 3 Beiträge dieses Kontos",
        ),
        (
            {"code": "tags", "terms": ["a", "b", "c"], "like": "friends"},
            "has the tags a, b and c, like people you follow",
            "hat die Schlagwörter „a“, „b“ und „c“, wie auch Leute, denen du folgst",
        ),
        ({"code": "text", "text": "it's {mine}"}, "it's {mine}", "it's {mine}"),
    ],
)
def test_plurals_numbers_and_lists_follow_the_language(clause, english, german):
    assert [read_messages(name).writer()([clause]) for name in ("en", "DE-at")] == [english, german]


@pytest.mark.parametrize("language", SHIPPED)
def test_a_shipped_file_has_every_message_and_passes_the_checks_on_a_sites_own(language):
    shipped = read_messages(language)
    assert read_messages(SHIPPED[language]) == shipped == pickle.loads(pickle.dumps(shipped))
    assert {each.name.lower() for each in Ground} <= set(dict(shipped.patterns))
    assert list(dict(shipped.patterns)) == list(dict(read_messages().patterns))


def test_a_sites_file_needs_only_what_differs_from_the_shipped_one_of_its_language(run, tmp_path):
    (file := tmp_path / "sie.toml").write_text(
        'locale = "de-AT"\nshared_tags = "Sie haben beide {terms}"', "utf-8-sig"
    )
    first = json.loads(run("recommend", "1", "--strategy", "fof", "--messages", file, "--json").out)[0]
    assert (first["reason"], first["evidence"]) == ("gefolgt von {bo}'s; Sie haben beide „jazz“", EVIDENCE)


def test_a_new_language_has_its_own_plural_forms(tmp_path):
    text = SHIPPED["en"].read_text().replace('locale = "en"', 'locale = "pl"')
    text = text.replace("{count, number} more you follow", "{count, plural, few {# inne} other {# innych}}")
    (file := tmp_path / "pl.toml").write_text(text)
    told = [read_messages(file).writer()([FRIENDS | {"count": 2 + more}]) for more in (3, 5, 22)]
    assert [each.split(" and ")[1] for each in told] == ["3 inne", "5 innych", "22 inne"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('popular = "x"', "needs the code of its language"),
        ('locale = "French"', "needs the code of its language"),
        ('locale = "fr"\npopular = "populaire"', "It lacks clauses, list"),
        ('locale = "de"\npopuler = "x"', "Did you mean `popular`"),
        ('locale = "de"\npopular = 1', "`popular` must be a text"),
        ('locale = "de"\nposts = "über {terms"', "`posts` is not valid ICU MessageFormat"),
        ('locale = "de"\nposts = "{terms, plural, other {x}}"', "`posts` is not valid ICU MessageFormat"),
        (
            'locale = "de"\nposts = "über {tags}"',
            "would print {tags} as it stands. Its placeholders are: {count}, {terms}",
        ),
        ('locale = "de"\nposts = "parle d\'{terms}"', "an apostrophe before a brace"),
        ('locale = "de"\nmore_friends = "# weitere"', "would print # as it stands"),
        ('locale = "de"\nfollowed_by = "von %s"', "would print %s as it stands"),
        ('locale = "de"\nposts = über', r"not valid TOML.*line 2"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_the_message_and_the_cause(tmp_path, text, cause):
    (file := tmp_path / "site.toml").write_text(text, "utf-8")
    with pytest.raises(InputError, match=f"site.toml.*{cause}"):
        read_messages(file)


def test_every_command_that_gives_a_reason_takes_the_messages(run):
    for words in (["recommend", "1"], ["why", "1", "3"], ["search", "jazz"], ["similar", "1"]):
        assert "Schlagwort „jazz“" in run(*words, "--messages", "de").out
    assert "choose from: de, en" in run("recommend", "1", "--messages", "fr", status=1).err


def test_batch_gives_the_evidence_and_can_add_each_accounts_profile(run, embedded, tmp_path):
    for name in ("out.jsonl", "out.parquet"):
        run("batch", "--strategy", "fof", "--out", tmp_path / name, "--add", "handle,name", "--add", "URL")
    first, second = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert list(first.values())[5:] == [EVIDENCE, "cy", "=Cy()", "https://example.org/cy"]
    assert (second["handle"], second["url"]) == (None, None)
    table = embedded.batch(strategy="fof", add=["handle", "name", "url"])
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist() == table.to_pylist()
    run(
        "batch",
        "--strategy",
        "fof",
        "--out",
        tmp_path / "out.csv",
        "--add",
        "name,evidence",
        "--messages",
        "de",
    )
    header, row, _ = csv.reader((tmp_path / "out.csv").read_text("utf-8").splitlines())
    assert (header[4:], row[5], json.loads(row[6])) == (["reason", "name", "evidence"], "'=Cy()", EVIDENCE)
    assert row[4] == "gefolgt von {bo}'s; ihr habt beide das Schlagwort „jazz“"
    assert (
        "Choose from: evidence, handle"
        in run("batch", "--out", tmp_path / "x.csv", "--add", "bio", status=1).err
    )


def test_a_stored_suggestion_keeps_its_evidence_and_goes_with_its_term_in_any_language(graph):
    store(graph, follows=follows("me>ana ana>x,y"), user_tags=tagged(me="jazz", x="jazz", y="jazz"))
    graph.batch(["me"], write=True, strategy="fof", messages="de")
    stored = graph.store.rows("suggested").to_pylist()
    assert [json.loads(row["evidence"])[1] for row in stored] == [EVIDENCE[1]] * 2
    graph.record(
        [{"type": "user", "user": "x", "tags": ["golf"]}, {"type": "user", "user": "y", "bio": "new"}]
    )
    assert graph.store.rows("suggested")["suggestion"].to_pylist() == ["y"]
