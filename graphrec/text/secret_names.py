"""Which columns and properties get no example values in a message."""

import re

_SECRET = re.compile(
    "pass|pwd|secret|token|hash(?!tag)|salt|.key|sess|code|addr|otp|mail|phone|^ip|(?<!sh)ip$"
)


def is_secret(name: str) -> bool:
    return bool(_SECRET.search(name.lower()))
