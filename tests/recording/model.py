"""A site's tables after its events, applied one by one in order of date, and a generator of such events."""

import json
import random
from datetime import timedelta

from .happenings import ago

TIES = {
    "follow": "follows",
    "request": "requests",
    "block": "blocks",
    "mute": "mutes",
    "dismiss": "dismissals",
}
PROFILE = {"bio": ["#jazz", "rowing", None], "private": [True, False], "discoverable": [True, False]}
ATTRIBUTES = {"workspace": ["w1", "w2", None], "age band": ["child", "adult", None]}
TAGS = ["jazz", "rowing", "chess"]
COLUMNS = {
    "users": ("id", *PROFILE, "attributes"),
    "user_tags": ("user", "tag"),
    "follows": ("follower", "followee", "since"),
    **dict.fromkeys(("requests", "blocks", "mutes", "dismissals", "unfollows"), ("user", "target", "at")),
    "interactions": ("user", "target", "kind", "at", "count"),
    "impressions": ("user", "target", "at", "position", "label", "clicked"),
}
_TYPES = [*TIES, *(f"un{each}" for each in TIES), *["follow", "unfollow", "unblock", "user", "shown"] * 2]
_TYPES += ["interaction", "click", "click"]


def history(rng: random.Random, length, people="abcd", types=_TYPES):
    """Twenty minutes apart, and days ago. Each person signs up before anything names them."""
    events, members = [], []
    for step in range(length):
        event = {"at": ago(20) + step * timedelta(minutes=20), "id": step + 1}
        if len(members) < 2 or (len(members) < len(people) and rng.random() < 0.1):
            members.append(people[len(members)])
            event |= {"type": "user", "user": members[-1], "private": rng.random() < 0.5}
        elif (kind := rng.choice(types)) == "user":
            cells = {column: rng.choice(PROFILE[column]) for column in rng.sample(list(PROFILE), 2)}
            named = rng.sample(list(ATTRIBUTES), rng.randint(0, 2))
            cells["attributes"] = {name: rng.choice(ATTRIBUTES[name]) for name in named}
            cells["tags"] = rng.choice([None, rng.sample(TAGS, rng.randint(0, 2))])
            event |= {"type": kind, "user": rng.choice(members), **cells}
        else:
            user, other = rng.sample(members[: rng.choice([2, 2, 9])], 2)
            event |= {"type": kind, "user": user, "other": other}
            event |= {"position": 1} if kind == "shown" else {"kind": "like"} if kind == "interaction" else {}
        events.append(event)
    return events


def _cell(attributes, with_nulls):
    given = {name: attributes.get(name) for name in ATTRIBUTES if with_nulls or attributes.get(name)}
    return json.dumps(given, separators=(",", ":"), sort_keys=True) if given else None


def tables(events, as_input=False):
    """Each as a sorted list of tuples of `COLUMNS`. A load's input names the empty attributes too."""
    attributes, tags = {}, {}
    users, ties, likes, shown = {}, {table: {} for table in (*TIES.values(), "unfollows")}, [], []
    for event in events:
        kind, a, b, at = event["type"], event["user"], event.get("other"), event["at"]
        blocked = (a, b) in ties["blocks"] or (b, a) in ties["blocks"]
        if kind == "user":
            users.setdefault(a, dict.fromkeys(PROFILE)).update({c: event[c] for c in PROFILE if c in event})
            attributes.setdefault(a, {}).update(event.get("attributes", {}))
            tags |= {} if event.get("tags") is None else {a: event["tags"]}
        elif kind == "interaction":
            likes.append((a, b, "like", at, 1))
        elif kind == "shown":
            shown.append([a, b, at, 1, None, False])
        elif kind == "follow" and not blocked:
            ties["follows"][a, b] = at
            ties["requests"].pop((a, b), None)
            ties["unfollows"].pop((a, b), None)
        elif kind == "unfollow":
            ties["unfollows"][a, b] = at
            ties["follows"].pop((a, b), None)
            ties["requests"].pop((a, b), None)
        elif kind == "request" and not blocked and (a, b) not in ties["follows"]:
            ties["requests"][a, b] = at
        elif kind in ("block", "mute", "dismiss"):
            ties[TIES[kind]][a, b] = at
            for table in ("follows", "requests") * (kind == "block"):
                ties[table].pop((a, b), None)
                ties[table].pop((b, a), None)
        elif kind.startswith("un"):
            ties[TIES[kind[2:]]].pop((a, b), None)
    for click in (event for event in events if event["type"] == "click"):
        pair, at = [click["user"], click["other"]], click["at"]
        earlier = [row for row in shown if row[:2] == pair and row[2] <= at]
        soon = [row for row in shown if row[:2] == pair and at < row[2] <= at + timedelta(minutes=30)]
        if cause := max(earlier, key=lambda row: row[2], default=None) or next(iter(soon), None):
            cause[5] = True
        else:
            shown.append([*pair, at, None, None, True])
    found = {table: [(*pair, at) for pair, at in rows.items()] for table, rows in ties.items()}
    found["users"] = [(a, *cells.values(), _cell(attributes[a], as_input)) for a, cells in users.items()]
    found["user_tags"] = [(user, tag) for user, own in tags.items() for tag in own]
    found |= {"interactions": likes, "impressions": list(map(tuple, shown))}
    return {table: sorted(found[table], key=repr) for table in COLUMNS}
