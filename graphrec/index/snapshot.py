"""The whole graph at one moment, as matrices. Account `i` is the `i`-th in id order."""

import hashlib
from dataclasses import dataclass, field, replace
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphrec.index import activity
from graphrec.index.accounts import Vocabulary
from graphrec.index.corpus import SCHEMA, digest_of, read_corpus, read_fingerprints
from graphrec.index.dates import DatedMatrix, datetimes, ticks
from graphrec.index.impressions import Impressions, times_ignored
from graphrec.index.interactions import Interactions
from graphrec.index.part_cache import CachedPart
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.options import RECENT, SOURCES
from graphrec.progress import Progress
from graphrec.store import Store
from graphrec.tables import NUMBER, TEXT, TEXTS, TIES, TIME, utc_now

EXCLUSIONS = tuple(table for table in TIES if table != "follows")
_FRIENDS = {"id": TEXT, "since": TIME, "friends": TEXTS}
_TERMS = {"id": TEXT, "terms": TEXTS, "counts": pa.list_(NUMBER)}


@dataclass(frozen=True)
class Snapshot:
    accounts: pa.Table
    """The `users` table, with `posts`, `last_active` and `language` completed from activity."""
    ties: dict[str, Matrix]
    """`follows`, each of `EXCLUSIONS`, and times `shown`: a row for the user, a column for the other."""
    terms: dict[str, Matrix]
    """For each source, every account's own terms."""
    vocabulary: dict[str, pa.Array]
    clock: datetime
    """The date that counts as the present: see `activity.clock_of`."""
    since: Array
    """The date of each entry of `ties["follows"]`."""
    interactions: Interactions
    """Sorted by `Interactions.in_order`."""
    kinds: pa.Array
    """The kinds of interaction, the commonest first."""
    corpus: pa.Table = field(default_factory=SCHEMA.empty_table)
    """Every post and declared tag."""
    fingerprints: Array = field(default_factory=lambda: np.zeros(0, np.uint64))
    """A hash of each account's text. Empty unless the snapshot was read from a store."""
    impressions: Impressions = field(default_factory=Impressions.empty)

    @property
    def follows(self) -> DatedMatrix:
        return DatedMatrix(self.ties["follows"], self.since)

    def with_follows(self, follows: DatedMatrix) -> "Snapshot":
        return replace(self, ties=self.ties | {"follows": follows.matrix}, since=follows.since)

    def digest(self) -> str:
        digest = hashlib.blake2b(digest_of(self.corpus), digest_size=16)
        for matrix in (*self.ties.values(), *self.terms.values()):
            for part in sparse.parts(matrix):
                digest.update(np.ascontiguousarray(part).data)
        for values in (
            ticks(self.since),
            *vars(self.interactions).values(),
            *vars(self.impressions).values(),
        ):
            digest.update(values.tobytes())
        for column in (*self.accounts.columns, *self.vocabulary.values(), self.kinds):
            if column.null_count < len(column):
                digest.update(repr(column.to_pylist()).encode())
            digest.update(b"|")
        return digest.hexdigest()


def packed(snapshot: Snapshot) -> CachedPart:
    return {
        "accounts": snapshot.accounts,
        "clock": np.array([snapshot.clock], "datetime64[us]"),
        "since": snapshot.since,
        "corpus": snapshot.corpus,
        "fingerprints": snapshot.fingerprints,
        "kinds": pa.table({"kind": snapshot.kinds}),
        **{f"ties-{name}": matrix for name, matrix in snapshot.ties.items()},
        **{f"interactions-{name}": values for name, values in vars(snapshot.interactions).items()},
        **{f"impressions-{name}": values for name, values in vars(snapshot.impressions).items()},
        **{f"terms-{source}": matrix for source, matrix in snapshot.terms.items()},
        **{f"names-{source}": pa.table({"term": names}) for source, names in snapshot.vocabulary.items()},
    }


def unpacked(part: CachedPart) -> Snapshot:
    def named(prefix: str) -> CachedPart:
        return {key.removeprefix(prefix): value for key, value in part.items() if key.startswith(prefix)}

    return Snapshot(
        part["accounts"],
        named("ties-"),
        named("terms-"),
        {source: names["term"].combine_chunks() for source, names in named("names-").items()},
        part["clock"][0].item(),
        part["since"],
        Interactions(**named("interactions-")),
        part["kinds"]["kind"].combine_chunks(),
        part["corpus"],
        part["fingerprints"],
        Impressions(**named("impressions-")),
    )


def positions(values: pa.Array | pa.ChunkedArray, among: pa.Array | pa.ChunkedArray) -> Array:
    """Where each value stands, or -1."""
    return np.asarray(pc.index_in(values, value_set=among).fill_null(-1))


def take_snapshot(store: Store, progress: Progress) -> Snapshot:
    with progress.step("Reading the graph", 3 + len(SOURCES)) as advance:
        now = utc_now()
        accounts = store.rows("users").sort_by("id").combine_chunks()
        ids = accounts["id"].combine_chunks()
        fingerprints = read_fingerprints(store, ids)  # before the text, which may change meanwhile
        accounts = activity.with_posts(store, accounts, now)
        clock = activity.clock_of(accounts, now)
        advance(1)
        follows = _follows(store.read_by_id("tables/friend_lists", _FRIENDS, ids), ids)
        ties = {"follows": follows.matrix}
        interactions, kinds = interactions_among(store.rows("interactions", ids), ids)
        accounts = activity.with_ties(activity.with_events(store, accounts, now), follows, interactions, now)
        advance(1)
        for name in EXCLUSIONS:
            rows = store.rows(name, ids)
            if name == "unfollows":
                rows = rows.filter(pc.greater_equal(rows["at"], clock - RECENT).fill_null(True))
            pairs = positions(rows["user"], ids), positions(rows["target"], ids)
            ties[name] = sparse.from_pairs(*pairs, (len(ids), len(ids)))
        rows = store.rows("impressions", ids)
        pairs = positions(rows["user"], ids), positions(rows["target"], ids)
        ties["shown"] = times_ignored(*pairs, rows, (len(ids), len(ids)))
        shown = Impressions.of(*pairs, rows)
        advance(1)
        terms, vocabulary = {}, {}
        for source in SOURCES:
            own = store.read(f"tables/terms/everyones_{source}", _TERMS)
            vocabulary[source] = pc.unique(pc.list_flatten(own["terms"])).sort()
            terms[source] = _term_counts(own, ids, vocabulary[source])
            advance(1)
        corpus = read_corpus(store, accounts)
    return Snapshot(
        accounts,
        ties,
        terms,
        vocabulary,
        clock,
        follows.since,
        interactions,
        kinds,
        corpus,
        fingerprints,
        shown,
    )


def _follows(lists: pa.Table, ids: pa.Array) -> DatedMatrix:
    sizes = np.asarray(pc.list_value_length(lists["friends"]))
    pairs = np.repeat(positions(lists["id"], ids), sizes), positions(pc.list_flatten(lists["friends"]), ids)
    return DatedMatrix.of(*pairs, np.repeat(datetimes(lists["since"]), sizes), (len(ids), len(ids)))


def interactions_among(rows: pa.Table, ids: pa.Array) -> tuple[Interactions, pa.Array]:
    """Rows of the `interactions` table, and their kinds."""
    counted = rows.filter(pc.is_valid(rows["kind"])).group_by("kind").aggregate([("user", "count")])
    kinds = counted.sort_by([("user_count", "descending"), ("kind", "ascending")])["kind"].combine_chunks()
    pairs = positions(rows["user"], ids), positions(rows["target"], ids)
    return Interactions.of(*pairs, rows, Vocabulary(kinds)).in_order(), kinds


def _term_counts(lists: pa.Table, ids: pa.Array, vocabulary: pa.Array) -> Matrix:
    rows = np.repeat(positions(lists["id"], ids), np.asarray(pc.list_value_length(lists["terms"])))
    columns = positions(pc.list_flatten(lists["terms"]), vocabulary)
    counts = np.asarray(pc.list_flatten(lists["counts"]))
    return sparse.from_pairs(rows, columns, (len(ids), len(vocabulary)), counts)
