"""Who is never suggested, and who only on request. Every strategy goes through this one gate."""

import numpy as np

from graphrec.index.accounts import AccountTable
from graphrec.matrices import sparse
from graphrec.matrices.sparse import Array, Matrix
from graphrec.options import Options
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.strategies import feature_weights
from graphrec.strategies.ranking import Exclusions

# Whoever asks must not be able to tell a block from an opt-out or a suspension.
UNAVAILABLE = "this account is not available as a suggestion"
_FOLLOWER = "they follow you, and --strangers leaves followers out"


def barring_ties(people: Neighbourhoods, options: Options) -> list[tuple[str, Matrix]]:
    """Each tie that bars an account, with its cause. The user's own acts come first: those are no secret."""
    ties = people.ties
    barring = [("this is you", people.selves)]
    if not people.keep_friends:
        barring.append(("you already follow them", ties["friends"]))
    barring += [
        ("you have asked to follow them", ties["requests"]),
        ("you blocked them", ties["blocks"]),
        ("you muted them", ties["mutes"]),
        ("you dismissed them", ties["dismissals"]),
        ("you unfollowed them recently", ties["unfollows"]),
        (UNAVAILABLE, ties["blocked_by"]),
    ]
    if options.exclude:
        barring.append(("you asked to leave them out", for_everyone(people, options.exclude)))
    if options.like:
        barring.append(("you asked for others like them", for_everyone(people, options.like)))
    if options.strangers:
        barring.append((_FOLLOWER, ties["followers"]))
    return barring


def for_everyone(people: Neighbourhoods, ids: tuple[str, ...]) -> Matrix:
    """The same accounts in each user's row."""
    row = sparse.one_row(people.index.accounts.ids.find(ids), people.index.size)
    return row[np.zeros(len(people), int)]


def hiding_flags(accounts: AccountTable, options: Options) -> list[tuple[str, Array]]:
    """Each state that hides an account from everyone, with its cause."""
    hiding = [(UNAVAILABLE, accounts.unavailable)]
    if not options.bots:
        hiding.append(("it is a bot; --bots lets those in", accounts.bot))
    if not options.dormant:
        hiding.append(("it has been silent for six months; --dormant lets those in", accounts.dormant))
    return hiding


def cause_to_give(causes: list[str], hides_follows: bool) -> str:
    """Of all the causes that hold, in the order of the two lists above."""
    is_secret = causes[0] == _FOLLOWER and (hides_follows or UNAVAILABLE in causes)
    return UNAVAILABLE if is_secret else causes[0]


def hidden(accounts: AccountTable, options: Options) -> Array:
    return np.asarray(np.any([flags for _, flags in hiding_flags(accounts, options)], axis=0))


def exclusions_for(people: Neighbourhoods, options: Options) -> Exclusions:
    first, *rest = (matrix for _, matrix in barring_ties(people, options))
    flags = hidden(people.index.accounts, options)[None]
    if options.filter:
        flags = flags | feature_weights.rejected(people, options)
    return Exclusions(sparse.compact(sum((matrix for matrix in rest if matrix.nnz), first)), flags)
