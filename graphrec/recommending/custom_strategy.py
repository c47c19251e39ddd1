"""A caller's own scoring function, `(network, user) -> {id: score or (score, reason)}`, as a strategy."""

import inspect
import threading
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from graphrec.errors import OptionError
from graphrec.index import Index
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array
from graphrec.ranker import auto
from graphrec.recommending.network_view import Network, UserView
from graphrec.strategies.ranking import Ground, Ranking, Request

ScoringFunction = Callable[[Network, UserView], Any]

_networks: WeakKeyDictionary[Index, Network] = WeakKeyDictionary()
_lock = threading.RLock()  # blocks run on threads, and the caller's code may not be thread-safe


def ranked(request: Request, function: Callable[..., Any]) -> Ranking:
    """A function that takes a `request` makes its own ranking, and cannot be trusted to obey the rules."""
    if _takes_request(function):
        return request.without_hidden(function(request.indexed))
    return as_strategy(function)(request)


def _takes_request(function: Callable[..., Any]) -> bool:
    return next(iter(inspect.signature(function).parameters), None) == "request"


def as_strategy(
    function: Callable[..., Any], nodes: Mapping[str, Hashable] | None = None
) -> Callable[[Request], Ranking]:
    """A function that takes a `request` is returned as it is. For `nodes` see `Network`."""
    if _takes_request(function):
        return function
    signature = inspect.signature(function)
    try:
        signature.bind(None, None)
    except TypeError:
        raise OptionError(f"A scoring function takes (network, user), not {signature}.") from None

    def strategy(request: Request) -> Ranking:
        with _lock:
            if (index := request.index.indexed) not in _networks:
                _networks[index] = Network(index, nodes)
            _networks[index]._present = request.index.accounts
            return _rank(request.indexed, function, _networks[index], cache(partial(_by_auto, request)))

    strategy.__name__ = getattr(function, "__name__", type(function).__name__)
    return strategy


def _by_auto(request: Request) -> Ranking:
    """Without the accounts that are newer than the index, which `Network` lacks."""
    ranking = auto.auto(request.using(strategy="auto").deeper(auto.REORDER_DEPTH))
    return replace(ranking, accounts=request.index.only_indexed(ranking.accounts))


def _rank(
    request: Request, function: ScoringFunction, network: Network, by_auto: Callable[[], Ranking]
) -> Ranking:
    """Sorts in NumPy, because the kernels skip scores of zero and below."""
    shape = (len(request.people), max(1, min(request.depth, request.index.size)))
    reasons: dict[tuple[int, int], str] = {}
    grounds = np.full(shape, Ground.CUSTOM, np.uint8)
    ranking = Ranking(np.full(shape, -1, np.int32), np.zeros(shape), grounds, reasons=reasons)
    barred, hidden = request.exclusions.barred, request.exclusions.hidden
    for at in range(shape[0]):
        user = UserView(network, request.people, at, by_auto)
        accounts, scores, stated = _scored(function(network, user), network)
        eligible = ~np.isin(accounts, sparse.row(barred, at)) & ~hidden[at % len(hidden), accounts]
        accounts, scores = accounts[eligible], scores[eligible]
        best = np.lexsort((accounts, -scores))[: shape[1]]
        ranking.accounts[at, : len(best)], ranking.scores[at, : len(best)] = accounts[best], scores[best]
        reasons |= {(at, each): stated[each] for each in accounts[best].tolist() if each in stated}
        if "candidates" in vars(user):  # those keep the reason from `auto`, unless the function gave one
            known = dict(zip(by_auto().accounts[at].tolist(), by_auto().grounds[at].tolist(), strict=True))
            for place, account in enumerate(accounts[best].tolist()):
                if account in known and account not in stated:
                    grounds[at, place] = known[account]
    if request.options.diversity and (ranking.scores < 0).any():
        raise OptionError(
            "Diversity multiplies scores, so none may be negative. Shift them, or leave it out."
        )
    return ranking


def _scored(result: Any, network: Network) -> tuple[Array, Array, dict[int, str]]:
    """The accounts that have a score, and the reasons of those that have one. NaN and None stand for none."""
    try:
        given = dict(result.items())
        pairs = [value if isinstance(value, tuple) else (value, None) for value in given.values()]
        scores = np.array([score for score, _ in pairs], np.float64).reshape(len(given))
        texts = [reason if reason is None else str.strip(reason) for _, reason in pairs]
    except (AttributeError, TypeError, ValueError):
        raise OptionError(
            "A scoring function must return a dict of one number for each id, or a number and a reason, "
            f"not {repr(result)[:60]}."
        ) from None
    if np.isinf(scores).any():
        raise OptionError("The scoring function gave an infinite score. Give a number, or leave the id out.")
    accounts = network._find(given)
    known = (accounts >= 0) & ~np.isnan(scores)
    stated = {account: text for account, text in zip(accounts.tolist(), texts, strict=True) if text}
    return accounts[known], scores[known], stated
