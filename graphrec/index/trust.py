"""How trust flows along follows, and which accounts have followers that it does not account for.

Everyone starts with one unit, and again and again shares it out among those they follow. A group that
follows others and that no outsider follows runs dry, however its members follow each other.
"""

import numpy as np

from graphrec.index.part_cache import CachedPart
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix

STEPS = 50
MOST_TRUST = 50
"""No account holds more, or a few who follow only each other would end up with everyone's."""
FULL_CREDIT = 0.25
"""An account has it if trust accounts for this share of its followers, as in any close-knit group."""
FULL_VOICE = 0.2
"""With this much trust, a follow counts in full towards fame."""
LEAST_VOICE = 0.01
LEAST_BACKING = 0.2
"""Of the usual voice of a follower."""


def measure(follows: Matrix) -> CachedPart:
    """For each account, `trust`, where 1 is average, and three weights up to 1 for its follows.

    `credit` is as evidence of taste. An account without followers claims nothing, and has full credit.
    `voice` is as votes for the accounts followed, and has to be earned.
    `attention` is as a sign of interest, which means little from a nobody who follows everybody.
    `backed` is 0 where an account's followers have hardly any voice, as when they were bought.
    """
    sizes, followers = sparse.row_sizes(follows), sparse.column_sizes(follows)
    trust = _flow(follows, sizes > 0)
    usual = np.median(sizes[sizes > 0]) if follows.nnz else 1
    accounted_for = (trust / FULL_VOICE * usual + 1) / (followers + 1)
    credit = np.square(np.minimum(np.maximum(accounted_for, trust) / FULL_CREDIT, 1))
    voice = credit * np.clip(trust / FULL_VOICE, LEAST_VOICE, 1)
    votes = voice @ follows
    attention = credit * np.minimum((usual + votes) / np.maximum(sizes, 1), 1)
    backed = (votes + 1) / (followers + 1) >= LEAST_BACKING * votes.sum() / max(follows.nnz, 1)
    weights = {"trust": trust, "credit": credit, "voice": voice, "attention": attention, "backed": backed}
    return {name: values.astype(np.float32) for name, values in weights.items()}


def _flow(follows: Matrix, active: Array) -> Array:
    """Trust circulates among accounts that follow someone. The others, as at a crawl's edge, only receive."""
    among = _shared_out(sparse.keep_columns(follows, active)).T
    trust = before = active.astype(np.float32)
    for _ in range(STEPS):
        before, trust = trust, np.minimum(among @ trust, MOST_TRUST)
        trust[active] += max(1 - trust.sum() / max(active.sum(), 1), 0)  # what was lost starts again anywhere
    trust = (trust + before) / 2  # it may swing between two sides
    return np.asarray(np.where(active, trust, _shared_out(follows).T @ trust), np.float32)


def _shared_out(follows: Matrix) -> Matrix:
    return sparse.scale_rows(follows, 1 / np.maximum(sparse.row_sizes(follows), 1))
