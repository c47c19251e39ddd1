"""From a harvest to tables. Only a list that was read whole may replace a stored one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any

from graphrec.tables import TABLES, TIME, Batch, Removal, Rows, as_arrow

from .harvest import Harvest
from .records import Job, Row


def has_all_follows(harvest: Harvest, user: str) -> bool:
    """An empty list is also how servers hide one, so it counts only if the profile agrees."""
    reading = harvest.reading(Job("follows", user))
    account = harvest.accounts.get(user)
    if not account or account.off_limits or account.row.get("hides_follows"):
        return False
    return reading.complete and (bool(reading.items) or account.row.get("following") == 0)


def batches(harvest: Harvest, stored: Mapping[str, Mapping[str, Any]], opt_in: bool) -> Iterator[Batch]:
    def allowed(user: str) -> bool:
        return not harvest.off_limits(user)

    def listed(kind: str) -> list[tuple[str, str]]:
        jobs = (job for job in harvest.readings if job.kind == kind)
        return [(job.subject, item) for job in jobs for item in harvest.readings[job].items]

    tweets = [row for row in harvest.rows["tweets"].values() if allowed(row["author"])]
    lists = {row["id"]: row for row in harvest.rows["lists"].values() if allowed(row["owner"])}
    follows = listed("follows") + [(follower, user) for user, follower in listed("followers")]
    removals = {
        ("follows", "follower"): [user for user in harvest.accounts if has_all_follows(harvest, user)],
        ("list_members", "list"): [name for name in lists if harvest.reading(Job("members", name)).complete],
    }
    for (table, column), ids in removals.items():
        if ids:
            yield Removal(table, as_arrow(table, **{column: list(ids)}))
    tables: dict[str, Iterable[Row]] = {
        "users": _users(harvest, tweets, stored, opt_in),
        "follows": ({"follower": a, "followee": b} for a, b in follows if allowed(a)),
        "tweets": tweets,
        "user_tags": (row for row in harvest.rows["user_tags"].values() if allowed(row["user"])),
        "lists": lists.values(),
        "list_members": ({"list": a, "user": b} for a, b in listed("members") if a in lists and allowed(b)),
        "blocks": ({"user": a, "target": b} for a in harvest.seeds for b in harvest.blocked_by(a)),
    }
    for table, rows in tables.items():
        if found := list(rows):
            yield _rows(table, found)


def _users(
    harvest: Harvest, tweets: list[Row], stored: Mapping[str, Mapping[str, Any]], opt_in: bool
) -> Iterator[Row]:
    languages: dict[str, Counter[str]] = defaultdict(Counter)
    for tweet in tweets:
        if tweet["language"]:
            languages[tweet["author"]][tweet["language"]] += 1
    for user, account in harvest.accounts.items():
        row, before = dict(account.row), stored.get(user, {})
        if row.get("discoverable") is None:
            if opt_in:
                # A copy that is silent on consent does not withdraw what the home server said earlier.
                row["discoverable"] = not account.firsthand and before.get("discoverable") is True
            elif before.get("private") and row.get("private") is False:
                row["discoverable"] = True  # the label that barred the account is gone
        if user in languages:
            row["language"] = languages[user].most_common(1)[0][0]
        if harvest.reading(Job("follows", user)).pages:
            row["follows_complete"] = has_all_follows(harvest, user)
        yield row


def _rows(table: str, rows: list[Row]) -> Rows:
    columns: dict[str, list[Any]] = {}
    for name, kind in TABLES[table].columns.items():
        values = [row.get(name) for row in rows]
        if any(value is not None for value in values):
            columns[name] = [at and datetime.fromisoformat(at) for at in values] if kind == TIME else values
    return Rows(table, as_arrow(table, **columns))
