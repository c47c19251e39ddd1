// The `follows` rows of these users.
UNWIND $ids AS wanted
MATCH (a:User {id: wanted})-[r:FOLLOWS]->(b:User)
RETURN a.id AS follower, b.id AS followee, r.since AS since, r.key AS key
