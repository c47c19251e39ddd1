"""Matches a site's names against what sites tend to call things."""

import re
import tomllib
from collections.abc import Iterable
from importlib.resources import files

HINTS = tomllib.loads(files(__package__).joinpath("hints.toml").read_text("utf-8"))
_WHOSE = "user|account|profile|person|member"


def matching(hints: Iterable[str], names: Iterable[str]) -> list[str]:
    """The names that fit, the likeliest first."""
    plain = {name: re.sub(r"[\W_]", "", name.lower()) for name in names}
    fitting = (
        name for hint in hints for name in plain if re.fullmatch(f"(?:is|has)?(?:{hint})", plain[name])
    )
    return list(dict.fromkeys(fitting))


def matching_loosely(hints: Iterable[str], names: Iterable[str]) -> list[str]:
    """Also with a word for whom it is about, as in `BLOCKS_USER` or `profile_is_private`."""
    return matching((f"(?:{_WHOSE})?(?:is|has|was)?(?:{hint})(?:(?:{_WHOSE})s?)?" for hint in hints), names)
