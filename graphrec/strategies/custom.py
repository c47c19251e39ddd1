"""A caller's own scoring function, `(network, user) -> {id: score}`, as a strategy."""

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
from graphrec.strategies.ranking import Ground, Ranking, Request
from graphrec.strategies.view import Network, User

ScoringFunction = Callable[[Network, User], Any]

_networks: WeakKeyDictionary[Index, Network] = WeakKeyDictionary()
_one_at_a_time = threading.RLock()  # blocks run on threads, which the caller's code need not expect


def as_strategy(
    function: Callable[..., Any], nodes: Mapping[str, Hashable] | None = None
) -> Callable[[Request], Ranking]:
    """A function of a `request` is a strategy already. `nodes` are objects to stand for the ids."""
    signature = inspect.signature(function)
    if next(iter(signature.parameters), None) == "request":
        return function
    try:
        signature.bind(None, None)
    except TypeError:
        raise OptionError(f"A scoring function takes (network, user), not {signature}.") from None

    def strategy(request: Request) -> Ranking:
        with _one_at_a_time:
            if request.index not in _networks:
                _networks[request.index] = Network(request.index, nodes)
            return _rank(request, function, _networks[request.index])

    strategy.__name__ = getattr(function, "__name__", type(function).__name__)
    return strategy


def _rank(request: Request, function: ScoringFunction, network: Network) -> Ranking:
    """Not by the kernels, which pass over scores of zero and below."""
    shape = (len(request.people), max(1, min(request.depth, request.index.size)))
    ranking = Ranking(np.full(shape, -1, np.int32), np.zeros(shape), np.full(shape, Ground.CUSTOM, np.uint8))
    barred, hidden = request.gate.barred, request.gate.hidden
    for at in range(shape[0]):
        accounts, scores = _scored(function(network, User(network, request.people, at)), network)
        eligible = ~np.isin(accounts, sparse.row(barred, at)) & ~hidden[at % len(hidden), accounts]
        accounts, scores = accounts[eligible], scores[eligible]
        best = np.lexsort((accounts, -scores))[: shape[1]]
        ranking.accounts[at, : len(best)], ranking.scores[at, : len(best)] = accounts[best], scores[best]
    if request.options.diversity and (ranking.scores < 0).any():
        raise OptionError(
            "Diversity multiplies scores, so none may be negative. Shift them, or leave it out."
        )
    return ranking


def _scored(result: Any, network: Network) -> tuple[Array, Array]:
    """The accounts that have a score. NaN and None stand for none."""
    try:
        given = dict(result.items())
        scores = np.array(list(given.values()), np.float64).reshape(len(given))
    except (AttributeError, TypeError, ValueError):
        raise OptionError(
            f"A scoring function must return a dict of one number for each id, not {repr(result)[:60]}."
        ) from None
    if np.isinf(scores).any():
        raise OptionError("The scoring function gave an infinite score. Give a number, or leave the id out.")
    accounts = network._find(given)
    known = (accounts >= 0) & ~np.isnan(scores)
    return accounts[known], scores[known]
