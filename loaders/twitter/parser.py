"""Turns Twitter's records into rows. Deletions, edits and protected accounts are applied at the end."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from graphrec.reading import Job, Source
from graphrec.tables import Batch, Row

from ..batching import (
    RowBuffer,
    checked_id,
    checked_row,
    id_array,
    interaction_rows,
    removal,
    removal_by,
    rows,
)
from ..json_records import JsonObject
from .objects import (
    earlier_versions,
    id_of,
    is_private_list,
    list_row,
    mentions,
    references,
    replied_to,
    tweet_row,
    user_row,
)
from .page_relations import PageRelation, given_relation, recorded_relation, unknown_relation
from .withdrawals import posts_of, stored_retweets_of

_RETWEET = re.compile(r"RT @(\w+)")
_V1_PAGES = ("ids", "users", "statuses", "lists")
_STREAM_NOTICES = {
    "limit",
    "warning",
    "disconnect",
    "scrub_geo",
    "status_withheld",
    "user_withheld",
    "errors",
    "meta",
}


def _retweet_prefix(tweet: JsonObject) -> re.Match[str] | None:
    """The archive marks a retweet only in its text."""
    return _RETWEET.match(str(tweet.get("full_text") or tweet.get("text")))


class TwitterParser:
    def __init__(self, job: Job) -> None:
        self.out = RowBuffer()
        self._job, self._options, self._given_relation = job, job.options, given_relation(job.options)
        self._removed: dict[str, str | None] = {}
        """The author of each tweet that was deleted, or replaced by an edit."""
        self._private_lists: set[str] = set()
        self._protected: set[str] = set()
        self._public: set[str] = set()
        self._tweets_if_protected: dict[str, set[str]] = defaultdict(set)
        """For each account not known to be public, the tweets to remove if it turns out to be protected."""
        self._id_of_handle: dict[str, str] = {}
        """Keyed in lower case."""
        self._mentioned: dict[str, Row] = {}
        self._quoting: list[tuple[Row, list[tuple[str, str]], str]] = []
        """Each tweet that quotes an account known only by handle, whom else it addresses, and that handle."""
        self._rows: list[tuple[str, Row]] = []

    def finish(self) -> Iterator[Batch]:
        yield from self.out.drain()
        wanted = {*self._tweets_if_protected, *self._protected}
        before = {row["id"]: row for row in self._job.stored("users", id_array(wanted)).to_pylist()}
        yield from rows("users", self._mentioned_users(), presumed=True)
        yield from rows("interactions", self._interactions_with_quotes())
        was_protected = {user for user, row in before.items() if row["private"]}
        protected = self._protected | (was_protected - self._public)
        withheld = {tweet for user in protected for tweet in self._tweets_if_protected.get(user, ())}
        yield from stored_retweets_of((self._protected & before.keys()) - was_protected, self._job)
        yield from removal_by("tweets", "id", sorted({*withheld, *self._removed}))
        yield from posts_of(protected)
        yield from removal(
            "interactions", ["user", "key"], ((by, id) for id, by in self._removed.items() if by)
        )
        yield from removal_by("lists", "id", sorted(self._private_lists))
        for what, found in (
            ("posts of protected accounts", withheld),
            ("private lists", self._private_lists),
        ):
            if found:
                self._job.notice(f"Left out {what}: {len(found):,}.")

    def _mentioned_users(self) -> Iterator[Row]:
        """Users known only from mentions. A mention may be old, so it never overrides a profile."""
        named = set(self._id_of_handle.values())
        unnamed = [row for user, row in reversed(self._mentioned.items()) if user not in named]
        taken = self._job.accounts.ids_by_handle([row["handle"] for row in unnamed], are_handles=True)
        for row in unnamed:
            user, handle = row["id"], row["handle"]
            is_free = taken.get(handle, [user]) == [user]
            if is_free and self._id_of_handle.setdefault(handle.lower(), user) == user:
                yield row

    def _interactions_with_quotes(self) -> Iterator[Row]:
        """Made last, since any record of the load, or the store, may give a quoted handle's id."""
        handles = [handle for _, _, handle in self._quoting]
        owners, unknown = self._job.accounts.ids_by_handle(handles, are_handles=True), 0
        for tweet, pairs, handle in self._quoting:
            ids = [id for id in owners.get(handle, ()) if id.isdecimal()]  # others are not Twitter's
            if len(ids) == 1:
                pairs.append(("quote", ids[0]))
            else:
                unknown += 1
            yield from interaction_rows(tweet["author"], tweet["id"], tweet["created_at"], pairs)
        if unknown:
            self._job.notice(f"Left out quotes of accounts whose id is not known: {unknown:,}.")

    def add(self, source: Source, record: Any) -> None:
        self._rows = []
        if not isinstance(record, dict):
            self._results([record], self._given_relation, source, paged=True)
        elif "delete" in record:
            status = record["delete"]["status"]
            author = status.get("user_id_str") or status.get("user_id")
            self._removed[id_of(status)] = author and checked_id(author, "user_id")
        elif "id" in record or "id_str" in record:
            self._results([record], self._relation(record), source, paged=False)
        elif "data" in record:
            self._v2_page(record, source)
        elif key := next((key for key in _V1_PAGES if key in record), None):
            self._results(record[key], self._given_relation, source, paged=True)
        elif not _STREAM_NOTICES & record.keys():
            raise ValueError("neither a page nor a tweet, user or list")
        self.out.add_all(self._rows)

    def add_profile(self, user: JsonObject) -> None:
        """Adds a user, and the tweet in its `status` if there is one."""
        self._rows = []
        self._user(user)
        self.out.add_all(self._rows)

    def _relation(self, record: JsonObject) -> PageRelation | None:
        return recorded_relation(record) if "__twarc" in record else self._given_relation

    def _v2_page(self, page: JsonObject, source: Source) -> None:
        included = page.get("includes") or {}
        data = page["data"] if isinstance(page["data"], list) else [page["data"]]
        tweets = {id_of(tweet): tweet for tweet in included.get("tweets") or included.get("posts") or ()}
        for user in included.get("users") or ():
            self._user(user)
        for tweet in tweets.values():
            self._tweet(tweet, tweets)
        paged = "__twarc" not in page and isinstance(page["data"], list)
        self._results(data, self._relation(page), source, paged, tweets)

    def _results(
        self,
        results: list[Any],
        relation: PageRelation | None,
        source: Source,
        paged: bool,
        included: JsonObject | None = None,
    ) -> None:
        if not isinstance(results, list):
            raise ValueError("the page's results are not a list")
        for result in results:
            bare = not isinstance(result, dict)
            if bare or "screen_name" in result or "username" in result:
                if paged and not relation and self._options.table != "users":
                    raise unknown_relation(source.name)
                user = self._user({"id": result} if bare else result)
                if relation and relation.result_column not in ("list", "id"):
                    self._rows.append(relation.row_for(user))
            elif "text" in result or "full_text" in result:
                if not self._tweet(result, included or {}, self._author_given()):
                    raise ValueError("the tweet names no author; request author_id, or give --owner ID")
            elif self._list(result) and relation and relation.result_column in ("list", "id"):
                self._rows.append(relation.row_for(id_of(result)))

    def _author_given(self) -> str | None:
        owner = self._options.owner or ""
        return owner if owner.isdecimal() and not self._given_relation else None

    def _user(self, user: JsonObject) -> str:
        row = user_row(user)
        self._rows.append(("users", row))
        if row["handle"]:
            self._id_of_handle[row["handle"].lower()] = row["id"]
        if row["private"]:
            self._protected.add(row["id"])
            self._public.discard(row["id"])
        elif row["private"] is False and row["id"] not in self._protected:
            self._public.add(row["id"])
        if user.get("status"):
            self._tweet(user["status"], {}, row["id"])
        return str(row["id"])

    def _tweet(self, tweet: JsonObject, included: JsonObject, author: str | None = None) -> str | None:
        """Adds a tweet and those inside it. Returns its author, unless nothing says who that is."""
        if profile := tweet.get("user") or tweet.get("author"):
            author = self._user(profile)
        referred: dict[str, str | None] = {}
        original = None
        for kind, reference in references(tweet):
            is_whole = "text" in reference or "full_text" in reference
            inner = reference if is_whole else included.get(reference["id"], {})
            referred[kind] = self._tweet(inner, {}) if is_whole else inner.get("author_id")
            original = inner if kind == "repost" else original
        if not (author := tweet.get("author_id") or author):
            return None
        author = checked_id(author, "author_id")
        row = tweet_row(tweet, author, original)
        self._removed |= dict.fromkeys(earlier_versions(tweet), author)
        pairs = self._addressed(tweet, referred)
        self._rows.append(("tweets", row))
        if (quoted := tweet.get("quoted_handle")) and not _retweet_prefix(tweet):
            self._quoting.append((checked_row("tweets", row), pairs, quoted))
        else:
            made = interaction_rows(author, row["id"], row["created_at"], pairs)
            self._rows += (("interactions", each) for each in made)
        for writer in {author, *(user for kind, user in pairs if kind == "repost")} - self._public:
            self._tweets_if_protected[writer].add(row["id"])
        return author

    def _addressed(self, tweet: JsonObject, referred: dict[str, str | None]) -> list[tuple[str, str]]:
        handles: dict[str, str] = {}
        for given, handle, name in mentions(tweet):
            if user := given or self._id_of_handle.get(str(handle).lower()):
                handles.setdefault(user, str(handle).lower())
                if handle and not self._mentioned.get(user, {}).get("name"):
                    row = user_row({"id": user, "username": handle, "name": name})
                    self._mentioned[user] = checked_row("users", row)
        prefix = _retweet_prefix(tweet)
        if "repost" in referred or prefix:  # its other mentions are the original's
            named = (user for user, handle in handles.items() if prefix and handle == prefix[1].lower())
            pairs = [("repost", referred.get("repost") or next(named, None))]
        else:
            pairs = [
                *referred.items(),
                ("reply", replied_to(tweet)),
                *(("mention", user) for user in handles),
            ]
        return [(kind, checked_id(user, "author_id")) for kind, user in pairs if user]

    def _list(self, twitter_list: JsonObject) -> bool:
        if is_private_list(twitter_list):
            self._private_lists.add(id_of(twitter_list))
            return False
        if owner := twitter_list.get("user") or twitter_list.get("owner"):
            self._user(owner)
        self._rows.append(("lists", list_row(twitter_list)))
        return True
