// Deletes `suggested` rows.
LOAD FROM $rows
MATCH (a:User {id: user})-[r:SUGGESTED]->(b:User {id: suggestion})
DELETE r
