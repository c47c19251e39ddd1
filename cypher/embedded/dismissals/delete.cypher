// Deletes `dismissals` rows.
LOAD FROM $rows
MATCH (a:User {id: user})-[r:DISMISSED]->(b:User {id: target})
DELETE r
