"""The reason for each suggestion: its evidence as columns, and a sentence made from that."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from graphrec.matrices.products import trace, values_for
from graphrec.matrices.sparse import Array
from graphrec.options import Options
from graphrec.profiles.neighbourhoods import Neighbourhoods
from graphrec.recommending.reason_terms import term_clauses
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

_GROUND_WORDINGS = {
    Ground.NONE: "no friend or interest links you",
    Ground.POPULAR: "popular in this network",
    Ground.NEARBY: "close to you in the follow graph",
    Ground.SAME_FRIENDS: "follows some of the accounts you follow",
    Ground.SAME_FOLLOWERS: "followed by people who follow you",
    Ground.TASTE: "followed by people who follow some of the accounts you do",
    Ground.CIRCLE_TERMS: "their circle and yours share interests",
    Ground.PEER_TERMS: "followed by people who share your interests",
    Ground.TYPED_TERMS: "matches what you typed",
    Ground.LIKED_ACCOUNTS: "in the same circles as the accounts you like",
    Ground.OTHER: "a looser match for your follows and interests",
    Ground.TRENDING: "gained followers recently",
    Ground.ACTIVE: "made a new connection recently",
    Ground.ANY: "also a member here",
    Ground.INTERACTIONS: "close to the people you interact with",
    Ground.CUSTOM: "chosen by a custom strategy",
}
_ALWAYS_STATED = (Ground.POPULAR, Ground.LIKED_ACCOUNTS)
_VERBS = {
    "reply": "replied to them",
    "mention": "mentioned them",
    "repost": "reposted them",
    "quote": "quoted them",
    "like": "liked their posts",
}


def explain(people: Neighbourhoods, ranking: Ranking, options: Options) -> pa.Table:
    """A row of `SCHEMA` for each suggestion. A reason depends on those above it, and on none below."""
    accounts, known = ranking.accounts, people.index.accounts
    listed = accounts >= 0
    counts, connectors = people.connectors(accounts, NAMED_FRIENDS, options.rules)
    follows_you = _follows_you(people, accounts)
    indexed = replace(ranking, accounts=people.index.only_indexed(accounts))
    near_a_block = _near_a_block(people.indexed, indexed.accounts)
    terms = term_clauses(people.indexed, indexed, options, ~near_a_block)
    interactions = _interaction_clauses(people, accounts)
    friends = np.unique(connectors[connectors >= 0])
    labels = dict(zip(friends.tolist(), people.labels(friends), strict=True))
    named = np.append(friends, people.users[people.users >= 0])
    ids = dict(zip(named.tolist(), known.ids.at(named), strict=True))
    columns = (
        accounts,
        counts,
        connectors,
        _followed_recently(people.indexed, indexed.accounts, counts, options),
        _follows_you_clauses(people, accounts, follows_you),
        _safe_grounds(people, ranking, near_a_block),
    )
    reasons, via, shared = [], [], []
    names: list[str]
    rows = zip(np.flatnonzero(listed).tolist(), *(column[listed].tolist() for column in columns), strict=True)
    for at, account, count, first, recently, follows, ground in rows:
        if ground == Ground.CUSTOM:  # its evidence is unknown, so only its own reason is given
            clauses, first, names = [ranking.reasons.get((at // accounts.shape[1], account), "")], [], []
        else:
            first, (on_terms, names) = first[:count], terms.get(at, ("", []))
            followed = "recently " * recently + _followed_by([labels[friend] for friend in first], count)
            pick = "staff pick" * (ground == Ground.FEATURED)
            clauses = [pick, interactions.get(at, ""), followed, follows, on_terms]
        if ground in _ALWAYS_STATED or not any(clauses):
            clauses.append(_GROUND_WORDINGS[ground])
        reasons.append("; ".join(filter(None, clauses)))
        via.append([ids[friend] for friend in first])
        shared.append(names)
    users, places = np.nonzero(listed)
    asking = [ids.get(user) for user in people.users[users].tolist()]
    scores = [float(f"{score:.6g}") for score in ranking.scores[listed].tolist()]
    values = {
        "user": asking,
        "rank": places + 1,
        "suggestion": known.ids.at(accounts[listed]),
        "score": scores,
        "reason": reasons,
        "via": via,
        "friends_following": counts[listed],
        "follows_you": follows_you[listed],
        "shared": shared,
    }
    return pa.table(values, schema=SCHEMA)


def _near_a_block(people: Neighbourhoods, accounts: Array) -> Array:
    """Whether a friend or follower of each account blocks the user, or is blocked by the user."""
    index, blocked = people.index, people.blocked
    if not blocked.nnz:
        return np.zeros(accounts.shape, bool)
    return np.asarray(
        sum(trace(blocked, links, accounts, 1)[0] for links in (index.follows, index.followers)) > 0
    )


def _safe_grounds(people: Neighbourhoods, ranking: Ranking, near_a_block: Array) -> Array:
    """Replaces by `OTHER` each ground that may come from a blocked account or from newly hidden follows."""
    unsafe = near_a_block & np.isin(ranking.grounds, [Ground.CIRCLE_TERMS, Ground.NEARBY])
    by_their_follows = (ranking.grounds == Ground.SAME_FRIENDS) & (ranking.accounts >= 0)
    unsafe[by_their_follows] = people.accounts_now(ranking.accounts[by_their_follows]).hides_follows
    return np.where(unsafe, Ground.OTHER, ranking.grounds)


def _follows_you(people: Neighbourhoods, accounts: Array) -> Array:
    follows: Array = values_for(people.ties["followers"], accounts) > 0
    follows[follows] = ~people.accounts_now(accounts[follows]).hides_follows
    return follows


def _follows_you_clauses(people: Neighbourhoods, accounts: Array, follows_you: Array) -> Array:
    clauses = np.where(follows_you, "follows you", "").astype(object)
    if follows_you.any() and people.index.indexed.recent_follows.nnz:
        clauses[follows_you & (values_for(people.recent_circle("followers"), accounts) > 0)] = (
            "now follows you"
        )
    return clauses


def _followed_recently(people: Neighbourhoods, accounts: Array, counts: Array, options: Options) -> Array:
    """Whether all the friends who follow each account began to do so recently."""
    if not (recent := people.index.recent_follows).nnz:
        return np.zeros(accounts.shape, bool)
    friends = people.visible(people.friends, options.rules)
    return np.asarray((trace(friends, recent, accounts, 1)[0] == counts) & (counts > 0))


def _interaction_clauses(people: Neighbourhoods, accounts: Array) -> dict[int, str]:
    """A clause on the user's own interactions, by position in the flattened ranking. Others' stay private."""
    sent, size = people.usable_interactions("sent"), people.index.size
    if not len(sent):
        return {}
    pairs = sent.users.astype(np.int64) * size + sent.others
    wanted = np.where(accounts >= 0, np.arange(len(accounts))[:, None] * size + accounts, -1).ravel()
    starts, ends = np.searchsorted(pairs, wanted), np.searchsorted(pairs, wanted, "right")
    clauses, kinds = {}, [*people.index.kinds.all, ""]
    for at in np.flatnonzero(ends > starts).tolist():
        span = slice(starts[at], ends[at])
        done, times = {kinds[kind] for kind in sent.kinds[span].tolist()}, round(sent.counts[span].sum())
        verb = _VERBS.get(done.pop().lower() if len(done) == 1 else "", "interacted with them")
        clauses[at] = f"you {verb}" + f" {times:,} times" * (times > 1)
    return clauses


def _followed_by(names: list[str], count: int) -> str:
    if count > len(names):
        return f"followed by {', '.join(names)} and {count - len(names):,} more you follow"
    return f"followed by {' and '.join(names)}" if names else ""
