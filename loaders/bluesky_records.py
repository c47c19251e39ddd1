"""The parts of Bluesky's records that both the Jetstream loader and the crawler read."""

import re
from collections.abc import Iterator

from graphrec.tables import MAX_ID_LENGTH
from graphrec.text.languages import language_code

from .api_fields import identifier, past_time
from .decoding import show
from .json_records import JsonValue

CURATED_LIST = "app.bsky.graph.defs#curatelist"

_DID = re.compile(r"did:[a-z]+:[A-Za-z0-9._:%-]+")
_POST = re.compile(f"at://({_DID.pattern})/app.bsky.feed.post/.+")
_TAG = "app.bsky.richtext.facet#tag"


def joined_at(profile: JsonValue) -> str | None:
    """From a profile's record or view. A date in the year 1 or 1970 stands for an unknown one."""
    return at if (at := past_time(profile.get("createdAt"))) and at > "1971" else None


def did(value: JsonValue) -> str:
    if not _is_did(value):
        raise ValueError(f"{show(value)} is not a DID")
    return str(value)


def _is_did(value: JsonValue) -> bool:
    return isinstance(value, str) and len(value) <= MAX_ID_LENGTH and bool(_DID.fullmatch(value))


def handle(value: JsonValue) -> JsonValue:
    """Empty for an account that has lost its handle, which clears the stored one."""
    return "" if value == "handle.invalid" else value


def profile_url(user: str) -> str:
    return f"https://bsky.app/profile/{user}"


def list_owner(uri: JsonValue) -> str:
    return did(identifier(uri).removeprefix("at://").partition("/")[0])


def is_about_own_list(record: JsonValue, author: str) -> bool:
    """Anyone can write a record that points at someone else's list. Bluesky ignores those."""
    return bool(record["list"].startswith(f"at://{author}/"))


def post_language(post: JsonValue) -> str | None:
    return language_code(next(iter(post.get("langs") or ()), None)) or None


def post_tags(post: JsonValue) -> list[JsonValue]:
    inline = (feature["tag"] for feature in _facet_features(post) if feature.get("$type") == _TAG)
    return [*(post.get("tags") or ()), *inline]


def addressed(post: JsonValue) -> Iterator[tuple[str, str]]:
    """The (kind, account) pairs of a post's reply, quote and mentions. A malformed one is skipped."""
    quoted = nested(post, "embed", "record", "uri") or nested(post, "embed", "record", "record", "uri")
    yield from addressed_author("reply", nested(post, "reply", "parent", "uri"))
    yield from addressed_author("quote", quoted)
    for feature in _facet_features(post):
        if _is_did(mentioned := feature.get("did")):
            yield "mention", mentioned


def addressed_author(kind: str, uri: JsonValue) -> list[tuple[str, str]]:
    """The (kind, author) pair of the post at `uri`. Empty for a feed or list, which can be liked too."""
    post = _POST.fullmatch(str(uri))
    return [(kind, post[1])] if post and _is_did(post[1]) else []


def _facet_features(post: JsonValue) -> Iterator[JsonValue]:
    return (feature for facet in post.get("facets") or () for feature in facet.get("features") or ())


def nested(value: JsonValue, *path: str) -> JsonValue:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value
