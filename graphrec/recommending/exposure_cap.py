"""A site's `max_share`: no account is in the box, the first ten, of more than this share of users.

An account that would be is kept for the users who rank it highest, with ties drawn by lot. That gives it a
cutoff, which is worked out once with the index, by deferred acceptance on a sample of users. An answer then
needs only the cutoffs, so it is the same live and in batch.
"""

import hashlib
import math
import threading
from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from graphrec.index import Index
from graphrec.index.part_cache import CachedPart
from graphrec.matrices import sparse
from graphrec.matrices.blocks import in_blocks
from graphrec.matrices.sparse import Array
from graphrec.options import BOX, STRATEGIES, Options
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.recommending import boosting
from graphrec.strategies import draws
from graphrec.strategies.ranking import Ranking, Request

TOLERANCE = 1.2
SAMPLED_PER_ACCOUNT = 250
"""The sample holds this many of a capped account's users, which measures its share to about 6%."""
DEPTHS = (60, 500)
"""How far down a list to look for replacements: the first of these that meets the cap."""
_MAX_ROUNDS = 300
_KEPT_CUTOFFS = 64

Ranker = Callable[[Neighbourhoods, Options, int], Ranking]
"""Ranks without the cap, to a depth."""


@dataclass(frozen=True)
class Cutoffs:
    values: Array
    """An account enters a box only from a place above its value, which is infinite if it is not capped."""
    depth: int
    """0 if no account is capped."""
    greatest_share: float
    """That of the most shown account, under the cap."""

    def meet(self, max_share: float) -> bool:
        return self.greatest_share <= TOLERANCE * max_share


_held: WeakKeyDictionary[Index, dict[object, Cutoffs]] = WeakKeyDictionary()
_lock = threading.Lock()


def capped(request: Request, ranking: Ranking, cutoffs: Cutoffs) -> Ranking:
    """Moves the accounts that miss their cutoff out of the box. They stay if nothing can replace them."""
    head = ranking.accounts[:, : cutoffs.depth]
    places = _places(request.people, head)
    in_box = _box(places < sparse.padded(cutoffs.values, request.index.size, np.inf)[head])
    in_box = sparse.padded(in_box, ranking.accounts.shape[1], False)
    return ranking.take(np.argsort(~in_box, axis=1, kind="stable")).with_falling_scores(request.options)


def cutoffs_for(index: Index, options: Options, rank: Ranker) -> Cutoffs:
    """Each strategy has its own. Requests that only narrow or page a list share them."""
    own = STRATEGIES["auto" if callable(options.strategy) else options.strategy]
    shaping = {name: getattr(options, name) for name in ("strategy", "rules", "source", "strangers", *own)}
    has_ages = any(boost.joined_within_days for boost in options.rules.boosts)
    key = (*shaping.items(), has_ages and boosting.today())
    if found := _held.get(index, {}).get(key):
        return found
    with _lock:
        held = _held.setdefault(index, {})
        if len(held) >= _KEPT_CUTOFFS:
            held.clear()
        if key not in held:
            held[key] = _loaded_or_solved(index, Options(**shaping), rank, key)
        return held[key]


def _loaded_or_solved(index: Index, options: Options, rank: Ranker, key: object) -> Cutoffs:
    if callable(options.strategy):  # its code may change, so nothing is stored
        return _solved(index, options, rank)
    name = f"cutoffs-{hashlib.sha256(repr(key).encode()).hexdigest()[:32]}"
    # Not built inside `Index.part`, whose lock the threads that rank the sample may need.
    part: CachedPart = index.stored_part(name) or {
        field: np.atleast_1d(value) for field, value in vars(_solved(index, options, rank)).items()
    }
    part = index.part(name, part.copy)
    return Cutoffs(part["values"], int(part["depth"][0]), float(part["greatest_share"][0]))


def _solved(index: Index, options: Options, rank: Ranker) -> Cutoffs:
    share = options.rules.max_share or 1
    count = min(index.size, math.ceil(SAMPLED_PER_ACCOUNT / share))
    users = np.sort(np.random.default_rng(0).choice(index.size, count, replace=False))
    cutoffs = Cutoffs(np.zeros(0, np.float32), 0, 0)
    for depth in DEPTHS if count else ():
        with index.progress.step("Capping exposure"):
            accounts, places = _lists(index, users, options, rank, depth)
            values = _deferred_acceptance(accounts, places, index.size, max(1, int(share * count)))
        shown = np.argsort(~_box(places < values[accounts]), axis=1, kind="stable")[:, :BOX]
        shown = np.take_along_axis(accounts, shown, axis=1)
        greatest = np.bincount(shown[shown >= 0]).max(initial=0) / count
        cutoffs = Cutoffs(values, depth * bool(np.isfinite(values).any()), float(greatest))
        if cutoffs.meet(share):
            break
    return cutoffs


def _lists(index: Index, users: Array, options: Options, rank: Ranker, depth: int) -> tuple[Array, Array]:
    def of_block(block: Array) -> tuple[Array, Array]:
        people = Neighbourhoods(index, block)
        accounts = sparse.padded(rank(people, options, depth).accounts[:, :depth], depth, -1)
        return accounts, _places(people, accounts)

    accounts, places = zip(*(lists for _, lists in in_blocks(of_block, users)), strict=True)
    return np.vstack(accounts), np.vstack(places)


def _places(people: Neighbourhoods, accounts: Array) -> Array:
    """Each account's place in its user's list, plus a lot that decides between users. Infinite for none."""
    lots = draws.uniform(people.hashes, people.index.accounts.hashes[accounts], seed=1)
    return np.where(accounts >= 0, np.arange(accounts.shape[1], dtype=np.float32) + lots, np.inf)


def _box(is_admitted: Array) -> Array:
    return np.asarray(is_admitted & (np.cumsum(is_admitted, axis=1, dtype=np.int16) <= BOX))


def _deferred_acceptance(accounts: Array, places: Array, size: int, limit: int) -> Array:
    """Users apply for their first ten. An account keeps `limit` of them, and the rest apply further down."""
    cutoffs = np.full(size, np.inf, np.float32)
    in_box, refused = np.zeros(accounts.shape, bool), np.arange(len(accounts))
    for _ in range(_MAX_ROUNDS):
        in_box[refused] = _box(places[refused] < cutoffs[accounts[refused]])
        users, columns = np.nonzero(in_box)
        wanted, at = accounts[users, columns], places[users, columns]
        is_over = np.bincount(wanted, minlength=size)[wanted] > limit
        if not is_over.any():
            break
        users, wanted, at = users[is_over], wanted[is_over], at[is_over]
        order = np.lexsort((at, wanted))
        first_refused = order[np.unique(wanted[order], return_index=True)[1] + limit]
        cutoffs[wanted[first_refused]] = at[first_refused]
        refused = np.unique(users[at >= cutoffs[wanted]])
    return cutoffs
