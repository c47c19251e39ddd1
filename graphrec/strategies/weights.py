"""Garcia and Amatriain's feature weights: what a user's friends have in common, and who else has it."""

import numpy as np

from graphrec import sparse
from graphrec.index import Index
from graphrec.options import Options
from graphrec.profiles.documents import term_documents
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.results import FeatureWeight
from graphrec.sparse import Array
from graphrec.strategies.ranking import chosen_source

LEAST_IN_COMMON = 1
LEAST_COSINE = 0.05
_ROUNDING = 1e-9


def weigh(friend_values: Array, low: float, high: float | None, delta: float) -> FeatureWeight:
    """Steps 1 to 3. An unknown value is NaN."""
    known = friend_values[~np.isnan(friend_values)]
    passing = known[_between(known, low, high)]
    if not len(passing):
        return FeatureWeight(0.0 if len(known) else None, False, low, high)
    weight = len(passing) / len(known)
    return FeatureWeight(weight, weight >= delta - _ROUNDING, float(np.median(passing)), high)


def accepts(weights: dict[str, FeatureWeight], values: dict[str, Array], gamma: float) -> Array:
    """Steps 4 and 5, for candidates with these values. Where the filter has no opinion it accepts."""
    earned, possible = np.zeros((2, len(next(iter(values.values())))))
    for name, feature in weights.items():
        if feature.relevant and feature.weight:
            possible += feature.weight * ~np.isnan(values[name])
            earned += feature.weight * _between(values[name], feature.low, feature.high)
    return np.asarray(earned >= gamma * possible - _ROUNDING)


def limits(options: Options) -> dict[str, tuple[float, float | None]]:
    """Each feature's general thresholds."""
    return {
        "popularity": (options.alpha, None),
        "activity": (options.beta1, options.beta2),
        "location": (1, None),
        "common": (LEAST_IN_COMMON, None),
        "content": (LEAST_COSINE, None),
    }


def account_values(index: Index) -> dict[str, Array]:
    """Popularity and activity. A profile's counts come before the graph's."""

    def build() -> dict[str, Array]:
        stated_followers, stated_following = map(index.accounts.count, ("followers", "following"))
        followers = np.where(np.isnan(stated_followers), index.follower_counts, stated_followers)
        following = np.where(np.isnan(stated_following), index.friend_counts, stated_following)
        return {"popularity": followers / np.maximum(following, 1), "activity": index.accounts.count("posts")}

    return index.part("features", build)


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
        values["common"] = np.where(index.passable, common, np.nan)
    if "content" in options.features:
        values["content"] = _cosines(people, at, options)
    return {name: values[name] for name in options.features}


def user_weights(
    people: Neighbourhoods, at: int, values: dict[str, Array], options: Options
) -> dict[str, FeatureWeight]:
    friends, general = sparse.row(people.friends, at), limits(options)
    return {name: weigh(values[name][friends], *general[name], options.delta) for name in values}


def rejected(people: Neighbourhoods, options: Options) -> Array:
    """For each user, a flag for every account that the filter turns down."""
    flags = np.empty((len(people), people.index.size), bool)
    for at in range(len(people)):
        values = feature_values(people, at, options)
        flags[at] = ~accepts(user_weights(people, at, values, options), values, options.gamma)
    return flags


def _between(values: Array, low: float, high: float | None) -> Array:
    return np.asarray((low <= values) & (values <= (np.inf if high is None else high)))


def _cosines(people: Neighbourhoods, at: int, options: Options) -> Array:
    """Unknown where either side has no terms."""
    index = people.index
    if not index.sources:
        return np.full(index.size, np.nan)
    source = chosen_source(index, options)
    documents = term_documents(index, source, "user")
    query = documents.query(people.own_terms(source)[[at]])
    known = (sparse.row_sizes(index.snapshot.terms[source]) > 0) & (query.nnz > 0)
    return np.where(known, (query @ documents.postings).toarray()[0], np.nan)
