"""Message files, which turn a suggestion's evidence into a sentence in one language."""

import difflib
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from icu4py.locale import Locale
from icu4py.messageformat import MessageFormat

from graphrec.errors import InputError, OptionError
from graphrec.toml_file import read_toml

ENGLISH = "en"
SHIPPED = {file.stem: file for file in sorted(Path(__file__).parent.glob("*.toml"))}
_PLACEHOLDER = re.compile(r"\{(\w+)[,}]")
_LEFT_OVER = re.compile(r"\{[^{}]*\}|[{}]|%[sd]|#(?!\w)")
_SAMPLE_COUNTS = (1, 2, 3, 5, 11, 21, 1_000_000)  # enough to reach each plural form of the CLDR's languages

Evidence = Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Messages:
    locale: str
    patterns: tuple[tuple[str, str], ...]
    """Each key, with its message in ICU MessageFormat."""

    def writer(self) -> Callable[[Evidence], str]:
        return _writer(self).reason


def read_messages(source: object = ENGLISH) -> Messages:
    """From the code of a shipped language, or from a site's own file."""
    if isinstance(source, Messages):
        return source
    if not isinstance(source, str | os.PathLike):
        raise OptionError(f"Give --messages as {' or '.join(SHIPPED)}, or as a file's name, not {source!r}.")
    if isinstance(source, str) and (language := shipped_language(source)):
        return _shipped(language)
    if not (file := Path(source)).expanduser().exists():
        raise InputError(f"There is no message file {file}. Name one, or choose from: {', '.join(SHIPPED)}.")
    try:
        return _completed(read_toml(file))
    except OptionError as error:
        raise InputError(f"{file}: {error}") from None


def shipped_language(name: str) -> str | None:
    """`de` for `DE` or `de-AT`."""
    language = re.sub(r"[-_][a-z]{2}$", "", name.lower())
    return language if language in SHIPPED else None


@cache
def _shipped(language: str) -> Messages:
    settings = read_toml(SHIPPED[language])
    return Messages(settings.pop("locale"), tuple(settings.items()))


def _completed(settings: dict[str, Any]) -> Messages:
    """What a file leaves out comes from the shipped file of its language, so that no reason mixes two."""
    locale, english = settings.pop("locale", None), dict(_shipped(ENGLISH).patterns)
    if not isinstance(locale, str) or not 2 <= len(language := Locale(locale).language) <= 3:
        raise OptionError('It needs the code of its language, such as locale = "fr".')
    for key, pattern in settings.items():
        if key not in english:
            close = difflib.get_close_matches(key.lower(), english, 1)
            advice = f"Did you mean `{close[0]}`?" if close else f"{SHIPPED[ENGLISH]} has them all."
            raise OptionError(f"There is no message `{key}`. {advice}")
        if not isinstance(pattern, str) or not pattern.strip():
            raise OptionError(f"`{key}` must be a text in quotes, and not an empty one.")
        _check(key, pattern, locale, english[key])
    patterns = (dict(_shipped(language).patterns) if language in SHIPPED else {}) | settings
    if missing := [key for key in english if key not in patterns]:
        raise OptionError(f"It lacks {', '.join(missing)}. {SHIPPED[ENGLISH]} has them in English.")
    return Messages(locale, tuple(patterns.items()))


@lru_cache(maxsize=1_000)
def _check(key: str, pattern: str, locale: str, english: str) -> None:
    """Formats samples, because ICU prints an unknown placeholder as it stands and raises no error."""
    names = _arguments(english)
    try:
        message = MessageFormat(pattern, locale)
        texts = [
            message.format({n: count if n == "count" else "x" for n in names}) for count in _SAMPLE_COUNTS
        ]
    except (ValueError, RuntimeError) as error:
        cause = str(error).rpartition(" ")[2]
        raise OptionError(
            f"`{key}` is not valid ICU MessageFormat ({cause}). In English: {english}"
        ) from None
    for left in filter(None, map(_LEFT_OVER.search, texts)):
        raise OptionError(
            f"`{key}` would print {left[0]} as it stands. "
            f"Its placeholders are: {', '.join(f'{{{name}}}' for name in names) or 'none'}. "
            "# stands for the count only inside a plural, and an apostrophe before a brace must be doubled."
        )


def _arguments(english: str) -> list[str]:
    """The placeholders that a message gets. A list comes with its count."""
    found = set(_PLACEHOLDER.findall(english))
    found |= {"count"} if found & {"terms", "friends"} else set()
    return sorted(found & {"count", "term", "terms", "friends", "names", "text", "clause", "first", "second"})


class _Writer:
    def __init__(self, messages: Messages) -> None:
        self._say = {
            key: MessageFormat(pattern, messages.locale).format for key, pattern in messages.patterns
        }

    def reason(self, evidence: Evidence) -> str:
        return self._joined([self._clause(each) for each in evidence], "clauses", "clauses")

    def _clause(self, clause: Mapping[str, Any]) -> str:
        code, names = clause["code"], clause.get("names", [])
        if "terms" in clause:
            terms = [self._say["term"]({"term": term}) for term in clause["terms"]]
            text = self._say[code]({"terms": self._joined(terms), "count": len(terms)})
            return self._say[f"like_{clause['like']}"]({"clause": text}) if "like" in clause else text
        arguments = {name: clause[name] for name in ("count", "text") if name in clause}
        if "accounts" in clause and "count" in clause:
            rest = {"count": clause["count"] - len(names)}
            others = (
                [self._say["more_friends" if names else "unnamed_friends"](rest)] if rest["count"] else []
            )
            arguments["friends"] = self._joined([*names, *others])
        elif names:
            arguments["names"] = self._joined(names)
        return self._say[code](arguments)

    def _joined(self, items: Sequence[str], middle: str = "list", end: str = "list_end") -> str:
        """As the CLDR builds lists. ICU's own list formatter has no binding in icu4py."""
        text = items[0]
        for at in range(1, len(items)):
            text = self._say[end if at == len(items) - 1 else middle]({"first": text, "second": items[at]})
        return text


_writer = lru_cache(maxsize=32)(_Writer)
