// Deletes `mutes` rows.
LOAD FROM $rows
MATCH (a:User {id: user})-[r:MUTES]->(b:User {id: target})
DELETE r
