// Deletes `follows` rows.
LOAD FROM $rows
MATCH (a:User {id: follower})-[r:FOLLOWS]->(b:User {id: followee})
DELETE r
