// name: create
// Adds `suggested` rows that are known to be new.
UNWIND $rows AS row
MATCH (a:User {id: row.user})
MATCH (b:User {id: row.suggestion})
CREATE (a)-[:SUGGESTED {rank: row.rank, score: row.score, reason: row.reason, via: row.via}]->(b);

// name: set
// Replaces the values of stored `suggested` rows.
UNWIND $rows AS row
MATCH (a:User {id: row.user})-[r:SUGGESTED]->(b:User {id: row.suggestion})
SET r.rank = row.rank, r.score = row.score, r.reason = row.reason, r.via = row.via;

// name: delete
// Deletes `suggested` rows.
UNWIND $rows AS row
MATCH (a:User {id: row.user})-[r:SUGGESTED]->(b:User {id: row.suggestion})
DELETE r;
