"""A caller's own scoring function, `(network, user) -> {id: score or (score, reason)}`, as a strategy."""

import inspect
import threading
from collections.abc import Callable, Hashable, Mapping
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from graphrec.errors import OptionError
from graphrec.index import Index
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array
from graphrec.strategies.network_view import Network, UserView
from graphrec.strategies.ranking import Ground, Ranking, Request

ScoringFunction = Callable[[Network, UserView], Any]

_networks: WeakKeyDictionary[Index, Network] = WeakKeyDictionary()
_lock = threading.RLock()  # blocks run on threads, and the caller's code may not be thread-safe


def as_strategy(
    function: Callable[..., Any], nodes: Mapping[str, Hashable] | None = None
) -> Callable[[Request], Ranking]:
    """A function that takes a `request` is returned as it is. For `nodes` see `Network`."""
    signature = inspect.signature(function)
    if next(iter(signature.parameters), None) == "request":
        return function
    try:
        signature.bind(None, None)
    except TypeError:
        raise OptionError(f"A scoring function takes (network, user), not {signature}.") from None

    def strategy(request: Request) -> Ranking:
        with _lock:
            if request.index not in _networks:
                _networks[request.index] = Network(request.index, nodes)
            return _rank(request, function, _networks[request.index])

    strategy.__name__ = getattr(function, "__name__", type(function).__name__)
    return strategy


def _rank(request: Request, function: ScoringFunction, network: Network) -> Ranking:
    """Sorts in NumPy, because the kernels skip scores of zero and below."""
    shape = (len(request.people), max(1, min(request.depth, request.index.size)))
    reasons: dict[tuple[int, int], str] = {}
    grounds = np.full(shape, Ground.CUSTOM, np.uint8)
    ranking = Ranking(np.full(shape, -1, np.int32), np.zeros(shape), grounds, reasons=reasons)
    barred, hidden = request.exclusions.barred, request.exclusions.hidden
    for at in range(shape[0]):
        result = function(network, UserView(network, request.people, at))
        accounts, scores, stated = _scored(result, network)
        eligible = ~np.isin(accounts, sparse.row(barred, at)) & ~hidden[at % len(hidden), accounts]
        accounts, scores = accounts[eligible], scores[eligible]
        best = np.lexsort((accounts, -scores))[: shape[1]]
        ranking.accounts[at, : len(best)], ranking.scores[at, : len(best)] = accounts[best], scores[best]
        reasons |= {(at, each): stated[each] for each in accounts[best].tolist() if each in stated}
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
