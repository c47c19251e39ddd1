// name: create
// Adds Tweet nodes.
UNWIND $rows AS row
MERGE (n:Tweet {id: row.id}) ON CREATE SET n.graphrec = true
SET n.text = row.text, n.created_at = row.created_at, n.language = row.language;

// name: set
// Replaces the values of stored Tweet nodes.
UNWIND $rows AS row
MATCH (n:Tweet {id: row.id})
SET n.text = row.text, n.created_at = row.created_at, n.language = row.language;

// name: delete
// Deletes Tweet nodes. One that another application made or uses is only emptied.
UNWIND $rows AS row
MATCH (n:Tweet {id: row.id})
FOREACH (r IN [(n)<-[r:POSTS]-(:User) | r] + [(n)-[r:TAGS]->(:Tag) | r] | DELETE r)
SET n.text = null, n.created_at = null, n.language = null
WITH n WHERE n.graphrec AND size(labels(n)) = 1 AND NOT EXISTS { MATCH (n)--() }
    AND all(key IN keys(n) WHERE key IN ['id', 'departed'] OR key STARTS WITH 'graphrec')
DELETE n;

// name: link_author
// Links tweets to their authors.
UNWIND $rows AS row
MATCH (n:Tweet {id: row.id})
MATCH (u:User {id: row.author})
CREATE (u)-[:POSTS]->(n);

// name: unlink_author
// Unlinks tweets from their authors.
UNWIND $rows AS row
MATCH (:Tweet {id: row.id})<-[r:POSTS]-(:User)
DELETE r;

// name: link_tags
// Links tweets to their tags, listed or in the text.
UNWIND $rows AS row
MATCH (n:Tweet {id: row.id})
UNWIND row.all_tags AS item
MATCH (t:Tag {name: item.name})
CREATE (n)-[:TAGS {listed: item.listed}]->(t);

// name: unlink_tags
// Unlinks tweets from their tags, listed or in the text.
UNWIND $rows AS row
MATCH (:Tweet {id: row.id})-[r:TAGS]->(:Tag)
DELETE r;
