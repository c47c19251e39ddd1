"""Who gets suggested: how evenly, how widely, how often a small account, and how often within a group.

Each figure depends on how many users are sampled and on how long their lists are. So the existing follows
are measured as if they were a strategy, whose list for each tested user is k of that user's own follows.
"""

import numpy as np

from graphrec.evaluation import bootstrap
from graphrec.evaluation.groups import Groups
from graphrec.evaluation.metrics import ratio
from graphrec.evaluation.splits import Split
from graphrec.index import holdout
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.strategies import eligibility


class Exposure:
    def __init__(self, split: Split, follows: Matrix) -> None:
        """`follows` are all of the store's, the hidden ones too."""
        self._users, self._seed = split.accounts_tested, split.setup.seed
        self.eligible = ~eligibility.hidden(split.index.accounts, split.options)
        followers = sparse.column_sizes(follows)
        self.small_followers = int(np.median(followers[self.eligible & (followers > 0)]))
        """A small account has at most this many followers: the median of those that have any."""
        self._is_small = followers <= self.small_followers
        self.groups = Groups(split.index.accounts, split.setup.by) if split.setup.by else None
        self.followed = self._sampled(sparse.keep_columns(follows, self.eligible), split.options.k)
        """The existing follows as lists: a row of k places for each tested user, with -1 past the end."""

    def estimates(self, lists: Array) -> dict[str, Array]:
        """As in `bootstrap`. `lists` has a row of accounts for each tested user."""
        filled = lists >= 0
        flags = {"all": filled, "small": filled & self._is_small[lists]}
        if self.groups:
            flags["grouped"] = filled & self.groups.has_value[self._users, None]
            flags["within"] = self.groups.within(self._users, lists)
        means = bootstrap.resampled_means(
            {name: each.sum(axis=1) for name, each in flags.items()}, self._seed
        )
        found = bootstrap.resampled_spread(lists, int(self.eligible.sum()), self._seed)
        found["small_share"] = ratio(means["small"], means["all"])
        if self.groups:
            found["within_share"] = ratio(means["within"], means["grouped"])
        return found

    def _sampled(self, follows: Matrix, k: int) -> Array:
        # A user who is tested twice keeps one sample, as a strategy keeps much the same list.
        users, rng = np.unique(self._users), np.random.default_rng([self._seed, 1])
        drawn = holdout.sample_follows(follows, users, np.full(len(users), k), rng)[self._users]
        rows, places = sparse.spans(np.zeros(len(self._users), int), sparse.row_sizes(drawn))
        lists = np.full((len(self._users), k), -1, np.int32)
        lists[rows, places] = drawn.indices
        return lists
