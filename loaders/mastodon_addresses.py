"""`user@domain`, the id of a Mastodon account, as both the export loader and the crawler spell it."""

import re
from unicodedata import normalize

from .api_fields import identifier

NO_DOMAIN = "handle.invalid"
"""A server writes `ID@handle.invalid`, with its own id, for an account whose name another has taken."""

_ADDRESS = re.compile(r"([\w.-]+)@([\w-]+(?:\.[\w-]+)*(?::\d{1,5})?)")


def address(acct: str, server: str = "") -> str:
    """The id of the account that `server` calls `acct`. Its own accounts come without a domain."""
    match = _ADDRESS.fullmatch(normalize("NFC", acct if "@" in acct else f"{acct}@{server}").lower())
    if not match or match[2] == NO_DOMAIN:
        raise ValueError("not an address")
    # The API spells international domains in Unicode, and exports spell them in Punycode.
    return identifier(f"{match[1]}@{match[2].encode('idna').decode()}")


def domain(user: str) -> str:
    return user.partition("@")[2]


def canonical_domain(written: str) -> str:
    """A domain as it is spelt in ids. Raises ValueError if it is none."""
    return domain(address("anyone", written))
