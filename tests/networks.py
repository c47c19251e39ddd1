"""Generated networks, as a dict of tables, each a list of rows."""

import random
from datetime import datetime, timedelta

import pyarrow as pa

from graphrec.tables import TABLES, Removal, Rows

WORDS = [f"{consonant}{vowel}x" for consonant in "bdgkm" for vowel in "aeiou"]


def batches(network):
    return [Rows(name, _typed(name, rows)) for name, rows in network.items()]


def removal(table, **row):
    return Removal(table, _typed(table, [row]))


def _typed(table, rows):
    given = {column for row in rows for column in row} or TABLES[table].required
    return pa.Table.from_pylist(
        rows, pa.schema({c: t for c, t in TABLES[table].columns.items() if c in given})
    )


def follows(text):
    """`"a>b,c b>c"`: a follows b and c, and b follows c."""
    lists = (item.split(">") for item in text.split())
    return [{"follower": a, "followee": b} for a, targets in lists for b in targets.split(",")]


def ties(text):
    """As `follows`, for the tables of `user` and `target`."""
    return [{"user": row["follower"], "target": row["followee"]} for row in follows(text)]


def pairs(graph, table="follows"):
    return [tuple(row.values())[:2] for row in stored(graph, table)[table]]


def tagged(**tags):
    return [{"user": user, "tag": tag} for user, listed in tags.items() for tag in listed.split()]


def store(graph, **network):
    return graph.write(batches(network))


def stored(graph, *tables):
    """These tables or all, each in order of its key."""
    order = {name: [(column, "ascending") for column in table.identity] for name, table in TABLES.items()}
    return {name: graph.store.rows(name).sort_by(order[name]).to_pylist() for name in tables or TABLES}


def facts(graph):
    """What is stored, whichever way it came about."""
    return stored(graph, *(name for name in TABLES if name != "history"))


def ids(suggestions):
    return [each.id for each in suggestions]


def random_network(seed, size=30, guarded=True, follows_each=4, as_backup=False):
    """With every table filled. If `guarded`, with blocks, opt-outs, bots and the like too.

    Only a backup keeps follows across blocks, as a store of format 2 and an attached graph can have them.
    """
    rng = random.Random(seed)
    people = [rng.choice(["", "0", "é", "u"]) + str(number) for number in range(100, 100 + size)]
    start = datetime(2020, 1, 1)

    def some_pairs(count):
        return sorted({tuple(rng.sample(people, 2)) for _ in range(count)})

    def user(name):
        row = {"id": name, "handle": f"h{name}", "bio": rng.choice([None, f"into #{rng.choice(WORDS)}"])}
        row["last_active"] = start - timedelta(days=400 if guarded and rng.random() < 0.2 else 0)
        flags = ("bot", "suspended", "private", "hides_follows") if guarded else ()
        return (
            row
            | {flag: rng.random() < 0.07 for flag in flags}
            | {"discoverable": not guarded or rng.random() > 0.07}
        )

    def tweet(number):
        text = " ".join(rng.choice(["", "", "#"]) + word for word in rng.choices(WORDS, k=3))
        row = {"id": str(number), "author": rng.choice(people), "text": f"the {text}"}
        return row | {
            "created_at": start - timedelta(hours=number),
            "tags": rng.choice([None, rng.sample(WORDS, 1)]),
        }

    def a_list(number):
        kind = [{"tags": sorted(rng.sample(WORDS, 2))}, {"name": " ".join(rng.sample(WORDS, 2))}, {}][
            number % 3
        ]
        return {"id": f"l{number}", "owner": rng.choice([None, *people]), **kind}

    network = {
        "users": [user(name) for name in people],
        "follows": [{"follower": a, "followee": b} for a, b in some_pairs(size * follows_each)],
        "tweets": [tweet(number) for number in range(size)],
        "user_tags": [
            {"user": name, "tag": tag, "weight": rng.choice([None, 2.0, 0.5])}
            for name in people
            for tag in rng.sample(WORDS, rng.randrange(4))
        ],
        "lists": [a_list(number) for number in range(9)],
        "list_members": [{"list": f"l{n}", "user": name} for n in range(9) for name in rng.sample(people, 4)],
    }
    for table in ("blocks", "mutes", "dismissals", "unfollows") if guarded else ():
        ages = [None, start, start - timedelta(days=400)]
        network[table] = [{"user": a, "target": b, "at": rng.choice(ages)} for a, b in some_pairs(size // 2)]
    return network | {"forgotten": []} if as_backup else without_follows_across_blocks(network)


def parties(count=45, size=8, seed=0):
    """Generated follows in order of time. Parties join one after another, and their members follow each
    other, mostly back, and some earlier members. Those come back now and then to follow a new one."""
    rng, made, start = random.Random(seed), {}, datetime(2020, 1, 1)
    for party in range(count):
        members = [f"p{party}-{n}" for n in range(size)]
        for step in range(4 * size):
            a, b = rng.sample(members, 2)
            earlier = f"p{rng.randrange(party + 1)}-{rng.randrange(size)}"
            a, b = rng.choices([(a, b), (a, earlier), (earlier, a)], [6, 2, 2])[0]
            at = start + timedelta(days=party, minutes=10 * step)
            made.setdefault((a, b), at)
            if rng.random() < 0.7:
                made.setdefault((b, a), at + timedelta(minutes=5))
    return [{"follower": a, "followee": b, "since": at} for (a, b), at in made.items() if a != b]


def without_follows_across_blocks(network):
    blocks = {frozenset((row["user"], row["target"])) for row in network.get("blocks", ())}
    kept = [row for row in network["follows"] if {row["follower"], row["followee"]} not in blocks]
    return network | {"follows": kept}


def posted(author, *texts, language=None, days_apart=7):
    """A timeline. The first text is the newest."""
    newest = datetime(2020, 1, 1)
    return [
        {"id": f"{author}/{at}/{text}", "author": author, "text": text, "language": language}
        | {"created_at": newest - timedelta(days=at * days_apart)}
        for at, text in enumerate(texts)
    ]
