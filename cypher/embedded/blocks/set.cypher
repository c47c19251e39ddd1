// Replaces the values of stored `blocks` rows.
LOAD FROM $rows
MATCH (a:User {id: user})-[r:BLOCKS]->(b:User {id: target})
SET r.at = at
