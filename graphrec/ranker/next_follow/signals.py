"""The next-follow model's features: what the user, the candidate and those between have just done."""

from itertools import product

import numpy as np

from graphrec.index.event_log import Side, hyperbolic_decay
from graphrec.matrices import products, sparse
from graphrec.matrices.sparse import Array
from graphrec.ranker.next_follow.walks import DECAYS, RATE_HALF_LIVES, OwnTies, Walks
from graphrec.ranker.signals.dated import POPULAR_FOLLOWERS
from graphrec.ranker.signals.features import FOLLOWS_THE_USER, FeatureTable
from graphrec.strategies.ranking import Ground, Request

_GROUNDS = {
    "friends follow": Ground.NEARBY,
    "friends are followed by": Ground.SAME_FRIENDS,
    "followers follow": Ground.SAME_FOLLOWERS,
    "followers are followed by": Ground.NEARBY,
    "peers follow": Ground.TASTE,
    "latest peers follow": Ground.TASTE,
}
_MINUTE = 60e6  # in ticks
_MAX_LOG_MINUTES = 15  # about six years, and so also the gap to an event that never happened
_AGE_SMOOTHING = 1e-5


class NextFollowFeatures(FeatureTable):
    """Ages are shares of all events, which suit any pace. Gaps are in minutes, which show one sitting."""

    def __init__(self, request: Request, is_training: bool = False) -> None:
        self.walks = walks = Walks(request)
        super().__init__(walks.candidates(is_training))
        self._now = np.max([view.now for view in walks.views.values()], axis=0)
        self._last_follow = walks.own["friends"].of_last(walks.own["friends"].times, 0)
        self.add(FOLLOWS_THE_USER, self.look_up(walks.people.followers))
        self._add_habits()
        for side, own in walks.own.items():
            self._add_user(side, own)
            if side != "friends":
                self._add_tie(side, own)
        for kind in walks.views:
            self._add_candidate(kind, "out")
            self._add_candidate(kind, "in")
        self._add_paths()

    def _add_user(self, side: str, own: OwnTies) -> None:
        rows, decayed = sparse.entry_rows(own.pairs), hyperbolic_decay(own.ages, RATE_HALF_LIVES[-1])
        columns = {
            "count": np.log1p(sparse.row_sizes(own.pairs)),
            "rate": np.log1p(np.bincount(rows, decayed, len(self._now))),
            "age of last": _log_age(own.of_last(own.ages, 1)),
            "gap since last": _gap(self._now, own.of_last(own.times, 0)),
        }
        self.add_per_user({f"{side}, {name}": values for name, values in columns.items()})

    def _add_habits(self) -> None:
        """What the user's follows have in common, the latest above all."""
        walks, friends = self.walks, self.walks.own["friends"]
        rows, weights = sparse.entry_rows(friends.pairs), 1 / (1 + friends.places)
        habits = {"popularity": np.log1p(walks.follows.activity("in", friends.pairs).count)}
        for side, own in walks.own.items():
            if side != "friends":
                ages = products.values_at(sparse.with_values(own.pairs, own.ages + 1), friends.pairs) - 1
                habits |= {
                    f"are among {side}": ages >= 0,
                    f"were first among {side}": ages > friends.ages + 1e-6,
                }
        total = np.bincount(rows, weights, len(self._now)) + 0.1
        for name, values in habits.items():
            self.add_per_user({f"friends {name}": np.bincount(rows, values * weights, len(total)) / total})

    def _add_tie(self, side: str, own: OwnTies) -> None:
        """The candidate's follow of the user, or their last interaction. Zero without one."""
        rows = sparse.entry_rows(own.pairs)
        columns = {
            "count": np.log1p(own.pairs.data),
            "freshness": -_log_age(own.ages),
            "latest": 1 / (1 + own.places),
            "just now": _MAX_LOG_MINUTES - _gap(self._now[rows], own.times),
            "near the user's last follow": _MAX_LOG_MINUTES - _gap(self._last_follow[rows], own.times),
            "after the user's last follow": own.times > self._last_follow[rows],
        }
        for name, values in columns.items():
            self.add(f"{side}, {name}", self.look_up(sparse.with_values(own.pairs, values)))

    def _add_candidate(self, kind: str, side: Side) -> None:
        view, label = self.walks.views[kind], f"candidate's {kind} {side}"
        found, until = view.activity(side, self.candidates), view.until[self.users]
        at = view.log.column("at", found.last, 0)
        self.add(f"{label}, count", np.log1p(found.count))
        self.add(f"{label}, age of last", _log_age((until - found.last) / (until + 1)))
        self.add(f"{label}, age of first", _log_age((until - found.first) / (until + 1)))
        self.add(f"{label}, gap since last", _gap(self._now[self.users], at))
        self.add(f"{label}, gap to the user's last follow", _gap(self._last_follow[self.users], at))
        for half_life, rates in zip(RATE_HALF_LIVES, found.rates, strict=True):
            self.add_score(f"{label}, rate {half_life:g}", rates)
        if kind == "follows":
            self.add_evidence(Ground.ACTIVE, (found.last >= 0) & self.walks.index.timeline.is_recent(at))
        if (kind, side) == ("follows", "in"):
            self.add_evidence(Ground.POPULAR, found.count >= POPULAR_FOLLOWERS)
            before_last = view.log.column("at", found.second_last, np.iinfo(np.int64).min)
            self.add_evidence(Ground.TRENDING, self.walks.index.timeline.is_recent(before_last))

    def _add_paths(self) -> None:
        for walk, step in self.walks.steps.items():
            weightings = list(step.weightings.values())
            sums = products.sums_at(step.left, step.reached, self.candidates, weightings, step.decays)
            for (weighting, decay), values in zip(product(step.weightings, DECAYS), sums, strict=True):
                self.add_score(f"{walk}, {weighting}, {decay}", values)
            self.add_evidence(_GROUNDS[walk], sums[0])


def _log_age(ages: Array) -> Array:
    return np.asarray(np.log(ages + _AGE_SMOOTHING, dtype=np.float32))


def _gap(one: Array, other: Array) -> Array:
    """The logarithm of the minutes between two `ticks`."""
    minutes = np.abs(one.astype(np.float64) - other) / _MINUTE
    return np.asarray(np.minimum(np.log1p(minutes, dtype=np.float32), _MAX_LOG_MINUTES))
