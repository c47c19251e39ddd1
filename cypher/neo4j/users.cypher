// name: create
// Adds User nodes.
UNWIND $rows AS row
MERGE (n:User {id: row.id}) ON CREATE SET n.graphrec = true
SET <<each(TABLES.users.properties, "n.# = row.#")>>, n.departed = null;

// name: set
// Replaces the values of stored User nodes, and brings back those that had departed.
UNWIND $rows AS row
MATCH (n:User {id: row.id})
SET <<each(TABLES.users.properties, "n.# = row.#")>>, n.departed = null;

// name: link_handle
// Links users to their folded handles.
UNWIND $rows AS row
MATCH (n:User {id: row.id})
MATCH (h:GraphrecHandle {name: row.folded})
CREATE (n)-[:KNOWN_AS]->(h);

// name: unlink_handle
// Unlinks users from their folded handles.
UNWIND $rows AS row
MATCH (:User {id: row.id})-[r:KNOWN_AS]->(:GraphrecHandle)
DELETE r;

// name: link_bio_tags
// Links users to the hashtags of their bios.
UNWIND $rows AS row
MATCH (n:User {id: row.id})
UNWIND row.bio_tags AS item
MATCH (t:Tag {name: item})
CREATE (n)-[:BIO_TAGS]->(t);

// name: unlink_bio_tags
// Unlinks users from the hashtags of their bios.
UNWIND $rows AS row
MATCH (:User {id: row.id})-[r:BIO_TAGS]->(:Tag)
DELETE r;

// name: link_words
// Links users to the top words of their tweets.
UNWIND $rows AS row
MATCH (n:User {id: row.id})
UNWIND row.words AS item
MATCH (t:Term {name: item.name})
CREATE (n)-[:USES {count: item.count}]->(t);

// name: unlink_words
// Unlinks users from the top words of their tweets.
UNWIND $rows AS row
MATCH (:User {id: row.id})-[r:USES]->(:Term)
DELETE r;

// name: delete_tweets
// Deletes the tweets that these users posted, as `delete` in tweets.cypher does.
UNWIND $rows AS row
MATCH (:User {id: row.id})-[:POSTS]->(n:Tweet)
FOREACH (r IN [(n)<-[r:POSTS]-(:User) | r] + [(n)-[r:TAGS]->(:Tag) | r] | DELETE r)
SET n.text = null, n.created_at = null, n.language = null
WITH n WHERE n.graphrec AND size(labels(n)) = 1 AND NOT EXISTS { MATCH (n)--() }
    AND all(key IN keys(n) WHERE key IN ['id', 'departed'] OR key STARTS WITH 'graphrec')
DELETE n;

// name: delete_lists
// Deletes the lists that these users own, as `delete` in lists.cypher does.
UNWIND $rows AS row
MATCH (:User {id: row.id})-[:OWNS]->(n:List)
FOREACH (r IN [(n)<-[r:OWNS|MEMBER_OF]-(:User) | r] + [(n)-[r:TAGGED|LENDS]->(:Tag|Term) | r] | DELETE r)
SET n.name = null, n.description = null, n.departed = true
WITH n WHERE n.graphrec AND size(labels(n)) = 1 AND NOT EXISTS { MATCH (n)--() }
    AND all(key IN keys(n) WHERE key IN ['id', 'departed'] OR key STARTS WITH 'graphrec')
DELETE n;

// name: unlink_interests
// Unlinks users from their tags, words and lists.
UNWIND $rows AS row
MATCH (:User {id: row.id})-[r:TAGGED|BIO_TAGS|USES|MEMBER_OF]->(:Tag|Term|List)
DELETE r;

// name: unlink_ties_out
// Deletes the relationships from these users that go with an account.
UNWIND $rows AS row
MATCH (:User {id: row.id})-[r:<<types(CASCADING)>>]->(:User)
DELETE r;

// name: unlink_ties_in
// Deletes the relationships to these users that go with an account.
UNWIND $rows AS row
MATCH (:User {id: row.id})<-[r:<<types(CASCADING)>>]-(:User)
DELETE r;

// name: unlink_exclusions_out
// Deletes the exclusions and history from these users.
UNWIND $rows AS row
MATCH (:User {id: row.id})-[r:<<types(LASTING)>>|HISTORY]->(:User)
DELETE r;

// name: unlink_exclusions_in
// Deletes the exclusions and history to these users.
UNWIND $rows AS row
MATCH (:User {id: row.id})<-[r:<<types(LASTING)>>|HISTORY]-(:User)
DELETE r;

// name: depart
// Leaves only the id. `prune` in departed.cypher takes the node, unless something still hangs on it.
UNWIND $rows AS row
MATCH (n:User {id: row.id})
SET n.departed = true, <<each(TABLES.users.properties, "n.# = null")>>;
