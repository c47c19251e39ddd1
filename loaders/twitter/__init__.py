"""Saved output of Twitter's API v1.1 and v2: pages, single objects, or twarc2's flattened ones."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from graphrec.reading import Job, ReadOptions, Source
from graphrec.tables import Batch, Removal, as_arrow

from ..collecting import Collector, checked_id
from ..json_records import first_keys
from ..lines import head_text
from ..streams import feed
from .objects import Json, Row, id_of, is_private_list, list_row, tweet_row, user_row
from .origins import Origin, given_origin, recorded_origin, unknown_origin

_SIGNS = [
    {"__twarc"},
    {"public_metrics"},
    {"referenced_tweets"},
    {"edit_history_tweet_ids"},
    {"next_cursor"},
    {"meta", "result_count"},
    {"author/", "username", "text"},
    *({"id_str", key} for key in ("screen_name", "user/", "entities/", "delete/")),
    *({"data/", "id", key} for key in ("username", "text", "owner_id", "includes")),
]
_V1_PAGES = ("ids", "users", "statuses", "lists")
_NOTICES = {
    "limit",
    "warning",
    "disconnect",
    "scrub_geo",
    "status_withheld",
    "user_withheld",
    "errors",
    "meta",
}


def recognises(source: Source, options: ReadOptions) -> bool:
    if (options.relation or options.list_id) and re.match(
        r"\s*\[?\s*\d+\s*?[,\n\]]", head_text(source, options) + "\n"
    ):
        return True  # bare ids, as `twarc friends` prints them
    keys = first_keys(source, options)
    return not options.columns and any(sign <= keys for sign in _SIGNS)


def read(sources: Sequence[Source], job: Job) -> Iterator[Batch]:
    reader = _Reader(job.options)
    for _ in feed(sources, job, "Twitter API output", reader.take):
        yield from reader.out.drain_if_full()
    yield from reader.out.drain()
    for table, ids in (
        ("tweets", reader.gone_tweets | reader.protected_tweets),
        ("lists", reader.private_lists),
    ):
        if ids:
            yield Removal(table, as_arrow(table, id=[*sorted(ids)]))
    for what, ids in (
        ("posts of protected accounts", reader.protected_tweets),
        ("private lists", reader.private_lists),
    ):
        if ids:
            job.notice(f"Left out {what}: {len(ids):,}.")


class _Reader:
    def __init__(self, options: ReadOptions) -> None:
        self.out = Collector()
        self.gone_tweets: set[str] = set()
        """Deleted, or replaced by an edit."""
        self.protected_tweets: set[str] = set()
        self.private_lists: set[str] = set()
        self._options, self._given = options, given_origin(options)
        self._protected_users: set[str] = set()
        self._public_users: set[str] = set()
        self._unsettled: dict[str, list[str]] = defaultdict(list)
        """Tweets by author, until a profile says whether the account is protected."""
        self._rows: list[tuple[str, Row]] = []

    def take(self, record: Any, source: Source) -> None:
        self._rows = []
        if not isinstance(record, dict):
            self._results([record], self._given, source, paged=True)
        elif "delete" in record:
            self.gone_tweets.add(id_of(record["delete"]["status"]))
        elif "id" in record or "id_str" in record:
            self._results([record], self._origin(record), source, paged=False)
        elif "data" in record:
            self._v2_page(record, source)
        elif key := next((key for key in _V1_PAGES if key in record), None):
            self._results(record[key], self._given, source, paged=True)
        elif not _NOTICES & record.keys():
            raise ValueError("neither a page nor a tweet, user or list")
        self.out.add_all(self._rows)

    def _origin(self, record: Json) -> Origin | None:
        return recorded_origin(record) if "__twarc" in record else self._given

    def _v2_page(self, page: Json, source: Source) -> None:
        included = page.get("includes") or {}
        data = page["data"] if isinstance(page["data"], list) else [page["data"]]
        tweets = {id_of(tweet): tweet for tweet in included.get("tweets") or ()}
        for user in included.get("users") or ():
            self._user(user)
        for tweet in tweets.values():
            self._tweet(tweet, tweets)
        paged = "__twarc" not in page and isinstance(page["data"], list)
        self._results(data, self._origin(page), source, paged, tweets)

    def _results(
        self,
        results: list[Any],
        origin: Origin | None,
        source: Source,
        paged: bool,
        included: Json | None = None,
    ) -> None:
        if not isinstance(results, list):
            raise ValueError("the page's results are not a list")
        for result in results:
            bare = not isinstance(result, dict)
            if bare or "screen_name" in result or "username" in result:
                if paged and not origin and self._options.table != "users":
                    raise unknown_origin(source.name)
                user = self._user({"id": result} if bare else result)
                if origin and origin.result_column not in ("list", "id"):
                    self._rows.append(origin.link(user))
            elif "text" in result or "full_text" in result:
                if not self._tweet(result, included or {}, self._author_given()):
                    raise ValueError("the tweet names no author; request author_id, or give --owner ID")
            elif self._list(result) and origin and origin.result_column in ("list", "id"):
                self._rows.append(origin.link(id_of(result)))

    def _author_given(self) -> str | None:
        owner = self._options.owner or ""
        return owner if owner.isdecimal() and not self._given else None

    def _user(self, user: Json) -> str:
        row = user_row(user)
        self._rows.append(("users", row))
        if row["private"]:
            self._protected_users.add(row["id"])
            self.protected_tweets.update(self._unsettled.pop(row["id"], ()))
        elif row["private"] is False:
            self._public_users.add(row["id"])
            self._unsettled.pop(row["id"], None)
        if user.get("status"):
            self._tweet(user["status"], {}, row["id"])
        return str(row["id"])

    def _tweet(self, tweet: Json, included: Json, author: str | None = None) -> bool:
        """Adds a tweet and those inside it. False if nothing says who wrote it."""
        if profile := tweet.get("user") or tweet.get("author"):
            author = self._user(profile)
        original = tweet.get("retweeted_status")
        for inner in filter(None, (original, tweet.get("quoted_status"))):
            self._tweet(inner, {})
        for reference in tweet.get("referenced_tweets") or ():
            if flattened := "text" in reference:
                self._tweet(reference, {})
            if reference["type"] == "retweeted":
                original = reference if flattened else included.get(reference["id"])
        if not (author := tweet.get("author_id") or author):
            return False
        self.gone_tweets.update(map(checked_id, (tweet.get("edit_history_tweet_ids") or ())[:-1]))
        if (author := checked_id(author, "author_id")) in self._protected_users:
            self.protected_tweets.add(id_of(tweet))
        else:
            self._rows.append(("tweets", tweet_row(tweet, author, original)))
            if author not in self._public_users:
                self._unsettled[author].append(id_of(tweet))
        return True

    def _list(self, twitter_list: Json) -> bool:
        if is_private_list(twitter_list):
            self.private_lists.add(id_of(twitter_list))
            return False
        if owner := twitter_list.get("user") or twitter_list.get("owner"):
            self._user(owner)
        self._rows.append(("lists", list_row(twitter_list)))
        return True
