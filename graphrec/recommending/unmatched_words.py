"""The typed words that find nobody.

Only accounts that the user could be shown now count, so a hidden account's word looks like nobody's.
"""

from dataclasses import replace
from itertools import chain

import numpy as np

from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array
from graphrec.options import Options
from graphrec.profiles.live import LiveNeighbourhood
from graphrec.recommending import deleted_text, live
from graphrec.search import query
from graphrec.search.passages import passages
from graphrec.store import Store
from graphrec.strategies import eligibility


def unmatched_words(store: Store, user: LiveNeighbourhood, listed: Array, options: Options) -> list[str]:
    """The `listed` accounts have been checked against the store. For other words, it checks a few more."""
    if not (unseen := _without_match(user, listed, options)):
        return []
    # Sites page with `exclude`, and a word whose accounts were on an earlier page has matched.
    exclusions = eligibility.exclusions_for(user, replace(options, exclude=()))
    is_eligible = ~exclusions.hidden[0]
    is_eligible[sparse.row(exclusions.barred, 0)] = False
    count = 1
    while len(
        sample := np.unique(np.concatenate([own[is_eligible[own]][:count] for own in unseen.values()]))
    ):
        live.read_finalists(store, user, sample, options)
        live.note_deleted_matches(user, sample, options)
        is_eligible[sample] = ~eligibility.hidden_from(user, user.accounts_now(sample), options)[0]
        listed, count = np.append(listed, sample[is_eligible[sample]]), 2 * count
        if not (unseen := _without_match(user, listed, options)):
            break
    return list(unseen)


def _without_match(user: LiveNeighbourhood, accounts: Array, options: Options) -> dict[str, Array]:
    """The typed words that none of these accounts has, each with the accounts that have it in the index."""
    if not (typed := deleted_text.typed_query(options)):
        return {}
    index, deleted = user.indexed.index, user.indexed.deleted_passages
    words = chain(*query.find(index, typed, options.source, deleted).interests)
    owners = passages(index).owners
    found = {word.typed: np.unique(owners[word.hits.passages]) for word in words if not word.is_stop_word}
    return {word: own for word, own in found.items() if not np.isin(own, accounts).any()}
