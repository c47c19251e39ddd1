"""A user's attributes: the site's own private values, such as a workspace or an age band.

They are kept in the column `attributes` of `users`, as a JSON object of texts.
"""

import json
import math
import re
import unicodedata
from collections.abc import Mapping
from numbers import Real

MAX_NAMES = 50
MAX_NAME_LENGTH = 64
MAX_VALUE_LENGTH = 512
YES = ("true", "t", "yes", "y", "1", "1.0", "on")
NO = ("false", "f", "no", "n", "0", "0.0", "off")
_WORDS = {"true": "true", "yes": "true", "false": "false", "no": "false"}
_UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")
_NORWAY = "NO"
_ALSO_CODES = {"1": "true", "0": "false", _NORWAY: "false"}

Attributes = Mapping[str, str]


def value_of(given: object) -> str | None:
    """The text that is kept for a value, or None if it is empty.

    A yes or no becomes `true` or `false`, unless it could be a code: `1`, `N` or `NO`.
    """
    if isinstance(given, float) and math.isnan(given):
        return None
    if isinstance(given, float) and given.is_integer():
        given = int(given)
    text = "" if given is None else unicodedata.normalize("NFC", str(given)).strip()
    return text if text == _NORWAY else _WORDS.get(text.lower(), text) or None


def checked_name(name: object) -> str:
    """Raises a `ValueError` that says what a name must be. `--where` splits at `=`."""
    is_text = isinstance(name, str) and name.isprintable() and name == name.strip()
    if not is_text or not 0 < len(str(name)) <= MAX_NAME_LENGTH or "=" in str(name):
        raise ValueError(f"text of 1 to {MAX_NAME_LENGTH} characters, without `=` or spaces around it")
    return str(name)


def checked_value(given: object) -> str | None:
    """As `value_of`, or raises a `ValueError` that says what a value must be."""
    given = given.item() if hasattr(given, "item") and not hasattr(given, "__len__") else given  # from NumPy
    if not isinstance(given, str | Real | None):
        raise ValueError("text, a number, true, false or null")
    is_huge = isinstance(given, int) and abs(given) >= 10**MAX_VALUE_LENGTH
    if is_huge or len(value := value_of(given) or "") > MAX_VALUE_LENGTH or _UNSTORABLE.search(value):
        raise ValueError(f"text of up to {MAX_VALUE_LENGTH} characters, without a NUL or a broken one")
    return value or None


def checked_cell(text: str) -> dict[str, str | None]:
    """A loaded cell of `attributes`, in which None stands for one that is named but empty."""
    try:
        given = json.loads(text or "{}", strict=False)
        return {checked_name(name): checked_value(value) for name, value in given.items()}
    except (json.JSONDecodeError, RecursionError, AttributeError):
        raise ValueError("is not a JSON object") from None
    except ValueError as error:
        raise ValueError(f"has a name or value that is not {error}") from None


def comparable(value: str) -> str:
    """Equal for values that count as the same. Letters stay apart: the groups `F` and `N` are two."""
    if value.endswith(".0") and value[:-2].isdecimal():  # as pandas saves whole numbers beside empty cells
        value = value[:-2]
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


def as_cell(attributes: Mapping[str, str | None]) -> str | None:
    held = {name: value for name, value in attributes.items() if value is not None}
    return json.dumps(held, ensure_ascii=False, separators=(",", ":"), sort_keys=True) if held else None
