// Adds `follows` rows that are known to be new.
UNWIND $rows AS row
MATCH (a:User {id: row.follower})
MATCH (b:User {id: row.followee})
CREATE (a)-[:FOLLOWS {since: row.since, key: row.key}]->(b)
