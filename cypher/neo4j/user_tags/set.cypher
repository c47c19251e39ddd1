// Replaces the values of stored `user_tags` rows.
UNWIND $rows AS row
MATCH (a:User {id: row.user})-[r:TAGGED]->(b:Tag {name: row.tag})
SET r.weight = row.weight
