"""What a strategy is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto

import numpy as np

from graphrec.errors import NoQueryError
from graphrec.index import Index
from graphrec.matrices import kernels, products, sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.options import Options
from graphrec.profiles.neighbourhoods import Neighbourhoods

FUSION_OFFSET = 60  # the usual constant of reciprocal rank fusion
FUSION_DEPTH = 200


class Ground(IntEnum):
    """The kind of evidence behind a suggestion. It gives the reason if no friend or term can be named.

    Its name in lower case is its code in evidence, and its key in the message files.
    """

    NONE = auto()
    POPULAR = auto()
    NEARBY = auto()
    SAME_FRIENDS = auto()
    SAME_FOLLOWERS = auto()
    TASTE = auto()
    RELATED_TOPICS = auto()
    PEER_TERMS = auto()
    TYPED_TERMS = auto()
    LIKED_ACCOUNTS = auto()
    CUSTOM = auto()
    OTHER = auto()
    TRENDING = auto()
    INTERACTIONS = auto()
    STAFF_PICK = auto()
    ACTIVE = auto()
    ANY = auto()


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
    reasons: Mapping[tuple[int, int], str] = field(default_factory=dict)
    """The reasons that a custom strategy gave, by the user's row and the account."""

    @classmethod
    def alone(cls, account: Array) -> "Ranking":
        """A ranking of one account for one user, so that an account that was not ranked can be explained."""
        return cls(account[None], np.zeros((1, 1)), np.full((1, 1), Ground.NONE))

    def row(self, at: int) -> Array:
        accounts: Array = self.accounts[at][self.accounts[at] >= 0]
        return accounts

    def take(self, places: Array) -> "Ranking":
        accounts, scores, grounds = (
            np.take_along_axis(values, places, axis=1)
            for values in (self.accounts, self.scores, self.grounds)
        )
        return replace(self, accounts=accounts, scores=scores, grounds=grounds)

    def matrix(self, values: Array, width: int) -> Matrix:
        return sparse.from_rows(self.accounts, values, width)

    def values_in(self, matrix: Matrix) -> Array:
        return products.values_for(matrix, self.accounts)

    def with_grounds(self, grounds: Matrix) -> "Ranking":
        return replace(self, grounds=self.values_in(grounds).astype(np.uint8))

    def first(self, count: int) -> "Ranking":
        return self.take(np.arange(min(count, self.accounts.shape[1]))[None])

    def fills(self, depth: int) -> bool:
        """Whether every row has exactly this many accounts."""
        return self.accounts.shape[1] == depth and bool((self.accounts >= 0).all())

    def scaled(self, factors: Array) -> "Ranking":
        """A factor above 1 lifts a score, also a negative one from a custom strategy."""
        return replace(self, scores=np.where(self.scores > 0, self.scores * factors, self.scores / factors))

    def with_falling_scores(self, options: Options) -> "Ranking":
        """After a change of order, no score exceeds the one above it. Diversified or grouped ones stay."""
        if options.diversity or options.profiles_first:
            return self
        return replace(self, scores=np.minimum.accumulate(self.scores, axis=1))

    @property
    def order(self) -> Array:
        """Each row's places by score. Ties go to the lower id."""
        return np.asarray(np.lexsort((self.accounts, -self.scores, self.accounts < 0), axis=1))

    def sorted(self) -> "Ranking":
        return self.take(self.order)


@dataclass(frozen=True)
class Exclusions:
    """Who must not be suggested."""

    barred: Matrix
    """A row for each user, with the accounts excluded for that user."""
    hidden: Array
    """A flag for each account: one row for all users, or a row for each."""

    def still_hidden(self, flags: Array) -> Array:
        """Clears the index's flags of the accounts that have been let back in since."""
        return np.asarray(flags & self.hidden.all(axis=0))


@dataclass(frozen=True)
class Request:
    people: Neighbourhoods
    options: Options
    exclusions: Exclusions
    depth: int
    """How many accounts are wanted for each user."""

    @property
    def index(self) -> Index:
        return self.people.index

    @property
    def indexed(self) -> "Request":
        """Without the accounts that are newer than the index, for whatever needs its parts."""
        if (people := self.people.indexed) is self.people:
            return self
        size, exclusions = people.index.size, self.exclusions
        hidden = np.ascontiguousarray(exclusions.hidden[:, :size])
        return replace(
            self, people=people, exclusions=Exclusions(sparse.narrowed(exclusions.barred, size), hidden)
        )

    @property
    def source(self) -> str:
        return chosen_source(self.index, self.options)

    @property
    def fof(self) -> Matrix:
        """The friends of friends to choose from. In a small audience, the top ones may all be outside it."""
        return self.people.all_fof if self.options.is_narrowed else self.people.fof

    def deeper(self, depth: int = FUSION_DEPTH) -> "Request":
        return replace(self, depth=max(self.depth, depth))

    def excluding(self, more: Matrix) -> "Request":
        return replace(
            self, exclusions=replace(self.exclusions, barred=sparse.compact(self.exclusions.barred + more))
        )

    def hiding(self, more: Array) -> "Request":
        return replace(self, exclusions=replace(self.exclusions, hidden=self.exclusions.hidden | more))

    def using(self, **options: str) -> "Request":
        return replace(self, options=replace(self.options, **options))  # type: ignore[arg-type]

    def best(self, left: Matrix, right: Matrix, ground: Ground) -> Ranking:
        """The largest entries of `left @ right` that are not excluded. Ties go to the lower id."""
        accounts, scores = products.ranked(
            left, right, self.depth, self.exclusions.barred, self.exclusions.hidden
        )
        return Ranking(accounts, scores, np.full(accounts.shape, ground, np.uint8))

    def best_of(self, scores: Matrix, ground: Ground) -> Ranking:
        """`scores` has a row for each user, or one row for all."""
        rows = scores.shape[0]
        return self.best(
            sparse.one_hot(np.arange(len(self.people)) % rows, rows), sparse.compact(scores), ground
        )

    def head_of(self, order: Array, starts: Array) -> Array:
        """Enough places in a list of all accounts to fill the ranking after the most exclusions possible."""
        enough = self.depth + int(sparse.row_sizes(self.exclusions.barred).max(initial=0))
        return kernels.first_shown(order, starts, self.exclusions.hidden, min(enough, len(order)))

    def without_hidden(self, ranking: Ranking) -> Ranking:
        hidden = self.exclusions.hidden
        is_hidden = hidden[np.arange(len(self.people))[:, None] % len(hidden), ranking.accounts]
        kept = replace(ranking, accounts=np.where(is_hidden, -1, ranking.accounts))
        return kept.take(np.argsort(kept.accounts < 0, axis=1, kind="stable"))

    def fuse(self, rankings: Sequence[Ranking], weights: Sequence[float] | None = None) -> Ranking:
        """Reciprocal rank fusion: accounts high in many lists win. Equal scores share a rank."""
        width, weighted = self.index.size, zip(rankings, weights or [1] * len(rankings), strict=True)
        votes = [ranking.matrix(weight * _reciprocal_ranks(ranking), width) for ranking, weight in weighted]
        return self._summed(rankings, votes)

    def mix(self, rankings: Sequence[Ranking], weights: Sequence[Array]) -> Ranking:
        """The weighted sum of scores that are probabilities. Each weight has a row for each user."""
        weighted = zip(rankings, weights, strict=True)
        return self._summed(
            rankings, [one.matrix(weight * one.scores, self.index.size) for one, weight in weighted]
        )

    def _summed(self, rankings: Sequence[Ranking], votes: Sequence[Matrix]) -> Ranking:
        """Each account keeps the ground from the ranking that gave it the strongest vote."""
        width = self.index.size
        fused = self.best_of(sum(votes[1:], votes[0]), Ground.NEARBY)
        strongest = np.argmax([fused.values_in(vote) for vote in votes], axis=0)
        grounds = np.array([fused.values_in(ranking.matrix(ranking.grounds, width)) for ranking in rankings])
        return replace(
            fused, grounds=np.take_along_axis(grounds, strongest[None], axis=0)[0].astype(np.uint8)
        )

    def backfill(self, ranking: Ranking, fallback: Callable[["Request"], Ranking]) -> Ranking:
        """Cuts to depth, and fills short rows with the fallback's accounts, scored below the rest."""
        ranking = ranking.first(self.depth)
        if ranking.fills(self.depth):
            return ranking
        more = fallback(self.excluding(ranking.matrix(ranking.scores, self.index.size)))
        floor = np.where(ranking.accounts >= 0, ranking.scores, 1).min(axis=1, keepdims=True)
        scores = floor / 2 * more.scores / np.maximum(more.scores[:, :1], 1e-30)
        both = zip(
            (ranking.accounts, ranking.scores, ranking.grounds),
            (more.accounts, scores, more.grounds),
            strict=True,
        )
        accounts, scores, grounds = (np.concatenate(pair, axis=1) for pair in both)
        return Ranking(accounts, scores, grounds).sorted().first(self.depth)


def chosen_source(index: Index, options: Options) -> str:
    source = options.source or next(iter(index.sources), None)
    if source is None:
        raise NoQueryError(
            "The store has no tags, lists or tweets. Load some, or recommend by follows alone."
        )
    if source not in index.sources:
        advice = f"use --source {index.sources[0]}" if index.sources else "use --strategy auto"
        raise NoQueryError(f"The store has no {source}. Load some, or {advice}.")
    return source


def _reciprocal_ranks(ranking: Ranking) -> Array:
    drops = np.diff(ranking.scores, axis=1, prepend=np.inf) < 0
    places = np.maximum.accumulate(np.where(drops, np.arange(drops.shape[1]), 0), axis=1)
    return np.asarray(1 / (FUSION_OFFSET + 1 + places))
