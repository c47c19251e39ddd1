"""Networks as a site might keep them: under other names, and with none of graphrec's derived links."""

from contextlib import closing
from datetime import UTC, datetime

import neo4j
import tomlkit

from graphrec.store.attached.mapping import read_site
from graphrec.store.attached.store import AttachedStore

NAMES = """
[names]
User = "Person"
"User.id" = "uid"
"User.handle" = "user name"
"User.bio" = "about"
"User.last_active" = "seen"
"User.bot" = ":Robot"
"User.private" = "not is_public"
"User.suspended" = "state = banned"
"User.discoverable" = "not opted_out_at"
"User.hides_follows" = "hides"
FOLLOWS = "KNOWS"
"FOLLOWS.since" = "created"
BLOCKS = "HAS`BLOCKED"
MUTES = "SILENCED_BY"
DISMISSED = "PASSED_ON"
UNFOLLOWED = "LEFT"
"UNFOLLOWED.at" = "on"
Tweet = "Post"
"Tweet.id" = "pid"
"Tweet.text" = "body"
"Tweet.created_at" = "posted"
POSTS = "WROTE"
Tag = "Topic"
"Tag.name" = "title"
TAGS = "ABOUT"
TAGGED = ["INTO", "COVERS"]
"TAGGED.weight" = "strength"
List = "Circle"
"List.id" = "cid"
"List.name" = "title"
MEMBER_OF = "HOLDS"
OWNS = "RUNS"
"""
REVERSED = 'reversed = ["SILENCED_BY", "HOLDS"]\n'
_PAIR = "MATCH (a:Person {uid: row.%s}), (b:Person {uid: row.%s}) "
_WRITES = {
    "users": """CREATE (p:Person {uid: row.id, `user name`: row.handle, about: row.bio, seen: row.last_active,
        is_public: NOT row.private, state: CASE WHEN row.suspended THEN 'banned' ELSE 'ok' END,
        opted_out_at: CASE WHEN NOT row.discoverable THEN datetime() END,
        hides: toInteger(row.hides_follows)})
        WITH p, row WHERE row.bot SET p:Robot""",
    "follows": _PAIR % ("follower", "followee")
    + "CREATE (a)-[:KNOWS {created: row.since.epochSeconds}]->(b)",
    "blocks": _PAIR % ("user", "target") + "CREATE (a)-[:`HAS``BLOCKED`]->(b)",
    "mutes": _PAIR % ("user", "target") + "CREATE (a)<-[:SILENCED_BY]-(b)",
    "dismissals": _PAIR % ("user", "target") + "CREATE (a)-[:PASSED_ON]->(b)",
    "unfollows": _PAIR % ("user", "target") + "CREATE (a)-[:LEFT {on: date(row.at)}]->(b)",
    "interactions": _PAIR % ("user", "target")
    + "CREATE (a)-[:WAVED {t: row.at.epochMillis, n: row.count}]->(b)",
    "tweets": """MATCH (a:Person {uid: row.author})
        CREATE (a)-[:WROTE]->(p:Post {pid: row.id, body: row.text, posted: row.created_at.epochMillis})
        FOREACH (tag IN row.tags | MERGE (t:Topic {title: '#' + toUpper(tag)}) CREATE (p)-[:ABOUT]->(t))""",
    "user_tags": """MATCH (a:Person {uid: row.user}) MERGE (t:Topic {title: row.tag})
        CREATE (a)-[:INTO {strength: row.weight}]->(t)""",
    "lists": """CREATE (l:Circle {cid: row.id, title: row.name})
        FOREACH (tag IN row.tags | MERGE (t:Topic {title: tag}) CREATE (l)-[:COVERS]->(t))
        WITH l, row MATCH (a:Person {uid: row.owner}) CREATE (a)-[:RUNS]->(l)""",
    "list_members": """MATCH (a:Person {uid: row.user}) MERGE (l:Circle {cid: row.list})
        CREATE (l)-[:HOLDS]->(a)""",
}
_PEOPLE = ("follower", "followee", "user", "target", "author", "owner")
INDEXES = {"Person": "uid", "Topic": "title", "Circle": "cid"}


def put(server, network, indexes=INDEXES):
    """An id that is a number is stored as one."""

    def cell(table, column, value):
        if isinstance(value, datetime):
            return value.replace(tzinfo=UTC)
        is_id = value is not None and (column in _PEOPLE or (table, column) == ("users", "id"))
        return int(value) if is_id and value.isdecimal() and not value.startswith("0") else value

    server.wipe()
    set_indexes(server, indexes)
    with neo4j.GraphDatabase.driver(server.uri, auth=(server.username, server.password)) as driver:
        for table, write in _WRITES.items():
            rows = [{c: cell(table, c, v) for c, v in row.items()} for row in network.get(table, ())]
            for start in range(0, len(rows), 20_000):
                driver.execute_query(f"UNWIND $rows AS row {write}", rows=rows[start : start + 20_000])


def set_indexes(server, indexes):
    for row in server.query("SHOW INDEXES YIELD name WHERE name STARTS WITH 'site_'"):
        if row["name"].removeprefix("site_") not in indexes:
            server.query(f"DROP INDEX {row['name']}")
    for label, name in indexes.items():
        server.query(f"CREATE INDEX site_{label} IF NOT EXISTS FOR (n:{label}) ON (n.{name})")
    server.query("CALL db.awaitIndexes()")


def mapping(folder, server, text):
    """A file that ignores whatever it does not map."""
    file = folder / "site.toml"
    file.write_text(text := f'uri = "{server.uri}"\n{text}', "utf-8")
    with closing(AttachedStore.of(read_site(file), (server.username, server.password))) as store:
        rest = dict.fromkeys(map(str, store.inventory().undecided), "ignored")
    file.write_text(f"{text}\n{tomlkit.dumps({'schema': rest})}", "utf-8")
    return file


def everything(server):
    """The database, property for property, with its indexes and constraints."""
    return [
        server.query(statement)
        for statement in (
            "MATCH (n) RETURN elementId(n) AS id, labels(n), properties(n) ORDER BY id",
            "MATCH (a)-[r]->(b) RETURN elementId(r) AS id, elementId(a), elementId(b), type(r), "
            "properties(r) ORDER BY id",
            "SHOW INDEXES YIELD name",
            "SHOW CONSTRAINTS YIELD name",
        )
    ]
