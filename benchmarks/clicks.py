"""What `auto` learns from clicks, on a SIMULATED site over real graphs. No click here is a real one.

    python benchmarks/clicks.py TABLES ... [--seeds 3] [--days 10]

A fifth of the follows of up to 800 users are hidden. Half of those users visit on each day, and see
a box of ten that rotates and learns as on a real site. They click by position and by their own propensity,
and a third of the clicks become follows. The other half never visit, and their top ten is what is measured,
with the impressions and without. The networks are trained once for each seed, and their scores are held
still, so that every difference comes from the click model.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

import graphrec
from graphrec.evaluation import metrics, splits
from graphrec.evaluation.options import EvaluationOptions
from graphrec.index import Index
from graphrec.index.dates import DatedMatrix
from graphrec.index.impressions import Impressions
from graphrec.index.snapshot import Snapshot
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array
from graphrec.options import Options
from graphrec.progress import SILENT
from graphrec.ranker import auto, click_model
from graphrec.recommending import flow, reranking
from graphrec.strategies.ranking import Ranking

USERS, K = 800, 10
RATES = 0.1 / np.arange(1, K + 1) ** 0.7
"""The chance of a click at each position, for an average user and account."""
FOLLOW_SHARE = 1 / 3
APPEALING_SHARE, APPEAL = 0.1, 3
FAKES = 300
START = np.datetime64("2026-01-01", "us")
DAY = np.timedelta64(1, "D")


class Site:
    def __init__(self, split: splits.Split, seed: int, days: int) -> None:
        self.split, self.seed, self.days, self.size = split, seed, days, split.index.size
        self.visitors, self.others = np.array_split(np.random.default_rng(seed).permutation(split.users), 2)
        self.for_visitors, self.for_others = (
            flow.rank(split.people(users), Options(k=auto.REORDER_DEPTH))
            for users in (self.visitors, self.others)
        )

    def run(self, appeal: Array, learns: bool = True, only_clicks: bool = False) -> tuple[Snapshot, float]:
        """The store after the last day, and the Gini of exposure. `appeal` is by visitor and account."""
        rng, snapshot = np.random.default_rng([self.seed, 1]), self.split.index.snapshot
        propensity = rng.gamma(2, 1 / 2, (len(self.visitors), 1))
        rows, users = np.arange(len(self.visitors))[:, None], np.repeat(self.visitors, K)
        ignored, followed = np.zeros((2, len(rows), self.size), np.float32)
        log, exposure = [], np.zeros(self.size)
        for day in range(self.days):
            people = self.split.people(self.visitors)
            people.ties = people.ties | {"shown": sparse.compact(ignored)}
            ranking = lifted(self.for_visitors, snapshot) if learns else self.for_visitors
            unfollowed = np.where(followed[rows, ranking.accounts], -1, ranking.accounts)
            ranking = replace(ranking, accounts=unfollowed).sorted()
            box = reranking.discount_ignored(flow.request_for(people, Options(), K), ranking).accounts[:, :K]
            clicked = rng.random(box.shape) < RATES * propensity * appeal[rows, box]
            follows = clicked & (rng.random(box.shape) < FOLLOW_SHARE)
            ignored[rows, box] += ~clicked
            followed[rows, box] += follows
            exposure += np.bincount(box[box >= 0], minlength=self.size)
            at, positions = np.full(box.size, START + day * DAY), np.tile(np.arange(1, K + 1), len(rows))
            shown = impressions(users, box.ravel(), at, positions, clicked.ravel())
            log.append(shown.take(shown.clicked) if only_clicks else shown)
            snapshot = with_follows(snapshot, users[follows.ravel()], box[follows], START + day * DAY)
            snapshot = replace(snapshot, impressions=joined(*log))
        return snapshot, gini(exposure)

    def top(self, snapshot: Snapshot | None = None) -> Array:
        """The boxes of the users who never visited."""
        return (lifted(self.for_others, snapshot) if snapshot else self.for_others).accounts[:, :K]

    def ndcg_ratio(self, snapshot: Snapshot) -> float:
        targets = self.split.targets(self.others)
        after, before = (metrics.accuracy(top, targets)["ndcg"] for top in (self.top(snapshot), self.top()))
        return float(after.mean() / before.mean())


def lifted(ranking: Ranking, snapshot: Snapshot) -> Ranking:
    return replace(ranking, scores=ranking.scores * lift(snapshot)[ranking.accounts]).sorted()


def lift(snapshot: Snapshot) -> Array:
    factors = click_model.lift(Index(snapshot))
    return np.ones(len(snapshot.accounts), np.float32) if factors is None else factors


def impressions(users: Array, accounts: Array, at: Array, positions: Array, clicked: Array) -> Impressions:
    rows = {"at": at, "position": positions, "label": pa.nulls(len(at), pa.string()), "clicked": clicked}
    return Impressions.of(users, accounts, pa.table(rows))


def joined(*logs: Impressions) -> Impressions:
    names = ("users", "accounts", "at", "positions", "clicked")
    return impressions(*(np.concatenate([getattr(log, name) for log in logs]) for name in names))


def with_follows(snapshot: Snapshot, users: Array, accounts: Array, at: np.datetime64) -> Snapshot:
    made = DatedMatrix.of(users, accounts, np.full(len(users), at), snapshot.follows.matrix.shape)
    return snapshot.with_follows(snapshot.follows.plus(made))


def with_fakes(snapshot: Snapshot, among: int, outside: int, rng: np.random.Generator) -> Snapshot:
    """Adds accounts at the end, that each follow about so many of each other and of the real ones."""
    real, size = len(snapshot.accounts), len(snapshot.accounts) + FAKES
    fakes = pa.Table.from_pylist([{"id": f"~fake{n:03}"} for n in range(FAKES)], snapshot.accounts.schema)
    follows = snapshot.follows.matrix.copy()
    follows.resize((size, size))
    grown = replace(
        snapshot, accounts=pa.concat_tables([snapshot.accounts, fakes]), ties={"follows": follows}
    )
    friends = np.hstack([rng.integers(real, size, (FAKES, among)), rng.integers(0, real, (FAKES, outside))])
    return with_follows(grown, np.repeat(np.arange(real, size), among + outside), friends.ravel(), START)


def with_campaign(snapshot: Snapshot, users: Array, favourite: int, rival: int, times: int) -> Snapshot:
    """Each user is shown the rival first and the favourite second, many times, and clicks the favourite."""
    count = len(users) * times
    at = START + np.arange(2 * count) * np.timedelta64(1, "s")
    accounts, positions = np.tile([rival, favourite], count), np.tile([1, 2], count)
    campaign = impressions(np.repeat(users, 2 * times), accounts, at, positions, positions == 2)
    return replace(snapshot, impressions=joined(snapshot.impressions, campaign))


def gini(values: Array) -> float:
    shares = np.cumsum(np.sort(values)) / values.sum()
    return float(1 + (1 - 2 * shares.sum()) / len(values))


def measure(site: Site) -> Iterator[tuple[str, float]]:
    rng, alike = np.random.default_rng([site.seed, 2]), np.ones((len(site.visitors), site.size))
    appealing = rng.random(site.size) < APPEALING_SHARE
    varied = {}
    for name, only_clicks in (("", False), (", only clicks reported", True)):
        varied[name], _ = site.run(alike * np.where(appealing, APPEAL, 1), only_clicks=only_clicks)
        places = appealing[site.top(varied[name])].sum() / appealing[site.top()].sum()
        yield f"Three times the appeal{name}: top-ten places, ratio", places
    _, usual_gini = site.run(alike, learns=False)
    plain = {}
    for name, only_clicks in (("", False), (", only clicks reported", True)):
        plain[name], learnt_gini = site.run(alike, only_clicks=only_clicks)
        yield f"Position alone{name}: nDCG, ratio", site.ndcg_ratio(plain[name])
        yield f"Position alone{name}: Gini, change", learnt_gini - usual_gini
    by_taste, _ = site.run(1 + (APPEAL - 1) * site.split.targets(site.visitors).toarray())
    yield "Hidden follows clicked three times as often: nDCG, ratio", site.ndcg_ratio(by_taste)

    honest, usual = varied[""], lift(varied[""])
    by_places = np.argsort(-np.bincount(site.top()[site.top() >= 0], minlength=site.size), kind="stable")
    rival, favourite = by_places[0], by_places[100]
    fakes, most_trusted = site.size + np.arange(FAKES), site.split.index.trust.score.argmax()
    rings = {"no follows": (0, 0), "closed": (30, 0), "following real accounts too": (30, 30)}
    campaigns = {"One user, 1,000 clicks": with_campaign(honest, most_trusted[None], favourite, rival, 1000)}
    for name, follows in rings.items():
        ring = with_fakes(honest, *follows, rng)
        campaigns[f"{FAKES} fakes, {name}"] = with_campaign(ring, fakes, favourite, rival, 10)
    for name, snapshot in campaigns.items():
        bought = lift(snapshot)[: site.size] / usual
        yield f"{name}: favourite's lift, ratio", bought[favourite]
        yield f"{name}: rival's lift, ratio", bought[rival]
    ring = with_campaign(with_fakes(plain[""], 30, 0, rng), fakes, favourite, rival, 10)
    yield "Position alone and a closed ring: nDCG, ratio", site.ndcg_ratio(ring)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", type=Path, nargs="+", metavar="TABLES")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--days", type=int, default=10)
    args = parser.parse_args()
    print("SIMULATED clicks. Each figure is the mean over the seeds, with their range.")
    for tables in args.tables:
        figures = defaultdict(list)
        with tempfile.TemporaryDirectory() as work, graphrec.connect(work) as graph:
            graph.load(tables)
            snapshot = graph.index_directory.fresh().snapshot
            for seed in range(args.seeds):
                setup = EvaluationOptions(split="random", sample=USERS, seed=seed)
                split = splits.make_split(graph.store, snapshot, setup, Options(), SILENT)
                for name, value in measure(Site(split, seed, args.days)):
                    figures[name].append(value)
        for name, values in figures.items():
            spread = f"{np.mean(values):.3f} ({min(values):.3f} to {max(values):.3f})"
            print(f"| {tables.name} | {name} | {spread} |", flush=True)


if __name__ == "__main__":
    main()
