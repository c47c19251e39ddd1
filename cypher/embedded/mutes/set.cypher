// Replaces the values of stored `mutes` rows.
LOAD FROM $rows
MATCH (a:User {id: user})-[r:MUTES]->(b:User {id: target})
SET r.at = at
