"""What follows when a load changes an account's privacy flags. Call these when `users` is compared."""

from collections.abc import Callable

from graphrec.loading.staging import Staging
from graphrec.loading.summary import Loosening
from graphrec.store import Store
from graphrec.store.consent import OPT_OUTS, loses_posts
from graphrec.tables import PRIVACY_FLAGS, Removal, as_arrow

_FLAGS = f"struct_pack({', '.join(OPT_OUTS)})"
Flags = dict[str, bool | None]


def withdraw_posts(s: Staging, store: Store | None) -> None:
    """Posts go when consent does. Posts that the same load brings stay, unless they are not `indexable`."""
    if "tweets" in s.present:
        s.delete("tweets_in WHERE author IN (SELECT id FROM users_new WHERE NOT indexable)")
    if store and "users" in s.present and (authors := accounts_that(s, loses_posts)):
        s.add(Removal("tweets", as_arrow("tweets", author=authors)))


def accounts_that(s: Staging, rule: Callable[[Flags, Flags], bool]) -> list[str]:
    """The accounts whose flags change in a way that meets the rule."""
    changes = s.table(
        f"""FROM (SELECT id, {_FLAGS} AS before FROM users_old)
        JOIN (SELECT id, {_FLAGS} AS after FROM users_changed) USING (id)
        WHERE before IS DISTINCT FROM after"""
    )
    return [row["id"] for row in changes.to_pylist() if rule(row["before"], row["after"])]


def withdraws_posts(s: Staging) -> bool:
    """Whether an author loses their stored posts as a whole, or a post changes unseen by `fingerprints`.

    Call it when `tweets` is compared.
    """
    edited = """tweets_changed n JOIN tweets_old o USING (id)
        WHERE n.text <> o.text AND length(n.text) = length(o.text)"""
    if "tweets" in s.present and s.count(edited):
        return True
    removal = s.removals.get("tweets", {}).get(("author",))
    return bool(removal and s.count(f"tweets_removed SEMI JOIN {removal} USING (author)"))


def loosened(s: Staging) -> dict[str, Loosening]:
    found = {}
    for flag, hiding in (PRIVACY_FLAGS | {"indexable": False}).items():
        lifted = f"""users_old o JOIN users_changed n USING (id)
            WHERE o.{flag} = {hiding} AND n.{flag} IS DISTINCT FROM {hiding}"""
        if accounts := s.count(lifted):
            blank = s.count(f"{lifted} AND n.{flag} IS NULL")
            found[flag] = Loosening(accounts, blank, s.count(f"users_old WHERE {flag} = {hiding}"))
    return found
