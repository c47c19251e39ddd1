"""Made-up records in the shapes of Twitter's API."""

import json
from datetime import datetime

import pytest

from .loaded import load, refusal, save

ANA = {"id": 1, "id_str": "1", "screen_name": "ana", "friends_count": 5.0, "protected": False}
BO = {"id": 2, "id_str": "2", "screen_name": "bo"}
LONG = {
    "id": 872836479608733700,
    "id_str": "872836479608733696",
    "user": BO,
    "created_at": "Wed Feb 10 18:00:00 +0100 2021",
    "lang": "en",
    "text": "tea &amp; ...",
    "entities": {"hashtags": []},
    "extended_tweet": {"full_text": "tea &amp; #jazz", "entities": {"hashtags": [{"text": "jazz"}]}},
}
RETWEET = {"id_str": "11", "user": ANA, "text": "RT @bo: tea", "lang": "und", "retweeted_status": LONG}
USERS = [{"id": "1", "username": "ana"}, {"id": "2", "username": "bo"}]


def twarc(path):
    return {"__twarc": {"url": f"https://api.twitter.com/2/{path}?max_results=100"}}


@pytest.mark.parametrize(
    "text", [[RETWEET], json.dumps([RETWEET], indent=2), json.dumps({"statuses": [RETWEET]})]
)
def test_v1_retweet_has_the_whole_text(text):
    loaded = load(save("saved.json", text))
    words = {"text": "tea & #jazz", "tags": ["jazz"]}
    original = {
        "id": LONG["id_str"],
        "author": "2",
        "created_at": datetime(2021, 2, 10, 17),
        "language": "en",
    }
    assert loaded.rows["tweets"] == [original | words, {"id": "11", "author": "1"} | words]
    profile = {"id": "1", "handle": "ana", "following": 5, "url": "https://x.com/ana", "private": False}
    assert loaded["users"]["1"] == profile


def test_a_stream_with_notices_deletes_and_torn_lines():
    lines = [{"limit": {"track": 3}}, RETWEET, {"delete": {"status": {"id_str": "11"}}}]
    whole = "".join(json.dumps(line) + "\n" for line in lines)
    loaded = load(save("stream.jsonl", b'ext": "x"}\n' + whole.encode() + b'{"text": "\xe6\x9d'))
    assert list(loaded["tweets"]) == [LONG["id_str"]]
    assert loaded.notices == ["stream.jsonl: torn lines skipped: 2, the first on line 1."]


def test_v2_page_and_its_flattened_form_agree():
    note = {"text": "all of #it", "entities": {"hashtags": [{"tag": "it"}]}}
    original = {"id": "10", "author_id": "2", "text": "all...", "note_tweet": note}
    retweet = {
        "id": "11",
        "author_id": "1",
        "text": "RT",
        "referenced_tweets": [{"type": "retweeted", "id": "10"}],
    }
    page = {"data": [retweet], "includes": {"users": USERS, "tweets": [original]}, "errors": [{}]}
    inner = {"type": "retweeted", "author": USERS[1], **original}
    flat = retweet | {"author": USERS[0], "referenced_tweets": [inner]}
    paged, flattened = load(save("a.jsonl", [page, {"meta": {}}])), load(save("b.jsonl", [flat]))
    assert paged["tweets"]["11"] == {"id": "11", "author": "1", "text": "all of #it", "tags": ["it"]}
    assert (paged["tweets"], paged["users"]) == (flattened["tweets"], flattened["users"])


@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize(
    ("path", "table", "pairs"),
    [
        ("users/9/following", "follows", [("9", "1"), ("9", "2")]),
        ("users/9/followers", "follows", [("1", "9"), ("2", "9")]),
        ("users/9/blocking", "blocks", [("9", "1"), ("9", "2")]),
        ("lists/9/members", "list_members", [("9", "1"), ("9", "2")]),
        ("lists/9/followers", "follows", []),
        ("users/by", "follows", []),
    ],
)
def test_twarc_says_whose_page_it_is(path, table, pairs, flat):
    page = {"data": USERS, "includes": {"users": [{"id": "3", "username": "cy"}]}}
    loaded = load(save("page.jsonl", [record | twarc(path) for record in (USERS if flat else [page])]))
    assert list(loaded[table]) == pairs
    assert set(loaded.rows) <= {"users", table}


@pytest.mark.parametrize(
    "page",
    [[{"data": USERS}], [{"ids": [1, 2], "next_cursor": 0}], [{"users": [ANA, BO]}], "1\n2\n"],
)
def test_a_raw_page_needs_its_origin_given(page):
    path = save("page.json", page)
    assert list(load(path, owner="9", relation="following")["follows"]) == [("9", "1"), ("9", "2")]
    assert list(load(path, owner="9", relation="followers")["follows"]) == [("1", "9"), ("2", "9")]
    assert list(load(path, list_id="9")["list_members"]) == [("9", "1"), ("9", "2")]
    assert "numeric id" in refusal(path, owner="@ana", relation="following")
    assert "--relation" in refusal(path)


def test_what_is_not_public_is_not_kept():
    lists = [{"id": "7", "name": "Jazz", "owner_id": "2"}, {"id": "8", "name": "Secret", "private": True}]
    save("all/a.jsonl", [{"data": lists} | twarc("users/1/list_memberships")])
    save("all/b.jsonl", [{"id_str": "5", "text": "for friends", "user": ANA | {"protected": True}}])
    loaded = load("all")
    assert (list(loaded["lists"]), list(loaded["list_members"]), loaded["tweets"]) == (
        ["7"],
        [("7", "1")],
        {},
    )
    assert loaded["users"]["1"]["private"] is True
    assert loaded.removed["lists"] == [{"id": "8"}]


def test_an_edit_replaces_earlier_versions_in_any_order():
    new = {"id": "2", "author_id": "1", "text": "new", "edit_history_tweet_ids": ["1", "2"]}
    old = {"id": "1", "author_id": "1", "text": "old", "edit_history_tweet_ids": ["1"]}
    assert list(load(save("a.jsonl", [new]), save("b.jsonl", [old]))["tweets"]) == ["2"]


@pytest.mark.parametrize(
    ("record", "words"),
    [
        ({"data": [{"id": "1", "text": "hi"}]}, "names no author"),
        ({"id": 1.2e17, "text": "hi", "user": ANA}, "neither text nor a whole number"),
        (LONG | {"created_at": "yesterday"}, "created_at 'yesterday' is not a date"),
        (LONG | {"user": "bo"}, "not shaped like Twitter API output"),
        (LONG | {"user": BO | {"followers_count": "many"}}, "followers 'many' is not a count"),
        ({"weather": "fine"}, "neither a page nor"),
    ],
)
def test_a_bad_record_stops_the_load_or_is_left_out_whole(record, words):
    path = save("saved.jsonl", [ANA, record])
    assert "saved.jsonl, line 2: " in refusal(path)
    assert words in refusal(path)
    assert load(path, skip_bad=True).rows == load(save("good.jsonl", [ANA])).rows


@pytest.mark.parametrize("step", [1, -1])
def test_a_protected_profile_counts_before_or_after_its_tweets(step):
    tweets = [{"id": f"{author}0", "author_id": author, "text": "hi"} for author in "123"]
    users = [USERS[0] | {"protected": True}, USERS[1] | {"protected": False}]
    files = [save("a.jsonl", [{"data": tweets}]), save("b.jsonl", [{"data": users} | twarc("users")])]
    loaded = load(*files[::step])
    assert list(loaded["tweets"]) == ["20", "30"]
    assert "posts of protected accounts: 1" in loaded.notices[0]


def test_the_newer_names_of_v2():
    note = {"text": "all of #it", "entities": {"hashtags": [{"tag": "it"}]}}
    old = {"id": "9", "author_id": "2", "text": "edited away", "edit_history_post_ids": ["9"]}
    new = {
        "id": "10",
        "author_id": "2",
        "text": "all...",
        "note_post": note,
        "edit_history_post_ids": ["9", "10"],
    }
    repost = {
        "id": "11",
        "author_id": "1",
        "text": "RT",
        "referenced_posts": [{"type": "retweeted", "id": "10"}],
    }
    loaded = load(save("a.jsonl", [old]), save("b.jsonl", [{"data": [repost], "includes": {"posts": [new]}}]))
    assert {id: row["text"] for id, row in loaded["tweets"].items()} == dict.fromkeys(
        ["10", "11"], "all of #it"
    )


def mention(id, handle):
    return {"id_str": id, "screen_name": handle, "name": handle.title()}


def addressed(rows):
    return sorted((row["user"], row["kind"], row["target"]) for row in rows)


def test_both_versions_say_whom_a_tweet_addresses():
    mentions = [mention("2", "bo"), mention("3", "cy"), mention("1", "ana"), mention("-1", "vanished")]
    v1 = [
        {
            "id_str": "20",
            "user": ANA,
            "text": "hi",
            "entities": {"user_mentions": mentions},
            "in_reply_to_user_id_str": "2",
        },
        {"id_str": "21", "user": ANA, "text": "look", "quoted_status": LONG},
        RETWEET | {"entities": {"user_mentions": mentions}},
    ]
    about = {"author_id": "1", "text": "hi"}
    v2 = [
        about | {"id": "20", "in_reply_to_user_id": "2", "entities": {"mentions": [{"username": "Cy"}]}},
        about | {"id": "21", "referenced_tweets": [{"type": "quoted", "id": "10"}]},
        about | {"id": "22", "referenced_tweets": [{"type": "retweeted", "id": "10"}]},
    ]
    includes = {
        "users": [{"id": "3", "username": "cy"}],
        "tweets": [{"id": "10", "author_id": "2", "text": "tea"}],
    }
    for records in (v1, [{"data": v2, "includes": includes}]):
        found = addressed(load(save("saved.jsonl", records)).rows["interactions"])
        assert found == [
            ("1", "mention", "3"),
            ("1", "quote", "2"),
            ("1", "reply", "2"),
            ("1", "repost", "2"),
        ]


def test_interactions_are_dated_counted_once_and_go_with_their_tweet(embedded):
    path = save("saved.jsonl", [RETWEET | {"created_at": LONG["created_at"]}] * 2)
    embedded.load(path)
    assert not embedded.load(path).changes_anything
    [row] = embedded.store.rows("interactions").to_pylist()
    assert (row["at"], row["count"]) == (datetime(2021, 2, 10, 17), 1)
    embedded.load(save("later.jsonl", [{"delete": {"status": {"id_str": "11", "user_id_str": "1"}}}]))
    assert not len(embedded.store.rows("interactions"))


def test_a_mention_names_only_an_account_that_no_profile_has_named(embedded):
    reply = {"id_str": "12", "user": ANA, "text": "hi"}
    trimmed = RETWEET | {"user": {"id_str": "1"}, "retweeted_status": LONG | {"user": {"id_str": "2"}}}
    mentions = [mention("2", "bo"), mention("3", "old_name"), mention("4", "ana"), mention("5", "cy")]
    embedded.load(save("users.jsonl", [{"id_str": "3", "screen_name": "cy", "name": "Cy"}]))
    embedded.load(
        save(
            "timeline.jsonl",
            [
                trimmed | {"entities": {"user_mentions": mentions[:1]}},
                reply | {"entities": {"user_mentions": mentions[1:]}},
            ],
        )
    )
    users = {row["id"]: (row["handle"], row["name"]) for row in embedded.store.rows("users").to_pylist()}
    assert users == {
        "1": ("ana", None),
        "2": ("bo", "Bo"),
        "3": ("cy", "Cy"),
        **dict.fromkeys("45", (None, None)),
    }


def test_protection_reaches_posts_of_earlier_and_later_loads(graph):
    own = {"id_str": "12", "user": ANA, "text": "mine"}
    graph.load(save("a.jsonl", [RETWEET, own, LONG | {"id_str": "13", "in_reply_to_user_id_str": "1"}]))
    graph.load(save("b.jsonl", [BO | {"protected": True}]))
    graph.load(save("c.jsonl", [LONG | {"id_str": "14"}]))
    assert graph.store.ids("tweets").to_pylist() == ["12"]
    assert addressed(graph.store.rows("interactions").to_pylist()) == [("1", "repost", "2")]


def test_an_empty_timeline_among_others_is_a_notice():
    save("timelines/1.json", "[]")
    save("timelines/2.json", json.dumps([LONG]))
    loaded = load("timelines")
    assert len(loaded["tweets"]) == 1 and "1.json" in loaded.notices[0]


@pytest.mark.parametrize(("written", "stored"), [("iw", "he"), ("qme", None), ("quc", "quc")])
def test_a_tweets_language_is_spelt_as_search_spells_it(written, stored):
    tweet = {"id_str": "1", "user": ANA, "text": "hi", "lang": written}
    assert load(save("tweets.jsonl", [tweet])).column("tweets", "language") == [stored]
