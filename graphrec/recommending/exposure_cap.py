"""A site's `max_share`: no account is in the box, the first ten, of more than this share of users.

Each pair of a user and an account has a price: a lot, scaled by the account's place in the user's list. An
account that would exceed the cap gets a cutoff, and enters only the boxes where its price is below that. The
cutoffs are worked out once with the index, by deferred acceptance on a sample of users. An answer needs only
those, so it is the same live and in batch.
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
from graphrec.strategies import draws
from graphrec.strategies.ranking import Ground, Ranking, Request

TOLERANCE = 1.2
SAMPLED_PER_ACCOUNT = 250
"""The sample holds this many of a capped account's users, which measures its share to about 6%."""
SAMPLING_MARGIN = 0.93  # of many capped accounts, one would otherwise pass the tolerance by chance
FILLER_PRICE = 10
"""Multiplies the price where an account is on a list only for being popular."""
DEPTHS = (60, 500)
"""How far down a list to look for replacements: the first of these that meets the cap."""
PLACE_OFFSET = 10
"""A price changes by a tenth at most from place to place, so shares hardly move when lists shift."""
_MAX_ROUNDS = 300
_KEPT_CUTOFFS = 64

Ranker = Callable[[Neighbourhoods, Options, int], Ranking]
"""Ranks without the cap, to a depth."""


@dataclass(frozen=True)
class Cutoffs:
    values: Array
    """Infinite for an account that is not capped."""
    depth: int
    """0 if no account is capped."""
    greatest_share: float
    """That of the most shown account, under the cap."""

    def meet(self, max_share: float) -> bool:
        return self.greatest_share <= TOLERANCE * max_share


_held: WeakKeyDictionary[Index, dict[Options, Cutoffs]] = WeakKeyDictionary()
_lock = threading.Lock()


def capped(request: Request, ranking: Ranking, cutoffs: Cutoffs) -> Ranking:
    """Moves the accounts that miss their cutoff out of the box."""
    head = ranking.first(cutoffs.depth)
    values = sparse.padded(cutoffs.values, request.index.size, np.inf)[head.accounts]
    in_box = sparse.padded(_filled_box(_prices(request.people, head), values), ranking.accounts.shape[1])
    return ranking.take(np.argsort(~in_box, axis=1, kind="stable")).with_falling_scores(request.options)


def cutoffs_for(index: Index, options: Options, rank: Ranker) -> Cutoffs:
    """Each strategy has its own. Requests that only narrow or page a list share them."""
    kind = "auto" if callable(options.strategy) else options.strategy
    names = ("strategy", "rules", "strangers", *STRATEGIES[kind], *["source"] * (kind != "auto"))
    plain = Options(**{name: getattr(options, name) for name in names})
    if found := _held.get(index, {}).get(plain):
        return found
    with _lock:
        held = _held.setdefault(index, {})
        if plain not in held:
            if len(held) >= _KEPT_CUTOFFS:
                del held[next(iter(held))]
            held[plain] = _loaded_or_solved(index, plain, rank)
        return held[plain]


def _loaded_or_solved(index: Index, options: Options, rank: Ranker) -> Cutoffs:
    if callable(options.strategy):  # its code may change, so nothing is stored
        return _solved(index, options, rank)
    name = f"cutoffs-{hashlib.sha256(repr(options).encode()).hexdigest()[:32]}"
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
    limit = max(1, int(share * count * (SAMPLING_MARGIN if count < index.size else 1)))
    cutoffs = Cutoffs(np.zeros(0, np.float32), 0, 0)
    for depth in DEPTHS if count else ():
        with index.progress.step("Capping exposure"):
            accounts, prices, is_filler = _lists(index, users, options, rank, depth)
            values = np.full(index.size, np.inf, np.float32)
            # Many users share their filler, and reloads bring it up, so it is capped at any depth.
            _lower(values, accounts[is_filler], prices[is_filler], limit)
            _deferred_acceptance(values, accounts, prices, limit)
        shown = accounts[_filled_box(prices, values[accounts])]
        greatest = np.bincount(shown).max(initial=0) / count
        cutoffs = Cutoffs(values, depth * bool(np.isfinite(values).any()), float(greatest))
        if cutoffs.meet(share):
            break
    return cutoffs


def _lists(index: Index, users: Array, options: Options, rank: Ranker, depth: int) -> list[Array]:
    """The accounts, their prices, and which are there only for being popular."""

    def of_block(block: Array) -> list[Array]:
        people = Neighbourhoods(index, block)
        head = rank(people, options, depth).first(depth)
        is_filler = (head.grounds == Ground.POPULAR) & (head.accounts >= 0)
        columns = (head.accounts, -1), (_prices(people, head), np.inf), (is_filler, False)
        return [sparse.padded(values, depth, past_the_end) for values, past_the_end in columns]

    blocks = (lists for _, lists in in_blocks(of_block, users))
    return [np.vstack(each) for each in zip(*blocks, strict=True)]


def _prices(people: Neighbourhoods, ranking: Ranking) -> Array:
    """Infinite past the end of a list."""
    accounts = ranking.accounts
    lots = draws.uniform(people.hashes, people.index.accounts.hashes[accounts], draws.CAP)
    places = np.arange(PLACE_OFFSET, PLACE_OFFSET + accounts.shape[1], dtype=np.float32)
    # Where the reason is personal the place counts for more, which keeps the best suggestions.
    lots = np.where(ranking.grounds == Ground.POPULAR, FILLER_PRICE * lots, np.sqrt(lots))
    return np.where(accounts >= 0, places * lots, np.inf)


def _box(is_admitted: Array) -> Array:
    return np.asarray(is_admitted & (np.cumsum(is_admitted, axis=1, dtype=np.int16) <= BOX))


def _filled_box(prices: Array, cutoffs: Array) -> Array:
    """Where too few are admitted, those that miss their cutoffs least fill the box."""
    in_box = _box(prices < cutoffs)
    short = np.flatnonzero(in_box.sum(axis=1) < BOX)
    is_listed = np.isfinite(prices[short])
    excess = np.divide(prices[short], cutoffs[short], out=np.full(is_listed.shape, np.inf), where=is_listed)
    in_box[short[:, None], np.argsort(excess, axis=1, kind="stable")[:, :BOX]] = True
    in_box[short] &= is_listed
    return in_box


def _deferred_acceptance(cutoffs: Array, accounts: Array, prices: Array, limit: int) -> None:
    """Users apply for their first ten. An account keeps `limit` of them, and the rest apply further down."""
    in_box, refused = np.zeros(accounts.shape, bool), np.arange(len(accounts))
    for _ in range(_MAX_ROUNDS):
        in_box[refused] = _box(prices[refused] < cutoffs[accounts[refused]])
        users, columns = np.nonzero(in_box)
        wanted, asked = accounts[users, columns], prices[users, columns]
        _lower(cutoffs, wanted, asked, limit)
        if not len(refused := np.unique(users[asked >= cutoffs[wanted]])):
            return


def _lower(cutoffs: Array, accounts: Array, prices: Array, limit: int) -> None:
    """Sets the cutoff of each account that is named over `limit` times, to admit that many prices."""
    is_over = np.bincount(accounts, minlength=len(cutoffs))[accounts] > limit
    accounts, prices = accounts[is_over], prices[is_over]
    order = np.lexsort((prices, accounts))
    first_refused = order[np.unique(accounts[order], return_index=True)[1] + limit]
    cutoffs[accounts[first_refused]] = prices[first_refused]
