// Deletes `mutes` rows.
UNWIND $rows AS row
MATCH (a:User {id: row.user})-[r:MUTES]->(b:User {id: row.target})
DELETE r
