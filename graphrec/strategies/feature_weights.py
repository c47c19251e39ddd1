"""Garcia and Amatriain's feature weights: what a user's friends have in common, and who else has it."""

from dataclasses import dataclass

import numpy as np

from graphrec.index import Index
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array
from graphrec.options import Options
from graphrec.profiles.documents import term_documents
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.results import FeatureWeight
from graphrec.strategies.ranking import chosen_source

MIN_IN_COMMON = 1
MIN_COSINE = 0.05
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Weights:
    """One feature, as `FeatureWeight` has it, with an entry for each of several users."""

    weight: Array
    """NaN where no friend's value is known."""
    relevant: Array
    low: Array
    high: float | None

    def of(self, users: Array) -> "Weights":
        return Weights(self.weight[users], self.relevant[users], self.low[users], self.high)

    def as_result(self) -> FeatureWeight:
        """The first user's entry."""
        weight = None if np.isnan(self.weight[0]) else float(self.weight[0])
        return FeatureWeight(weight, bool(self.relevant[0]), float(self.low[0]), self.high)


def weigh_each(
    friend_values: Array, owners: Array, users: int, limit: tuple[float, float | None], delta: float
) -> Weights:
    """The paper's steps 1 to 3: a feature's weight is the share of a user's friends within its limits.

    `owners` says whose friend each value is. An unknown value is NaN.
    """
    passes = _between(friend_values, *limit)
    known, passing = (
        np.bincount(owners[kept], minlength=users) for kept in (~np.isnan(friend_values), passes)
    )
    weight = np.where(known > 0, passing / np.maximum(known, 1), np.nan)
    ordered = friend_values[passes][np.lexsort((friend_values[passes], owners[passes]))]
    some, medians = passing > 0, np.full(users, limit[0], np.float64)
    starts, sizes = (np.cumsum(passing) - passing)[some], passing[some]
    medians[some] = (ordered[starts + (sizes - 1) // 2] + ordered[starts + sizes // 2]) / 2
    return Weights(weight, some & (weight >= delta - _ROUNDING), medians, limit[1])


def verdicts(weights: dict[str, Weights], values: dict[str, Array], gamma: float) -> tuple[Array, Array]:
    """Steps 4 and 5: which candidates are accepted, and which rejected. Of the rest it has no opinion.

    `weights` are those of one user, or have an entry for each candidate.
    """
    earned, possible = np.zeros((2, len(next(iter(values.values())))))
    for name, feature in weights.items():
        if feature.relevant.any():
            worth = np.where(feature.relevant, feature.weight, 0)
            possible += worth * ~np.isnan(values[name])
            earned += worth * _between(values[name], feature.low, feature.high)
    enough = earned >= gamma * possible - _ROUNDING
    return enough & (possible > 0), ~enough


def limits(options: Options) -> dict[str, tuple[float, float | None]]:
    """Each feature's general thresholds."""
    return {
        "popularity": (options.alpha, None),
        "activity": (options.beta1, options.beta2),
        "location": (1, None),
        "common": (MIN_IN_COMMON, None),
        "content": (MIN_COSINE, None),
    }


def account_values(index: Index) -> dict[str, Array]:
    """Popularity and activity. A profile's counts come before the graph's."""

    def build() -> dict[str, Array]:
        stated_followers, stated_following = map(index.accounts.count, ("followers", "following"))
        followers = np.where(np.isnan(stated_followers), index.follower_counts, stated_followers)
        following = np.where(np.isnan(stated_following), index.friend_counts, stated_following)
        return {"popularity": followers / np.maximum(following, 1), "activity": index.accounts.count("posts")}

    return index.part("feature-weights", build)


def feature_values(people: Neighbourhoods, at: int, options: Options) -> dict[str, Array]:
    """Every account's value of each chosen feature, as the user in row `at` sees it."""
    index = people.index
    values = dict(account_values(index))
    if "location" in options.features:
        places = index.accounts.location
        own = people.of_users(places, -1)[at]
        values["location"] = np.where((places >= 0) & (own >= 0), places == own, np.nan)
    if "common" in options.features:
        common = (people.friends[[at]] @ index.inward).toarray()[0]
        values["common"] = np.where(index.walkable, common, np.nan)
    if "content" in options.features:
        values["content"] = _cosines(people, at, options)
    return {name: values[name] for name in options.features}


def user_weights(
    people: Neighbourhoods, at: int, values: dict[str, Array], options: Options
) -> dict[str, FeatureWeight]:
    return {name: each.as_result() for name, each in _weigh_user(people, at, values, options).items()}


def rejected(people: Neighbourhoods, options: Options) -> Array:
    """For each user, a flag for every account that the filter turns down."""
    flags = np.empty((len(people), people.index.size), bool)
    for at in range(len(people)):
        values = feature_values(people, at, options)
        _, flags[at] = verdicts(_weigh_user(people, at, values, options), values, options.gamma)
    return flags


def _weigh_user(
    people: Neighbourhoods, at: int, values: dict[str, Array], options: Options
) -> dict[str, Weights]:
    friends, general = sparse.row(people.friends, at), limits(options)
    owners = np.zeros(len(friends), np.intp)
    return {
        name: weigh_each(values[name][friends], owners, 1, general[name], options.delta) for name in values
    }


def _between(values: Array, low: float | Array, high: float | None) -> Array:
    return np.asarray((low <= values) & (values <= (np.inf if high is None else high)))


def _cosines(people: Neighbourhoods, at: int, options: Options) -> Array:
    """Each account's cosine with the user by their own terms; NaN where either has none."""
    index = people.index
    if not index.sources:
        return np.full(index.size, np.nan)
    source = chosen_source(index, options)
    documents = term_documents(index, source, "user")
    query = documents.query(people.own_terms(source)[[at]])
    known = (sparse.row_sizes(index.snapshot.terms[source]) > 0) & (query.nnz > 0)
    return np.where(known, (query @ documents.postings).toarray()[0], np.nan)
