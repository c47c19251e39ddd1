"""A defence against fake accounts: trust propagates along follows, much as in PageRank.

Every account starts with one unit, and at each step divides what it has among those it follows. A group
that follows outsiders, and that no outsider follows, loses its trust however its members follow each other.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix

STEPS = 50
MAX_TRUST = 50
"""Without a cap, a few accounts that follow only each other would collect everyone's trust."""
FULL_CREDIBILITY = 0.25
"""The share of its followers that an account's trust must explain. Any close-knit group reaches it."""
FULL_VOTE = 0.2
"""With this much trust, an account's follow counts as a whole vote."""
MIN_VOTE = 0.01
MIN_VOUCHED_VOTE = 0.25
MIN_FOLLOWER_VOTE = 0.2
"""For `has_trusted_followers`: their mean vote weight, as a share of the mean over all follows."""


@dataclass(frozen=True)
class Trust:
    """Each field has a value for each account. The three weights are between 0 and 1."""

    score: Array
    """The propagated trust, where 1 is average."""
    credibility: Array
    """The weight of its follows as evidence of taste. Low if it has many followers and little trust."""
    vote_weight: Array
    """The weight of its follows as votes for popularity. Unlike credibility, it takes followers to earn."""
    selectivity: Array
    """The weight of its follows as a sign of interest. Low if it follows many and few follow it."""
    votes: Array
    """The sum of its followers' vote weights."""
    followers: Array

    @cached_property
    def has_trusted_followers(self) -> Array:
        """False if its followers have hardly any vote weight, as when they were bought."""
        usual = self.votes.sum() / max(self.followers.sum(), 1)
        return np.asarray((self.votes + 1) / (self.followers + 1) >= MIN_FOLLOWER_VOTE * usual)

    def after(self, users: Array, others: Array, size: int) -> "Trust":
        """With these follows counted. New accounts, up to `size`, are credible and have the least vote."""
        vote_weight = sparse.padded(self.vote_weight, size, MIN_VOTE)
        return Trust(
            sparse.padded(self.score, size),
            sparse.padded(self.credibility, size, 1),
            vote_weight,
            sparse.padded(self.selectivity, size, 1),
            sparse.padded(self.votes, size) + np.bincount(others, vote_weight[users], size),
            sparse.padded(self.followers, size) + np.bincount(others, minlength=size),
        )


def measure_trust(follows: Matrix) -> Trust:
    sizes, followers = sparse.row_sizes(follows), sparse.column_sizes(follows)
    trust = _propagate(follows, sizes > 0)
    median_size = np.median(sizes[sizes > 0]) if follows.nnz else 1
    explained = (trust / FULL_VOTE * median_size + 1) / (followers + 1)
    credibility = np.square(np.minimum(np.maximum(explained, trust) / FULL_CREDIBILITY, 1))
    vote_weight = credibility * np.clip(trust / FULL_VOTE, MIN_VOTE, 1)
    votes = vote_weight @ follows
    selectivity = credibility * np.minimum((median_size + votes) / np.maximum(sizes, 1), 1)
    fields = trust, credibility, vote_weight, selectivity, votes, followers
    return Trust(*(each.astype(np.float32) for each in fields))


def vouched(follows: Matrix, trust: Trust) -> Array:
    """The trusted accounts of the largest strongly connected component. A closed ring is outside it."""
    from scipy.sparse.csgraph import connected_components  # slow to import

    _, components = connected_components(follows, connection="strong")
    in_core = components == np.bincount(components).argmax()
    return np.asarray(in_core & (trust.vote_weight >= MIN_VOUCHED_VOTE))


def _propagate(follows: Matrix, active: Array) -> Array:
    """Trust circulates among accounts that follow someone. The others, as at a crawl's edge, only receive."""
    step = sparse.transitions(sparse.keep_columns(follows, active)).T
    trust = before = active.astype(np.float32)
    for _ in range(STEPS):
        before, trust = trust, np.minimum(step @ trust, MAX_TRUST)
        trust[active] += max(1 - trust.sum() / max(active.sum(), 1), 0)  # lost trust is spread evenly
    trust = (trust + before) / 2  # on a bipartite graph it oscillates
    return np.asarray(np.where(active, trust, sparse.transitions(follows).T @ trust), np.float32)
