"""A user's attributes: the site's own private values, such as a workspace or an age band.

They are kept in the column `attributes` of `users`, as a JSON object of texts.
"""

import json
import unicodedata
from collections.abc import Mapping

YES = ("true", "t", "yes", "y", "1", "1.0", "on")
NO = ("false", "f", "no", "n", "0", "0.0", "off")
_WORDS = {"true": "true", "yes": "true", "false": "false", "no": "false"}
_NORWAY = "NO"
_ALSO_CODES = {"1": "true", "0": "false", _NORWAY: "false"}

Attributes = Mapping[str, str]


def value_of(given: object) -> str | None:
    """The text that is kept for a value, or None if it is empty.

    A yes or no becomes `true` or `false`, unless it could be a code: `1`, `N` or `NO`.
    """
    if isinstance(given, float) and given.is_integer():
        given = int(given)
    text = "" if given is None else unicodedata.normalize("NFC", str(given)).strip()
    return text if text == _NORWAY else _WORDS.get(text.lower(), text) or None


def comparable(value: str) -> str:
    """Equal for values that count as the same. Letters stay apart: the groups `F` and `N` are two."""
    return _ALSO_CODES.get(value, value)


def matches(value: str | None, wanted: str) -> bool | None:
    """None if that is unknown: the value is missing, or is no yes or no where one is wanted."""
    if value is None:
        return None
    if wanted not in ("true", "false"):
        return comparable(value) == comparable(wanted) or (
            value in ("true", "false") and bool(matches(wanted, value))
        )
    if value.lower() not in (*YES, *NO):
        return None
    return (value.lower() in YES) == (wanted == "true")


def parsed(text: str | None) -> dict[str, str]:
    """From a cell of `attributes`. An attached graph's values come as they are stored there."""
    values = json.loads(text, strict=False) if text else {}
    return {name: value for name, given in values.items() if (value := value_of(given))}


def as_cell(attributes: Attributes) -> str | None:
    if not attributes:
        return None
    return json.dumps(attributes, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
