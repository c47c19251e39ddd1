// Replaces the values of stored `user_tags` rows.
LOAD FROM $rows
MATCH (a:User {id: user})-[r:TAGGED]->(b:Tag {name: tag})
SET r.weight = weight
