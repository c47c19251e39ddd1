// Deletes `unfollows` rows.
UNWIND $rows AS row
MATCH (a:User {id: row.user})-[r:UNFOLLOWED]->(b:User {id: row.target})
DELETE r
