// name: create
// Adds `suggested` rows that are known to be new.
COPY SUGGESTED FROM $rows;

// name: set
// Replaces the values of stored `suggested` rows.
LOAD FROM $rows
MATCH (a:User {id: user})-[r:SUGGESTED]->(b:User {id: suggestion})
SET r.rank = rank, r.score = score, r.reason = reason, r.via = via;

// name: delete
// Deletes `suggested` rows.
LOAD FROM $rows
MATCH (a:User {id: user})-[r:SUGGESTED]->(b:User {id: suggestion})
DELETE r;
