"""The library's face: the CLI's verbs, on one store."""

import hashlib
import os
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np
import pyarrow as pa

from graphrec import lookup, output
from graphrec.errors import OptionError, StoreError
from graphrec.options import Options
from graphrec.progress import SILENT, Progress
from graphrec.results import Explanation, Profile, Suggestions
from graphrec.store import Store, open_store
from graphrec.tables import COUNT, TABLES, TEXT, Batch, Removal, Rows, as_arrow, utc_now

# Writing needs DuckDB and scoring needs Numba. Each is slow to import, so a verb imports its own.
if TYPE_CHECKING:
    from graphrec.evaluation.contenders import Named
    from graphrec.evaluation.results import Evaluation
    from graphrec.index import Index
    from graphrec.index.home import IndexHome
    from graphrec.loading import Confirm
    from graphrec.loading.summary import Summary
    from graphrec.profiles.live import LiveNeighbourhood

PathLike = str | os.PathLike[str]
Answer = TypeVar("Answer")


class Graph:
    """A stored network. `user` and `other` are ids or handles; `options` are those of `Options`."""

    def __init__(self, store: Store, index_dir: PathLike | None = None, progress: Progress = SILENT) -> None:
        self.store, self.progress = store, progress
        self.keeps_index = False
        """Answer from the index in hand, however old, until `index` is called. For servers."""
        self._index_dir = Path(index_dir).absolute() if index_dir else None
        self._home: IndexHome | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def close(self) -> None:
        self.store.close()

    @property
    def home(self) -> "IndexHome":
        from graphrec.index.home import IndexHome

        self._home = self._home or IndexHome(self.store, self._index_dir, self.progress)
        return self._home

    def load(
        self,
        *sources: Any,
        sync: bool = False,
        dry_run: bool = False,
        yes: "Confirm" = False,
        **reading: Any,
    ) -> "Summary":
        """Merges files, folders and DataFrames. `reading` has `ReadOptions`, and frames by table name."""
        from graphrec.interop.frames import read_any

        if sync and reading.get("skip_bad") and not dry_run:
            raise OptionError(
                "--sync would delete what --skip-bad leaves out. List the bad rows with --dry-run."
            )
        return self.write(read_any(sources, reading, self.progress), sync=sync, dry_run=dry_run, yes=yes)

    def write(
        self, batches: Iterable[Batch], *, sync: bool = False, dry_run: bool = False, yes: "Confirm" = False
    ) -> "Summary":
        """Merges tables. `sync` makes each the whole truth; `yes` lets it delete much, or is asked."""
        from graphrec import loading

        summary = loading.write(self.store, batches, self.progress, sync=sync, dry_run=dry_run, confirm=yes)
        if not dry_run and (users := summary.tables.get("users")) and users.removed:
            self.home.erase()
        return summary

    def crawl(self, service: str, *seeds: str, **options: Any) -> "Summary":
        """Reads Bluesky or Mastodon around these accounts. `options` are those of `CrawlOptions`."""
        from graphrec.crawling import CrawlOptions, Stored, crawl

        found = crawl(service, CrawlOptions(seeds, **options), Stored(self.store), self.progress)
        summary = self.write(found.batches())
        found.discard()
        return summary

    def stats(self) -> dict[str, int]:
        if (marker := self.store.ready()).loading:
            self.progress.notice("A load is running, so these counts are not final.")
        elif marker.unfinished:
            self.progress.notice(self.store.interruption(marker))
        rows = self.store.read("stats", {"kind": TEXT, "total": COUNT}).to_pylist()
        totals = {row["kind"]: row["total"] for row in rows}
        return {kind: totals[kind] for kind in ("users", "follows", "tweets", "tags", "lists", *TABLES)}

    def export(self, folder: PathLike, format: str = "parquet") -> dict[str, int]:
        """Writes every table, for `load` to read into either store. Returns the numbers of rows."""

        def tables() -> Iterator[tuple[str, pa.Table]]:
            marker = self.store.ready()
            if marker.unfinished and not marker.loading:
                raise StoreError(self.store.interruption(marker))
            with self.progress.step("Exporting", len(TABLES)) as advance:
                for name, table in TABLES.items():
                    yield name, self.store.rows(name).sort_by([(column, "ascending") for column in table.key])
                    advance(1)
            if marker.loading or self.store.marker() != marker:
                raise StoreError(f"A load into {self.store.name} is running. Export when it ends.")

        return output.write_export(Path(folder), tables(), format)

    def to_networkx(self, user: str | None = None) -> Any:
        """A `DiGraph` of the follows: all, or those among one user, their friends and their followers."""
        from graphrec.interop.networkx_graphs import digraph

        return digraph(self, user)

    def to_py2neo(self, user: str) -> Any:
        """A `Subgraph` of a user, their friends and followers, the follows among them and their tags."""
        from graphrec.interop.py2neo_graphs import to_py2neo

        return to_py2neo(self.store, self.find(user))

    def index(self, **options: Any) -> "Index":
        """Brings the index up to date, with the parts that these options need."""
        from graphrec import flow
        from graphrec.profiles.neighbourhoods import Neighbourhoods

        chosen = self._options(options)
        return self.home.fresh(
            lambda index: flow.suggest(Neighbourhoods(index, np.arange(index.size)[:1]), chosen)
        )

    def recommend(self, user: str | None, k: int = 10, **options: Any) -> Suggestions:
        """With None as the user, for a visitor who has only `interests` or `like` to go on."""
        from graphrec import answers

        chosen = self._options({"k": k, **options})
        return self._live(user, lambda person: answers.recommend(person, chosen))

    def search(self, text: str, k: int = 10, user: str | None = None, **options: Any) -> Suggestions:
        """Accounts for typed interests. With a user, none that this user follows or must not see."""
        return self.recommend(user, k, strategy="search", text=text, **options)

    def profile(self, user: str, source: str | None = None, **options: Any) -> Profile:
        from graphrec import answers

        chosen = self._options({"source": source, **options})
        return self._live(user, lambda person: answers.profile(person, chosen))

    def why(self, user: str, other: str, **options: Any) -> Explanation:
        from graphrec import answers

        chosen, account = self._options(options), self.find(other)
        return self._live(user, lambda person: answers.why(person, account, chosen))

    def batch(
        self, users: Iterable[str] | None = None, k: int = 10, *, write: bool = False, **options: Any
    ) -> pa.Table:
        """Suggestions for these users, or for everyone. `write` stores them in place of the last run's."""
        schema = output.BATCH_SCHEMA
        blocks = (block.select(schema.names) for block in self.blocks(users, k, write=write, **options))
        return pa.concat_tables([schema.empty_table(), *blocks])

    def blocks(
        self,
        users: Iterable[str] | None = None,
        k: int = 10,
        *,
        write: bool = False,
        scheduler: str | None = None,
        **options: Any,
    ) -> Generator[pa.Table, None, None]:
        """As `batch`, a block of users at a time, with the evidence. `write` acts after the last one.

        `scheduler` is the address of a Dask cluster to run on.
        """
        from graphrec.batch import workers

        chosen = self._options({"k": k, **options})
        with workers(scheduler) as suggest_for:
            index = self.home.fresh()
            asked = [users] if isinstance(users, str) else users
            named = None if asked is None else dict.fromkeys(lookup.find_users(index.accounts, asked))
            if write and named == {}:
                raise OptionError("No user is named, so --write would only delete the stored suggestions.")
            rows = np.arange(index.size) if named is None else index.accounts.ids.find(named)
            kept = [Rows("suggested", TABLES["suggested"].schema.empty_table())]
            for block in suggest_for(index, rows, chosen, self.progress):
                if write:
                    kept.append(Rows("suggested", block.select(TABLES["suggested"].columns)))
                yield block
            if write:
                self._record(*kept, sync=True)

    def evaluate(self, strategy: "Named | Iterable[Named] | None" = None, **options: Any) -> "Evaluation":
        """Measures strategies, by name or as functions. `options` are those of the command."""
        from graphrec.evaluation.run import evaluate

        return evaluate(self.home, strategy, **options)

    def follow(self, user: str, other: str) -> bool:
        """Records it in the store, never on a live service. Like the next two, says if anything changed."""
        a, b = self._pair(user, other)
        if b in self.store.rows("follows", pa.array([a]))["followee"].to_pylist():
            return False
        follow = Rows("follows", as_arrow("follows", follower=[a], followee=[b], since=[utc_now()]))
        return self._record(follow, Removal("unfollows", as_arrow("unfollows", user=[a], target=[b])))

    def unfollow(self, user: str, other: str, undo: bool = False) -> bool:
        """The account is then not suggested for six months, unless this is to `undo` a follow."""
        a, b = self._pair(user, other)
        changed = self._record(Removal("follows", as_arrow("follows", follower=[a], followee=[b])))
        if changed and undo:
            self._record(Removal("unfollows", as_arrow("unfollows", user=[a], target=[b])))
        return changed

    def dismiss(self, user: str, other: str, undo: bool = False) -> bool:
        a, b = self._pair(user, other)
        if undo:
            return self._record(Removal("dismissals", as_arrow("dismissals", user=[a], target=[b])))
        if b in self.store.rows("dismissals", pa.array([a]))["target"].to_pylist():
            return False
        return self._record(Rows("dismissals", as_arrow("dismissals", user=[a], target=[b], at=[utc_now()])))

    def forget(self, user: str) -> None:
        """Erases a person. Only a hash of their id stays, so that no load brings them back."""
        person = self.find(user)
        owned = self.store.read("lists_of", {"id": TEXT}, id=person)["id"].to_pylist()
        names = (person, *(f"list {each}" for each in owned))
        hashes: list[object] = [hashlib.sha256(name.encode()).hexdigest() for name in names]
        self.home.erase()
        self.write([Rows("forgotten", as_arrow("forgotten", hash=hashes))])

    def find(self, user: str) -> str:
        """The id of the account with this id or handle."""
        self.store.ready()
        return lookup.find_user(self.store, str(user), hints=not self.keeps_index)

    def _pair(self, user: str, other: str) -> tuple[str, str]:
        a, b = self.find(user), self.find(other)
        if a == b:
            raise OptionError(f"`{user}` and `{other}` are the same account. Name two.")
        return a, b

    def _record(self, *batches: Batch, sync: bool = False) -> bool:
        from graphrec import loading

        summary = loading.write(
            self.store, batches, self.progress, sync=sync, confirm=True, keeps_revision=True
        )
        return summary.changes_anything

    def _options(self, asked: dict[str, Any]) -> Options:
        options = Options.of(**asked)
        for name in options.unused:
            self.progress.notice(f"--{name} has no effect with --strategy {options.strategy}.")
        return replace(options, like=tuple(map(self.find, options.like)))

    def _live(self, user: str | None, answer: Callable[["LiveNeighbourhood"], Answer]) -> Answer:
        from graphrec.profiles.live import VISITOR, LiveNeighbourhood

        name = VISITOR if user is None else self.find(user)
        index = (self.keeps_index and self.home.held) or self.home.current()
        person = LiveNeighbourhood(self.store, index, name)
        result = answer(person)
        if person.met_unknown and not self.keeps_index and not self.store.is_being_written():
            return answer(LiveNeighbourhood(self.store, self.home.fresh(), name))
        return result


def connect(
    db: Any = None,
    *,
    auth: tuple[str, str] | None = None,
    database: str | None = None,
    index_dir: PathLike | None = None,
    progress: Progress = SILENT,
) -> Graph:
    """`db` is a folder, a Neo4j address, a `neo4j.Driver` (which is left open) or a `py2neo.Graph`.

    By default it is GRAPHREC_DB, or else ./graphrec.db.
    """
    return Graph(open_store(db, auth, database), index_dir, progress)
