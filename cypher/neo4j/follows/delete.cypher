// Deletes `follows` rows.
UNWIND $rows AS row
MATCH (a:User {id: row.follower})-[r:FOLLOWS]->(b:User {id: row.followee})
DELETE r
