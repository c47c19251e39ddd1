"""The header that names the typed words that match nobody. The body is a plain array, with no room."""

from itertools import accumulate
from typing import Any
from urllib.parse import quote

from graphrec.results import Suggestions

_NAME = "X-Unmatched-Words"
_MAX_LENGTH = 2000  # nginx refuses an answer with more than 4 KiB of headers
_MEANING = (
    "The typed words that match no account that could be suggested, each percent-encoded, with commas "
    f"between them. Absent if there are none. Words that do not fit in {_MAX_LENGTH} characters are left out."
)
DESCRIPTION: dict[int | str, dict[str, Any]] = {
    200: {"headers": {_NAME: {"description": _MEANING, "schema": {"type": "string"}}}}
}


def of(found: Suggestions) -> dict[str, str]:
    words = [quote(word, safe="") for word in found.unmatched]
    fitting = sum(end <= _MAX_LENGTH for end in accumulate(len(word) + 1 for word in words))
    return {_NAME: ",".join(words[:fitting])} if fitting else {}
