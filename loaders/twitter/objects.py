"""Twitter's users, tweets and lists as rows. API v1.1 and v2 name most things differently."""

import re
from datetime import UTC, datetime
from typing import Any

from ..collecting import checked_id
from ..lines import show
from ..streams import language

Json = dict[str, Any]
Row = dict[str, Any]

_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]


def id_of(thing: Json) -> str:
    """`id` is often rounded by whatever saved the file."""
    return checked_id(thing.get("id_str") or thing.get("id"))


def user_row(user: Json) -> Row:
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
        "posts": _count(counts, "statuses_count", "tweet_count"),
        "url": handle and f"https://x.com/{handle}",
        "private": user.get("protected"),
    }


def _count(counts: Json, *names: str) -> Any:
    count = next((counts[name] for name in names if counts.get(name) is not None), None)
    if re.fullmatch(r"-?\d{1,18}(\.0)?", str(count)):  # pandas and others respell numbers
        count = int(str(count).removesuffix(".0"))
    return None if type(count) is int and count < 0 else count  # the API did send -1


def tweet_row(tweet: Json, author: str, original: Json | None) -> Row:
    """A retweet's own text is cut short, so it gets the words of the `original`."""
    written = original or tweet
    level = written.get("extended_tweet") or written.get("note_tweet") or written
    text = level["full_text"] if "full_text" in level else level["text"]
    hashtags = (level.get("entities") or {}).get("hashtags") or ()
    return {
        "id": id_of(tweet),
        "author": author,
        "text": text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"),
        "created_at": _moment(tweet.get("created_at")),
        "language": language(tweet.get("lang")),
        "tags": [hashtag["tag"] if "tag" in hashtag else hashtag["text"] for hashtag in hashtags],
    }


def _moment(written: Any) -> datetime | None:
    if not written:
        return None
    try:
        iso = written
        if not written[0].isdigit():  # by hand, as strptime reads month names in the user's language
            _, month, day, time, zone, year = written.split()
            iso = f"{year}-{_MONTHS.index(month) + 1:02}-{day}T{time}{zone}"
        moment = datetime.fromisoformat(iso)
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except (ValueError, TypeError, OverflowError):
        raise ValueError(f"created_at {show(written)} is not a date as Twitter writes it") from None


def list_row(twitter_list: Json) -> Row:
    owner = twitter_list.get("user")
    return {
        "id": id_of(twitter_list),
        "name": twitter_list["name"],
        "description": twitter_list.get("description") or None,
        "owner": id_of(owner) if owner else twitter_list.get("owner_id"),
    }


def is_private_list(twitter_list: Json) -> bool:
    return bool(twitter_list.get("private")) or twitter_list.get("mode") == "private"
