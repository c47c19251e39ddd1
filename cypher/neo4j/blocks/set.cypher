// Replaces the values of stored `blocks` rows.
UNWIND $rows AS row
MATCH (a:User {id: row.user})-[r:BLOCKS]->(b:User {id: row.target})
SET r.at = row.at
