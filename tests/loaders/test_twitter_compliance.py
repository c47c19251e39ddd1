"""Made-up results of X's batch compliance jobs, and events of its compliance streams."""

import json

import pytest
from networks import ids, pairs, stored

from graphrec.errors import OptionError

from .loaded import load, refusal, save

WHEN = "2019-09-06T17:25:54.667Z"


def result(id, reason, action="delete"):
    return {"id": id, "action": action, "created_at": WHEN, "reason": reason}


def tweet(user, **rest):
    author = {"id_str": user, "screen_name": f"u{user}", "description": "jazz", "protected": False}
    return {"id_str": f"{user}0", "user": author, "text": "jazz", **rest}


def test_results_for_accounts_are_obeyed(graph):
    retweet = tweet("5", id_str="51", retweeted_status=tweet("4"))
    graph.load(
        save("tweets.jsonl", [*(tweet(user, in_reply_to_user_id_str="5") for user in "12345"), retweet])
    )
    reasons = {"1": "protected", "2": "suspended", "3": "deactivated", "4": "deleted", "9": "suspended"}
    path = save("results.jsonl", [result(*each) for each in reasons.items()])
    graph.load(path, table="users")
    assert [(row["id"], row["private"], row["suspended"]) for row in stored(graph)["users"]] == [
        ("1", True, None),
        ("2", False, True),
        ("3", False, True),
        ("5", False, None),
        ("9", None, True),
    ]
    assert (pairs(graph, "tweets"), stored(graph)["interactions"]) == ([("50", "5")], [])
    assert ids(graph.search("jazz")) == ["5"]
    assert not graph.load(path, table="users").changes_anything


def test_results_for_tweets_are_obeyed(graph):
    graph.load(save("tweets.jsonl", [tweet(user, in_reply_to_user_id_str="4") for user in "123"]))
    results = [result("10", "deleted") | {"redacted_at": WHEN}, result("20", "protected")]
    graph.load(save("a.json", [*results, result("30", "scrub_geo"), result("1", "deleted")]), table="tweets")
    assert (pairs(graph, "tweets"), pairs(graph, "interactions")) == ([("30", "3")], [("3", "4")])
    assert [row["id"] for row in stored(graph)["users"]] == ["1", "2", "3", "4"]


@pytest.mark.parametrize(
    "spelt", [lambda rows: rows, lambda rows: json.dumps(rows, indent=2, sort_keys=True)]
)
def test_results_must_be_told_what_they_are_about(spelt):
    path = save("users.json", spelt([result("1", "protected")]))
    assert "users.json" in refusal(path) and "--table users or --table tweets" in refusal(path)
    assert "--table users or" in refusal(path, table="follows")
    assert load(path, table="users")["users"] == {"1": {"id": "1", "private": True}}


def test_results_are_loaded_alone_and_never_as_a_sync(embedded):
    path = save("all/results.jsonl", [result("1", "protected")])
    save("all/tweets.jsonl", [tweet("1")])
    assert "Load the other files first" in refusal("all", table="users")
    with pytest.raises(OptionError, match="without --sync"):
        embedded.load(path, table="users", sync=True)


def test_results_are_known_by_their_values_if_the_keys_differ():
    path = save("users.jsonl", [result("1", "protected") | {"job": "7"}])
    assert load(path, table="users")["users"] == {"1": {"id": "1", "private": True}}
    assert "the JSON" in refusal(save("users.csv", "job,id,action,redacted_at,reason\n7,1,delete,,deleted\n"))


def test_a_torn_result_is_not_passed_over():
    whole = json.dumps(result("1", "protected"))
    path = save("results.jsonl", f"{whole}\n{whole}\n{whole[:-9]}")
    assert "results.jsonl, line 3: not JSON" in refusal(path, table="users")


@pytest.mark.parametrize("odd", [result("2", "tired"), result("2", "deleted", action="rehydrate")])
def test_a_result_of_unknown_meaning_is_a_bad_row(odd):
    path = save("results.jsonl", [result("1", "suspended"), odd])
    assert "results.jsonl, line 2: " in refusal(path, table="users")
    assert list(load(path, table="users", skip_bad=True)["users"]) == ["1"]


@pytest.mark.parametrize("header", ["id,action,created_at,redacted_at,reason", 'Results\n"ID";Action;Reason'])
@pytest.mark.parametrize("options", [{}, {"table": "users"}])
def test_results_as_csv_are_refused(header, options):
    assert "the JSON" in refusal(save("users.csv", f"{header}\n1,delete,,,deleted\n"), **options)


def test_a_table_of_users_with_such_columns_among_others_still_loads():
    row = {"id": "1", "handle": "ana", "action": "signup", "reason": "jazz"}
    assert list(load(save("users.jsonl", [row]))["users"]) == ["1"]


@pytest.mark.parametrize(
    "record",
    [
        {"user_protect": {"id": 1, "timestamp_ms": "1432228177137"}},
        {"data": {"user_delete": {"user": {"id": "1"}, "event_at": WHEN}}},
        {"data": {"scrub_geo": {"user": {"id": "1"}, "up_to_tweet_id": "9", "event_at": WHEN}}},
        {"data": {"delete": {"tweet": {"id": "9", "author_id": "1"}, "event_at": WHEN}}},
        {"id": "1", "type": "users", "upload_expires_at": WHEN, "download_expires_at": WHEN},
    ],
)
def test_compliance_streams_and_jobs_are_refused(record):
    message = refusal(save("users.jsonl", [record]))
    assert "users.jsonl" in message and "the results of a batch compliance job" in message
