// Replaces the values of stored `dismissals` rows.
UNWIND $rows AS row
MATCH (a:User {id: row.user})-[r:DISMISSED]->(b:User {id: row.target})
SET r.at = row.at
