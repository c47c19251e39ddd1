// Replaces the values of stored `dismissals` rows.
LOAD FROM $rows
MATCH (a:User {id: user})-[r:DISMISSED]->(b:User {id: target})
SET r.at = at
