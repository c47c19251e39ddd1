// name: create
// Adds List nodes.
UNWIND $rows AS row
MERGE (n:List {id: row.id}) ON CREATE SET n.graphrec = true
SET n.name = row.name, n.description = row.description, n.departed = null;

// name: set
// Replaces the values of stored List nodes.
UNWIND $rows AS row
MATCH (n:List {id: row.id})
SET n.name = row.name, n.description = row.description;

// name: delete
// Deletes List nodes. One that another application made or uses is only emptied.
UNWIND $rows AS row
MATCH (n:List {id: row.id})
FOREACH (r IN [(n)<-[r:OWNS|MEMBER_OF]-(:User) | r] + [(n)-[r:TAGGED|LENDS]->(:Tag|Term) | r] | DELETE r)
SET n.name = null, n.description = null, n.departed = true
WITH n WHERE n.graphrec AND size(labels(n)) = 1 AND NOT EXISTS { MATCH (n)--() }
    AND all(key IN keys(n) WHERE key IN ['id', 'departed'] OR key STARTS WITH 'graphrec')
DELETE n;

// name: link_owner
// Links lists to their owners.
UNWIND $rows AS row
MATCH (n:List {id: row.id})
MATCH (u:User {id: row.owner})
CREATE (u)-[:OWNS]->(n);

// name: unlink_owner
// Unlinks lists from their owners.
UNWIND $rows AS row
MATCH (:List {id: row.id})<-[r:OWNS]-(:User)
DELETE r;

// name: link_tags
// Links lists to their tags.
UNWIND $rows AS row
MATCH (n:List {id: row.id})
UNWIND row.tags AS item
MATCH (t:Tag {name: item})
CREATE (n)-[:TAGGED]->(t);

// name: unlink_tags
// Unlinks lists from their tags.
UNWIND $rows AS row
MATCH (:List {id: row.id})-[r:TAGGED]->(:Tag)
DELETE r;

// name: link_terms
// Links lists to the terms they lend their members.
UNWIND $rows AS row
MATCH (n:List {id: row.id})
UNWIND row.terms AS item
MATCH (t:Term {name: item})
CREATE (n)-[:LENDS]->(t);

// name: unlink_terms
// Unlinks lists from the terms they lend their members.
UNWIND $rows AS row
MATCH (:List {id: row.id})-[r:LENDS]->(:Term)
DELETE r;
