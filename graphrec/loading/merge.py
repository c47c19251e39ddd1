"""Works out everything that a load changes, table by table."""

from datetime import datetime

import pyarrow as pa

from graphrec.loading import (
    attribute_cells,
    block_records,
    consent,
    departures,
    history_entries,
    ignored_rows,
    ties,
)
from graphrec.loading.comparing import compare, counted
from graphrec.loading.newer_events import NewerEvents
from graphrec.loading.staging import Staging
from graphrec.loading.suggestions import drop_outdated, withdraw
from graphrec.loading.summary import Summary, TableChange
from graphrec.store import Store, fields
from graphrec.store.history import AsOf
from graphrec.tables import BOOKKEEPING, LASTING, TABLES, TIES

# A sync comes from the site's own database, which does not know what was decided or counted here.
NEVER_SYNCED = ("dismissals", "impressions", "forgotten", *BOOKKEEPING)


class Merge:
    def __init__(
        self, staging: Staging, store: Store | None, sync: bool, as_of: AsOf, rechecks_suggestions: bool
    ) -> None:
        """`store` is None while it is empty."""
        self.staging, self.store, self.rechecks_suggestions = staging, store, rechecks_suggestions
        self.sync, self.as_of = sync, as_of
        self.synced = set(staging.supplied) - set(NEVER_SYNCED) if sync else set()
        self.newer = NewerEvents(staging, None if rechecks_suggestions else store, as_of)
        self.foreign = 0
        """How many nodes a sync leaves, because another application made them."""

    def run(self) -> Summary:
        s, store, newer = self.staging, self.store, self.newer
        forgotten = ignored_rows.drop_forgotten(s, store)
        self_links = ignored_rows.drop_self_links(s)
        ignored_rows.drop_rows_removed_later(s)
        ignored_rows.drop_repeated_interactions(s)
        if store and self.rechecks_suggestions and "suggested" in s.supplied:
            drop_outdated(s, store)
        departures.create_referred(s, store)
        returned = set()
        if "users" in s.present:
            self._compare("users")
            attribute_cells.merge(s, self.sync)
            newer.keep_users()
            returned = departures.restore_opt_outs(s, store) if store else set()
        departures.settle(s)
        consent.withdraw_posts(s, store)
        block_records.derive_blocks(s, store, self.sync)
        for name in TABLES:
            if name in s.present - {"users", "suggested", "departed"}:
                self._compare(name)
        if "tweets" in s.present:
            newer.keep_posts_withdrawn()
        if "user_tags" in s.present:
            newer.keep_tags()
        if "interactions" in s.present:
            newer.keep_interactions()
        kept, excluded = ties.settle(s, store, self.as_of, self.synced, newer.events, self._compare)
        if "users" in s.present:
            gone, new = history_entries.changes(s, store, self.as_of, self.sync)
            if (gone | returned) != new:
                if "history" not in s.present:
                    self._compare("history")
                history_entries.stage_history(s, (gone | returned) - new, new - gone)
            if store:
                withdraw(s, store)
        if "suggested" in s.present:
            self._compare("suggested")
        loosened = consent.loosened(s) if "users" in self.synced else {}
        kept += newer.kept
        attributes = attribute_cells.counted(s)
        return Summary(self._changes(), self_links, forgotten, loosened, kept, excluded, attributes)

    @property
    def changes_history(self) -> bool:
        s = self.staging
        return "history" in s.present and any(
            s.count(f"history_{p}") for p in ("added", "changed", "removed")
        )

    def syncs(self, before: dict[str, datetime]) -> dict[str, datetime]:
        """As `Marker.syncs`. A later load of older data takes a table back to its own moment."""
        supplied, at = self.staging.supplied, self.as_of.at
        given = self._given_fields(before)
        columns = [f"users.{field}" for field in given]
        before = before | {f"users.{f}": then for f in given if (then := fields.synced_at(before, f))}
        rewound = (*supplied, *columns) if self.sync or self.as_of.is_exact else ()
        syncs = {name: min(then, at) if name in rewound else then for name, then in before.items()}
        settled = [*self.synced & {*TIES, "interactions", "user_tags"}, *columns] if self.sync else []
        return syncs | dict.fromkeys(settled if self.as_of.is_exact else (), at)

    def _given_fields(self, syncs: dict[str, datetime]) -> set[str]:
        """Of `users`. `attributes` itself is one only if the input has them all."""
        s = self.staging
        given = s.supplied.get("users", set()) - {"attributes"} | {*map(fields.of_attribute, s.attributes)}
        if s.has_all_attributes:
            earlier = (name.removeprefix("users.") for name in syncs if name.startswith("users.attributes"))
            given |= {"attributes", *earlier}
        return given

    def _compare(self, name: str) -> None:
        s, spared = self.staging, "false"
        s.declare(name)
        if name in LASTING:
            spared = 'o."user" IN (FROM away) OR o.target IN (FROM away)'
        elif self.store and name in self.synced & {"users", "tweets", "lists"}:
            s.keep("theirs", pa.table({"id": self.store.foreign(name)}))
            spared = "o.id IN (FROM theirs)"
            self.foreign += s.count(f"theirs ANTI JOIN {name}_in USING (id)")
        compare(s, self.store, TABLES[name], name in self.synced, spared)

    def _changes(self) -> dict[str, TableChange]:
        s = self.staging
        hidden = {"departed"} | ({"history"} - s.supplied.keys())
        changes = {name: counted(s, name) for name in s.present - hidden}
        if departed := s.count("departed_added"):
            changes["departed"] = TableChange(departed, 0, 0, 0)
        if self.store:
            changes |= departures.with_cascades(s, self.store, changes)
        in_order = {name: changes[name] for name in TABLES if name in changes}
        return {n: c for n, c in in_order.items() if c != TableChange(0, 0, 0, 0) or n in s.supplied}
