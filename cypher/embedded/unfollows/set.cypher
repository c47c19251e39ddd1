// Replaces the values of stored `unfollows` rows.
LOAD FROM $rows
MATCH (a:User {id: user})-[r:UNFOLLOWED]->(b:User {id: target})
SET r.at = at
