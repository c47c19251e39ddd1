// Deletes `blocks` rows.
LOAD FROM $rows
MATCH (a:User {id: user})-[r:BLOCKS]->(b:User {id: target})
DELETE r
