// Replaces the values of stored `follows` rows.
LOAD FROM $rows
MATCH (a:User {id: follower})-[r:FOLLOWS]->(b:User {id: followee})
SET r.since = since, r.key = key
