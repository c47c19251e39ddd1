// Deletes `suggested` rows.
UNWIND $rows AS row
MATCH (a:User {id: row.user})-[r:SUGGESTED]->(b:User {id: row.suggestion})
DELETE r
