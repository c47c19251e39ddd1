// Deletes `user_tags` rows.
LOAD FROM $rows
MATCH (a:User {id: user})-[r:TAGGED]->(b:Tag {name: tag})
DELETE r
