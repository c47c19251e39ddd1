"""From a harvest to tables. Only a list that was read whole may replace a stored one."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from graphrec.store.records import RecordKind
from graphrec.tables import TABLES, TIME, Batch

from ..collecting import Lookup, removal, rows
from ..consent import LOGGED_IN_ONLY, UNREAD, Bars, BlueskyBars, lost_handles
from .harvest import Harvest
from .records import Account, Job, Row


def batches(
    harvest: Harvest, stored: Lookup, opt_in: bool, is_unchecked: Callable[[str], bool]
) -> Iterator[Batch]:
    def allowed(user: str) -> bool:
        return not harvest.off_limits(user)

    def listed(kind: str) -> list[tuple[str, str]]:
        jobs = (job for job in harvest.readings if job.kind == kind)
        return [(job.subject, item) for job in jobs for item in harvest.readings[job].items]

    def found(table: str, *people: str) -> list[Row]:
        return [row for row in harvest.rows[table].values() if all(allowed(row[name]) for name in people)]

    bars = (Bars if opt_in else BlueskyBars)(list(harvest.accounts), stored)
    users = {user: _user(account, bars, is_unchecked(user)) for user, account in harvest.accounts.items()}
    withheld = {user for user, row in users.items() if row.get("indexable") is False}
    tweets = [row for row in found("tweets", "author") if row["author"] not in withheld]
    _add_what_was_read(users, tweets, harvest)
    lists = {row["id"]: row for row in found("lists", "owner")}
    whole_lists = [name for name in lists if harvest.reading(Job("members", name)).complete]
    whole_follows = list(filter(harvest.has_all_follows, users))
    follows = listed("follows") + [(follower, user) for user, follower in listed("followers")]
    follows += [(user, other) for user in whole_follows for other in harvest.out_of_sight(user)]

    yield from removal("follows", ["follower"], zip(whole_follows))
    yield from removal("list_members", ["list"], zip(whole_lists))
    yield from removal("interactions", ["user"], zip(withheld))
    yield from removal("user_tags", ["user"], ((user,) for user in withheld if not allowed(user)))
    yield from removal(
        "records",
        ["user", "subject", "kind"],
        ((lists[name]["owner"], name, RecordKind.MEMBER) for name in whole_lists),
    )
    yield from bars.batches()
    if not opt_in:
        yield from lost_handles(
            {row["handle"]: user for user, row in users.items() if row.get("handle")}, stored
        )
    tables: dict[str, Iterable[Row]] = {
        "users": users.values(),
        "follows": ({"follower": a, "followee": b} for a, b in follows if allowed(a)),
        "tweets": tweets,
        "interactions": (
            row for row in found("interactions", "user", "target") if row["user"] not in withheld
        ),
        "user_tags": found("user_tags", "user"),
        "lists": lists.values(),
        "list_members": ({"list": a, "user": b} for a, b in listed("members") if a in lists and allowed(b)),
        "records": found("records"),
    }
    for table, of_table in tables.items():
        yield from rows(table, (_typed(table, row) for row in of_table))


def _user(account: Account, bars: Bars, is_unchecked: bool) -> Row:
    for bar, holds in account.verdicts.items():
        bars.judge(account.id, bar, holds)
    if isinstance(bars, BlueskyBars):
        # One that only a post names has shown no labels. One that was stored otherwise stays as it is.
        unread = is_unchecked or LOGGED_IN_ONLY not in account.verdicts
        if not unread or account.id not in bars.before:
            bars.judge(account.id, UNREAD, unread)
        return account.row | {name: flag for name, flag in bars.flags(account.id).items() if flag is not None}
    consent = account.row.get("discoverable")
    if consent is None:
        # A copy that is silent on consent does not withdraw what the home server said earlier.
        consent = bars.before.get(account.id, {}).get("discoverable") is True
    return account.row | {"handle": account.id, "discoverable": consent and not bars.of[account.id]}


def _add_what_was_read(users: dict[str, Row], tweets: list[Row], harvest: Harvest) -> None:
    languages: dict[str, Counter[str]] = defaultdict(Counter)
    for tweet in tweets:
        if tweet["language"]:
            languages[tweet["author"]][tweet["language"]] += 1
    for user, row in users.items():
        if user in languages:
            row["language"] = languages[user].most_common(1)[0][0]
        if harvest.reading(Job("follows", user)).pages:
            row["follows_complete"] = harvest.has_all_follows(user)


def _typed(table: str, row: Row) -> Row:
    kinds = TABLES[table].columns
    known = ((name, value) for name, value in row.items() if value is not None)
    return {name: datetime.fromisoformat(value) if kinds[name] == TIME else value for name, value in known}
