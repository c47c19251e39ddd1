"""The methods in plain sets and loops, for the networks of `networks.py`. It imports nothing of graphrec."""

import math
from collections import Counter
from datetime import timedelta

REGIONS = {
    "core": ["F1"],
    "core+secondary": ["F1", "F2", "F3", "F6"],
    "tertiary": ["F4", "F5", "F7"],
    "all": ["F1", "F2", "F3", "F4", "F5", "F6", "F7"],
}


class Reference:
    def __init__(self, network, bound=5000):
        self.network, self.bound = network, bound
        self.users = {row["id"]: row for row in network["users"]}
        self.follows = {(row["follower"], row["followee"]) for row in network["follows"]}
        blocks = {(row["user"], row["target"]) for row in network.get("blocks", [])}
        self.blocks = blocks | {(b, a) for a, b in blocks}

    def has(self, user, *flags):
        return any(self.users[user].get(flag) for flag in flags)

    def following(self, user):
        return sorted(b for a, b in self.follows if a == user)

    def followed_by(self, user):
        return sorted(a for a, b in self.follows if b == user)

    def friends(self, user):
        first = self.following(user)[: self.bound]
        return [f for f in first if not self.has(f, "private", "suspended") and (user, f) not in self.blocks]

    def followers(self, user):
        first = self.followed_by(user)[: self.bound]
        return [f for f in first if not self.hides(f) and (user, f) not in self.blocks]

    def hides(self, user):
        return self.has(user, "private", "suspended", "hides_follows")

    def own(self, user, source):
        counts = Counter()
        tweets = [row for row in self.network["tweets"] if row["author"] == user]
        if source == "tweets":
            counts.update(word.lstrip("#") for row in tweets for word in row["text"].split() if word != "the")
        if source == "tags":
            for row in self.network["user_tags"]:
                if row["user"] == user:
                    counts[row["tag"]] += row["weight"] or 1
            for text, listed in [
                (self.users[user]["bio"] or "", None),
                *((t["text"], t["tags"]) for t in tweets),
            ]:
                counts.update({word[1:] for word in text.split() if word[0] == "#"} | set(listed or ()))
        if source == "lists":
            joined = {row["list"] for row in self.network["list_members"] if row["user"] == user}
            for row in self.network["lists"]:
                owner = row["owner"]
                silenced = owner and (self.has(owner, "private", "suspended") or (user, owner) in self.blocks)
                if row["id"] in joined and not silenced:
                    counts.update(row.get("tags") or row.get("name", "").split() or [f"list:{row['id']}"])
        return counts

    def sides(self, user, source, public=False):
        friends = [] if public and self.hides(user) else self.friends(user)
        groups = {"user": [user], "friends": friends, "followers": self.followers(user)}
        return {side: sum((self.own(u, source) for u in group), Counter()) for side, group in groups.items()}

    def facets(self, user, source, public=False):
        sides = self.sides(user, source, public)
        u, fr, fo = map(set, sides.values())
        sets = [u & fr & fo, u & fo - fr, u & fr - fo, fr & fo - u, fo - u - fr, u - fr - fo, fr - u - fo]
        total = sum(sides.values(), Counter())
        return {f"F{n}": Counter({term: total[term] for term in terms}) for n, terms in enumerate(sets, 1)}

    def view(self, user, source, name, public=False):
        if name in REGIONS:
            facets = self.facets(user, source, public)
            return sum((facets[facet] for facet in REGIONS[name]), Counter())
        sides = self.sides(user, source, public)
        return sum((sides[side] for side in name.split("+")), Counter())

    def documents(self, source, name):
        open_users = (user for user in self.users if not self.has(user, "private", "suspended"))
        return {user: self.view(user, source, name, public=True) for user in open_users}

    def connectors(self, user, other):
        walkable = (
            f for f in self.friends(user) if not self.hides(f) and len(self.following(f)) <= self.bound
        )
        return [friend for friend in walkable if (friend, other) in self.follows]

    def fof(self, user):
        return {other: len(self.connectors(user, other)) for other in self.users}

    def eligible(self, user):
        active = {name: row["last_active"] for name, row in self.users.items()}
        for row in self.network["tweets"]:
            active[row["author"]] = max(active[row["author"]], row["created_at"])
        lately = max(active.values()) - timedelta(days=183)
        barred = {user, *self.following(user), *(b for a, b in self.blocks if a == user)}
        for table in ("mutes", "dismissals", "unfollows"):
            rows = [row for row in self.network.get(table, []) if row["user"] == user]
            barred |= {
                row["target"] for row in rows if table != "unfollows" or (row["at"] or lately) >= lately
            }
        return {
            name
            for name, row in self.users.items()
            if row["discoverable"]
            and not self.has(name, "suspended", "private", "bot")
            and active[name] >= lately
        } - barred

    def allowed(self, user, scores):
        eligible = self.eligible(user)
        return {other: score for other, score in scores.items() if score > 0 and other in eligible}


def top(counts, number):
    return Counter(dict(sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:number]))


def cosines(query, documents):
    """TF-IDF with smoothed idf, ln((1 + n) / (1 + df)) + 1, over the documents that are not empty."""
    documents = {name: counts for name, counts in documents.items() if counts}
    frequency = Counter(term for counts in documents.values() for term in counts)

    def unit(counts):
        idf = {t: math.log((1 + len(documents)) / (1 + frequency[t])) + 1 for t in counts if t in frequency}
        length = math.hypot(*(counts[term] * idf[term] for term in idf))
        return {term: counts[term] * idf[term] / length for term in idf}

    asked = unit(query)
    return {
        name: sum(w * asked.get(t, 0) for t, w in unit(counts).items()) for name, counts in documents.items()
    }
