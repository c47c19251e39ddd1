"""Indexes made in memory, for tests of scoring that need no store."""

from datetime import datetime, timedelta

import numpy as np
import pyarrow as pa
import pytest

from graphrec.index import Index
from graphrec.index.dates import DATETIME, DatedMatrix
from graphrec.index.snapshot import EXCLUSIONS, Snapshot, interactions_among, positions
from graphrec.matrices import sparse
from graphrec.options import SOURCES, Options
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.ranker import training
from graphrec.ranker.next_follow import training as next_follow
from graphrec.recommending import flow
from graphrec.tables import TABLES, TEXT


@pytest.fixture(autouse=True, scope="module")
def quick_training():
    """Wherever this is imported, a fraction of the usual training: enough for rules as plain as a test's."""
    quick = {
        "MAX_ROUNDS": 6,
        "MIN_EXAMPLES": 600,
        "MAX_EXAMPLES": 600,
        "MAX_TEMPORAL_EXAMPLES": 1000,
        "ENSEMBLE_SIZE": 1,
        "TEMPORAL_STEPS": (100, 100),
        "MIN_STEPS": 200,
        "EPOCHS": 1,
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in quick.items():
            patch.setattr(training, name, value)
        patch.setattr(next_follow, "MAX_EXAMPLES", 800)
        patch.setattr(next_follow, "STEPS", (120, 120))
        yield


def day(number):
    return datetime(2020, 1, 1) + timedelta(days=number)


def pairs(text):
    """`"a>b,c b>c"`: a follows b and c, and b follows c."""
    return [(item.split(">")[0], other) for item in text.split() for other in item.split(">")[1].split(",")]


def index_of(follows, interactions=(), users=(), **terms):
    """Follows are pairs of ids, with or without a date. Each source of terms is pairs of an id and a term."""
    profiles = {row["id"]: row for row in users}
    names = {*profiles, *(name for tie in follows for name in tie[:2])}
    names |= {row[end] for row in interactions for end in ("user", "target")}
    names |= {name for held in terms.values() for name, _ in held}
    rows = [profiles.get(name, {"id": name}) for name in sorted(names)]
    accounts, ids = pa.Table.from_pylist(rows, TABLES["users"].schema), pa.array(sorted(names), TEXT)

    def column(entries, at, among=ids):
        return positions(pa.array([entry[at] for entry in entries], TEXT), among)

    since = np.array([tie[2] if len(tie) > 2 else None for tie in follows], DATETIME)
    dated = DatedMatrix.of(column(follows, 0), column(follows, 1), since, (len(ids), len(ids)))
    ties = {"follows": dated.matrix} | dict.fromkeys((*EXCLUSIONS, "shown"), sparse.emptied(dated.matrix))
    counts, vocabulary = {}, {}
    for source in SOURCES:
        held = terms.get(source, ())
        vocabulary[source] = words = pa.array(sorted({term for _, term in held}), TEXT)
        counts[source] = sparse.from_pairs(column(held, 0), column(held, 1, words), (len(ids), len(words)))
    sent = interactions_among(pa.Table.from_pylist(list(interactions), TABLES["interactions"].schema), ids)
    return Index(Snapshot(accounts, ties, counts, vocabulary, day(0), dated.since, *sent))


def people(index, *users):
    """An id that the index lacks is a visitor."""
    return Neighbourhoods(index, index.accounts.ids.find(users))


def lists(index, users, **options):
    ranking = flow.rank(people(index, *users), Options(**options))
    return {user: index.accounts.ids.at(ranking.row(at)) for at, user in enumerate(users)}


def scores(index, user, **options):
    ranking = flow.rank(people(index, user), Options(**options))
    return dict(zip(index.accounts.ids.at(ranking.row(0)), ranking.scores[0].tolist(), strict=False))


def hits(index, wanted, **options):
    """How many of these follows are suggested."""
    found = lists(index, sorted({user for user, _ in wanted}), **options)
    return sum(other in found[user] for user, other in wanted)
