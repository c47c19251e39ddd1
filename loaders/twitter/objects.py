"""Twitter's users, tweets and lists as rows. API v1.1 and v2 name most things differently."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from graphrec.tables import Row, naive_utc
from graphrec.text.languages import language_code

from ..batching import checked_id
from ..decoding import show
from ..json_records import JsonObject

_KINDS = {"retweeted": "repost", "quoted": "quote", "replied_to": "reply"}
_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]


def id_of(thing: JsonObject) -> str:
    """Prefers `id_str`, since `id` is often rounded by whatever saved the file."""
    return checked_id(thing.get("id_str") or thing.get("id"))


def user_row(user: JsonObject) -> Row:
    counts = user.get("public_metrics") or user
    handle = user.get("screen_name") or user.get("username")
    return {
        "id": id_of(user),
        "handle": handle,
        "name": user.get("name"),
        "bio": user.get("description") or None,
        "location": user.get("location") or None,
        "followers": _count(counts, "followers_count"),
        "following": _count(counts, "friends_count", "following_count"),
        "posts": _count(counts, "statuses_count", "tweet_count", "post_count"),
        "url": handle and f"https://x.com/{handle}",
        "private": user.get("protected"),
        "created_at": joined_at(user.get("created_at")),
    }


def joined_at(written: Any) -> datetime | None:
    """An unreadable date costs no account."""
    try:
        return parse_time(written)
    except (ValueError, LookupError, AttributeError):
        return None


def _count(counts: JsonObject, *names: str) -> Any:
    count = next((counts[name] for name in names if counts.get(name) is not None), None)
    if re.fullmatch(r"-?\d{1,18}(\.0)?", str(count)):  # pandas and others respell numbers
        count = int(str(count).removesuffix(".0"))
    return None if type(count) is int and count < 0 else count  # the API did send -1


def tweet_row(tweet: JsonObject, author: str, original: JsonObject | None) -> Row:
    """A retweet's own text is cut short, so it gets the words of the `original`."""
    level = _full_text_part(original or tweet)
    text = level["full_text"] if "full_text" in level else level["text"]
    hashtags = (level.get("entities") or {}).get("hashtags") or ()
    return {
        "id": id_of(tweet),
        "author": author,
        "text": text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"),
        "created_at": parse_time(tweet.get("created_at")),
        "language": language_code(tweet.get("lang")) or None,
        "tags": [hashtag["tag"] if "tag" in hashtag else hashtag["text"] for hashtag in hashtags],
    }


def _full_text_part(tweet: JsonObject) -> JsonObject:
    return tweet.get("extended_tweet") or tweet.get("note_tweet") or tweet.get("note_post") or tweet


def references(tweet: JsonObject) -> Iterator[tuple[str, JsonObject]]:
    """The kind and the tweet of each repost, quote or reply. API v2 may give only the tweet's id."""
    for kind, key in (("repost", "retweeted_status"), ("quote", "quoted_status")):
        if tweet.get(key):
            yield kind, tweet[key]
    for reference in tweet.get("referenced_tweets") or tweet.get("referenced_posts") or ():
        yield _KINDS.get(reference["type"], reference["type"]), reference


def mentions(tweet: JsonObject) -> Iterator[tuple[str | None, Any, Any]]:
    """The id, handle and name of each account that a tweet names. Early v2 gave no id."""
    for entities in filter(None, (_full_text_part(tweet).get("entities"), tweet.get("entities"))):
        for each in entities.get("user_mentions") or entities.get("mentions") or ():
            user = _account_id(each.get("id_str") or each.get("id"))
            yield user, each.get("screen_name") or each.get("username"), each.get("name")
    if user := replied_to(tweet):
        yield user, tweet.get("in_reply_to_screen_name"), None


def replied_to(tweet: JsonObject) -> str | None:
    return _account_id(tweet.get("in_reply_to_user_id_str") or tweet.get("in_reply_to_user_id"))


def _account_id(id: Any) -> str | None:
    """None for -1, which marks a vanished account, and for a float, which has lost its last digits."""
    return str(id) if id and not isinstance(id, float) and str(id) != "-1" else None


def earlier_versions(tweet: JsonObject) -> list[str]:
    history = tweet.get("edit_history_tweet_ids") or tweet.get("edit_history_post_ids")
    return [
        checked_id(id)
        for id in (history or (tweet.get("edit_history") or {}).get("edit_tweet_ids") or ())[:-1]
    ]


def parse_time(written: Any) -> datetime | None:
    """API v2 writes ISO 8601, and v1.1 writes `Wed Oct 10 20:19:24 +0000 2018`."""
    if not written:
        return None
    try:
        iso = written
        if not written[0].isdigit():  # by hand, as strptime reads month names in the user's language
            _, month, day, time, zone, year = written.split()
            iso = f"{year}-{_MONTHS.index(month) + 1:02}-{day}T{time}{zone}"
        return naive_utc(datetime.fromisoformat(iso))
    except (ValueError, TypeError, OverflowError):
        raise ValueError(f"created_at {show(written)} is not a date as Twitter writes it") from None


def list_row(twitter_list: JsonObject) -> Row:
    owner = twitter_list.get("user")
    return {
        "id": id_of(twitter_list),
        "name": twitter_list["name"],
        "description": twitter_list.get("description") or None,
        "owner": id_of(owner) if owner else twitter_list.get("owner_id"),
    }


def is_private_list(twitter_list: JsonObject) -> bool:
    return bool(twitter_list.get("private")) or twitter_list.get("mode") == "private"
