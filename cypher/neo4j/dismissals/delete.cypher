// Deletes `dismissals` rows.
UNWIND $rows AS row
MATCH (a:User {id: row.user})-[r:DISMISSED]->(b:User {id: row.target})
DELETE r
