"""The methods that load, export and erase."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from graphrec.client.connection import Connection
from graphrec.errors import OptionError, SharedHandleError, StoreError, UnknownUserError
from graphrec.files import PathLike, output
from graphrec.recording.event_fields import parse_time
from graphrec.recording.expiry import with_dated_impressions
from graphrec.rules_file import as_toml, settings_of
from graphrec.store.history import AsOf
from graphrec.tables import BOOKKEEPING, TABLES, TEXT, Batch, Removal, Rows, as_arrow, utc_now
from graphrec.text.ids import canonical, digest, digests, may_be_handle

# Writing needs DuckDB and scoring needs Numba. Each is slow to import, so a method imports its own.
if TYPE_CHECKING:
    from graphrec.loading import Confirm
    from graphrec.loading.summary import Summary

CLOCK_SKEW = timedelta(minutes=5)


class Administration(Connection):
    def load(
        self,
        *sources: Any,
        sync: bool = False,
        as_of: datetime | str | None = None,
        dry_run: bool = False,
        yes: "Confirm" = False,
        **reading: Any,
    ) -> "Summary":
        """Merges files, folders and DataFrames. `reading` has `ReadOptions`, and frames by table name."""
        from graphrec.reading import read_any

        self.store.permit()
        if sync and reading.get("skip_bad") and not dry_run:
            raise OptionError(
                "--sync would delete what --skip-bad leaves out. List the bad rows with --dry-run."
            )
        batches, job = read_any(sources, reading, self.progress, self.store, sync)
        return self._write(
            batches,
            _given(as_of) or job.as_of,
            rules=lambda: job.rules,
            sync=sync,
            dry_run=dry_run,
            confirm=yes,
        )

    def write(
        self,
        batches: Iterable[Batch],
        *,
        sync: bool = False,
        as_of: datetime | str | None = None,
        dry_run: bool = False,
        yes: "Confirm" = False,
    ) -> "Summary":
        """Merges tables. `sync` makes each the whole truth; `yes` lets it delete much, or is asked.

        `as_of` is when the data was true, by default a day ago. NewerEvents events are kept.
        """
        self.store.permit()
        return self._write(batches, _given(as_of) or AsOf.assumed, sync=sync, dry_run=dry_run, confirm=yes)

    def _write(self, batches: Iterable[Batch], as_of: Callable[[], AsOf], **how: Any) -> "Summary":
        from graphrec import loading

        before, batches = self.store.marker(), with_dated_impressions(batches, self.store)
        summary = loading.write(self.store, batches, self.progress, as_of=as_of, **how)
        if before and before.epoch != self.store.stored().epoch:
            self.index_directory.erase()  # it holds people or posts that are gone
        return summary

    def crawl(self, service: str, *seeds: str, **options: Any) -> "Summary":
        """Reads Bluesky or Mastodon around these accounts. `options` are those of `CrawlOptions`."""
        from graphrec.crawling import CrawlOptions, StoreView, crawl
        from graphrec.loading import refuse_demo

        self.store.permit()
        refuse_demo(self.store)  # now, and not after five minutes
        found = crawl(service, CrawlOptions(seeds, **options), StoreView(self.store), self.progress)
        summary = self.write(found.batches())
        found.discard()
        return summary

    def stats(self) -> dict[str, int]:
        if (marker := self.store.ready()).loading:
            self.progress.notice("A load is running, so these counts are not final.")
        elif marker.unfinished:
            self.progress.notice(self.store.interruption(marker))
        totals = self.store.totals()
        kinds = ("users", "follows", "tweets", "tags", "lists", *TABLES)
        return {kind: totals[kind] for kind in kinds if totals[kind] or kind not in BOOKKEEPING}

    def export(self, folder: PathLike, format: str = "parquet") -> dict[str, int]:
        """Writes every table and the rules, for `load` into either store. Returns the numbers of rows."""

        def tables() -> Iterator[tuple[str, pa.Table]]:
            marker = self.store.ready()
            if marker.unfinished and not marker.loading:
                raise StoreError(self.store.interruption(marker))
            if marker.loading:
                raise StoreError(f"A load into {self.store.name} is running. Export when it ends.")
            with self.progress.step("Exporting", len(TABLES)) as advance:
                for name, rows in self.store.tables(advance):
                    yield name, rows.sort_by([(column, "ascending") for column in TABLES[name].identity])

        return output.write_export(
            Path(folder), tables(), format, lambda: as_toml(settings_of(self.store.rules()))
        )

    def to_networkx(self, user: str | None = None) -> Any:
        """A `DiGraph` of the follows: all, or those among one user, their friends and their followers."""
        from graphrec.exporting.graphs import to_networkx

        return to_networkx(self.store, None if user is None else self.find(user))

    def to_py2neo(self, user: str) -> Any:
        """A `Subgraph` of a user, their friends and followers, the follows among them and their tags."""
        from graphrec.exporting.graphs import to_py2neo

        return to_py2neo(self.store, self.find(user))

    def forget(self, user: str, *, yes: "Confirm" = True) -> bool:
        """Erases a person. Only a hash of their id stays, so that no load brings them back.

        Says whether anyone had this id or handle. If not, it is taken as the id of someone removed earlier,
        provided that `yes` is true, or agrees when it is asked.
        """
        from graphrec import loading
        from graphrec.crawling import journals

        self.store.permit("users")
        person, is_known = self._to_forget(str(user))
        is_known |= journals.forget({person, *(() if is_known else _spellings(user))})
        if not is_known:
            self.store.stored()  # a mistyped --db makes no store
            question = f"`{user}` matches nobody who is stored now"
            if not (yes(f"{question}, and later loads would leave that id out") if callable(yes) else yes):
                raise UnknownUserError(f"{question}, so nothing was changed.", str(user))
        names = [person] if is_known else _spellings(user)
        if self.store.marker():
            others = self.store.read("tables/user_nodes", {"id": TEXT}, ids=names)["id"].to_pylist()
            names = [name for name in names if name == person or name not in others]
            owned = self.store.read("tables/lists_of", {"id": TEXT, "owner": TEXT}, ids=[person])
            names += (f"list {each}" for each in owned["id"].to_pylist())
            self.index_directory.erase()
        loading.write(self.store, [Rows("forgotten", _hashes(map(digest, names)))], self.progress)
        self.index_directory.erase()  # again, for one that was built meanwhile
        return is_known

    def unforget(self, id: str) -> bool:
        """Lets loads and events bring this id again, and says whether it was barred. Nothing is restored."""
        from graphrec import loading

        self.store.permit("users")
        self.store.stored()
        lifted = Removal("forgotten", _hashes(set().union(*map(digests, _spellings(id)))))
        return loading.write(self.store, [lifted], self.progress).changes_anything

    def _to_forget(self, typed: str) -> tuple[str, bool]:
        """The id, and whether anything is stored under it."""
        if not (name := canonical(typed)).removeprefix("@"):
            raise OptionError("Name the id or handle of the person to forget.")
        if self.store.marker() is None:
            return name, False
        try:
            return self.find_to_write(typed), True
        except SharedHandleError:
            raise
        except UnknownUserError:
            return name, bool(len(self.store.read("tables/user_nodes", {"id": TEXT}, ids=[name])))

    def _store_suggestions(self, blocks: list[pa.Table], users: list[str] | None) -> None:
        """In place of what is stored for these users; None is everyone."""
        from graphrec import loading

        batches: list[Batch] = [Removal("suggested", as_arrow("suggested", user=list(users or ())))]
        batches += (Rows("suggested", block) for block in (TABLES["suggested"].schema.empty_table(), *blocks))
        loading.write(
            self.store, batches, self.progress, sync=users is None, confirm=True, keeps_revision=True
        )


def _given(as_of: datetime | str | None) -> Callable[[], AsOf] | None:
    if as_of is None:
        return None
    try:
        at = utc_now() if str(as_of).lower() == "now" else parse_time(as_of)
    except ValueError as error:
        raise OptionError(f"--as-of {error}, not {str(as_of)[:40]!r}.") from None
    if at > utc_now() + CLOCK_SKEW:  # it would turn away the events until then
        raise OptionError(
            f"--as-of must be in the past, not {at:%F %R} UTC. Did you leave out its time zone?"
        )
    at = min(at, utc_now())
    return lambda: AsOf(at, is_exact=True, is_given=True)


def _spellings(typed: str) -> list[str]:
    """With no account to go by, a leading `@` may or may not be part of the id. Digits are another id."""
    name = canonical(str(typed))
    bare = name.removeprefix("@")
    return sorted({name, bare if may_be_handle(bare) else name})


def _hashes(hashes: Iterable[str]) -> pa.Table:
    return as_arrow("forgotten", hash=sorted(hashes))
