// Replaces the values of stored `mutes` rows.
UNWIND $rows AS row
MATCH (a:User {id: row.user})-[r:MUTES]->(b:User {id: row.target})
SET r.at = row.at
