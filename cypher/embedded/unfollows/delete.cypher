// Deletes `unfollows` rows.
LOAD FROM $rows
MATCH (a:User {id: user})-[r:UNFOLLOWED]->(b:User {id: target})
DELETE r
