// Replaces the values of stored `follows` rows.
UNWIND $rows AS row
MATCH (a:User {id: row.follower})-[r:FOLLOWS]->(b:User {id: row.followee})
SET r.since = row.since, r.key = row.key
