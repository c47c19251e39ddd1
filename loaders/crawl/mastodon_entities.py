"""Mastodon's accounts and statuses, as rows."""

import html
import re
from urllib.parse import urlsplit

from .records import MAX_TEXT_LENGTH, Account, Json, Row, count, identifier, language, moment, text

_ADDRESS = re.compile(r"([\w.-]+)@([\w-]+(?:\.[\w-]+)*(?::\d{1,5})?)")
_BREAK = re.compile(r"<(?:br|/p|/li|/h\d)\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
_NO_BOTS = re.compile(r"#no_?bots?\b", re.IGNORECASE)


def address(acct: str, server: str = "") -> str:
    """The key of an account that `server` calls `acct`. Its own accounts come without a domain."""
    match = _ADDRESS.fullmatch((acct if "@" in acct else f"{acct}@{server}").lower())
    if not match:
        raise ValueError("not an address")
    # The API spells international domains in Unicode, and exports spell them in Punycode.
    return identifier(f"{match[1]}@{match[2].encode('idna').decode()}")


def domain(user: str) -> str:
    return user.partition("@")[2]


def plain(markup: Json) -> str:
    source = markup[: 10 * MAX_TEXT_LENGTH] if isinstance(markup, str) else ""
    return text(html.unescape(_TAG.sub("", _BREAK.sub("\n", source)))) or ""


def account(entity: Json, server: str) -> Account:
    user = address(entity["acct"], server)
    firsthand = "@" not in entity["acct"]
    bio = plain(entity.get("note"))
    fields = (plain(field.get(part)) for field in entity.get("fields") or () for part in ("name", "value"))
    moved_to = address(entity["moved"]["acct"], server) if entity.get("moved") else None
    suspended = entity.get("suspended") is True
    if suspended or moved_to or any(map(_NO_BOTS.search, (bio, *fields))):
        row = {
            "id": user,
            "handle": user,
            "name": "",
            "bio": "",
            "discoverable": False,
            "suspended": suspended,
        }
        return Account(row, firsthand, off_limits=True, moved_to=moved_to)
    consent = _flag(entity.get("discoverable"))
    if entity.get("limited") or entity.get("memorial") or (firsthand and consent is None):
        consent = False
    hides = _flag(entity.get("hide_collections")) or (entity.get("pleroma") or {}).get("hide_follows")
    return Account(
        {
            "id": user,
            "handle": user,
            "name": text(entity.get("display_name")),
            "bio": bio or None,
            "url": _profile_link(entity, user, firsthand),
            "followers": count(entity.get("followers_count")),
            "following": count(entity.get("following_count")),
            "posts": count(entity.get("statuses_count")),
            "last_active": moment(entity.get("last_status_at")),
            "bot": _flag(entity.get("bot")),
            "private": _flag(entity.get("locked")),
            "discoverable": consent,
            # Only the home server can vouch that an account is open, or alive.
            "hides_follows": bool(hides) if hides or firsthand else None,
            "suspended": False if firsthand else None,
        },
        firsthand,
    )


def gone(user: str) -> Account:
    row = {"id": user, "handle": user, "discoverable": False, "suspended": True}
    return Account(row, firsthand=True, off_limits=True)


def _flag(value: Json) -> bool | None:
    return value if isinstance(value, bool) else None


def _profile_link(entity: Json, user: str, firsthand: bool) -> str:
    """Another server's copy may link only to the account's own domain."""
    url = text(entity.get("url")) or ""
    parts = urlsplit(url)
    at_home = firsthand or f".{parts.netloc}".endswith(f".{domain(user)}")
    if at_home and parts.scheme in ("http", "https") and url.isprintable() and "\\" not in url:
        return url
    return f"https://{domain(user)}/@{user.partition('@')[0]}"


def public_post(status: Json, author: str) -> Row | None:
    """Unlisted posts are left out too: their authors keep them out of discovery."""
    body = plain(status["content"])
    if status["visibility"] != "public" or status.get("reblog") or status.get("local_only") or not body:
        return None
    return {
        "id": identifier(status["uri"]),
        "author": author,
        "text": body,
        "created_at": moment(status.get("created_at")),
        "language": language(status.get("language")),
        "tags": list(filter(None, (text(tag["name"]) for tag in status.get("tags") or ()))),
    }
