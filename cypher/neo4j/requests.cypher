// name: create
// Adds `requests` rows that are known to be new.
UNWIND $rows AS row
MATCH (a:User {id: row.user})
MATCH (b:User {id: row.target})
CREATE (a)-[:REQUESTED {at: row.at}]->(b);

// name: set
// Replaces the values of stored `requests` rows.
UNWIND $rows AS row
MATCH (a:User {id: row.user})-[r:REQUESTED]->(b:User {id: row.target})
SET r.at = row.at;

// name: delete
// Deletes `requests` rows.
UNWIND $rows AS row
MATCH (a:User {id: row.user})-[r:REQUESTED]->(b:User {id: row.target})
DELETE r;
