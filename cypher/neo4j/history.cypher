// name: create
// Adds `history` rows. A pair may have many.
UNWIND $rows AS row
MATCH (a:User {id: row.user})
MATCH (b:User {id: row.target})
CREATE (a)-[:HISTORY {kind: row.kind, at: row.at, holds: row.holds, loaded: row.loaded, key: row.key,
    since: row.since, number: row.number}]->(b);

// name: delete
// Deletes `history` rows. A row is changed by deleting and adding it.
UNWIND $rows AS row
MATCH (a:User {id: row.user})-[r:HISTORY]->(b:User {id: row.target})
WHERE r.kind = row.kind AND r.holds = row.holds AND r.loaded = row.loaded
    AND (r.at = row.at OR (r.at IS NULL AND row.at IS NULL))
    AND (r.key = row.key OR (r.key IS NULL AND row.key IS NULL))
DELETE r;
