// Replaces the values of stored `unfollows` rows.
UNWIND $rows AS row
MATCH (a:User {id: row.user})-[r:UNFOLLOWED]->(b:User {id: row.target})
SET r.at = row.at
