"""An archive cuts a long post short in `tweets.js`, and has it whole in `note-tweet.js`. No id joins them."""

import html
from collections import defaultdict
from datetime import datetime, timedelta

from graphrec.text.spelling import tokenise

from ..json_records import JsonObject
from .objects import parse_time

_CLOCK_SKEWS = [timedelta(seconds=seconds) for seconds in (0, -1, 1, -2, 2)]


class LongPosts:
    def __init__(self) -> None:
        self._by_second: dict[datetime, dict[str, JsonObject]] = defaultdict(dict)
        """Several share a second, since a thread is posted at once. They are keyed by their words."""

    def add(self, note: JsonObject) -> None:
        if (at := parse_time(note.get("createdAt"))) and (core := note.get("core")):
            whole = {"text": core["text"], "entities": {"hashtags": core.get("hashtags")}}
            self._by_second[at.replace(microsecond=0)][_words(core["text"])] = whole

    def whole(self, tweet: JsonObject) -> JsonObject | None:
        """The note nearest in time that starts with all the words before the cut, if only one does."""
        if not (self._by_second and (at := parse_time(tweet.get("created_at")))):
            return None
        if start := _words(html.unescape(tweet["full_text"]).rpartition("…")[0]):
            for shift in _CLOCK_SKEWS:
                notes = self._by_second.get(at + shift, {})
                if fitting := [note for words, note in notes.items() if words.startswith(start)]:
                    return None if fitting[1:] else fitting[0]
        return None


def _words(text: str) -> str:
    """Without links and mentions: only the cut text of a reply starts with the accounts that it answers."""
    return "".join(tokenise(text))
