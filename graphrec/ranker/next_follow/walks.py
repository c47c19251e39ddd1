"""Short walks along the newest events around each user, and the candidates that they reach."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from graphrec.index.dates import DatedMatrix, ticks
from graphrec.index.event_log import Activity, EventLog, LogKind, Side, hyperbolic_decay
from graphrec.index.interactions import Interactions
from graphrec.matrices import products, sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.strategies.ranking import Request

STEP_HALF_LIFE = 0.003  # as a share of all events so far
RATE_HALF_LIVES = np.array([0.0005, 0.02], np.float32)
ORIGINS = 60
"""A walk starts from this many of the user's friends or followers, the newest."""
STEP_EVENTS = 60
"""A step takes this many of an account's events, the newest."""
PEERS = 40
LAST_EVENTS = 300
"""The accounts that are active now are found in this many of the network's events, the newest."""
Decay = Literal["any", "new"]
DECAYS: tuple[Decay, ...] = ("any", "new")
# The walk, its weighting, the decay of its last step, and how many candidates it gives.
_SOURCES: tuple[tuple[str, str, Decay, int], ...] = (
    ("friends follow", "all", "any", 30),
    ("friends follow", "latest", "new", 30),
    ("friends are followed by", "latest", "new", 20),
    ("followers follow", "latest", "new", 15),
    ("peers follow", "similar", "any", 30),
    ("peers follow", "similar", "new", 30),
    ("latest peers follow", "similar", "new", 20),
)


@dataclass(frozen=True)
class LogView:
    """A log as each user of a block sees it: up to their own moment."""

    log: EventLog
    until: Array
    width: int

    @property
    def now(self) -> Array:
        """The time of the last event. The clock is not used, so a history can be replayed at any speed."""
        return self.log.column("at", self.until - 1, 0)

    def ages(self, rows: Array, times: Array) -> Array:
        """The share of the events that came after each time."""
        until = self.until[rows]
        return np.asarray(np.maximum(until - self.log.before(times + 1), 0) / np.maximum(until, 1))

    def activity(self, side: Side, pairs: Matrix) -> Activity:
        return self.log.activity(side, pairs.indices, self.until[sparse.entry_rows(pairs)], RATE_HALF_LIVES)

    def last_events(self, end: Literal["users", "others"]) -> Matrix:
        """The accounts at one end of the network's newest events. Newer events weigh more."""
        back = np.arange(1, LAST_EVENTS + 1)
        accounts = self.log.column(end, self.until[:, None] - back, -1)
        return sparse.from_rows(accounts, np.broadcast_to(1 / (back + 10), accounts.shape), self.width)


@dataclass(frozen=True)
class OwnTies:
    """The accounts that each user has one kind of tie with. Each array has a value for each entry."""

    pairs: Matrix
    times: Array
    ages: Array
    places: Array
    """From 0 for the user's newest."""

    @classmethod
    def of(cls, ties: DatedMatrix, view: LogView) -> "OwnTies":
        times = ticks(ties.since)
        return cls(ties.matrix, times, view.ages(sparse.entry_rows(ties.matrix), times), ties.places())

    @property
    def latest(self) -> Matrix:
        """The newest `ORIGINS`, weighted so that the very newest dominate."""
        weighted = sparse.with_values(self.pairs, 1 / np.square(1.0 + self.places))
        return sparse.keep_entries(weighted, self.places < ORIGINS)

    def of_last(self, values: Array, missing: int) -> Array:
        """For each user, the value of their newest tie."""
        last, is_last = np.full(self.pairs.shape[0], missing, values.dtype), self.places == 0
        last[sparse.entry_rows(self.pairs)[is_last]] = values[is_last]
        return last


class Step:
    """From each user's `origins` along the newest events of those accounts."""

    def __init__(self, origins: Matrix, reached: Matrix) -> None:
        """`reached` has a row for each entry of `origins`, with ages as values."""
        self.left = sparse.of_parts(origins.indptr, np.arange(origins.nnz), origins.data, origins.nnz)
        self.reached, self.sizes = reached, sparse.row_sizes(reached).astype(np.float32)
        self.decays = np.ones((reached.nnz, len(DECAYS)), np.float32)
        self.decays[:, DECAYS.index("new")] = hyperbolic_decay(reached.data, STEP_HALF_LIFE)
        self.weightings: dict[str, Array] = {}
        """Weights for the origins, by name."""

    def factors(self, weighting: str, decay: Decay) -> tuple[Matrix, Matrix]:
        """Their product has the weight of the paths from each user to each account."""
        left = sparse.with_values(self.left, self.weightings[weighting])
        return left, sparse.with_values(self.reached, self.decays[:, DECAYS.index(decay)])


class Walks:
    """A user's peers followed the same accounts, and their latest peers have just done so."""

    def __init__(self, request: Request) -> None:
        self.people, self.index, self.exclusions = request.people, request.index, request.exclusions
        people, self.views = self.people, {"follows": self._view("follows")}
        self.own = {side: OwnTies.of(people.circle(side), self.follows) for side in ("friends", "followers")}
        if len(self.index.indexed.snapshot.interactions):
            self.views["interactions"] = view = self._view("interactions")
            for side in ("sent", "received"):
                self.own[side] = OwnTies.of(self._last_with_each(people.usable_interactions(side)), view)

        self.steps: dict[str, Step] = {}
        for name in ("friends", "followers"):
            self._add_ties(f"{name} follow", self.own[name].latest, "out", with_all=name == "friends")
            self._add_ties(f"{name} are followed by", self.own[name].latest, "in", with_all=name == "friends")
        back, never = self.steps["friends are followed by"], products.added(people.selves, people.blocked)
        for name, factors, count in (
            ("peers follow", back.factors("all", "any"), PEERS),
            ("latest peers follow", back.factors("latest", "new"), PEERS // 2),
        ):
            peers = products.largest(*factors, count, never)
            self.steps[name] = step = self._step(peers, "out")
            step.weightings["similar"] = np.square(peers.data) / (step.sizes + 1)

    @property
    def follows(self) -> LogView:
        return self.views["follows"]

    def candidates(self, is_training: bool) -> Matrix:
        """About a hundred for each user, and none for one who has no ties."""
        people, identity = self.people, sparse.identity(len(self.people))
        has_ties = sum(sparse.row_sizes(own.pairs) for own in self.own.values()) > 0
        tied = sparse.keep_rows(identity, np.asarray(has_ties))
        found = [(*self.steps[walk].factors(weighting, decay), n) for walk, weighting, decay, n in _SOURCES]
        active = [self.follows.last_events(end) for end in ("users", "others")]
        # Or any two new accounts could reach everyone. In training, today's followers would be a leak.
        if not is_training:
            active = [sparse.keep_columns(each, self.index.has_vouched_follower) for each in active]
        found += [(tied, each, 35) for each in active]
        found += [(identity, self.own[side].latest, 30) for side in ("sent", "received") if side in self.own]
        barred = products.added(self.exclusions.barred, people.followers)
        sources = [(*source, barred) for source in found]
        # Even under --strangers followers are dropped only later, so that the others' signals stay the same.
        sources.append((identity, self.own["followers"].latest, 30, people.ties["friends"]))
        return products.union_of_largest(sources, self.exclusions.hidden)

    def _view(self, kind: LogKind) -> LogView:
        log = self.index.log(kind)
        return LogView(log, log.before(self.people.moments), self.index.size)

    def _last_with_each(self, found: Interactions) -> DatedMatrix:
        is_last = (np.diff(found.users, append=-1) | np.diff(found.others, append=-1)) != 0
        return DatedMatrix(found.summed((len(self.people), self.index.size)), found.at[is_last])

    def _add_ties(self, name: str, latest: Matrix, side: Side, with_all: bool) -> None:
        self.steps[name] = step = self._step(latest, side)
        discount = 1 / np.sqrt(step.sizes + 1)
        step.weightings = {"latest": latest.data * discount} | ({"all": discount} if with_all else {})

    def _step(self, origins: Matrix, side: Side) -> Step:
        """Takes no follow of an account that hides them, which it may have begun to do since indexing."""
        view, hides = self.follows, self.index.accounts.hides_follows
        accounts = np.where(hides[origins.indices], -1, origins.indices) if side == "out" else origins.indices
        until = view.until[sparse.entry_rows(origins)]
        reached = view.log.newest(side, accounts, until, STEP_EVENTS, view.width)
        return Step(origins, sparse.keep_columns(reached, ~hides) if side == "in" else reached)
