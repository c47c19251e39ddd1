// name: create
// Adds `requests` rows that are known to be new.
COPY REQUESTED FROM $rows;

// name: set
// Replaces the values of stored `requests` rows.
LOAD FROM $rows
MATCH (a:User {id: user})-[r:REQUESTED]->(b:User {id: target})
SET r.at = at;

// name: delete
// Deletes `requests` rows.
LOAD FROM $rows
MATCH (a:User {id: user})-[r:REQUESTED]->(b:User {id: target})
DELETE r;
