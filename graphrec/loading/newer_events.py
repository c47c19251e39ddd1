"""Keeps a load from overruling newer events, except those about ties, which have `ties.py`."""

import pyarrow as pa

from graphrec.loading.comparing import find_changed
from graphrec.loading.staging import Staging, same
from graphrec.store import declared_tags, fields, history
from graphrec.store.accounts import newer_fields
from graphrec.store.base import Reader
from graphrec.store.consent import OPT_OUTS, loses_posts
from graphrec.store.history import AsOf, HistoryEntry
from graphrec.tables import TABLES, TEXT, as_arrow

_USERS = TABLES["users"]


def known_to_exist(events: set[HistoryEntry]) -> pa.Array:
    """The accounts that these events show to exist."""
    return pa.array({user for event in events for user in event.present}, TEXT)


class NewerEvents:
    """Each method is called when its table is compared, and adds to `kept`."""

    def __init__(self, staging: Staging, store: Reader | None, as_of: AsOf) -> None:
        self._s, self._as_of = staging, as_of
        self.events = set(history.events_since(store, as_of.at)) if store else set()
        self.kept = 0

    def keep_users(self) -> None:
        s = self._s
        if not self.events:
            return
        s.keep("present", pa.table({"id": known_to_exist(self.events)}))
        self._spare("users", "o.id IN (FROM present)")
        newer = newer_fields(self.events, self._as_of.at)
        s.keep("edited", as_arrow("users", id=list(newer)))
        held = map(fields.of_row, s.table("FROM users_old SEMI JOIN edited USING (id)").to_pylist())
        kept = {old["id"]: {field: old.get(field) for field in newer[old["id"]]} for old in held}
        loaded = s.table("FROM users_changed SEMI JOIN edited USING (id)").to_pylist()
        rows = [fields.applied(row, kept[row["id"]]) for row in loaded]
        if overruled := [row for row, given in zip(rows, loaded, strict=True) if row != given]:
            self.kept += len(overruled)
            s.keep("overruled", pa.Table.from_pylist(overruled, _USERS.schema))
            s.delete("users_new WHERE id IN (SELECT id FROM overruled)")
            s.run("INSERT INTO users_new SELECT *, false FROM overruled")
            find_changed(s, "users")

    def keep_tags(self) -> None:
        """An event gave all of a user's tags, so older data neither adds nor removes any."""
        s, is_retagged = self._s, '"user" IN (FROM retagged)'
        if not (users := declared_tags.replaced_since(self.events, self._as_of.at)):
            return
        s.keep("retagged", as_arrow("users", id=users))
        self.kept += s.delete(f"user_tags_new WHERE is_new AND {is_retagged}")
        self.kept += s.delete(f"user_tags_changed WHERE {is_retagged}")
        s.run(
            f"""UPDATE user_tags_new n SET weight = o.weight FROM user_tags_old o
            WHERE {same(("user", "tag"), "n", "o")} AND o.{is_retagged}"""
        )
        self._spare("user_tags", f"o.{is_retagged}")

    def keep_posts_withdrawn(self) -> None:
        """An opt-out took the posts, and data from before it must not bring them back."""
        s = self._s
        refusals = [e for e in self.events if e.kind in OPT_OUTS and e.holds is OPT_OUTS[e.kind]]
        if refusals:
            indexable = dict(
                zip(*s.table("SELECT id, indexable FROM users_new").to_pydict().values(), strict=True)
            )
            authors = [
                each.user
                for each in refusals
                if loses_posts({}, {"indexable": indexable.get(each.user) or None, each.kind: each.holds})
            ]
            s.keep("silent", as_arrow("users", id=authors))
            self.kept += s.delete("tweets_new WHERE is_new AND author IN (FROM silent)")

    def keep_interactions(self) -> None:
        s, identity = self._s, TABLES["interactions"].identity
        events = history.as_rows([each for each in self.events if each.kind == "interactions"])
        s.keep("recorded", events.select(["user", "target", "key", "at"]).rename_columns(list(identity)))
        self._spare("interactions", f"EXISTS (FROM recorded r WHERE {same(identity, 'o', 'r')})")

    def _spare(self, table: str, condition: str) -> None:
        """Keeps rows that a sync would remove. A removal by name, as of a forgotten person, still applies."""
        for columns, removal in self._s.removals.get(table, {}).items():
            condition += f" AND NOT EXISTS (FROM {removal} named WHERE {same(columns, 'o', 'named')})"
        self._s.run(f"INSERT INTO {table}_new SELECT *, false FROM {table}_removed o WHERE {condition}")
        self.kept += self._s.delete(f"{table}_removed o WHERE {condition}")
