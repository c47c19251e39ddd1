"""Why each account is suggested: first the evidence, then the sentence."""

import numpy as np
import pyarrow as pa

from graphrec.matrices.products import trace, values_for
from graphrec.matrices.sparse import Array
from graphrec.options import Options
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.recommending.reason_terms import named_terms
from graphrec.strategies.ranking import Ground, Ranking
from graphrec.tables import COUNT, FLAG, NUMBER, TEXT, TEXTS

NAMED_FRIENDS = 2
SCHEMA = pa.schema(
    {
        "user": TEXT,
        "rank": COUNT,
        "suggestion": TEXT,
        "score": NUMBER,
        "reason": TEXT,
        "via": TEXTS,
        "friends_following": COUNT,
        "follows_you": FLAG,
        "shared": TEXTS,
    }
)

_GROUNDS = {
    Ground.NONE: "no friend or interest links you",
    Ground.POPULAR: "popular in this network",
    Ground.NEARBY: "close to you in the follow graph",
    Ground.SAME_FRIENDS: "follows some of the accounts you follow",
    Ground.SAME_FOLLOWERS: "followed by people who follow you",
    Ground.TASTE: "followed by people who follow some of the accounts you do",
    Ground.CIRCLE_TERMS: "their circle and yours share interests",
    Ground.KINDRED_TERMS: "followed by people who share your interests",
    Ground.TYPED_TERMS: "matches what you typed",
    Ground.LIKED: "in the same circles as the accounts you like",
    Ground.OTHER: "a looser match for your follows and interests",
    Ground.TRENDING: "gained followers recently",
    Ground.INTERACTIONS: "close to the people you interact with",
    Ground.CUSTOM: "chosen by a custom strategy",
}
_ALWAYS_SAID = (Ground.POPULAR, Ground.LIKED)
_VERBS = {
    "reply": "replied to them",
    "mention": "mentioned them",
    "repost": "reposted them",
    "quote": "quoted them",
    "like": "liked their posts",
}


def explained(people: Neighbourhoods, ranking: Ranking, options: Options) -> pa.Table:
    """A reason depends on the places above it, and on none below."""
    accounts, known = ranking.accounts, people.index.accounts
    listed = accounts >= 0
    counts, named = people.connectors(accounts, NAMED_FRIENDS)
    follows_you = _follows_you(people, accounts)
    beside_a_block = _beside_a_block(people, accounts)
    terms = named_terms(people, ranking, options, ~beside_a_block)
    talk = _own_interactions(people, accounts)
    friends = np.unique(named[named >= 0])
    labels, ids = dict(zip(friends.tolist(), people.labels(friends), strict=True)), known.ids.all
    columns = (
        accounts,
        counts,
        named,
        _followed_lately(people, accounts, counts),
        _follows_you_phrases(people, accounts, follows_you),
        _safe_grounds(people, ranking, beside_a_block),
    )
    reasons, via, shared = [], [], []
    names: list[str]
    rows = zip(np.flatnonzero(listed).tolist(), *(column[listed].tolist() for column in columns), strict=True)
    for at, account, count, first, lately, follows, ground in rows:
        if ground == Ground.CUSTOM:  # only its author knows what it rests on
            told, first, names = [ranking.reasons.get((at // accounts.shape[1], account), "")], [], []
        else:
            first, (phrase, names) = first[:count], terms.get(at, ("", []))
            followed = "recently " * lately + _followed_by([labels[friend] for friend in first], count)
            told = ["staff pick" * (ground == Ground.FEATURED), talk.get(at, ""), followed, follows, phrase]
        if ground in _ALWAYS_SAID or not any(told):
            told.append(_GROUNDS[ground])
        reasons.append("; ".join(filter(None, told)))
        via.append([ids[friend] for friend in first])
        shared.append(names)
    users, places = np.nonzero(listed)
    asking = [ids[user] if user >= 0 else None for user in people.users[users].tolist()]
    scores = [float(f"{score:.6g}") for score in ranking.scores[listed].tolist()]
    suggestions = known.ids.at(accounts[listed])
    values = [
        asking,
        places + 1,
        suggestions,
        scores,
        reasons,
        via,
        counts[listed],
        follows_you[listed],
        shared,
    ]
    return pa.table(values, schema=SCHEMA)


def _beside_a_block(people: Neighbourhoods, accounts: Array) -> Array:
    """Whether the account's circle has someone who blocks the user, or whom the user blocks."""
    index, blocked = people.index, people.blocked
    if not blocked.nnz:
        return np.zeros(accounts.shape, bool)
    return np.asarray(
        sum(trace(blocked, links, accounts, 1)[0] for links in (index.follows, index.followers)) > 0
    )


def _safe_grounds(people: Neighbourhoods, ranking: Ranking, beside_a_block: Array) -> Array:
    """A ground that may rest on a blocked account, or on follows that have just been hidden, is not given."""
    unsafe = beside_a_block & np.isin(ranking.grounds, [Ground.CIRCLE_TERMS, Ground.NEARBY])
    by_their_follows = (ranking.grounds == Ground.SAME_FRIENDS) & (ranking.accounts >= 0)
    unsafe[by_their_follows] = people.accounts_now(ranking.accounts[by_their_follows]).hides_follows
    return np.where(unsafe, Ground.OTHER, ranking.grounds)


def _follows_you(people: Neighbourhoods, accounts: Array) -> Array:
    follows: Array = values_for(people.ties["followers"], accounts) > 0
    follows[follows] = ~people.accounts_now(accounts[follows]).hides_follows
    return follows


def _follows_you_phrases(people: Neighbourhoods, accounts: Array, follows_you: Array) -> Array:
    phrases = np.where(follows_you, "follows you", "").astype(object)
    if follows_you.any() and people.index.lately.nnz:
        phrases[follows_you & (values_for(people.lately("followers"), accounts) > 0)] = "now follows you"
    return phrases


def _followed_lately(people: Neighbourhoods, accounts: Array, counts: Array) -> Array:
    """Whether all the friends who follow each account began to lately."""
    if not (lately := people.index.lately).nnz:
        return np.zeros(accounts.shape, bool)
    return np.asarray((trace(people.friends, lately, accounts, 1)[0] == counts) & (counts > 0))


def _own_interactions(people: Neighbourhoods, accounts: Array) -> dict[int, str]:
    """By place in the flattened ranking. What others did is never told."""
    sent, size = people.exchanges("sent"), people.index.size
    if not len(sent):
        return {}
    pairs = sent.users.astype(np.int64) * size + sent.others
    wanted = np.where(accounts >= 0, np.arange(len(accounts))[:, None] * size + accounts, -1).ravel()
    starts, ends = np.searchsorted(pairs, wanted), np.searchsorted(pairs, wanted, "right")
    phrases, kinds = {}, [*people.index.kinds.all, ""]
    for at in np.flatnonzero(ends > starts).tolist():
        span = slice(starts[at], ends[at])
        done, times = {kinds[kind] for kind in sent.kinds[span].tolist()}, round(sent.counts[span].sum())
        verb = _VERBS.get(done.pop().lower() if len(done) == 1 else "", "interacted with them")
        phrases[at] = f"you {verb}" + f" {times:,} times" * (times > 1)
    return phrases


def _followed_by(names: list[str], count: int) -> str:
    if count > len(names):
        return f"followed by {', '.join(names)} and {count - len(names):,} more you follow"
    return f"followed by {' and '.join(names)}" if names else ""
