"""Bluesky's views of profiles, posts and lists, as rows."""

import re

from .records import Account, Json, Row, count, identifier, language, moment, text

_DID = re.compile(r"did:[a-z]+:[A-Za-z0-9._:%-]+")
_LOGGED_IN_ONLY = "!no-unauthenticated"
_TAKEN_DOWN = {"!takedown", "!suspend", "!hide"}
_CURATED = "app.bsky.graph.defs#curatelist"


def did(value: Json) -> str:
    if not _DID.fullmatch(value):
        raise ValueError("not a DID")
    return identifier(value)


def _labels(view: Json) -> set[str]:
    return {label["val"] for label in view.get("labels") or () if not label.get("neg")}


def account(view: Json, firsthand: bool = False) -> Account:
    user, labels = did(view["did"]), _labels(view)
    if labels & _TAKEN_DOWN:
        return gone(user)
    if _LOGGED_IN_ONLY in labels:
        # A label is as good in any view as in the whole profile.
        row = {"id": user, "name": "", "bio": "", "discoverable": False, "private": True}
        return Account(row, firsthand=True, off_limits=True)
    handle = text(view.get("handle"))
    curated = view.get("associated") or {}
    return Account(
        {
            "id": user,
            "handle": None if handle == "handle.invalid" else handle,
            "name": text(view.get("displayName")),
            "bio": text(view.get("description")),
            "url": f"https://bsky.app/profile/{user}",
            "followers": count(view.get("followersCount")),
            "following": count(view.get("followsCount")),
            "posts": count(view.get("postsCount")),
            "bot": "bot" in labels,
            "private": False,
            "suspended": False,
        },
        firsthand,
        lacks=[
            kind for kind, key in (("lists", "lists"), ("packs", "starterPacks")) if curated.get(key) == 0
        ],
    )


def gone(user: str) -> Account:
    return Account({"id": user, "suspended": True}, firsthand=True, off_limits=True)


def _posted_at(post: Json) -> str | None:
    """The author's date, unless the server saw the post before it."""
    return min(
        filter(None, map(moment, (post["record"].get("createdAt"), post.get("indexedAt")))), default=None
    )


def activity(entry: Json) -> str | None:
    reposted = (entry.get("reason") or {}).get("indexedAt")
    return moment(reposted) if reposted else _posted_at(entry["post"])


def own_post(entry: Json, author: str) -> Row | None:
    post = entry["post"]
    record, hidden = post["record"], _labels(post) & {_LOGGED_IN_ONLY, *_TAKEN_DOWN}
    features = (feature for facet in record.get("facets") or () for feature in facet["features"])
    tags = [*(record.get("tags") or ()), *(feature.get("tag") for feature in features)]
    if post["author"]["did"] != author or hidden or not (text(record["text"]) or any(tags)):
        return None
    return {
        "id": identifier(post["uri"]),
        "author": author,
        "text": text(record["text"]) or "",
        "created_at": _posted_at(post),
        "language": language(next(iter(record.get("langs") or ()), None)),
        "tags": list(filter(None, map(text, tags))),
    }


def curated_list(view: Json, owner: str) -> Row | None:
    """Moderation lists name people to avoid, which is no interest."""
    return _list(view["uri"], view, owner) if view["purpose"] == _CURATED else None


def starter_pack(view: Json, owner: str) -> Row | None:
    """A pack's record can point at any list, so only the owner's own is believed."""
    record = view["record"]
    return _list(record["list"], record, owner) if record["list"].startswith(f"at://{owner}/") else None


def is_moderation_list(view: Json) -> bool:
    return str(view.get("purpose")).endswith("#modlist")


def _list(uri: Json, described: Json, owner: str) -> Row:
    return {
        "id": identifier(uri),
        "name": text(described.get("name")),
        "description": text(described.get("description")),
        "owner": owner,
    }
