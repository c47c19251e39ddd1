"""What a strategy is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum, auto

import numpy as np

from graphrec import products, sparse
from graphrec.errors import NoQueryError
from graphrec.index import Index
from graphrec.options import Options
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.sparse import Array, Matrix

FUSION_OFFSET = 60  # the usual constant of reciprocal rank fusion
FUSION_DEPTH = 200


class Ground(IntEnum):
    """What brought an account up. It is the reason where no more telling one is found."""

    NONE = auto()
    POPULAR = auto()
    NEARBY = auto()
    SAME_FRIENDS = auto()
    SAME_FOLLOWERS = auto()
    TASTE = auto()
    CIRCLE_TERMS = auto()
    KINDRED_TERMS = auto()
    TYPED_TERMS = auto()
    LIKED = auto()
    CUSTOM = auto()


@dataclass(frozen=True)
class Match:
    """A TF-IDF product, kept so that a reason can name the terms that counted most."""

    source: str
    query: Matrix
    postings: Matrix


@dataclass(frozen=True)
class Ranking:
    """A row for each user, best first. Places past the end of a row hold account -1."""

    accounts: Array
    scores: Array
    grounds: Array
    match: Match | None = None

    def row(self, at: int) -> Array:
        accounts: Array = self.accounts[at][self.accounts[at] >= 0]
        return accounts

    def take(self, places: Array) -> "Ranking":
        accounts, scores, grounds = (
            np.take_along_axis(values, places, axis=1)
            for values in (self.accounts, self.scores, self.grounds)
        )
        return replace(self, accounts=accounts, scores=scores, grounds=grounds)

    def first(self, count: int) -> "Ranking":
        return self.take(np.arange(min(count, self.accounts.shape[1]))[None])

    def sorted(self) -> "Ranking":
        return self.take(np.lexsort((self.accounts, -self.scores, self.accounts < 0), axis=1))


@dataclass(frozen=True)
class Gate:
    """Who must not be suggested."""

    barred: Matrix
    hidden: Array
    """A flag for each account: one row for all users, or a row for each."""


@dataclass(frozen=True)
class Request:
    people: Neighbourhoods
    options: Options
    gate: Gate
    depth: int
    """How many accounts are wanted for each user."""

    @property
    def index(self) -> Index:
        return self.people.index

    @property
    def source(self) -> str:
        return chosen_source(self.index, self.options)

    def deeper(self, depth: int = FUSION_DEPTH) -> "Request":
        return replace(self, depth=max(self.depth, depth))

    def at_depth(self, depth: int, barred: Matrix) -> "Request":
        return replace(self, depth=depth, gate=replace(self.gate, barred=barred))

    def using(self, **options: str) -> "Request":
        return replace(self, options=replace(self.options, **options))  # type: ignore[arg-type]

    def best(self, left: Matrix, right: Matrix, ground: Ground) -> Ranking:
        """The largest entries of `left @ right` that pass the gate. Ties go to the lower id."""
        accounts, scores = products.ranked(left, right, self.depth, self.gate.barred, self.gate.hidden)
        return Ranking(accounts, scores, np.full(accounts.shape, ground, np.uint8))

    def best_of(self, scores: Matrix, ground: Ground) -> Ranking:
        """`scores` has a row for each user, or one row for all."""
        rows = scores.shape[0]
        return self.best(
            sparse.one_hot(np.arange(len(self.people)) % rows, rows), sparse.compact(scores), ground
        )

    def fuse(self, rankings: Sequence[Ranking], weights: Sequence[float] | None = None) -> Ranking:
        """Merges by position, so that accounts high in many lists win. Equal scores share a position."""
        shape = (len(self.people), self.index.size)
        votes = [
            _votes(r, weight, shape)
            for r, weight in zip(rankings, weights or [1] * len(rankings), strict=True)
        ]
        fused = self.best_of(sum(votes[1:], votes[0]), Ground.NEARBY)
        users = np.broadcast_to(np.arange(shape[0])[:, None], fused.accounts.shape)
        strongest = np.zeros(fused.accounts.shape)
        for ranking, vote in zip(rankings, votes, strict=True):
            grounds = sparse.from_pairs(*_entries(ranking), shape, ranking.grounds.ravel())
            weight, ground = (m[users, np.maximum(fused.accounts, 0)].toarray() for m in (vote, grounds))
            fused.grounds[weight > strongest] = ground[weight > strongest]
            strongest = np.maximum(strongest, weight)
        return fused


def chosen_source(index: Index, options: Options) -> str:
    source = options.source or next(iter(index.sources), None)
    if source is None:
        raise NoQueryError("The store has no tags, lists or tweets. Load some, or use --strategy auto.")
    if source not in index.sources:
        advice = f"use --source {index.sources[0]}" if index.sources else "use --strategy auto"
        raise NoQueryError(f"The store has no {source}. Load some, or {advice}.")
    return source


def _entries(ranking: Ranking) -> tuple[Array, Array]:
    return np.repeat(np.arange(len(ranking.accounts)), ranking.accounts.shape[1]), ranking.accounts.ravel()


def _votes(ranking: Ranking, weight: float, shape: tuple[int, int]) -> Matrix:
    drops = np.diff(ranking.scores, axis=1, prepend=np.inf) < 0
    places = np.maximum.accumulate(np.where(drops, np.arange(drops.shape[1]), 0), axis=1)
    return sparse.from_pairs(*_entries(ranking), shape, (weight / (FUSION_OFFSET + 1 + places)).ravel())
